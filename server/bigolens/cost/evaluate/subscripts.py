"""Subscripts and slices."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost.domain import activity, elements, measures, storing
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import hidden_calls, keys
from bigolens.cost.evaluate.operations import costs, tables
from bigolens.cost.evaluate.operations.library_call import LibraryCall
from bigolens.cost.reasons import Doubt, Reason
from bigolens.library import MAPS, OPERATIONS, Operation


def index(run: Run, node: ir.Index) -> Value:
    collection, key = run.evaluate(node.owner), run.evaluate(node.index)
    if item := hidden_calls.on_object(run, "[]", node.owner, node, collection, key):
        # Where its methods do not show what an instance gives, that is one of its items.
        return elements.view(run, collection, key) if _is_from_unknown_call(item) else item
    if collection.kind == "table" and (part := tables.select(run, collection, key, node)):
        return part
    _look_up(run, node, collection, key, OPERATIONS["at"])
    if key.literal is not None and collection.kind != "string" and collection.role is Role.NEW:
        run.policy.note_picked_apart(collection)
    if collection.kind == "cursor":
        return elements.view(run, collection.pointee, key)
    if collection.kind in MAPS and run.library.copies_values:
        # In C++, reading a missing key adds it.
        storing.add_key(run, collection, key)
    if collection.kind == "table" and key.items:
        for outer_key in key.items[:-1]:
            collection = elements.view(run, collection, outer_key)
    return elements.view(run, collection, key)


def _look_up(run: Run, node: ir.Index, collection: Value, key: Value, operation: Operation) -> None:
    run.note_operation(node, operation.name, collection.kind)
    activity.note_lookup(run, collection, key)
    if collection.kind in MAPS or (collection.kind is None and key.kind == "tuple"):
        keys.look_up(run, collection, key, node)
    if not run.in_loop:
        run.summary.depends_on_caller = True
    elif key.kind in ("number", None) and key.literal is None and collection.kind not in MAPS:
        activity.note_in_range(run, collection, key)
    if any(costs.time_of(run, operation, collection)):
        costs.charge(LibraryCall(run, operation, [collection, key], node, node.owner))


def assign_item(run: Run, target: ir.Index, value: Value) -> None:
    collection, key = run.evaluate(target.owner), run.evaluate(target.index)
    run.summary.depends_on_caller = True
    # Where a subscript gives a place to write to, its method does not take the value.
    given = [key] if run.library.copies_values else [key, value]
    if hidden_calls.on_object(run, "[]=", target.owner, target, collection, *given):
        return
    _look_up(run, target, collection, key, OPERATIONS["set_at"])
    if collection.kind == "table":
        tables.store(run, collection, key, target)
        if tables.is_sequence(value):
            value = tables.item_of(run, value)
    base = collection.base
    began_empty = collection.role in (Role.NEW, Role.HEAD) and measures.first_size(run, base) is ZERO
    if collection.kind in MAPS or (began_empty and collection.kind == "list" and base.role is Role.NEW):
        storing.add_key(run, collection, key)
    elif (
        collection.kind is None and key.kind != "number" and collection.role is Role.INPUT and key.role is not Role.HEAD
    ):
        activity.note_write(run, collection, value)
    collection.items = None
    if value.kind in ("list", "set") and value.role is Role.NEW and (row := _copied_row(run, value, collection)):
        storing.grow(run, row, UNITY)
    if not _rewrites_text(run, collection, key, value):
        storing.store(run, collection, value, replaces=True)
    storing.count_up_if_incremented(run, collection, key, value)
    activity.note_write(run, collection, value)


def _copied_row(run: Run, copy: Value, collection: Value) -> Value | None:
    """The row of the collection that a value is a longer copy of."""
    pending = [size] if (size := measures.size(run, copy)).offset > 0 else []
    while pending:
        for local in run.symbols.within(pending.pop()):
            if local.row is not None and local.row.parent is collection:
                return local.row
            pending += local.options
    return None


def _rewrites_text(run: Run, collection: Value, key: Value, text: Value) -> bool:
    """Whether an item is replaced by text as long as itself, which leaves the collection as large as it was."""
    if text.kind != "string" or text.size is None or text.role is not Role.NEW or collection.role is not Role.NEW:
        return False
    longest = run.symbols.at_most(text.size, run.scope.born)
    rows = [local.row for local in run.symbols.within(longest) if local.poly == longest]
    return any(row is not None and row.parent is collection and row.step is key for row in rows)


def assign_slice(run: Run, target: ir.Slice, value: Value) -> None:
    collection = run.evaluate(target.owner)
    run.summary.depends_on_caller = True
    lower, upper, step = _limits(run, target)
    width, added = _width(run, collection, lower, upper, step), measures.size(run, value)
    run.charge("copy", target, "writes the slice `{}`", target, width + added)
    is_list = collection.kind in ("list", None) and value.kind in ("list", "tuple")
    if is_list and step is None and _surely_differ(width, added):
        if upper is not None:
            behind = between(run, collection, upper, None)
            run.charge("splice", target, "shifts the items of `{}`", target.owner, behind, collection)
        if width.constant is not None and not (added - width).is_negative:
            storing.grow(run, collection, added - width)
        elif added.constant and lower is not None and upper is not None:
            # The slice may be empty.
            storing.grow(run, collection, run.local(added).poly)
    elements.may_hold_items_of(run, collection, value)
    activity.note_write(run, collection, value, removes=True)


def _surely_differ(one: Poly, other: Poly) -> bool:
    """Two lengths that both vary, as in the copying back of a merge, are taken to be the same."""
    return one != other and any(amount.constant is not None for amount in (one, other, one - other))


def slice_of(run: Run, node: ir.Slice) -> Value:
    collection = run.evaluate(node.owner)
    run.note_operation(node, "slice", collection.kind)
    has_fixed_ends = all(end is None or isinstance(end, ir.Const) for end in (node.lower, node.upper))
    lower, upper, step = _limits(run, node)
    if piece := next_piece(run, node, collection, lower, upper):
        return piece
    return part_of(run, node, collection, _width(run, collection, lower, upper, step), has_fixed_ends and step is None)


def next_piece(run: Run, node: ir.Node, text: Value, lower: Value | None, upper: Value | None) -> Value | None:
    """A cut from where the last pass left off to a place that a library found, such as the start of a match."""
    resumes = lower is not None and lower.role is Role.HEAD and lower.scope is run.scope and not run.scope.is_recursion
    if not resumes or upper is None or text.born >= run.scope.born or not _is_from_unknown_call(upper):
        return None
    whole = measures.size(run, text)
    length = run.local(whole)
    length.whole = run.symbols.bound(whole)
    run.estimate(Doubt(Reason.DISJOINT_PIECES, text.name))
    return part_of(run, node, text, length.poly, has_fixed_ends=False)


def _is_from_unknown_call(value: Value) -> bool:
    while value.role is Role.VIEW and value.parent is not None:
        if isinstance(value.step, str) and value.step.endswith("()"):
            return True
        value = value.parent
    return value.path is not None and ")" in "".join((value.path.root, *value.path.steps))


def part_of(run: Run, node: ir.Node, collection: Value, width: Poly, has_fixed_ends: bool) -> Value:
    """A copy of `width` items."""
    if collection.kind == "string" and not run.frame.recursion and _is_gap(run, collection, width):
        # Whichever end it has, the loop may move on by as much.
        width = measures.metered(run, width)
    is_unit_size = _trims_element(run, node, collection, width, has_fixed_ends)
    is_view = collection.kind in ("table", "range") or collection.type_name in run.library.names.view_types
    is_free = is_unit_size or is_view
    result = run.new(collection.kind or "list", None if is_free else width)
    result.declared = collection.declared if is_view else None
    result.size, result.kind_is_guess = width, collection.kind is None or collection.kind_is_guess
    result.is_unit_size, result.origins = is_unit_size, collection.origins
    result.is_from_input, result.is_digits = collection.is_from_input, collection.is_digits
    if result.kind != "string":
        result.element = run.any_of(elements.element(run, collection))
    is_just_read = collection.is_from_input and isinstance(node, ir.Slice) and isinstance(node.owner, ir.Call)
    if not is_free and not (is_just_read and has_fixed_ends):
        run.charge("slice", node, "`{}` copies", node, measures.metered(run, width), collection)
    return result


def _is_gap(run: Run, text: Value, width: Poly) -> bool:
    is_between_positions = text.role is not Role.HEAD and len(run.symbols.within(width)) > 1
    return is_between_positions or run.symbols.involves(width, Meaning.BRANCH)


def _trims_element(run: Run, node: ir.Node, text: Value, width: Poly, has_fixed_ends: bool) -> bool:
    """Taking fixed ends off an element, or cutting it once at a place of its own, is not iterating inside it."""
    if not text.is_unit_size or text.kind not in ("string", None):
        return False
    has_stride = isinstance(node, ir.Slice) and node.step is not None
    if isinstance(node, ir.Slice) and not (node.lower or node.upper or has_stride):
        return False  # Only a list is worth copying whole.
    is_cut_once = text.kind == "string" and text.born >= run.scope.born and text.role is not Role.HEAD
    is_cut_once &= text.index is None or text.index.literal is None
    if is_cut_once and run.in_loop and not run.frame.recursion and not has_stride and width.constant is None:
        return not run.symbols.predates(width, run.scope.born)
    return has_fixed_ends or ((width - measures.size(run, text)).constant is not None and not has_stride)


def _width(run: Run, collection: Value, lower: Value | None, upper: Value | None, step: Value | None) -> Poly:
    stride = UNITY if step is None else measures.number(run, step)
    if stride.is_negative:
        lower, upper = upper, lower
    return between(run, collection, lower, upper).divided_by(stride.absolute)


def _limits(run: Run, node: ir.Slice) -> list[Value | None]:
    return [None if part is None else run.evaluate(part) for part in (node.lower, node.upper, node.step)]


def between(run: Run, collection: Value, lower: Value | None, upper: Value | None) -> Poly:
    """A part of a fixed table is no longer than the table."""
    whole = measures.size(run, collection)
    width = measures.between(run, whole, lower, upper)
    is_of_fixed_table = whole.constant is not None and collection.role is not Role.NEW
    return whole if is_of_fixed_table and width.constant is None else width
