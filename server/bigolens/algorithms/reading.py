"""The one pass over a function that makes its facts.

Temporaries are replaced by their values and small helpers are read in place, so a swap is the same two writes
whether it was written with a tuple, a spare variable or a call.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from bigolens import ir
from bigolens.algorithms.expressions import PRINTS, Evaluator
from bigolens.algorithms.facts import BREAK, CONTINUE, RAISE, RETURN, Event, Facts, Loop, Region
from bigolens.algorithms.scope import Scope
from bigolens.algorithms.terms import (
    NULL,
    ONE,
    THIS,
    UNKNOWN,
    ZERO,
    Term,
    add,
    atoms,
    binary,
    mentions,
    parts,
)
from bigolens.cost.syntax import assigned_in

T = TypeVar("T")
_MOST_WORK = 8000
"""About 500 lines. Some detectors pair events up, so the rest of a longer function is left unread."""
_LARGEST_TEMPORARY = 60
_DEEPEST_HELPER = 3
_MOST_GUARDS = 24
_EACH = {"forEach", "map", "filter", "some", "every", "flatMap", "anyMatch", "allMatch"}


class Reader(Evaluator):
    def __init__(self, function: ir.Function, scope: Scope) -> None:
        self.scope = scope
        self.function = function
        self.facts = Facts(
            function=function, params=[("var", param.name) for param in function.params], sources={function}
        )
        self.operations = scope.operations(function)
        self.is_recursive = scope.is_recursive(function)
        self.values = {}
        self.ordered = set()
        self.work = 0
        self.loop: Loop | None = None
        self.guards: tuple[Term, ...] = ()
        self.branches: tuple[int, ...] = ()
        self.helpers: list[ir.Function] = []
        self.returned: list[Term] | None = None
        """Collects what the helper or callback being read returns."""
        self.built: Term | None = None
        """The comprehension being read."""

    def emit(self, events: str, target: Term, value: Term, end: str = "") -> Event:
        self.work += 1
        event = Event(target, value, self.work, self.loop, self.guards, self.branches, self.function, end)
        getattr(self.facts, events).append(event)
        if self.loop and events != "lookups":
            for loop in self.loop.chain:
                getattr(loop, events).append(event)
        return event

    def subscript(self, owner: Term, index: Term) -> Term:
        term = ("at", owner, index)
        for region in self._regions():
            region.subscripts.add(term)
        return term

    def _regions(self) -> list[Region]:
        return [self.facts, *self.loop.chain] if self.loop else [self.facts]

    def variable(self, name: str) -> Term:
        return self.values.get(name) or self._place(name)

    def _place(self, name: str) -> Term:
        function = self.function
        if name in function.locals:
            return ("var", f"{name} {len(self.helpers)}" if self.helpers else name)
        if function.owner and name in function.owner.fields:
            return ("field", self.values.get(ir.THIS, THIS), name)
        return NULL if name in ("undefined", "NULL") else ("var", name)

    def resolve(self, call: ir.Call) -> ir.Function | None:
        return self.scope.resolve(call, self.function)

    def invoke(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term:
        site = self.work
        self.facts.sources.add(callee)
        is_new = callee is not self.facts.function and callee not in self.helpers
        is_repeated = self.loop or self.is_recursive or len(callee.body) == 1
        if is_new and is_repeated and len(self.helpers) < _DEEPEST_HELPER and self.scope.is_small(callee):
            return self._inline(callee, receiver, arguments)
        term = ("call", callee, site, *([receiver] if receiver and receiver != THIS else []), *arguments)
        self.emit("calls", term, ("list", *arguments)).receiver = receiver
        return term

    def _inline(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term:
        saved = self.function, self.values, self.operations
        self.values = {param.name: value for param, value in zip(callee.params, arguments, strict=False)}
        self.values[ir.THIS] = receiver or saved[1].get(ir.THIS, THIS)
        self.function, self.operations = callee, self.scope.operations(callee)
        self.helpers.append(callee)
        value = self._result(callee)
        self.helpers.pop()
        self.function, self.values, self.operations = saved
        return value

    def _result(self, function: ir.Function) -> Term:
        returned: list[Term] = []
        outer, self.returned = self.returned, returned
        with self._under(()):
            self.block(function.body)
        self.returned = outer
        return _either(returned)

    def each(self, collection: Term, callback: ir.Function, name: str) -> Term:
        result = ("call", name, self.work, collection)
        if name not in _EACH:
            self._closure(callback, [])
            return result
        counter = ("var", f"#{self.work}")
        with self._looping(callback.body, [], collection) as loop:
            loop.is_callback = True
            element = self.subscript(collection, counter)
            value = self._closure(callback, [element, counter])
            if name == "filter":
                with self._under(self._test(value)):
                    self.emit("puts", result, element, "back")

            self.emit("writes", counter, add(counter, ONE))
        return result

    def _closure(self, function: ir.Function, arguments: list[Term]) -> Term:
        outer = self.values
        self.values = {name: value for name, value in outer.items() if name not in function.locals}
        self.values.update(zip((param.name for param in function.params), arguments, strict=False))
        value = self._result(function)
        self.values = outer
        return value

    def compound(self, node: ir.Node) -> Term:
        match node:
            case ir.Assign():
                return self._assign(node)
            case ir.Op(args=[test, then, otherwise]):
                return _either(self._either_way(test, lambda: self.term(then), lambda: self.term(otherwise)))
            case ir.Build():
                return self._build(node, ("built", self.work))
            case ir.Yield():
                value = self.term(node.value)
                self.emit("puts", self.built or ("yielded",), value, "back")
            case ir.Lambda() if not self.scope.is_reported(node.function):
                self._closure(node.function, [])
            case ir.Try():
                self.block(node.body)
                self.block(node.final)
            case ir.Opaque():
                self.block(node.parts)
        return UNKNOWN

    def _build(self, node: ir.Build, container: Term) -> Term:
        outer, self.built = self.built, container
        self.block(node.body)
        self.built = outer
        return ("new", node.kind, container, *(put.value for put in self.facts.puts[-1:] if put.target == container))

    def block(self, statements: list[ir.Node]) -> bool:
        """Reads statements, and says whether they end by leaving."""
        for node in statements:
            if self.work > _MOST_WORK:
                break
            if type(node) is ir.Assign:
                self._assign(node)
            elif type(node) is ir.If:
                if self._branch(node):
                    return True
            elif type(node) is ir.Return:
                self._return(node)
                return True
            elif type(node) is ir.ForEach:
                self._for_each(node)
            elif type(node) is ir.Loop:
                self._while(node)
            elif type(node) is ir.Jump:
                self.emit("exits", BREAK if node.breaks else CONTINUE, NULL)
                return True
            else:
                self._effect(node)
        return False

    def _effect(self, node: ir.Node) -> None:
        value, calls = self.term(node), self.facts.calls
        if calls and calls[-1].target is value:
            calls[-1].is_unseen_effect = not calls[-1].callee and calls[-1].name not in PRINTS
        elif value[0] == "out":
            self._not_a_lookup(value[2], value[1])

    def _not_a_lookup(self, container: Term, key: Term) -> None:
        """Storing under a key, or adding to a set and ignoring the answer, asks it nothing."""
        lookups = self.facts.lookups
        if lookups and (lookups[-1].target, lookups[-1].value) == (container, key):
            lookups.pop()

    def _return(self, node: ir.Return) -> None:
        if self.returned is not None:
            if not node.raises:
                self.returned.append(self.term(node.value))
        else:
            self._arms(node.value, lambda value: self.emit("exits", RAISE if node.raises else RETURN, value))

    def _arms(self, node: ir.Node | None, use: Callable[[Term], object]) -> None:
        """Uses a value, or each arm of `?:` under its condition."""
        if type(node) is ir.Op and node.op == "?:":
            test, then, otherwise = node.args
            self._either_way(test, lambda: self._arms(then, use), lambda: self._arms(otherwise, use))
        else:
            use(self.term(node))

    def _either_way(self, test: ir.Node, then: Callable[[], T], otherwise: Callable[[], T]) -> list[T]:
        condition = self.term(test)
        holds, number = self._test(condition), self.work
        with self._under(holds, number):
            first = then()
        with self._under(atoms(condition, False), -number):
            return [first, otherwise()]

    def _test(self, condition: Term) -> tuple[Term, ...]:
        found = atoms(condition)
        for atom in found:
            self.emit("tests", atom, NULL)
        return found

    def _assume(self, guards: tuple[Term, ...], branch: int) -> None:
        self.guards = (*self.guards, *guards)[-_MOST_GUARDS:]
        if branch:
            self.branches += (branch,)

    @contextmanager
    def _under(self, guards: tuple[Term, ...], branch: int = 0) -> Iterator[None]:
        saved = self.guards, self.branches
        self._assume(guards, branch)
        yield
        self.guards, self.branches = saved

    def _branch(self, node: ir.If) -> bool:
        condition = self.term(node.test)
        holds, fails, number = self._test(condition), atoms(condition, False), self.work
        before, saved = self.values, (self.guards, self.branches)
        outcomes = []
        for arm, guards, branch in ((node.then, holds, number), (node.otherwise, fails, -number)):
            self.values = dict(before)
            self._assume(guards, branch)
            if not self.block(arm):
                outcomes.append((self.values, self.guards, self.branches))
            self.guards, self.branches = saved
        if len(outcomes) == 1:
            self.values, self.guards, self.branches = outcomes[0]
        elif outcomes:
            first, second = outcomes[0][0], outcomes[1][0]
            self.values = {name: value for name, value in first.items() if second.get(name) is value}
        return not outcomes

    @contextmanager
    def _looping(self, body: list[ir.Node], header: list[ir.Node], over: Term | None) -> Iterator[Loop]:
        loop = Loop(outer=self.loop, guards=self.guards, branches=self.branches, order=self.work, over=over)
        for region in self._regions():
            region.loops.append(loop)
        for name in assigned_in([*header, *body]):
            if start := self.values.pop(name, None):
                loop.starts[self._place(name)] = start
        kept = dict(self.values)
        self.loop, self.guards = loop, ()
        yield loop
        self.loop, self.guards, self.branches, self.values = loop.outer, loop.guards, loop.branches, kept

    def _while(self, node: ir.Loop) -> None:
        with self._looping(node.body, [*node.update, *([node.test] if node.test else [])], None) as loop:
            loop.test = self._test(self.term(node.test)) if node.test else ()
            with self._under(()):
                self.block(node.body)
            self.block(node.update)

    def _for_each(self, node: ir.ForEach) -> None:
        target, source = node.target, self.term(node.iterable)
        counter: Term = ("var", f"#{self.work}")
        start, stop, step, over = ZERO, ("len", source), ONE, None
        match source:
            case ("call", "range" | "xrange", _, *bounds) if bounds and isinstance(target, ir.Name):
                start, stop, step = (*([ZERO] if len(bounds) == 1 else []), *bounds, ONE)[:3]
                if isinstance(node.iterable, ir.Call) and getattr(node.iterable.callee, "id", "") == "reversed":
                    start, stop, step = add(stop, ONE, -1), add(start, ONE, -1), add(ZERO, step, -1)
                element = counter = self._place(target.id)
            case ("call", "enumerate", _, over, first):
                element = ("list", add(counter, first), ("at", over, counter))
            case ("call", "enumerate", _, over) | ("field", over, "items()" | "entries()"):
                element = ("list", counter, ("at", over, counter))
            case ("call", "zip", _, over, *others):
                element = ("list", *(("at", each, counter) for each in (over, *others)))
            case _:
                over = source
                element = counter if node.over_keys else ("at", source, counter)
        self.emit("writes", counter, start)
        with self._looping(node.body, [], over) as loop:
            loop.starts[counter] = start
            loop.test = (("<", counter, stop),)
            self._name(target, element)
            for part in parts(element) if over else ():
                if part[0] == "at" and part[2] == counter:
                    self.subscript(*part[1:])
            with self._under(()):
                self.block(node.body)
            self.emit("writes", counter, add(counter, step))

    def _name(self, target: ir.Node, value: Term) -> None:
        """Lets a loop's variable stand for its element."""
        if isinstance(target, ir.Name):
            self.values[target.id] = value
        elif isinstance(target, ir.Literal):
            for item, piece in _unpacked(target, value):
                self._name(item, piece)

    def _assign(self, node: ir.Assign) -> Term:
        target = node.target
        if node.value is None:
            return UNKNOWN
        if node.op:
            place = self._target(target)
            self._arms(node.value, lambda value: self.emit("writes", place, binary(node.op or "", place, value)))
            if isinstance(target, ir.Name):
                self.values.pop(target.id, None)
            return place
        if isinstance(target, ir.Literal):
            pairs = _unpacked(target, self.term(node.value))
            for item, place, piece in [(item, self._target(item), piece) for item, piece in pairs]:
                self.emit("writes", place, piece)
                self._remember(item, place, piece)
            return UNKNOWN
        place = self._target(target)
        if place[0] == "at":
            self._not_a_lookup(*place[1:])
        if isinstance(node.value, ir.Build) and isinstance(target, ir.Name):
            # Its items go straight into the variable, unless they are made from its old value.
            is_reused = any(isinstance(each, ir.Name) and each.id == target.id for each in ir.walk(node.value.body))
            value = self._build(node.value, ("built", self.work) if is_reused else place)
            return self._remember(target, place, self.emit("writes", place, value if is_reused else value[:2]).value)
        if (
            isinstance(node.value, ir.New)
            and [type(each) for each in node.value.args] == [ir.Lambda]
            and node.value not in self.operations
        ):
            self.ordered.add(place)
        written: list[Term] = []
        self._arms(node.value, lambda value: written.append(self.emit("writes", place, value).value))
        return self._remember(target, place, written[0] if len(written) == 1 else place)

    def _target(self, node: ir.Node) -> Term:
        return self._place(node.id) if isinstance(node, ir.Name) and not self._is_alias(node) else self.term(node)

    def _is_alias(self, name: ir.Name) -> bool:
        """Whether it is a helper's reference parameter, so that a write reaches the caller's place."""
        return bool(self.helpers) and any(
            param.name == name.id and param.type and param.type.by_reference for param in self.function.params
        )

    def _remember(self, target: ir.Node, place: Term, value: Term) -> Term:
        if not isinstance(target, ir.Name) or place[0] != "var" or self._is_alias(target):
            return value
        is_fresh = value[0] in ("new", "list", "?") or (value[0] == "*" and value[1][0] == "list")
        is_fresh |= value[0] == "+" and any(part[0] == "list" for part in parts(value))
        if is_fresh or len(parts(value)) > _LARGEST_TEMPORARY or mentions(value, place):
            self.values.pop(target.id, None)
            return place
        self.values[target.id] = value
        return value


def _unpacked(target: ir.Literal, value: Term) -> list[tuple[ir.Node, Term]]:
    if target.kind == "map":
        named = [item.items for item in target.items if isinstance(item, ir.Literal)]
        return [(item, ("field", value, getattr(key, "value", ""))) for key, item in named]
    if value[0] == "list" and len(value) == len(target.items) + 1:
        return list(zip(target.items, value[1:], strict=True))
    return [(item, ("at", value, ("const", position))) for position, item in enumerate(target.items)]


def _either(values: list[Term]) -> Term:
    telling = [value for value in values if value[0] != "const"]
    return telling[0] if len(telling) == 1 else ("either", *values)
