"""What names and fields refer to, and assigning to them."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, constant
from bigolens.cost import memory, shapes, storing, streams, subscripts
from bigolens.cost.state import Frame, Run
from bigolens.cost.values import Cell, Shape, Value
from bigolens.facts.syntax import last_name
from bigolens.library import COLLECTIONS, MAPS, RECORDS


def cell_of(run: Run, name: str) -> Cell:
    frame = run.frame
    cell = frame.cells.get(name)
    if cell is None:
        cell = frame.cells[name] = _find(run, name)
    return cell


def _find(run: Run, name: str) -> Cell:
    frame: Frame | None = run.frame
    function: ir.Function | None = run.frame.function
    module, owner = run.frame.function.module, None
    while function is not None:
        if frame is not None and frame.function is not function:
            frame = None
        if name in function.locals:
            if frame is None or (run.mode == "declaration" and frame is run.frames[0]):
                run.summaries.note_use(function)
                return _shared(run, run.summaries.outline(function).variable(name), module, is_captured=True)
            if name not in frame.cells:
                frame.cells[name] = Cell(name, frame.born)
            return frame.cells[name]
        owner = owner or function.owner
        frame, function = frame and frame.outer, function.outer
    while owner is not None and run.frame.library.implicit_this:
        this = run.frame.this if run.frame.this is not None and owner is class_of(run.frame.function) else None
        if (found := run.summaries.field(owner, name)) is not None:
            return field_cell(run, this, name) if this else _shared(run, found[0], found[1].module)
        owner = owner.outer
    definition = run.summaries.lookup(module, name)
    if isinstance(definition, ir.Variable):
        return _shared(run, definition, module)
    return Cell(name, 0, lambda: reference(run, definition or ir.External(name)))


def own_methods(run: Run, name: str) -> Value | None:
    """The methods that a bare name calls. They may share it with a field or, in Java, with a variable."""
    function = run.frame.function
    owner = class_of(function) if run.frame.library.implicit_this else None
    if owner is None or (name in function.locals and memory.read(run, cell_of(run, name)).target is not None):
        return None
    this = run.frame.this
    while owner is not None:
        if methods := run.summaries.methods(owner, name):
            return reference(run, methods, this)
        owner, this = owner.outer, None
    return None


def class_of(function: ir.Function) -> ir.Class | None:
    return function.owner or (class_of(function.outer) if function.outer else None)


def is_imported(run: Run, node: ir.Node | None) -> bool:
    while isinstance(node, ir.Attr):
        node = node.owner
    return isinstance(node, ir.Name) and node.id in run.frame.function.module.imports


def _shared(run: Run, variable: ir.Variable, home: ir.Module, is_captured: bool = False) -> Cell:
    def make() -> Value:
        shape = run.summaries.shape(variable, home)
        if run.mode == "program" and not is_captured:
            return shapes.as_initialised(run, shape, variable.name, 0)
        return shapes.as_input(run, shape, variable.name)

    if variable not in run.shared:
        is_script_variable = run.mode == "program" and not run.frame.library.implicit_this
        run.shared[variable] = Cell(variable.name, 0, make, is_field=not is_script_variable)
    return run.shared[variable]


def reference(run: Run, target: ir.Definition, receiver: Value | None = None) -> Value:
    if isinstance(target, ir.Variable):
        return memory.read(run, _shared(run, target, run.frame.function.module))
    value = Value("new", 0)
    if isinstance(target, ir.External) and receiver is None:
        if (known := run.frame.library.number(target.name)) is not None:
            return run.scalar(constant(known))
        kind = run.frame.library.value_kind(target.name)
        if kind not in ("number", "string"):
            value = memory.named(target.name)
        value.kind = kind
    value.target, value.receiver = target, receiver
    return value


def attribute(run: Run, owner: Value, name: str) -> Value:
    target = owner.target
    if isinstance(target, ir.Module):
        found = run.summaries.member(run.frame.function.module, target, name)
        return reference(run, found or ir.External(name))
    if owner.kind in ("reader", "writer") and target is None:
        is_method = run.frame.library.method(name, owner.kind, None) and not run.frame.library.implicit_this
        return reference(run, ir.External(name), owner) if is_method else streams.read_input(run, run.node, None)
    if isinstance(target, ir.External) and owner.receiver is None:
        return reference(run, ir.External(f"{target.name}.{name}"))
    cls = target if isinstance(target, ir.Class) else owner.cls
    if cls is not None:
        variable = run.summaries.field(cls, name)
        if variable is None and (methods := run.summaries.methods(cls, name)):
            return reference(run, methods, None if cls is target else owner)
        if cls is target:
            inner = next((one for one in cls.module.classes if one.outer is cls and one.name == name), None)
            if variable is None:
                return reference(run, inner) if inner else run.scalar(UNITY)
            return memory.read(run, _shared(run, variable[0], variable[1].module))
    if owner.kind in COLLECTIONS and owner.kind != "map" and run.frame.library.method(name, owner.kind, None):
        return reference(run, ir.External(name), owner)
    return memory.read(run, field_cell(run, owner, name))


def field_cell(run: Run, owner: Value, name: str) -> Cell:
    found = run.summaries.field(owner.cls, name) if owner.cls is not None else None
    if found is None and owner is run.frame.this and (subclass := class_of(run.frame.function)) is not None:
        found = run.summaries.field(subclass, name)
    if found is not None and found[0].is_static:
        return _shared(run, found[0], found[1].module)
    if owner.fields is None:
        owner.fields = {}
    if name not in owner.fields:
        run.steps += 1
        shape = run.summaries.shape(found[0], found[1].module) if found else Shape()
        cell = owner.fields[name] = Cell(name, owner.born, is_field=True)
        cell.make = lambda: _first_field(run, owner, cell, shape)
    return owner.fields[name]


def _first_field(run: Run, owner: Value, cell: Cell, shape: Shape) -> Value:
    name = cell.name
    if owner.path is not None or shape.is_constant:
        root, path = owner.path or (owner.name, ())
        value = shapes.as_input(run, shape, root, (*path, name))
        value.born, value.is_piece = owner.born, owner.is_piece
    elif owner.role == "new" or not owner.members:
        value = shapes.as_initialised(run, shape, f"{owner.name or 'object'}.{name}", owner.born)
    else:
        # The placeholder ends the search where a collection holds its own elements.
        summary = cell.initial = memory.among("any", owner.born, [])
        # Rewiring a tree joins joins of joins, so far down only one way is followed.
        sources = owner.members[: 1 if owner.role == "head" or run.field_depth > 2 else 4]
        run.field_depth += 1
        for member in sources:
            if member.literal is None:
                memory.include(summary, memory.read(run, field_cell(run, member, name)))
        run.field_depth -= 1
        summary.take_type_of(shapes.as_input(run, shape, name))
        if owner.role == "any":
            return summary
        value = memory.part(owner.born, summary, owner)
    value.parent, value.step, value.origins = owner, name, owner.origins
    return value


def assign(run: Run, target: ir.Node, value: Value) -> None:
    if type(target) is ir.Name:
        cell = cell_of(run, target.id)
        run.scope.state[cell] = value
        run.summary.depends_on_caller |= cell.is_field
        if not value.name:
            value.name = target.id
    elif isinstance(target, ir.Attr):
        _assign_field(run, run.evaluate(run, target.owner), target.name, value)
    elif isinstance(target, ir.Literal):
        _destructure(run, target, value)
    elif isinstance(target, ir.Index | ir.Slice):
        subscripts.assign_subscript(run, target, value)
    elif isinstance(target, ir.Assign):
        assign(run, target.target, value)
    elif isinstance(target, ir.Op) and target.op == "address":
        assign(run, target.args[0], value)


def _assign_field(run: Run, owner: Value, name: str, value: Value) -> None:
    if owner.kind == "list" and name in run.frame.library.properties:
        storing.resize(run, owner, memory.number(run, value))
        storing.note_write(run, owner, None, removes=True)
        return
    found = run.summaries.field(owner.target, name) if isinstance(owner.target, ir.Class) else None
    cell = _shared(run, found[0], found[1].module) if found else field_cell(run, owner, name)
    if value.literal is not None and value.literal.value is None and owner.role == "new":
        # A link that starts as null may be set through another name for the same record.
        return
    run.scope.state[cell] = value
    run.summary.depends_on_caller |= value.kind in COLLECTIONS or owner.role != "new"
    value.name = value.name or f"{owner.name}.{name}"
    if value.kind in (*RECORDS, None) and value.literal is None:
        run.link_targets.append(value)
        for scope in run.open_scopes():
            scope.relinks = True
        if value.role == "new" and value.kind in RECORDS:
            storing.keep_alive(run, value)


def _destructure(run: Run, pattern: ir.Literal, value: Value) -> None:
    if run.mode == "program" and not any(isinstance(target, ir.Spread) for target in pattern.items):
        run.unpacked.append(value)
    if value.is_read and value.items is None:
        run.reads += len(pattern.items) - 1
    for position, target in enumerate(pattern.items):
        if isinstance(target, ir.Spread):
            left_over = memory.size(run, value).plus(UNITY, 1 - len(pattern.items))
            rest = run.new("list", UNITY if value.is_piece or pattern.kind == "map" else left_over)
            rest.element = memory.element(run, value)
            assert rest.size is not None
            run.charge(run.step("operation", "copy", target, "`{}` copies the rest", target, rest.size.bound()), value)
            assign(run, target.value, rest)
        elif pattern.kind == "map" and isinstance(target, ir.Literal):
            key = target.items[0]
            assign(run, target.items[1], attribute(run, value, str(key.value) if isinstance(key, ir.Const) else ""))
        elif value.is_read and value.items is None and not isinstance(target, ir.Literal):
            assign(run, target, streams.named_input(run, run.text(target), memory.element(run, value).kind))
        else:
            assign(run, target, memory.item(run, value, position))


def guess_kind(run: Run, value: Value, node: ir.Node, is_searched: bool = False) -> None:
    """Give a value without a type the kind that the function's use of it points to."""
    name = last_name(node)
    kind = run.summaries.outline(run.frame.function).suggested_kinds.get(name or "")
    if kind is None and is_searched:
        is_subscripted = any(
            isinstance(one, ir.Index) and last_name(one.owner) == name and not isinstance(one.index, ir.Const)
            for one in run.summaries.outline(run.frame.function).nodes
        )
        kind = "map" if is_subscripted and not _is_indexed_by_position(run, name) else None
    if kind is not None:
        value.kind, value.kind_is_guess = kind, True


def _is_indexed_by_position(run: Run, name: str | None) -> bool:
    return any(
        isinstance(node, ir.Call)
        and (operation := run.frame.library.function(last_name(node.callee) or "", len(node.args))) is not None
        and operation.name in ("size", "enumerate")
        and any(last_name(argument) == name for argument in node.args)
        for node in run.summaries.outline(run.frame.function).nodes
    )


def blank(run: Run, written: ir.Type | None) -> Value:
    """A variable that is declared without a value."""
    value = memory.apply_type(run, run.new(None), written, run.frame.function.module)
    value.number = ZERO
    value.size = ZERO if value.kind in COLLECTIONS or value.kind in MAPS else None
    return value
