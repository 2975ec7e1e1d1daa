"""A linked list is read by position."""

from bigolens import ir
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
A linked list reaches a position by following links from one end. `get(i)` on a `LinkedList`, or `std::next(begin, i)`
on a `std::list` or a set, in a loop over `i`, starts that walk again on every pass.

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


def _detect(site: Site) -> Waste | None:
    node, home = site.work.node, site.home
    if not site.is_direct or not isinstance(node, ir.Call) or not node.args:
        return None
    position = node.args[-1 if site.work.rule == "walk" else 0]
    is_at_end = isinstance(position, ir.Op) and home.operation(position.args[0]) == "size"
    if isinstance(position, ir.Const) or (is_at_end and not site.at_home.varies(position)):
        return None
    if site.work.rule != "walk" and not (site.operand.kind == "linked" and site.is_same):
        return None
    problem = f"{home.quoted(node)} follows links to its position {site.when}"
    return Waste(node, problem, "Use an iterator, or an array", site.after(once=site.work.factor))


RULE = Rule("linked-index", "A linked list is read by position", _DOCS, {"at", "set_at", "walk"}, _detect)
