"""The store of summaries: computed on demand, callees first, and dropped when something that they used changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from typing import NamedTuple

from bigolens import ir
from bigolens.cost.domain.policy import Policy
from bigolens.cost.evaluate.interpreter import Interpreter
from bigolens.cost.summaries import running
from bigolens.cost.summaries.reliance import Reliance, User
from bigolens.cost.summaries.running import Mode
from bigolens.cost.summary import HELPER_WEIGHT, Shape, Summary
from bigolens.edits import Edit
from bigolens.facts.definitions import Definitions, Used
from bigolens.linking import Linker

_DEEPEST_NESTING = 16
_LARGEST_CYCLE = 4


class _Declared(NamedTuple):
    shape: Shape
    home: ir.Module


_Called = tuple[Summary | None, bool]
"""A callee's summary, and whether it is on a cycle."""
_Answers = dict[ir.Function | ir.Variable, _Called | _Declared]


class _First(NamedTuple):
    """A function's summary, in which calls along its cycle are guesses, and what its run was told of others."""

    summary: Summary
    answers: _Answers


class _TooDeep(Exception):
    """Unwinds the summaries under way, so that a long chain of calls needs no deep stack."""


class Summaries(Definitions):
    """Finds cycles of calls as it goes, by Tarjan's algorithm, and then analyses their members again together."""

    def __init__(self, linker: Linker, declared_costs: Mapping[str, str]) -> None:
        super().__init__(linker, declared_costs)
        self.withheld_loops: set[ir.Node] = set()
        self.pause: Callable[[], None] = lambda: None
        """Called between the steps of every stage. It may raise, and what was finished is then kept."""
        self.edition = 0
        """Goes up with each change that is not confined to the bodies of functions."""
        self._done: dict[ir.Function, Summary] = {}
        self._firsts: dict[ir.Function, _First] = {}
        """Also of the functions that are not done: those on an open cycle, and those that an edit left in doubt."""
        self._programs: dict[ir.Function, Summary] = {}
        self._cycles: dict[ir.Function, frozenset[ir.Function]] = {}
        self._shapes: dict[ir.Variable, Shape] = {}
        self._reliance = Reliance()
        self._unwind()

    def _unwind(self) -> None:
        """Gives up the runs under way."""
        del self._uses[1:]
        self._answers: list[_Answers] = []
        self._open: list[ir.Function] = []
        """Tarjan's stack: the functions whose cycle is not yet complete. `_order` and `_lowest` are positions in it."""
        self._order: dict[ir.Function, int] = {}
        self._lowest: dict[ir.Function, int] = {}
        self._active: list[ir.Function] = []
        """The chain of calls that is being summarised."""
        self._nesting = 0
        self._second_passes = 0
        self._within: frozenset[ir.Function] = frozenset()
        """The members of the cycle that is being analysed again."""

    def summary(self, function: ir.Function, mode: Mode = Mode.FUNCTION) -> Summary:
        self.pause()
        self._notice_edits()
        self.note_use(function)
        if mode == Mode.PROGRAM:
            if function not in self._programs:
                self._programs[function] = self.interpret(function, mode)
            return self._programs[function]
        return self._compute(function)

    def _compute(self, function: ir.Function) -> Summary:
        if function not in self._done:
            self._begin(function)
        outer_uses, outer_answers = len(self._uses), len(self._answers)
        while self._active:
            self._nesting, self._within = 0, frozenset()
            del self._uses[outer_uses:], self._answers[outer_answers:]
            try:
                self._attempt(self._active[-1])
            except _TooDeep:
                continue
            except BaseException:
                self._cycles = {member: cycle for member, cycle in self._cycles.items() if member in self._done}
                self._unwind()
                raise
        return self._done[function]

    def of(self, callee: ir.Function) -> Summary | None:
        """The summary of a function that the current one calls; None if they are on one cycle."""
        self.pause()
        if callee in self._within:
            return None
        if callee not in self._done and callee not in self._order:
            if not self._active:
                self._compute(callee)
            else:
                self._begin(callee)
                if self._nesting >= _DEEPEST_NESTING and not self._second_passes:
                    raise _TooDeep
                self._attempt(callee)
        if callee in self._order and self._active[-1] in self._lowest:
            caller = self._active[-1]
            self._lowest[caller] = min(self._lowest[caller], self._lowest[callee])
        summary = self._done.get(callee)
        self.note_use(callee)
        if self._answers:
            self._answers[-1][callee] = summary, callee in self._cycles
        return summary

    @contextmanager
    def noting_uses(self) -> Iterator[set[Used]]:
        """Gathers what is asked for outside any run."""
        depth = len(self._uses)
        self._uses.append(set())
        try:
            yield self._uses[-1]
        finally:
            del self._uses[depth:]

    def modules_behind(self, uses: set[Used]) -> set[ir.Module]:
        return self._reliance.modules_behind(uses)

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
        self._run_first(function)
        if self._lowest[function] == self._order[function]:
            members = self._open[self._order[function] :]
            del self._open[self._order[function] :]
            for member in members:
                del self._order[member], self._lowest[member]
            firsts = {member: self._firsts[member].summary for member in members}
            if len(members) > 1:
                self._within = frozenset(members)
                self._cycles.update(dict.fromkeys(members, self._within))
                if self.is_on_small_cycle(function):
                    self._second_passes += 1
                    self._answers.append({})
                    firsts = {member: self.interpret(member) for member in members}
                    self._answers.pop()
                    self._second_passes -= 1
            self._done.update(firsts)
        self._nesting, self._within = self._nesting - 1, within
        self._active.pop()

    def _run_first(self, function: ir.Function) -> None:
        """A run that reads the same code and gets the same answers ends the same, so one from before may stand."""
        first = self._firsts.get(function)
        if first is None or not self._gets_same_answers(first.answers):
            self._drop(function)
            self._answers.append({})
            self._firsts[function] = _First(self.interpret(function), self._answers.pop())

    def _gets_same_answers(self, answers: _Answers) -> bool:
        """Asks in the run's own order, so the cycles are found as that run would find them."""
        self._uses.append(set())
        now: _Answers = {}
        self._answers.append(now)
        is_same = all(self._is_answered_so(question, answer) for question, answer in answers.items())
        self._uses.pop()
        self._answers.pop()
        answers.update(now if is_same else ())
        return is_same

    def _is_answered_so(self, question: ir.Function | ir.Variable, answer: _Called | _Declared) -> bool:
        if isinstance(question, ir.Variable):
            return isinstance(answer, _Declared) and self.shape(question, answer.home) == answer.shape
        summary, (before, was_on_cycle) = self.of(question), answer
        if summary is None or not isinstance(before, Summary):
            return summary is before
        is_same = summary is before or summary.outside_view == before.outside_view
        return is_same and self.is_on_cycle(question) == was_on_cycle

    def interpret(self, function: ir.Function, mode: Mode = Mode.FUNCTION, samples: Set[str] = frozenset()) -> Summary:
        self._uses.append({function.module})
        summary = running.summarise(lambda: Interpreter(function, self, self, running.policy_for(mode, samples)))
        self._reliance.add(function, self._uses.pop())
        return summary

    def shape(self, variable: ir.Variable, home: ir.Module) -> Shape:
        """What a field, global or captured variable is like, going by its type and what is assigned to it."""
        if variable not in self._shapes:
            self.pause()
            self._shapes[variable] = Shape()
            self._uses.append({home, *(holder for _, holder in variable.assignments)})
            self._answers.append({})
            inner = variable.assignments[0][1].module if variable.assignments else home
            try:
                found = running.shape_of(Interpreter(inner.top_level, self, self, Policy()), variable, inner)
            finally:
                del self._shapes[variable]
            self._answers.pop()
            self._reliance.add(variable, self._uses.pop())
            self._shapes[variable] = found
        self.note_use(variable)
        if self._answers:
            self._answers[-1].setdefault(variable, _Declared(self._shapes[variable], home))
        return self._shapes[variable]

    def forget(self, changed: Edit | ir.Module) -> None:
        self._unwind()
        self.forget_syntax(changed)
        if isinstance(changed, ir.Module):
            self._forget_module(changed)
        else:
            self._forget_readers(changed)

    def _forget_module(self, changed: ir.Module) -> None:
        """With all that rests on it at any remove, so that nothing keeps it in memory."""
        self.edition += 1
        pending = list(self._reliance.users_of(changed))
        while pending:
            self._drop(user := pending.pop())
            pending += self._reliance.users_of(user)

    def _forget_readers(self, edit: Edit) -> None:
        """Their callers are only doubted, since a summary may come out the same."""
        self.edition += bool(edit.names) or not edit.is_local
        pending = list(readers := self._reliance.readers_of(edit))
        for reader in readers:
            self._drop(reader)
        while pending:
            for user in [*self._reliance.users_of(pending.pop())]:
                if user in self._done or user in self._programs or user in self._shapes:
                    self._doubt(user) if isinstance(user, ir.Function) else self._drop(user)
                    pending.append(user)

    def _doubt(self, function: ir.Function) -> None:
        if function in self._done:
            self._done[function].free_of_waste_in = -1
        for table in (self._done, self._programs, self._cycles):
            table.pop(function, None)

    def _drop(self, user: User) -> None:
        if isinstance(user, ir.Function):
            self._doubt(user)
            self._firsts.pop(user, None)
        else:
            self._shapes.pop(user, None)
        unused = self._reliance.remove(user)
        for variable in () if self._active else unused:  # A run under way may have read one.
            self._drop(variable)

    def _notice_edits(self) -> None:
        for edit in self.new_uses():
            self._forget_readers(edit)
