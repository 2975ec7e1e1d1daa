"""A generic algorithm searches a set item by item."""

from bigolens import ir
from bigolens.bounds.algebra import ONE
from bigolens.facts.syntax import last_name
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site
from bigolens.library import HASHED

_DOCS = """
`std::find`, `std::count`, `std::lower_bound` and their like see only a pair of iterators. On a set or a map they step
from item to item, where the member function of the same name uses the tree or the hash.

```cpp
int known(const std::vector<int>& ids, const std::set<int>& seen) {
    int count = 0;
    for (int id : ids) count += std::find(seen.begin(), seen.end(), id) != seen.end();
    return count;
}
```

Call the member function: `seen.find(id)`.
"""


def _detect(site: Site) -> Waste | None:
    node, kind = site.work.node, site.operand.kind
    members = site.home.library.names.own_searches
    member = members.get(last_name(node.callee) or "") if isinstance(node, ir.Call) else None
    if member is None or kind not in HASHED or not site.is_direct:
        return None
    problem = f"{site.home.quoted(node)} steps through {site.label} {site.when}"
    each = site.work.factor.log() if kind.startswith("sorted") else ONE
    return Waste(node, problem, f"Call its own `{member}`", site.after(each))


RULE = Rule(
    "generic-search-on-set",
    "A generic algorithm searches a set item by item",
    _DOCS,
    {"find_place", "find_index", "bisect_range"},
    _detect,
)
