"""The result of `estimate`: breakdowns as data for a panel, as Markdown, and as a plain message."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from bigolens.explanation import outline
from bigolens.explanation.plain_data import as_data
from bigolens.labels.placement import Placed
from bigolens.lsp import entries, markdown
from bigolens.lsp.entries import Entry, Key
from bigolens.lsp.request import Outcome
from bigolens.lsp.source import Source
from bigolens.report import Breakdown, Finding, Note, Part, Span


class Explained(NamedTuple):
    """A function, or the statements of a selection."""

    name: str
    key: Key | None
    entry: Entry
    placed: Placed | None
    breakdown: Breakdown | None
    """None while its result is stale."""

    @property
    def title(self) -> str:
        return entries.title(self.entry, self.placed)

    @property
    def span(self) -> Span:
        return self.entry.shown.name_span if self.key else self.entry.shown.span

    @property
    def warning(self) -> str:
        if self.entry.half_typed:
            return f"Stale: waiting for the syntax error in `{self.entry.half_typed}` to be mended."
        return "There is a syntax error here, so some of the code may be left out." * self.entry.shown.has_syntax_error


def outcome(source: Source, items: list[Explained], covered: str) -> Outcome:
    blocks = [block for item in items for block in _markdown(source, item)]
    blocks.insert(1 if len(items) == 1 else 0, markdown.prose(covered))
    lines = _message(source, items[0]) if len(items) == 1 else (f"{item.name}: {item.title}" for item in items)
    return {
        **(_about_one(source, items[0]) if len(items) == 1 else _about_several(source, items)),
        "covered": covered,
        "breakdowns": [_data(source, item) for item in items],
        "markdown": "\n\n".join(filter(None, blocks)),
        "message": "\n".join(filter(None, [*lines, covered])),
    }


def _about_one(source: Source, item: Explained) -> Outcome:
    function, label = item.entry.shown, entries.current(item.placed)
    algorithms = label.algorithms if label else None
    return {
        "title": item.title,
        "range": source.range(item.span),
        "function": item.key,
        "class": (label and label.label) or function.time.growth_class,
        "algorithms": [each.name for each in function.algorithms] if algorithms is None else algorithms,
    }


def _about_several(source: Source, items: list[Explained]) -> Outcome:
    spans = [item.entry.shown.span for item in items]
    whole = Span(*min(span[:2] for span in spans), *max(span[2:] for span in spans))
    title = f"{len(items)} breakdowns"
    return {"title": title, "range": source.range(whole), "function": None, "class": None, "algorithms": []}


def _data(source: Source, item: Explained) -> Outcome:
    def place(note: Note) -> Outcome:
        location = source.place(note)
        return {"uri": location.uri, "range": location.range, "name": _place_name(source, note), "text": note.text}

    def finding(found: Finding) -> Outcome:
        edits = ([place(Note(edit.span, edit.text)) for edit in fix.edits] for fix in found.fixes)
        fixes = [{"title": fix.title, "edits": own} for fix, own in zip(found.fixes, edits, strict=True)]
        return {"severity": found.severity, "place": place(Note(found.span, found.message)), "fixes": fixes}

    return {
        "name": item.name,
        "function": item.key,
        "title": item.title,
        "warning": item.warning,
        "tree": as_data(item.breakdown, place),
        "findings": [finding(each) for each in item.entry.shown.findings],
    }


def _place_name(source: Source, note: Note) -> str:
    line = source.place(note).range.start.line + 1
    return f"line {line}" if note.path in (None, source.path) else f"{PurePath(str(note.path)).name}:{line}"


def _message(source: Source, item: Explained) -> Iterator[str]:
    yield f"{item.name}: {item.title}"
    yield item.warning
    if item.breakdown:
        yield from outline.lines(item.breakdown, lambda note: _place_name(source, note), {})


def _markdown(source: Source, item: Explained) -> Iterator[str]:
    yield f"### {markdown.escaped(item.name)}"
    yield f"**{markdown.escaped(item.title)}**"
    yield markdown.prose(item.warning)
    if tree := item.breakdown:
        for name, account in (("Time", tree.time), ("Space", tree.space)):
            yield f"#### {name} {markdown.escaped(account.bound)}"
            yield ", ".join(markdown.prose(f"`{letter} = {size}`") for letter, size in account.letters.items())
            yield markdown.prose(account.conclusion)
            yield "\n".join(_bullets(source, account.parts))
        if tree.grounds:
            yield from ("#### The estimate rests on", "\n".join(_bullets(source, tree.grounds)))
        if tree.assumptions:
            yield from ("#### Assumptions", markdown.bullets([*map(markdown.prose, tree.assumptions)]))
    if findings := item.entry.shown.findings:
        parts = [Part("", Note(each.span, ""), reasons=[each.message, *_fixes(each)]) for each in findings]
        yield from ("#### Findings", "\n".join(_bullets(source, parts)))


def _fixes(finding: Finding) -> list[str]:
    return [f"Quick fix: {fix.title}." for fix in finding.fixes]


def _bullets(source: Source, parts: list[Part], indent: str = "") -> Iterator[str]:
    for part in parts:
        statements = [f"{each}." for each in (outline.headline(part), part.equation) if each]
        text = " ".join([*statements, *part.reasons])
        linked = markdown.notes(source, [Note(part.place.span, text, part.place.path)], 0) if part.place else None
        yield f"{indent}- {linked or markdown.prose(text)}"
        yield from _bullets(source, part.parts, indent + "  ")
