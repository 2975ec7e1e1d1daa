"""A text or list is put together anew around each edit."""

from bigolens import ir
from bigolens.facts.syntax import inside, method_call, path_of
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
`text = text[:start] + new + text[end:]` copies the whole text in order to change a little of it. A loop that makes many
such edits is quadratic.

```python
def censor(text: str, places: list[int]):
    for at in places:
        text = text[:at] + "*" + text[at + 1 :]
    return text
```

Gather the pieces in one pass and join them once, or let the library's `replace` make all the edits.
"""


def _detect(site: Site) -> Waste | None:
    code = site.code
    if not site.is_own or site.is_recursion:
        return None
    edit = code.statement_of(site.work.node)
    if not isinstance(edit, ir.Assign) or edit.op or not isinstance(edit.value, ir.Op) or edit.value.op != "+":
        return None
    pieces = [one for one in inside(edit.value) if _is_piece_of(code, one, edit.target)]
    if len(pieces) != 2 or site.passes.is_reset(edit.target, edit) or not site.passes.varies(*_positions(pieces)):
        return None
    problem = f"This puts all of {code.quoted(edit.target)} together anew {site.when}"
    after = site.after(once=site.work.factor)
    return Waste(edit.value, problem, "Gather the pieces, and join them once", after, about=path_of(edit.target))


def _is_piece_of(code: FunctionCode, node: ir.Node, whole: ir.Node) -> bool:
    call = method_call(node)
    owner = node.owner if isinstance(node, ir.Slice) else call.receiver if call else None
    is_slice = isinstance(node, ir.Slice) or code.operation(node).startswith("slice")
    return is_slice and path_of(owner) == path_of(whole) != ""


def _positions(pieces: list[ir.Node]) -> list[ir.Node]:
    return [part for piece in pieces for part in list(piece.children())[1:]]


RULE = Rule(
    "rebuilt-for-each-edit",
    "A text is put together anew for each edit",
    _DOCS,
    {"slice", "concat"},
    _detect,
    mends_collection=True,
)
