"""The commands that give, keep, remove and list labels."""

import asyncio
import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lsprotocol import types

from bigolens import labels, wording
from bigolens.labels import placement
from bigolens.labels.outline import Definition, Outline, last_part
from bigolens.labels.placement import Placed, State
from bigolens.languages import is_notebook
from bigolens.lsp.entries import Entry, Key, View
from bigolens.lsp.excerpt import excerpt
from bigolens.lsp.project import Answer
from bigolens.lsp.protocol import Failure
from bigolens.lsp.request import Outcome, Request
from bigolens.lsp.source import uri_of
from bigolens.report import ALGORITHMS
from bigolens.settings import algorithm_name

_OTHER_NAMES = {
    "breadthfirstsearch": "bfs",
    "depthfirstsearch": "dfs",
    "dp": "dynamic_programming",
    "disjointset": "union_find",
    "dsu": "union_find",
    "toposort": "topological_sort",
    "sieveoferatosthene": "sieve",
    "knuthmorrispratt": "kmp",
    "a*": "a_star",
}
_ANONYMOUS = re.compile(r"\$\d+$")
_NO_ALGORITHM = ("no", "none", "noalgorithm")


class Target(NamedTuple):
    view: View
    definition: Definition
    placed: Placed | None
    key: Key | None
    """None for a class."""

    @property
    def name(self) -> str:
        return last_part(self.definition.name)


def definition_of(entry: Entry) -> Definition:
    return Definition(entry.shown.qualified_name, entry.shown.span)


def version_of(outline: Outline, definition: Definition) -> str:
    """Changes with the code of a function and of its helpers, but not with comments or layout."""
    return outline.shape(definition) + outline.helpers(definition)


def target_at(view: View, line: int, column: int) -> tuple[Definition, Key | None] | None:
    """The function whose name is at a place, else the innermost function or class there, else on its line."""
    keys: dict[Definition, Key | None] = {definition_of(entry): key for key, entry in view.entries.items()}
    # An anonymous class has no name to keep, and one that starts with a method is declared elsewhere.
    starts = {each.span[:2] for each in keys}
    classes = (each for each in view.report.classes if each.span[:2] not in starts and not _ANONYMOUS.search(each.name))
    keys |= {Definition(each.name, each.span, True): None for each in classes}
    named, point = view.named_at(line, column), (line, column)

    def rank(each: Definition) -> tuple[bool, bool, int, bool, int]:
        span = each.span
        return (
            named is not None and keys[each] == named,
            span[:2] == point,
            span.line,
            span[:2] <= point <= span[2:],
            span.column,
        )

    found = max((each for each in keys if each.span.line <= line <= each.span.end_line), key=rank, default=None)
    return (found, keys[found]) if found else None


async def label_choices(request: Request) -> Outcome:
    kinds = {"classes": wording.CLASS_BOUNDS, "algorithms": _algorithms(request)}
    choices = {kind: [{"name": name, "title": title} for name, title in own.items()] for kind, own in kinds.items()}
    if not request.argument.range:
        return choices
    target = await _target(request)
    label = target.placed.label if target.placed else labels.Label(language="", code="")
    function = target.view.entries[target.key].shown if target.key else None
    return choices | {
        "name": target.name,
        "isClass": target.definition.is_class,
        "class": label.label or (function and function.time.growth_class),
        "labelled": label.algorithms or [],
        "found": [each.name for each in function.algorithms] if function else [],
    }


async def correct_estimate(request: Request) -> Outcome:
    if (target := await _target(request)).definition.is_class:
        raise Failure("A class has no bound. Put the cursor in one of its methods.")
    classes = wording.CLASS_BOUNDS
    if (
        growth := request.argument.label or await request.choice(f"What is the time of {target.name}?", classes)
    ) is None:
        return {}
    if growth not in classes:
        raise Failure(f"{growth!r} is not one of the classes: {', '.join(classes)}.")
    return {"message": f"Labelled {target.name} as {(await _save(request, label=growth)).said}."}


async def label_algorithm(request: Request) -> Outcome:
    target, known = await _target(request), _algorithms(request)
    if (typed := request.argument.algorithms) is None:
        if (chosen := await request.choice(f"Which algorithm is {target.name}?", {"none": "none", **known})) is None:
            return {}
        typed = [chosen]
    parts = [part for text in typed for part in re.split("[,;]", text) if any(map(str.isalnum, part))]
    if typed and not parts:
        raise Failure("An algorithm's name needs a letter or a digit.")
    spellings = {key: name for key, name in _OTHER_NAMES.items() if name in known}
    spellings |= {_plain(name): name for name in (*known, *ALGORITHMS)}
    names = [spellings.get(_plain(part), algorithm_name(part)) for part in parts if _plain(part) not in _NO_ALGORITHM]
    saved = await _save(request, algorithms=[*dict.fromkeys(names)])
    return {"message": f"Labelled {target.name} as {saved.said}."}


async def keep_label(request: Request) -> Outcome:
    target, _ = await _labelled_target(request)
    return {"message": f"Kept the label of {target.name}: {(await _save(request)).said}."}


async def remove_label(request: Request) -> Outcome:
    if (ids := request.argument.ids) is not None:
        return await _remove(request, ids)
    target, placed = await _labelled_target(request)
    await _remove(request, [placed.label.id])
    return {"message": f"Removed the label of {target.name}."}


async def review_labels(request: Request) -> Outcome:
    """A client that does not show the list itself is asked about the labels that it has no other way to reach."""
    root = request.folder()
    rows = placement.distinct((await asyncio.to_thread(labels.read, root / labels.FILE_NAME)).rows)
    found = await asyncio.to_thread(request.server.session.labels.folder(root).survey, rows)
    items = []
    for label, state, path, definition in found:
        name = label.name or f"line {label.lines[-1]} of {labels.FILE_NAME}"
        item: Outcome = {"id": label.id, "name": name, "path": path or label.path, "said": label.said, "state": state}
        if definition and not is_notebook(path):  # a notebook's lines are in its cells
            start = types.Position(definition.span.line - 1, definition.span.column)
            item["place"] = {"uri": uri_of(str(root / path)), "range": types.Range(start, start)}
        items.append(item)
    doubtful = [item for item in items if item["state"] is not State.CURRENT]
    for item in () if request.argument.quiet else doubtful:
        fate = "is gone" if item["state"] is State.MISSING else "has been edited"
        question = f"{item['name']} in {item['path']}, labelled {item['said']}, {fate}."
        if (answer := await request.choice(question, {"remove": "Remove the label", "next": "Leave it"})) is None:
            break
        if answer == "remove":
            await _remove(request, [item["id"]])
    return {
        "labels": items,
        "message": "" if doubtful else f"{wording.counted(len(items), 'label')}, none out of date.",
    }


def _plain(name: str) -> str:
    """What is left of `Dijkstra's Algorithm`, `quick-sort` or `Two Pointer` when the spelling is taken away."""
    words = re.sub(r"['’]s\b|(?<=\w)[\s_-]+algorithm$", "", name.strip().lower())
    return re.sub(r"[\s_.–-]", "", words).removesuffix("s")


def _algorithms(request: Request) -> dict[str, str]:
    rows = request.server.session.labels.rows(request.server.path_of(request.argument.uri or ""))
    names = {*ALGORITHMS, *(name for label in rows for name in label.algorithms or ())}
    return {name: wording.algorithm(name) for name in sorted(names)}


async def _target(request: Request) -> Target:
    view, start, _ = await request.selection()
    if (found := target_at(view, *start)) is None:
        raise Failure("Put the cursor in a function or a class first.")
    return Target(view, found[0], request.server.session.labels.of(view).placed.get(found[0]), found[1])


async def _labelled_target(request: Request) -> tuple[Target, Placed]:
    if (target := await _target(request)).placed is None:
        raise Failure(f"{target.name} has no label. Review Labels lists those whose code is gone.")
    return target, target.placed


async def _remove(request: Request, ids: list[str]) -> Outcome:
    def remove() -> int:
        with labels.editing(request.folder() / labels.FILE_NAME) as stored:
            doomed = [row for row in placement.distinct(stored.rows) if row.id in ids]
            for row in doomed:
                stored.remove(row)
        return len(doomed)

    count = await asyncio.to_thread(remove)
    request.server.session.labels_changed()
    return {"message": f"Removed {wording.counted(count, 'label')}."}


async def _save(request: Request, label: str | None = None, algorithms: list[str] | None = None) -> labels.Label:
    """Bring the target's row up to date. What is not said here stays as it was."""
    session, root, target = request.server.session, request.folder(), await _target(request)
    definition, outline = target.definition, session.labels.of(target.view).outline
    reply = await session.ask(target.view.source.path, partial(_excerpt, definition))
    if reply is None or reply[0].source is not target.view.source:
        raise Failure("The file changed meanwhile. Try again.")
    if reply[1] is None or (target.key and target.view.entries[target.key].is_stale):
        raise Failure(f"Mend the syntax error in {target.name} first.")
    if request.argument.version not in (None, version_of(outline, definition)):
        raise Failure(f"{target.name} has changed since it was measured. Measure it again.")
    row = placement.label_of(outline, definition, reply[1])
    folder = session.labels.folder(root)

    def save() -> labels.Label:
        with labels.editing(root / labels.FILE_NAME) as stored:
            old = folder.place(placement.distinct(stored.rows), outline).get(definition)
            if not (old or label or algorithms is not None):
                raise Failure(f"{target.name} has no label.")
            return stored.put(replace(row, label=label, algorithms=algorithms), old.label if old else None)

    saved = await asyncio.to_thread(save)
    if target.key:
        session.revealed(target.view).add(target.key)
    session.labels_changed()
    return saved


def _excerpt(definition: Definition, answer: Answer) -> str | None:
    if analysis := answer.result.analysis:
        parts = analysis.module.classes if definition.is_class else analysis.module.functions
        for part in parts:
            if analysis.positions.span(part.start, part.end) == definition.span:
                return excerpt(analysis, part)
    return None
