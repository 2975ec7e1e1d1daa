"""Assignments and declarations."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import ZERO, constant
from bigolens.cost.domain import activity, elements, measures, merging, storing, variables
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import (
    arithmetic,
    branching,
    hidden_calls,
    literals,
    loops,
    members,
    names,
    streams,
    subscripts,
)
from bigolens.cost.evaluate.operations import copying
from bigolens.cost.evaluate.operations.applying import operate
from bigolens.library import COLLECTIONS, MAPS, MAYBE_RECORDS, OPERATIONS, RECORDS, SETS

_REBUILT_BY_PLUS = ("tuple", "table", "array", "number")
"""The kinds that `+=` does not extend in place."""


def assignment(run: Run, node: ir.Assign) -> Value:
    source = node.value
    if source is None:
        return _declare(run, node)
    if node.op == "or":
        with branching.under_test(run, node.target, run.evaluate(node.target), holds=False):
            return _update(run, node, node.op, source)
    if node.op is not None:
        return _update(run, node, node.op, source)
    if isinstance(source, ir.Lambda) and source.function.outer is None and source.function.name:
        # The module's definitions hold its named functions already.
        return literals.closure(run, source)
    if isinstance(source, ir.Op) and _appends_text(run, node.target, source):
        value = arithmetic.concatenate(run, [run.evaluate(part) for part in source.args], node, in_place=True)
    else:
        value = _assigned_value(run, node, source)
    if node.type is None and (entry := _entry_behind(run, node.target)):
        _update_entry(run, *entry, value, accumulates=True)
    assign(run, node.target, value)
    return value


def _entry_behind(run: Run, target: ir.Node) -> tuple[Value, Value] | None:
    """The table and key that a reference such as `int& known = memo[i]` stands for."""
    if not run.library.copies_values or not isinstance(target, ir.Name) or target.id not in run.frame.function.locals:
        return None
    written = run.overview.variable(target.id).type
    entry = names.name(run, target) if written is not None and written.by_reference else None
    return (entry.parent, entry.index) if entry and entry.parent and entry.index else None


def _declare(run: Run, node: ir.Assign) -> Value:
    value = variables.apply_type(run, run.new(None), node.type, run.module)
    value.number, value.size = ZERO, ZERO if value.kind in COLLECTIONS else None
    if run.frame.function is not run.module.top_level:
        assign(run, node.target, value)
    return value


def _assigned_value(run: Run, node: ir.Assign, source: ir.Node) -> Value:
    outer = run.io.destination
    run.io.destination = outer or (run.module, node.target)
    value = run.evaluate(source)
    run.io.destination = outer
    if run.library.copies_values:
        value = copying.converted(run, value, source, node.type, node)
    if node.type is not None and value.literal is None:
        variables.apply_type(run, value, node.type, run.module)
    return value


def _appends_text(run: Run, target: ir.Node, source: ir.Op) -> bool:
    """`text = text + piece` is as cheap as `+=` where the runtime extends the old text."""
    if source.op != "+" or run.library.copies_text_to_append or run.library.copies_values:
        return False
    first = source.args[0]
    if not (isinstance(target, ir.Name) and isinstance(first, ir.Name) and first.id == target.id):
        return False
    return names.name(run, target).kind == "string"


def _update(run: Run, node: ir.Assign, op: str, operand: ir.Node) -> Value:
    calls_before = len(run.frame.self_calls)
    old, change = run.evaluate(node.target), run.evaluate(operand)
    operands, sources = [old, change], [node.target, operand]
    if hidden_calls.operator(run, f"{op}=", node, operands, sources):
        return old
    if op == "+" and old.kind == "string":
        change = hidden_calls.text(run, change, node)
    if result := hidden_calls.operator(run, op, node, operands, sources):
        new = result
    elif op == "+" and "string" in (old.kind, change.kind) and old.kind not in ("list", "deque", "number", "builder"):
        # CPython extends text in place only while a local variable is all that holds it.
        is_held_elsewhere = run.library.extends_text_in_place and isinstance(node.target, ir.Attr)
        is_copied = run.library.copies_text_to_append or is_held_elsewhere
        new = arithmetic.concatenate(run, [old, change], node, in_place=not is_copied)
    elif _extends(op, old, change):
        operate(run, OPERATIONS["extend"], [old, change], node, node.target)
        return old
    elif op in ("and", "or"):
        new = merging.join(run, old, change)
    else:
        new = arithmetic.binary(run, op, old, change, node)
    table, key = old.parent, old.index
    is_plain_entry = isinstance(node.target, ir.Index) and node.target not in run.summary.callees
    if not is_plain_entry or table is None or key is None:
        assign(run, node.target, new)
        return old if node.postfix else new
    # The subscript is not evaluated again, since it may have effects.
    # Adding up the results of recursive calls, or reducing them, takes no earlier write back.
    _update_entry(run, table, key, new, accumulates=op == "%" or len(run.frame.self_calls) > calls_before)
    if new.number is not None and op in ("+", "-"):
        storing.count_up(run, table, change)
    return elements.view(run, table, key) if new.kind == "number" and run.in_loop else new


def _extends(op: str, old: Value, change: Value) -> bool:
    if op == "+":
        return (old.kind in COLLECTIONS or change.kind in COLLECTIONS) and old.kind not in _REBUILT_BY_PLUS
    return op == "|" and (old.kind in SETS or old.kind == "map")


def _update_entry(run: Run, table: Value, key: Value, new: Value, accumulates: bool) -> None:
    if table.kind in MAPS:
        storing.add_key(run, table, key)
    storing.store(run, table, new)
    activity.note_write(run, table, new if accumulates else None)


def assign(run: Run, target: ir.Node, value: Value) -> None:
    if type(target) is ir.Name:
        cell = names.cell_of(run, target.id)
        run.scope.state[cell] = value
        names.hand_on_fields(run, cell, value)
        activity.note_rebind(run, target.id, target)
        run.summary.depends_on_caller |= cell.is_field
        if not value.name:
            value.name = target.id
    elif isinstance(target, ir.Attr):
        activity.note_rebind(run, target.name, target)
        owner = run.evaluate(target.owner)
        if not members.call_setter(run, owner, target, value):
            _assign_field(run, owner, target.name, value)
    elif isinstance(target, ir.Literal):
        is_iterated = value.cls is not None and target.kind != "map"
        _destructure(run, target, loops.items_of(run, value, target) if is_iterated else value)
    elif isinstance(target, ir.Index):
        subscripts.assign_item(run, target, value)
    elif isinstance(target, ir.Slice):
        subscripts.assign_slice(run, target, value)
    elif isinstance(target, ir.Assign):
        assign(run, target.target, value)
    elif isinstance(target, ir.Op) and target.op == "address":
        assign(run, target.args[0], value)
    elif isinstance(target, ir.Op) and target.op == "deref" and isinstance(target.args[0], ir.Name):
        _assign_through(run, target.args[0], value)


def _assign_through(run: Run, pointer: ir.Name, value: Value) -> None:
    """The address of a number stands for the number."""
    pointee = names.name(run, pointer)
    if pointee.kind == "number":
        assign(run, pointer, value)
    elif pointee.kind == "array":
        pointee.views = None


def _assign_field(run: Run, owner: Value, name: str, value: Value) -> None:
    if owner.kind == "list" and name in run.library.properties:
        # The one property of a list that can be set is its length.
        storing.resize(run, owner, measures.number(run, value))
        activity.note_write(run, owner, removes=True)
        return
    cls = owner.target
    static = run.definitions.field(cls, name) if isinstance(cls, ir.Class) else None
    cell = names.shared_cell(run, *static) if static else names.field_cell(run, owner, name)
    if value.is_null and owner.role is Role.NEW:
        # A link that starts as null may be set through another name for the same record.
        return
    run.scope.state[cell] = value
    run.summary.depends_on_caller |= value.kind in COLLECTIONS or owner.role is not Role.NEW
    value.name = value.name or f"{owner.name}.{name}"
    if value.kind in MAYBE_RECORDS and value.literal is None:
        run.heap.link_targets.append(value)
        for scope in run.scope.nest:
            scope.activity.stores_links = True
        if value.kind in RECORDS and value.role is Role.NEW:
            storing.keep_alive(run, value)


def _destructure(run: Run, pattern: ir.Literal, value: Value) -> None:
    if not any(isinstance(target, ir.Spread) for target in pattern.items):
        run.policy.note_unpacked(value)
    is_line = value.is_from_input and value.items is None
    if is_line:
        run.io.reads += len(pattern.items) - 1
    for position, target in enumerate(pattern.items):
        if isinstance(target, ir.Spread):
            assign(run, target.value, _rest(run, pattern, target, value))
        elif pattern.kind == "map" and isinstance(target, ir.Literal):
            key, inner = target.items[:2]
            assign(run, inner, members.read(run, value, str(key.value) if isinstance(key, ir.Const) else "", key))
        elif is_line and not isinstance(target, ir.Literal):
            assign(run, target, streams.named_input(run, run.text(target), elements.element(run, value).kind))
        else:
            assign(run, target, elements.item(run, value, position))


def _rest(run: Run, pattern: ir.Literal, target: ir.Spread, value: Value) -> Value:
    left_over = measures.size(run, value) - constant(len(pattern.items) - 1)
    if value.is_unit_size or pattern.kind == "map":
        rest = run.new("map" if pattern.kind == "map" else "list")
        rest.size, rest.is_unit_size, rest.element = left_over, True, elements.element(run, value)
        return rest
    rest = run.new("list", left_over)
    rest.element = elements.element(run, value)
    run.charge("copy", target, "`{}` copies the rest", target, left_over.bound(), value)
    return rest
