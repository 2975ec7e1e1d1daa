"""Finding out what a call calls."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import ZERO
from bigolens.cost import functions, memory, names, operations, streams
from bigolens.cost.state import Run
from bigolens.cost.values import Value
from bigolens.facts.syntax import last_name
from bigolens.library import COLLECTIONS, OPERATIONS, RECORDS

Keywords = dict[str, Value]


def call(run: Run, node: ir.Call) -> Value:
    callee = node.callee
    owner = run.evaluate(run, callee.owner) if type(callee) is ir.Attr else None
    args = [run.evaluate(run, argument) for argument in node.args]
    keywords = {name: run.evaluate(run, value) for name, value in node.keywords.items()} if node.keywords else {}
    if owner is None or not isinstance(callee, ir.Attr):
        if isinstance(callee, ir.Name) and (methods := names.own_methods(run, callee.id)):
            return call_value(run, methods, args, keywords, node)
        return call_value(run, run.evaluate(run, callee), args, keywords, node)
    if isinstance(callee.owner, ir.Name) and callee.owner.id == ir.SUPER:
        inherited = run.summaries.inherited(names.class_of(run.frame.function), callee.name)
        if inherited:
            return functions.invoke(run, _overload(run, inherited, args), args, keywords, node, owner)
        if callee.name == ir.CONSTRUCTOR:
            return run.new(None)
        stream = streams.stream_behind(run, names.class_of(run.frame.function))
        return call_method(run, stream, callee.name, args, keywords, node, None) if stream else unknown(run, node, args)
    library = run.frame.library
    if owner.kind is None and owner.cls is None and owner.target is None and owner.name:
        if callee.name in library.suggests:
            owner.kind, owner.kind_is_guess = library.suggests[callee.name], True
        elif library.method(callee.name, None, len(args)):
            names.guess_kind(run, owner, callee.owner)
    return call_method(run, owner, callee.name, args, keywords, node, callee.owner)


def call_method(
    run: Run, owner: Value, name: str, args: list[Value], keywords: Keywords, node: ir.Node, subject: ir.Node | None
) -> Value:
    library, target = run.frame.library, owner.target
    if owner.kind == "cursor":
        owner = memory.view(run, owner.pointee)
    if isinstance(target, list) and name in library.invokes:
        return call_value(run, owner, args, keywords, node)
    if isinstance(target, ir.External) and owner.receiver is None and owner.kind is None:
        is_listed = run.summaries.library_function(library, f"{target.name}.{name}", len(args)) is not None
        if (
            is_listed
            or target.name in library.types
            or names.is_imported(run, subject)
            or not library.method(name, None, len(args))
        ):
            return call_value(run, names.attribute(run, owner, name), args, keywords, node)
    elif isinstance(target, ir.Module | ir.Class):
        if isinstance(target, ir.Class) and name == "values" and not run.summaries.methods(target, name):
            return memory.tuple_of(run, [run.new("object")], "array")
        return call_value(run, names.attribute(run, owner, name), args, keywords, node)
    if owner.cls is not None:
        if methods := run.summaries.methods(owner.cls, name):
            return call_value(run, names.reference(run, methods, owner), args, keywords, node)
        if run.summaries.field(owner.cls, name):
            return call_value(run, names.attribute(run, owner, name), args, keywords, node)
        if stream := streams.stream_behind(run, owner.cls):
            return call_method(run, stream, name, args, keywords, node, subject)
        if name == library.operators.get("start") and _run_tasks(run, [owner], node):
            return run.new(None)
        if name not in library.universal and owner.kind not in COLLECTIONS:
            return unknown(run, node, args)
    elif owner.fields is not None and name in owner.fields:
        return call_value(run, names.attribute(run, owner, name), args, keywords, node)
    if owner.kind is None and _is_of_own_class(run, owner, name, args):
        run.assume(f"`{run.text(subject or node)}` is taken to be of the same class")
        return functions.invoke(run, run.frame.function, args, keywords, node, owner)
    operation = run.summaries.declared(f"{owner.type.name if owner.type else ''}.{name}")
    if operation is None and (owner.kind != "foreign" or name in library.universal):
        operation = library.method(name, owner.kind, len(args))
    if operation is None and not args and owner.kind in ("foreign", None) and owner.role != "new":
        # A call without arguments may be a getter, and walks go through those as they go through fields.
        unknown(run, node, [])
        return memory.read(run, names.field_cell(run, owner, f"{name}()"))
    if operation is None:
        return unknown(run, node, [*args, *keywords.values(), *([owner] if owner.role != "input" else [])])
    return operations.operate(run, operation, [owner, *args], node, subject, keywords)


def _is_of_own_class(run: Run, owner: Value, name: str, args: list[Value]) -> bool:
    """Whether an untyped receiver is a child node: the method calls itself on a list of them, or on two links."""
    function, this = run.frame.function, run.frame.this
    if name != function.name or function.owner is None or this is None or len(args) != len(function.params):
        return False
    steps, outline = owner.steps_from(this), run.summaries.outline(function)
    if not steps or not (args or any(isinstance(one, ir.Return) and one.value for one in outline.nodes)):
        return False
    if len(steps) == 2 and not isinstance(steps[1], str):
        return True
    receivers = {last_name(call.callee.owner) for call in outline.self_calls if isinstance(call.callee, ir.Attr)}
    tested = {last_name(one) for node in outline.nodes if isinstance(node, ir.If | ir.Op) for one in node.children()}
    return len(steps) == 1 and len(receivers & tested & function.owner.fields.keys()) > 1


def items_of(run: Run, value: Value, node: ir.Node) -> Value:
    """What iterating over a value goes through, where its class says so."""
    if value.kind == "reader":
        return streams.lines_of(run, value, node)
    name = run.frame.library.operators.get("iterate")
    if value.cls is None or name is None or not run.summaries.methods(value.cls, name):
        return value
    items = call_method(run, value, name, [], {}, node, node)
    return items if items.kind in COLLECTIONS else value


def call_operator(run: Run, operation: str, operands: list[Value], node: ir.Node, subject: ir.Node) -> Value:
    """An operation that a class may define for itself."""
    owner = operands[0]
    name = run.frame.library.operators.get(operation)
    if owner.cls is not None and name is not None:
        return call_method(run, owner, name, operands[1:], {}, node, subject)
    return operations.operate(run, OPERATIONS[operation], operands, node, subject)


def call_value(run: Run, callee: Value, args: list[Value], keywords: Keywords, node: ir.Node) -> Value:
    target, library = callee.target, run.frame.library
    if isinstance(target, list):
        receiver = callee.receiver
        function = _overload(run, target, args)
        if function.owner is not None and function.outer is None and not function.is_static:
            if receiver is None and len(args) > len(function.params):
                receiver, args = args[0], args[1:]
            elif receiver is not None and (receiver.role != "new" or function.is_abstract):
                function = _worst_implementation(run, receiver.cls or function.owner, function, args)
        if function.is_abstract:
            return _result_of(run, unknown(run, node, args), function)
        return functions.invoke(run, function, args, keywords, node, receiver, callee)
    if isinstance(target, ir.Class):
        return instantiate(run, target, args, keywords, node)
    if isinstance(target, ir.External):
        subject = node.args[0] if isinstance(node, ir.Call) and node.args else None
        if callee.receiver is not None:
            return call_method(run, callee.receiver, target.name, args, keywords, node, None)
        if operation := run.summaries.library_function(library, target.name, len(args)):
            if target.name.rpartition(".")[2] in library.callback_first and len(args) > 1:
                args = [args[1], args[0], *args[2:]]
                subject = node.args[1] if isinstance(node, ir.Call) and len(node.args) > 1 else None
            return operations.operate(run, operation, args, node, subject, keywords)
        if kind := library.types.get(library.plain(target.name)):
            made = operations.construct(run, kind, args, node, subject)
            made.limit = memory.number(run, keywords["maxlen"]) if "maxlen" in keywords else None
            return made
        owner, _, method = target.name.rpartition(".")
        if args and owner in library.types and library.method(method, library.types[owner], len(args) - 1):
            return call_method(run, args[0], method, args[1:], keywords, node, subject)
    if callee.cls is not None and (name := library.operators.get("call")) and run.summaries.methods(callee.cls, name):
        return call_method(run, callee, name, args, keywords, node, None)
    run.summary.needs_caller |= callee.role in ("input", "head") and target is None and callee.parent is None
    return unknown(run, node, [*args, *keywords.values()])


def _result_of(run: Run, value: Value, function: ir.Function) -> Value:
    return memory.apply_type(run, value, function.returns, function.module)


def _overload(run: Run, candidates: list[ir.Function], args: list[Value]) -> ir.Function:
    if len(candidates) == 1:
        return candidates[0]

    def likeness(function: ir.Function, param: ir.Param, value: Value) -> int:
        if param.type is None or value.kind is None:
            return 0
        kind, cls = run.summaries.meaning_of_type(function.module, param.type)
        if (value.type is not None and value.type.name == param.type.name) or (cls and cls is value.cls):
            return 3
        if kind is None or kind == value.kind:
            return 1 + (kind is not None)
        is_scalar = [one in ("number", "character", "truth") for one in (kind, value.kind)]
        is_alike = is_scalar[0] == is_scalar[1] and (kind in COLLECTIONS) == (value.kind in COLLECTIONS)
        return 0 if is_alike and "string" not in (kind, value.kind) else -3

    def fit(function: ir.Function) -> tuple[bool, int, bool, bool, bool]:
        params = function.params
        required = sum(param.default is None and not param.variadic for param in params)
        takes = required <= len(args) and (len(args) <= len(params) or any(param.variadic for param in params))
        score = sum(likeness(function, param, value) for param, value in zip(params, args, strict=False))
        # Overloads hand on to one another far more often than they call themselves.
        return takes, score, len(params) == len(args), not function.is_abstract, function is not run.frame.function

    return max(reversed(candidates), key=fit)


def _worst_implementation(run: Run, cls: ir.Class, declared: ir.Function, args: list[Value]) -> ir.Function:
    found = run.summaries.overrides(cls, declared.name)
    if found is None:
        run.assume(f"`{declared.qualified_name}` is overridden in too many places to read them")
    overrides = [_overload(run, overloads, args) for overloads in found or ()]
    candidates = [function for function in (declared, *overrides) if not function.is_abstract]
    run.summaries.note_use(*candidates)
    if len(candidates) < 2:
        return candidates[0] if candidates else declared

    def cost(function: ir.Function) -> tuple[bool, float, float]:
        summary = None if any(frame.function is function for frame in run.frames) else run.summaries.of(function)
        return (True, 0, 0) if summary is None else summary.time.growth

    return max(candidates, key=cost)


def new(run: Run, node: ir.New) -> Value:
    args = [run.evaluate(run, argument) for argument in node.args]
    module = run.frame.function.module
    kind, cls = run.summaries.meaning_of_type(module, node.type)
    if cls is not None:
        return instantiate(run, cls, args, {}, node)
    if node.type.name == "[]":
        value = operations.array(run, args, node)
    elif kind is not None and kind != "foreign":
        value = operations.construct(run, kind, args, node, node.args[0] if node.args else None)
    elif run.frame.library.function(node.type.name, len(args)):
        return call_value(run, names.reference(run, ir.External(node.type.name)), args, {}, node)
    else:
        run.link_targets += [one for one in args if one.kind in RECORDS]
        is_given_much = any(_is_input_sized(run, one) for one in args)
        value = unknown(run, node, args) if is_given_much else run.new(kind or "object")
        if not is_given_much:
            _run_tasks(run, args, node)
    return memory.apply_type(run, value, node.type, module)


def instantiate(run: Run, cls: ir.Class, args: list[Value], keywords: Keywords, node: ir.Node) -> Value:
    kind = run.summaries.kind_of_class(cls)
    instance = run.new(kind, None if kind == "object" else ZERO)
    instance.cls = cls
    if constructors := [one for one in run.summaries.methods(cls, ir.CONSTRUCTOR) if not one.is_abstract]:
        functions.invoke(run, _overload(run, constructors, args), args, keywords, node, instance)
    else:
        for name, value in (*zip(cls.fields, args, strict=False), *keywords.items()):
            names.field_cell(run, instance, name).initial = value
    return instance


def unknown(run: Run, node: ir.Node, args: list[Value]) -> Value:
    callee = run.text(node.callee if isinstance(node, ir.Call) else node)
    if callee not in run.summary.unknown_calls:
        run.summary.unknown_calls.append(callee)
    if any(_is_input_sized(run, value) for value in args):
        run.estimate(f"`{callee}` is given a collection, and its cost is not known")
    if run.mode == "program":
        _run_tasks(run, args, node)
    elif run.mode != "declaration" and [one for one in args if one.closure is not None and _may_loop(run, one)]:
        run.estimate(f"`{callee}` may run the function that it is given")
    for scope in run.open_scopes():
        scope.calls_unknown = True
    result = memory.named(f"{callee}()", born=run.clock)
    result.is_piece = True
    return result


def _run_tasks(run: Run, handed_over: list[Value], node: ir.Node) -> bool:
    """Nobody knows how often an unknown function runs its callback; a program's is its work, as in a thread."""
    if run.mode != "program":
        return False
    name, tasks = run.frame.library.operators.get("run", ""), []
    for value in handed_over:
        if isinstance(value.target, list):
            tasks.append(value)
        elif value.cls is not None and (methods := run.summaries.methods(value.cls, name)):
            tasks.append(names.reference(run, methods, value))
    for task in tasks:
        call_value(run, task, [], {}, node)
    return bool(tasks)


def _may_loop(run: Run, callback: Value) -> bool:
    if not isinstance(callback.target, list):
        return False
    return any(isinstance(one, ir.Loop | ir.ForEach) for one in run.summaries.outline(callback.target[0]).nodes)


def _is_input_sized(run: Run, value: Value) -> bool:
    if value.kind not in COLLECTIONS or value.kind == "string" or value.is_piece:
        return False
    return memory.size(run, value).constant is None
