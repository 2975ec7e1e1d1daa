"""A list is searched once for each item."""

from __future__ import annotations

import re

from bigolens import ir
from bigolens.cost.syntax import last_name
from bigolens.findings import editing, proofs
from bigolens.findings.code import Code, holds, method_call
from bigolens.findings.rule import Change, Repair, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
"""
_SEQUENCES = ("list", "array", "tuple", "deque", "linked", "heap", "iterator")
_REMEDIES = {
    "contains": "Look in a set that is built once",
    "contains_value": "Keep a set of the values beside the map",
    "index": "Look in a map from item to position that is built once",
    "count": "Count all the items once, into a map",
    "remove": "Collect what is to go in a set, and filter once",
}


def _detect(site: Site) -> Waste | None:
    work = site.work
    if not (site.is_direct and site.is_same) or site.operand.kind not in _SEQUENCES:
        return None
    problem = f"{site.home.quoted(work.node)} scans {site.label} {site.when}"
    return Waste(work.node, problem, _REMEDIES[work.rule], site.after(once=work.factor), lambda: _use_set(site))


def _use_set(site: Site) -> Repair | None:
    code, searched = site.code, site.collection
    if not site.is_own or site.is_recursion or not isinstance(searched, ir.Name) or not site.operand.kind_is_certain:
        return None
    if site.operand.kind not in ("list", "array", "tuple", "linked") or not code.is_local(searched):
        return None
    tests = [test for node in code.mentions(searched) if (test := _membership(code, node))]
    if not any(holds(test, site.work.node) for test, _ in tests) or not _can_hash(code, searched, tests):
        return None
    return _convert(code, searched) or _mirror(site, searched, [one for one in tests if site.is_in_loop(one[0])])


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


def _can_hash(code: Code, searched: ir.Name, tests: list[tuple[ir.Node, ir.Node]]) -> bool:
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


_JAVA_VALUES = ("String", "Integer", "Long", "Short", "Byte", "Character", "Double", "UUID", "BigInteger")
_CPP_VALUES = ("int", "string", "char", "size_t", "int64_t", "uint64_t", "int32_t", "uint32_t")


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
    return None


RULE = Rule("repeated-lookup", "A list is searched once for each item", _DOCS, _REMEDIES.keys(), _detect)
