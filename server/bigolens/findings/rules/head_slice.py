"""A sequence is consumed by copying what is left of it."""

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import holds, is_own_field, method_call, path_of
from bigolens.facts.uses import Use
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import DOUBTFUL, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
A slice is a copy. A loop or recursion that goes on with `xs[1:]`, `slice(1)`, `substring(1)` or `[head, ...rest]`
copies the rest of the sequence at every step.

```python
def total(prices: list[int]) -> int:
    return prices[0] + total(prices[1:]) if prices else 0
```

So does `text[at:].startswith(word)`, and a method that cuts the front off a field.

Keep the sequence whole and move an index. There is no warning where each step goes through the rest anyway, as a merge
sort does.
"""
_READ_FROM_START = ("equals", "match", "index", "find_key")
_GO_ON_FROM_INDEX = ("index", "contains", "find_key", "slice", "slice_by_length")


def _detect(site: Site) -> Waste | None:
    code, node = site.code, site.work.node
    source = _source(code, node) if site.is_own else None
    if source is None or not path_of(source) or _is_shared(site, source):
        return None
    if site.loop.rule == "divide" and len(code.self_calls) > 1:
        return None
    if not _takes_its_place(site, source):
        return _look_at_the_rest(site, source)
    if not site.is_recursion and (site.is_kept_short(source) or site.passes.is_reset(source, node) or site.only_trims):
        return None
    cuts_the_end = isinstance(node, ir.Slice) and node.lower is None and not site.is_recursion
    if cuts_the_end and site.is_across_calls:
        return None
    # What is handed whole to an unknown function, as in a loop of partial writes, has to be made.
    calls = (code.consumer(one) for one in code.mentions(source, site.passes.body) if code.use(one) == Use.ESCAPES)
    if any(isinstance(call, ir.Call) and code.mentions(source, call.args) for call in calls):
        return None
    problem = f"{code.quoted(node)} copies the rest of the sequence {site.when}"
    # With an index, each search and each slice of the head would go on where the last one ended.
    users = [] if site.is_recursion else [code.consumer(one) or one for one in code.mentions(source)]
    also = [user for user in users if code.operation(user) in _GO_ON_FROM_INDEX]
    weight = 2 * DOUBTFUL * cuts_the_end
    return Waste(node, problem, "Keep it whole and move an index", site.after(), also=also, weight=weight)


def _look_at_the_rest(site: Site, source: ir.Node) -> Waste | None:
    """`text[at:].startswith(word)` copies all that follows in order to read a little of it."""
    code, node = site.code, site.work.node
    call = method_call(node)
    start = node.lower if isinstance(node, ir.Slice) and node.upper is None else None
    start = call.args[0] if call is not None and len(call.args) == 1 else start
    if start is None or not site.is_same or site.operand.kind != "string":
        return None
    is_moving = is_own_field(start) if site.is_across_calls else site.passes.varies(start)
    if not is_moving or not all(code.operation(user) in _READ_FROM_START for user in code.users(node) or [node]):
        return None
    problem = f"{code.quoted(node)} copies the rest of {code.quoted(source)} {site.when}"
    remedy = "Give the position to the search or comparison"
    return Waste(node, problem, remedy, site.after(), also=code.users(node))


def _is_shared(site: Site, source: ir.Node) -> bool:
    """Whether a slice is a view, and copies nothing."""
    written = site.code.types.of(source)
    is_shared_text = site.operand.kind == "string" and site.code.library.slices_share_text
    return is_shared_text or (written is not None and written.name in roles.VIEW_TYPES)


def _takes_its_place(site: Site, source: ir.Node) -> bool:
    """Whether the next step goes on with the copy, perhaps under another name in between."""
    code, node = site.code, site.work.node
    copy = node.value if isinstance(node, ir.Spread) else node
    user = code.parents.get(copy)
    named = user.target if isinstance(user, ir.Assign) and user.value is copy else copy
    match user and code.parents.get(user):
        case ir.Assign(target=ir.Literal(items=names), value=ir.Literal(items=values)) if copy in values:
            named = dict(zip(values, names, strict=False)).get(copy, copy)
    versions = [copy, *code.mentions(named)] if code.is_local(named) else [copy]
    versions = [one for one in versions if site.is_recursion or code.parents.get(one) not in code.self_calls]
    return path_of(named) == path_of(source) or any(_replaces(code, one, source) for one in versions)


def _source(code: FunctionCode, node: ir.Node) -> ir.Node | None:
    match node:
        case ir.Slice(owner=owner, step=None):
            return owner
        case ir.Spread():
            return next((one.value for one in code.ancestors(node) if isinstance(one, ir.Assign)), None)
        case ir.Call(callee=ir.Attr(name=name), args=[first, *_]) if name in roles.COPY_RANGE:
            return first
    call = method_call(node)
    return call.receiver if call and call.args and code.operation(node).startswith("slice") else None


def _replaces(code: FunctionCode, version: ir.Node, source: ir.Node) -> bool:
    """Whether the copy stands for the sequence in the next step."""
    user = code.parents.get(version)
    if isinstance(user, ir.Assign):
        return user.value is version and path_of(user.target) == path_of(source)
    if not isinstance(user, ir.Call) or user not in code.self_calls:
        return False
    pairs = zip(code.function.params, user.args, strict=False)
    return any(param.name == path_of(source) and holds(arg, version) for param, arg in pairs)


RULE = Rule(
    "head-slice", "The rest of a sequence is copied at every step", _DOCS, {"slice", "copy"}, _detect, across_calls=True
)
