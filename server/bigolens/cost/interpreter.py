"""Evaluating each kind of node."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bigolens import ir
from bigolens.bounds.algebra import ONE
from bigolens.bounds.exact import UNITY, ZERO, constant
from bigolens.cost import (
    arithmetic,
    calls,
    conditions,
    loops,
    memory,
    merging,
    names,
    operations,
    storing,
    streams,
    subscripts,
)
from bigolens.cost.state import Run
from bigolens.cost.symbols import MOST_STEPS, OverBudget
from bigolens.cost.values import Value
from bigolens.library import COLLECTIONS, MAPS, OPERATIONS, SETS

_MOST_LITERAL_ITEMS = 32


def evaluate(run: Run, node: ir.Node) -> Value:
    run.steps += 1
    return _HANDLERS[type(node)](run, node) or run.new(None)


def execute(run: Run, block: list[ir.Node]) -> None:
    for node in block:
        if run.left_by is not None:
            return
        run.steps += 1
        if run.steps > MOST_STEPS:
            raise OverBudget
        _HANDLERS[type(node)](run, node)


def _const(run: Run, node: ir.Const) -> Value:
    written = node.value
    value = Value("new", run.clock, "number")
    value.literal = node
    if type(written) is str:
        value.kind, value.size, value.number = "string", constant(len(written)), UNITY
    elif written is None:
        value.kind, value.size, value.number = None, ZERO, ZERO
    else:
        value.number = constant(written)
        if type(written) is bool:
            value.kind = "truth"
    return value


def _name(run: Run, node: ir.Name) -> Value:
    if node.id in (ir.THIS, ir.SUPER):
        return run.frame.this or memory.named(ir.THIS)
    return memory.read(run, names.cell_of(run, node.id))


def _attr(run: Run, node: ir.Attr) -> Value:
    owner = evaluate(run, node.owner)
    if owner.kind == "cursor":
        owner = _dereference(run, owner)
    if owner.cls is None and (operation := run.frame.library.properties.get(node.name)):
        is_record_key = owner.fields is not None and node.name in owner.fields
        if not is_record_key and (owner.target is None or owner.role == "input"):
            return operations.operate(run, operation, [owner], node, node.owner)
    value = names.attribute(run, owner, node.name)
    if isinstance(value.target, list) and value.target[0].is_property:
        return calls.call_value(run, value, [], {}, node)
    return value


def _dereference(run: Run, pointer: Value) -> Value:
    if pointer.kind != "cursor":
        return memory.view(run, pointer) if pointer.kind == "array" else pointer
    collection = pointer.pointee
    if collection.kind in MAPS:
        return memory.tuple_of(run, [memory.view(run, collection, keys=True), memory.view(run, collection, pointer)])
    return memory.view(run, collection, pointer)


def _op(run: Run, node: ir.Op) -> Value:
    op, args = node.op, node.args
    if op == "?:":
        return _choose(run, node)
    if op == "delete":
        for target in args:
            _delete(run, target)
        return run.new(None)
    if op == ">>" and run.frame.library.copies_values:
        stream = evaluate(run, args[0])
        if stream.kind == "reader":
            streams.read_into(run, args[1])
            return stream
        if stream.kind == "iterator":
            return streams.take_word(run, stream, args[1])
        return arithmetic.binary(run, op, stream, evaluate(run, args[1]), node)
    values = [evaluate(run, argument) for argument in args]
    if op in ("and", "or"):
        result = conditions.truth(run, op, *values)
        if values[0].kind != "truth":
            test, result = result.test, merging.join(run, values[0], values[-1], object())
            if result is not values[0]:
                result.test = test
        return result
    if op == "in":
        if run.frame.library.objects_are_maps:
            return operations.operate(run, OPERATIONS["has_key"], values[::-1], node, args[1])
        if values[1].kind is None:
            names.guess_kind(run, values[1], args[1], is_searched=True)
        return calls.call_operator(run, "contains", values[::-1], node, args[1])
    if op == "format":
        return arithmetic.concatenate(run, values, node, is_format=True) if values else run.new("string", ZERO)
    if op in (",", "markup") or not values:
        return values[-1] if op == "," and values else run.new("object")
    if len(values) == 1:
        return _unary(run, op, values[0])
    if op == "<<" and values[0].kind == "writer":
        run.prints += 1
        return values[0]
    result = values[0]
    for value in values[1:]:
        result = arithmetic.binary(run, op, result, value, node)
    return result


def _unary(run: Run, op: str, operand: Value) -> Value:
    if op == "not":
        return conditions.truth(run, "not", operand)
    if op == "type":
        return run.new("truth")
    if op in ("neg", "~"):
        result = run.scalar(memory.number(run, operand).scaled(-1).plus(UNITY, -(op == "~")))
        result.origins = operand.origins
        return result
    return _dereference(run, operand) if op == "deref" else operand


def _delete(run: Run, target: ir.Node) -> None:
    # C++ frees what the element points to, and leaves the element.
    if isinstance(target, ir.Index) and not run.frame.library.copies_values:
        operands = [evaluate(run, target.owner), evaluate(run, target.index)]
        if operands[0].kind is None and (operands[1].kind != "number" or run.frame.library.objects_are_maps):
            operands[0].kind, operands[0].kind_is_guess = "map", True
        operations.operate(run, OPERATIONS["remove_at"], operands, target, target.owner)
    else:
        evaluate(run, target)


def _choose(run: Run, node: ir.Op) -> Value:
    values = []
    test, then, otherwise = node.args
    fork = conditions.branch(
        run, test, lambda: values.append(evaluate(run, then)), lambda: values.append(evaluate(run, otherwise))
    )
    return merging.join(run, values[0], values[1], fork)


def _literal(run: Run, node: ir.Literal) -> Value:
    if len(node.items) > _MOST_LITERAL_ITEMS and all(type(item) is ir.Const for item in node.items):
        result = memory.tuple_of(run, [evaluate(run, node.items[-1])], "list")
        result.kind, result.size = node.kind, constant(len(node.items))
        return result
    spreads = [evaluate(run, item.value) for item in node.items if type(item) is ir.Spread]
    items = [evaluate(run, item) for item in node.items if type(item) is not ir.Spread]
    if node.kind == "map":
        result = _map_literal(run, [item.items for item in items if item.items and len(item.items) == 2])
    else:
        result = memory.tuple_of(run, items, node.kind)
        if items and not spreads and node.kind == "list" and len(items) <= 4:
            # Short lists stand for tuples where a language has none.
            result.items = items
        for item in items:
            if item.kind in COLLECTIONS and item.role == "new" and item.literal is None and node.kind != "tuple":
                storing.store(run, result, item)
    run.allocations.append(result)
    for spread in spreads:
        is_record = node.kind == "map" and spread.role != "head" and (spread.kind != "map" or spread.is_piece)
        if not is_record:
            operations.add_all(run, result, spread)
            result.is_read = spread.is_being_read and len(node.items) == 1
            copied = ONE if result.is_read else run.symbols.bound(memory.length(run, spread))
            run.summary.operations[node] = ("spread", node.kind)
            run.charge(run.step("operation", "spread", node, "`{}` copies what it spreads", node, copied), spread)
    return result


def _map_literal(run: Run, pairs: list[Any]) -> Value:
    result = memory.tuple_of(run, [value for _, value in pairs], "map")
    result.keys = memory.among("any", run.clock, [key for key, _ in pairs[:8]])
    if run.frame.library.objects_are_maps:
        for key, value in pairs:
            if key.literal is not None:
                names.field_cell(run, result, str(key.literal.value)).initial = value
    return result


def _build(run: Run, node: ir.Build) -> Value:
    frame, charges, reads = run.frame, len(run.scope.charges), run.reads
    outer, frame.yielded = frame.yielded, run.new(node.kind, ZERO)
    execute(run, node.body)
    result, frame.yielded = frame.yielded, outer
    added = run.scope.charges[charges:]
    source = added[0].subject if len(added) == 1 else None
    is_words = source is not None and source.kind == "list" and source.is_being_read and run.reads == reads
    if source is not None and source.is_read and (run.reads == reads + 1 or is_words):
        # Converting the tokens of one line is part of reading it.
        del run.scope.charges[charges:]
        result.is_read = True
    return result


def _yield(run: Run, node: ir.Yield) -> Value:
    frame = run.frame
    collection = frame.yielded = frame.yielded or run.new("iterator", ZERO)
    if isinstance(node.value, ir.Spread):
        operations.add_all(run, collection, evaluate(run, node.value.value))
    elif node.value is not None:
        value = evaluate(run, node.value)
        if collection.kind == "map" and value.items:
            storing.add_key(run, collection, value.items[0])
            value = value.items[-1]
        else:
            storing.grow(run, collection, UNITY, value)
        storing.store(run, collection, value)
        storing.note_push(run, collection, value)
    return run.new(None)


def _lambda(run: Run, node: ir.Lambda) -> Value:
    run.frame.has_closures = True
    value = run.new("function")
    value.target, value.closure, value.receiver = [node.function], run.frame, run.frame.this
    return value


def _assign(run: Run, node: ir.Assign) -> Value:
    if node.value is None:
        value = names.blank(run, node.type)
        if run.frame.function is not run.frame.function.module.top_level:
            names.assign(run, node.target, value)
        return value
    if node.op is not None:
        return _update(run, node, node.op, node.value)
    target = node.target
    if _appends_text(run, node) and isinstance(node.value, ir.Op):
        value = arithmetic.concatenate(run, [evaluate(run, part) for part in node.value.args], node, in_place=True)
        names.assign(run, target, value)
        return value
    if isinstance(node.value, ir.Lambda) and node.value.function.outer is None and node.value.function.name:
        return _lambda(run, node.value)
    outer_naming, run.naming = run.naming, run.naming or (run.frame.function.module, target)
    value = evaluate(run, node.value)
    run.naming = outer_naming
    if run.frame.library.copies_values:
        value = operations.converted(run, value, node.value, node.type, node)
    if node.type is not None and value.literal is None:
        memory.apply_type(run, value, node.type, run.frame.function.module)
    names.assign(run, target, value)
    return value


def _appends_text(run: Run, node: ir.Assign) -> bool:
    """`text = text + piece` is as cheap as `+=` where the runtime extends the old text."""
    library, target, value = run.frame.library, node.target, node.value
    if type(target) is not ir.Name or type(value) is not ir.Op or value.op != "+":
        return False
    first = value.args[0]
    is_own = type(first) is ir.Name and first.id == target.id
    return (
        is_own and not (library.copies_text_to_append or library.copies_values) and _name(run, target).kind == "string"
    )


def _update(run: Run, node: ir.Assign, op: str, operand: ir.Node) -> Value:
    calls_before = len(run.frame.self_calls)
    old, change = evaluate(run, node.target), evaluate(run, operand)
    is_text = "string" in (old.kind, change.kind) and old.kind not in ("list", "deque", "number", "builder")
    if op == "+" and is_text:
        in_place = not run.frame.library.copies_text_to_append
        new = arithmetic.concatenate(run, [old, change], node, in_place=in_place)
    elif (op == "+" and (old.kind in COLLECTIONS or change.kind in COLLECTIONS) and old.kind not in _REBUILT) or (
        op == "|" and (old.kind in SETS or old.kind == "map")
    ):
        operations.operate(run, OPERATIONS["extend"], [old, change], node, node.target)
        return old
    elif op in ("and", "or"):
        new = merging.join(run, old, change, object())
    else:
        new = arithmetic.binary(run, op, old, change, node)
    if isinstance(node.target, ir.Index) and old.parent is not None and isinstance(old.step, Value):
        # The subscript was evaluated for the read, and may have had effects.
        if old.parent.kind in MAPS:
            storing.add_key(run, old.parent, old.step)
        storing.store(run, old.parent, new)
        # Adding up results, or reducing them, takes no earlier write back.
        accumulates = op == "%" or len(run.frame.self_calls) > calls_before
        storing.note_write(run, old.parent, new if accumulates else None)
        if new.number is not None and op in ("+", "-"):
            storing.note_tally(run, old.parent, change)
        return new if new.kind != "number" or run.scope.parent is None else memory.view(run, old.parent, old.step)
    names.assign(run, node.target, new)
    return old if node.postfix else new


_REBUILT = ("tuple", "table", "array", "number")


def _if(run: Run, node: ir.If) -> None:
    conditions.branch(run, node.test, lambda: execute(run, node.then), lambda: execute(run, node.otherwise))


def _return(run: Run, node: ir.Return) -> None:
    frame = run.frame
    value = None if node.value is None else evaluate(run, node.value)
    if value is not None and not node.raises:
        frame.results.append(value)
    if run.scope is frame.scope:
        if not node.raises:
            frame.exits.append(run.scope.state)
    elif value is not None and not node.raises and value.kind in COLLECTIONS and value.role != "view":
        frame.results[-1] = memory.among("any", run.clock, [value])
    for scope in run.open_scopes():
        if scope is frame.scope:
            break
        scope.can_exit = True
    frame.traces |= run.traces
    run.left_by = "return"


def _try(run: Run, node: ir.Try) -> None:
    scope = run.scope
    before, states, ends = scope.state.copy(), [], []
    for block in (node.body, *node.handlers):
        execute(run, block)
        if run.left_by is None:
            states.append(scope.state)
            before = scope.state
        ends.append(run.left_by or "")
        run.left_by, scope.state = None, before.copy()
    if states:
        scope.state = merging.merge_all(run, states)
    execute(run, node.final)
    run.left_by = run.left_by or (None if states else ends[0])


def _opaque(run: Run, node: ir.Opaque) -> Value:
    if node.hides_cost:
        run.estimate(f"`{run.text(node)}` could not be read")
    for part in node.parts:
        evaluate(run, part)
    run.left_by = None
    return memory.named(run.text(node, 24))


_HANDLERS: dict[type, Callable[[Run, Any], Value | None]] = {
    ir.Const: _const,
    ir.Name: _name,
    ir.Attr: _attr,
    ir.Index: subscripts.index,
    ir.Slice: subscripts.slice_of,
    ir.Op: _op,
    ir.Call: calls.call,
    ir.New: calls.new,
    ir.Literal: _literal,
    ir.Spread: lambda run, node: evaluate(run, node.value),
    ir.Build: _build,
    ir.Lambda: _lambda,
    ir.Assign: _assign,
    ir.If: _if,
    ir.Loop: loops.while_loop,
    ir.ForEach: loops.for_each,
    ir.Return: _return,
    ir.Jump: loops.jump,
    ir.Yield: _yield,
    ir.Try: _try,
    ir.Opaque: _opaque,
}
Run.evaluate = staticmethod(evaluate)
Run.execute = staticmethod(execute)
