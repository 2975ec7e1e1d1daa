"""A free name or number is sought by trying them all from the first."""

from bigolens import ir
from bigolens.facts.syntax import free_names, inside, items_of, last_name, method_call, path_of
from bigolens.facts.writes import assigned_in
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
To make a name unique, the code tries `name-1`, `name-2` and so on until one is free, and starts from 1 each time. The
n-th use of the same name then takes n tries.

```python
def slugs(titles):
    taken = set()
    for title in titles:
        slug, number = title, 1
        while slug in taken:
            slug = f"{title}-{number}"
            number += 1
        taken.add(slug)
    return taken
```

Remember the next number for each name. There is no warning where the count goes on from a stored one.
"""
_LOOK_UPS = ("contains", "has_key", "at", "index", "count", "find_key", "add")
_ADDITIONS = ("add", "push", "put", "set_at")


def _detect(site: Site) -> Waste | None:
    home, loop = site.home, site.work.node
    if not site.is_direct or not isinstance(loop, ir.Loop | ir.ForEach) or not _only_tries(home, loop):
        return None
    counter = _counter(site, loop)
    if counter is None:
        return None
    candidates = {counter} | {last_name(one.target) for one in _assignments(loop) if counter in free_names(one)}
    for table, key in _look_ups(home, loop):
        is_position = path_of(key) == counter and home.use(table) == "at"
        if (
            free_names(key) & candidates
            and not is_position
            and not site.at_home.varies(table)
            and _gains_the_name(site, table, loop)
        ):
            problem = f"The search for what is free in {home.quoted(table)} starts from the first number {site.when}"
            remedy = "Remember the next number to try"
            return Waste(home.head_of(loop), problem, remedy, site.after(), also=[loop], about=path_of(table))
    return None


def _assignments(loop: ir.Node) -> list[ir.Assign]:
    return [one for one in inside(loop) if isinstance(one, ir.Assign)]


def _only_tries(code: FunctionCode, loop: ir.Loop | ir.ForEach) -> bool:
    """Whether a pass that goes round again only makes the next candidate."""
    exits = [one for one in loop.body if isinstance(one, ir.If) and _ends_search(one)]
    is_conditional = bool(exits) or isinstance(loop, ir.Loop)
    return is_conditional and all(
        one in exits or (type(one) is ir.Assign and code.is_local(one.target)) for one in loop.body
    )


def _ends_search(branch: ir.If) -> bool:
    return any(isinstance(one, ir.Return | ir.Jump) for one in (*branch.then[-1:], *branch.otherwise[-1:]))


def _counter(site: Site, loop: ir.Loop | ir.ForEach) -> str | None:
    """The variable that counts the tries, if it starts from a constant each time."""
    home = site.home
    if isinstance(loop, ir.ForEach):
        counting = loop.iterable
        if not isinstance(counting, ir.Call) or home.operation(counting) not in ("count_up", "range"):
            return None
        start = counting.args[: 1 if home.operation(counting) == "count_up" else -1][:1]
        return path_of(loop.target) if all(map(home.is_fixed, start)) else None
    for step in (one for one in _assignments(loop) if one.op == "+" and home.is_local(one.target)):
        starts = [one for one in home.definitions(step.target) if one not in inside(loop)]
        is_constant = all(isinstance(_value_for(step.target, one), ir.Const) for one in starts)
        if is_constant and site.at_home.is_reset(step.target, step):
            return path_of(step.target)
    return None


def _value_for(variable: ir.Node, definition: ir.Assign | ir.ForEach) -> ir.Node | None:
    if not isinstance(definition, ir.Assign) or definition.value is None:
        return None
    pairs = zip(items_of(definition.target), items_of(definition.value), strict=False)
    return next((value for target, value in pairs if path_of(target) == path_of(variable)), None)


def _look_ups(code: FunctionCode, loop: ir.Loop | ir.ForEach) -> list[tuple[ir.Node, ir.Node]]:
    """Each collection that the loop's tests ask, with the key."""
    tests = [one.test for one in (loop, *loop.body) if isinstance(one, ir.Loop | ir.If) and one.test is not None]
    found = []
    for node in inside(*tests):
        if isinstance(node, ir.Op) and node.op == "in":
            found.append((node.args[1], node.args[0]))
        elif isinstance(node, ir.Index) and code.is_tested(node):
            found.append((node.owner, node.index))
        elif (call := method_call(node)) and len(call.args) == 1 and code.operation(node) in _LOOK_UPS:
            found.append((call.receiver, call.args[0]))
    return found


def _gains_the_name(site: Site, table: ir.Node, loop: ir.Node) -> bool:
    home = site.home
    if any(home.use(one) in _ADDITIONS for one in home.mentions(table, site.at_home.body)):
        return True
    gives_it = any(isinstance(one, ir.Return) and free_names(one) & assigned_in([loop]) for one in home.nodes)
    return gives_it and not home.is_local(table) and home.store.may_grow(home.module, last_name(table) or "", "map")


RULE = Rule(
    "fresh-name",
    "A free name is sought from the first number each time",
    _DOCS,
    {"guess", "counted", "flag", "each", "endless"},
    _detect,
    across_calls=True,
)
