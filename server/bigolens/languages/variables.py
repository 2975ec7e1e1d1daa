"""Which field or module-level variable each assignment writes."""

from collections.abc import Iterator
from typing import NamedTuple

from bigolens import ir
from bigolens.facts.syntax import is_own_field


class Write(NamedTuple):
    target: ir.Node
    value: ir.Node | None
    """None where the new value is not a plain expression: `+=`, input, a loop's variable."""
    function: ir.Function
    repeats: bool = False
    type: ir.Type | None = None


def unpack(target: ir.Node, value: ir.Node | None) -> Iterator[tuple[ir.Node, ir.Node | None]]:
    """The names and attributes inside a destructuring target, each with its part of the value."""
    if isinstance(target, ir.Name | ir.Attr):
        yield target, value
    elif isinstance(target, ir.Spread):
        yield from unpack(target.value, value)
    elif isinstance(target, ir.Assign):
        yield from unpack(target.target, value)
    elif isinstance(target, ir.Literal):
        paired = isinstance(value, ir.Literal) and value.kind != "map" and len(value.items) == len(target.items)
        for position, item in enumerate(target.items):
            part = value
            if target.kind == "map" and isinstance(item, ir.Literal):
                key, item = item.items
                part = value and ir.Attr(value.start, value.end, value, str(getattr(key, "value", "")))
            elif paired and isinstance(value, ir.Literal):
                part = value.items[position]
            elif value and not isinstance(item, ir.Spread):
                part = ir.Index(value.start, value.end, value, ir.Const(value.end, value.end, position))
            yield from unpack(item, part)


class Variables:
    def __init__(self, module: ir.Module, bare_fields: bool) -> None:
        self._module = module
        self._bare_fields = bare_fields
        self._fields: dict[str, list[ir.Variable]] = {}
        for owner in module.classes:
            for name, variable in owner.fields.items():
                self._fields.setdefault(name, []).append(variable)

    def record(self, writes: list[Write], free: list[ir.Name]) -> None:
        unbound = set(free)
        for write in writes:
            target = write.target
            if isinstance(target, ir.Name) and target not in unbound:
                continue
            if variable := self.written(write):
                variable.type = variable.type or write.type
                if write.value is None or write.repeats or variable.assignments:
                    variable.is_reassigned = True
                variable.is_reassigned |= write.function is not self._module.top_level
                if is_own_field(target) and not self._bare_fields and not write.function.is_static:
                    variable.is_static = False  # The class's value was only a default.
                if write.value:
                    variable.assignments.append((write.value, write.function))
            elif isinstance(target, ir.Attr):  # Through an object of unknown class: any field of that name.
                for variable in self._fields.get(target.name, ()):
                    variable.is_reassigned = True

    def written(self, write: Write) -> ir.Variable | None:
        target, owner = write.target, write.function.owner
        if isinstance(target, ir.Name):
            while owner and self._bare_fields:
                if variable := self._field(owner, target.id):
                    return variable
                owner = owner.outer
            found = self._module.definitions.get(target.id)
            return found if isinstance(found, ir.Variable) else None
        if not (isinstance(target, ir.Attr) and isinstance(target.owner, ir.Name)):
            return None
        if target.owner.id != ir.THIS:
            named = self._module.definitions.get(target.owner.id)
            return named.fields.get(target.name) if isinstance(named, ir.Class) else None
        if owner is None:
            return None
        if self._bare_fields:
            return self._field(owner, target.name)
        if target.name in owner.methods:  # A property's setter.
            return None
        if target.name not in owner.fields:
            if inherited := self._field(owner, target.name):
                return inherited
            owner.fields[target.name] = ir.Variable(target.name)
        return owner.fields[target.name]

    def _field(self, owner: ir.Class, name: str) -> ir.Variable | None:
        lineage = [owner]
        for ancestor in lineage:
            if name in ancestor.fields:
                return ancestor.fields[name]
            bases = (self._module.definitions.get(base.name) for base in ancestor.bases)
            lineage += [base for base in bases if isinstance(base, ir.Class) and base not in lineage]
        return None
