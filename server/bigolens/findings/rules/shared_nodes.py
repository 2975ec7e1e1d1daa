"""A graph in which nodes are shared is walked as if it were a tree."""

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size, exponential, of
from bigolens.facts.syntax import holds, inside, path_of
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site
from bigolens.library import MAPS

_DOCS = """
A recursion that follows every link reaches a shared node once for each path to it, and the paths can be exponentially
many. There is a finding only where the code shows that nodes may be shared: they are keys into one map, they are
checked against a set that does not stop the walk, or the walk looks for cycles and forgets each node on its way back.

```python
def add_needed(needs: dict, package, found: set):
    found.add(package)
    for other in needs[package]:
        add_needed(needs, other, found)
```

Return at once from a node that has been walked before. There is no finding for a walk that lists its paths, or for
objects that simply hold their children.
"""
_ADDITIONS = ("add", "put", "set_at", "push")
_TESTS = ("contains", "has_key")
_REMOVALS = ("remove", "discard", "pop", "pop_back", "remove_key")
_SKIP = "Return at once from a node that has been walked before"


def _detect(site: Site) -> Waste | None:
    code = site.code
    if not site.is_recursion or site.loop is not site.work or not site.is_own or not _branches(code):
        return None
    for node in (param.name for param in code.function.params if param.name in site.passes.names):
        found = _unheeded_marks(code, node) or _forgotten_marks(code, node) or _keys_of_one_map(site, node)
        if found is not None:
            evidence, remedy = found
            problem = f"{evidence}, but `{code.function.name}` walks a shared node once for each path to it"
            paths = exponential(2.0, of(Size(Measure.EXTENT, node)))
            return Waste(code.self_calls[0], problem, remedy, None, cost=paths)
    return None


def _branches(code: FunctionCode) -> bool:
    is_in_loop = any(code.is_within(call, ir.ForEach, ir.Loop, ir.Lambda) for call in code.self_calls)
    return is_in_loop and not code.function.is_generator


def _tables(code: FunctionCode, node: str, uses: tuple[str, ...]) -> list[ir.Node]:
    """The mentions of collections in which the node is used as a key, in one of these ways."""
    places = (one for one in code.nodes if path_of(one) not in ("", node) and code.use(one) in uses)
    return [one for one in places if node in map(path_of, (code.consumer(one) or one).children())]


def _guard(code: FunctionCode, node: str) -> tuple[ir.Node, ir.If] | None:
    """The one set in which the function looks the node up, and the branch that does so."""
    tests = [one for one in code.nodes if path_of(one) and code.use(one) in _TESTS]
    asked = [one for one in _tables(code, node, _TESTS) if one in tests]
    branch = code.statement_of(asked[0]) if asked and len(tests) <= 2 else None
    is_only_test = all(path_of(one) == node or one is asked[0] for one in tests) if asked else False
    return (asked[0], branch) if isinstance(branch, ir.If) and is_only_test else None


def _unheeded_marks(code: FunctionCode, node: str) -> tuple[str, str] | None:
    if (guard := _guard(code, node)) is None:
        return None
    marks, branch = guard
    leaves = any(isinstance(one, ir.Return | ir.Jump) for one in inside(branch))
    is_marked = any(path_of(one) == path_of(marks) and holds(branch, one) for one in _tables(code, node, _ADDITIONS))
    if leaves or not is_marked or any(holds(branch, call) for call in code.self_calls):
        return None
    return f"{code.quoted(marks)} shows that nodes are met twice", _SKIP


def _forgotten_marks(code: FunctionCode, node: str) -> tuple[str, str] | None:
    """A search for cycles that knows only the nodes of its own path."""
    if (guard := _guard(code, node)) is None:
        return None
    marks, branch = guard
    is_undone = any(code.use(one) in _REMOVALS for one in code.mentions(marks))
    is_copied = any(code.mentions(marks, inside(*call.args)) and _extends(call) for call in code.self_calls)
    returns = [one for one in code.nodes if isinstance(one, ir.Return) and not one.raises]
    only_answers = all(one.value is None or isinstance(one.value, ir.Const) for one in returns)
    has_other_effect = any(code.has_effect(one) and path_of(one) not in (path_of(marks), node) for one in code.nodes)
    if not (is_undone or is_copied) or not only_answers or has_other_effect or not _reports_cycle(branch):
        return None
    return f"{code.quoted(marks)} holds only the current path", "Keep a second set, of the nodes that are finished"


def _extends(call: ir.Call) -> bool:
    return any(isinstance(one, ir.Op | ir.Literal) for one in call.args)


def _reports_cycle(branch: ir.If) -> bool:
    """A search that merely turns back at a node of its path is backtracking, and needs every path."""
    match branch.then[-1:]:
        case [ir.Return(raises=True) | ir.Return(value=ir.Const(value=True))]:
            return True
    return False


def _keys_of_one_map(site: Site, node: str) -> tuple[str, str] | None:
    code = site.code
    heads = [one for call in code.self_calls for one in code.ancestors(call) if isinstance(one, ir.ForEach | ir.Call)]
    rows = inside(*(one.iterable if isinstance(one, ir.ForEach) else one.callee for one in heads))
    tables = [one for one in _tables(code, node, ("at", "get")) if one in rows and _is_map(code, one)]
    is_guarded = any(
        code.operation(one) in _TESTS and not code.mentions(tables[0], inside(one)) for one in code.nodes if tables
    )
    if not tables or is_guarded or site.passes.varies(tables[0]) or _may_be_a_tree(code, tables[0], node):
        return None
    evidence = f"Two entries of {code.quoted(tables[0])} may lead to the same key"
    if code.is_pure:
        is_asked = not any(map(code.is_statement, code.self_calls))
        return (evidence, "Memoise it") if is_asked else None
    gathered = [one for one in _tables(code, node, ("add",)) if code.is_statement(code.consumer(one) or one)]
    is_set = any(code.summary.operations[code.consumer(one) or one].kind != "list" for one in gathered)
    return (evidence, _SKIP) if is_set else None


def _may_be_a_tree(code: FunctionCode, table: ir.Node, node: str) -> bool:
    """Each call is told its parent, or the function around it has made the map, from who knows what."""
    tells_parent = any(node in map(path_of, call.args) for call in code.self_calls)
    return tells_parent or (isinstance(table, ir.Name) and code.function.is_outer_variable(table.id))


def _is_map(code: FunctionCode, table: ir.Node) -> bool:
    look_up = code.summary.operations.get(code.consumer(table) or table)
    return look_up is not None and look_up.kind in MAPS


RULE = Rule(
    "shared-nodes",
    "A graph with shared nodes is walked as a tree",
    _DOCS,
    {"structural", "marked", "guess", "overlapping", "backtracking"},
    _detect,
)
