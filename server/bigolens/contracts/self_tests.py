"""Tells a file's tests of itself from its solution. Only code whose results the solution never sees is a test."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from bigolens import ir
from bigolens.facts.effects import SHARED, Effects
from bigolens.facts.references import Outside, Reference, References, Usage
from bigolens.facts.syntax import BLOCKS, all_functions, free_names, inside, last_name, statements_in
from bigolens.library import library_for

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TEST = re.compile(r"\b(?:(?:self|unit|doc)?test(?:s|ing)?|stress|checks?|verify|assert|expect)\b")
_TEST_HELPER = re.compile(r"\b(?:brute\w*|naive|reference|oracle|expected|random|(?:is|check) sorted)\b")
_ASSERTION = re.compile(r"(?i:_*assert)|(?:EXPECT|REQUIRE|CHECK)_")
_AFTER_ASSERT = re.compile(rb"\bassert[ \t]*(?:\(\s*)*\Z")
_AFTER_TEST_ANNOTATION = re.compile(rb"@(?:\w*Test|Before\w*|After\w*)\b[^;]*\Z")


class SelfTests:
    """`bodies` has what is left of each function that holds a test: nothing, where it is one."""

    def __init__(self, module: ir.Module, references: References, spared: Iterable[ir.Function] = ()) -> None:
        """`spared` functions are the solution, whatever they are called."""
        self._module, self._references = module, references
        self._names = library_for(module.language).names
        self._effects = Effects(references)
        self.functions = all_functions(module)
        self.entries = [module.top_level, *(each for each in module.functions if each.name == "main")]
        self.bodies: dict[ir.Function, list[ir.Node]] = {}
        self._parts: set[ir.Function] = set()
        """The lambdas and initialisers that belong to tests."""
        text = module.source.lower()
        self._may_assert = any(name.lower().encode() in text for name in ("assert", "expect_", *self._names.assertions))
        self.tests: set[ir.Function] = set()
        for function in self.functions if self._may_assert else self.entries:
            self._drop_checks(function, set())
        self.tests = self._test_functions({*spared, *self.entries})
        decorators = {node for test in self.tests for node in inside(*test.decorators)}
        self._parts |= {
            each
            for each in module.initialisers
            if self._is_test_class(each.owner) or decorators.intersection(each.body)
        }
        self._drop_checks(
            module.top_level, {name for each in self.tests for name in free_names(*each.body) - each.locals}
        )
        self.bodies |= {each: [] for each in self.functions if self.holds(each)}

    @cached_property
    def reads_input(self) -> bool:
        return any(map(self._effects.reads_input, (*self.entries, *self.functions))) or any(
            not free_names(*each.body).isdisjoint(param.name for param in each.params) for each in self.entries
        )

    @cached_property
    def exist(self) -> bool:
        uses = (each for entry in self.entries for each in self._references.within(entry.body, entry))
        return bool(self.bodies) or any(each.is_among(self._names.assertions) for each in uses)

    def holds(self, function: ir.Function) -> bool:
        """Whether the function is a test, or part of one."""
        if function in self.tests or function in self._parts:
            return True
        return function.outer is not None and self.holds(function.outer)

    def body(self, function: ir.Function) -> list[ir.Node]:
        return self.bodies.get(function, function.body)

    # Statements

    def _is_harness(self, function: ir.Function) -> bool:
        """Entry code that has no input to solve."""
        return function in self.entries and not self.reads_input

    def _is_exempt(self, statement: ir.Node, function: ir.Function) -> bool:
        if function in self.entries and self._is_check(statement, function) and self._is_harness(function):
            return True
        if not self._is_assertion(statement, function):
            return False
        if function in self.entries:
            return True
        # Inside the solution an assertion is part of its cost, unless it compares with the library's sort.
        values = [value for node in inside(statement) for value in self._references.values(node, function)]
        sorted_later = [
            each for each in statements_in(function.body) if type(each) is ir.Call and _share_names(each, statement)
        ]
        return any(
            last_name(node) in self._names.sorts | self._names.order_checks or self._is_test_helper(node)
            for node in inside(*values, *sorted_later)
        )

    def _is_test_helper(self, node: ir.Node) -> bool:
        return isinstance(node, ir.Call) and bool(_TEST_HELPER.search(_words(last_name(node.callee) or "")))

    def _is_assertion(self, statement: ir.Node, function: ir.Function) -> bool:
        if not self._may_assert:
            return False
        if _AFTER_ASSERT.search(self._module.source[max(0, statement.start - 80) : statement.start]):
            return True
        if not isinstance(statement, ir.Call):
            return False
        chain = self._references.leading(statement, function)
        library = [each for each in chain if not any(isinstance(one, ir.Function) for one in each.meanings)]
        is_named_so = bool(_ASSERTION.match(last_name(statement.callee) or ""))
        return any(
            each.is_among(self._names.assertions) or (is_named_so and each.node is statement) for each in library
        )

    def _is_check(self, statement: ir.Node, function: ir.Function) -> bool:
        """An assertion, or a comparison whose outcome is only reported."""
        if self._is_assertion(statement, function):
            return True
        if isinstance(statement, ir.If):
            reports = [*statement.then, *statement.otherwise]
            return self._is_comparison(statement.test) and all(self._is_report(each, function) for each in reports)
        if isinstance(statement, ir.Call) and _TEST.search(_words(last_name(statement.callee) or "")):
            return any(map(self._is_only_assertion, self._references.callees(statement, function)))
        return self._shows_only_verdicts(statement) and self._effects.prints(statement, function)

    def _is_only_assertion(self, helper: ir.Function) -> bool:
        """Such as `check(condition, message)`."""
        return any(type(each) is ir.If or self._is_assertion(each, helper) for each in helper.body) and all(
            type(each) is ir.If or self._is_assertion(each, helper) or self._is_report(each, helper)
            for each in statements_in(helper.body)
        )

    def _is_report(self, statement: ir.Node, function: ir.Function) -> bool:
        if isinstance(statement, ir.Assign):
            return isinstance(statement.value, ir.Const)
        if isinstance(statement, ir.Return):
            return statement.raises or isinstance(statement.value, ir.Const | None)
        return isinstance(statement, ir.Jump) or self._effects.prints(statement, function)

    def _is_comparison(self, node: ir.Node) -> bool:
        """Of two results: a test against a constant, such as `__name__ == "__main__"`, is none."""
        match node:
            case ir.Op(op="==" | "!=", args=sides):
                constants = [each for each in sides if isinstance(each, ir.Const)]
                is_guard = any(last_name(each) in self._names.main_guards for each in sides)
                return not is_guard and (not constants or any(map(self._is_comparison, sides)))
            case ir.Op(op="not" | "and" | "or", args=parts):
                return any(map(self._is_comparison, parts))
            case ir.Call(callee=callee):
                return last_name(callee) in self._names.comparisons or self._is_test_helper(node)
        return False

    def _shows_only_verdicts(self, statement: ir.Node) -> bool:
        parts = list(statement.args) if isinstance(statement, ir.Call | ir.Op) else []
        has_verdict = False
        for part in parts:
            if self._is_comparison(part):
                has_verdict = True
            elif isinstance(part, ir.Op):
                parts += part.args
            elif not isinstance(part, ir.Const | ir.Name | ir.Attr):
                return False
        return has_verdict

    def _drop_checks(self, function: ir.Function, test_data: set[str]) -> None:
        """The checks, with the statements that only prepare them or `test_data`, go unless what stays can tell."""
        checks = [each for each in statements_in(function.body) if self._is_exempt(each, function)]
        if not (checks or test_data):
            return
        is_harness = self._is_harness(function)
        writes = {each: self._effects.of(each, function, is_harness) for each in checks}
        writes |= self._preparations(checks, function, test_data | free_names(*checks))
        shared = {SHARED, *(self._globals_in_use() if function is self._module.top_level else ())}
        dropped = set(writes)
        while True:
            body = _without(function.body, dropped, is_harness)
            seen = shared | free_names(*body)
            if not (needed := {each for each in dropped if writes[each] & seen}):
                break
            dropped -= needed
        if (dropped if test_data else dropped.intersection(checks)) and not _catches_failure(
            function, checks, is_harness
        ):
            self.bodies[function] = body
            self._parts |= _lambdas(function.body) - _lambdas(body)

    def _globals_in_use(self) -> set[str]:
        others = (each for each in self.functions[1:] if not self.holds(each))
        return {name for each in others for name in free_names(*each.body) if not each.sees_local(name)}

    def _preparations(self, checks: list[ir.Node], function: ir.Function, wanted: set[str]) -> dict[ir.Node, set[str]]:
        """The statements that write what the checks read, with all that each writes."""
        found: dict[ir.Node, set[str]] = {}
        for statement in reversed(list(statements_in(function.body))):
            if statement in checks or not isinstance(statement, ir.Assign | ir.Call) or _defines_function(statement):
                continue
            is_solving = not self._is_harness(function) and not all(
                map(_is_helper, self._mentioned([statement], function))
            )
            if not is_solving and (written := self._effects.of(statement, function)) & wanted:
                found[statement] = written
                wanted |= free_names(statement)
        return found

    # Functions

    def _test_functions(self, spared: set[ir.Function]) -> set[ir.Function]:
        named = [each for each in self._module.functions if each not in spared]
        tests = {each for each in named if self._is_test(each)}
        helpers = {each for each in named if _is_helper(each)}
        if not tests and not helpers:
            return tests
        # What a helper is compared with is the solution, and without one the helper is.
        checked = {each for function in self.functions for each in self._used_by_tests(function, tests)}
        tests |= helpers & checked if checked - helpers - tests else set()
        while used := {each for function in self.functions for each in self._used_by_solution(function, tests)}:
            tests -= used
        return tests

    def _is_test_class(self, owner: ir.Class | None) -> bool:
        return owner is not None and any(base.name in self._names.assertions for base in owner.bases)

    def _is_test(self, function: ir.Function) -> bool:
        before = self._module.source[max(0, function.start - 200) : function.start].rpartition(b"}")[2]
        if _AFTER_TEST_ANNOTATION.search(before) or self._is_test_class(function.owner):
            return not self._effects.reads_input(function)
        if not _TEST.search(_words(function.name)) or self._effects.reads_input(function):
            return False
        results = [each.value for each in ir.walk(function.body) if isinstance(each, ir.Return) and not each.raises]
        if function.params and not all(isinstance(each, ir.Const | None) for each in results):
            return False
        tries_solution = any(each is not function for each in self._mentioned(function.body, function))
        has_check = any(self._is_check(each, function) for each in statements_in(function.body))
        if function.params:
            return (has_check and tries_solution) or self._is_only_assertion(function)
        return has_check or tries_solution

    def _mentioned(self, statements: list[ir.Node], function: ir.Function) -> Iterator[ir.Function]:
        for reference in self._references.within(statements, function):
            for each in self._own_functions(reference):
                yield from [each] if each.name else self._mentioned(each.body, each)

    def _own_functions(self, reference: Reference) -> list[ir.Function]:
        """A method of an unknown receiver may be any of that name."""
        found = [each for each in reference.meanings if isinstance(each, ir.Function)]
        if isinstance(reference.node, ir.Lambda):
            return [each for each in found if not each.name]
        names = {each.name for each in reference.meanings if isinstance(each, Outside) and each.is_member}
        methods = (each for each in self._module.functions if each.owner and each.name in names)
        return [each for each in found or methods if each.name]

    def _used_by_tests(self, function: ir.Function, tests: set[ir.Function]) -> Iterator[ir.Function]:
        return self._mentioned(function.body if function in tests or function in self.bodies else [], function)

    def _used_by_solution(self, function: ir.Function, tests: set[ir.Function]) -> Iterator[ir.Function]:
        if function.outer and not function.name and function not in self._module.initialisers:
            return  # A lambda is read with the code that holds it.
        if function in self._parts or any(test.encloses(function) for test in tests):
            return
        body = self.body(function)
        if function not in self.entries:
            yield from tests.intersection(self._mentioned(body, function))
            return
        statements = set(statements_in(body))
        for reference in self._references.within(body, function):
            for each in self._own_functions(reference):
                if not each.name:
                    yield from tests.intersection(self._mentioned(each.body, each))
                elif each in tests and not self._only_runs(reference, each, tests, statements):
                    yield each

    def _only_runs(
        self, reference: Reference, test: ir.Function, tests: set[ir.Function], statements: set[ir.Node]
    ) -> bool:
        """Whether entry code starts the test without giving it data or taking any from it."""
        call = reference.node
        if reference.usage is not Usage.CALLED or not isinstance(call, ir.Call) or self._effects.leaks(test):
            return False
        started = [test]
        for each in started:
            started += tests.intersection(self._mentioned(each.body, each)).difference(started)
        is_given_data = any(not isinstance(each, ir.Const) for each in call.args) or any(
            self._effects.leaks(each) or self._shows_shared_data(each) for each in started
        )
        results = [each.value for each in ir.walk(test.body) if isinstance(each, ir.Return) and each.value]
        gives_verdict = all(isinstance(each, ir.Const) or self._is_comparison(each) for each in results)
        return not (self.reads_input and is_given_data) and (call in statements or gives_verdict)

    def _shows_shared_data(self, test: ir.Function) -> bool:
        checks = {each for each in statements_in(test.body) if self._is_check(each, test)}
        rest = statements_in(_without(test.body, checks, drops_empty=True))
        shared = free_names(*test.body) - test.locals
        has_variable = any(
            self._references.variable(name, test) or (test.owner and name in test.owner.fields) for name in shared
        )
        return has_variable and any(self._effects.prints_data(each, test) for each in rest)


def _words(name: str) -> str:
    return " ".join(_WORDS.findall(name)).lower()


def _is_helper(function: ir.Function) -> bool:
    return _TEST_HELPER.search(_words(function.name)) is not None


def _lambdas(body: list[ir.Node]) -> set[ir.Function]:
    return {node.function for node in inside(*body) if isinstance(node, ir.Lambda)}


def _share_names(call: ir.Call, other: ir.Node) -> bool:
    return not free_names(call).isdisjoint(free_names(other))


def _defines_function(statement: ir.Node) -> bool:
    return isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Lambda)


def _catches_failure(function: ir.Function, checks: list[ir.Node], is_harness: bool) -> bool:
    """An assertion that is caught is a branch."""
    guarded = (each.body for each in statements_in(function.body) if isinstance(each, ir.Try) and each.handlers)
    return not is_harness and any(not set(checks).isdisjoint(statements_in(body)) for body in guarded)


def _without(block: list[ir.Node], dropped: set[ir.Node], drops_empty: bool) -> list[ir.Node]:
    kept = []
    for statement in block:
        if statement in dropped:
            continue
        blocks = {
            name: _without(getattr(statement, name), dropped, drops_empty) for name in BLOCKS.get(type(statement), ())
        }
        if all(rest == getattr(statement, name) for name, rest in blocks.items()):
            kept.append(statement)
        elif any(blocks.values()) or not drops_empty:
            kept.append(replace(statement, **blocks))  # type: ignore[arg-type]
    return kept
