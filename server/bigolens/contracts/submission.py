"""A file as a teacher sees it: its solution, whether it has any, and where it starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import PurePath

from bigolens import ir
from bigolens.analysis import Analysis
from bigolens.contracts.reach import GradedCode, Reach
from bigolens.contracts.self_tests import SelfTests
from bigolens.contracts.verdicts import Flaw
from bigolens.facts.effects import Effects
from bigolens.facts.references import Meaning, References, Usage
from bigolens.facts.syntax import statements_in
from bigolens.library import library_for


class Submission:
    def __init__(self, analysis: Analysis, spared: list[ir.Function]) -> None:
        """`spared` functions have constraints of their own, and so are no tests."""
        self.analysis, self.module = analysis, analysis.module
        self._library = library_for(self.module.language)
        self._references = References(analysis.store)
        self._effects = Effects(self._references)
        self.tests = SelfTests(self.module, self._references, spared)
        self.code = GradedCode(self.module, analysis.store, self._references, self.tests)
        self._solution = [each for each in self.tests.functions if not self.tests.holds(each)]

    @property
    def is_support(self) -> bool:
        return not (self._has_code or self._mistake or self._stubs)

    @cached_property
    def everything(self) -> Reach:
        return Reach(self.code, [self.module, *self._solution, *self._tested_elsewhere], is_generous=True)

    @cached_property
    def runs(self) -> Reach:
        return Reach(self.code, self._starts, is_generous=False)

    @cached_property
    def may_run(self) -> Reach:
        return Reach(self.code, self._starts, is_generous=True)

    @cached_property
    def runs_or_is_tested(self) -> Reach:
        """Without input, a demonstration shows no more of the solution than a test does."""
        is_tried = self.tests.bodies and not self.tests.reads_input
        return Reach(self.code, [*self._starts, *self._tested], is_generous=False) if is_tried else self.runs

    @property
    def _starts(self) -> list[Meaning]:
        return [self.module, *self._mains]

    @cached_property
    def is_glue(self) -> bool:
        """Whether it is of a kind that need hold no code, and holds none."""
        path = PurePath(self.module.path)
        return self.is_support and any(map(path.match, self._library.names.glue_files))

    def flaw(self, target: ir.Function | None) -> Flaw | None:
        """Why nothing can be promised of the function, or of the file."""
        if self._mistake:
            return self._mistake
        if stubs := [target] * _is_stub(target) if target else self._stubs:
            span = self.analysis.positions.span(stubs[0].name_start, stubs[0].name_end)
            return Flaw(span, f"`{stubs[0].qualified_name}` holds no code")
        if self._has_code or self._tested_elsewhere:
            return None
        span = self.analysis.positions.span(0, 0)
        return Flaw(span, "The file holds no code" + " but tests" * bool(self.tests.bodies))

    @contextmanager
    def without_tests(self) -> Iterator[None]:
        """Takes them out of the module itself, since other files link to that one alone."""
        whole = {function: function.body for function in self.tests.bodies}
        try:
            for function, body in self.tests.bodies.items():
                function.body = body
            yield
        finally:
            for function, body in whole.items():
                function.body = body

    @cached_property
    def _mistake(self) -> Flaw | None:
        for start, end, message in self.module.syntax_errors:
            span = self.analysis.positions.span(start, end)
            return Flaw(span, f"The file would not compile: {message}", hides_code=True)
        return None

    @cached_property
    def _stubs(self) -> list[ir.Function]:
        """An empty method, or a function that is given nothing, may be meant to do nothing."""
        free = (each for each in self._solution if each.name and not each.outer and (each.is_static or not each.owner))
        stubs = [each for each in free if each.params and each not in self.tests.entries and _is_stub(each)]
        return [each for each in stubs if not self.has_entry_point or each in self.may_run]

    @cached_property
    def _has_code(self) -> bool:
        return any(self._does_work(each) for each in self._solution)

    def _does_work(self, function: ir.Function) -> bool:
        if function.name and function not in self.tests.entries:
            return not _is_stub(function)
        statements = [
            each for each in statements_in(self.tests.body(function)) if not self._is_formality(each, function)
        ]
        parts = ir.walk(each for each in statements if not isinstance(each, ir.If | ir.Try))
        return any(isinstance(each, ir.Call | ir.New | ir.Loop | ir.ForEach | ir.Build | ir.Op) for each in parts)

    def _is_formality(self, statement: ir.Node, function: ir.Function) -> bool:
        """Starting `main` or a test, or saying that the tests passed."""
        if isinstance(statement, ir.Call):
            callees = self._references.callees(statement, function)
            if callees and all(each in self.tests.entries or each in self.tests.tests for each in callees):
                return True
        is_fixed = self._effects.prints(statement, function) and not self._effects.prints_data(statement, function)
        return is_fixed and bool(self.tests.bodies)

    @cached_property
    def _tested(self) -> list[ir.Function | ir.Class]:
        found = (one for each in self.tests.bodies for one in self._references.within(each.body, each))
        return [each for one in found for each in one.meanings if isinstance(each, ir.Function | ir.Class)]

    @cached_property
    def _tested_elsewhere(self) -> list[ir.Function | ir.Class]:
        """What a file of tests tries, with all the methods of its classes."""
        tried = [] if self._has_code else [each for each in self._tested if each.module is not self.module]
        return tried + [each for one in tried for each in one.module.functions if each.owner is one]

    @cached_property
    def _mains(self) -> list[ir.Function]:
        return [each for each in self.module.functions if each.name == self._library.entry_point]

    @cached_property
    def has_entry_point(self) -> bool:
        """Whether running it does more than define things and test them."""
        if self._library.entry_point and not self._mains:
            return False
        return any(map(self._acts, self.runs.functions))

    def _acts(self, function: ir.Function) -> bool:
        body = self.code.body(function)
        if self._effects.reads_input(function, body):
            return True
        if function not in self.tests.entries:
            return any(self._effects.prints(each, function) for each in statements_in(body))
        prints_data = any(self._effects.prints_data(each, function) for each in statements_in(body))
        if self._calls_solution(function):
            return prints_data or function in self._mains
        return prints_data and not self.tests.exist  # Beside tests, it is their score.

    def _calls_solution(self, entry: ir.Function) -> bool:
        called = (each.meanings for each in self.code.references_in(entry) if each.usage is Usage.CALLED)
        own = {each for meanings in called for each in meanings if isinstance(each, ir.Function | ir.Class)}
        return bool(own.difference(self.tests.tests, self.tests.entries))


def _is_stub(function: ir.Function) -> bool:
    match function.body:
        case [] | [ir.Return(value=None | ir.Const(value=None))] | [ir.Return(raises=True)]:
            return True
    return False
