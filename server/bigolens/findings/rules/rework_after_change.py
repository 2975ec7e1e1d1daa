"""A collection is sorted, counted or joined again after each small change."""

from bigolens import ir
from bigolens.bounds.algebra import ONE
from bigolens.facts import roles
from bigolens.facts.syntax import free_names, inside, last_name, path_of
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import DOUBTFUL, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
Each pass changes a collection a little, and then sorts, adds up, searches for the extreme of, counts or joins all of
it again. A sum over a prefix or a window that moves by one is the same mistake.

```python
def running_means(values):
    seen, means = [], []
    for value in values:
        seen.append(value)
        means.append(sum(seen) / len(seen))
    return means
```

Update the answer along with the collection: a running total, a heap or a sorted container, or one sort or join after
the loop. There is no warning where each pass goes through the collection anyway, keeps the result whole, or holds the
collection to a constant length.
"""
_KINDS = {
    **dict.fromkeys(("sort", "sort_in_place", "sort_copy", "sort_lazily", "heapify"), "sort"),
    **dict.fromkeys(("sum", "fold"), "sum"),
    **dict.fromkeys(("min", "max", "find_place"), "extreme"),
    **dict.fromkeys(("tally", "copy", "list_keys", "distinct"), "count"),
    **dict.fromkeys(("join", "to_text", "concat_all", "measure"), "join"),
}
_GLANCES = {"is_empty", "at", "peek_end", "slice", "equals", "contains", "index", "truth", "top_counts", "returned"}
_COMBINES = ("concat", "union", "intersect", "subtract")
_ADVICE = {
    "sort": ("sorts", "Keep a heap or a sorted container, or sort once after the loop"),
    "sum": ("adds up", "Keep a running total"),
    "extreme": ("scans", "Keep the best so far, or a heap"),
    "count": ("counts", "Update the counts with each change"),
    "join": ("goes through", "Look only at the new part, and join once after the loop"),
}


def _detect(site: Site) -> Waste | None:
    home, node, kind = site.home, site.work.node, _KINDS[site.work.rule]
    source = home.source_of(site.collection) if site.collection is not None else None
    if site.is_across_calls and not (site.is_own and site.is_changed and _adds_few(home)):
        return None
    if source is None or not site.is_direct or not isinstance(node, ir.Call | ir.New) or not _fits(site, kind):
        return None
    is_window = any(_is_part(home, one) for one in inside(node))
    if site.is_beside_unknown_work or not path_of(source) or not _is_same_work(site, node, source):
        return None
    repeats = _slides if is_window else _changes_a_little
    if not repeats(site, source, kind) or (not is_window and site.is_kept_short(source)):
        return None
    verb, remedy = _ADVICE[kind]
    problem = f"{home.quoted(node)} {verb} {'much' if is_window else 'all'} of {home.quoted(source)} again {site.when}"
    size, weight = site.work.factor, DOUBTFUL * (site.is_across_calls and kind == "join")
    each = size.log() if kind in ("sort", "extreme") else ONE
    also = [user for user in home.users(node) if home.operation(user) and not isinstance(user, ir.Assign)]
    return Waste(node, problem, remedy, site.after(each, size), also=also, weight=weight)


def _adds_few(code: FunctionCode) -> bool:
    """A method that takes in a whole batch has already done what a fix would."""
    return not any(growth.amount.sizes for growth in code.summary.growths)


def _is_same_work(site: Site, call: ir.Call | ir.New, source: ir.Node) -> bool:
    """Whether every pass makes the call, with the same key or callback."""
    keywords = (call.keywords or {}).values() if isinstance(call, ir.Call) else ()
    given = [*keywords, *(one for one in inside(call) if isinstance(one, ir.Lambda | ir.Build))]
    if any(site.home.operation(one) in _COMBINES for one in inside(*given)):
        return False  # A key that is worked out from other collections changes along with them.
    return not free_names(*given) & site.at_home.names - free_names(source) and not site.at_home.is_seldom(call)


def _slides(site: Site, source: ir.Node, kind: str) -> bool:
    return kind in ("sum", "extreme") and not site.at_home.varies(source) and site.at_home.varies(site.work.node)


def _is_part(code: FunctionCode, node: ir.Node) -> bool:
    is_inner_place = isinstance(node, ir.Op) and node.op == "+" and code.operation(node.args[0]) == "begin"
    return is_inner_place or code.operation(node) in ("slice", "sublist")


def _fits(site: Site, kind: str) -> bool:
    """Whether the call is of that kind, and its result could be kept up to date."""
    home, node = site.home, site.work.node
    assert isinstance(node, ir.Call | ir.New)
    rule, called = site.work.rule, last_name(node.callee) if isinstance(node, ir.Call) else node.type.name
    if rule == "find_place":
        return called in roles.EXTREME_PLACE
    if rule == "fold":
        steps = [one for one in inside(*node.args) if isinstance(one, ir.Op) and one.op in ("+", "?:")]
        return bool(steps) or not any(isinstance(one, ir.Lambda) for one in node.args)
    if rule in ("copy", "list_keys"):
        return home.use(node) == "size"
    if rule in ("sort", "sort_in_place", "heapify", "measure") or kind in ("sum", "extreme"):
        return True
    user = home.parents.get(node)
    if isinstance(user, ir.Assign) and isinstance(user.target, ir.Name):
        uses = [one for one in home.mentions(user.target, site.at_home.body) if one is not user.target]
        return path_of(user.target) == path_of(home.source_of(node)) or all(_is_glance(home, one) for one in uses)
    return _is_glance(home, node)


def _is_glance(code: FunctionCode, node: ir.Node) -> bool:
    """Whether a use needs only a small part of a whole new collection."""
    user = code.consumer(node)
    is_key = (isinstance(user, ir.Index) and user.index is node) or (isinstance(user, ir.Call) and node in user.args)
    is_sought = isinstance(user, ir.Op) and user.op == "in" and user.args[0] is node
    return code.use(node) == "size" or (code.use(node) in _GLANCES and not is_key and not is_sought)


def _changes_a_little(site: Site, source: ir.Node, kind: str) -> bool:
    """Whether the collection lives across passes, each of which adds, removes or replaces some items."""
    variation, home = site.at_home, site.home
    uses = home.mentions(source, variation.body)
    rebound = [one for one in home.definitions(source) if one in variation.body]
    is_replaced = not all(isinstance(one, ir.Assign) and len(home.mentions(source, inside(one))) > 1 for one in rebound)
    changes = {home.use(one) for one in uses if home.changes(one)}
    if is_replaced or "clear" in changes or (not rebound and variation.varies(source)):
        return False
    if kind == "join" and not changes <= {"push", "append_text", "extend"}:
        return False
    own = inside(site.work.node)
    if rebound and any(_is_concatenation(home, one) for one in own):
        return True
    return any(home.changes(one) for one in uses if one not in own) or (not site.is_own and site.is_changed)


def _is_concatenation(code: FunctionCode, node: ir.Node) -> bool:
    return isinstance(node, ir.Op) and node.op == "+" and code.operation(node) == "concat"


RULE = Rule(
    "rework-after-change",
    "A collection is gone through again after each small change",
    _DOCS,
    _KINDS.keys(),
    _detect,
    across_calls=True,
)
