"""What the editor shows for each function: the newest report, kept steady while the user types."""

from collections import Counter
from dataclasses import dataclass, field, replace

from bigolens import wording
from bigolens.labels import Label
from bigolens.labels.placement import Placed, State
from bigolens.lsp.source import Source
from bigolens.report import FileReport, FunctionReport, Span

Key = tuple[str, int]
"""A qualified name, and which of its overloads."""


@dataclass(frozen=True, slots=True)
class Entry:
    analysed: FunctionReport
    shown: FunctionReport
    """`analysed`, joined with the model's word."""
    is_stale: bool = False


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


def keyed(functions: list[FunctionReport]) -> dict[Key, FunctionReport]:
    seen: Counter[str] = Counter()
    result = {}
    for function in functions:
        result[function.qualified_name, seen[function.qualified_name]] = function
        seen[function.qualified_name] += 1
    return result


def index_of(key: Key, report: FileReport) -> int | None:
    return next((index for index, own in enumerate(keyed(report.functions)) if own == key), None)


def following(last: View | None, source: Source, report: FileReport) -> View:
    """The view of a new report, before the model has seen it."""
    before = last.entries if last else {}
    entries = {key: succeeding(before.get(key), function) for key, function in keyed(report.functions).items()}
    if last and _has_syntax_error(report):
        # An unclosed quote or bracket hides whole functions. Their lenses stay, or the text below would jump.
        taken = {entry.shown.name_span.line for entry in entries.values()}
        for key in before.keys() - entries.keys():
            hidden = _relocated(before[key], last.source, source)
            if hidden and hidden.shown.name_span.line not in taken:
                entries[key] = hidden
    return View(source, report, entries, last.class_algorithms if last else {})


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


def title(entry: Entry, placed: Placed | None) -> str:
    """A label stands in for an estimate, and beside a derived bound that it contradicts."""
    function, label = entry.shown, current(placed)
    parts = [wording.bounds(function)]
    if label and label.label:
        stated = wording.CLASS_BOUNDS[label.label]
        if function.time.basis != "derived":
            parts = [f"{stated} time (labelled)", f"{wording.bound(function.space)} space"]
        elif label.label != function.time.growth_class:
            parts.append(f"labelled {stated}")
    if label is None or label.algorithms is None:
        parts.append(wording.algorithms(function.algorithms))
    elif label.algorithms:
        parts.append(", ".join(map(wording.algorithm, label.algorithms)) + " (labelled)")
    if placed and not label:
        parts.append(remark(placed))
    return " · ".join(filter(None, parts)) + (" (stale)" if entry.is_stale else "")


def _covers(span: Span, line: int) -> bool:
    return span.line <= line <= span.end_line


def _has_syntax_error(report: FileReport) -> bool:
    return any(function.has_syntax_error for function in report.program_and_functions)


def succeeding(old: Entry | None, new: FunctionReport) -> Entry:
    if old is None:
        return Entry(new, new)
    if new.has_syntax_error and not old.analysed.has_syntax_error:
        return _stale(old, new.span, new.name_span)
    was, shown = old.analysed, old.shown
    if shown is was or (was.time, was.space, was.algorithms) != (new.time, new.space, new.algorithms):
        return Entry(new, new)
    # The analysis says what it said before, so the model's last word stands until its next.
    return Entry(new, replace(new, time=shown.time, space=shown.space, algorithms=shown.algorithms))


def _stale(old: Entry, span: Span, name_span: Span) -> Entry:
    shown = replace(old.shown, span=span, name_span=name_span, explanation=[], findings=[])
    return Entry(old.analysed, shown, is_stale=True)


def _relocated(old: Entry, before: Source, after: Source) -> Entry | None:
    """A function's name is where it was if the edit came after it, else as far from the end as it was."""
    name, span = old.shown.name_span, old.shown.span
    head = before.lines[name.line - 1][: name.end_column]
    for shift in (0, len(after.lines) - len(before.lines)):
        if 0 < name.line + shift <= len(after.lines) and after.lines[name.line + shift - 1].startswith(head):
            return _stale(old, _shifted(span, shift), _shifted(name, shift))
    return None


def _shifted(span: Span, lines: int) -> Span:
    return span._replace(line=span.line + lines, end_line=span.end_line + lines)
