"""What the editor shows for each function: the newest report, kept steady while the user types."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from bigolens import ir, wording
from bigolens.labels import Label
from bigolens.labels.placement import Placed, State
from bigolens.lsp.project import Answer
from bigolens.lsp.source import Source
from bigolens.report import Complexity, FileReport, FunctionReport, Span

Key = tuple[str, int]
"""A qualified name, and which of its overloads."""
_Function = TypeVar("_Function", FunctionReport, ir.Function)
_LONGEST_HINT = 43
"""VS Code cuts a longer inlay hint off."""


@dataclass(frozen=True, slots=True)
class Entry:
    analysed: FunctionReport
    shown: FunctionReport
    """`analysed`, joined with the model's word."""
    half_typed: str | None = None
    """The function, this or a helper, whose syntax error keeps the last result in place."""

    @property
    def is_stale(self) -> bool:
        return self.half_typed is not None

    @property
    def is_half_typed(self) -> bool:
        return self.half_typed == self.shown.qualified_name


@dataclass(frozen=True, slots=True)
class View:
    source: Source
    report: FileReport
    """Its functions are superseded by `entries`."""
    entries: dict[Key, Entry]
    class_algorithms: dict[str, list[str]] = field(default_factory=dict)
    """What the model last named in each class, and in none of its methods."""

    def within(self, uri: str) -> list[tuple[Key, Entry]]:
        return [item for item in self.entries.items() if self.source.holds(uri, item[1].shown.name_span)]

    def innermost(self, line: int) -> Key | None:
        around = [key for key, entry in self.entries.items() if _covers(entry.shown.span, line)]
        return max(around, key=lambda key: self.entries[key].shown.span.line, default=None)

    def named_at(self, line: int, column: int) -> Key | None:
        for key, entry in self.entries.items():
            name = entry.shown.name_span
            if name[:2] <= (line, column) <= name[2:]:
                return key
        return None


def keyed(functions: list[_Function]) -> dict[Key, _Function]:
    seen: Counter[str] = Counter()
    result = {}
    for function in functions:
        result[function.qualified_name, seen[function.qualified_name]] = function
        seen[function.qualified_name] += 1
    return result


def index_of(key: Key, report: FileReport) -> int | None:
    return next((index for index, own in enumerate(keyed(report.functions)) if own == key), None)


def following(last: View | None, answer: Answer, half_typed_helpers: Mapping[Key, str]) -> View:
    """The view of a new report, before the model has seen it."""
    source, report = answer.source, answer.result.report
    before = last.entries if last else {}
    entries = {
        key: succeeding(before.get(key), function, half_typed_helpers.get(key))
        for key, function in keyed(report.functions).items()
    }
    if last and source in answer.flawed:
        entries = _with_hidden(entries, last, source)
    return View(source, report, entries, last.class_algorithms if last else {})


def _with_hidden(entries: dict[Key, Entry], last: View, source: Source) -> dict[Key, Entry]:
    """An unclosed quote or bracket hides whole functions. Their lenses stay, or the text below would jump."""
    known = {key: entry for key, entry in entries.items() if key in last.entries}
    taken = {entry.shown.name_span.line for entry in known.values()}
    missing = {key: relocated(old, last.source, source) for key, old in last.entries.items() if key not in entries}
    hidden = {key: entry for key, entry in missing.items() if entry and entry.shown.name_span.line not in taken}

    def is_debris(entry: Entry) -> bool:
        """The parser may make a function of a hidden one's loop, or put a method outside its class."""
        return any(_covers(each.shown.span, entry.shown.name_span.line) for each in hidden.values())

    return {key: entry for key, entry in entries.items() if key in known or not is_debris(entry)} | hidden


def joined(view: View, report: FileReport) -> View:
    """`view` with the model's word, or with none if `report` is the analysis's own."""
    functions = keyed(report.functions)
    entries = {key: old if old.is_stale else replace(old, shown=functions[key]) for key, old in view.entries.items()}
    in_classes = {}
    for owner in report.classes:
        if names := [each.name for each in owner.algorithms]:
            methods = (function for function in report.functions if _covers(owner.span, function.span.line))
            shown = {each.name for method in methods for each in method.algorithms}
            in_classes[owner.name] = [name for name in names if name not in shown]
    return View(view.source, report, entries, {name: own for name, own in in_classes.items() if own})


def current(placed: Placed | None) -> Label | None:
    return placed.label if placed and placed.state is State.CURRENT else None


def remark(placed: Placed) -> str:
    return f"{placed.label.said} ({'labelled' if current(placed) else 'label out of date'})"


def overruling_class(entry: Entry, placed: Placed | None) -> str | None:
    """The user's class, where it stands in for an estimate."""
    label = current(placed)
    return label.label if label and entry.shown.time.basis != "derived" else None


def title(entry: Entry, placed: Placed | None) -> str:
    """The text of a lens."""
    return _line(entry, _title_parts(entry, placed))


def hint(entry: Entry, placed: Placed | None) -> str:
    """The text of an inlay hint: as many whole parts of the title as fit."""
    parts = _title_parts(entry, placed)
    while len(parts) > 1 and len(_line(entry, parts)) > _LONGEST_HINT:
        parts.pop()
    return _line(entry, [shortened(parts[0], _LONGEST_HINT - len(_line(entry, []))), *parts[1:]])


def shortened(text: str, longest: int = _LONGEST_HINT) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _title_parts(entry: Entry, placed: Placed | None) -> list[str]:
    """A label stands in for an estimate, and beside a derived bound that it contradicts."""
    function, label = entry.shown, current(placed)
    parts = [f"{wording.marked_time(function)} time", f"{wording.bound(function.space)} space"]
    if label and label.label:
        stated = wording.CLASS_BOUNDS[label.label]
        if function.time.basis != "derived":
            parts[0] = f"{stated} time (labelled)"
        elif label.label != function.time.growth_class:
            parts.append(f"labelled {stated}")
    if label is None or label.algorithms is None:
        parts.append(wording.algorithms(wording.telling(function.algorithms)))
    elif label.algorithms:
        parts.append(", ".join(map(wording.algorithm, label.algorithms)) + " (labelled)")
    if placed and not label:
        parts.append(remark(placed))
    return [part for part in parts if part]


def _line(entry: Entry, parts: list[str]) -> str:
    return " · ".join(parts) + (" (stale)" if entry.is_stale else "")


def _covers(span: Span, line: int) -> bool:
    return span.line <= line <= span.end_line


def succeeding(old: Entry | None, new: FunctionReport, half_typed_helper: str | None = None) -> Entry:
    if old and new.has_syntax_error and not old.analysed.has_syntax_error:
        return _stale(old, new.span, new.name_span)
    if half_typed_helper:
        return _waiting(old or _without_result(new), new, half_typed_helper)
    if old is None:
        return Entry(new, new)
    was, shown = old.analysed, old.shown
    if shown is was or (was.time, was.space, was.algorithms) != (new.time, new.space, new.algorithms):
        return Entry(new, new)
    # The analysis says what it said before, so the model's last word stands until its next.
    return Entry(new, replace(new, time=shown.time, space=shown.space, algorithms=shown.algorithms))


def _stale(old: Entry, span: Span, name_span: Span) -> Entry:
    shown = replace(old.shown, span=span, name_span=name_span, explanation=[], findings=[])
    return Entry(old.analysed, shown, shown.qualified_name)


def _without_result(function: FunctionReport) -> Entry:
    unknown = Complexity("O(?)", {}, None, None, "unknown")
    blank = replace(function, time=unknown, space=unknown, assumptions=[], unknown_calls=0, findings=[])
    return Entry(blank, blank)


def _waiting(old: Entry, new: FunctionReport, helper: str) -> Entry:
    """A caller keeps its bounds, and the findings that hold with the helper as it was and as it is."""
    known = {finding.message for finding in old.analysed.findings}
    findings = [finding for finding in new.findings if finding.message in known]
    return Entry(old.analysed, replace(_stale(old, new.span, new.name_span).shown, findings=findings), helper)


def relocated(old: Entry, before: Source, after: Source) -> Entry | None:
    """A function's name is where it was if the edit came after it, else as far from the end as it was."""
    name, span = old.shown.name_span, old.shown.span
    head = before.lines[name.line - 1][: name.end_column]
    for shift in (0, len(after.lines) - len(before.lines)):
        line = after.lines[name.line + shift - 1] if 0 < name.line + shift <= len(after.lines) else ""
        if line.startswith(head) and not re.match(r"\w", line[len(head) :]):
            return _stale(old, _shifted(span, shift), _shifted(name, shift))
    return None


def _shifted(span: Span, lines: int) -> Span:
    return span._replace(line=span.line + lines, end_line=span.end_line + lines)
