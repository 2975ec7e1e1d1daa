"""Applying an operation: what its `form` makes of the operands, then its cost, its result and its effect."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from itertools import pairwise

from bigolens import ir
from bigolens.bounds.exact import ZERO
from bigolens.cost.domain import activity, elements, measures
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Value, alias_of
from bigolens.cost.evaluate import loops, streams
from bigolens.cost.evaluate.operations import effects, results, special_cases
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.library import OPERATIONS, Form, Operation


def operate(
    run: Run,
    operation: Operation,
    operands: list[Value],
    node: ir.Node,
    subject: ir.Node | None,
    keywords: Mapping[str, Value] | None = None,
) -> Value:
    operands = with_ranges(run, operands) or [run.new("list", ZERO)]
    call = LibraryCall(run, operation, operands, node, subject, keywords or {})
    return _FORMS[operation.form](call) if operation.form else _perform(call)


def _perform(call: LibraryCall) -> Value:
    run, operation, first = call.run, call.operation, call.first
    if first.cls is not None:
        method = run.library.operators.get(operation.name)
        if method is not None and run.definitions.methods(first.cls, method):
            return run.call_method(first, method, CallSite(call.node, call.operands[1:]), call.subject)
    if (first.cls is not None or first.kind == "reader") and any(operation.time_for(first.kind)):
        call.operands[0] = loops.items_of(run, first, call.subject or call.node)
    if special := special_cases.find(call):
        call = call._replace(operation=special)
    result = results.produce(call)
    if call.operation.effect:
        effects.apply(call, result)
    return result


def with_ranges(run: Run, operands: list[Value]) -> list[Value]:
    """Read a pair of iterators, or an array and a pointer into it, as the items between them."""
    if not run.library.copies_values:
        return operands
    for at, (start, end) in enumerate(pairwise(operands)):
        if end.kind != "cursor" or not (start.kind == "cursor" or (start is end.pointee and start.kind == "array")):
            continue
        # In `v.insert(v.end(), w.begin(), w.end())` the first iterator is a place, not the start of a range.
        is_place = at == 1 and len(operands) == 4 and operands[3].kind == "cursor"
        if not is_place:
            width = measures.number(run, end) - (measures.number(run, start) if start.kind == "cursor" else ZERO)
            return [*operands[:at], alias_of(end.pointee, width), *with_ranges(run, operands[at + 2 :])]
    return operands


def _as_base(call: LibraryCall, operands: list[Value]) -> Value:
    return operate(call.run, OPERATIONS[call.operation.base], operands, call.node, call.subject)


def _on_range(call: LibraryCall) -> Value:
    return _as_base(call, [alias_of(call.first, call.number(2) - call.number(1)), *call.operands[3:]])


def _on_count(call: LibraryCall) -> Value:
    return _as_base(call, [alias_of(call.first, call.number(-1)), *call.operands[1:]])


def _on_items(call: LibraryCall) -> Value:
    """Joining a written-out pair is one concatenation, of parts whose sizes are known."""
    items = call.first.items or ()
    return reduce(lambda whole, part: _as_base(call, [whole, part]), items) if len(items) > 1 else _perform(call)


def _on_source(call: LibraryCall) -> Value:
    return _perform(call._replace(operands=[*filter(None, call.first.iteration.sources)] or call.operands))


def _from_position(call: LibraryCall) -> Value:
    """A search from a given position costs the distance that it covers, as a written-out scan does."""
    run, text, operation = call.run, call.first, OPERATIONS[call.operation.base]
    if text.is_unit_size or text.kind not in ("string", "builder", "list", None) or len(call.operands) != 3:
        return _perform(call._replace(operation=operation))
    _, sought, start = call.operands
    left = call.size() - call.number(2)
    distance = run.local(left, Meaning.SEARCH)
    distance.slacks, distance.read_in = [left], run.branches_in(run.scope)
    activity.note_lookup(run, text, sought)
    activity.note_in_range(run, text, start)
    run.note_operation(call.node, operation.name, text.kind)
    run.summary.depends_on_caller = True
    run.charge(operation.name, call.node, operation.text, call.subject or call.node, distance.bound, text)
    return run.scalar(call.number(2) + distance.poly)


def _keeps_reader(call: LibraryCall) -> Value:
    return call.first if call.first.kind == "reader" else _perform(call)


def _reads_line(call: LibraryCall) -> Value:
    return streams.read_input(call.run, call.node, "string") if call.first.kind == "reader" else _perform(call)


def _opens_file(call: LibraryCall) -> Value:
    """A file that the code itself names, and only reads, is where its input comes from."""
    written = [one.literal.value if one.literal else None for one in (*call.operands, *call.keywords.values())]
    is_input = None not in written and not any(str(mode)[:1] in ("w", "a", "x") for mode in written[1:2])
    return call.run.new("reader") if is_input else _perform(call)


def _wraps(call: LibraryCall) -> Value:
    is_array = len(call.operands) == 1 and call.first.kind == "array"
    return call.first if is_array else elements.tuple_of(call.run, call.operands, "list")


_FORMS: dict[Form, Builder] = {
    Form.ON_RANGE: _on_range,
    Form.ON_COUNT: _on_count,
    Form.ON_ITEMS: _on_items,
    Form.ON_SOURCE: _on_source,
    Form.FROM_POSITION: _from_position,
    Form.KEEPS_READER: _keeps_reader,
    Form.READS_LINE: _reads_line,
    Form.OPENS_FILE: _opens_file,
    Form.WRAPS: _wraps,
}
