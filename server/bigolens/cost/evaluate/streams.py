"""Reading from the standard input, and from streams over text."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import constant
from bigolens.cost.domain import elements, measures, storing
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Value, named
from bigolens.facts.syntax import excerpt
from bigolens.library import STREAMS


def read_input(run: Run, node: ir.Node, kind: str | None) -> Value:
    """It is named after what it is assigned to, or else after the call."""
    run.io.reads += 1
    name = excerpt(*run.io.destination) if run.io.destination else run.text(node)
    value = named_input(run, run.policy.name_of_line(run, name) if kind == "string" else name, kind)
    value.born = run.clock
    value.is_unit_size = kind == "string" and run.policy.is_line_unit_size(run)
    return value


def read_into(run: Run, target: ir.Node) -> None:
    run.io.reads += 1
    value = named_input(run, run.text(target).lstrip("&"), run.evaluate(target).kind)
    value.born = run.clock
    run.assign(target, value)


def named_input(run: Run, name: str, kind: str | None) -> Value:
    value = named(name)
    value.kind, value.is_from_input = kind, True
    run.io.names_read.append(name)
    return value


def lines_of(run: Run, reader: Value, node: ir.Node) -> Value:
    """Everything that is left of the input, line by line."""
    lines = read_input(run, node, "list")
    if reader.referent is not None:
        run.policy.note_all_lines(lines)
    line = elements.element(run, lines)
    line.kind = line.members[0].kind = "string"
    return lines


def take_word(run: Run, stream: Value, target: ir.Node) -> Value:
    """Move one word out of a stream over text. What it gives holds for as long as there was one."""
    left, word = measures.size(run, stream), run.new("string")
    length = run.local(measures.first_size(run, stream))
    length.whole = run.symbols.ceiling(length)
    word.size, word.is_unit_size = length.poly, True
    is_text = run.evaluate(target).kind == "string"
    run.assign(target, word if is_text else named(run.text(target), born=run.clock))
    storing.grow(run, stream, constant(-1))
    return run.is_positive(left)


def is_one_line(source: Value, reads: int) -> bool:
    """Whether a loop that made this many reads went over one line, read in its head or just before."""
    return source.is_from_input and (reads == 1 or (reads == 0 and source.kind == "list" and source.is_raw_input))


def stream_behind(run: Run, cls: ir.Class | None) -> Value | None:
    """The library's reader or writer that a class extends."""
    kinds = (run.library.types.get(base.name) for base in (cls.bases if cls else ()))
    return next((run.new(kind) for kind in kinds if kind in STREAMS), None)
