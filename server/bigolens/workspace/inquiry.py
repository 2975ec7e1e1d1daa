"""One module's look-ups in other files: what the languages' resolvers have in common."""

import os
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeVar

from bigolens import ir
from bigolens.edits import Edit
from bigolens.sources import is_test_path
from bigolens.workspace.disk import Disk, Parsed, Question, family_of
from bigolens.workspace.survey import Survey

_Answer = TypeVar("_Answer")
_LONGEST_CHAIN = 100
_MOST_OVERRIDING_FILES = 40


class Inquiry:
    """Notes each question that it asks, and reads nothing outside `root`."""

    survey: ClassVar[Survey] = Survey()

    def __init__(self, disk: Disk, root: str, load: Callable[[str], ir.Module | None], asked: set[Question]) -> None:
        self._disk, self._load, self._asked = disk, load, asked
        self.root = root
        self._inside = os.path.join(root, "")
        self._following: set[tuple[object, ir.Module, str]] = set()
        self._members: dict[tuple[ir.Module, str], ir.Definition | None] = {}
        self._overriding: dict[tuple[ir.Class, str], list[ir.Class] | None] = {}
        self._names: dict[tuple[ir.Module, str], ir.Definition | None] = {}

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        """What a name that `module` does not define means there."""
        raise NotImplementedError

    def exported(self, module: ir.Module, name: str) -> ir.Definition | None:
        """What `name` means to those who import `module`."""
        return self.lookup(module, name)

    def imported(self, importer: ir.Module, source: str) -> ir.Module | None:
        """The module that an import names, in a language whose driver asks for its files one by one."""
        return None

    def bodies(self, owner: ir.Class, name: str) -> list[ir.Function]:
        return owner.methods.get(name, [])

    def is_declared_elsewhere(self, function: ir.Function) -> bool:
        return False

    @staticmethod
    def import_statement(name: str, imported: ir.Import) -> str:
        """The line that an excerpt needs, in a language where what a library name costs depends on its import."""
        return ""

    def is_importable(self, owner: ir.Class) -> bool:
        """False where no other file can derive from the class."""
        return True

    @staticmethod
    def widen(edit: Edit, old_source: bytes) -> bool:
        """Adds the names that other files now see differently though no table shows it. False if any name may be."""
        return True

    @staticmethod
    def names_sought(question: Question) -> set[str]:
        """The names whose look-ups alone ask this; none if it bears on others."""
        return {question[3]} if question[0] == "overriding" else set()

    def forget(self, names: set[str]) -> None:
        tables: tuple[dict[Any, Any], ...] = self._names, self._members, self._overriding
        for table in tables:
            for key in [key for key in table if key[1] in names or key[1].rpartition(".")[2] in names]:
                del table[key]

    def names_answered_otherwise(self, before: "Inquiry") -> set[str]:
        names = {name for (module, name), found in before._names.items() if self.lookup(module, name) != found}
        members = before._members.items()
        return names | {name for (module, name), found in members if self.member(module, module, name) != found}

    def lookup(self, module: ir.Module, name: str) -> ir.Definition | None:
        if found := module.definitions.get(name):
            return found
        key = module, name
        if key not in self._names:
            found = self._guarded(self._undisputed, module, name) or self._guarded(self._qualified, module, name)
            if self._following:  # Inside an import cycle the answer may be partial.
                return found
            self._names[key] = found
        return self._names[key]

    def member(self, importer: ir.Module, module: ir.Module, name: str) -> ir.Definition | None:
        if (module, name) not in self._members:
            self._members[module, name] = self.exported(module, name)
        return self._members[module, name]

    def overriding(self, base: ir.Class, name: str) -> list[ir.Class] | None:
        if (base, name) not in self._overriding:
            declared = next(iter(self._bases(base)), base) if base.is_partial else base
            modules = self._modules_that_may_override(declared, name)
            heirs = (heir for module in modules or () for heir in module.classes if name in heir.methods)
            found = [heir for heir in heirs if not heir.is_partial and self._derives(heir, declared)]
            self._overriding[base, name] = None if modules is None else found
        return self._overriding[base, name]

    def _modules_that_may_override(self, base: ir.Class, method: str) -> list[ir.Module] | None:
        home, family = base.module, family_of(base.module.language)
        family_members = [heir for heir in home.classes if heir is base or self._derives(heir, base)]
        names = {member.name for member in family_members if self.is_importable(member)}
        names |= self.survey.exported_names(home.path)
        paths = self.search("overriding", family, method, *sorted(names)) if names else []
        if not self.is_test(home.path):
            paths = [path for path in paths if not self.is_test(path)]
        if len(paths) > _MOST_OVERRIDING_FILES:
            return None
        return [home, *filter(None, (self.module(path) for path in paths if path != home.path))]

    def is_test(self, path: str) -> bool:
        return is_test_path(path.removeprefix(self._inside))

    def may_use(self, importer: str, path: str) -> bool:
        """Only a test sees the files of tests."""
        return self.is_test(importer) or not self.is_test(path)

    def _bases(self, heir: ir.Class) -> list[ir.Class]:
        found = (self.lookup(heir.module, written.name) for written in heir.bases)
        return [base for base in found if isinstance(base, ir.Class) and base is not heir]

    def _derives(self, heir: ir.Class, base: ir.Class) -> bool:
        lineage = self._bases(heir)
        for ancestor in lineage:
            lineage += [parent for parent in self._bases(ancestor) if parent not in lineage]
        return base in lineage and heir is not base

    def _guarded(
        self, resolve: Callable[[ir.Module, str], ir.Definition | None], module: ir.Module, name: str
    ) -> ir.Definition | None:
        step = resolve, module, name
        if step in self._following or len(self._following) > _LONGEST_CHAIN:
            return None
        self._following.add(step)
        try:
            return resolve(module, name)
        finally:
            self._following.discard(step)

    def _undisputed(self, module: ir.Module, name: str) -> ir.Definition | None:
        """Which of two imports under one name counts is not known, unless one is only a fallback from outside."""
        found = self.resolve(module, name)
        for rival in _rival_imports(module, name):
            other = self.resolve(module, rival)
            outside = [isinstance(each, ir.External) for each in (found, other)]
            is_fallback = all(outside) or (any(outside) and _has_try(module))
            if other != found and not is_fallback:
                return ir.External(rival)
        return found

    def _qualified(self, module: ir.Module, name: str) -> ir.Class | None:
        """The class that was written `models.Order`."""
        if name in module.imports or not ("." in name or name in module.type_qualifiers):
            return None
        first, *rest = (name if "." in name else f"{module.type_qualifiers[name]}.{name}").split(".")
        found = self.lookup(module, first)
        for part in rest:
            found = self.exported(found, part) if isinstance(found, ir.Module) else self.inside(found, part)
        return found if isinstance(found, ir.Class) else None

    @staticmethod
    def inside(owner: ir.Definition | None, name: str) -> ir.Definition | None:
        """A class's own method, field or nested class."""
        if not isinstance(owner, ir.Class):
            return None
        nested = (inner for inner in owner.module.classes if inner.outer is owner and inner.name == name)
        return owner.methods.get(name) or owner.fields.get(name) or next(nested, None)

    def ask(self, *question: str) -> str:
        if "\0" in "".join(question):  # No file has such a name, and records are split at it.
            return ""
        self._asked.add(question)
        return self._disk.ask(question)

    def is_file(self, path: str) -> bool:
        return path.startswith(self._inside) and bool(self.ask("file", path))

    def exists(self, path: str) -> bool:
        """Also for a file outside the root, unless it is on another drive, which may be remote."""
        return os.path.splitdrive(path)[0] == os.path.splitdrive(self.root)[0] and bool(self.ask("file", path))

    def is_folder(self, path: str) -> bool:
        return (path + os.sep).startswith(self._inside) and bool(self.ask("folder", path))

    def search(self, kind: str, *terms: str) -> list[str]:
        return [path for path in self.ask(kind, self.root, *terms).split("\0") if path]

    def module(self, path: str) -> ir.Module | None:
        if not self.is_file(path):
            return None
        self._asked.add(("text", path))
        return self._load(path)

    def configuration(self, path: str, parse: Callable[[str], Parsed]) -> Parsed | None:
        """None where there is no such file."""
        if not self.is_file(path):
            return None
        self._asked.add(("text", path))
        return self._disk.parsed(path, parse)

    def holds_any(self, folder: str, names: Iterable[str]) -> bool:
        return any(self.is_file(os.path.join(folder, name)) for name in names)

    def folders_above(self, path: str) -> list[str]:
        """From the file's own folder up to the root."""
        folders = [os.path.dirname(path)]
        while folders[-1].startswith(self._inside) and folders[-1] != self.root:
            folders.append(os.path.dirname(folders[-1]))
        return folders

    @staticmethod
    def nearest(paths: list[str], importer: str) -> str | None:
        """The one path that shares the most folders with the importer's; None where that is a tie."""
        shared = [len(os.path.commonpath([path, importer])) for path in paths]
        return paths[shared.index(max(shared))] if shared and shared.count(max(shared)) == 1 else None


def _rival_imports(module: ir.Module, name: str) -> list[str]:
    """The later imports under this name that no function keeps to itself."""
    rivals = (
        [each for each in module.imports if each.startswith(name + ir.RIVAL_MARK)] if name in module.imports else []
    )
    if not rivals:
        return []
    nodes = (node for function in module.functions for node in ir.walk(function.body, into_functions=True))
    kept = {node.id for node in nodes if isinstance(node, ir.Name)}
    return [rival for rival in rivals if rival not in kept]


def _has_try(module: ir.Module) -> bool:
    return any(isinstance(node, ir.Try) for node in ir.walk(module.top_level.body))


def joined(*parts: str) -> str:
    return os.path.normpath(os.path.join(*parts))


def is_inside(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def agreed(answers: Iterable[_Answer]) -> _Answer | None:
    """The answer, if there is one and no other."""
    given = list(answers)
    return given[0] if given and all(answer == given[0] for answer in given) else None
