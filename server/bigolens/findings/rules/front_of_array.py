"""An array is used as a queue."""

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import free_names, method_call, path_of
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
Taking the first item of an array, or inserting before it, moves all the others: `pop(0)`, `insert(0, x)`, `shift()`,
`unshift(x)`, `remove(0)`, `erase(v.begin())`. So does removing items one by one on the way through it.

```python
def drain(jobs):
    pending = list(jobs)
    while pending:
        print(pending.pop(0))
```

Use a deque or an index to the front, append and reverse once, or filter once. JavaScript engines hide this cost for
short arrays only. There is no warning for an array whose length is held to a constant.

**Quick fix:** `collections.deque`, `LinkedList` or `std::deque`, and an index to the front in JavaScript. It needs
an array that is made in the function, is not handed on or used in a closure, and is used only at its ends.
"""
_STEPS = {"pop_front", "push_front", "take_front", "remove_at", "splice"}
_ARRAYS = ("list", "array", "string", "builder")


def _detect(site: Site) -> Waste | None:
    home, node, kind = site.home, site.work.node, site.operand.kind
    call = method_call(node)
    if site.work.rule in ("remove_at", "splice"):
        return _removal_on_the_way(site)
    # Without a type, the method's name must tell that this is an array.
    is_array = kind in _ARRAYS or (kind is None and call is not None and call.name in roles.FRONT_OF_ARRAY)
    if not (is_array and site.is_direct and site.is_same) or (call is None and isinstance(node, ir.Call)):
        return None
    if site.collection is None or site.is_kept_short(site.collection):
        return None
    if site.work.rule == "push_front":
        remedy = "Append and reverse once" + (", or use a deque" if home.library.has_deque else "")
    else:
        has_deque = home.library.has_deque and kind not in ("string", "builder")
        remedy = "Use a deque" if has_deque else "Keep an index to the front"
    problem = f"{home.quoted(node)} moves every item of {site.label} {site.when}"
    return Waste(node, problem, remedy, site.after(), lambda fixes: fixes.use_queue(site))


def _removal_on_the_way(site: Site) -> Waste | None:
    code, loop, array = site.code, site.loop.node, site.collection
    if not (site.is_own and site.is_same and site.operand.kind == "list") or array is None or site.is_recursion:
        return None
    call = method_call(site.work.node)
    removes_one = call is None or len(call.args) == 1 + (site.work.rule == "splice")
    if not removes_one or not isinstance(loop, ir.Loop | ir.ForEach):
        return None
    counters = (
        free_names(loop.target) if isinstance(loop, ir.ForEach) else free_names(loop.test or loop) & site.passes.names
    )
    if isinstance(loop, ir.ForEach) and code.operation(loop.iterable) != "range":
        return None
    position = call.args[0] if call else getattr(site.work.node, "index", None)
    if path_of(position) not in counters:
        return None
    problem = f"{code.quoted(site.work.node)} moves the rest of {site.label} {site.when}"
    return Waste(site.work.node, problem, "Keep the other items, in one pass", site.after(once=site.work.factor))


RULE = Rule("front-of-array", "An array is changed at its front", _DOCS, _STEPS, _detect)
