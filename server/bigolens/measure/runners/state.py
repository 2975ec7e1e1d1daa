"""Whether a call may leave something behind that makes the next one cheaper."""

from bigolens import ir
from bigolens.facts.syntax import last_name
from bigolens.library import library_for
from bigolens.measure.subject import Subject


def keeps_state(subject: Subject) -> bool:
    """It stores into a global or static table, and nothing that it runs replaces or clears that table."""
    module, library = subject.module, library_for(subject.module.language)
    tables = {name for name, found in module.definitions.items() if isinstance(found, ir.Variable)}
    tables |= {name for owner in module.classes for name, field in owner.fields.items() if field.is_static}
    stored: set[str | None] = set()
    renewed: set[str | None] = set()
    for function in subject.reached():
        shared = tables - function.locals
        for node in ir.walk(function.body, into_functions=True):
            match node:
                case ir.Assign(target=ir.Index(owner=table)):
                    stored |= {_root(table)} & shared
                case ir.Assign(target=target, op=None) if _is_static_local(node, module):
                    shared.add(last_name(target) or "")
                case ir.Assign(target=target, op=None):
                    renewed.add(last_name(target))
                case ir.Call(callee=ir.Attr(owner=table, name=name)) if name in library.adders:
                    stored |= {_root(table)} & shared
                case ir.Call(callee=callee, args=arguments) if last_name(callee) in (
                    "clear",
                    "fill",
                    "memset",
                    "assign",
                ):
                    renewed.update(map(_root, [*callee.children(), *arguments[:1]]))
    return bool(stored - renewed)


def _root(node: ir.Node) -> str | None:
    while isinstance(node, ir.Index):
        node = node.owner
    return last_name(node)


def _is_static_local(declaration: ir.Assign, module: ir.Module) -> bool:
    line_start = module.source.rfind(b"\n", 0, declaration.start) + 1
    return b"static " in module.source[line_start : declaration.target.start]
