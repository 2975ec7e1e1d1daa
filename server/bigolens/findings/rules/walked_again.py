"""At each node of a structure, a helper walks all that is below it."""

from bigolens import ir
from bigolens.cost.summary import RecursionRule, StepKind
from bigolens.facts.syntax import method_call, path_of
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
A recursion asks each node for something that takes a walk of its own, such as its size or height. A node is then walked
once for each of its ancestors, which is quadratic on a deep structure.

```python
def height(node):
    return 0 if node is None else 1 + max(height(node.left), height(node.right))


def is_balanced(node):
    if node is None:
        return True
    return abs(height(node.left) - height(node.right)) < 2 and is_balanced(node.left) and is_balanced(node.right)
```

Work the value out on the way up, from those of the children. There is no finding for a helper that has effects or takes
other arguments, or where a node that it is run on ends the descent.
"""


def _detect(site: Site) -> Waste | None:
    steps, code = site.charge.steps[site.depth :], site.code
    if (
        len(steps) != 3
        or site.charge.steps[0].rule != RecursionRule.STRUCTURAL
        or site.work.kind is not StepKind.RECURSION
    ):
        return None
    call = steps[1].node
    if not isinstance(call, ir.Call) or not site.home.is_known_pure or code.is_statement(call):
        return None
    if not any(code.runs_with(call, one) or code.runs_with(one, call) for one in code.self_calls):
        return None
    method = method_call(call)
    is_on_node = site.walks_objects and (method is None or path_of(method.receiver) != "")
    if len(call.args) + is_on_node != 1 or not site.charge.steps[0].factor.sizes & site.work.factor.sizes:
        return None
    problem = f"{code.quoted(call)} walks all that is below a node again for each of its ancestors"
    remedy = "Work it out on the way up, from the children's results"
    twins = [one for one in code.calls if code.callees.get(one) is site.work.function]
    return Waste(
        call, problem, remedy, site.charge.steps[0].factor, is_own=True, also=twins, about=site.work.function.name
    )


RULE = Rule(
    "walked-again", "A subtree is walked again at each level", _DOCS, {"structural"}, _detect, mends_collection=True
)
