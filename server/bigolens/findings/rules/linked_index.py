"""A linked list is read by position."""

from bigolens import ir
from bigolens.facts.syntax import called, free_names, path_of
from bigolens.facts.writes import assigned_in
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
A linked list reaches a position by following links from one end. `get(i)` on a `LinkedList`, or `std::next(begin, i)`
on a `std::list` or a set, in a loop over `i`, starts that walk again on every pass. So does a loop of the project's own
that counts its steps from the first link.

```java
class Sensor {
    static int total(LinkedList<Integer> readings) {
        int sum = 0;
        for (int i = 0; i < readings.size(); i++) sum += readings.get(i);
        return sum;
    }
}
```

Go through it with an iterator, or keep the items in an array.
"""
_STEPS = {"at", "set_at", "walk", "counted", "each", "links"}


def _detect(site: Site) -> Waste | None:
    node, home = site.work.node, site.home
    if isinstance(node, ir.Loop | ir.ForEach):
        return _own_walk(site, node)
    if not site.is_direct or not isinstance(node, ir.Call) or not node.args:
        return None
    position = node.args[-1 if site.work.rule == "walk" else 0]
    is_at_end = isinstance(position, ir.Op) and home.operation(position.args[0]) == "size"
    if isinstance(position, ir.Const) or ((is_at_end or not site.is_own) and not site.at_home.varies(position)):
        return None
    if site.work.rule != "walk" and not (site.operand.kind == "linked" and site.is_same):
        return None
    problem = f"{home.quoted(node)} follows links to its position {site.when}"
    return Waste(node, problem, "Use an iterator, or an array", site.after(once=site.work.factor))


def _own_walk(site: Site, walk: ir.Loop | ir.ForEach) -> Waste | None:
    """A loop that only counts its steps along links, from the same first link to a position that moves."""
    home, variation = site.home, site.at_home
    steps = [one for one in walk.body if isinstance(one, ir.Assign) and _follows_link(one)]
    counts = [one for one in walk.body if isinstance(one, ir.Assign) and one.op in ("+", "-")]
    if not site.is_direct or site.is_recursion or len(steps) != 1 or len(steps + counts) != len(walk.body):
        return None
    cursor = steps[0].target
    starts = [one.value for one in home.definitions(cursor) if isinstance(one, ir.Assign) and one is not steps[0]]
    if len(starts) != 1 or starts[0] is None or variation.varies(starts[0]) or not variation.is_reset(cursor, walk):
        return None
    head = walk.iterable if isinstance(walk, ir.ForEach) else walk.test or walk
    is_counted = isinstance(walk, ir.ForEach) or bool(counts or walk.update)
    own = {path_of(cursor), *(assigned_in(walk.update) if isinstance(walk, ir.Loop) else ())}
    if not is_counted or not free_names(head) - own & variation.names:
        return None
    problem = f"This follows links from {home.quoted(starts[0])} to a position {site.when}"
    remedy = "Go on from the link that the last pass reached"
    return Waste(walk, problem, remedy, site.after(once=site.work.factor))


def _follows_link(step: ir.Assign) -> bool:
    link = called(step.value) if step.value is not None and not step.op else None
    return isinstance(link, ir.Attr) and path_of(link.owner) == path_of(step.target) != ""


RULE = Rule("linked-index", "A linked list is read by position", _DOCS, _STEPS, _detect)
