"""All that has been received so far is scanned again after each piece."""

from bigolens import ir
from bigolens.facts.syntax import inside, last_name, method_call, path_of
from bigolens.facts.uses import Use
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import DOUBTFUL, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
A piece is added to a buffer, and the whole buffer is searched, counted or parsed to see whether the message is
complete. A long message that comes in many pieces is read again for each of them.

```python
class Statements:
    def __init__(self):
        self.pending = ""

    def feed(self, piece: str):
        self.pending += piece
        if self.pending.count("(") > self.pending.count(")"):
            return None
        statement, self.pending = self.pending, ""
        return statement
```

Scan only the new piece, or go on from where the last scan ended.
"""
_SCANS = {"count", "index", "contains", "find_key", "match", "split", "parse"}
_APPENDS = ("append_text", "extend")


def _detect(site: Site) -> Waste | None:
    code, scan = site.code, site.work.node
    call = method_call(scan)
    is_resumed = call is not None and site.work.rule in ("index", "find_key", "count") and len(call.args) > 1
    if not site.is_own or site.is_recursion or site.collection is None or is_resumed or site.operand.kind == "list":
        return None
    behind = _made_from(site, site.collection)
    feed = next((one for one in site.passes.body if _feeds(site, one, behind)), None)
    if feed is None or not _follows_every(site, feed, scan) or not _decides(code, scan):
        return None
    problem = f"{code.quoted(scan)} goes through all that has been gathered {site.when}"
    copies = [one for one in site.passes.body if isinstance(one, ir.Assign) and path_of(one.target) in behind]
    scans = [code.consumer(one) or one for one in site.passes.body if path_of(one) in behind]
    # A split leaves only the unfinished last part in the buffer.
    after, weight = site.after(once=site.work.factor), DOUBTFUL * (site.work.rule == "split")
    return Waste(scan, problem, "Scan only the new piece", after, also=[*copies, *scans], weight=weight)


def _made_from(site: Site, value: ir.Node) -> set[str]:
    """The variables and fields whose text goes into a value."""
    found = [one for one in inside(value) if _holds_text(site.code, one)]
    for place in found:
        made = (one for one in site.code.definitions(place) if one in site.passes.body and isinstance(one, ir.Assign))
        sources = inside(*made)
        found += [one for one in sources if _holds_text(site.code, one) and path_of(one) not in map(path_of, found)]
    return set(map(path_of, found))


def _holds_text(code: FunctionCode, node: ir.Node) -> bool:
    return path_of(node) not in ("", ir.THIS) and code.use(node) != Use.CALLED


def _feeds(site: Site, node: ir.Node, behind: set[str]) -> bool:
    """Whether a statement adds a new piece to a buffer that outlasts the pass."""
    call = method_call(node)
    if call is not None and site.code.operation(node) in _APPENDS:
        return path_of(call.receiver) in behind and _outlasts(site, call.receiver, node)
    if not isinstance(node, ir.Assign) or path_of(node.target) not in behind:
        return False
    if node.op == "+":
        return _outlasts(site, node.target, node) and site.passes.varies(node.value or node)
    if node.op or not isinstance(node.value, ir.Op) or node.value.op != "+":
        return False
    kept = node.value.args[0]
    is_stored_back = any(path_of(node.target) in map(path_of, inside(one)) for one in site.code.definitions(kept))
    return is_stored_back and _outlasts(site, kept, node) and site.passes.varies(*node.value.args[1:])


def _outlasts(site: Site, buffer: ir.Node, feed: ir.Node) -> bool:
    is_state = not site.code.is_local(buffer) or not site.is_across_calls
    return bool(last_name(buffer)) and is_state and not site.passes.is_reset(buffer, feed)


def _follows_every(site: Site, feed: ir.Node, scan: ir.Node) -> bool:
    """Whether no test stands between them, which would have the scan wait for the last piece."""
    code = site.code
    if isinstance(site.loop.node, ir.Loop) and scan in inside(*filter(None, [site.loop.node.test])):
        return True
    statement, block = code.statement_of(scan), code.block_of(feed) or []
    while isinstance(around := code.parents.get(statement), ir.Try):
        statement = around
    if statement not in block or statement.start < feed.start:
        return False
    return not any(isinstance(one, ir.If) for one in block[block.index(feed) : block.index(statement)])


def _decides(code: FunctionCode, scan: ir.Node) -> bool:
    """Whether its result says if the message is complete."""
    if code.operation(scan) in ("split", "parse"):
        return code.operation(scan) == "split" or code.is_within(scan, ir.Try)
    return code.is_tested(scan) or any(isinstance(one, ir.Op | ir.If) for one in code.users(scan))


RULE = Rule("rescanned-buffer", "A buffer is scanned again after each piece", _DOCS, _SCANS, _detect, across_calls=True)
