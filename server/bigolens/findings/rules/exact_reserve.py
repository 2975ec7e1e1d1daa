"""A vector's capacity is raised by just what the next pass needs."""

from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
`reserve` allocates what it is asked for and no more. Asking for the size plus a little, on every pass, defeats the
doubling that makes `push_back` cheap: each pass moves the whole vector.

```cpp
std::vector<int> doubled(const std::vector<int>& values) {
    std::vector<int> result;
    for (int value : values) {
        result.reserve(result.size() + 1);
        result.push_back(2 * value);
    }
    return result;
}
```

Reserve once before the loop, or not at all. A method that does this to a member, or to a vector that it is handed, has
the same cost over its calls.
"""


def _detect(site: Site) -> Waste | None:
    if not (site.is_direct and site.is_same and site.operand.kind == "list") or (
        site.is_across_calls and not site.is_own
    ):
        return None
    problem = f"{site.home.quoted(site.work.node)} moves all of {site.label} {site.when}"
    return Waste(site.work.node, problem, "Reserve once, or not at all", site.after(once=site.work.factor))


RULE = Rule(
    "exact-reserve", "`reserve` grows a vector a little at a time", _DOCS, {"reserve_more"}, _detect, across_calls=True
)
