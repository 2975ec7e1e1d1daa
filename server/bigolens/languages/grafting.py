"""Putting a fresh lowering into the module that it replaces, keeping the objects of all that is the same in both.

Summaries are kept by these objects. The outcome is the fresh lowering by construction, whatever the edit was.
"""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any, TypeVar

from bigolens import ir
from bigolens.edits import NEW_FUNCTION, Edit
from bigolens.facts.decorators import rebindings
from bigolens.languages.likeness import Pairs, paired
from bigolens.languages.offsets import functions_of, spanned_in, variables_of
from bigolens.languages.reuse import Imprint, Reuse

T = TypeVar("T")
_OWN_FIELDS = ("top_level", "classes")


def has_same_outline(old: ir.Module, new: ir.Module) -> bool:
    """A class, a package or a wildcard import bears on names that cannot be listed."""
    return _outline(old) == _outline(new)


def _outline(module: ir.Module) -> object:
    classes = [
        (
            (owner.qualified_name, owner.bases, owner.outer and owner.outer.qualified_name),
            (owner.is_interface, owner.is_record, owner.is_partial),
            module.source[owner.start : owner.end].partition(owner.name.encode())[0]
            if owner.name.isidentifier()
            else b"",
        )
        for owner in module.classes
    ]
    aliases = {name: it.bases for name, it in module.definitions.items() if isinstance(it, ir.Class) and it.is_alias}
    return classes, aliases, module.package, module.wildcard_imports


class Graft:
    def __init__(self, old: ir.Module, new: ir.Module, reuse: Reuse) -> None:
        """The modules have the same outline. `new` is used up."""
        self._old, self._new = old, new
        self._kept: dict[Any, Any] = {new: old, new.top_level: old.top_level}
        """The old object for each new one that is the same."""
        self._kept.update(zip(new.classes, old.classes, strict=True))
        self.edit = Edit(old)
        before = functions_of(old)
        self._kept.update(reuse.stand_ins)
        self._keep_twins(reuse.twins)
        self._keep_functions(before)
        self._keep_top_level()
        self._adopt_the_rest()
        self._keep_variables()
        for owner, fresh in zip(old.classes, new.classes, strict=True):
            self._take_members(owner, fresh)
        self._take_tables()
        kept = set(self._kept.values())
        gone = spanned_in(function for function in before if function not in kept)
        self.edit.changed.update(item for item in gone if isinstance(item, ir.Function) and item not in kept)

    def kept(self, item: T) -> T:
        found: T = self._kept.get(item, item)
        return found

    def kept_imprint(self, imprint: Imprint) -> Imprint:
        kept = self.kept
        writes = [
            it._replace(target=kept(it.target), value=kept(it.value), function=kept(it.function))
            for it in imprint.writes
        ]
        return imprint._replace(writes=writes)

    def _keep(self, pairs: Pairs) -> None:
        for old, new in pairs:
            self._kept[new], old.start, old.end = old, new.start, new.end
            if type(old) is ir.Function:
                old.name_start, old.name_end = new.name_start, new.name_end

    def _keep_twins(self, twins: dict[ir.Function, ir.Function]) -> None:
        """Only what stands outside its text, such as a prototype, can have made one differ."""
        for twin, old in twins.items():
            if not (pairs := paired(old, twin, self._kept)):
                old.params, old.decorators, old.is_static = twin.params, twin.decorators, twin.is_static
                old.is_virtual, old.is_property, old.is_setter = twin.is_virtual, twin.is_property, twin.is_setter
                self.edit.changed.add(old)
                self.edit.names.add(old.name)
            self._keep(pairs or [(old, twin)])

    def _keep_functions(self, before: list[ir.Function]) -> None:
        """Those that no node holds. A class may be inside a function, so the outer ones go first."""
        candidates: dict[object, list[ir.Function]] = {}
        taken = set(self._kept.values())
        for function in before:
            if (
                function.name
                and function not in taken
                and (function.outer is None or function.outer.owner is not function.owner)
            ):
                candidates.setdefault(self._key(function), []).append(function)
        for function in sorted(functions_of(self._new), key=lambda it: it.start):
            if function not in self._kept and (alike := candidates.get(self._key(function))):
                old = alike.pop(0)
                is_placed_alike = self.kept(function.outer) is old.outer and old.outer is not self._old.top_level
                if is_placed_alike and (pairs := paired(old, function, self._kept)):
                    self._keep(pairs)

    def _key(self, function: ir.Function) -> object:
        return function.qualified_name, self.kept(function.owner), function.module.source[function.start : function.end]

    def _keep_top_level(self) -> None:
        old, new = self._old.top_level, self._new.top_level
        old.end, old.has_syntax_error = new.end, new.has_syntax_error
        is_same = old.locals == new.locals and _texts(self._old, old.body) == _texts(self._new, new.body)
        pairs = paired([old.body, old.managers], [new.body, new.managers], self._kept) if is_same else None
        if pairs is not None and old.is_generator == new.is_generator:
            self._keep(pairs)
            return
        self.edit.changed.update(item for item in (old, *spanned_in(old.body)) if isinstance(item, ir.Function))
        self.edit.names.update(rebindings(old.body), rebindings(new.body))
        old.body, old.managers, old.locals, old.is_generator = new.body, new.managers, new.locals, new.is_generator

    def _adopt_the_rest(self) -> None:
        fresh = [function for function in functions_of(self._new) if function not in self._kept]
        for function in fresh:  # An initialiser may be a kept function's decorator or default.
            function.body = [self.kept(node) for node in function.body]
            for param in function.params:
                param.default = self.kept(param.default)
        values = (value for variable in variables_of(self._new) for value, _ in variable.assignments)
        top = self._old.top_level.body if self._old.top_level in self.edit.changed else ()
        decorators = (node for it in self.edit.changed if isinstance(it, ir.Function) for node in it.decorators)
        for item in spanned_in([*fresh, *top, *decorators, *(value for value in values if value not in self._kept)]):
            if type(item) is ir.Function and item.module is self._new and item not in self._kept:
                item.module, item.owner, item.outer = self._old, self.kept(item.owner), self.kept(item.outer)
                if item.name:
                    self.edit.names.update((item.name, NEW_FUNCTION))

    def _keep_variables(self) -> None:
        tables: list[tuple[dict[str, Any], dict[str, Any]]] = [(self._old.definitions, self._new.definitions)]
        tables += [(old.fields, new.fields) for old, new in zip(self._old.classes, self._new.classes, strict=True)]
        gone = set(variables_of(self._old))
        for before, now in tables:
            for name, fresh in now.items():
                if isinstance(fresh, ir.Variable) and fresh not in self._kept:
                    old = before.get(name)
                    assignments = [(self._value(value), self.kept(holder)) for value, holder in fresh.assignments]
                    if isinstance(old, ir.Variable) and old in gone and self._is_same_variable(old, fresh):
                        gone.remove(old)
                        self._kept[fresh] = old
                    else:
                        self._kept[fresh] = fresh
                    self._kept[fresh].assignments = assignments
        self.edit.changed |= gone

    def _value(self, node: ir.Node) -> ir.Node:
        """The part of a value that a pattern takes is a node of its own, around one of the function's."""
        if node not in self._kept and isinstance(node, ir.Attr | ir.Index):
            node.owner = self._value(node.owner)
        return self.kept(node)

    def _is_same_variable(self, old: ir.Variable, new: ir.Variable) -> bool:
        if (old.name, old.type, old.is_static, old.is_reassigned) != (
            new.name,
            new.type,
            new.is_static,
            new.is_reassigned,
        ):
            return False
        if [holder for _, holder in old.assignments] != [self.kept(holder) for _, holder in new.assignments]:
            return False
        for (before, _), (now, _) in zip(old.assignments, new.assignments, strict=True):
            if self.kept(now) is not before:
                pairs = paired(before, now, self._kept)
                if pairs is None or any(type(one) is ir.Function for one, _ in pairs):
                    return False
                if _texts(self._old, [before]) != _texts(self._new, [now]):
                    return False
        return True

    def _take_members(self, owner: ir.Class, fresh: ir.Class) -> None:
        methods, variables = self._adopted(fresh.methods), self._adopted(fresh.fields)
        self.edit.names |= _differing(owner.methods, methods) | _differing(owner.fields, variables)
        if [*owner.methods.items(), *owner.fields.items()] != [*methods.items(), *variables.items()]:
            self.edit.changed.add(owner)
        owner.start, owner.end, owner.methods, owner.fields = fresh.start, fresh.end, methods, variables

    def _take_tables(self) -> None:
        old, new, edit = self._old, self._new, self.edit
        for name, alias in new.definitions.items():
            if isinstance(alias, ir.Class) and alias.is_alias:
                self._kept[alias] = old.definitions[name]
        new.definitions = self._adopted(new.definitions)
        new.functions = [self.kept(function) for function in new.functions]
        new.initialisers = [self.kept(function) for function in new.initialisers]
        edit.changes_imports = old.imports != new.imports
        edit.names |= _differing(old.definitions, new.definitions) | (old.declared_only ^ new.declared_only)
        edit.names |= _differing(old.imports, new.imports) | _differing(old.type_bounds, new.type_bounds)
        edit.names |= _differing(old.type_qualifiers, new.type_qualifiers)
        edit.names |= {name.partition(ir.RIVAL_MARK)[0] for name in edit.names}
        for each in fields(ir.Module):
            if each.name not in _OWN_FIELDS:
                setattr(old, each.name, getattr(new, each.name))

    def _adopted(self, table: dict[str, Any]) -> dict[str, Any]:
        """Two names may share one list of functions."""
        for found in table.values():
            if isinstance(found, list):
                found[:] = map(self.kept, found)
        return {name: found if isinstance(found, list) else self.kept(found) for name, found in table.items()}


def _texts(module: ir.Module, nodes: Iterable[ir.Node]) -> list[bytes]:
    return [module.source[node.start : node.end] for node in nodes]


def _differing(before: dict[str, T], now: dict[str, T]) -> set[str]:
    return {name for name in before.keys() & now.keys() if before[name] != now[name]} | (before.keys() ^ now.keys())
