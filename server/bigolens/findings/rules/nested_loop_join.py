"""An inner loop or a `find` goes through a collection for the items that equal a key."""

from typing import NamedTuple

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.syntax import COMPARISONS, free_names, inside, last_name, method_call, path_of
from bigolens.facts.uses import Use
from bigolens.facts.writes import assigned_in
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import DOUBTFUL, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
For each item, the code goes through a whole collection to find those with an equal key. The search may be an inner
loop, a comprehension, a helper, or `find`, `filter`, `some`, `anyMatch` or `std::find_if`.

```javascript
function withAuthors(posts, authors) {
  return posts.map((post) => ({ post, author: authors.find((author) => author.id === post.authorId) }));
}
```

Index the collection by that key once, in a map. A key that is sought in each row of a table needs a map from the key
to its rows. There is no finding where the inner loop does anything for the items that do not match, or where it
matches by anything but equality.
"""
_SEARCHES = ("find", "find_index", "find_place", "test_each", "filter", "filter_lazily", "remove_if", "for_each")


class _Search(NamedTuple):
    items: set[str]
    """The names for the inner item."""
    test: ir.Node
    on_match: list[ir.Node]


def _detect(site: Site) -> Waste | None:
    home, scan = site.home, site.work.node
    if site.is_across_calls and not site.is_changed:
        return None
    if not site.is_direct or site.operand.kind == "string" or (found := _parts(site)) is None:
        return None
    items, test, on_match = found
    if _is_other_algorithm(site, items, test, on_match):
        return None
    matched = _matched(site, test, items, assigned_in(on_match))
    source = matched and _scanned(site, matched, items)
    if matched is None or source is None or _is_text(home, source) or home.is_constant(source):
        return None
    if not ((site.is_same and site.operand.kind != "range") or _is_steady(site, source)):
        return None
    also = [*home.removals_at(scan), *_work_on_matches(home, scan, on_match)]
    problem = f"This goes through {home.quoted(home.source_of(source))} {site.when} to match {home.quoted(matched)}"
    after, weight = site.after(once=site.work.factor), DOUBTFUL * site.is_across_calls
    return Waste(home.head_of(scan), problem, "Index it by that key once, in a map", after, also=also, weight=weight)


def _is_other_algorithm(site: Site, items: set[str], test: ir.Node, on_match: list[ir.Node]) -> bool:
    """Extending a match, filling a table of all pairs, or reading another row for each key."""
    for one in inside(*on_match):
        is_cell = isinstance(one, ir.Index) and isinstance(one.owner, ir.Index)
        if isinstance(one, ir.Loop) or (is_cell and site.home.use(one) == Use.ASSIGNED):
            return True
    rows = [one.owner for one in inside(test) if isinstance(one, ir.Index) and free_names(one.index) & items]
    return any(isinstance(row, ir.Index) and free_names(row) & site.at_home.names - items for row in rows)


def _scanned(site: Site, matched: ir.Node, items: set[str]) -> ir.Node | None:
    scan = site.work.node
    if isinstance(scan, ir.Loop) or (isinstance(scan, ir.ForEach) and site.operand.kind == "range"):
        return _indexed(site.home, [matched, *inside(*scan.body)], items)
    return scan.iterable if isinstance(scan, ir.ForEach) else site.collection


def _work_on_matches(code: FunctionCode, scan: ir.Node, on_match: list[ir.Node]) -> list[ir.Node]:
    """The search, and what goes through its matches. The analysis takes every item to match every key."""
    whole = _whole(code, scan)
    user = code.parents.get(whole)
    lists = [one for one in inside(*on_match) if code.use(one) == "push" and code.is_local(one)]
    lists += [user.target] if isinstance(user, ir.Assign) else []
    users = [code.consumer(use) for name in lists if code.is_local(name) for use in code.mentions(name)]
    return [whole, *(_whole(code, one) for one in users if one is not None)]


def _parts(site: Site) -> _Search | None:
    home, scan = site.home, site.work.node
    if isinstance(scan, ir.ForEach):
        items, body = free_names(scan.target), scan.body
    elif isinstance(scan, ir.Loop):
        items, body = _counters(scan, None), scan.body if scan.update else scan.body[:-1]
    elif isinstance(scan, ir.Call) and (callback := _callback(home, scan)) is not None:
        items, body = {param.name for param in callback.params[:1]}, callback.body
    else:
        return None
    while body[1:] and (_only_names_a_value(home, body[0]) or _only_checks(home, body[0], items, site)):
        if isinstance(first := body[0], ir.Assign) and free_names(first) & items:
            items |= free_names(first.target)
        body = body[1:]
    return _split_at_test(site, items, body)


def _only_checks(code: FunctionCode, statement: ir.Node, items: set[str], site: Site) -> bool:
    """Whether it validates or skips the item, whatever the key is."""
    names = free_names(statement)
    if not names & items or names & site.at_home.names - items:
        return False
    match statement:
        case ir.If(then=[ir.Jump(breaks=False) | ir.Return(raises=True)], otherwise=[]):
            return True
        case ir.Call(args=[_, *_]) if helper := code.callees.get(statement):
            return code.other(helper).is_pure
    return isinstance(statement, ir.Call) and last_name(statement.callee) in roles.CHECKS


def _only_names_a_value(code: FunctionCode, statement: ir.Node) -> bool:
    if not isinstance(statement, ir.Assign) or statement.value is None or statement.op:
        return False
    helpers = [code.callees[one] for one in inside(statement) if one in code.callees]
    is_store = isinstance(statement.target, ir.Index | ir.Attr)
    return not is_store and all(code.other(one).is_pure for one in helpers if one.name)


def _split_at_test(site: Site, items: set[str], body: list[ir.Node]) -> _Search | None:
    match body:
        case [ir.Call(callee=ir.Attr(owner=row), args=[key]) as removal, *rest] if _only_follows_up(
            site, removal, rest
        ):
            return _Search(items, ir.Op(removal.start, removal.end, "in", [key, row]), body)
        case [ir.If(test=test, then=[ir.Jump(breaks=False) | ir.Return(value=None)], otherwise=[]), _, *_]:
            return _Search(items, ir.Op(test.start, test.end, "not", [test]), body[1:])
        case [ir.If(test=test, then=then, otherwise=[])]:
            while len(then) == 1 and isinstance(inner := then[0], ir.If) and not inner.otherwise:
                test, then = ir.Op(test.start, test.end, "and", [test, inner.test]), inner.then
            return _Search(items, test, then)
        case [ir.Return(value=ir.Node() as test) | ir.Yield(value=ir.Node() as test)] if _wants_matches(site):
            return _Search(items, ir.Op(test.start, test.end, "not", [test]) if _wants_others(site) else test, [])
    return None


def _only_follows_up(site: Site, removal: ir.Call, rest: list[ir.Node]) -> bool:
    """Whether a key is struck from each row, and the rest only asks if that has emptied the row."""
    row = free_names(removal.callee)
    asks_row = all(isinstance(one, ir.If) and not one.otherwise and free_names(one.test) & row for one in rest)
    return site.home.operation(removal) == "discard" and asks_row


def _callback(code: FunctionCode, call: ir.Call) -> ir.Function | None:
    return next((one.function for one in call.args if isinstance(one, ir.Lambda)), None)


def _wants_matches(site: Site) -> bool:
    """A list of truth values has one for every pair; a search or a count needs only the matches."""
    build = site.home.parents.get(site.work.node)
    return not isinstance(build, ir.Build) or site.home.use(build) in ("test_each", "sum")


def _wants_others(site: Site) -> bool:
    """`every(other => other.id !== id)` looks for a match too, and so does filtering one out of a list."""
    home, scan = site.home, site.work.node
    call = _whole(home, scan)
    if isinstance(call, ir.Call) and last_name(call.callee) in roles.EVERY:
        return True
    user = home.parents.get(scan)
    return isinstance(user, ir.Assign) and path_of(user.target) == path_of(site.collection) != ""


def _matched(site: Site, test: ir.Node, items: set[str], written: set[str], equal: bool = True) -> ir.Node | None:
    """The part of the inner item that must equal a key for the test to hold."""
    call = method_call(test)
    match test:
        case ir.Op(op="not", args=[inner]):
            return _matched(site, inner, items, written, not equal)
        case ir.Op(op="and" | "or" as op, args=args):
            found = [_matched(site, one, items, written, equal) for one in args]
            is_enough = (op == "and") == equal or all(found)
            is_enough |= all(
                match or _is_fixed_key(site, one, items, equal) for match, one in zip(found, args, strict=True)
            )
            return next(filter(None, found), None) if is_enough else None
        case ir.Op(op="in", args=[key, row]) if equal and isinstance(key, ir.Name) and _is_row(site.home, test):
            sides = [row, key]
        case ir.Op(op="==" | "!=" as op, args=sides) if (op == "==") == equal:
            pass
        case _ if call and call.name in roles.EQUALS and equal:
            sides = [call.receiver, *call.args][-2:]
        case ir.Call(args=[_, _] as sides) if equal and _compares_keys(site.home, test):
            pass
        case _:
            return None
    changing = site.at_home.names - items
    for own, key in (sides, sides[::-1]) if len(sides) == 2 else ():
        is_of_item = free_names(own) & items and not free_names(own) & changing
        is_key = free_names(key) & changing and not free_names(key) & (items | written)
        is_position = isinstance(own, ir.Name) and own.id in _counters(site.work.node, site.operand.kind)
        is_truth = isinstance(key, ir.Op) and key.op in COMPARISONS
        if is_of_item and is_key and not is_position and not is_truth:
            return own
    return None


def _is_fixed_key(site: Site, test: ir.Node, items: set[str], equal: bool) -> bool:
    """Whether the item is compared with one more key, which is the same in every pass."""
    is_comparison = isinstance(test, ir.Op) and test.op == ("==" if equal else "!=")
    return is_comparison and not free_names(test) & site.at_home.names - items


def _is_row(code: FunctionCode, test: ir.Node) -> bool:
    """Whether `in` asks a collection, and does not search a text."""
    return code.summary.operations.get(test, ("", "set"))[1] in ("set", "map", "list")


def _compares_keys(code: FunctionCode, call: ir.Call) -> bool:
    """Whether a helper only says if a part of one argument equals a part of the other."""
    match code.callees.get(call):
        case ir.Function(params=[one, other], body=[ir.Return(value=ir.Op(op="==", args=sides))]):
            return sorted(map(sorted, map(free_names, sides))) == sorted([[one.name], [other.name]])
    return False


def _counters(scan: ir.Node, kind: str | None) -> set[str]:
    match scan:
        case ir.Loop(update=update, body=body):
            return assigned_in(update or [last for last in body[-1:] if isinstance(last, ir.Assign) and last.op])
        case ir.ForEach(target=ir.Literal(items=[first, _]), iterable=ir.Call(callee=ir.Name(id=name))) if (
            name in roles.ENUMERATE
        ):
            return free_names(first)
        case ir.ForEach(target=target) if kind == "range":
            return free_names(target)
    return set()


def _indexed(code: FunctionCode, nodes: list[ir.Node], counters: set[str]) -> ir.Node | None:
    """The collection that a counted loop, or a loop over an iterator, reads."""
    for node in nodes:
        match node:
            case ir.Index(owner=owner, index=ir.Name(id=name)) if name in counters:
                return owner
            case ir.Call(callee=ir.Attr(owner=owner, name=method), args=[ir.Name(id=name)]) if name in counters:
                if method in roles.ITEM_AT:
                    return owner
            case ir.Name(id=name) if name in counters and code.library.iterators_are_positions:
                starts = [method_call(getattr(one, "value", None)) for one in code.definitions(node)]
                if start := next(
                    (call.receiver for call in starts if call and call.name in roles.FIRST_ITERATOR), None
                ):
                    return start
    return None


def _is_steady(site: Site, source: ir.Node) -> bool:
    root = site.home.source_of(source)
    return not site.at_home.may_be_another(root) or (isinstance(root, ir.Name) and site.is_same and site.is_changed)


def _is_text(code: FunctionCode, source: ir.Node) -> bool:
    written = code.types.of(code.source_of(source))
    return written is not None and code.library.types.get(written.name) == "string"


def _subject(call: ir.Call) -> ir.Node:
    return call.callee.owner if isinstance(call.callee, ir.Attr) else call.args[0]


def _whole(code: FunctionCode, scan: ir.Node) -> ir.Node:
    """A search with the comprehension around it and the calls that finish it."""
    while (user := code.consumer(scan)) is not None:
        is_finish = isinstance(user, ir.Call) and code.operation(user) and _subject(user) is scan
        is_only_loop = isinstance(user, ir.Build) and isinstance(scan, ir.ForEach)
        if not is_only_loop and not (is_finish and code.operation(user) not in ("push", "print", "add")):
            break
        scan = user
    return scan


RULE = Rule(
    "nested-loop-join",
    "A collection is scanned for each key",
    _DOCS,
    {*_SEARCHES, "each", "counted"},
    _detect,
    across_calls=True,
)
