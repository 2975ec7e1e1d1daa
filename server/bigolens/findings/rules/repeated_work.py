"""A loop works out the same value on every pass."""

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import arguments, free_names, inside, last_name, method_call
from bigolens.facts.uses import Use
from bigolens.facts.writes import assigned_in
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import DOUBTFUL, Rule, Waste
from bigolens.findings.sites import Site
from bigolens.findings.variation import Variation
from bigolens.library import COLLECTIONS

_DOCS = """
Something that goes through a whole collection, such as `sum`, `max`, `strlen`, a sort, a conversion or a helper, stands
in a loop that changes nothing that it reads.

```python
def shares(amounts):
    return [amount / sum(amounts) for amount in amounts]
```

Work it out once, before the loop. There is no warning for a copy that the pass changes or keeps, for a call whose
result is not used, or for one that is not known to be pure.
"""
_VALUES = {
    *("sum", "min", "max", "measure", "fold", "size", "is_empty", "at", "peek_end", "contains", "has_key", "index"),
    *("count", "find", "find_index", "find_place", "find_key", "test_each", "test_text", "scan", "bisect"),
}
"""The operations that give one value, which no pass can change for the next."""
_COPIES = {
    *("sort_copy", "sort_lazily", "copy", "to_list", "to_array", "tally", "collect", "distinct", "spread", "map"),
    *("filter", "filter_lazily", "flat_map", "generate", "list_keys", "list_values", "list_entries", "split", "join"),
    *("union", "concat", "slice", "heap_select", "top_counts"),
}
_GONE_THROUGH = (Use.EACH, "test_each", "for_each", "map", "filter", "fold", "find", "find_index")
_SORTS = ("sort", "sort_in_place")
_STEPS = {*_VALUES, *_COPIES, *_SORTS, "each", "counted", "links", "for_each"} - {"at", "peek_end"}
_EXPRESSIONS = (ir.Call, ir.New, ir.Op, ir.Attr, ir.Index, ir.Slice, ir.Build, ir.Literal)


def _detect(site: Site) -> Waste | None:
    if site.is_changed and site.work.rule not in (*_SORTS, "measure"):
        return None
    if site.is_recursion and not site.is_own:
        return None
    is_search = site.work.rule in ("contains", "index", "count", "find_key", "test_text")
    if (is_search and site.operand.kind in (None, "string")) or _splits_at_first(site):
        return None
    candidates = [(site.passes, site.anchor)]
    if not site.is_own and site.is_direct and not site.is_beside_unknown_work:
        # A pure call whose result goes unused is being timed.
        is_timed = site.code.is_statement(site.anchor) and site.home.is_pure
        candidates += [] if is_timed else [(site.contents_at_home, site.work.node)]
    for variation, node in candidates:
        whole = _unchanging(site, variation, node)
        if whole is None or not _is_known_pure(variation.code, whole):
            continue
        if not variation.is_seldom(whole) and not site.passes.is_seldom(site.anchor):
            return _waste(site, variation, whole)
    return None


def _splits_at_first(site: Site) -> bool:
    """Such a call reads only up to its separator, which is as a rule near."""
    call = method_call(site.work.node)
    return call is not None and call.name in roles.SPLIT_ONCE


def _is_known_pure(code: FunctionCode, whole: ir.Node) -> bool:
    """Only then is one run as good as many."""
    nodes = inside(whole)
    helpers = (code.other(code.callees[one]) for one in nodes if one in code.callees and code.callees[one].name)
    calls = (one for one in nodes if isinstance(one, ir.Call))
    return all(map(code.is_known_call, calls)) and all(helper.is_known_pure for helper in helpers)


def _waste(site: Site, variation: Variation, whole: ir.Node) -> Waste:
    code = variation.code
    what = code.quoted(whole)
    if isinstance(whole, ir.Loop | ir.ForEach):
        # For a helper's loop, it is the call that is marked.
        what = "This loop" if code is site.code else f"The loop in `{code.function.name}`"
    after = site.after(once=next(step.factor for step in site.charge.steps[site.depth + 1 :] if step.factor.sizes))
    copies = [one for one in code.definitions(site.collection or whole) if one in variation.body and site.is_own]
    # Before the loop it would always be paid for, so it may have been put in its branch on purpose.
    weight = DOUBTFUL // 2 * site.is_conditional
    problem, remedy = f"{what} gives the same result {site.when}", "Work it out once, beforehand"
    return Waste(
        whole,
        problem,
        remedy,
        after,
        is_own=code is site.code,
        also=copies,
        about=what,
        counts_logs=True,
        weight=weight,
    )


def _unchanging(site: Site, variation: Variation, node: ir.Node) -> ir.Node | None:
    """The largest expression or loop around the work that could move out of the loop."""
    code = variation.code
    if node is site.loop.node:
        return None
    if code.operation(node) in _SORTS and isinstance(node, ir.Call):
        return node if _sorts_alike(site, variation, node) else None
    if code.operation(node) == "measure" and site.collection is not None and not variation.varies(node):
        return node if all(_keeps_length(code, one) for one in code.mentions(site.collection, variation.body)) else None
    if isinstance(node, ir.Loop | ir.ForEach):
        build = next((one for one in code.ancestors(node, site.loop.node) if isinstance(one, ir.Build)), None)
        if build is None:
            return node if _is_closed_loop(variation, node) else None
        node = build
    return _unchanging_expression(site, variation, node)


def _sorts_alike(site: Site, variation: Variation, sort: ir.Call) -> bool:
    parts = [*arguments(sort), site.collection or sort]
    return not variation.varies(*parts) and not any(variation.may_change(one, sort) for one in parts)


def _unchanging_expression(site: Site, variation: Variation, node: ir.Node) -> ir.Node | None:
    code = variation.code
    chain: list[ir.Node] = []
    user: ir.Node | None = node
    while isinstance(user, _EXPRESSIONS) and user is not site.loop.node and not variation.varies(user):
        if variation.may_change(user):
            break
        chain.append(user)
        user = code.consumer(user)
    costly = [one for one in chain if one is node or code.operation(one) in _VALUES or code.operation(one) in _COPIES]
    if not chain or code.is_statement(chain[-1]):
        return None
    if code.use(costly[-1]) in _GONE_THROUGH and not code.operation(costly[-1]).startswith("sort"):
        return None
    return costly[-1] if any(_is_value(code, one) for one in chain) or _is_only_read(code, costly[-1]) else None


def _keeps_length(code: FunctionCode, text: ir.Node) -> bool:
    """Whether this use of a C string reads it, or changes one character to another."""
    store = code.parents.get(code.consumer(text) or text)
    if code.use(text) != "set_at" or not isinstance(store, ir.Assign):
        return code.only_reads(text)
    stored = store.value
    return bool(store.op or (stored.value if isinstance(stored, ir.Const) else not isinstance(stored, ir.Index)))


def _is_value(code: FunctionCode, node: ir.Node) -> bool:
    callee = code.callees.get(node)
    if callee is None or not callee.name:
        return code.operation(node) in _VALUES
    result = code.other(callee).summary.result
    return result is None or result.kind not in (*COLLECTIONS, "object")


def _is_only_read(code: FunctionCode, node: ir.Node) -> bool:
    """Whether one copy could serve all passes: none changes it, keeps it or writes it out."""
    user = code.parents.get(node)
    uses = [node]
    if isinstance(user, ir.Assign) and code.only_definition(user.target) is user:
        uses = [one for one in code.mentions(user.target) if one is not user.target]
    is_written_out = any(code.use(one) in ("print", "concat", "spread") for one in uses)
    return bool(uses) and not is_written_out and all(map(code.only_reads, uses))


def _is_closed_loop(variation: Variation, loop: ir.Loop | ir.ForEach) -> bool:
    """Whether an inner loop only works out some variables, each of which starts the same on every pass."""
    nodes = inside(loop)
    written = assigned_in([loop])
    declared = {last_name(one.target) for one in nodes if isinstance(one, ir.Assign) and one.type is not None}
    bound = free_names(*(one.target for one in nodes if isinstance(one, ir.ForEach)))
    counters = assigned_in(loop.update) if isinstance(loop, ir.Loop) else set()
    results = written - declared - bound - counters
    if isinstance(loop, ir.ForEach) and free_names(loop.iterable) & bound:
        return False
    if not results or not results | counters <= _reset_before(variation, loop):
        return False
    if (free_names(loop) - written) & variation.names or any(_does_more(variation, loop, one) for one in nodes):
        return False
    return not _reads_what_changes(variation, loop, written)


def _reset_before(variation: Variation, loop: ir.Node) -> set[str | None]:
    """The variables that the loop's own block first sets to the same value on every pass."""
    block = variation.code.block_of(loop) or [loop]
    starts = [one for one in block[: block.index(loop)] if isinstance(one, ir.Assign) and not one.op]
    return {last_name(one.target) for one in starts if one.value is not None and not variation.varies(one.value)}


def _does_more(variation: Variation, loop: ir.Node, node: ir.Node) -> bool:
    """Than work out variables."""
    is_call = isinstance(node, ir.Call) and not variation.is_repeatable(node, free_names(loop))
    is_store = isinstance(node, ir.Assign) and not isinstance(node.target, ir.Name)
    leaves = isinstance(node, ir.Return | ir.Yield | ir.Opaque)
    return is_call or is_store or leaves or variation.code.operation(node) == "print"


def _reads_what_changes(variation: Variation, loop: ir.Node, written: set[str]) -> bool:
    nodes = inside(loop)
    read = [one for one in nodes if isinstance(one, ir.Name | ir.Attr) and not free_names(one) & written]
    fields = [one for one in nodes if isinstance(one, ir.Attr) and variation.is_written_field(one)]
    return bool(fields) or any(variation.may_change(one, loop) for one in read)


RULE = Rule("repeated-work", "The same value is worked out on every pass", _DOCS, _STEPS, _detect)
