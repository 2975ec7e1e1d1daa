"""Records events under the conditions and loops that are open. The reader's other parts build on this."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from bigolens import ir
from bigolens.algorithms.events.conditions import Atom, atoms
from bigolens.algorithms.events.terms import NULL, UNKNOWN, Call, Field, Item, Length, ListOf, Term, Var
from bigolens.algorithms.events.trace import Advance, CallEvent, E, End, Event, Loop, Region, Store, Test, Trace
from bigolens.cost.summary import OperationUse

_MOST_GUARDS = 24


class Recorder:
    def __init__(self, function: ir.Function, operations: Mapping[ir.Node, OperationUse]) -> None:
        params: list[Term] = [Var(param.name) for param in function.params]
        self.trace = Trace(function=function, params=params, sources={function})
        self.function = function
        """The function whose body is being read: that of the trace, or a helper."""
        self.operations = operations
        """What the interpreter took that body's library calls for."""
        self.work = 0
        """Nodes read and events recorded so far, which also numbers events, calls and branches."""
        self.loop: Loop | None = None
        self.regions: list[Region] = [self.trace]
        """The trace and the open loops."""
        self.guards: tuple[Atom, ...] = ()
        self.branches: tuple[int, ...] = ()

    def _event(self, kind: type[E], target: Term, value: Term, end: End | None = None) -> E:
        self.work += 1
        return kind(target, value, self.work, self.loop, self.guards, self.branches, self.function, end)

    def write(self, target: Term, value: Term) -> Term:
        is_advance = type(value) is Field and value.owner == target
        event = self._event(Store if type(target) is Item else Advance if is_advance else Event, target, value)
        for region in self.regions:
            region.writes.append(event)
        return value

    def swap(self, left: Term, right: Term) -> Term:
        self.write(left, right)
        self.write(right, left)
        return UNKNOWN

    def put(self, container: Term, item: Term, end: End = End.BACK) -> Term:
        event = self._event(Event, container, item, end)
        for region in self.regions:
            region.puts.append(event)
        return item

    def take(self, container: Term, item: Term, end: End) -> Term:
        event = self._event(Event, container, item, end)
        for region in self.regions:
            region.takes.append(event)
        return item

    def call(self, term: Call, arguments: list[Term], receiver: Term | None = None) -> Term:
        event = self._event(CallEvent, term, ListOf(tuple(arguments)))
        event.receiver = receiver
        if isinstance(term.callee, str):
            event.name = term.callee
        else:
            event.callee = term.callee
        for region in self.regions:
            region.calls.append(event)
        return term

    def leave(self, way: Term, value: Term = NULL) -> None:
        event = self._event(Event, way, value)
        for region in self.regions:
            region.exits.append(event)

    def ask(self, atom: Atom) -> None:
        event = self._event(Test, atom, NULL)
        for region in self.regions:
            region.tests.append(event)

    def test(self, condition: Term) -> tuple[Atom, ...]:
        found = atoms(condition)
        for atom in found:
            self.ask(atom)
        return found

    def look_up(self, container: Term, key: Term) -> None:
        self.trace.lookups.append(self._event(Event, container, key))

    def retract_lookup(self, container: Term, key: Term) -> None:
        """Storing under a key, or adding to a set and ignoring the answer, asks it nothing."""
        lookups = self.trace.lookups
        if lookups and (lookups[-1].target, lookups[-1].value) == (container, key):
            lookups.pop()

    def subscript(self, owner: Term, index: Term) -> Item:
        item = Item(owner, index)
        for region in self.regions:
            region.subscripts.add(item)
        return item

    def length(self, collection: Term) -> Term:
        self.trace.measured.add(collection)
        return Length(collection)

    def assume(self, guards: tuple[Atom, ...], branch: int) -> None:
        self.guards = (*self.guards, *guards)[-_MOST_GUARDS:]
        if branch:
            self.branches += (branch,)

    @contextmanager
    def under(self, guards: tuple[Atom, ...] = (), branch: int = 0) -> Iterator[None]:
        """Conditions that are assumed inside, after an early exit too, end with the block."""
        saved = self.guards, self.branches
        self.assume(guards, branch)
        yield
        self.guards, self.branches = saved

    def open_loop(self, over: Term | None) -> Loop:
        loop = Loop(outer=self.loop, guards=self.guards, branches=self.branches, order=self.work, over=over)
        for region in self.regions:
            region.loops.append(loop)
        self.regions.append(loop)
        self.loop, self.guards = loop, ()
        return loop

    def close_loop(self, loop: Loop) -> None:
        self.regions.pop()
        self.loop, self.guards, self.branches = loop.outer, loop.guards, loop.branches
