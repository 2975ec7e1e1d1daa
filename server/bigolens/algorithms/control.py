"""The conditions and loops under which a function's events are recorded."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from bigolens import ir
from bigolens.algorithms.expressions import Evaluator
from bigolens.algorithms.facts import Event, Loop, Region
from bigolens.algorithms.terms import NULL, ONE, THIS, ZERO, Term, add, atoms, callee_of, parts
from bigolens.facts.writes import assigned_in

T = TypeVar("T")
_MOST_GUARDS = 24


class Control(Evaluator):
    loop: Loop | None = None
    guards: tuple[Term, ...] = ()
    branches: tuple[int, ...] = ()
    helpers: list[ir.Function]
    """The helpers being read in place."""

    @abstractmethod
    def block(self, statements: list[ir.Node]) -> bool:
        """Reads statements, and says whether they end by leaving."""

    def emit(self, events: str, target: Term, value: Term, end: str = "") -> Event:
        self.work += 1
        event = Event(target, value, self.work, self.loop, self.guards, self.branches, self.function, end)
        if events == "calls":
            event.callee = callee_of(target)
            event.name = "" if event.callee else target[1]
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

    def _place(self, name: str) -> Term:
        function = self.function
        if name in function.locals:
            return ("var", f"{name} {len(self.helpers)}" if self.helpers else name)
        if function.owner and name in function.owner.fields:
            return ("field", self.values.get(ir.THIS, THIS), name)
        return NULL if name in ("undefined", "NULL") else ("var", name)

    def either_way(self, test: ir.Node, then: Callable[[], T], otherwise: Callable[[], T]) -> list[T]:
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
            for name, value in first.items():
                if value[0] == "<" and name not in self.values and (other := second.get(name)) and other[0] == "<":
                    self.values[name] = ("either", value, other)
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
            case _:
                over = _viewed(source)
                if over[0] == "slice" and over[2] != NULL:
                    start = over[2]
                element = counter if node.over_keys else item_at(source, add(counter, start, -1))
        self.emit("writes", counter, start)
        with self._looping(node.body, [], over) as loop:
            loop.starts[counter] = start
            loop.test = (("<", counter, stop),)
            self._name(target, element)
            if over:
                self._note_reads(element, counter)
            with self._under(()):
                self.block(node.body)
            self.emit("writes", counter, add(counter, step))

    def _note_reads(self, element: Term, counter: Term) -> None:
        for part in parts(element):
            if part[0] == "at" and counter in parts(part[2]):
                self.subscript(*part[1:])

    def _name(self, target: ir.Node, value: Term) -> None:
        """Lets a loop's variable stand for its element."""
        if isinstance(target, ir.Name):
            self.values[target.id] = value
        elif isinstance(target, ir.Literal):
            for item, piece in unpacked(target, value):
                self._name(item, piece)


def unpacked(target: ir.Literal, value: Term) -> list[tuple[ir.Node, Term]]:
    if target.kind == "map":
        named = [item.items for item in target.items if isinstance(item, ir.Literal)]
        return [(item, ("field", value, getattr(key, "value", ""))) for key, item in named]
    if value[0] == "list" and len(value) == len(target.items) + 1:
        return list(zip(target.items, value[1:], strict=True))
    return [(item, ("at", value, ("const", position))) for position, item in enumerate(target.items)]


def item_at(source: Term, position: Term) -> Term:
    """What a loop over a collection, or over a view of some, gets at a position."""
    match source:
        case ("call", "enumerate", _, inner, *first):
            return ("list", add(position, first[0]) if first else position, item_at(inner, position))
        case ("call", "items" | "entries" | "entrySet", _, inner) | ("field", inner, "items()" | "entries()"):
            return ("list", position, ("at", inner, position))
        case ("call", "keys" | "keySet", _, _):
            return position
        case ("call", "zip", _, *inners):
            return ("list", *(item_at(inner, position) for inner in inners))
        case ("call", "pairwise", _, inner):
            return ("list", item_at(inner, position), item_at(inner, add(position, ONE)))
        case ("call", "map", _, ("var", "int" | "ord"), inner):
            return item_at(inner, position)
        case ("slice", inner, lower, _):
            return item_at(inner, position if lower == NULL else add(position, lower))
    return ("at", source, position)


def _viewed(source: Term) -> Term:
    """The first collection under such views, or a slice of it."""
    match source:
        case (
            "call",
            "enumerate" | "zip" | "pairwise" | "items" | "entries" | "entrySet" | "keys" | "keySet",
            _,
            inner,
            *_,
        ):
            return _viewed(inner)
        case ("field", inner, "items()" | "entries()") | ("call", "map", _, ("var", "int" | "ord"), inner):
            return _viewed(inner)
    return source
