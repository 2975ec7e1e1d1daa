"""Finding out what a call calls: the user's function or class, a library operation, or something unknown."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import ZERO
from bigolens.cost.domain import elements, measures, storing, variables
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Role, Value, named
from bigolens.cost.evaluate import (
    containers,
    decorated,
    functions,
    hidden_calls,
    likely_kinds,
    names,
    overloads,
    streams,
)
from bigolens.cost.evaluate.operations import adaptors, constructors, copying
from bigolens.cost.evaluate.operations.applying import operate, with_ranges
from bigolens.cost.evaluate.operations.sequences import result_of
from bigolens.cost.idioms import child_nodes
from bigolens.cost.reasons import Doubt, Reason
from bigolens.facts import roles
from bigolens.facts.definitions import class_of, is_imported
from bigolens.facts.syntax import called, method_call
from bigolens.library import COLLECTIONS, FIXED_LENGTH, MAPS, MAYBE_RECORDS, OPERATIONS, RECORDS, SETS


def call(run: Run, node: ir.Call) -> Value:
    callee = node.callee
    if not isinstance(callee, ir.Attr):
        site = _evaluated(run, node)
        methods = names.own_methods(run, callee.id) if isinstance(callee, ir.Name) else None
        return call_value(run, methods or run.evaluate(callee), site)
    owner = run.evaluate(callee.owner)
    site = _evaluated(run, node)
    if isinstance(callee.owner, ir.Name) and callee.owner.id == ir.SUPER:
        return _call_inherited(run, owner, callee.name, site)
    if owner.kind is None and owner.cls is None and owner.referent is None and owner.name:
        if callee.name in run.library.suggests:
            owner.guess_kind(run.library.suggests[callee.name])
        elif run.library.method(callee.name, None, len(site.args)):
            likely_kinds.guess(run, owner, callee.owner)
    return call_method(run, owner, callee.name, site, callee.owner)


def _evaluated(run: Run, node: ir.Call) -> CallSite:
    args = [run.evaluate(argument) for argument in node.args]
    keywords = {name: run.evaluate(value) for name, value in node.keywords.items()} if node.keywords else {}
    return CallSite(node, args, keywords)


def _call_inherited(run: Run, this: Value, name: str, site: CallSite) -> Value:
    cls = class_of(run.frame.function)
    if inherited := run.definitions.inherited(cls, name):
        return functions.invoke(run, overloads.choose(run, inherited, site.args), site, this)
    if name == ir.CONSTRUCTOR:
        return run.new(None)
    if this.kind in COLLECTIONS:
        return _call_library_method(run, this, name, site, None)
    stream = streams.stream_behind(run, cls)
    return call_method(run, stream, name, site, None) if stream else _unknown(run, site.node, site.args)


def call_method(run: Run, owner: Value, name: str, site: CallSite, subject: ir.Node | None) -> Value:
    """`subject` is the source of the receiver."""
    target = owner.target
    variables.settle_pointer(run, owner)
    if owner.kind == "cursor":
        owner = elements.view(run, owner.pointee)
    if target is not None and (result := _call_member(run, owner, target, name, site, subject)):
        return result
    if owner.cls is not None:
        if result := _call_on_instance(run, owner, owner.cls, name, site, subject):
            return result
    elif owner.fields is not None and name in owner.fields:
        return call_value(run, names.attribute(run, owner, name), site)
    if owner.kind is None and child_nodes.is_child(run, owner, name, site.args):
        run.assume(f"`{run.text(subject or site.node)}` is taken to be of the same class")
        return functions.invoke(run, run.frame.function, site, owner)
    return _call_library_method(run, owner, name, site, subject)


def _call_member(
    run: Run, owner: Value, target: ir.Definition, name: str, site: CallSite, subject: ir.Node | None
) -> Value | None:
    """A call on the name of a function, class or module; None if that turns out to be an ordinary value."""
    library = run.library
    if isinstance(target, list):
        return call_value(run, owner, site) if name in library.names.invokes else None
    if isinstance(target, ir.External):
        if result := adaptors.forwarded(run, owner, name, site):
            return result
        is_namespace = (
            owner.receiver is None
            and owner.kind is None
            and (
                run.definitions.library_function(library, f"{target.name}.{name}", len(site.args)) is not None
                or target.name in library.types
                or is_imported(run.module, subject)
                or not library.method(name, None, len(site.args))
            )
        )
        if not is_namespace:
            return None
    if isinstance(target, ir.Class) and name == library.names.enum_values and not run.definitions.methods(target, name):
        return elements.tuple_of(run, [run.new("object")], "array")
    return call_value(run, names.attribute(run, owner, name), site)


def _call_on_instance(
    run: Run, owner: Value, cls: ir.Class, name: str, site: CallSite, subject: ir.Node | None
) -> Value | None:
    """None for what the class inherits from the library."""
    if methods := run.definitions.methods(cls, name):
        return call_value(run, names.reference(run, methods, owner), site)
    if run.definitions.field(cls, name):
        return call_value(run, names.attribute(run, owner, name), site)
    if stream := streams.stream_behind(run, cls):
        return call_method(run, stream, name, site, subject)
    if name == run.library.operators.get("start") and run.policy.run_tasks(run, [owner], site.node):
        return run.new(None)
    if name not in run.library.names.universal and owner.kind not in COLLECTIONS:
        return _unknown(run, site.node, site.args)
    return None


def _call_library_method(run: Run, owner: Value, name: str, site: CallSite, subject: ir.Node | None) -> Value:
    node, args, keywords = site
    operation = run.definitions.declared(f"{owner.type_name}.{name}")
    if operation is None and (owner.kind != "foreign" or name in run.library.names.universal):
        operation = run.library.method(name, owner.kind, len(args))
    if operation is None and owner.kind == "table":
        # Nearly every method of an array or a frame goes through it.
        run.estimate(Doubt(Reason.UNKNOWN_CALL, run.text(called(node))))
        operation = OPERATIONS["table_pass"]
    if operation is not None:
        return operate(run, operation, [owner, *args], node, subject, keywords)
    if not args and owner.kind in ("foreign", None) and owner.role is not Role.NEW:
        _unknown(run, node, [])
        return _got(run, owner, name)
    return _unknown(run, node, [*args, *keywords.values(), owner])


def call_value(run: Run, callee: Value, site: CallSite) -> Value:
    target = callee.target
    if isinstance(target, list):
        return _call_function(run, callee, overloads.choose(run, target, site.args), site)
    if isinstance(target, ir.Class):
        return _instantiate(run, target, site)
    if isinstance(target, ir.External):
        if callee.receiver is not None:
            return call_method(run, callee.receiver, target.name, site, None)
        if result := _call_library(run, target.name, site):
            return result
    name = run.library.operators.get("call")
    if callee.cls is not None and name and run.definitions.methods(callee.cls, name):
        return call_method(run, callee, name, site, None)
    is_parameter = target is None and callee.parent is None and callee.role in (Role.INPUT, Role.HEAD)
    run.summary.needs_caller |= is_parameter
    return _unknown(run, site.node, [*site.args, *site.keywords.values()])


def _call_function(run: Run, callee: Value, function: ir.Function, site: CallSite) -> Value:
    if callee.undecorated is not None:
        site, receiver = decorated.forwarded(function, site, callee.undecorated)
        return functions.invoke(run, function, site, receiver, callee)
    receiver, chosen = callee.receiver, overloads.Override(function)
    if function.owner is not None and function.outer is None and not function.is_static:
        if receiver is None and len(site.args) > len(function.params):
            receiver, site = site.args[0], site._replace(args=site.args[1:])
        elif receiver is not None and (function.is_abstract or receiver.role is not Role.NEW):
            chosen = overloads.shared_override(run, receiver.cls or function.owner, function, site.args)
    function = chosen.function
    if function.is_abstract and receiver is not None and _hands_out_items(function.name, site):
        run.estimate(Doubt(Reason.UNKNOWN_CALLBACK, run.text(called(site.node))))
        written = method_call(site.node)
        return operate(run, OPERATIONS["for_each"], [receiver, *site.args], site.node, written and written.receiver)
    if function.is_abstract:
        return variables.apply_result_type(run, _unknown(run, site.node, site.args), function)
    if not chosen.has_rivals or function is run.frame.function:
        return functions.invoke(run, function, site, receiver, callee)
    if chosen.is_shared:
        functions.invoke(run, function, site, receiver, callee)
    # The cheapest implementation often gives nothing, which says nothing of what the others give.
    result = variables.apply_result_type(run, result_of(run, site.node), function)
    if receiver is None or site.args or result.kind not in MAYBE_RECORDS:
        return result
    return variables.apply_result_type(run, _got(run, receiver, function.name), function)


def _hands_out_items(method: str, site: CallSite) -> bool:
    """The project's own `forEach` does what the library's does."""
    return method in roles.FOR_EACH and len(site.args) == 1 and site.args[0].function is not None


def _call_library(run: Run, name: str, site: CallSite) -> Value | None:
    """A function, a type as a constructor, or a method by the name of its type."""
    library, (node, args, keywords) = run.library, site
    owner, _, last = name.rpartition(".")
    if args and (result := hidden_calls.follow(run, f"{library.plain(name)}()", node, *args)):
        return result
    if operation := run.definitions.library_function(library, name, len(args)):
        if last in library.names.callback_first and len(args) > 1:
            return operate(run, operation, [args[1], args[0], *args[2:]], node, _argument(node, 1), keywords)
        return operate(run, operation, args, node, _argument(node, 0), keywords)
    if kind := library.types.get(library.plain(name)):
        made = constructors.construct(run, kind, library.plain(name), args, node)
        if longest := keywords.get(library.names.max_length_argument):
            run.heap.max_length[made] = measures.number(run, longest)
        return made
    if args and owner in library.types and library.method(last, library.types[owner], len(args) - 1):
        return call_method(run, args[0], last, site._replace(args=args[1:]), _argument(node, 0))
    return None


def _argument(node: ir.Node, position: int) -> ir.Node | None:
    return node.args[position] if isinstance(node, ir.Call) and position < len(node.args) else None


def new(run: Run, node: ir.New) -> Value:
    args = [run.evaluate(argument) for argument in node.args]
    kind, cls = run.definitions.meaning_of_type(run.module, node.type)
    if cls is not None:
        instance = _instantiate(run, cls, CallSite(node, args))
        pointer = ir.Type("*", (node.type,)) if node.gives_pointer else None
        return variables.apply_type(run, instance, pointer, run.module)
    if node.type.name == "[]":
        value = containers.array(run, args, node)
    elif kind is not None and kind != "foreign":
        value = constructors.construct(run, kind, node.type.name, args, node)
    elif run.library.function(node.type.name, len(args)):
        return call_value(run, names.reference(run, ir.External(node.type.name)), CallSite(node, args))
    else:
        value = _new_foreign(run, node, kind or "object", args)
    return variables.apply_type(run, value, node.type, run.module)


def _new_foreign(run: Run, node: ir.New, kind: str, args: list[Value]) -> Value:
    run.heap.link_targets += [one for one in args if one.kind in RECORDS]
    if any(measures.is_input_sized(run, one) for one in args):
        return _unknown(run, node, args)
    value = run.new(kind)
    run.policy.run_tasks(run, args, node)
    return value


def _instantiate(run: Run, cls: ir.Class, site: CallSite) -> Value:
    if copy := copying.constructed(run, cls, site):
        return copy
    kind = run.definitions.kind_of_class(cls)
    instance = run.new(kind, None if kind == "object" else ZERO)
    instance.cls = cls
    if written := [one for one in run.definitions.methods(cls, ir.CONSTRUCTOR) if not one.is_abstract]:
        functions.invoke(run, overloads.choose(run, written, site.args), site, instance)
    else:
        members = zip(run.definitions.fields(cls), copying.members(run, cls, site), strict=False)
        for name, value in (*members, *site.keywords.items()):
            names.field_cell(run, instance, name).initial = value
        with hidden_calls.beside(run, site.node):
            hidden_calls.follow(run, "made", site.node, instance)
    return instance


def _unknown(run: Run, node: ir.Node, args: list[Value]) -> Value:
    """It counts as O(1), which is a guess where it is given much to do."""
    callee = run.text(called(node))
    if callee not in run.summary.unknown_calls:
        run.summary.unknown_calls.append(callee)
    if any(measures.is_input_sized(run, value) for value in with_ranges(run, args)):
        run.estimate(Doubt(Reason.UNKNOWN_CALL, callee))
    for value in filter(_may_be_filled, args):
        storing.resize(run, value, measures.size(run, named(value.name)))
        run.estimate(Doubt(Reason.UNKNOWN_CALL, callee))
    for name, value in _empty_members(args):
        storing.resize(run, value, measures.size(run, named(name)))
    if not run.policy.run_tasks(run, args, node) and any(_is_closure_with_loop(run, one) for one in args):
        run.estimate(Doubt(Reason.UNKNOWN_CALLBACK, callee))
    for scope in run.scope.nest:
        scope.activity.calls_unknown = True
    return result_of(run, node)


def _got(run: Run, owner: Value, method: str) -> Value:
    """A call without arguments may be a getter, and walks go through those as they go through fields."""
    return variables.read(run, names.field_cell(run, owner, f"{method}()"))


def _is_closure_with_loop(run: Run, value: Value) -> bool:
    if value.closure is None or value.function is None:
        return False
    return any(isinstance(one, ir.Loop | ir.ForEach) for one in run.definitions.overview(value.function).nodes)


def _may_be_filled(value: Value) -> bool:
    """An empty collection that has a name is handed over to get results in."""
    can_grow = value.kind in COLLECTIONS and value.kind not in FIXED_LENGTH
    return can_grow and bool(value.name) and value.literal is None and value.is_blank


def _empty_members(records: list[Value]) -> list[tuple[str, Value]]:
    """So is one in a record that has a name."""
    cells = ((one, name, cell) for one in records if one.name for name, cell in (one.fields or {}).items())
    members = ((f"{one.name}.{name}", cell.initial) for one, name, cell in cells if one.role is Role.NEW)
    return [(name, one) for name, one in members if one and one.kind in MAPS | SETS | {"list"} and one.is_blank]
