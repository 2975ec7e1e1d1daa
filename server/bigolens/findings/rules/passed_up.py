"""A recursion hands every result up through each level above it."""

from bigolens import ir
from bigolens.facts.syntax import holds, path_of
from bigolens.findings.rule import DOUBTFUL, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
Each call gathers the results of the calls below it, by `yield from`, `yield*`, `extend`, `addAll` or a concatenation.
An item is then copied once for each of its ancestors, which is quadratic on a deep structure.

```python
def descendants(node):
    yield node
    for child in node.children:
        yield from descendants(child)
```

Hand one collection down and add to it, or walk with a stack of your own. On a balanced tree the cost is only a
logarithm, so the copying forms are information.
"""


def _detect(site: Site) -> Waste | None:
    code, node = site.code, site.work.node
    if not site.is_own or site.charge.steps[0].rule not in ("structural", "marked"):
        return None
    if isinstance(node, ir.ForEach):
        return _item_by_item(site, node)
    is_text = site.operand.kind == "string" and code.library.joins_text_lazily
    if is_text or not any(holds(node, call) and not _is_rewritten(site, call) for call in code.self_calls):
        return None
    return _waste(site, node, is_relayed=site.work.rule == "relay")


def _item_by_item(site: Site, loop: ir.ForEach) -> Waste | None:
    match loop.body:
        case [ir.Yield(value=item)] if (
            loop.iterable in site.code.self_calls and path_of(item) == path_of(loop.target) != ""
        ):
            return _waste(site, site.code.head_of(loop), is_relayed=True)
    return None


def _waste(site: Site, node: ir.Node, is_relayed: bool) -> Waste:
    code, whole = site.code, Site(site.code, site.charge, 0)
    problem = f"{code.quoted(node)} {'hands' if is_relayed else 'copies'} each result up through every level above it"
    remedy = "Walk with a stack of your own" if is_relayed else "Hand one collection down, and add to that"
    return Waste(
        node, problem, remedy, whole.after(), about=code.function.name, weight=0 if is_relayed else 2 * DOUBTFUL
    )


def _is_rewritten(site: Site, call: ir.Call) -> bool:
    """Whether each level changes what it is handed, and so has to go through it."""
    between = site.code.ancestors(call, site.work.node)
    return not all(isinstance(one, ir.Spread | ir.Op | ir.Literal) for one in between)


RULE = Rule(
    "passed-up",
    "Results are passed up through every level",
    _DOCS,
    {"relay", "each", "extend", "concat", "spread"},
    _detect,
    mends_collection=True,
)
