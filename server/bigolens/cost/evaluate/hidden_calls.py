"""Calls that the syntax hides: `a * b`, `xs[i]` or `str(x)` on an instance runs a method of its class.

Each place that may hide a call names its action, and the language's `[operators]` table names the methods for it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bigolens import ir
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import names, overloads, pointers, records
from bigolens.cost.reasons import Doubt, Reason
from bigolens.facts.syntax import COMPARISONS, takes
from bigolens.library import COLLECTIONS, SCALARS, TEXTS


def follow(run: Run, action: str, node: ir.Node, receiver: Value, *args: Value) -> Value | None:
    """The result of the method that the action runs; None where the receiver's class has none."""
    methods = methods_for(run, action, receiver, len(args))
    return call(run, methods, node, receiver, *args) if methods else None


def call(run: Run, functions: list[ir.Function], node: ir.Node, receiver: Value | None, *args: Value) -> Value:
    for operand in filter(None, (receiver, *args)):
        records.note_operand(run, operand)
    return run.call(names.reference(run, functions, receiver), CallSite(node, list(args)))


def methods_for(run: Run, action: str, receiver: Value, count: int = 0) -> list[ir.Function]:
    if receiver.cls is None or receiver.referent is not None:
        return []
    for name in run.library.operators.get(action, "").split():
        methods = [one for one in run.definitions.methods(receiver.cls, name) if not one.is_static]
        # One action may stand for several spellings, as `__str__` does for the `!r` in its own text.
        is_under_way = receiver is run.frame.this and run.frame.function in methods and not count
        if not is_under_way and (fitting := [one for one in methods if takes(one, count)]):
            return fitting
    return []


def may_cost(run: Run, functions: list[ir.Function]) -> bool:
    """For a call whose result is not needed: whether following it could add anything."""
    run.definitions.note_use(*functions)
    summaries = (run.summaries.of(function) for function in functions if not function.is_abstract)
    return any(one is None or one.time.sizes or one.time_basis != "derived" for one in summaries)


@contextmanager
def beside(run: Run, node: ir.Node) -> Iterator[None]:
    """For the calls that a node makes on the side. Later stages still read the node as what it spells out."""
    callees = run.summary.callees
    spelled = callees.get(node)
    yield
    callees.pop(node, None)
    if spelled is not None:
        callees[node] = spelled


def operator(run: Run, action: str, node: ir.Node, operands: list[Value], sources: list[ir.Node]) -> Value | None:
    """A method of the first operand, a function of both, or a reflected method of the second."""
    if not _may_be_overloaded(run, operands) or action not in run.library.operators:
        return None
    if any(one.is_null for one in operands) or pointers.any_among(run, operands, sources):
        return None
    first, *rest = operands
    free = _free_operators(run, action, operands)
    if free and not _has_fitting_method(run, action, first, rest):
        return call(run, free, node, None, *operands)
    result = follow(run, action, node, first, *rest)
    return result or (follow(run, f"reflected {action}", node, rest[0], first) if rest else None)


def _may_be_overloaded(run: Run, operands: list[Value]) -> bool:
    if run.library.has_free_operators:
        return any(one.cls is not None or one.kind in COLLECTIONS for one in operands)
    return any(one.cls is not None for one in operands)


def _has_fitting_method(run: Run, action: str, receiver: Value, args: list[Value]) -> bool:
    return any(overloads.accepts(run, one, args) for one in methods_for(run, action, receiver, len(args)))


def _free_operators(run: Run, action: str, operands: list[Value]) -> list[ir.Function]:
    """Those in sight or beside an operand's class, and the friends that the class defines."""
    if not run.library.has_free_operators:
        return []
    classes = [one.cls for one in operands if one.cls is not None]
    modules = dict.fromkeys([run.module, *(cls.module for cls in classes)])
    for name in run.library.operators[action].split():
        in_sight = [run.definitions.lookup(module, name) for module in modules]
        found = [function for each in in_sight if isinstance(each, list) for function in each]
        found += [one for cls in classes for one in run.definitions.methods(cls, name) if one.is_static]
        if fitting := [one for one in found if overloads.is_made_for(run, one, operands)]:
            return fitting
    return []


def binary(run: Run, op: str, node: ir.Node, operands: list[Value], sources: list[ir.Node]) -> Value | None:
    """None leaves the operator its built-in meaning. A comparison keeps that, so that it can still bound a loop."""
    if not _may_be_overloaded(run, operands):
        return None
    result = operator(run, op, node, operands, sources)
    if result is None and op in run.library.operators and not pointers.any_among(run, operands, sources):
        if op in COMPARISONS:
            _compare_records(run, node, *operands)
        else:
            _doubt_unseen_operator(run, node, operands)
    return None if op in COMPARISONS else result


def _compare_records(run: Run, node: ir.Node, left: Value, right: Value) -> None:
    if left.cls is not None and right.cls is not None and records.is_compared_by_fields(run, left.cls):
        records.go_through(run, left, node, "equals", "`{}` compares every item in the fields")


def _doubt_unseen_operator(run: Run, node: ir.Node, operands: list[Value]) -> None:
    """A base that is out of sight may define the operator."""
    instances = [one for one in operands if one.cls is not None and one.kind == "object"]
    if instances and all(one.kind not in (*SCALARS, *TEXTS, "writer") for one in operands):
        doubt_if_large(run, node, instances)


def doubt_if_large(run: Run, node: ir.Node, given: list[Value]) -> None:
    """A hidden call that cannot be followed counts as O(1), which is a guess where it is given much to do."""
    parts = [part for value in given for part in (value, *records.collections_in(run, value))]
    if any(measures.is_input_sized(run, part) for part in parts):
        run.estimate(Doubt(Reason.UNKNOWN_CALL, run.text(node)))


def on_object(run: Run, action: str, source: ir.Node, node: ir.Node, receiver: Value, *args: Value) -> Value | None:
    """As `follow`, for syntax that has a built-in meaning on a pointer to the instance."""
    if receiver.cls is None or pointers.is_pointer(run, receiver, source):
        return None
    return follow(run, action, node, receiver, *args)


def truth(run: Run, value: Value, node: ir.Node) -> Value:
    """What a condition tests, where it is an instance."""
    if value.cls is None or value.kind != "object" or not may_cost(run, methods_for(run, "truth", value)):
        return value
    with beside(run, node):
        on_object(run, "truth", node, node, value)
    return value


def text(run: Run, value: Value, node: ir.Node) -> Value:
    """What stands for a value where text is made of it."""
    if value.cls is None or not may_cost(run, methods_for(run, "to_text", value)):
        return value
    with beside(run, node):
        written = follow(run, "to_text", node, value) or value
    # Making the text has been paid for. From here on it is a label, as an element's text is.
    written.is_unit_size |= written.role is Role.NEW or value.is_unit_size
    return written


def doubt_steps(run: Run, iterator: Value, node: ir.Node) -> None:
    """An iterator of the user's is taken to give each item in constant time."""
    if may_cost(run, methods_for(run, "next", iterator)):
        run.estimate(Doubt(Reason.OWN_ITERATOR, run.text(node)))
