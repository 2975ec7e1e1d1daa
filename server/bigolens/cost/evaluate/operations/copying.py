"""The copies that a language with value semantics makes on assignment, in calls and in containers."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain import elements, measures, variables
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.evaluate import containers, hidden_calls, names, pointers, records
from bigolens.cost.evaluate.operations import results
from bigolens.cost.evaluate.operations.library_call import LibraryCall
from bigolens.library import COLLECTIONS, MAPS, OPERATIONS, RECORDS, SCALARS


def converted(
    run: Run, value: Value, source: ir.Node, written: ir.Type | None, node: ir.Node, is_argument: bool = False
) -> Value:
    """The value of `source` as a variable of the written type holds it."""
    if value.cls is not None and value.kind == "object":
        _copy_instance(run, value, source, written, node, is_argument)
    if value.kind not in COLLECTIONS or value.kind == "array" or (written is not None and written.by_reference):
        return value
    kind = run.definitions.meaning_of_type(run.module, written).kind if written else None
    view_types = run.library.names.view_types
    if kind is None and value.type_name in view_types:
        return value
    if written is not None and written.name in view_types:
        is_braced = isinstance(source, ir.Literal) and value.items is not None and len(value.items) == 1
        return viewed(run, elements.item(run, value, 0) if is_braced else value, written)
    if isinstance(source, ir.Literal):
        if value.items and len(value.items) == 1 and _is_copied_by_braces(run, written, value.items[0]):
            return converted(run, value.items[0], source.items[0], written, node, is_argument)
        return _from_braces(run, value, kind)
    is_temporary = not isinstance(source, ir.Name | ir.Attr | ir.Index)
    if is_temporary or _is_small(value, is_argument) or (is_argument and kind == "array"):
        return value
    operation = OPERATIONS["pass_by_value" if is_argument else "copy"]
    return results.produce(LibraryCall(run, operation, [value], node, source))


def _copy_instance(
    run: Run, instance: Value, source: ir.Node, written: ir.Type | None, node: ir.Node, is_argument: bool
) -> None:
    """Pays for the copy, which the instance then stands for."""
    is_stored = isinstance(source, ir.Name | ir.Attr | ir.Index) or (isinstance(source, ir.Op) and source.op == "deref")
    if not is_stored or instance.is_unit_size or pointers.is_pointer(run, instance, source):
        return
    if written is not None and (written.by_reference or not _is_type_of(run, written, instance)):
        return
    if constructors := _copy_constructors(run, instance):
        with hidden_calls.beside(run, node):
            hidden_calls.call(run, constructors, source, _blank(run, instance), instance)
        return
    operation = OPERATIONS["copy_deeply"]._replace(text="`{}` is copied with the collections in it")
    records.note_operand(run, instance)
    for part in records.collections_in(run, instance):
        results.produce(LibraryCall(run, operation, [part], node, source))
        run.summary.operations.pop(node)


def _is_type_of(run: Run, written: ir.Type, instance: Value) -> bool:
    kind, cls = run.definitions.meaning_of_type(run.module, written)
    return not pointers.is_pointer_type(run, written, run.module) and (kind is None or cls is instance.cls)


def _copy_constructors(run: Run, instance: Value) -> list[ir.Function]:
    run.definitions.note_use(ir.CONSTRUCTOR)
    written = instance.cls.methods.get(ir.CONSTRUCTOR, []) if instance.cls else []
    return [one for one in written if not one.is_abstract and _copies_own_class(one)][:1]


def _copies_own_class(constructor: ir.Function) -> bool:
    match constructor.params:
        case [ir.Param(type=ir.Type(name=name, by_reference=True))]:
            return name == constructor.name
    return False


def _blank(run: Run, like: Value) -> Value:
    made = run.new(like.kind)
    made.cls = like.cls
    return made


def constructed(run: Run, cls: ir.Class, site: CallSite) -> Value | None:
    """`T copy(original)`, where the class leaves its copying to the language."""
    if not run.library.copies_values or len(site.args) != 1 or len(site.written) != 1:
        return None
    (original,), (source,) = site.args, site.written
    if original.cls is not cls or _copy_constructors(run, original) or pointers.is_pointer(run, original, source):
        return None
    is_on_heap = isinstance(site.node, ir.New) and site.node.gives_pointer
    converted(run, original, source, None, site.node)
    return _blank(run, original) if is_on_heap else original


def members(run: Run, cls: ir.Class, site: CallSite) -> list[Value]:
    """The arguments as the fields of a class without a constructor hold them."""
    if not run.library.copies_values or len(site.written) != len(site.args):
        return site.args
    given = zip(site.args, site.written, run.definitions.fields(cls).values(), strict=False)
    return [converted(run, value, source, field.type, source) for value, source, field in given]


def returned(run: Run, value: Value, source: ir.Node) -> Value:
    """A local variable is moved out of its function, but a member or a global is copied."""
    function = run.frame.function
    if not run.library.copies_values or function.returns is None or value.kind == "string":
        return value
    is_local = isinstance(source, ir.Name) and source.id in function.locals
    return value if is_local else converted(run, value, source, function.returns, source)


def captured(run: Run, closure: ir.Lambda) -> None:
    for name in filter(run.frame.function.sees_local, closure.copied):
        variable = ir.Name(closure.start, closure.end, name)
        converted(run, names.name(run, variable), variable, None, variable)


def viewed(run: Run, source: Value, written: ir.Type) -> Value:
    """The same items under a type that does not own them."""
    if source.type_name == written.name and source.role is not Role.ALIAS:
        return source
    view = variables.apply_type(run, run.new(None), written, run.module)
    view.size, view.is_unit_size, view.origins = measures.size(run, source), source.is_unit_size, source.origins
    if view.kind != "string":
        view.element = run.any_of(elements.element(run, source))
    return view


def stored(call: LibraryCall, value: Value, position: int = -1) -> Value:
    """The value of an argument, counted from the last, as the container or pair that takes it holds it."""
    args = call.node.args if isinstance(call.node, ir.Call) else []
    if not call.run.library.copies_values or len(args) < -position:
        return value
    return converted(call.run, value, args[position], None, args[position])


def _is_small(value: Value, is_argument: bool) -> bool:
    return value.kind == "tuple" or (value.is_unit_size and (value.kind == "string" or not is_argument))


def _from_braces(run: Run, value: Value, kind: str | None) -> Value:
    if kind in MAPS:
        return containers.copy(run, value, kind)
    if kind in COLLECTIONS or kind in RECORDS:
        value.kind = kind
    return value


def _is_copied_by_braces(run: Run, written: ir.Type | None, only: Value) -> bool:
    """Whether `T name{only}` copies the collection `only`, which cannot be one of its elements."""
    if written is None or not written.args or only.kind not in COLLECTIONS or only.kind in ("string", "tuple", "array"):
        return False
    item_kind = run.definitions.meaning_of_type(run.module, written.args[0]).kind
    return item_kind in SCALARS or item_kind == "string"
