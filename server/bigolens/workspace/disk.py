"""Every question that resolution asks of the files, with its remembered answer.

A result is current for as long as the answers to its questions stay the same.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from bigolens.languages import LANGUAGES, Refusal, decode, language_of, read_source
from bigolens.workspace.configuration import MANIFEST, json_in, typed
from bigolens.workspace.survey import Heir, Survey
from bigolens.workspace.surveyed import SurveyMemory

if TYPE_CHECKING:
    from bigolens.workspace.inquiry import Inquiry

Question = tuple[str, ...]
"""The name of a method of `Disk` that starts with `_answer_`, less that prefix, then its arguments."""
_ABOUT_ONE_PATH = ("text", "file", "folder")
_MOST_SEARCHED_FILES = 100_000
_MOST_JSON_BYTES = 200_000_000
"""A compilation database is often larger than a source file may be."""
Parsed = TypeVar("Parsed")


def family_of(language: str | None) -> str:
    """Languages of one family import each other."""
    return LANGUAGES[language].folder if language else ""


@cache
def resolver_of(family: str) -> type[Inquiry]:
    kind: type[Inquiry] = next(it for it in LANGUAGES.values() if it.folder == family).load("imports:Resolver")
    return kind


def _survey_of(path: str) -> Survey:
    return resolver_of(family_of(language_of(path))).survey


def _is_searchable(path: str) -> bool:
    return bool(language_of(path)) or os.path.basename(path) == MANIFEST


def _saved_text(path: str) -> str:
    if path.endswith(".json") and os.path.isfile(path) and os.path.getsize(path) <= _MOST_JSON_BYTES:
        return decode(Path(path).read_bytes(), "")
    return read_source(path)


def _spaced(names: set[str]) -> str:
    return f" {' '.join(sorted(names))} "


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


class Record(NamedTuple):
    """The questions of one file's look-ups, with their answers as plain text. Many results share one."""

    key: str
    """A digest of the answers."""
    answers: dict[str, str]
    files_read: list[str]


class Disk:
    def __init__(self, memory: SurveyMemory | None = None) -> None:
        self._memory = memory
        self._records: dict[str, tuple[set[Question], Record]] = {}
        self.unsaved: dict[str, str] = {}
        self._answers: dict[Question, str] = {}
        self._listings: dict[str, dict[str, list[str]]] = {}
        """For each root, its source files and package manifests by base name."""
        self._ignored_folders: set[str] = set()
        self._heirs: dict[str, tuple[Heir, ...]] = {}
        self._heirs_by_base: dict[tuple[str, str], dict[str, list[tuple[str, str]]]] = {}
        self._functions: dict[str, str] = {}
        self._definers: dict[tuple[str, str], dict[str, list[str]]] = {}
        self._package_names: dict[str, str] = {}
        self._parsed: dict[tuple[str, Callable[[str], Any]], tuple[str, Any]] = {}

    def ask(self, question: Question) -> str:
        if (answer := self._answers.get(question)) is None:
            answer = self._answers[question] = getattr(self, f"_answer_{question[0]}")(*question[1:])
        return answer

    def record(self, path: str, questions: set[Question]) -> Record:
        """`questions` are all that the file's look-ups have asked."""
        if path not in self._records or self._records[path][0] != questions:
            answers = {"\0".join(question): self.ask(question) for question in sorted({("text", path), *questions})}
            files_read = [question[1] for question in questions if question[0] == "text"]
            self._records[path] = set(questions), Record(digest(repr(answers)), answers, files_read)
        return self._records[path][1]

    def read(self, path: str) -> str:
        text = self.unsaved[path] if path in self.unsaved else read_source(path)
        if self._answers.setdefault(("text", path), version := digest(text)) != version:
            self._answers["text", path] = version
            self._records.clear()
        return text

    def parsed(self, path: str, parse: Callable[[str], Parsed]) -> Parsed:
        """What `parse` makes of a file, once for each version of it. A file that cannot be read is empty."""
        key, version = (path, parse), self.ask(("text", path))
        if key not in self._parsed or self._parsed[key][0] != version:
            self._parsed[key] = version, parse(self.peek(path))
        found: Parsed = self._parsed[key][1]
        return found

    def refresh(self, path: str) -> set[Question]:
        """Looks at a file or folder again, and gives the questions whose answers changed."""
        doubtful: set[Question] = {("text", path), ("file", path)}
        doubtful.update(("folder", str(folder)) for folder in Path(path).parents)
        surveyed = [path]
        if language_of(path) is None:
            inside = os.path.join(path, "")
            doubtful.update(
                it for it in self._answers if it[0] in _ABOUT_ONE_PATH and (it[1] + os.sep).startswith(inside)
            )
            known = {*self._heirs, *self._functions, *self._package_names}
            surveyed += [each for each in known if each.startswith(inside)]
        if any([self._relist(path), *map(self._survey_again, surveyed)]):
            self._heirs_by_base.clear()
            self._definers.clear()
            doubtful.update(question for question in self._answers if question[0] not in _ABOUT_ONE_PATH)
        return self._ask_again(doubtful)

    def refresh_edited(self, path: str, before: bytes, after: bytes) -> set[Question]:
        """The same for a keystroke in an open file, whose text is known to have changed."""
        self._answers.pop(("text", path), None)
        self._records.clear()
        doubtful: set[Question] = set()
        if path in self._heirs or path in self._functions:
            heirs, names = self._heirs.get(path), set(self._functions.get(path, "").split())
            if (followed := _survey_of(path).follow(names, before, after)) is None:
                self._survey_again(path)
            elif path in self._functions:
                self._functions[path] = _spaced(followed)
            toggled = names.symmetric_difference(self._functions.get(path, "").split())
            self._toggle_definer(path, toggled)
            changed = " ".join(toggled)
            if has_new_heirs := heirs != self._heirs.get(path):
                self._heirs_by_base.clear()
            searches = (question for question in self._answers if question[0] in ("defining", "overriding"))
            doubtful.update(question for question in searches if has_new_heirs or question[3] in changed)
        return self._ask_again(doubtful)

    def _toggle_definer(self, path: str, names: set[str]) -> None:
        """The file has gained or lost each of these names."""
        for (root, family), index in self._definers.items():
            if family == family_of(language_of(path)) and path in self._listing(root).get(os.path.basename(path), ()):
                index.update({name: sorted({path}.symmetric_difference(index.get(name, ()))) for name in names})

    def _ask_again(self, doubtful: set[Question]) -> set[Question]:
        before = {question: self._answers.pop(question) for question in doubtful if question in self._answers}
        if changed := {question for question, answer in before.items() if self.ask(question) != answer}:
            self._records.clear()
        return changed

    def _relist(self, path: str) -> bool:
        """Lists a root again if `path` may have joined or left it."""
        folder, name = os.path.split(path)
        roots = [root for root in self._listings if Path(path).is_relative_to(root)]
        for root in roots:
            listed = self._listings[root]
            if _is_searchable(path):
                is_listed, exists = path in listed.get(name, ()), bool(self._answer_file(path))
                if is_listed == exists or (exists and folder in self._ignored_folders):
                    return False
                if is_listed:
                    listed[name].remove(path)
                    continue
            elif name != ".gitignore" and os.path.isfile(path):
                return False
            else:
                self._ignored_folders.clear()
            del self._listings[root]
            if language_of(path) and all(os.path.dirname(other) != folder for other in self._files(root)):
                self._ignored_folders.add(folder)
        return bool(roots)

    def _survey_again(self, path: str) -> bool:
        if path in self._package_names:
            return self._package_names.pop(path) != self._package_name_in(path)
        heirs, functions = self._heirs.pop(path, None), self._functions.pop(path, None)
        heirs_changed = heirs is not None and heirs != self._heirs_in(path)
        return heirs_changed | (functions is not None and functions != self._functions_in(path))

    def peek(self, path: str) -> str:
        with suppress(Refusal, OSError):
            return self.unsaved[path] if path in self.unsaved else _saved_text(path)
        return ""

    def _listing(self, root: str) -> dict[str, list[str]]:
        if root not in self._listings:
            from bigolens.settings import Settings
            from bigolens.sources import contents

            found = (
                each if isinstance(each, str) else each.path
                for each in contents(Path(root), Settings())
                if isinstance(each, str) or os.path.basename(each.path) == MANIFEST
            )
            unsaved = (path for path in self.unsaved if Path(path).is_relative_to(root) and not os.path.exists(path))
            listing = self._listings[root] = {}
            for path in (*islice(found, _MOST_SEARCHED_FILES), *unsaved):
                listing.setdefault(os.path.basename(path), []).append(path)
        return self._listings[root]

    def _files(self, root: str, family: str | None = None) -> Iterator[str]:
        for name, paths in self._listing(root).items():
            if family is None or family_of(language_of(name)) == family:
                yield from paths

    def _heirs_in(self, path: str) -> tuple[Heir, ...]:
        def survey() -> tuple[Heir, ...]:
            return _survey_of(path).heirs_in(self.peek(path))

        if path not in self._heirs:
            self._heirs[path] = memory.heirs(path, survey) if (memory := self._memory_of(path)) else survey()
        return self._heirs[path]

    def _functions_in(self, path: str) -> str:
        def survey() -> str:
            return _spaced(_survey_of(path).function_names(self.peek(path)))

        if path not in self._functions:
            self._functions[path] = memory.functions(path, survey) if (memory := self._memory_of(path)) else survey()
        return self._functions[path]

    def _memory_of(self, path: str) -> SurveyMemory | None:
        return None if path in self.unsaved else self._memory

    def _package_name_in(self, path: str) -> str:
        if path not in self._package_names:
            self._package_names[path] = typed(str, typed(dict, json_in(self.peek(path))).get("name"))
        return self._package_names[path]

    def _answer_text(self, path: str) -> str:
        return digest(self.peek(path))

    def _answer_file(self, path: str) -> str:
        return "yes" if path in self.unsaved or os.path.isfile(path) else ""

    def _answer_folder(self, path: str) -> str:
        inside = os.path.join(path, "")
        return "yes" if os.path.isdir(path) or any(unsaved.startswith(inside) for unsaved in self.unsaved) else ""

    def _answer_ending(self, root: str, ending: str) -> str:
        """The files whose paths end so."""
        candidates = self._listing(root).get(os.path.basename(ending), ())
        return "\0".join(sorted(path for path in candidates if path.endswith(os.sep + ending)))

    def _answer_package(self, root: str, name: str) -> str:
        """The manifests that give their package this name."""
        manifests = self._listing(root).get(MANIFEST, ())
        return "\0".join(sorted(path for path in manifests if self._package_name_in(path) == name))

    def _answer_defining(self, root: str, family: str, function: str) -> str:
        """The files that may give a function of this name its body."""
        if (root, family) not in self._definers:
            index: dict[str, list[str]] = {}
            for path in sorted(self._files(root, family)):
                for name in self._functions_in(path).split():
                    index.setdefault(name, []).append(path)
            self._definers[root, family] = index
        return "\0".join(self._definers[root, family].get(function, ()))

    def _answer_overriding(self, root: str, family: str, method: str, *bases: str) -> str:
        """The files that may define `method` in a class derived, at any remove, from a class of one of these names."""
        if (root, family) not in self._heirs_by_base:
            index = self._heirs_by_base[root, family] = {}
            for path in self._files(root, family):
                for heir in self._heirs_in(path):
                    for base in heir.bases:
                        index.setdefault(base, []).append((path, heir.name))
        survey = resolver_of(family).survey
        names, seen, paths = list(bases), set(bases), set()
        for name in names:
            for path, heir_name in self._heirs_by_base[root, family].get(name, ()):
                paths.add(path)
                new = {heir_name, *survey.exported_names(path)} - seen
                seen |= new
                names += new
        wanted = f" {method}{survey.method_mark} "
        return "\0".join(sorted(path for path in paths if wanted in self._functions_in(path)))
