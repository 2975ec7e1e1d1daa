"""A recursion solves the same subproblem many times."""

from __future__ import annotations

from itertools import combinations

from bigolens import ir
from bigolens.findings import proofs
from bigolens.findings.code import Code, holds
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


def _detect(site: Site) -> Waste | None:
    code, node = site.code, site.work.node
    if len(site.charge.steps) > 1 or not proofs.is_pure(code):
        return None
    twin = next((one for one, other in combinations(code.self_calls, 2) if _are_twins(code, one, other)), None)
    if twin is not None:
        depth = site.work.factor.log()
        problem = f"{code.quoted(twin)} is worked out twice in each call"
        return Waste(twin, problem, "Keep its result in a variable", depth if len(code.self_calls) == 2 else None)
    steps_back = site.work.factor.growth.exponential and _only_steps(code)
    if site.work.rule != "overlapping" and not (steps_back and _gives_a_value(code)):
        return None
    memoised = code.store.interpret(code.function, "memoised")
    after = memoised.time if memoised.recursion == "memoised" and not memoised.time.growth.exponential else None
    problem = f"`{code.function.name}` solves the same subproblems again"
    remedy = "Memoise it" if after else "Memoise it, so that each is solved once"
    return Waste(node, problem, remedy, after) if after or steps_back else None


def _only_steps(code: Code) -> bool:
    """Whether every argument is a number moved by a sum, or a sequence less one of its ends. Such ways meet again."""
    for argument in (argument for call in code.self_calls for argument in call.args):
        for node in ir.walk([argument]):
            is_sum = isinstance(node, ir.Op) and node.op in ("+", "-") and not code.operation(node)
            is_slice = node is argument and code.operation(node) == "slice"
            if is_slice:
                break
            if not is_sum and not isinstance(node, ir.Name | ir.Const | ir.Index):
                return False
    return True


def _gives_a_value(code: Code) -> bool:
    """A function that lists its solutions is as slow as they are many."""
    result = code.summary.result
    is_used = all(code.block_of(call) is None for call in code.self_calls)
    return is_used and (result is None or result.kind in (None, "number", "truth"))


def _are_twins(code: Code, one: ir.Call, other: ir.Call) -> bool:
    """Whether one call of the function can make both calls, with the same arguments."""
    if code.text(one) != code.text(other):
        return False
    for around in code.ancestors(one):
        if holds(around, other):
            test = around.test if isinstance(around, ir.If) else getattr(around, "args", [around])[0]
            is_choice = isinstance(around, ir.If) or (isinstance(around, ir.Op) and around.op == "?:")
            is_same_branch = isinstance(around, ir.If) and any(
                holds(ir.Node(block[0].start, block[-1].end), ir.Node(one.start, other.end))
                for block in (around.then, around.otherwise)
                if block
            )
            return not is_choice or holds(test, one) or is_same_branch
        returns = isinstance((code.block_of(around) or [around])[-1], ir.Return)
        if returns and around in code.parents and not holds(code.parents[around], other):
            return False
    return True


RULE = Rule(
    "overlapping-recursion",
    "A recursion solves the same subproblem again",
    _DOCS,
    {"overlapping", "branching", "divide"},
    _detect,
)
