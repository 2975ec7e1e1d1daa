"""An array is used as a queue."""

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import free_names, inside, method_call, path_of
from bigolens.findings.rule import ORDINARY, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
Taking the first item of an array, or inserting before it, moves all the others: `pop(0)`, `insert(0, x)`, `shift()`,
`unshift(x)`, `remove(0)`, `erase(v.begin())`. So does removing items one by one on the way through it, or inserting
them one by one at the same place. A method that takes from the front of a field is repeated by its calls.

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
_STEPS = {"pop_front", "push_front", "take_front", "remove_at", "splice", "insert_at"}
_COPIES = ("copy", "to_list", "to_array", "spread", "generate")
_ARRAYS = ("list", "array", "string", "builder")


def _detect(site: Site) -> Waste | None:
    home, node, kind = site.home, site.work.node, site.operand.kind
    call = method_call(node)
    if site.is_across_calls and not (site.is_own and site.is_built_up and kind in ("list", None)):
        return None
    if site.work.rule == "insert_at":
        return _insertion_at_one_place(site)
    if site.work.rule in ("remove_at", "splice") and not _is_front_by_default(site):
        return _removal_on_the_way(site)
    if site.only_trims:
        return None
    # Without a type, the method's name must tell that this is an array.
    is_array = kind in _ARRAYS or (kind is None and call is not None and call.name in roles.FRONT_OF_ARRAY)
    if not (is_array and site.is_direct and site.is_same) or (call is None and isinstance(node, ir.Call)):
        return None
    if site.collection is None or home.operation(site.collection) in _COPIES or site.is_kept_short(site.collection):
        return None
    if site.work.rule == "push_front":
        remedy = "Append and reverse once" + (", or use a deque" if home.library.has_deque else "")
    else:
        has_deque = home.library.has_deque and kind not in ("string", "builder")
        remedy = "Use a deque" if has_deque else "Keep an index to the front"
    problem = f"{home.quoted(node)} moves every item of {site.label} {site.when}"
    is_prepending_method = site.is_across_calls and site.work.rule == "push_front"
    weight = ORDINARY * is_prepending_method
    return Waste(node, problem, remedy, site.after(), lambda fixes: fixes.use_queue(site), weight=weight)


def _is_front_by_default(site: Site) -> bool:
    call = method_call(site.work.node)
    param = site.home.parameter(call.args[0]) if call and len(call.args) == 1 and site.is_across_calls else None
    return param is not None and isinstance(param.default, ir.Const) and param.default.value == 0


def _insertion_at_one_place(site: Site) -> Waste | None:
    call = method_call(site.anchor)
    if call is None or len(call.args) != 2 or not (site.is_direct and site.is_same) or site.is_across_calls:
        return None
    is_insertion = call.name in roles.PUT_AT and site.operand.kind == "list" and not site.is_recursion
    if not is_insertion or site.passes.varies(call.args[0]) or site.code.mentions(call.receiver, inside(call.args[0])):
        return None
    problem = f"{site.code.quoted(site.anchor)} moves the rest of {site.code.quoted(call.receiver)} {site.when}"
    # What a helper does to the rest of the array, such as numbering it, would be done once as well.
    calls = [one for one in site.code.calls if one in site.passes.body and site.code.mentions(call.args[0], one.args)]
    after = site.after(once=site.work.factor)
    return Waste(site.anchor, problem, "Gather the items, and insert them all at once", after, is_own=True, also=calls)


def _removal_on_the_way(site: Site) -> Waste | None:
    code, loop, array = site.code, site.loop.node, site.collection
    if not (site.is_own and site.is_same and site.operand.kind == "list") or array is None or site.is_recursion:
        return None
    call = method_call(site.work.node)
    removes_one = call is None or len(call.args) == 1 + (site.work.rule == "splice")
    if not removes_one or not isinstance(loop, ir.Loop | ir.ForEach):
        return None
    counters = free_names(loop.target if isinstance(loop, ir.ForEach) else loop.test or loop) & site.passes.names
    if isinstance(loop, ir.ForEach) and code.operation(loop.iterable) != "range":
        return None
    position = call.args[0] if call else getattr(site.work.node, "index", None)
    if isinstance(position, ir.Op) and position.op == "+" and code.operation(position.args[0]) == "begin":
        position = position.args[1]
    if path_of(position) not in counters:
        return None
    problem = f"{code.quoted(site.work.node)} moves the rest of {site.label} {site.when}"
    return Waste(site.work.node, problem, "Keep the other items, in one pass", site.after(once=site.work.factor))


RULE = Rule("front-of-array", "An array is changed at its front", _DOCS, _STEPS, _detect, across_calls=True)
