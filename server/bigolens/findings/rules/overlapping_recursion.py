"""A recursion solves the same subproblem many times."""

from itertools import combinations

from bigolens import ir
from bigolens.cost.summaries import Mode
from bigolens.facts.syntax import free_names, holds, path_of
from bigolens.facts.writes import assigned_in
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
The function calls itself with arguments that it has met before, and works the answer out again.

```javascript
function ways(steps) {
  return steps < 2 ? 1 : ways(steps - 1) + ways(steps - 2);
}
```

Remember each result in a memo. The cost given for that is the analysis's own bound for the memoised function. There is
no warning for a function that has effects, or whose calls all differ, as in backtracking.
"""
_SMALL = ("size", "at", "min_of", "max_of")


def _detect(site: Site) -> Waste | None:
    code, node = site.code, site.work.node
    if len(site.charge.steps) > 1 or not code.is_pure or code.store.is_memoised(code.function):
        return None
    twin = next((one for one, other in combinations(code.self_calls, 2) if _are_twins(code, one, other)), None)
    if twin is not None:
        depth = site.work.factor.log()
        problem = f"{code.quoted(twin)} is worked out twice in each call"
        return Waste(twin, problem, "Keep its result in a variable", depth if len(code.self_calls) == 2 else None)
    is_candidate = site.work.rule == "overlapping" or (site.work.factor.growth.exponential and _gives_a_value(code))
    # Equal calls that do not always both run are alternatives.
    is_candidate &= len(code.self_calls) == 1 or len({"".join(code.text(one).split()) for one in code.self_calls}) > 1
    moving = site.passes.names & {param.name for param in code.function.params}
    if (
        not is_candidate
        or site.walks_objects
        or not all(_is_step(code, one, moving) for call in code.self_calls for one in call.args)
    ):
        return None
    memoised = code.store.interpret(code.function, Mode.MEMOISED)
    after = memoised.time if memoised.recursion == "memoised" and not memoised.time.growth.exponential else None
    problem = f"`{code.function.name}` solves the same subproblems again"
    return Waste(node, problem, "Memoise it" if after else "Memoise it, so that each is solved once", after)


def _is_step(code: FunctionCode, argument: ir.Node, moving: set[str]) -> bool:
    """Whether an argument moves in a way that two paths can share: by sums, along links, or by losing an end."""
    match argument:
        case ir.Op(op="+" | "-" | "/" | "neg", args=args) if not code.operation(argument):
            # A sum of two changing parameters records the way that was taken, unless it is a length between them.
            is_history = argument.op == "+" and sum(path_of(one) in moving for one in args) > 1
            return not is_history and all(_is_step(code, one, moving) for one in args)
        case ir.Slice(lower=lower, upper=upper):
            return lower is None or upper is None or isinstance(lower, ir.Const)
        case ir.Call(args=args) if code.operation(argument).startswith("slice"):
            return len(args) < 2 or isinstance(args[0], ir.Const)
        case ir.Op(op="not"):
            return True
    return isinstance(argument, ir.Name | ir.Const | ir.Index | ir.Attr) or code.operation(argument) in _SMALL


def _gives_a_value(code: FunctionCode) -> bool:
    """A function that lists its solutions is as slow as they are many."""
    result = code.summary.result
    is_used = all(not code.is_statement(call) for call in code.self_calls)
    return is_used and (result is None or result.kind in (None, "number", "truth"))


def _are_twins(code: FunctionCode, one: ir.Call, other: ir.Call) -> bool:
    """Whether the later of two calls always repeats the earlier."""
    between = [node for node in code.nodes if one.start < node.end <= other.start and not holds(node, other)]
    is_same = code.text(one) == code.text(other) and not assigned_in(between) & free_names(one)
    return is_same and code.runs_with(one, other)


RULE = Rule(
    "overlapping-recursion",
    "A recursion solves the same subproblem again",
    _DOCS,
    {"overlapping", "branching", "divide"},
    _detect,
)
