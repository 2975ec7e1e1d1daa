"""The workspace's modules: loading them, linking them, and dropping whatever a change makes stale."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from bigolens import ir
from bigolens.edits import Edit
from bigolens.languages import Refusal, language_in, lower
from bigolens.languages.document import Document
from bigolens.linking import Linker
from bigolens.workspace.disk import Disk, Question, Record, family_of, resolver_of
from bigolens.workspace.inquiry import Inquiry

MOST_IDLE_BYTES = 3_000_000
"""How much source that no open file needs stays loaded."""


class Workspace(Linker):
    def __init__(
        self, roots: list[Path], on_stale: Callable[[Edit | ir.Module], None], disk: Disk | None = None
    ) -> None:
        self._roots = sorted((os.path.abspath(root) for root in roots), key=len)
        self._on_stale = on_stale
        self._disk = disk or Disk()
        self.most_idle_bytes = MOST_IDLE_BYTES
        self._modules: dict[str, ir.Module | Refusal] = {}
        self._documents: dict[str, Document] = {}
        self._languages: dict[str, str] = {}
        self._inquiries: dict[str, Inquiry | None] = {}
        self._asked: dict[str, set[Question]] = {}
        """What each file's look-ups have asked. It outlives a change elsewhere, so `dependents` holds after one."""
        self._disturbed: dict[str, set[str]] = {}
        self._loaded_since_trim = 0

    # Files

    def load(self, path: str) -> ir.Module:
        path = self._normal(path)
        if path in self._modules and path not in self._disk.unsaved:
            self._changed(path)
        self._trim(path)
        return self._loaded(path)

    def update(self, path: str, text: str, language: str) -> ir.Module:
        path = self._normal(path)
        self._trim(path)
        document = self._documents.get(path) if self._languages.get(path) == language else None
        if document and self._disk.unsaved[path] == text:
            return document.module
        self._disk.unsaved[path], self._languages[path] = text, language
        if document is None or not self._follow(document, text):
            self._changed(path)
            self._unload([path])
            if document and document.text == text:
                self._documents[path], self._modules[path] = document, document.module
                self._loaded_since_trim += len(text)
        return self._loaded(path)

    def close(self, path: str) -> None:
        path = self._normal(path)
        if self._disk.unsaved.pop(path, None) is not None:
            del self._languages[path]
            self._changed(path)
            self._unload([path])
            self._disturbed.pop(path)

    def changed_on_disk(self, path: str) -> set[str]:
        """The open files whose results a created, changed or deleted file or folder affects."""
        affected = self._users_of(self._changed(self._normal(path)))
        del self._disturbed[self._normal(path)]
        return affected & self._disk.unsaved.keys()

    def dependents(self, path: str) -> set[str]:
        """The other files whose results rest on this one, or on its absence."""
        path = self._normal(path)
        direct = self._askers({("text", path), ("file", path)}) | self._disturbed.get(path, set())
        return self._users_of(direct) - {path}

    def dependencies(self, path: str) -> list[Record]:
        """Those of the file, and of the files that it reads at any remove."""
        paths, records = [self._normal(path)], []
        seen = set(paths)
        for each in paths:
            records.append(self._disk.record(each, self._asked.get(each, set())))
            if not seen.issuperset(records[-1].files_read):
                paths += sorted(set(records[-1].files_read) - seen)
                seen.update(records[-1].files_read)
        return records

    @staticmethod
    def _normal(path: str) -> str:
        """An editor's `untitled:1` is no path."""
        return path if ":" in path and not os.path.isabs(path) and not os.path.exists(path) else os.path.abspath(path)

    def _loaded(self, path: str) -> ir.Module:
        if path not in self._modules:
            try:
                self._modules[path] = self._lower(path)
            except Refusal as refusal:
                self._disk.ask(("text", path))
                self._modules[path] = refusal
        if isinstance(found := self._modules[path], Refusal):
            raise Refusal(*found.args)
        return found

    def _lower(self, path: str) -> ir.Module:
        text = self._disk.read(path)
        self._loaded_since_trim += len(text)
        if path in self._languages:
            self._documents[path] = Document(text, self._languages[path], path)
            return self._documents[path].module
        if (language := language_in(path)) is None:
            raise Refusal("its suffix is not that of a supported language, and no `#!` line names one")
        return lower(text, language, path)

    def _dependency(self, path: str) -> ir.Module | None:
        with suppress(Refusal):
            return self._loaded(path)
        return None

    # Staleness

    def _changed(self, path: str) -> set[str]:
        """Drops what rested on the old state of `path`, and gives the files that asked about it."""
        questions = self._disk.refresh(path)
        askers = self._disturbed[path] = self._askers(questions)
        self._forget(askers)
        self._unload([question[1] for question in questions if question[0] in ("text", "file")])
        return askers

    def _follow(self, document: Document, text: str) -> bool:
        """Edits an open file's module in place, and drops only what rested on the parts that changed."""
        module, before = document.module, document.module.source
        try:
            edit = document.edit(text)
        except Refusal:
            return False
        kind, path = resolver_of(family_of(module.language)), module.path
        if edit is None or not kind.widen(edit, before) or not self._look_up_again(edit):
            return False
        questions = self._disk.refresh_edited(path, before, module.source)
        sought = {question: kind.names_sought(question) for question in questions}
        self._forget(self._askers({question for question, names in sought.items() if not names}))
        self._disturbed[path] = self._askers(questions)
        edit.names.update(*sought.values())
        if edit.names:
            readers = self._askers({("text", path), *questions})
            edit.readers = {found for each in readers if isinstance(found := self._modules.get(each), ir.Module)}
            _add_aliases(edit.names, (each for each in self._modules.values() if isinstance(each, ir.Module)))
            for inquiry in filter(None, map(self._inquiries.get, (path, *readers))):
                inquiry.forget(edit.names)
        self._on_stale(edit)
        return True

    def _look_up_again(self, edit: Edit) -> bool:
        """One import may change where the others lead. False if a class now has other bases."""
        module = edit.module
        if edit.changes_imports and (before := self._inquiries.pop(module.path, None)):
            inquiry = self._inquiry(module)
            edit.names |= inquiry.names_answered_otherwise(before) if inquiry else set()
        bases = (base.name for owner in module.classes for base in owner.bases)
        return not (edit.changes_imports and edit.names.intersection(bases))

    def _unload(self, paths: list[str]) -> None:
        paths = [path for path in paths if path in self._modules]
        self._forget(self._askers({("text", path) for path in paths}).union(paths))
        for path in paths:
            for table in (self._modules, self._documents, self._asked):
                table.pop(path, None)

    def _forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._inquiries.pop(path, None)
            if isinstance(module := self._modules.get(path), ir.Module):
                self._on_stale(module)

    def _askers(self, questions: set[Question]) -> set[str]:
        return {path for path, asked in self._asked.items() if not asked.isdisjoint(questions)} if questions else set()

    def _users_of(self, paths: set[str]) -> set[str]:
        """These files, and those that read them at any remove."""
        users, new = set(paths), paths
        while new := self._askers({("text", path) for path in new}) - users:
            users |= new
        return users

    def _questions_behind(self, paths: Iterable[str]) -> set[Question]:
        questions: set[Question] = {("text", path) for path in paths}
        pending = list(questions)
        for kind, path, *_ in pending:
            if kind == "text" and path in self._asked:
                pending += self._asked[path] - questions
                questions |= self._asked[path]
        return questions

    def _trim(self, wanted: str) -> None:
        """Only between analyses, which hold on to modules. The least imported go first."""
        if self._loaded_since_trim < self.most_idle_bytes // 4:
            return
        self._loaded_since_trim = 0
        needed = self._questions_behind([wanted, *self._disk.unsaved])
        idle = [path for path in self._modules if ("text", path) not in needed]
        readers = Counter(question for asked in self._asked.values() for question in asked)
        idle.sort(key=lambda path: -readers["text", path])
        kept = 0
        for position, path in enumerate(idle):
            kept += len(module.source) if isinstance(module := self._modules[path], ir.Module) else 0
            if kept > self.most_idle_bytes * 3 // 4:
                self._unload(idle[position:])
                return

    # Look-ups

    def _inquiry(self, module: ir.Module) -> Inquiry | None:
        """None for a module outside the workspace, which stands alone."""
        path = module.path
        if self._modules.get(path) is not module:
            return None
        if path not in self._inquiries:
            root = next((root for root in self._roots if path.startswith(os.path.join(root, ""))), None)
            asked, kind = self._asked.setdefault(path, set()), resolver_of(family_of(module.language))
            self._inquiries[path] = kind(self._disk, root, self._dependency, asked) if root else None
        return self._inquiries[path]

    def is_test(self, module: ir.Module) -> bool:
        """A file that is called just `test` is as a rule somebody's first try, and tests nothing."""
        inquiry = self._inquiry(module)
        return inquiry is not None and inquiry.is_test(module.path) and Path(module.path).stem.lower() != "test"

    def lookup(self, module: ir.Module, name: str) -> ir.Definition | None:
        inquiry = self._inquiry(module)
        return inquiry.lookup(module, name) if inquiry else super().lookup(module, name)

    def imported(self, importer: ir.Module, source: str) -> ir.Module | None:
        inquiry = self._inquiry(importer)
        return inquiry.imported(importer, source) if inquiry else None

    def member(self, importer: ir.Module, module: ir.Module, name: str) -> ir.Definition | None:
        if inquiry := self._inquiry(importer):
            return inquiry.member(importer, module, name)
        return super().member(importer, module, name)

    def methods(self, owner: ir.Class, name: str) -> list[ir.Function]:
        inquiry = self._inquiry(owner.module) if name in owner.methods else None
        return inquiry.bodies(owner, name) if inquiry else super().methods(owner, name)

    def overriding(self, base: ir.Class, name: str) -> list[ir.Class] | None:
        inquiry = self._inquiry(base.module)
        return inquiry.overriding(base, name) if inquiry else super().overriding(base, name)

    def is_declared_elsewhere(self, function: ir.Function) -> bool:
        inquiry = self._inquiry(function.module)
        return inquiry is not None and inquiry.is_declared_elsewhere(function)


def _add_aliases(names: set[str], modules: Iterable[ir.Module]) -> None:
    """A name may be imported under another, at any remove."""
    imports = (item for module in modules for item in module.imports.items())
    renamed = [(local, name) for local, (_, name) in imports if local != name]
    while True:
        is_whole = not names.isdisjoint(("default", ir.WHOLE_EXPORT))
        aliases = {local for local, name in renamed if name in names or (is_whole and name in (None, "default"))}
        aliases |= {local.partition(ir.RIVAL_MARK)[0] for local in aliases}
        if aliases <= names:
            return
        names |= aliases
