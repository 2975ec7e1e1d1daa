"""Hovers and breakdowns. Whatever came from the user's files goes through `escaped` or `prose`."""

import re
from pathlib import PurePath

from bigolens import wording
from bigolens.labels.placement import Placed, State
from bigolens.lsp.entries import Entry
from bigolens.lsp.source import Source
from bigolens.report import Note

_MOST_HOVER_LINES = 8
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$@]|:(?=//)|(?<=www)\.|^[#+-]")
_OWN_MARKUP = re.compile(rf"\\(?P<escaped>.)|(?P<code>{wording.CODE.pattern})|\[(?P<link>(?:\\.|[^]\\])*)]\([^)]*\)|\*")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def prose(text: str) -> str:
    """Plain text in which code stands between backticks."""
    parts = wording.CODE.split(re.sub(r"\s+", " ", text))
    return "".join(f"`{part}`" if index % 2 else escaped(part) for index, part in enumerate(parts))


def as_plain_text(text: str) -> str:
    """What this module wrote, for a client that would show the markup."""

    def bare(found: re.Match[str]) -> str:
        return as_plain_text(found["link"]) if found["link"] else found["escaped"] or found["code"] or ""

    return wording.plain(_OWN_MARKUP.sub(bare, text))


def function(source: Source, entry: Entry, label: Placed | None, in_full: bool = False, has_bounds: bool = True) -> str:
    """A hover leaves the findings to the diagnostics, and cuts long lists short."""
    report = entry.shown
    blocks = [f"**{escaped(wording.bounds(report))}**"] if has_bounds else []
    if entry.half_typed:
        blocks.append(f"*Stale: waiting for the syntax error in {_code(entry.half_typed)} to be mended.*")
    blocks.append(", ".join(map(_code, wording.variables(report))))
    blocks.append(prose(wording.doubts(report)))
    if report.algorithms:
        found = (f"{wording.algorithm(each.name)} ({each.confidence:.0%})" for each in report.algorithms)
        blocks.append("Algorithms: " + escaped(", ".join(found)))
    if label:
        blocks.append(_label(entry, label))
    blocks.append(bullets([_note(source, note) for note in report.explanation], in_full))
    if len(report.assumptions) == 1:
        blocks.append(f"Assumption: {prose(report.assumptions[0])}")
    elif report.assumptions:
        blocks += ["Assumptions:", bullets([*map(prose, report.assumptions)], in_full)]
    if in_full and report.findings:
        found_notes = [Note(finding.span, finding.message) for finding in report.findings]
        blocks += ["Findings:", bullets([_note(source, note) for note in found_notes], in_full)]
    return "\n\n".join(filter(None, blocks))


def notes(source: Source, found: list[Note], line: int) -> str:
    """Those that are not about the hovered line link to their place."""
    texts = (prose(note.text) if not note.path and note.span.line == line else _note(source, note) for note in found)
    return "\n\n".join(filter(None, texts))


def _code(text: str) -> str:
    return prose(f"`{text}`")


def _label(entry: Entry, placed: Placed) -> str:
    time, label = entry.shown.time, placed.label
    if placed.state is not State.CURRENT:
        return f"Label out of date: {escaped(label.said)}. The code has changed since, so keep or remove the label."
    text = f"Labelled: {escaped(label.said)}."
    if time.basis == "derived" and label.label not in (None, time.growth_class):
        text += " The derived bound stands, since retraining changes only estimates and algorithms."
    return text


def _note(source: Source, note: Note) -> str:
    place = source.place(note)
    line = place.range.start.line + 1
    where = f"line {line}" if note.path in (None, source.path) else escaped(f"{PurePath(str(note.path)).name}:{line}")
    if place.uri.startswith("file:"):
        target = place.uri.replace("(", "%28").replace(")", "%29").replace(" ", "%20")
        where = f"[{where}]({target}#L{line})"
    return f"{where}: {prose(note.text)}"


def bullets(items: list[str], in_full: bool = True) -> str:
    if not in_full and len(items) > _MOST_HOVER_LINES + 1:
        items = [*items[:_MOST_HOVER_LINES], f"and {len(items) - _MOST_HOVER_LINES} more"]
    return "\n".join(f"- {item}" for item in items)
