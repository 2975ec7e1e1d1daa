"""Applying an operation: what its `form` makes of the operands, then its cost, its result and its effect."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from itertools import pairwise

from bigolens import ir
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost.domain import activity, elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Value, alias_of
from bigolens.cost.evaluate import hidden_calls, hidden_in_library, loops, streams
from bigolens.cost.evaluate.operations import copying, effects, results, special_cases, tables
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.cost.reasons import Doubt, Reason
from bigolens.facts.syntax import called
from bigolens.library import COLLECTIONS, OPERATIONS, Form, Operation


def operate(
    run: Run,
    operation: Operation,
    operands: list[Value],
    node: ir.Node,
    subject: ir.Node | None,
    keywords: Mapping[str, Value] | None = None,
) -> Value:
    if operation.form is Form.WITH_MIDDLE:
        operands = _with_middle(run, operands)
    if operation.form is not Form.ON_COUNT:
        operands = with_ranges(run, operands)
    # The first operand may be given by its keyword.
    operands = operands or list((keywords or {}).values())[:1] or [run.new("list", ZERO)]
    call = LibraryCall(run, operation, operands, node, subject, keywords or {})
    if operation.subject:
        call = _with_subject_first(call)
    return _FORMS.get(operation.form, _perform)(call)


def _with_subject_first(call: LibraryCall) -> LibraryCall:
    operands, position = list(call.operands), call.operation.subject
    if position >= len(operands):
        return call
    written = call.node.args if isinstance(call.node, ir.Call | ir.New) else []
    from_end = position - len(operands)
    subject = written[from_end] if len(written) >= -from_end else None
    return call._replace(operands=[operands.pop(position), *operands], subject=subject)


def _with_middle(run: Run, operands: list[Value]) -> list[Value]:
    """Read three iterators as the outer two, and the number of items before the middle one."""
    if len(operands) < 3 or operands[1].kind != "cursor" or operands[2].kind != "cursor":
        return operands
    first, middle, last, *rest = operands
    return [first, last, run.scalar(_distance(run, first, middle)), *rest]


def _distance(run: Run, start: Value, end: Value) -> Poly:
    return measures.number(run, end) - (measures.number(run, start) if start.kind == "cursor" else ZERO)


def _perform(call: LibraryCall) -> Value:
    run, operation, first = call.run, call.operation, call.first
    if result := hidden_calls.follow(run, operation.name, call.node, *call.operands):
        return result
    if (first.cls is not None or first.kind == "reader") and operation.walks_operand(first.kind):
        call.operands[0] = loops.items_of(run, first, call.subject or call.node)
    hidden_in_library.prepare(call)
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
            # A name from the library before the range is an execution policy.
            before = [one for one in operands[:at] if not isinstance(one.target, ir.External) or one.kind]
            items = alias_of(end.pointee, _distance(run, start, end))
            return [*before, items, *with_ranges(run, operands[at + 2 :])]
    return operands


def _as_base(call: LibraryCall, operands: list[Value]) -> Value:
    return operate(call.run, OPERATIONS[call.operation.base], operands, call.node, call.subject)


def _on_range(call: LibraryCall) -> Value:
    return _as_base(call, [alias_of(call.first, call.number(2) - call.number(1)), *call.operands[3:]])


def _on_count(call: LibraryCall) -> Value:
    items = alias_of(call.first.pointee, call.number(-1))
    items.kind = items.kind if items.kind in COLLECTIONS else "array"
    return _as_base(call, [items, *call.operands[1:]])


def _by_count(call: LibraryCall) -> Value:
    counts = [value for name, value in call.keywords.items() if name in call.run.library.names.count_arguments]
    return _perform(call._replace(operands=[call.first, *counts]) if counts else call)


def _on_items(call: LibraryCall) -> Value:
    """Joining a written-out pair is one concatenation, of parts whose sizes are known."""
    items = call.first.items or ()
    return reduce(lambda whole, part: _as_base(call, [whole, part]), items) if len(items) > 1 else _perform(call)


def _on_source(call: LibraryCall) -> Value:
    return _perform(call._replace(operands=[*filter(None, call.first.iteration.sources)] or call.operands))


def _from_position(call: LibraryCall) -> Value:
    """A search from a given position costs the distance that it covers, as a written-out scan does."""
    run, text, operation = call.run, call.first, OPERATIONS[call.operation.base]
    if len(call.operands) == 2 and text.type_name in run.library.names.view_types:
        # A view keeps a position of its own, which moves on as its front is dropped.
        call.operands.append(run.scalar(ZERO))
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
    return _of_one_or_listed(call, call.first.kind == "array")


def _gathers(call: LibraryCall) -> Value:
    return _of_one_or_listed(call, call.first.kind is None or tables.is_sequence(call.first))


def _of_one_or_listed(call: LibraryCall, holds_the_items: bool) -> Value:
    has_no_arguments = isinstance(call.node, ir.Call) and not call.node.args
    if has_no_arguments or (holds_the_items and len(call.operands) == 1):
        return _perform(call)
    kind = call.operation.result
    return elements.tuple_of(call.run, call.operands, kind if kind in COLLECTIONS else "list")


def _keeps_copies(call: LibraryCall) -> Value:
    count = len(call.operands)
    copies = [copying.stored(call, one, position - count) for position, one in enumerate(call.operands)]
    if call.operation.result == "unknown" and any(map(tables.is_sequence, set(copies) - set(call.operands))):
        # The constructor that it calls may only keep a reference.
        call.run.estimate(Doubt(Reason.UNKNOWN_CALL, call.run.text(called(call.node))))
    return _perform(call._replace(operands=copies))


def _on_each(call: LibraryCall) -> Value:
    """A parameter or field without a type is taken to be an array, but an element to be a number."""
    run, first = call.run, call.first
    on_numbers = call._replace(operation=OPERATIONS[call.operation.base])
    if any(map(tables.is_sequence, call.operands)):
        return _perform(call)
    if first.kind is not None or first.is_unit_size or first.path is None:
        return _perform(on_numbers)
    run.estimate(Doubt(Reason.UNKNOWN_SHAPE, run.text(call.node)))
    run.summary.needs_caller = True
    array = alias_of(first)
    array.kind = "table"
    result = _perform(call._replace(operands=[array]))
    result.number = results.build(on_numbers).number
    return result


def _resumes(call: LibraryCall) -> Value:
    """A pattern that is tried on the same text in each pass goes on from its last match."""
    run, text = call.run, call.first
    is_repeated = isinstance(run.scope.node, ir.Loop) and all(one.born < run.scope.born for one in call.operands[:2])
    if not is_repeated or text.is_unit_size:
        return _perform(call)
    piece = run.local(call.size())
    piece.whole = run.symbols.bound(call.size())
    run.estimate(Doubt(Reason.DISJOINT_PIECES, text.name))
    return _perform(call._replace(operands=[alias_of(text, piece.poly)]))


_FORMS: dict[Form, Builder] = {
    Form.ON_RANGE: _on_range,
    Form.ON_COUNT: _on_count,
    Form.BY_COUNT: _by_count,
    Form.ON_ITEMS: _on_items,
    Form.ON_SOURCE: _on_source,
    Form.FROM_POSITION: _from_position,
    Form.KEEPS_READER: _keeps_reader,
    Form.READS_LINE: _reads_line,
    Form.OPENS_FILE: _opens_file,
    Form.WRAPS: _wraps,
    Form.GATHERS: _gathers,
    Form.KEEPS_COPIES: _keeps_copies,
    Form.ON_EACH: _on_each,
    Form.RESUMES: _resumes,
}
