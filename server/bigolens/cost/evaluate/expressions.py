"""Attributes and operators. `arithmetic` has those that work on two numbers or collections."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO
from bigolens.cost.domain import elements, measures, merging, variables
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Role, Test, Value
from bigolens.cost.evaluate import arithmetic, branching, hidden_calls, likely_kinds, loops, members, streams
from bigolens.cost.evaluate.operations import adaptors, tables
from bigolens.cost.evaluate.operations.applying import operate
from bigolens.cost.reasons import Doubt, Reason
from bigolens.library import MAPS, OPERATIONS


def attribute(run: Run, node: ir.Attr) -> Value:
    owner = run.evaluate(node.owner)
    if owner.kind == "cursor":
        owner = _dereference(run, owner)
    if owner.cls is None and (operation := run.library.attribute(node.name, owner.kind)):
        is_record_key = owner.fields is not None and node.name in owner.fields
        if not is_record_key and (owner.referent is None or owner.role is Role.INPUT):
            return operate(run, operation, [owner], node, node.owner)
    return members.read(run, owner, node.name, node)


def spread(run: Run, node: ir.Spread) -> Value:
    value = run.evaluate(node.value)
    return value if value.cls is None else loops.items_of(run, value, node.value)


def _dereference(run: Run, pointer: Value) -> Value:
    variables.settle_pointer(run, pointer)
    if pointer.kind != "cursor":
        return elements.view(run, pointer) if pointer.kind == "array" else pointer
    collection = pointer.pointee
    return (
        elements.entry(run, collection, pointer) if collection.kind in MAPS else elements.view(run, collection, pointer)
    )


def operator(run: Run, node: ir.Op) -> Value | None:
    op = node.op
    if op == "?:":
        return _choose(run, node)
    if op == "delete":
        for target in node.args:
            _delete(run, target)
        return None
    if op == ">>" and run.library.copies_values:
        return _shift_or_extract(run, node)
    if op == "|" and run.library.names.adaptor_modules:
        return adaptors.pipe_or_bits(run, node)
    if op in ("and", "or"):
        first = hidden_calls.truth(run, run.evaluate(node.args[0]), node.args[0])
        with branching.under_test(run, node.args[0], first, holds=op == "and"):
            rest = [run.evaluate(argument) for argument in node.args[1:]]
        return _logical(run, op, [first, *rest])
    return _apply(run, node, [run.evaluate(argument) for argument in node.args])


def _apply(run: Run, node: ir.Op, values: list[Value]) -> Value:
    op = node.op
    if op == "in":
        return _membership(run, node, *values)
    if op == "format" or (op in ("+", "%") and _writes_instances(run, node, values)):
        values = [hidden_calls.text(run, value, node) for value in values]
    if op == "format":
        return arithmetic.concatenate(run, values, node, is_format=True) if values else run.new("string", ZERO)
    if op == "markup" or not values:
        return run.new("object")
    if op == ",":
        return values[-1]
    if op in ("neg", "~") and values[0].kind == "table":
        return tables.operator(run, op, values, node)
    if op == "not":
        return run.truth("not", hidden_calls.truth(run, values[0], node.args[0]))
    if len(values) == 1:
        return hidden_calls.operator(run, op, node, values, node.args) or _unary(run, op, values[0])
    if len(values) == 2 and (result := hidden_calls.binary(run, node.spelled or op, node, values, node.args)):
        return values[0] if values[0].kind == "writer" else result
    if op == "<<" and values[0].kind == "writer":
        run.io.prints += 1
        return values[0]
    result = values[0]
    for value in values[1:]:
        result = arithmetic.binary(run, op, result, value, node)
    return result


def _writes_instances(run: Run, node: ir.Op, values: list[Value]) -> bool:
    """Whether the operator makes text of its operands: `%` on a text, and `+` where no class can define that."""
    if node.op == "%":
        return values[0].kind == "string"
    return node.op not in run.library.operators and any(one.kind == "string" for one in values)


def _logical(run: Run, op: str, values: list[Value]) -> Value:
    """Unless the operands are truth values, the result is one of them."""
    if values[0].kind == "truth":
        return run.truth(op, *values)
    result = merging.join(run, values[0], values[-1])
    if result is not values[0]:
        result.test = Test(op, values)
    return result


def _membership(run: Run, node: ir.Op, item: Value, collection: Value) -> Value:
    subject = node.args[1]
    if run.library.objects_are_maps:
        return operate(run, OPERATIONS["has_key"], [collection, item], node, subject)
    if collection.kind is None:
        likely_kinds.guess_searched(run, collection, subject)
    if likely_kinds.is_keyed_row(run, collection, node):
        run.estimate(Doubt(Reason.KIND_BY_USE, run.text(subject)), space_too=False)
        return operate(run, OPERATIONS["has_key"], [collection, item], node, subject)
    if likely_kinds.is_some_object(run, collection, subject):
        run.estimate(Doubt(Reason.KEYED_OBJECT, run.text(subject)), space_too=False)
        run.summary.needs_caller |= collection.kind is None
        return operate(run, OPERATIONS["has_key"], [collection, item], node, subject)
    if collection.cls is not None and not hidden_calls.methods_for(run, "contains", collection, 1):
        # A mapping inherits a search that tries the key.
        if collection.kind in MAPS and hidden_calls.follow(run, "[]", node, collection, item):
            return run.new("truth")
        collection = loops.items_of(run, collection, subject)
    if collection.cls is not None and (method := run.library.operators.get("contains")):
        return run.call_method(collection, method, CallSite(node, [item]), subject)
    return operate(run, OPERATIONS["contains"], [collection, item], node, subject)


def _unary(run: Run, op: str, operand: Value) -> Value:
    if op == "type":
        return run.new("truth")
    if op in ("neg", "~"):
        negated = measures.number(run, operand).scaled(-1)
        result = run.scalar(negated - UNITY if op == "~" else negated)
        result.origins = operand.origins
        return result
    return _dereference(run, operand) if op == "deref" else operand


def _shift_or_extract(run: Run, node: ir.Op) -> Value:
    left = run.evaluate(node.args[0])
    if left.kind == "reader":
        streams.read_into(run, node.args[1])
        return left
    if left.kind == "iterator":
        return streams.take_word(run, left, node.args[1])
    return _apply(run, node, [left, run.evaluate(node.args[1])])


def _delete(run: Run, target: ir.Node) -> None:
    # C++ frees what the element points to, and leaves the element.
    if not isinstance(target, ir.Index) or run.library.copies_values:
        run.evaluate(target)
        return
    collection, key = run.evaluate(target.owner), run.evaluate(target.index)
    if hidden_calls.follow(run, "del []", target, collection, key):
        return
    if collection.kind is None and (key.kind != "number" or run.library.objects_are_maps):
        collection.guess_kind("map")
    operate(run, OPERATIONS["remove_at"], [collection, key], target, target.owner)


def _choose(run: Run, node: ir.Op) -> Value:
    test, then, otherwise = node.args
    values = []
    fork = branching.branch(
        run, test, lambda: values.append(run.evaluate(then)), lambda: values.append(run.evaluate(otherwise))
    )
    return merging.join(run, values[0], values[1], fork)
