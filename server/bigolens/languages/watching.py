"""Seeing what a lowering asks of its module's tables."""

from typing import Any

from bigolens import ir

_TABLES = ("definitions", "imports", "type_qualifiers", "type_bounds")


class _Watched(dict[str, Any]):
    def __init__(self) -> None:
        super().__init__()
        self.asked: list[str] = []
        """All but the names that only a function was defined under."""

    def __contains__(self, name: Any) -> bool:
        self.asked.append(name)
        return super().__contains__(name)

    def __setitem__(self, name: str, found: Any) -> None:
        if not isinstance(found, list):
            self.asked.append(name)
        super().__setitem__(name, found)

    def get(self, name: str, default: Any = None) -> Any:
        self.asked.append(name)
        return super().get(name, default)

    def setdefault(self, name: str, found: Any = None) -> Any:
        self.asked.append(name)
        return super().setdefault(name, found)

    def update(self, entries: Any) -> None:  # type: ignore[override]
        self.asked += entries
        super().update(entries)


class Watch:
    def __init__(self, module: ir.Module) -> None:
        """The module is not yet lowered."""
        self._module = module
        self._tables = {name: _Watched() for name in _TABLES}
        for name, table in self._tables.items():
            setattr(module, name, table)

    def state(self) -> object:
        """The same as before, if nothing has been asked of the module or added to it since."""
        module = self._module
        lengths = len(module.classes), len(module.initialisers), len(module.wildcard_imports)
        return [len(table.asked) for table in self._tables.values()], lengths, module.package

    def end(self) -> set[str]:
        """The names that were looked up in its definitions, or that more than a function claims."""
        for name, table in self._tables.items():
            setattr(self._module, name, dict(table))
        return set(self._tables["definitions"].asked)
