"""What the source proves, for fixes that hold only sometimes: types, and who else can reach a collection."""

from __future__ import annotations

from bigolens import ir
from bigolens.facts.syntax import last_name, method_call, path_of
from bigolens.findings.code import Code
from bigolens.library import OPERATIONS

_TEXT, _NUMBER = ir.Type("str"), ir.Type("int")
_PYTHON_RESULTS = {
    **dict.fromkeys(("str", "repr", "chr", "input"), _TEXT),
    **dict.fromkeys(("int", "len", "ord", "hash", "id"), _NUMBER),
    "range": ir.Type("list", (_NUMBER,)),
}
_TEXT_METHODS = {
    **dict.fromkeys(("lower", "upper", "strip", "lstrip", "rstrip", "casefold", "title"), _TEXT),
    **dict.fromkeys(("split", "splitlines"), ir.Type("list", (_TEXT,))),
}
_DEEPEST = 8


def type_of(code: Code, node: ir.Node | None, depth: int = _DEEPEST) -> ir.Type | None:
    def of(inner: ir.Node | None) -> ir.Type | None:
        return type_of(code, inner, depth - 1) if depth else None

    match node:
        case ir.Const(value=str()) | ir.Op(op="format"):
            return _TEXT
        case ir.Const(value=int()):
            return _NUMBER
        case ir.Op(op="+" | "-" | "*" | "%" | "neg", args=args) if code.language == "python":
            return _common([one if one in (_TEXT, _NUMBER) else None for one in map(of, args)])
        case ir.Literal(kind="tuple", items=items):
            return ir.Type("tuple", tuple(of(item) or ir.Type("") for item in items))
        case ir.Literal(kind="list", items=items):
            return _list_of(_common(list(map(of, items))))
        case ir.Build(kind="list" | "iterator", body=body):
            return _list_of(_common([of(one.value) for one in ir.walk(body) if isinstance(one, ir.Yield)]))
        case ir.Index(owner=owner) if (whole := of(owner)) and code.library.types.get(whole.name) in ("list", "array"):
            return element_of(code, whole)
        case ir.Attr(owner=owner, name=name):
            holder = code.function.owner if last_name(owner) == ir.THIS else _class_named(code, of(owner))
            return holder.fields[name].type if holder is not None and name in holder.fields else None
        case ir.Call(callee=ir.Name(id=name), args=args) if code.language == "python":
            if name in code.module.definitions or name in code.module.imports or name in code.function.locals:
                return None
            is_copy = name in ("list", "sorted") and args
            return _list_of(element_of(code, of(args[0]))) if is_copy else _PYTHON_RESULTS.get(name)
        case ir.Call() if code.language == "python" and (call := method_call(node)):
            return _TEXT_METHODS.get(call[1])
        case ir.Name():
            if (param := code.parameter(node)) is not None:
                return None if param.variadic or (code.language == "python" and code.definitions(node)) else param.type
            definitions = code.definitions(node)
            loops = [one for one in code.ancestors(node) if one in definitions and isinstance(one, ir.ForEach)]
            if all(isinstance(one, ir.ForEach) for one in definitions):
                definitions = [*loops[:1]]
            return _common([_bound_by(code, one, node.id, depth) for one in definitions]) if depth else None
    return None


def element_of(code: Code, collection: ir.Type | None) -> ir.Type | None:
    if collection is None or code.library.types.get(collection.name) in (None, "tuple"):
        return None
    return _TEXT if collection == _TEXT else collection.args[0] if collection.args else None


def _bound_by(code: Code, definition: ir.Node, name: str, depth: int) -> ir.Type | None:
    assert isinstance(definition, ir.Assign | ir.ForEach)
    if definition.type is not None and definition.type.name not in code.library.open_types:
        return definition.type
    if isinstance(definition, ir.ForEach):
        found = element_of(code, type_of(code, definition.iterable, depth - 1))
    else:
        found = None if definition.op else type_of(code, definition.value, depth - 1)
    if not isinstance(definition.target, ir.Literal):
        return found
    names = [last_name(item) for item in definition.target.items]
    is_tuple = found is not None and found.name.lower() == "tuple" and len(found.args) == len(names)
    return found.args[names.index(name)] if found is not None and is_tuple and name in names else None


def _class_named(code: Code, written: ir.Type | None) -> ir.Class | None:
    found = code.module.definitions.get(written.name) if written is not None else None
    return found if isinstance(found, ir.Class) else None


def _common(types: list[ir.Type | None]) -> ir.Type | None:
    return types[0] if types and all(one == types[0] for one in types) else None


def _list_of(element: ir.Type | None) -> ir.Type:
    return ir.Type("list", (element,) if element else ())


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


def is_private(code: Code, node: ir.Node) -> bool:
    """Whether only this function's own mentions of a variable can reach its collection before it returns."""
    return own_collection(code, node) is not None and all(
        code.only_reads(one)
        or code.use(one) in ("assigned", "returned")
        or (changes(code, one) and not _is_deferred(code, one, node))
        for one in code.mentions(node)
    )


def _is_deferred(code: Code, use: ir.Node, variable: ir.Node) -> bool:
    """Whether a use of a variable is in a closure that may run at any time."""
    closures = (one for one in code.ancestors(use) if isinstance(one, ir.Lambda))
    return any(
        path_of(variable) not in one.function.locals and not code.operation(code.consumer(one)) for one in closures
    )


def is_set_before(code: Code, variable: ir.Node, statement: ir.Node) -> bool:
    """Whether a variable has a value on every way to a statement."""
    return code.parameter(variable) is not None or any(
        code.precedes(one, statement) if isinstance(one, ir.Assign) else one in code.ancestors(statement)
        for one in code.definitions(variable)
    )


def changes(code: Code, node: ir.Node) -> bool:
    """Whether this use of a collection changes it."""
    use, user = code.use(node), code.consumer(node)
    if use in ("begin", "end") and user is not None:
        return changes(code, user)
    return use in OPERATIONS and OPERATIONS[use].effect not in ("", "prints")


def is_contained(code: Code, nodes: list[ir.Node]) -> bool:
    """Whether running these nodes can change nothing but the function's own variables and new collections."""
    for node in nodes:
        match node:
            case ir.Opaque() | ir.Op(op="address" | "delete"):
                return False
            case ir.Yield() if not any(isinstance(one, ir.Build) for one in code.ancestors(node)):
                return False
            case ir.Call() | ir.New() if node in code.summary.callees and code.summary.callees[node].name:
                return False
            case ir.Call() if not code.operation(node) and code.library.types.get(last_name(node.callee) or "") is None:
                return False
            case ir.Name() | ir.Attr() | ir.Index() if changes(code, node) and not own_collection(code, node):
                return False
            case ir.Assign(target=ir.Name() | ir.Attr() as target) if not code.is_local(target):
                return False
    return "await" not in code.text(nodes[0])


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


def runs_at_once(code: Code, nodes: list[ir.Node]) -> bool:
    """Whether everything in a statement has run when it ends: it leaves no closure or lazy sequence behind."""
    for node in nodes:
        if isinstance(node, ir.Lambda) or (isinstance(node, ir.Build) and node.kind == "iterator"):
            user: ir.Node | None = node if isinstance(node, ir.Build) else code.consumer(node)
            if isinstance(node, ir.Lambda) and node.function not in code.summary.callees.values():
                return False
            while user is not None and _is_lazy(code, user):
                user = code.consumer(user)
            if not isinstance(user, ir.ForEach) and not code.operation(user):
                return False
    return True


def _is_lazy(code: Code, node: ir.Node) -> bool:
    lazy = (
        "map",
        "flat_map",
        "filter_lazily",
        "iterate",
        "enumerate",
        "zip",
        "sort_lazily",
        "distinct",
        "iterate_first",
    )
    return isinstance(node, ir.Build) or (code.library.maps_lazily and code.operation(node) in lazy)


def may_be_null(code: Code, node: ir.Node) -> bool:
    """Whether the function allows for a variable's being null, where a set cannot be made from that."""
    if code.language in ("cpp", "javascript") or own_collection(code, node):
        return False
    param = code.parameter(node)
    written = code.around(param)[code.language != "java"] if param else ""
    is_optional = any(word in written for word in ("None", "Optional", "Nullable"))
    return is_optional or any(code.use(one) in ("truth", "compared") for one in code.mentions(node))
