"""A program's input: where it is read, and which of its own functions are part of reading it."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import Size, total
from bigolens.bounds.exact import ZERO, constant, symbol
from bigolens.cost import conditions, memory, names, storing
from bigolens.cost.state import Run, excerpt
from bigolens.cost.summary import Charge, Summary
from bigolens.cost.values import SIZE, Value

_TOKENS = ("number", "string", "character", "truth")


def read_input(run: Run, node: ir.Node, kind: str | None) -> Value:
    run.reads += 1
    name = excerpt(*run.naming) if run.naming else run.text(node)
    while kind == "string" and run.mode == "program" and name in run.names_read:
        # One line's length says nothing about the next one's.
        name += "'"
    value = named_input(run, name, kind)
    value.born = run.clock
    value.is_piece = run.scope.parent is not None and kind == "string" and run.mode != "program"
    return value


def read_into(run: Run, target: ir.Node) -> None:
    run.reads += 1
    value = named_input(run, run.text(target).lstrip("&"), run.evaluate(run, target).kind)
    value.born = run.clock
    names.assign(run, target, value)


def take_word(run: Run, stream: Value, target: ir.Node) -> Value:
    """Move one word out of a stream over text. What it gives holds for as long as there was one."""
    left, word = run.scalar(memory.size(run, stream)), run.new("string")
    length = run.local(memory.first_size(run, stream))
    length.whole = run.symbols.ceiling(length)
    word.size, word.is_piece = length.poly, True
    old = run.evaluate(run, target)
    names.assign(run, target, word if old.kind == "string" else memory.named(run.text(target), born=run.clock))
    storing.grow(run, stream, constant(-1))
    return conditions.truth(run, "<", run.scalar(ZERO), left)


def named_input(run: Run, name: str, kind: str | None) -> Value:
    value = memory.named(name)
    value.kind, value.is_read = kind, True
    run.names_read.append(name)
    return value


def is_opened_as_input(arguments: list[Value]) -> bool:
    """A file that the code itself names, and only reads, is where its input comes from."""
    written = [one.literal.value if one.literal else None for one in arguments]
    return None not in written and not any(str(mode)[:1] in ("w", "a", "x") for mode in written[1:2])


def lines_of(run: Run, reader: Value, node: ir.Node) -> Value:
    """Everything that is left of the input, line by line."""
    lines = read_input(run, node, "list")
    lines.is_stream = reader.target is not None
    line = memory.element(run, lines)
    line.kind = line.members[0].kind = "string"
    return lines


def lines_of_scalars(run: Run) -> set[Size]:
    """The lengths of the lines that are unpacked into a few names, which makes them constants."""
    pending, lengths = list(dict.fromkeys(run.unpacked)), set()
    for value in pending:
        if value.role in ("view", "any"):
            pending += [member for member in value.members if member not in pending]
        elif value.kind in ("list", "tuple", "iterator"):
            size = run.symbols.at_most(memory.first_size(run, value), 0, ())
            lengths |= {one for one in size.sizes() if one.root in run.names_read and size == symbol(one)}
    return {one for one in lengths if one.measure == SIZE and not one.path}


def without_first_line(run: Run, charges: list[Charge]) -> list[Charge]:
    """With no count before it and no loop over it, a line that is picked apart is likely a few scalars."""
    length = Size(SIZE, run.names_read[0]) if run.names_read else None
    on_line = [charge for charge in charges if length in charge.bound.sizes]
    if not on_line or any(step.kind not in ("call", "operation") for charge in on_line for step in charge.steps):
        return charges
    if not any(length in run.symbols.resolve(memory.peak(run, value)).sizes for value in run.picked_apart):
        return charges
    rest = [charge for charge in charges if charge not in on_line]
    if total(charge.bound for charge in rest).growth >= total(charge.bound for charge in on_line).growth:
        return charges
    run.estimate("the first line is taken to be a few scalars")
    return rest


def only_reads(run: Run, summary: Summary) -> bool:
    """A tokeniser of the program's own, whose buffering is part of reading one token."""
    function = summary.function
    if function.owner is None or not token_kind(run, function):
        return False
    counts = any(
        fact.rule in ("each", "counted") and getattr(loop, "update", True) for loop, fact in summary.loops.items()
    )
    return not (counts or summary.prints) or _is_tokeniser(run, function.owner)


def token_kind(run: Run, function: ir.Function) -> str | None:
    if function.params or function.returns is None:
        return None
    kind, _ = run.summaries.meaning_of_type(function.module, function.returns)
    return kind if kind in _TOKENS else None


def _is_tokeniser(run: Run, cls: ir.Class) -> bool:
    """Whether a class holds a stream, and most of what it does is to hand out tokens."""
    written = [*cls.bases, *(field.type for field in cls.fields.values() if field.type)]
    methods = [one for name, overloads in cls.methods.items() if name != ir.CONSTRUCTOR for one in overloads]
    return (
        any(run.summaries.meaning_of_type(cls.module, one)[0] == "reader" for one in written)
        and not {run.frame.library.entry_point, run.frame.library.operators.get("run")} & cls.methods.keys()
        and 2 * sum(bool(token_kind(run, one)) for one in methods) >= len(methods) > 1
    )


def stream_behind(run: Run, cls: ir.Class | None) -> Value | None:
    """The library's reader or writer that a class extends."""
    kinds = (run.frame.library.types.get(base.name) for base in (cls.bases if cls else ()))
    return next((run.new(kind) for kind in kinds if kind in ("reader", "writer")), None)
