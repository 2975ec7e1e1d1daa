"""A sequence is consumed by copying what is left of it."""

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import holds, method_call, path_of
from bigolens.facts.uses import Use
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
A slice is a copy. A loop or recursion that goes on with `xs[1:]`, `slice(1)`, `substring(1)` or `[head, ...rest]`
copies the rest of the sequence at every step.

```python
def total(prices: list[int]) -> int:
    return prices[0] + total(prices[1:]) if prices else 0
```

Keep the sequence whole and move an index. There is no warning where each step goes through the rest anyway, as a merge
sort does.
"""
_GO_ON_FROM_INDEX = ("index", "contains", "find_key", "slice", "slice_by_length")


def _detect(site: Site) -> Waste | None:
    code, node = site.code, site.work.node
    source = _source(code, node) if site.is_own else None
    if source is None or not path_of(source) or _is_shared(site, source) or not _takes_its_place(site, source):
        return None
    if not site.is_recursion and (site.is_kept_short(source) or site.passes.is_reset(source, node) or _trims(site)):
        return None
    # What is handed whole to an unknown function, as in a loop of partial writes, has to be made.
    calls = (code.consumer(one) for one in code.mentions(source, site.passes.body) if code.use(one) == Use.ESCAPES)
    if any(isinstance(call, ir.Call) and code.mentions(source, call.args) for call in calls):
        return None
    problem = f"{code.quoted(node)} copies the rest of the sequence {site.when}"
    # With an index, each search and each slice of the head would go on where the last one ended.
    users = [] if site.is_recursion else [code.consumer(one) or one for one in code.mentions(source)]
    also = [user for user in users if code.operation(user) in _GO_ON_FROM_INDEX]
    return Waste(node, problem, "Keep it whole and move an index", site.after(), also=also)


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


def _trims(site: Site) -> bool:
    """Whether the loop does nothing but take some characters off an end of a text."""
    loop = site.loop.node
    return isinstance(loop, ir.Loop) and len(loop.body) == 1 and isinstance(loop.body[0], ir.Assign) and not loop.update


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


RULE = Rule("head-slice", "The rest of a sequence is copied at every step", _DOCS, {"slice", "copy"}, _detect)
