"""Turns constraints into demands: plain data that holds all the evidence which needs the code."""

from collections.abc import Callable, Iterator
from functools import cache

from bigolens import algorithms, ir, wording
from bigolens.analysis import Analysis
from bigolens.contracts.forbidden import dynamic_route, mentions
from bigolens.contracts.reach import Reach
from bigolens.contracts.submission import Submission
from bigolens.contracts.verdicts import PROGRAM, Demand, Kind, Use, judge
from bigolens.cost.summaries import Mode
from bigolens.cost.summaries.whole_file import base_cases
from bigolens.facts.syntax import called
from bigolens.report import FileReport, Role
from bigolens.settings import Constraint, algorithm_name


def demands_of(
    analysis: Analysis,
    constraints: list[tuple[int | None, Constraint]],
    analysis_of: Callable[[ir.Module], Analysis],
    costs_of: Callable[[ir.Module], FileReport],
) -> list[Demand]:
    """`constraints` come with the position of their function, or None for the file or the function that they name.

    `costs_of` must use nothing that it has worked out before. This also sets the report's `role` and `flaw`.
    """
    functions = analysis.module.functions
    targets = [_targets(functions, index, constraint) for index, constraint in constraints]
    submission = Submission(analysis, [functions[at] for each in targets for at in each if at is not None])
    is_program = any(each.require for _, each in constraints) and submission.has_entry_point
    analysis.report.role = Role.SUPPORT if submission.is_support else Role.PROGRAM if is_program else Role.LIBRARY
    analysis.report.flaw = whole.message if (whole := submission.flaw(None)) else None
    if submission.is_glue:
        return []
    evidence, demands = _Evidence(submission, analysis_of), []
    for (_, constraint), chosen in zip(constraints, targets, strict=True):
        if not chosen:
            demands.append(Demand(Kind.FUNCTION, constraint.function or "", None))
        for target in chosen:
            flaw = submission.flaw(None if target is None else functions[target])
            demands += [each._replace(flaw=flaw) for each in evidence.demands(constraint, target)]
    demands = list({demand[:3]: demand for demand in demands}.values())
    return _with_costs_of_solution(demands, submission, costs_of) if submission.tests.bodies else demands


def _with_costs_of_solution(
    demands: list[Demand], submission: Submission, costs_of: Callable[[ir.Module], FileReport]
) -> list[Demand]:
    """Analyses the file again without its self-tests, where they may be to blame."""
    analysis = submission.analysis
    verdicts = zip(demands, judge(analysis.report, demands).constraints, strict=True)
    if all(
        each.outcome == "met" or (each.outcome == "broken" and not demand.kind.is_limit) for demand, each in verdicts
    ):
        return demands
    with submission.without_tests():
        alone = costs_of(analysis.module).program_and_functions
    pairs = enumerate(zip(analysis.report.program_and_functions, alone, strict=True), PROGRAM)
    costs = {
        at: new
        for at, (old, new) in pairs
        if (old.time, old.space, old.assumptions) != (new.time, new.space, new.assumptions)
    }
    return [demand._replace(costs=costs) for demand in demands]


def _targets(functions: list[ir.Function], index: int | None, constraint: Constraint) -> list[int | None]:
    if name := constraint.function:
        return [at for at, each in enumerate(functions) if f".{each.qualified_name}".endswith(f".{name}")]
    return [index]


class _Evidence:
    def __init__(self, submission: Submission, analysis_of: Callable[[ir.Module], Analysis]) -> None:
        self._submission, self._code, self._module = submission, submission.code, submission.module
        self._hidden_route = cache(self._find_hidden_route)
        self._analysis_of = cache(lambda module: submission.analysis if module is self._module else analysis_of(module))

    def demands(self, constraint: Constraint, target: int | None) -> Iterator[Demand]:
        limits = ((Kind.MAX_TIME, constraint.max_time), (Kind.MAX_SPACE, constraint.max_space))
        analysis, tests = self._submission.analysis, self._submission.tests
        spared = base_cases([analysis.store.summary(self._module.top_level), *analysis.summaries.values()])
        held = [at for at, each in enumerate(self._module.functions) if not tests.holds(each) and each not in spared]
        yield from (Demand(kind, limit, target, held * (target is None)) for kind, limit in limits if limit)
        if not (constraint.require or constraint.forbid or constraint.forbid_calls):
            return
        if target is None:
            reach = self._submission.everything
        else:
            function = self._module.functions[target]
            reach = Reach(self._code, [each for each in self._module.functions if function.encloses(each)], True)
        own, doubt = self._positions(reach), self._hidden_route(reach)
        yield from (self._required(algorithm_name(name), target, reach) for name in constraint.require)
        for name in map(algorithm_name, constraint.forbid):
            yield Demand(Kind.FORBID, name, target, own, bool(self._holders(name, reach)), doubt=doubt)
        for name in constraint.forbid_calls:
            uses = {
                Use(self._analysis_of(module).positions.span(start, end), self._path(module), is_certain, called): None
                for module, start, end, is_certain, called in mentions(name, self._code, reach)
            }
            yield Demand(Kind.FORBID_CALLS, name, target, own, uses=sorted(uses, key=lambda use: use.span), doubt=doubt)

    def _required(self, name: str, target: int | None, anywhere: Reach) -> Demand:
        submission, existing = self._submission, self._holders(name, anywhere)
        if target is not None:
            sure = Reach(self._code, [self._module.functions[target]], is_generous=False)
        else:
            sure = submission.runs_or_is_tested if submission.has_entry_point else anywhere
        holders = [each for each in existing if each in sure]
        demand = Demand(Kind.REQUIRE, name, target, self._positions(sure))
        unreached = [each for each in existing if each not in sure]
        if holders and self._is_whole(holders, unreached):
            return demand._replace(is_recognised=True)
        possible = submission.may_run if target is None and unreached else anywhere
        demand = demand._replace(doubt=self._hidden_route(possible))
        if not unreached:
            return demand
        # Of an algorithm's functions, the one that calls the others names it best.
        unused = max(unreached, key=lambda each: len(self._calls(each).intersection(existing)))
        if holders or any(each in possible for each in unreached):
            demand = demand._replace(doubt=f"it cannot be told whether `{unused.qualified_name}` is called")
        others = [at for at in demand.reached if self._module.functions[at] not in holders]
        hint = f"`{unused.qualified_name}` holds {wording.algorithm(name)}, which is required, but is never called"
        return demand._replace(reached=others, unused=hint)

    def _is_whole(self, holders: list[ir.Function], unreached: list[ir.Function]) -> bool:
        """A merge that is used without its merge sort is tagged as one too."""
        if any(each in self._calls(each) for each in holders):
            return True
        return not any(self._calls(each).issuperset(holders) for each in unreached)

    def _calls(self, function: ir.Function) -> set[ir.Function]:
        callees = self._code.summary(function).callees
        return {callees[node] for node in ir.walk(function.body, into_functions=True) if node in callees}

    def _holders(self, name: str, reach: Reach) -> list[ir.Function]:
        """The reached functions that show the algorithm other than in a nested function."""
        holders = []
        for module in dict.fromkeys(function.module for function in reach.functions):
            analysis = self._analysis_of(module)
            if all(each.name != name for each in analysis.report.algorithms):
                continue
            reports = zip(module.functions, analysis.report.functions, strict=True)
            tagged = [function for function, report in reports if any(each.name == name for each in report.algorithms)]
            holders += [
                each for each in tagged if each in reach and not any(each.encloses(one.outer) for one in tagged)
            ]
            if module.top_level in reach and self._is_in_top_level(name, analysis, is_elsewhere=bool(tagged)):
                holders.append(module.top_level)
        return holders

    def _is_in_top_level(self, name: str, analysis: Analysis, is_elsewhere: bool) -> bool:
        """The report names a file's algorithms, but not those of its top level alone."""
        top = analysis.module.top_level
        if not is_elsewhere or not analysis.store.overview(top).has_loops:
            return not is_elsewhere and bool(self._code.body(top))
        return any(
            each.name == name
            for each in algorithms.of_function(top, {top: analysis.store.summary(top, Mode.PROGRAM)}, analysis.store)
        )

    def _positions(self, reach: Reach) -> list[int]:
        return [at for at, each in enumerate(self._module.functions) if each in reach]

    def _path(self, module: ir.Module) -> str | None:
        return None if module is self._module else module.path

    def _find_hidden_route(self, reach: Reach) -> str | None:
        if not (route := dynamic_route(self._code, reach)):
            return None
        module, node = route
        home = self._analysis_of(module)
        line = home.report.line_name(home.positions.span(node.start, node.end).line)
        written = called(node)
        place = line + " of another file" * (module is not self._module)
        return f"`{module.text(written.start, written.end)[:40]}` on {place} can reach any function"
