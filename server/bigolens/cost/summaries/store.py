"""The store of summaries: computed on demand, callees first, and dropped when something that they used changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from bigolens import ir
from bigolens.cost.domain.policy import Policy
from bigolens.cost.evaluate.interpreter import Interpreter
from bigolens.cost.summaries import running
from bigolens.cost.summaries.running import Mode
from bigolens.cost.summary import HELPER_WEIGHT, Shape, Summary
from bigolens.facts.definitions import Definitions, Used
from bigolens.linking import Linker

_DEEPEST_NESTING = 16
_LARGEST_CYCLE = 4


class _Declared(NamedTuple):
    shape: Shape
    home: ir.Module
    uses: set[Used]


class _TooDeep(Exception):
    """Unwinds the summaries under way, so that a long chain of calls needs no deep stack."""


class Summaries(Definitions):
    """Finds cycles of calls as it goes, by Tarjan's algorithm, and then analyses their members again together."""

    def __init__(self, linker: Linker, declared_costs: Mapping[str, str]) -> None:
        super().__init__(linker, declared_costs)
        self.withheld_loops: set[ir.Node] = set()

    def reset(self) -> None:
        super().reset()
        self._done: dict[ir.Function, Summary] = {}
        self._programs: dict[ir.Function, Summary] = {}
        self._cycles: dict[ir.Function, frozenset[ir.Function]] = {}
        self._users: dict[Used, set[ir.Function]] = {}
        self._used: dict[ir.Function, set[Used]] = {}
        self._doubted: dict[ir.Function, Summary | None] = {}
        """Callers of what was edited, each with its summary from before."""
        self._suspects: set[ir.Function] = set()
        """The callers of those, at any remove. One is analysed again if it is needed before `settle` clears it."""
        self._was_edited = False
        self._shapes: dict[ir.Variable, _Declared] = {}
        self._doubted_shapes: dict[ir.Variable, _Declared] = {}
        self._made: dict[ir.Function, int] = {}
        """When each summary was finished, by `_clock`."""
        self._clock = count(1)
        self._open: list[ir.Function] = []
        """Tarjan's stack: the functions whose cycle is not yet complete. `_order` and `_lowest` are positions in it."""
        self._firsts: dict[ir.Function, Summary] = {}
        """The summaries of open functions, in which calls along their cycle are guesses."""
        self._order: dict[ir.Function, int] = {}
        self._lowest: dict[ir.Function, int] = {}
        self._active: list[ir.Function] = []
        """The chain of calls that is being summarised."""
        self._nesting = 0
        self._second_passes = 0
        self._within: frozenset[ir.Function] = frozenset()
        """The members of the cycle that is being analysed again."""

    def summary(self, function: ir.Function, mode: Mode = Mode.FUNCTION) -> Summary:
        self._notice_edits()
        if function in self._suspects:
            self._doubt([function])
        if mode == Mode.PROGRAM:
            if function not in self._programs:
                self._programs[function] = self.interpret(function, mode)
            return self._programs[function]
        return self._compute(function)

    def _compute(self, function: ir.Function) -> Summary:
        if function not in self._done:
            self._begin(function)
        outer_uses = len(self._uses)
        while self._active:
            self._nesting, self._within = 0, frozenset()
            del self._uses[outer_uses:]
            try:
                self._attempt(self._active[-1])
            except _TooDeep:
                continue
            except BaseException:
                self.reset()
                raise
        return self._done[function]

    def of(self, callee: ir.Function) -> Summary | None:
        """The summary of a function that the current one calls; None if they are on one cycle."""
        if callee in self._within:
            return None
        if callee in self._suspects:
            self._doubt([callee])
        if callee not in self._done and callee not in self._order:
            if not self._active:
                return self._compute(callee)
            self._begin(callee)
            if self._nesting >= _DEEPEST_NESTING and not self._second_passes:
                raise _TooDeep
            self._attempt(callee)
        if callee in self._order and self._active[-1] in self._lowest:
            caller = self._active[-1]
            self._lowest[caller] = min(self._lowest[caller], self._lowest[callee])
        return self._done.get(callee)

    def is_on_cycle(self, function: ir.Function) -> bool:
        return function in self._cycles

    def is_on_small_cycle(self, function: ir.Function) -> bool:
        """Whether the functions that it calls in turn are few and short enough to be read as one."""
        members = self._cycles.get(function, ())
        return (
            0 < len(members) <= _LARGEST_CYCLE
            and sum(len(self.overview(one).nodes) for one in members) <= HELPER_WEIGHT
        )

    @contextmanager
    def within_cycle_of(self, function: ir.Function) -> Iterator[None]:
        """For a further run of a function that is done: calls along its cycle are read as they were at first."""
        self._notice_edits()
        self._within = self._cycles.get(function, frozenset())
        try:
            yield
        finally:
            self._within = frozenset()

    def _begin(self, function: ir.Function) -> None:
        self._order[function] = self._lowest[function] = len(self._open)
        self._open.append(function)
        self._active.append(function)

    def _attempt(self, function: ir.Function) -> None:
        self._nesting += 1
        within, self._within = self._within, frozenset()
        self._firsts[function] = self.interpret(function)
        if self._lowest[function] == self._order[function]:
            members = self._open[self._order[function] :]
            del self._open[self._order[function] :]
            for member in members:
                del self._order[member], self._lowest[member]
            firsts = {member: self._firsts.pop(member) for member in members}
            if len(members) > 1:
                self._within = frozenset(members)
                self._cycles.update(dict.fromkeys(members, self._within))
                if self.is_on_small_cycle(function):
                    self._second_passes += 1
                    firsts = {member: self.interpret(member) for member in members}
                    self._second_passes -= 1
            self._done.update(firsts)
            self._made.update(dict.fromkeys(members, next(self._clock)))
        self._nesting, self._within = self._nesting - 1, within
        self._active.pop()

    def interpret(self, function: ir.Function, mode: Mode = Mode.FUNCTION, samples: Set[str] = frozenset()) -> Summary:
        self._uses.append(set())
        summary = running.summarise(lambda: Interpreter(function, self, self, running.policy_for(mode, samples)))
        uses = self._uses.pop() | {function.module}
        self._used.setdefault(function, set()).update(uses)
        for used in uses:
            self._users.setdefault(used, set()).add(function)
        return summary

    def shape(self, variable: ir.Variable, home: ir.Module) -> Shape:
        """What a field, global or captured variable is like, going by its type and what is assigned to it."""
        if variable not in self._shapes:
            self._shapes[variable] = _Declared(Shape(), home, set())
            self._uses.append({home, *(holder for _, holder in variable.assignments)})
            home = variable.assignments[0][1].module if variable.assignments else home
            found = running.shape_of(Interpreter(home.top_level, self, self, Policy()), variable, home)
            self._shapes[variable] = _Declared(found, home, self._uses.pop())
        shape, _, uses = self._shapes[variable]
        self.note_use(variable, *(used for used in uses if not isinstance(used, ir.Function)))
        return shape

    def forget(self, changed: ir.Function | ir.Module) -> None:
        self.forget_syntax(changed)
        self._was_edited = True
        if isinstance(changed, ir.Function):
            self._forget_function(changed)
        else:
            self._forget_module(changed)

    def _forget_function(self, changed: ir.Function) -> None:
        """Its callers are only doubted, since its summary may come out the same."""
        # Lambdas and nested functions are new after an edit, so the old ones are found by what they were in.
        known = (*changed.module.functions, *self._done, *self._users)
        parts = [changed, *(one for one in known if isinstance(one, ir.Function) and changed.encloses(one.outer))]
        self._doubt_shapes(parts)
        users = [user for part in parts for user in self._users.pop(part, ())]
        for part in parts:
            self._drop(part)
        self._doubt(user for user in users if user not in parts)

    def _doubt_shapes(self, changed: list[ir.Function]) -> None:
        edited = {variable for variable, known in self._shapes.items() if not known.uses.isdisjoint(changed)}
        for variable in [one for one, known in self._shapes.items() if one in edited or known.uses & edited]:
            self._doubted_shapes.setdefault(variable, self._shapes.pop(variable))

    def _forget_module(self, changed: ir.Module) -> None:
        pending: list[Used] = [changed]
        for shapes_by_variable in (self._shapes, self._doubted_shapes):
            for variable in [one for one, known in shapes_by_variable.items() if changed in known.uses]:
                del shapes_by_variable[variable]
                pending.append(variable)
        while pending:
            stale = pending.pop()
            pending += self._users.pop(stale, ())
            if isinstance(stale, ir.Function):
                self._drop(stale)
                self._doubted.pop(stale, None)

    def _drop(self, function: ir.Function) -> Summary | None:
        self._programs.pop(function, None)
        self._cycles.pop(function, None)
        self._made.pop(function, None)
        self._suspects.discard(function)
        for used in self._used.pop(function, ()):
            self._users.get(used, set()).discard(function)
            if not self._users.get(used, True):
                del self._users[used]
        return self._done.pop(function, None)

    def _doubt(self, users: Iterable[ir.Function]) -> None:
        for user in list(users):
            for member in self._cycles.get(user, (user,)):
                before = self._drop(member)
                self._doubted.setdefault(member, before)

    def _notice_edits(self) -> None:
        if not self._was_edited:
            return
        for module in self.modules_with_new_uses():
            self.forget(module)
        while self._doubted_shapes:
            variable, declared = self._doubted_shapes.popitem()
            if self._users.get(variable) and self.shape(variable, declared.home) != declared.shape:
                self._doubt(self._users[variable])
        self._was_edited = False
        pending = list(self._doubted)
        while pending:
            found = self._users.get(pending.pop(), set()) - self._suspects
            self._suspects |= found
            pending += found

    def settle(self) -> None:
        """Analyse the callers of edited functions again, and go further up only where a summary changed."""
        self._notice_edits()
        while self._doubted:
            function = next(iter(self._doubted))
            before = self._doubted.pop(function)
            if not self._users.get(function):
                continue
            after = self._compute(function)
            if before is None or before.outside_view != after.outside_view:
                made = self._made[function]
                self._doubt(user for user in self._users.get(function, ()) if self._made.get(user, 0) < made)
        self._suspects.clear()
