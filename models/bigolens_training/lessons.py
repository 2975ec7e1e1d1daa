"""A user's labels as examples to learn from, and the reason for each that teaches nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from bigolens import labels, wording
from bigolens.analysis import Analysis
from bigolens.labels import Label, placement
from bigolens.labels.outline import Definition, Outline
from bigolens.languages import Refusal
from bigolens_training.analysed import analyse
from bigolens_training.augmentation.rows import rewritten
from bigolens_training.corpora import BadInput, Row, tables
from bigolens_training.examples import Example, example_of

FEWEST_LABELS = 4

Progress = Callable[[float, str], None]


@dataclass
class Lessons:
    examples: list[Example] = field(default_factory=list)
    """Each holds only the parts of its label that can change an answer."""
    rewritten: list[Row] = field(default_factory=list)
    """Other versions of the rows that teach a bound."""
    readable: int = 0
    problems: list[str] = field(default_factory=list)
    unused: dict[str, list[str]] = field(default_factory=dict)
    """The labels, or parts of labels, that each reason rules out."""
    out_of_date: list[str] = field(default_factory=list)

    @property
    def teaches_bounds(self) -> bool:
        return any(example.growths for example in self.examples)


def read(path: Path, workspace: Path | None, progress: Progress) -> Lessons:
    """A bad row stops all, except in the editor's file: many hands write that, and it may not exist yet."""
    is_shared = path.name == labels.FILE_NAME
    stored = labels.read(path) if is_shared and workspace else tables.read_labels(path)
    found, lessons = placement.distinct(stored.rows), Lessons(problems=stored.problems)
    wanted = [pair for pair in zip(found, tables.rows_of(found, path), strict=True) if not pair[1].held_out]
    used = []
    for number, (label, row) in enumerate(wanted):
        progress(0.1 * number / len(wanted), "Reading the labels")
        try:
            used += [label] * _add(lessons, label, row)
        except (Refusal, BadInput) as error:
            lessons.problems.append(f"{row.origin}: {error}")
    if not is_shared:
        tables.refuse(lessons.problems)
    if workspace:
        placed = placement.Folder(workspace).survey(found)
        stale = {each.label for each in placed if each.state is not placement.State.CURRENT}
        lessons.out_of_date = [_title(label) for label in used if label in stale]
    return lessons


def _add(lessons: Lessons, label: Label, row: Row) -> bool:
    """Whether any of the label is of use."""
    analysis = analyse(row.code, row.language)
    subject = None
    if label.name and not (subject := placement.subject_of(label, Outline.of(row.code, row.language))):
        raise BadInput(f"the code has no {'class' if label.is_class else 'function'} named {label.name}")
    if subject and not subject.is_class:
        row = replace(row, position=[each.span for each in analysis.report.functions].index(subject.span))
    example = example_of(row, analysis)
    if subject and subject.is_class:
        example = _of_class(example, subject, analysis)
    lessons.readable += 1
    if label.label and (reason := _against_bound(example, label, row, analysis)):
        lessons.unused.setdefault(reason, []).append(_title(label))
        example.growths = {}
    if label.algorithms is not None and (reason := _against_names(example)):
        lessons.unused.setdefault(reason, []).append(_title(label))
        example.present = example.absent = frozenset()
    if example.growths:
        lessons.rewritten += rewritten(row)
    if is_of_use := bool(example.growths or example.present or example.absent):
        lessons.examples.append(example)
    return is_of_use


def _of_class(example: Example, owner: Definition, analysis: Analysis) -> Example:
    """The class as a whole; or its methods, where the model is never asked about the whole."""
    report = analysis.report
    whole = [
        unit for unit in example.units if unit.kind == "class" and report.classes[unit.position].span == owner.span
    ]
    methods = [
        unit
        for unit in example.units
        if unit.kind == "function" and owner.span[:2] <= report.functions[unit.position].span[:2] < owner.span[2:]
    ]
    return replace(example, units=whole or methods)


def _against_bound(example: Example, label: Label, row: Row, analysis: Analysis) -> str | None:
    if label.is_class:
        return "A class has no bound"
    function = analysis.report.program if row.position is None else analysis.report.functions[row.position]
    if not (offer := example.units[0].time):
        is_derived = function and function.time.basis == "derived"
        return "The bound is derived from the code, and only estimates change" if is_derived else "The bound is unknown"
    if example.growths["time"].isdisjoint(offer):
        return "The code is certain to cost more than its label says"
    return None


def _against_names(example: Example) -> str | None:
    if not any(unit.names_algorithms for unit in example.units):
        return "An algorithm needs a loop, a recursion, or a class with fields and two methods"
    if not example.present and not example.absent:
        return "No row names an algorithm that this could be a counter-example of"
    return None


def _title(label: Label) -> str:
    place = label.path or f"line {label.lines[-1]}"
    return f"{label.name} ({place})" if label.name else place


def lack(lessons: Lessons) -> str | None:
    """Why there is nothing to train on."""
    if (lacking := FEWEST_LABELS - lessons.readable) > 0:
        has = wording.counted(lessons.readable, "label")
        return f"Retraining needs at least {FEWEST_LABELS} labels, and found {has}: add {lacking} more."
    return None if lessons.examples else "None of the labels can change an answer, so the model stays as it was."
