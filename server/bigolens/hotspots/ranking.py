"""Puts a project's findings and costly functions in order, with each cost listed once, where it arises."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from bigolens import wording
from bigolens.hotspots.candidates import Candidates, Costly, Flagged, Row, Section, falling

TITLES = {
    Section.FINDINGS: "Findings",
    Section.COSTLIEST: "Costliest functions",
    Section.UNLIKELY: "Less likely to matter",
}


def rank(files: Collection[Candidates]) -> list[Row]:
    """Section by section. Within one, findings go by their priority and come before functions."""
    costs = list(_each_once(cost for file in files for cost in file.costly))
    callers = {(cost.row.path, cost.finding): cost.row.callers for cost in costs if cost.finding}
    flagged = [
        replace(each, row=replace(each.row, callers=callers.get((file.path, each.row.span), [])))
        for file in files
        for each in file.flagged
    ]
    unflagged = [cost for cost in costs if not cost.finding]
    rows = _repeats_last(each.row for each in sorted(flagged, key=_finding_order))
    rows += [each.row for each in sorted(unflagged, key=_cost_order)]
    return sorted(rows, key=lambda row: list(Section).index(row.section))


def summary(files: Collection[Candidates], rows: Iterable[Row]) -> str:
    """`2 findings and 1 costly function among 40 functions in 7 files.` Tests and the like are counted apart."""
    own = [file for file in files if not file.is_peripheral]
    counts = Counter(row.section for row in rows if not row.is_peripheral)
    found = (
        wording.counted(counts[section], noun) if counts[section] else f"no {noun}s"
        for section, noun in ((Section.FINDINGS, "finding"), (Section.COSTLIEST, "costly function"))
    )
    functions = wording.counted(sum(file.functions for file in own), "function")
    text = f"{functions} in {wording.counted(len(own), 'file')}: {', '.join(found)}."
    if failed := sum(bool(file.error) for file in files):
        text += f" {wording.counted(failed, 'file')} could not be analysed."
    return text


def _each_once(costs: Iterable[Costly]) -> Iterator[Costly]:
    """Where the function in which a cost arises has no row, its nearest caller stands for it."""
    by_source: defaultdict[tuple[str, str], list[Costly]] = defaultdict(list)
    for cost in costs:
        by_source[cost.source].append(cost)
    for sharing in by_source.values():
        sharing.sort(key=lambda cost: (cost.row.is_peripheral, cost.calls, _place(cost.row)))
        overloads = [cost for cost in sharing if cost.is_source and not cost.calls]
        first, *others = listed = overloads or sharing[:1]
        callers = [cost.row for cost in sharing if cost.growth and cost not in listed]
        names = [row.name for row in callers if first.row.is_peripheral or not row.is_peripheral]
        first = replace(first, row=replace(first.row, callers=names))
        yield from (cost for cost in (first, *others) if cost.growth)


def _repeats_last(findings: Iterable[Row]) -> list[Row]:
    """Whoever opens a function for one finding sees the others of its kind there."""
    firsts: dict[tuple[str, str, str | None], Row] = {}
    repeats = [row for row in findings if firsts.setdefault((row.path, row.name, row.rule), row) is not row]
    return [*firsts.values(), *repeats]


def _finding_order(flagged: Flagged) -> tuple[object, ...]:
    return -flagged.priority, -len(flagged.row.callers), falling(flagged.growth), _place(flagged.row)


def _cost_order(cost: Costly) -> tuple[object, ...]:
    """In n·m, one of the two is mostly small, so n² comes first."""
    growth = falling(cost.growth)
    shown = max(falling(cost.shown), growth)  # The model may have lowered the growth.
    is_overrated = growth[:2] < shown[:2]  # More than the code shows, but for logarithms.
    return (
        shown,
        is_overrated,
        growth,
        not cost.is_square,
        not cost.is_certain,
        -len(cost.row.callers),
        _place(cost.row),
    )


def _place(row: Row) -> tuple[object, ...]:
    return row.path, row.span
