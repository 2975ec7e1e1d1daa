"""A function or class as code that stands alone, for its row in the labels file."""

from bigolens import ir, labels
from bigolens.analysis import Analysis
from bigolens.facts.syntax import holds
from bigolens.workspace.disk import family_of, resolver_of


def excerpt(analysis: Analysis, subject: ir.Function | ir.Class) -> str:
    """The subject and the helpers that it reaches in its file, each inside its class, less all other functions."""
    module = analysis.module
    is_class = isinstance(subject, ir.Class)
    reached = _reached(
        analysis, [each for each in module.functions if each is subject or (is_class and holds(subject, each))]
    )
    lines = module.source.splitlines(keepends=True)

    def lines_of(part: ir.Function | ir.Class | ir.Node) -> set[int]:
        start = min([part.start, *(node.start for node in getattr(part, "decorators", ()))])
        span = analysis.positions.span(start, part.end)
        return set(range(span.line - 1, span.end_line))

    own = set().union(*map(lines_of, reached))
    # A method of an object literal parses only inside its statement.
    holders: list[ir.Class | ir.Node] = [*module.classes, *module.top_level.body]
    around = set().union(
        *(lines_of(part) for part in holders if part is subject or any(holds(part, f) for f in reached))
    )
    others = set().union(*(lines_of(other) for other in module.functions if other not in reached))
    kept = (lines[number].decode(errors="replace") for number in sorted(own | (around - others)))
    code = "\n".join(labels.dedent("".join(line for line in kept if line.strip())))
    return "".join(_imports(module, reached)) + code


def _reached(analysis: Analysis, pending: list[ir.Function]) -> set[ir.Function]:
    reached: set[ir.Function] = set()
    while pending:
        current = pending.pop()
        while current.outer and current.outer is not analysis.module.top_level:
            current = current.outer
        if current.module is analysis.module and current not in reached:
            reached.add(current)
            pending += analysis.summaries[current].callees.values() if current in analysis.summaries else ()
            pending += current.owner.methods.get(ir.CONSTRUCTOR, ()) if current.owner else ()
    return reached


def _imports(module: ir.Module, functions: set[ir.Function]) -> list[str]:
    resolver = resolver_of(family_of(module.language))
    nodes = ir.walk((node for each in functions for node in (*each.decorators, *each.body)), into_functions=True)
    names = {node.id for node in nodes if isinstance(node, ir.Name)} & module.imports.keys()
    return [resolver.import_statement(name, module.imports[name]) for name in sorted(names)]
