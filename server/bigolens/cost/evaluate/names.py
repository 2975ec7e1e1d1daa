"""What names and fields refer to."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, constant
from bigolens.cost.domain import elements, shapes, variables
from bigolens.cost.domain.frames import Frame
from bigolens.cost.domain.run import Run, name_node
from bigolens.cost.domain.values import Cell, Referent, Role, Value, combined, named
from bigolens.cost.evaluate import streams
from bigolens.cost.summary import InputPath, Shape
from bigolens.facts.definitions import class_of
from bigolens.facts.syntax import last_name
from bigolens.library import COLLECTIONS, STREAMS


def name(run: Run, node: ir.Name) -> Value:
    if node.id in (ir.THIS, ir.SUPER):
        return run.frame.this or named(ir.THIS)
    return variables.read(run, cell_of(run, node.id))


def cell_of(run: Run, name: str) -> Cell:
    frame = run.frame
    cell = frame.cells.get(name)
    if cell is None:
        cell = frame.cells[name] = _local(run, name) or _field_in_scope(run, name) or _global(run, name)
    return cell


def _local(run: Run, name: str) -> Cell | None:
    frame: Frame | None = run.frame
    function: ir.Function | None = run.frame.function
    while function is not None and name not in function.locals:
        frame, function = frame and frame.outer, function.outer
        if frame is not None and frame.function is not function:
            frame = None
    if function is None:
        return None
    if frame is None or (frame.is_fragment and name not in frame.cells):
        # The function that declares it is not under way, so it is an input.
        run.definitions.note_use(function)
        return shared_cell(run, run.definitions.overview(function).variable(name), run.module, is_captured=True)
    if name not in frame.cells:
        frame.cells[name] = Cell(name, frame.born)
    return frame.cells[name]


def _field_in_scope(run: Run, name: str) -> Cell | None:
    owner = class_of(run.frame.function) if run.library.implicit_this else None
    this = run.frame.this
    while owner is not None:
        if (found := run.definitions.field(owner, name)) is not None:
            return field_cell(run, this, name) if this else shared_cell(run, *found)
        owner, this = owner.outer, None
    return None


def _global(run: Run, name: str) -> Cell:
    definition = run.definitions.lookup(run.module, name)
    if isinstance(definition, ir.Variable):
        return shared_cell(run, definition, run.module)
    return Cell(name, 0, lambda: reference(run, definition or ir.External(name)))


def own_methods(run: Run, name: str) -> Value | None:
    """The methods that a bare name calls. They may share it with a field or, in Java, with a variable."""
    function = run.frame.function
    owner = class_of(function) if run.library.implicit_this else None
    if owner is None or (name in function.locals and variables.read(run, cell_of(run, name)).referent is not None):
        return None
    this = run.frame.this
    while owner is not None:
        if methods := run.definitions.methods(owner, name):
            return reference(run, methods, this)
        owner, this = owner.outer, None
    return None


def shared_cell(run: Run, variable: ir.Variable, home: ir.Module, is_captured: bool = False) -> Cell:
    def make() -> Value:
        shape = run.summaries.shape(variable, home)
        initial = None if is_captured else run.policy.initial_global(run, shape, variable.name)
        return initial or shapes.as_input(run, shape, variable.name)

    if variable not in run.heap.shared:
        run.heap.shared[variable] = Cell(variable.name, 0, make, is_field=run.policy.calls_change_globals(run))
    return run.heap.shared[variable]


def reference(run: Run, target: ir.Definition, receiver: Value | None = None) -> Value:
    if isinstance(target, ir.Variable):
        return variables.read(run, shared_cell(run, target, run.module))
    if isinstance(target, ir.External) and receiver is None:
        if (known := run.library.number(target.name)) is not None:
            return run.scalar(constant(known))
        kind = run.library.value_kind(target.name)
        value = Value(Role.NEW, 0) if kind in ("number", "string") else named(target.name)
        value.kind = kind
    else:
        value = Value(Role.NEW, 0)
    value.referent = Referent(target, receiver)
    return value


def attribute(run: Run, owner: Value, name: str) -> Value:
    target, library = owner.target, run.library
    if isinstance(target, ir.Module):
        return reference(run, run.definitions.member(run.module, target, name) or ir.External(name))
    if isinstance(target, ir.Class):
        return _static_member(run, target, name)
    if isinstance(target, ir.External) and owner.receiver is None:
        return reference(run, ir.External(f"{target.name}.{name}"))
    if owner.kind in STREAMS and target is None:
        if library.method(name, owner.kind, None) and not library.implicit_this:
            return reference(run, ir.External(name), owner)
        return streams.read_input(run, name_node(run.summary.function), None)
    cls = owner.cls
    if cls is not None and not run.definitions.field(cls, name) and (methods := run.definitions.methods(cls, name)):
        return reference(run, methods, owner)
    if owner.kind in COLLECTIONS and owner.kind != "map" and library.method(name, owner.kind, None):
        return reference(run, ir.External(name), owner)
    return variables.read(run, field_cell(run, owner, name))


def _static_member(run: Run, cls: ir.Class, name: str) -> Value:
    if found := run.definitions.field(cls, name):
        return variables.read(run, shared_cell(run, *found))
    if methods := run.definitions.methods(cls, name):
        return reference(run, methods)
    inner = next((one for one in cls.module.classes if one.outer is cls and one.name == name), None)
    # What is left is likely a member of an enum.
    return reference(run, inner) if inner else run.scalar(UNITY)


def field_cell(run: Run, owner: Value, name: str) -> Cell:
    found = run.definitions.field(owner.cls, name) if owner.cls is not None else None
    if found is None and owner is run.frame.this and (subclass := class_of(run.frame.function)) is not None:
        found = run.definitions.field(subclass, name)
    if found is not None and found.variable.is_static:
        return shared_cell(run, *found)
    if owner.fields is None:
        owner.fields = {}
    if name not in owner.fields:
        run.steps += 1
        shape = run.summaries.shape(*found) if found else Shape()
        cell = owner.fields[name] = Cell(name, owner.born, is_field=True)
        cell.make = lambda: _first_field(run, owner, cell, shape)
    return owner.fields[name]


def _first_field(run: Run, owner: Value, cell: Cell, shape: Shape) -> Value:
    name = cell.name
    if carried := _carried_field(run, owner, cell):
        return carried
    if owner.path is not None or shape.is_constant:
        root, steps = owner.path or InputPath(owner.name)
        value = shapes.as_input(run, shape, root, (*steps, name))
        value.born, value.is_unit_size = owner.born, owner.is_unit_size
    elif owner.role is Role.NEW or not owner.members:
        value = shapes.as_initialised(run, shape, f"{owner.name or 'object'}.{name}", owner.born)
    elif owner.role is Role.ANY:
        return _field_of_members(run, owner, cell, shape)
    else:
        value = elements.view_of(_field_of_members(run, owner, cell, shape), owner, owner.born)
    value.parent, value.step, value.origins = owner, name, owner.origins
    return value


def _carried_field(run: Run, owner: Value, cell: Cell) -> Value | None:
    """A collection in an instance that each pass replaces, as `total = total + part` does, may grow with the passes."""
    scope = owner.scope
    if owner.role is not Role.HEAD or owner.cls is None or scope is None or scope.is_recursion or scope.is_closed:
        return None
    if owner.members[0].role is not Role.NEW or not _is_replaced_by_result(run, owner):
        return None
    entry = variables.read(run, field_cell(run, owner.members[0], cell.name), scope.parent)
    if entry.kind not in COLLECTIONS:
        return None
    scope.heads[cell] = variables.head(scope, entry)
    return scope.heads[cell]


def _is_replaced_by_result(run: Run, head: Value) -> bool:
    """A walk from node to node only reads links. An accumulator is given what an operator or a call makes of it."""
    assert head.scope is not None
    names = {cell.name for cell, one in head.scope.heads.items() if one is head}
    writes = (
        one for one in ir.walk([head.scope.node]) if isinstance(one, ir.Assign) and last_name(one.target) in names
    )
    return any(one.op or isinstance(one.value, ir.Op | ir.Call | ir.New) for one in writes)


def hand_on_fields(run: Run, variable: Cell, value: Value) -> None:
    """The variable's next value brings the next values of its carried fields."""
    head = run.scope.heads.get(variable) if value.cls is not None else None
    for name, cell in list((head.fields or {}).items()) if head else ():
        if cell in run.scope.heads:
            run.scope.state[cell] = variables.read(run, field_cell(run, value, name))


def _field_of_members(run: Run, owner: Value, cell: Cell, shape: Shape) -> Value:
    # Filling the cell first ends the search where a collection holds its own elements.
    summary = cell.initial = combined(Role.ANY, owner.born, [])
    # Rewiring a tree joins joins of joins, so far down only one way is followed.
    followed = owner.members[: 1 if owner.role is Role.HEAD or run.heap.field_depth > 2 else 4]
    run.heap.field_depth += 1
    for member in followed:
        if member.literal is None:
            elements.include(summary, variables.read(run, field_cell(run, member, cell.name)))
    run.heap.field_depth -= 1
    summary.take_type_of(shapes.as_input(run, shape, cell.name))
    return summary
