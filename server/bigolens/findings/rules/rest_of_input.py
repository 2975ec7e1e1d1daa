"""A search that finds nothing goes to the end of the input, and is made again from the next position."""

from bigolens import ir
from bigolens.facts.syntax import COMPARISONS, inside, is_own_field, method_call
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
At each opening mark, a scanner searches ahead for the closing one. Where there is none it has read to the end, and does
so again at the next opening mark. A text of nothing but opening marks takes quadratic time.

```python
def count_tags(text: str):
    tags = 0
    for at in range(len(text)):
        if text[at] == "<":
            close = text.find(">", at)
            if close < 0:
                continue
            tags += 1
    return tags
```

Remember that the search failed, or where it succeeded. There is no warning where a failed search ends the scan.
"""


def _detect(site: Site) -> Waste | None:
    home, search = site.home, site.work.node
    call = method_call(search)
    if call is None or len(call.args) != 2 or not (site.is_own and site.is_same) or site.operand.kind == "list":
        return None
    sought, start = call.args
    is_moving = any(map(is_own_field, inside(start))) if site.is_across_calls else site.passes.varies(start)
    if not is_moving or site.is_recursion or site.is_changed or not home.is_fixed(sought):
        return None
    failure = _on_failure(home, search)
    if failure is None or _ends_scan(site, failure):
        return None
    problem = f"Where it finds nothing, {home.quoted(search)} reads to the end of {site.label} {site.when}"
    return Waste(search, problem, "Remember that there is no match left", site.after(once=site.work.factor))


def _on_failure(code: FunctionCode, search: ir.Node) -> list[ir.Node] | None:
    """The statements that run when the search finds nothing, to the end of their block."""
    for test in code.users(search):
        branch = code.parents.get(test)
        if isinstance(test, ir.Op) and isinstance(branch, ir.If) and (fails := _means_failure(test)) is not None:
            block = code.block_of(branch) or [branch]
            return [*(branch.then if fails else branch.otherwise), *block[block.index(branch) + 1 :]]
    return None


def _means_failure(test: ir.Op) -> bool | None:
    """Whether the test holds for a failed search; None if it is about something else."""
    if test.op not in COMPARISONS:
        return None
    match test.args[1]:
        case ir.Const(value=0) if test.op in ("<", ">="):
            return test.op == "<"
        case ir.Const(value=-1) | ir.Op(op="neg") | ir.Attr(name="npos"):
            return test.op in ("==", "<=")
    return None


def _ends_scan(site: Site, failure: list[ir.Node]) -> bool:
    """Whether they leave the loop, throw, or take the end of the input for the place that was sought."""
    for statement in failure:
        if isinstance(statement, ir.Jump):
            return statement.breaks
        if isinstance(statement, ir.Return):
            return statement.raises or not site.is_across_calls
        if isinstance(statement, ir.Call) and not site.code.operation(statement):
            return True  # It may well report the error by throwing.
        is_moved = isinstance(statement, ir.Assign) and not statement.op
        if is_moved and any(site.code.operation(one) == "size" for one in inside(statement)):
            return True
    return False


RULE = Rule(
    "rest-of-input",
    "The rest of the input is searched for each token",
    _DOCS,
    {"index", "find_key"},
    _detect,
    across_calls=True,
)
