"""Turns constraints into demands: plain data that holds all the evidence which needs the code."""

from collections.abc import Callable, Iterator

from bigolens import ir
from bigolens.analysis import Analysis
from bigolens.contracts.verdicts import Demand, Use
from bigolens.cost.summary import Summary
from bigolens.settings import Constraint, algorithm_name

_SORTS = {"sorted", "toSorted", "parallelSort", "stable_sort", "partial_sort", "qsort", "argsort", "sort_values"}
"""What `sort` stands for, besides itself."""
_Reached = dict[ir.Function, Analysis]


def demands_of(
    analysis: Analysis,
    constraints: list[tuple[int | None, Constraint]],
    analysis_of: Callable[[ir.Module], Analysis],
) -> list[Demand]:
    """`constraints` come with the position of their function, or None for the file or the function that they name."""
    demands = []
    functions = analysis.module.functions
    for index, constraint in constraints:
        targets: list[int | None] = [index]
        if name := constraint.function:
            targets = [at for at, each in enumerate(functions) if f".{each.qualified_name}".endswith(f".{name}")]
        if not targets:
            demands.append(Demand("function", name or "", None))
        for target in targets:
            limits = (("max-time", constraint.max_time), ("max-space", constraint.max_space))
            demands += [Demand(kind, limit, target) for kind, limit in limits if limit]
            if constraint.require or constraint.forbid or constraint.forbid_calls:
                roots = [*functions, analysis.module.top_level] if target is None else [functions[target]]
                demands += _searches(analysis, constraint, target, _reached(analysis, roots, analysis_of))
    return list({demand[:3]: demand for demand in demands}.values())


def _searches(analysis: Analysis, constraint: Constraint, target: int | None, reached: _Reached) -> Iterator[Demand]:
    own = [at for at, function in enumerate(analysis.module.functions) if function in reached]
    recognised = {
        algorithm.name
        for home in {each.module: each for each in reached.values()}.values()
        for function, report in zip(home.module.functions, home.report.functions, strict=True)
        if function in reached
        for algorithm in report.algorithms
    }
    if target is None:
        recognised.update(algorithm.name for algorithm in analysis.report.algorithms)
    for kind, names in (("require", constraint.require), ("forbid", constraint.forbid)):
        yield from (Demand(kind, name, target, own, name in recognised) for name in map(algorithm_name, names))
    for name in constraint.forbid_calls:
        uses = [use for function, home in reached.items() for use in _uses(name, function, home, analysis)]
        yield Demand("forbid-calls", name, target, own, uses=list(dict.fromkeys(uses)))


def _summary(function: ir.Function, home: Analysis) -> Summary | None:
    return home.program if function is home.module.top_level else home.summaries.get(function)


def _reached(analysis: Analysis, roots: list[ir.Function], analysis_of: Callable[[ir.Module], Analysis]) -> _Reached:
    analyses = {analysis.module: analysis}
    reached: _Reached = {}
    pending = list(roots)
    while pending:
        if (function := pending.pop()) in reached:
            continue
        if function.module not in analyses:
            analyses[function.module] = analysis_of(function.module)
        reached[function] = home = analyses[function.module]
        if summary := _summary(function, home):
            pending += summary.callees.values()
        pending += [node.function for node in ir.walk(function.body) if isinstance(node, ir.Lambda)]
    return reached


def _uses(forbidden: str, function: ir.Function, home: Analysis, checked: Analysis) -> Iterator[Use]:
    """A name matches itself, its last parts (`sort`) and its members (`heapq`)."""
    wanted = "." + forbidden.removesuffix("()").removeprefix("std::").replace("::", ".") + "."
    holder = function
    while not (summary := _summary(holder, home)):
        holder = holder.outer or home.module.top_level
    path = None if home is checked else home.module.path
    covered: set[ir.Node] = set()
    for node in ir.walk([*function.decorators, *function.body]):
        if not isinstance(node, ir.Call | ir.New | ir.Name | ir.Attr):
            continue
        named = node.callee if isinstance(node, ir.Call) else node
        was_covered = node in covered and not isinstance(node, ir.Call | ir.New)
        covered.add(named)
        if isinstance(node, ir.Attr):
            covered.add(node.owner)
        name = "" if was_covered else _dotted(named, function)
        last = name.rpartition(".")[2]
        if wanted not in f".{name}." and not (wanted == ".sort." and last in _SORTS):
            continue
        is_library = node in summary.operations
        # A callee under another name is a callback that the library runs.
        if not is_library and (callee := summary.callees.get(node)) and last in callee.qualified_name.split("."):
            continue
        may_be_own = not is_library and any(each.name == last for each in home.module.functions)
        is_certain = isinstance(node, ir.Call | ir.New) and not may_be_own
        yield Use(home.positions.span(node.start, node.end), path, is_certain)


def _dotted(node: ir.Node, function: ir.Function) -> str:
    """The name with imports spelled out. A variable or a definition of the user's adds nothing to it."""
    if isinstance(node, ir.New):
        return node.type.name
    members: list[str] = []
    while isinstance(node, ir.Attr):
        members.insert(0, node.name)
        node = node.owner
    if isinstance(node, ir.Name):
        module = function.module
        if imported := module.imports.get(node.id):
            members[:0] = filter(None, imported)
        elif not function.sees_local(node.id) and node.id not in module.definitions:
            members.insert(0, node.id)
    return ".".join(members)
