"""Which collections a function makes and changes, and whether it is pure."""

from __future__ import annotations

from bigolens import ir
from bigolens.facts.syntax import last_name
from bigolens.findings.code import Code
from bigolens.library import OPERATIONS


def removals_at(code: Code, search: ir.Node) -> list[ir.Node]:
    """The calls that remove the item whose position a search finds."""
    return [user for user in code.users(search) if code.operation(user) in ("splice", "remove_at")]


def own_collection(code: Code, node: ir.Node) -> ir.Assign | None:
    """The definition of a local variable that always holds a collection made right there."""
    definition = code.only_definition(node)
    if definition is None or not code.function.name or isinstance(code.parents.get(definition), ir.Assign):
        return None
    return definition if is_new(code, definition.value) else None


def is_new(code: Code, value: ir.Node | None) -> bool:
    made = ("to_list", "copy", "sort_copy", "split", "slice", "concat", "map", "filter", "generate", "collect")
    is_built = isinstance(value, ir.Literal | ir.Build | ir.New) or code.operation(value) in made
    return is_built or (code.library.copies_values and value is None)


def changes(code: Code, node: ir.Node) -> bool:
    """Whether this use of a collection changes it."""
    use, user = code.use(node), code.consumer(node)
    if use in ("begin", "end") and user is not None:
        return changes(code, user)
    return use in OPERATIONS and OPERATIONS[use].effect not in ("", "prints")


def is_pure(code: Code) -> bool:
    """Whether calling a function again with the same arguments evidently does nothing new."""
    if is_pure not in code.answers:
        code.answers[is_pure] = _has_no_effect(code)
    return bool(code.answers[is_pure])


def _has_no_effect(code: Code) -> bool:
    summary = code.summary
    if summary.prints or summary.reads_input or summary.growths or code.function.is_generator:
        return False
    for node in code.nodes:
        match node:
            case ir.Call() if not code.operation(node) and node not in summary.callees and code.block_of(node):
                return False
            case ir.Assign(target=ir.Name() | ir.Attr() as target) if not code.is_local(target):
                return False
            case ir.Name() | ir.Attr() | ir.Index() if changes(code, node) and not own_collection(code, node):
                return False
            case ir.Call() | ir.Attr() if last_name(node) in ("random", "now", "time"):
                return False
    return True
