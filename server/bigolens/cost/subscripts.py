"""Subscripts and slices."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost import memory, operations, storing
from bigolens.cost.progress import divide
from bigolens.cost.state import Guard, Run
from bigolens.cost.values import Value
from bigolens.library import MAPS, OPERATIONS


def index(run: Run, node: ir.Index) -> Value:
    collection, key = run.evaluate(run, node.owner), run.evaluate(run, node.index)
    _look_up(run, node, collection, key, "at")
    if key.literal is not None and collection.kind != "string" and collection.role == "new" and run.mode == "program":
        run.picked_apart.append(collection)
    if collection.kind == "cursor":
        return memory.view(run, collection.pointee, key)
    if collection.kind in MAPS and run.frame.library.copies_values:
        storing.add_key(run, collection, key)
    return read_at(run, collection, key)


def read_at(run: Run, collection: Value, key: Value) -> Value:
    for part in key.items[:-1] if key.items and collection.kind == "table" else ():
        collection = memory.view(run, collection, part)
    return memory.view(run, collection, key)


def _look_up(run: Run, node: ir.Node, collection: Value, key: Value, operation: str) -> None:
    run.summary.operations[node] = (operation, collection.kind)
    storing.note_lookup(run, collection, key)
    if run.scope.parent is None:
        run.summary.depends_on_caller = True
    elif key.kind in ("number", None) and key.literal is None and collection.kind not in MAPS:
        note_in_range(run, collection, key)
    if collection.kind in OPERATIONS[operation].time:
        operations.charge(run, OPERATIONS[operation], [collection, key], node, getattr(node, "owner", node))


def note_in_range(run: Run, collection: Value, key: Value) -> None:
    """Code that works keeps its subscripts in range, which bounds the loops that move them."""
    if key.role == "view" or (collection.role == "view" and collection.born >= run.scope.born):
        return
    for scope in run.open_scopes():
        if scope.variable is None and collection.born <= scope.born and len(scope.guards) < 32:
            position = memory.number(run, key)
            scope.guards += [Guard(memory.size(run, collection) - position, "index"), Guard(position, "index")]
        break


def assign_subscript(run: Run, target: ir.Index | ir.Slice, value: Value) -> None:
    collection = run.evaluate(run, target.owner)
    run.summary.depends_on_caller = True
    if isinstance(target, ir.Slice):
        _assign_slice(run, target, collection, value)
        return
    key = run.evaluate(run, target.index)
    _look_up(run, target, collection, key, "set_at")
    is_appended = collection.role in ("new", "head") and memory.first_size(run, collection.base) is ZERO
    if collection.kind in MAPS or (is_appended and collection.kind == "list" and collection.base.role == "new"):
        storing.add_key(run, collection, key)
    elif collection.kind is None and key.kind != "number" and collection.role == "input" and key.role != "head":
        storing.note_write(run, collection, value)
    collection.items = None
    if value.role == "new" and value.kind in ("list", "set") and (row := _row_behind(run, value, collection)):
        # Storing a longer copy of a row grows that row.
        storing.grow(run, row, UNITY)
    if not _rewrites_text(run, collection, key, value):
        storing.store(run, collection, value, replaces=True)
    storing.note_recount(run, collection, key, value)
    storing.note_write(run, collection, value)


def _assign_slice(run: Run, target: ir.Slice, collection: Value, value: Value) -> None:
    lower, upper, step = _limits(run, target)
    width, added = _width(run, collection, lower, upper, step), memory.size(run, value)
    written = run.symbols.bound(width + added)
    run.charge(run.step("operation", "copy", target, "writes the slice `{}`", target, written))
    is_list = collection.kind in ("list", None) and value.kind in ("list", "tuple")
    if is_list and step is None and _surely_differ(width, added):
        if upper is not None:
            moved = run.symbols.bound(between(run, collection, upper, None))
            step_text = "shifts the items of `{}`"
            run.charge(run.step("operation", "splice", target, step_text, target.owner, moved), collection)
        if width.constant is not None and not (added - width).is_negative:
            storing.grow(run, collection, added - width)
    memory.include(memory.element(run, collection), memory.element(run, value))
    storing.note_write(run, collection, value, removes=True)


def _surely_differ(one: Poly, other: Poly) -> bool:
    """Two lengths that both vary, as in the copying back of a merge, are taken to be the same."""
    return one != other and any(amount.constant is not None for amount in (one, other, one - other))


def _rewrites_text(run: Run, collection: Value, key: Value, text: Value) -> bool:
    """Whether an item is replaced by text as long as itself, which leaves the collection as large as it was."""
    if text.kind != "string" or text.role != "new" or text.size is None or collection.role != "new":
        return False
    longest = run.symbols.at_most(text.size, run.scope.born, ())
    rows = [local.row for local in run.symbols.within(longest) if local.poly == longest]
    return any(row is not None and row.parent is collection and row.step is key for row in rows)


def _row_behind(run: Run, copy: Value, collection: Value) -> Value | None:
    pending = [size] if (size := memory.size(run, copy)).offset > 0 else []
    while pending:
        for local in run.symbols.within(pending.pop()):
            if local.row is not None and local.row.parent is collection:
                return local.row
            pending += local.options or ()
    return None


def slice_of(run: Run, node: ir.Slice) -> Value:
    collection = run.evaluate(run, node.owner)
    run.summary.operations[node] = ("slice", collection.kind)
    is_plain = all(bound is None or isinstance(bound, ir.Const) for bound in (node.lower, node.upper))
    width = _width(run, collection, *_limits(run, node))
    return part_of(run, node, collection, width, is_plain and node.step is None)


def part_of(run: Run, node: ir.Node, collection: Value, width: Poly, is_plain: bool) -> Value:
    """A copy of `width` items. Trimming fixed ends off an element does not count as iterating inside it."""
    if collection.kind == "string" and any(local.role == "branch" for local in run.symbols.within(width)):
        # Whichever end it has, the loop may move on by as much.
        width = width if run.frame.recursion else memory.metered(run, width)
    is_text = collection.is_piece and collection.kind in ("string", None)
    stays_piece = is_text and (is_plain or (_is_whole_but_ends(run, collection, width) and not _has_stride(node)))
    result = run.new(collection.kind or "list", None if stays_piece or collection.kind == "table" else width)
    result.size, result.kind_is_guess = width, collection.kind is None or collection.kind_is_guess
    result.is_piece, result.is_read, result.origins = stays_piece, collection.is_read, collection.origins
    result.is_digits = collection.is_digits
    if result.kind != "string":
        result.element = memory.among("any", run.clock, [memory.element(run, collection)])
    is_trimming_input = is_plain and collection.is_read and isinstance(getattr(node, "owner", None), ir.Call)
    if not stays_piece and not is_trimming_input and collection.kind != "table":
        run.charge(
            run.step("operation", "slice", node, "`{}` copies", node, run.symbols.bound(memory.metered(run, width))),
            collection,
        )
    return result


def _is_whole_but_ends(run: Run, text: Value, width: Poly) -> bool:
    return (width - memory.size(run, text)).constant is not None


def _has_stride(node: ir.Node) -> bool:
    return isinstance(node, ir.Slice) and node.step is not None


def _width(run: Run, collection: Value, lower: Value | None, upper: Value | None, step: Value | None) -> Poly:
    stride = UNITY if step is None else memory.number(run, step)
    if stride.is_negative:
        lower, upper, stride = upper, lower, stride.scaled(-1)
    return divide(between(run, collection, lower, upper), stride)


def _limits(run: Run, node: ir.Slice) -> list[Value | None]:
    return [None if part is None else run.evaluate(run, part) for part in (node.lower, node.upper, node.step)]


def between(run: Run, collection: Value, lower: Value | None, upper: Value | None) -> Poly:
    """The number of items from `lower` up to `upper`, where a negative position counts from the end."""
    whole = memory.size(run, collection)

    def position(value: Value) -> Poly:
        amount = memory.number(run, value)
        return whole + amount if amount.is_negative else amount

    width = (whole if upper is None else position(upper)) - (ZERO if lower is None else position(lower))
    return whole if whole.constant is not None and width.constant is None and collection.role != "new" else width
