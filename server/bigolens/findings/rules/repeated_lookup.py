"""A list is searched once for each item."""

from __future__ import annotations

import re

from bigolens import ir
from bigolens.bounds.algebra import of, total
from bigolens.facts.syntax import holds, inside, last_name, method_call, path_of
from bigolens.findings import editing, proofs
from bigolens.findings.code import Code
from bigolens.findings.rule import Change, Repair, Rule, Waste
from bigolens.findings.sites import Site, is_own

_DOCS = """
`in`, `index`, `count`, `remove`, `contains`, `includes`, `indexOf` and `std::find` go through a list from its start.
Inside a loop, a callback or a comparator they make it quadratic. So do Java's `removeAll`, `retainAll` and
`containsAll` where they search a list.

```python
def unpaid(orders, payments):
    paid = [payment.order_id for payment in payments]
    return [order for order in orders if order.id not in paid]
```

Build a set or a map once. There is no warning for a list of constant size, for a search in text, or where the
collection may be a set already.

**Quick fix:** a set, for a test of membership. It is offered where nothing else can change the list meanwhile and the
items hash as they compare: numbers, text and tuples of them, or any value in JavaScript. In Python without type
annotations, a field called `id` or `…_id` is taken to be such a value.
"""
_REMEDIES = {
    "contains": "Look in a set that is built once",
    "contains_value": "Keep a set of the values beside the map",
    "index": "Look in a map from item to position that is built once",
    "count": "Count all the items once, into a map",
    "remove": "Collect what is to go in a set, and filter once",
}
_CPP_NAMES = {"find": "contains", "count": "count", "remove": "remove", "erase": "remove"}
_STEPS = {*_REMEDIES, "remove_at", "find_place", "find_index", "remove_if", "contains_all", "remove_listed"}
_SEQUENCES = ("list", "array", "tuple", "deque", "linked", "heap", "iterator")
_JAVA_VALUES = ("String", "Integer", "Long", "Short", "Byte", "Character", "Double", "UUID", "BigInteger")
_CPP_VALUES = {"int": "int", "long": "long long", "size_t": "std::size_t", "string": "std::string"}
_TEXT_NAMES = re.compile(
    r"(\A|_|(?<=[a-z]))(text|str|string|line|content|source|src|code|body|html|message|msg|url|path|name|title|query"
    r"|word|sentence|description|output|haystack|lower)\Z|\As\Z",
    re.IGNORECASE,
)


def _detect(site: Site) -> Waste | None:
    work, home = site.work, site.home
    if work.rule in ("contains_all", "remove_listed"):
        return _bulk(site)
    search = _search(site)
    if search is None or not (site.is_direct and site.is_steady and _is_scanned(site, search)):
        return None
    if site.is_changed and site.collection is not None and site.is_kept_short(site.collection):
        return None
    is_method = site.loop.node is work.node
    problem = f"{home.quoted(work.node)} scans {site.label}" + (" for each item" if is_method else f" {site.when}")
    removals = proofs.removals_at(home, work.node)
    remedy = _REMEDIES["remove" if removals else search]
    return Waste(work.node, problem, remedy, site.after(once=work.factor), lambda: _use_set(site), also=removals)


def _search(site: Site) -> str | None:
    """Which of the searches for one value the work is."""
    node, rule = site.work.node, site.work.rule
    if site.home.language == "java" and rule.startswith("remove") and rule != "remove_if":
        # A list's `remove` takes an item or a position.
        rule = "remove" if node is site.loop.node or site.operand.kind in ("heap", "deque") else "remove_at"
    if rule in _REMEDIES:
        is_resumed = rule == "index" and (call := method_call(node)) and len(call[2]) > 1 and node is not site.loop.node
        return None if is_resumed else rule
    if not isinstance(node, ir.Call):
        return None
    if site.home.language == "java" and rule == "remove_at":
        key = proofs.type_of(site.home, node.args[0]) if node.args else None
        is_item = (key is not None and key.name[0].isupper()) or (node.args and isinstance(node.args[0], ir.Call))
        return "remove" if is_item and site.home.operation(node.args[0]) not in ("size", "index") else None
    return _CPP_NAMES.get(last_name(node.callee) or "") if site.home.language == "cpp" and rule != "remove_at" else None


def _is_scanned(site: Site, search: str) -> bool:
    """Whether the collection is surely one that is searched item by item."""
    kind, home, searched = site.operand.kind, site.home, site.collection
    if search == "contains_value":
        return True
    if kind == "string" or (home.language != "cpp" and not site.operand.kind_is_certain and _may_be_text(site)):
        return _seeks_character(site)
    if (written := proofs.type_of(home, searched)) is not None and written.name in ("Collection", "Iterable"):
        return proofs.own_collection(home, searched or site.work.node) is not None
    if site.operand.kind_is_certain and not _is_known_by_default(site, written):
        return kind in _SEQUENCES and (kind != "iterator" or search == "contains")
    if kind not in (*_SEQUENCES, None) or searched is None or isinstance(searched, ir.Index):
        return False
    # Only sequences have these methods, and only they are sliced or appended to.
    has_method = home.language == "javascript" or (home.language == "python" and search in ("index", "count"))
    definition = home.only_definition(searched)
    is_sliced = isinstance(definition.value if definition else searched, ir.Slice)
    calls = (method_call(home.consumer(one)) for one in home.mentions(searched))
    return has_method or is_sliced or any(call and call[1] in ("append", "push_back") for call in calls)


def _is_known_by_default(site: Site, written: ir.Type | None) -> bool:
    """An empty default, of a parameter or of a look-up, says nothing of what is there otherwise."""
    home = site.home
    if home.language != "python" or (written is not None and home.library.types.get(written.name)):
        return False
    param, definition = home.parameter(site.collection), home.only_definition(site.collection or site.work.node)
    is_parameter = (
        param is not None and param.default is not None and not home.definitions(site.work.subject or param.default)
    )
    return is_parameter or (
        definition is not None and isinstance(definition.value, ir.Index) and site.work.rule == "remove"
    )


def _key(site: Site) -> ir.Node | None:
    match site.work.node:
        case ir.Op(args=[key, _]) | ir.Call(args=[*_, key]):
            return key
    return None


def _may_be_text(site: Site) -> bool:
    key = _key(site)
    is_built = (isinstance(key, ir.Op) and key.op in ("format", "+")) or isinstance(key, ir.Const)
    return is_built or _TEXT_NAMES.search(last_name(site.collection or site.work.node) or "") is not None


def _seeks_character(site: Site) -> bool:
    """A set can stand in for a search of one character, but not for a search of a word."""
    home, key = site.home, _key(site)
    definition = home.only_definition(key) if key is not None else None
    match definition.value if definition else key:
        case ir.Index(owner=source) | ir.Call(callee=ir.Attr(owner=source, name="charAt")):
            sources = [source]
        case ir.Name() as name:
            sources = [one.iterable for one in home.definitions(name) if isinstance(one, ir.ForEach)]
            if (written := proofs.type_of(home, name)) is not None and written.name == "char":
                return True
        case _:
            return False
    texts = [proofs.type_of(home, one) for one in sources]
    is_text = any(one is not None and home.library.types.get(one.name) == "string" for one in texts)
    # A text that is merely asked for the characters of another is as a rule a short alphabet.
    return (is_text and site.work.rule == "count") or any(
        path_of(one) == path_of(site.collection) != "" for one in sources
    )


def _bulk(site: Site) -> Waste | None:
    call, work = method_call(site.work.node), site.work
    if call is None or not call[2] or work.factor.growth.degree < 2 or site.home.language != "java":
        return None
    searched = call[0] if work.rule == "contains_all" else call[2][0]
    written = proofs.type_of(site.home, searched)
    if (written is not None and written.name == "Collection") or (searched is call[0] and site.operand.kind is None):
        return None
    problem = f"`{call[1]}` scans the list {site.home.quoted(searched)} once for each item"
    after = total(map(of, site.charge.bound.sizes))
    return Waste(work.node, problem, "Copy it into a set first", after, lambda: _wrap_in_set(site, searched))


def _wrap_in_set(site: Site, searched: ir.Node) -> Repair | None:
    code = site.code
    imports = editing.imported(code, "HashSet")
    # A sorted set's `removeAll` picks whose equality to use by which collection is longer.
    if imports is None or site.operand.kind == "sorted_set" or not _can_hash(code, searched, []):
        return None
    wrapped = editing.replace(searched, f"new HashSet<>({code.text(searched)})")
    return Repair(f"Copy {code.quoted(searched)} into a set", [*imports, wrapped])


def _use_set(site: Site) -> Repair | None:
    code, searched = site.code, site.collection
    if searched is not None and site.loop.node is site.work.node and site.is_own:
        call = method_call(site.work.node)
        is_test = code.language == "java" and site.work.rule == "contains" and call and call[1] == "removeIf"
        return _wrap_in_set(site, searched) if is_test else None
    if not site.is_own or site.is_recursion or not isinstance(searched, ir.Name) or not site.operand.kind_is_certain:
        return None
    if site.operand.kind not in ("list", "array", "tuple", "linked") or not code.is_local(searched):
        return None
    tests = [test for node in code.mentions(searched) if (test := _membership(code, node))]
    if not any(holds(test, site.work.node) for test, _ in tests) or not _can_hash(code, searched, tests):
        return None
    return _convert(code, searched) or _mirror(site, searched, tests)


def _membership(code: Code, node: ir.Node) -> tuple[ir.Node, ir.Node] | None:
    """The test whether this collection holds a key, and the key."""
    user = code.consumer(node)
    match user:
        case ir.Op(op="in", args=[key, searched]) if searched is node and code.language == "python":
            return user, key
        case ir.Call(callee=ir.Attr(owner=owner, name="includes" | "contains"), args=[key]) if owner is node:
            return user, key
        case ir.Call(callee=ir.Attr(name="begin")):
            search = code.parents.get(user)
            test = code.parents.get(search) if search else None
            match test:
                case ir.Op(op="==" | "!=", args=[ir.Call(callee=ir.Name(id="find"), args=[_, end, key]), other]):
                    if code.text(end) == code.text(other) == f"{code.text(node)}.end()" and test.args[0] is search:
                        return test, key
    return None


def _can_hash(code: Code, searched: ir.Node, tests: list[tuple[ir.Node, ir.Node]]) -> bool:
    """Whether a set finds exactly the keys that the list does."""
    element = proofs.element_of(code, proofs.type_of(code, searched))
    keys = [key for _, key in tests]
    if code.language == "javascript":
        return True
    if code.language == "java":
        whole = proofs.type_of(code, searched)
        return whole is not None and "List" in whole.name and element is not None and element.name in _JAVA_VALUES
    if code.language == "cpp":
        types = [proofs.type_of(code, key) for key in keys]
        return element is not None and element.name in _CPP_VALUES and all(t and t[:2] == element[:2] for t in types)
    added = [call[2][0] for call in map(method_call, _pushes(code, code.mentions(searched))) if call]
    definition = code.only_definition(searched)
    match definition and definition.value:
        case ir.Literal(items=items) if element is None:
            added += items
        case ir.Build(body=body) if element is None:
            added += [one.value for one in ir.walk(body) if isinstance(one, ir.Yield) and one.value]
        case _ if not _is_hashable(element):
            return False
    return all(_is_hashable(proofs.type_of(code, one)) or _is_identifier(code, one) for one in (*keys, *added))


def _is_hashable(written: ir.Type | None) -> bool:
    if written is not None and written.name.lower() == "tuple":
        return bool(written.args) and all(map(_is_hashable, written.args))
    return written is not None and written.name in ("int", "str", "bytes", "float", "bool", "frozenset", "UUID")


def _is_identifier(code: Code, node: ir.Node) -> bool:
    name = node.index.value if isinstance(node, ir.Index) and isinstance(node.index, ir.Const) else last_name(node)
    is_field = isinstance(node, ir.Attr | ir.Index) and proofs.type_of(code, node) is None
    return is_field and re.fullmatch(r"(\w+_)?id", str(name)) is not None


def _pushes(code: Code, mentions: list[ir.Node]) -> list[ir.Call]:
    """The statements that append one item."""
    calls = [code.consumer(node) for node in mentions if code.use(node) == "push"]
    pushes = [call for call in calls if isinstance(call, ir.Call) and method_call(call) and len(call.args) == 1]
    return [call for call in pushes if code.block_of(call) is not None and not isinstance(call.args[0], ir.Spread)]


def _convert(code: Code, searched: ir.Name) -> Repair | None:
    """In Python, a list that is only filled and searched becomes a set."""
    definition, mentions = proofs.own_collection(code, searched), code.mentions(searched)
    if code.language != "python" or definition is None or definition.type or not _has_builtin_set(code):
        return None
    pushes = _pushes(code, mentions)
    if len(mentions) != 1 + len(pushes) + sum(_membership(code, node) is not None for node in mentions):
        return None
    changes = [editing.rename_method(call, "add") for call in pushes]
    match value := definition.value:
        case ir.Literal(items=[]):
            changes.append(editing.replace(value, "set()"))
        case ir.Literal(kind="list") | ir.Build(kind="list"):
            changes += [Change(value.start, value.start + 1, "{"), Change(value.end - 1, value.end, "}")]
        case ir.Call(callee=ir.Name(id="list")):
            changes.append(editing.replace(value.callee, "set"))
        case _:
            return None
    return Repair(f"Make `{searched.id}` a set", changes)


def _has_builtin_set(code: Code) -> bool:
    return not any("set" in names for names in (code.function.locals, code.module.definitions, code.module.imports))


def _mirror(site: Site, searched: ir.Name, tests: list[tuple[ir.Node, ir.Node]]) -> Repair | None:
    """Build a set just before the loop, and add to it whatever the loop appends to the list."""
    code = site.code
    loops = [step.node for step in site.charge.steps[: site.depth + 1] if step.node in site.operand.same_in]
    if not loops or not is_own(site.loop, code.function):
        return None
    statement = code.statement_of(loops[0])
    nodes = inside(statement)
    mentions = code.mentions(searched, nodes)
    pushes = _pushes(code, mentions)
    is_kept = all(code.only_reads(one) or code.consumer(one) in pushes for one in mentions)
    if not is_kept or not proofs.runs_at_once(code, nodes) or proofs.may_be_null(code, searched):
        return None
    if not proofs.is_set_before(code, searched, statement):
        return None
    if not proofs.is_private(code, searched) and (pushes or not proofs.is_contained(code, nodes)):
        return None
    name = editing.fresh_name(code, searched.id, "set")
    declared = _declaration(code, searched, name)
    if declared is None or (before := editing.insert_before(code, statement, declared[0])) is None:
        return None
    changes = [before, *declared[1]]
    for test, key in tests:
        changes += _test_in_set(code, test, key, name) if holds(statement, test) else ()
    for push in pushes:
        if (change := _add_too(code, push, name)) is None:
            return None
        changes.append(change)
    return Repair(f"Look in a set made from `{searched.id}`", changes)


def _declaration(code: Code, searched: ir.Name, name: str) -> tuple[str, list[Change]] | None:
    source, element = searched.id, proofs.element_of(code, proofs.type_of(code, searched))
    if code.language == "python":
        return (f"{name} = set({source})", []) if _has_builtin_set(code) else None
    if code.language == "javascript":
        is_builtin = "Set" not in code.module.definitions and "Set" not in code.module.imports
        return (f"const {name} = new Set({source});", []) if is_builtin else None
    assert element is not None
    if code.language == "java":
        imports = editing.imported(code, "HashSet", "Set")
        return None if imports is None else (f"Set<{element.name}> {name} = new HashSet<>({source});", imports)
    line = f"std::unordered_set<{_CPP_VALUES[element.name]}> {name}({source}.begin(), {source}.end());"
    return line, editing.imported(code, "unordered_set") or []


def _test_in_set(code: Code, test: ir.Node, key: ir.Node, name: str) -> list[Change]:
    match test:
        case ir.Op(op="in", args=[_, searched]):
            return [editing.replace(searched, name)]
        case ir.Call(callee=callee):
            return [editing.replace(callee, f"{name}.{'contains' if code.language == 'java' else 'has'}")]
    assert isinstance(test, ir.Op)
    return [editing.replace(test, f"{name}.count({code.text(key)}) {test.op} 0")]


def _add_too(code: Code, push: ir.Call, name: str) -> Change | None:
    item = push.args[0]
    # The item is worked out twice, and C++ may have moved it.
    if not all(isinstance(one, ir.Name | ir.Const | ir.Index | ir.Attr) for one in inside(item)):
        return None
    if code.language == "cpp" and not re.fullmatch(r"[\w.\[\]]+\.push_back\(\s*[\w.\[\]]+\s*\)", code.text(push)):
        return None
    added = f"{name}.{'insert' if code.language == 'cpp' else 'add'}({code.text(item)})"
    if code.language == "python":
        return editing.insert_before(code, push, added) or Change(push.start, push.start, f"{added}; ")
    end = re.compile(rb"\s*;").match(code.module.source, push.end)
    braced = end and Change(push.start, end.end(), f"{{ {added}; {code.text(push)}; }}")
    return editing.insert_before(code, push, f"{added};") or braced


RULE = Rule("repeated-lookup", "A list is searched once for each item", _DOCS, _STEPS, _detect)
