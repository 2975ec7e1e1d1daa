"""Which expressions give the same value on every pass of a loop."""

from __future__ import annotations

from functools import cached_property
from itertools import takewhile

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import free_names, holds, inside, items_of, last_name, method_call, path_of
from bigolens.facts.uses import Use
from bigolens.facts.writes import assigned_in, rebound_by
from bigolens.findings.code import FunctionCode
from bigolens.library import OPERATIONS


class Variation:
    """`body` runs on every pass, and `changing` names what comes into it with another value each time.

    A field is named as `.field`.
    """

    def __init__(self, code: FunctionCode, body: list[ir.Node], changing: set[str]) -> None:
        self.code = code
        self.body = dict.fromkeys(body)
        self._given = changing
        self._helpers: dict[tuple[ir.Node, FunctionCode, bool], Variation] = {}

    @cached_property
    def names(self) -> set[str]:
        """The variables and fields that may hold something else on each pass."""
        written = [node for node in self.body if isinstance(node, ir.Assign | ir.ForEach)]
        names = self._given | {name for node in written for name in rebound_by(node.target)}
        for node in self.body:
            if isinstance(node, ir.Try):
                # What a handler catches is bound without an assignment.
                caught = (one for block in node.handlers for one in inside(*block) if self.code.is_local(one))
                names |= {
                    path_of(one) for one in caught if not self.code.parameter(one) and not self.code.definitions(one)
                }
            elif isinstance(node, ir.Lambda):
                # The third parameter of an array method's callback is the array.
                names |= node.function.locals - {param.name for param in node.function.params[2:3]}
        for node in written:
            if isinstance(node, ir.Assign) and self._is_same_each_time(node, names):
                names.discard(last_name(node.target) or "")
        return names

    def _is_same_each_time(self, node: ir.Assign, names: set[str]) -> bool:
        if node.value is None or self.code.only_definition(node.target) is not node or self._varies(node.value, names):
            return False
        changed = [one for one in self.code.mentions(node.target) if self.code.changes(one)]
        return all(self._sorts_alike(one, names - free_names(node.target)) for one in changed)

    def _sorts_alike(self, use: ir.Node, names: set[str]) -> bool:
        """Whether a use sorts a collection in the same order on every pass."""
        calls = (one for one in self.code.ancestors(use) if self.code.operation(one) in ("sort", "sort_in_place"))
        return (sort := next(calls, None)) is not None and not free_names(sort) & names

    def varies(self, *nodes: ir.Node) -> bool:
        """Whether one of these may be another value, or another collection, on the next pass."""
        return any(self._varies(node, self.names) for node in nodes)

    def may_be_another(self, collection: ir.Node) -> bool:
        """As `varies`, but a getter is taken to give the same collection for the same object."""
        while (call := method_call(collection)) and not call.args and not self._takes(collection):
            collection = call.receiver
        return self.varies(collection)

    def _takes(self, call: ir.Node) -> bool:
        operation = OPERATIONS.get(self.code.operation(call))
        is_named_so = isinstance(call, ir.Call) and last_name(call.callee) in roles.UNREPEATABLE | roles.TAKE_FRONT
        return is_named_so or (operation is not None and (bool(operation.effect) or operation.result == "read"))

    def _varies(self, node: ir.Node, names: set[str]) -> bool:
        free = free_names(node)
        if free & names:
            return True
        return any(
            (isinstance(one, ir.Opaque | ir.Assign | ir.Yield) and not self._is_inner(one, node))
            or (isinstance(one, ir.Attr) and self.is_written_field(one))
            or (isinstance(one, ir.Call) and not self.is_repeatable(one, free))
            for one in inside(node)
        )

    def _is_inner(self, node: ir.Node, whole: ir.Node) -> bool:
        """Whether a step belongs to a comprehension or callback within `whole`."""
        is_local = (
            not isinstance(node, ir.Assign) or self.code.is_local(node.target) or isinstance(node.target, ir.Literal)
        )
        around = takewhile(lambda one: holds(whole, one), self.code.ancestors(node))
        return (
            is_local
            and not isinstance(node, ir.Opaque)
            and any(isinstance(one, ir.Lambda | ir.Build) for one in around)
        )

    def is_written_field(self, field: ir.Attr) -> bool:
        return f".{field.name}" in self._fields

    @cached_property
    def _fields(self) -> set[str]:
        return self._given | {f".{node.name}" for node in self._targets if isinstance(node, ir.Attr)}

    def is_reset(self, place: ir.Node, before: ir.Node) -> bool:
        """Whether each pass gives a variable a value that owes nothing to the last, before it comes to a node."""
        code = self.code
        for definition in code.definitions(place):
            if isinstance(definition, ir.ForEach) and definition in self.body and holds(definition, before):
                return True
            value = definition.value if isinstance(definition, ir.Assign) and not definition.op else place
            is_fresh = value is not None and not code.mentions(place, inside(value))
            if is_fresh and definition in self.body and code.precedes(definition, before):
                return True
        return False

    def is_seldom(self, node: ir.Node) -> bool:
        """Whether a node runs only on a particular pass, or only until its result is known."""
        tested = {path_of(one) for test in self._early_exits(node) for one in inside(test)}
        if any(path_of(target) in tested - {""} and not self.code.is_local(target) for target in self._targets):
            return True
        for around in self.code.ancestors(node):
            if around not in self.body:
                break
            if any(map(_picks_one_value, _conditions(around, node))):
                return True
            if isinstance(around, ir.If) and not holds(around.test, node):
                tested_here = {last_name(one) for one in inside(around.test)}
                if assigned_in(around.then) & tested_here & assigned_in([self.code.statement_of(node)]):
                    return True
        return False

    def _early_exits(self, node: ir.Node) -> list[ir.Node]:
        """The tests on which a helper returns before it comes to a node."""
        branches = [one for one in self.body if isinstance(one, ir.If) and self.code.precedes(one, node)]
        return [one.test for one in branches if one.then and isinstance(one.then[-1], ir.Return)]

    @cached_property
    def _targets(self) -> list[ir.Node]:
        return [one for node in self.body if isinstance(node, ir.Assign) for one in items_of(node.target)]

    def is_repeatable(self, call: ir.Call, free: set[str]) -> bool:
        code = self.code
        if last_name(call.callee) in roles.UNREPEATABLE:
            return False
        if (callee := code.callees.get(call)) is not None and callee.name:
            return code.other(callee).is_pure and not self._may_change_state_of(callee)
        if (operation := OPERATIONS.get(code.operation(call))) is not None:
            return not operation.effect and operation.result != "read"
        method = method_call(call)
        is_getter = method is not None and not call.args and not free_names(method.receiver) & free
        return is_getter or bool(code.operation(call)) or last_name(call.callee) in code.library.types

    def _may_change_state_of(self, helper: ir.Function) -> bool:
        """Whether the loop may change a field or an outer variable that a helper reads."""
        code = self.code.other(helper)
        reached = {code, *map(code.other, code.callees.values())}
        shared = {
            last_name(node)
            for one in reached
            for node in one.nodes
            if path_of(node) and not one.is_local(node) and one.use(node) != Use.CALLED
        }
        return bool(shared) and (self._calls_for_effect or not shared.isdisjoint(self._changed))

    @cached_property
    def _calls_for_effect(self) -> bool:
        callees = (self.code.callees.get(node) for node in self.body)
        return not all(self.code.other(one).is_pure for one in callees if one is not None and one.name)

    @cached_property
    def _changed(self) -> set[str | None]:
        places = [node for node in self.body if path_of(node)]
        written = [node for node in places if self.code.changes(node) or self.code.use(node) == Use.ASSIGNED]
        return {*map(last_name, written), *self._given}

    def may_change(self, node: ir.Node, besides: ir.Node | None = None) -> bool:
        """Whether the loop may change what is in a collection that this expression reads."""
        own, read = set(inside(besides or node)), free_names(node)
        places = [one for one in inside(node) if isinstance(one, ir.Name | ir.Attr) and free_names(one) <= read]
        whole = [one for one in places if not isinstance(self.code.consumer(one), ir.Attr)]
        uses = [use for one in whole for use in self.code.mentions(one, self.body) if use not in own]
        items = [one for loop in self.body if isinstance(loop, ir.ForEach) for one in self._items(loop, read)]
        return any(self._is_changed_by(use) for use in uses + items)

    def _writes_into(self, argument: ir.Node) -> bool:
        """Whether the loop evidently changes a collection, or one of its rows."""
        for use in self.code.mentions(argument, self.body):
            while not self.code.changes(use) and isinstance(row := self.code.parents.get(use), ir.Index):
                if row.owner is not use:
                    break
                use = row
            if self.code.changes(use):
                return True
        return False

    def _items(self, loop: ir.ForEach, read: set[str]) -> list[ir.Node]:
        is_over_it = free_names(loop.iterable) & read
        return [one for one in self.code.mentions(loop.target, self.body) if one is not loop.target and is_over_it]

    def _is_changed_by(self, use: ir.Node) -> bool:
        code = self.code
        while isinstance(user := code.consumer(use), ir.Index | ir.Attr) and user.owner is use:
            if code.changes(use):
                return True
            use = user
        if code.changes(use):
            return True
        if not isinstance(user, ir.Call) or code.operation(user):
            return False
        callee = code.callees.get(user)
        # An unknown call that stands alone is there for its effect.
        return not code.other(callee).is_pure if callee else code.is_statement(user)

    def inside_call(self, call: ir.Node, callee: FunctionCode, by_contents: bool = False) -> Variation:
        """The same question about the body of a helper that the loop calls."""
        key = (call, callee, by_contents)
        if key not in self._helpers:
            self._helpers[key] = Variation(callee, callee.nodes, self._changing_in(*key))
        return self._helpers[key]

    def _changing_in(self, call: ir.Node, callee: FunctionCode, by_contents: bool) -> set[str]:
        names = [param.name for param in callee.function.params]
        changing = set(names)
        if isinstance(call, ir.Call) and not self.code.operation(call):
            given = dict(zip(names, call.args, strict=False)) | (call.keywords or {})
            changing = {name for name, value in given.items() if self.varies(value)}
            if by_contents:
                changing |= {name for name, value in given.items() if self._writes_into(value)}
        changing |= self.names - callee.function.locals
        changing |= {name for name in self._fields if name.startswith(".")}
        method = method_call(call)
        if not isinstance(call, ir.Call) or (method and self.varies(method.receiver)):
            changing |= {ir.THIS, *(callee.function.owner.fields if callee.function.owner else ())}
        return changing


def _conditions(around: ir.Node, node: ir.Node) -> list[ir.Node]:
    """The tests of a branch or an `and` that must hold for a node in it to run."""
    match around:
        case ir.If(test=test, then=then) if any(holds(one, node) for one in then):
            return _conjuncts(test)
        case ir.Op(op="and", args=args):
            return [part for one in args if one.end <= node.start for part in _conjuncts(one)]
    return []


def _conjuncts(test: ir.Node) -> list[ir.Node]:
    is_and = isinstance(test, ir.Op) and test.op == "and"
    return [part for one in test.children() for part in _conjuncts(one)] if is_and else [test]


def _picks_one_value(test: ir.Node) -> bool:
    match test:
        case ir.Op(op="==", args=[ir.Name(), ir.Const(value=int() | str()) | ir.Op(op="-")]):
            return True
    return False
