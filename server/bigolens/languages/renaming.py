"""Giving a lowered function another name, where nothing else in its module's lowering hangs on either name."""

from typing import TypeVar

from bigolens import ir

T = TypeVar("T")


def can_take(function: ir.Function, name: str, among_overloads: bool) -> bool:
    """Whether its new place in the tables is known. Among overloads that holds where they are in the source's order."""
    owner = function.owner
    table = owner.methods if owner else function.module.definitions
    if table.get(function.name) == [function] and name not in table:
        return True
    if owner is None or not among_overloads or function not in owner.methods.get(function.name, ()):
        return False
    return [*_regrouped(owner, function, function.name).items()] == [*owner.methods.items()]


def rename(function: ir.Function, name: str) -> None:
    owner, module = function.owner, function.module
    if owner is None:
        module.definitions = _with_key(module.definitions, function.name, name)
    elif name in owner.methods or len(owner.methods[function.name]) > 1:
        owner.methods = _regrouped(owner, function, name)
    else:
        owner.methods = _with_key(owner.methods, function.name, name)
    function.name, function.qualified_name = name, qualified_as(function, name)


def _regrouped(owner: ir.Class, renamed: ir.Function, name: str) -> dict[str, list[ir.Function]]:
    entries = ((key, method) for key, overloads in owner.methods.items() for method in overloads)
    table: dict[str, list[ir.Function]] = {}
    for key, method in sorted(entries, key=lambda entry: entry[1].start):
        table.setdefault(name if method is renamed else key, []).append(method)
    return table


def qualified_as(function: ir.Function, name: str) -> str:
    return function.qualified_name.removesuffix(function.name) + name


def _with_key(table: dict[str, T], old: str, new: str) -> dict[str, T]:
    return {new if key == old else key: value for key, value in table.items()}
