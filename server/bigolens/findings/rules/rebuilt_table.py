"""A loop fills a table from scratch on every pass of another, from items that have hardly changed."""

from bigolens import ir
from bigolens.facts.syntax import free_names, inside, path_of
from bigolens.facts.uses import Use
from bigolens.facts.writes import assigned_in
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site
from bigolens.library import HASHED

_DOCS = """
Each pass starts a new map or set, and fills it from a collection that is the same as before or has only gained an item.

```python
def replies(events):
    settings, answers = [], []
    for event in events:
        settings.append(event)
        latest = {}
        for setting in settings:
            latest[setting.key] = setting.value
        answers.append(latest.get(event.question))
    return answers
```

Keep one table, and add to it as the collection grows. There is no warning where the pass changes or keeps the table, or
where its entries depend on the pass.
"""
_STORES = ("set_at", "put", "add")
_LOOK_UPS = ("contains", "has_key", "at")
_KEEP_ONE = "Keep one table, and add each new item to it"
_ADDITIONS = {"push", "add"}


def _detect(site: Site) -> Waste | None:
    code, filling = site.home, site.work.node
    if not site.is_direct or site.is_recursion:
        return None
    if not isinstance(filling, ir.Loop | ir.ForEach) or isinstance(code.parents.get(filling), ir.Build):
        return _made_at_once(site)
    source, table = _source(code, filling), _table(site, filling)
    if source is None or table is None or site.at_home.varies(source) or not _reads_only_source(site, filling, table):
        return None
    changes = {code.use(one) for one in code.mentions(source, site.at_home.body) if code.changes(one)}
    if not changes <= _ADDITIONS or not _is_only_consulted(code, filling, table):
        return None
    problem = f"This fills {code.quoted(table)} from all of {code.quoted(source)} again {site.when}"
    remedy = _KEEP_ONE if changes else "Fill it once, beforehand"
    after, also = site.after(once=site.work.factor), [filling, *code.definitions(table)]
    return Waste(code.head_of(filling), problem, remedy, after, also=also, about=path_of(table))


def _made_at_once(site: Site) -> Waste | None:
    """By a comprehension or a constructor. Where the collection does not grow, that is plain repeated work."""
    code, passes, work = site.home, site.at_home, site.work.node
    made = code.parents[work] if isinstance(work, ir.ForEach) else work
    source = code.source_of(made)
    if not path_of(source) or passes.varies(source) or (free_names(made) - free_names(source)) & passes.names:
        return None
    changes = {code.use(one) for one in code.mentions(source, passes.body) if code.changes(one)}
    users = code.users(made)
    look_ups = [code.summary.operations.get(one) for one in users]
    if not changes or not changes <= _ADDITIONS or not users:
        return None
    if not all(one is not None and one.name in _LOOK_UPS and one.kind in HASHED for one in look_ups):
        return None
    problem = f"{code.quoted(made)} goes through all of {code.quoted(source)} again {site.when}"
    after = site.after(once=site.work.factor)
    return Waste(made, problem, _KEEP_ONE, after, about=path_of(source))


def _source(code: FunctionCode, loop: ir.Loop | ir.ForEach) -> ir.Node | None:
    if isinstance(loop, ir.ForEach) and code.operation(loop.iterable) != "range":
        source = code.source_of(loop.iterable)
        return source if path_of(source) else None
    head = loop.iterable if isinstance(loop, ir.ForEach) else loop.test
    limits = (one for one in inside(head or loop) if path_of(one) and code.use(one) in ("size", "end"))
    return next(limits, None)


def _table(site: Site, filling: ir.Node) -> ir.Node | None:
    """The one collection that the loop changes, if each pass around it makes that anew."""
    code = site.home
    owners = (one.owner for one in inside(filling) if isinstance(one, ir.Index | ir.Attr))
    changed = [one for one in owners if path_of(one) and code.changes(one)]
    if len({path_of(one) for one in changed}) != 1 or not all(code.use(one) in _STORES for one in changed):
        return None
    made = code.only_definition(changed[0])
    is_new = made in site.at_home.body and made is not None and not site.at_home.varies(*filter(None, [made.value]))
    kinds = {code.summary.operations.get(code.consumer(one) or one, ("", None))[1] for one in changed}
    return changed[0] if is_new and not kinds & {"list", "array", "table"} else None


def _reads_only_source(site: Site, filling: ir.Node, table: ir.Node) -> bool:
    code, nodes = site.home, inside(filling)
    own = assigned_in([filling]) | {path_of(table)}
    leaves = any(isinstance(one, ir.Return | ir.Yield) or (isinstance(one, ir.Jump) and one.breaks) for one in nodes)
    has_effect = any(code.is_statement(one) and not code.operation(one) for one in nodes if isinstance(one, ir.Call))
    others = [one for one in nodes if isinstance(one, ir.Name) and one.id not in own]
    source = _source(code, filling) if isinstance(filling, ir.Loop | ir.ForEach) else None
    reads_changed = any(
        site.at_home.may_change(one, filling) for one in others if not free_names(one) <= free_names(source or one)
    )
    return not (leaves or has_effect or reads_changed or (free_names(filling) - own) & site.at_home.names)


def _is_only_consulted(code: FunctionCode, filling: ir.Node, table: ir.Node) -> bool:
    later = [one for one in code.mentions(table) if one.start >= filling.end]
    return bool(later) and all(code.only_reads(one) or code.use(one) == Use.PASSED for one in later)


RULE = Rule(
    "rebuilt-table",
    "A table is filled from scratch on every pass",
    _DOCS,
    {"each", "counted", "copy", "to_set", "to_map", "copy_to_set", "copy_to_map"},
    _detect,
)
