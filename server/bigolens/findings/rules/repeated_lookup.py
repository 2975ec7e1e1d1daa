"""A list is searched once for each item."""

from bigolens import ir
from bigolens.bounds.algebra import of, total
from bigolens.facts import roles
from bigolens.facts.syntax import last_name, method_call, path_of
from bigolens.facts.uses import Use
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import ORDINARY, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
`in`, `index`, `count`, `remove`, `contains`, `includes`, `indexOf` and `std::find` go through a list from its start.
Inside a loop, a callback or a comparator they make it quadratic. So do Java's `removeAll`, `retainAll` and
`containsAll` where they search a list.

```python
def unpaid(orders, payments):
    paid = [payment.order_id for payment in payments]
    return [order for order in orders if order.id not in paid]
```

Build a set or a map once. There is no warning for a list of constant size, for a search in text, or where the
collection may be a set already.

**Quick fix:** a set, for a test of membership in a local variable or a parameter. It needs a known list that nothing
else can change meanwhile, and items that hash as they compare: numbers, text and tuples of them, or any value in
JavaScript. Where the list may be null, the set allows for that.
"""
_REMEDIES = {
    "contains": "Look in a set that is built once",
    "contains_value": "Keep a set of the values beside the map",
    "index": "Look in a map from item to position that is built once",
    "count": "Count all the items once, into a map",
    "remove": "Collect what is to go in a set, and filter once",
}
_STEPS = {*_REMEDIES, "remove_at", "find_place", "find_index", "remove_if", "contains_all", "remove_listed"}
_SEQUENCES = ("list", "array", "tuple", "deque", "linked", "heap", "iterator")


def _detect(site: Site) -> Waste | None:
    work, home = site.work, site.home
    if work.rule in ("contains_all", "remove_listed"):
        return _bulk(site)
    search = _search(site)
    if search is None or not (site.is_direct and site.is_steady and _is_scanned(site, search)):
        return None
    if (site.is_across_calls and not _keeps_up_state(site)) or _seeks_one_constant(site):
        return None
    if site.is_changed and site.collection is not None and site.is_kept_short(site.collection):
        return None
    is_method = site.loop.node is work.node
    problem = f"{home.quoted(work.node)} scans {site.label}" + (" for each item" if is_method else f" {site.when}")
    removals = home.removals_at(work.node)
    remedy = _REMEDIES["remove" if removals else search]
    if site.operand.kind == "heap" and search == "remove":
        remedy = "Mark the item as removed, and skip it when it comes to the top"
    elif site.is_changed and search in ("contains", "index") and not removals and _is_only_tested(site):
        remedy = "Keep its items in a set as well"
    elif search == "index" and _is_only_tested(site):
        remedy = _REMEDIES["contains"]
    elif site.is_across_calls:
        remedy = "Keep the items in an ordered set or map"
    weight = ORDINARY if site.is_across_calls and site.operand.kind != "heap" else 0
    fix = (lambda fixes: fixes.look_in_set(site)) if search == "contains" and not removals else None
    return Waste(work.node, problem, remedy, site.after(once=work.factor), fix, also=removals, weight=weight)


def _seeks_one_constant(site: Site) -> bool:
    """`while 0 in xs` goes round once for each such item, and there are as a rule few."""
    return isinstance(_key(site), ir.Const) and isinstance(site.loop.node, ir.Loop) and site.work.rule != "remove"


def _is_only_tested(site: Site) -> bool:
    """Whether the search only asks if the item is there, as `indexOf(x) < 0` does."""
    return site.work.rule == "contains" or site.home.use(site.work.node) == Use.COMPARED


def _keeps_up_state(site: Site) -> bool:
    """Whether a method adds to the very list that it searches, or takes an item out of a heap."""
    if site.operand.kind == "heap":
        return site.work.rule.startswith("remove")
    uses = site.home.mentions(site.collection) if site.collection is not None else ()
    return site.is_own and any(site.home.use(one) in ("push", "push_front") for one in uses)


def _search(site: Site) -> str | None:
    """Which of the searches for one value the work is."""
    node, rule, library = site.work.node, site.work.rule, site.home.library
    if library.removes_item_or_position and rule.startswith("remove") and rule != "remove_if":
        return "remove" if _removes_item(site) else None
    if rule in _REMEDIES:
        is_resumed = (
            rule == "index" and (call := method_call(node)) and len(call.args) > 1 and node is not site.loop.node
        )
        return None if is_resumed else rule
    if not isinstance(node, ir.Call) or rule == "remove_at":
        return None
    return library.names.range_searches.get(last_name(node.callee) or "")


def _removes_item(site: Site) -> bool:
    node, home = site.work.node, site.home
    if node is site.loop.node or site.operand.kind in ("heap", "deque"):
        return True
    if not isinstance(node, ir.Call) or not node.args:
        return False
    given, written = node.args[0], home.types.of(node.args[0])
    is_object = isinstance(given, ir.Call) or (written is not None and written.name[0].isupper())
    return is_object and home.operation(given) not in ("size", "index")


def _is_scanned(site: Site, search: str) -> bool:
    """Whether the collection is surely one that is searched item by item."""
    kind, home, searched = site.operand.kind, site.home, site.collection
    if search == "contains_value":
        return True
    is_doubtful = not site.operand.kind_is_certain and not home.library.iterators_are_positions
    if kind == "string" or (is_doubtful and _may_be_text(site)):
        return _seeks_character(site)
    if (written := home.types.of(searched)) is not None and written.name in roles.ANY_COLLECTION_TYPES:
        return home.is_own_collection(searched or site.work.node)
    if site.operand.kind_is_certain and not _is_known_by_default(site, written):
        return kind in _SEQUENCES and (kind != "iterator" or search == "contains")
    if kind not in (*_SEQUENCES, None) or searched is None or isinstance(searched, ir.Index):
        return False
    return search in home.library.searches_only_in_sequences or _is_used_as_sequence(home, searched)


def _is_used_as_sequence(code: FunctionCode, collection: ir.Node) -> bool:
    definition = code.only_definition(collection)
    is_sliced = isinstance(definition.value if definition else collection, ir.Slice)
    calls = (method_call(code.consumer(one)) for one in code.mentions(collection))
    return is_sliced or any(call and call.name in roles.APPEND_TO_SEQUENCE for call in calls)


def _is_known_by_default(site: Site, written: ir.Type | None) -> bool:
    """An empty default, of a parameter or of a look-up, says nothing of what is there otherwise."""
    home = site.home
    if not home.library.empty_default_says_nothing or (written and home.library.types.get(written.name)):
        return False
    param, definition = home.parameter(site.collection), home.only_definition(site.collection or site.work.node)
    if param is not None and param.default is not None:
        return not home.definitions(site.work.subject or param.default)
    return definition is not None and isinstance(definition.value, ir.Index) and site.work.rule == "remove"


def _key(site: Site) -> ir.Node | None:
    match site.work.node:
        case ir.Op(args=[key, _]) | ir.Call(args=[*_, key]):
            return key
    return None


def _may_be_text(site: Site) -> bool:
    key, test = _key(site), site.home.parents.get(site.work.node)
    match test:
        case ir.Op(op="==" | "!=", args=[_, ir.Const(value=0)]) if site.work.rule == "index":
            return True  # It asks for a prefix.
    return (isinstance(key, ir.Op) and key.op in ("format", "+")) or isinstance(key, ir.Const)


def _seeks_character(site: Site) -> bool:
    """A set can stand in for a search of one character, but not for a search of a word."""
    home, key = site.home, _key(site)
    definition = home.only_definition(key) if key is not None else None
    match definition.value if definition else key:
        case ir.Index(owner=source):
            sources = [source]
        case ir.Call(callee=ir.Attr(owner=source, name=method)) if method in roles.CHARACTER_AT:
            sources = [source]
        case ir.Name() as name:
            sources = [one.iterable for one in home.definitions(name) if isinstance(one, ir.ForEach)]
            if (written := home.types.of(name)) is not None and written.name == "char":
                return True
        case _:
            return False
    texts = [home.types.of(one) for one in sources]
    is_text = any(one is not None and home.library.types.get(one.name) == "string" for one in texts)
    # A text that is merely asked for the characters of another is as a rule a short alphabet.
    return (is_text and site.work.rule == "count") or any(
        path_of(one) == path_of(site.collection) != "" for one in sources
    )


def _bulk(site: Site) -> Waste | None:
    call, work = method_call(site.work.node), site.work
    if call is None or not call.args or work.factor.growth.degree < 2 or not site.home.library.bulk_methods_search:
        return None
    searched = call.receiver if work.rule == "contains_all" else call.args[0]
    written = site.home.types.of(searched)
    may_be_set = written is not None and written.name in roles.ANY_COLLECTION_TYPES
    if may_be_set or (searched is call.receiver and site.operand.kind not in _SEQUENCES):
        return None
    problem = f"`{call.name}` scans the list {site.home.quoted(searched)} once for each item"
    after = total(map(of, site.charge.bound.sizes))
    return Waste(
        work.node, problem, "Copy it into a set first", after, lambda fixes: fixes.copy_into_set(site, searched)
    )


RULE = Rule(
    "repeated-lookup",
    "A list is searched once for each item",
    _DOCS,
    _STEPS,
    _detect,
    mends_collection=True,
    across_calls=True,
)
