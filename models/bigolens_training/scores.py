"""Figures from outcomes, as data and as text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from sklearn.metrics import f1_score

from bigolens.report import ALGORITHMS, CLASSES, LEARNED_ALGORITHMS
from bigolens_training.evaluation import Outcome

MEASURES = {"label": "class", "time": "time growth", "space": "space growth"}
_MOST_COLUMNS = 9


class Answer(NamedTuple):
    group: str
    language: str
    expected: str
    found: str
    basis: str
    confidence: float | None

    @property
    def is_right(self) -> bool:
        return self.expected == self.found


def score(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Classes and algorithms are scored per corpus; exact growths over all corpora that state them."""
    tables: dict[str, list[Answer]] = defaultdict(list)
    for outcome in outcomes:
        row = outcome.row
        for measure, title in MEASURES.items():
            expected, found, basis, confidence = outcome.answer(measure)
            if expected:
                answer = Answer(row.group, row.language, expected, found or "?", basis, confidence)
                tables[f"{row.corpus}: {title}" if measure == "label" else title].append(answer)
    estimates = [
        (answer.confidence, answer.is_right)
        for answers in tables.values()
        for answer in answers
        if answer.confidence is not None
    ]
    labelled = _by((each for each in outcomes if each.row.algorithms or each.row.absent), lambda each: each.row.corpus)
    return {
        "complexity": {
            title: {
                "all": _figures(answers),
                "language": {key: _figures(part) for key, part in _by(answers, lambda each: each.language).items()},
                "basis": {key: _figures(part) for key, part in _by(answers, lambda each: each.basis).items()},
                "confusion": {
                    expected: dict(Counter(answer.found for answer in part))
                    for expected, part in _by(answers, lambda each: each.expected).items()
                },
            }
            for title, answers in tables.items()
        },
        "algorithms": {corpus: _algorithm_figures(part) for corpus, part in labelled.items()},
        "calibration": {"estimates": len(estimates), "error": calibration_error(estimates)} if estimates else None,
    }


def calibration_error(estimates: Sequence[tuple[float, bool]]) -> float:
    """The expected calibration error over ten equal bins of confidence."""
    gaps: dict[int, float] = defaultdict(float)
    for confidence, is_right in estimates:
        gaps[min(int(confidence * 10), 9)] += confidence - is_right
    return sum(map(abs, gaps.values())) / len(estimates)


def _by(items: Iterable[Any], key: Callable[[Any], str]) -> dict[str, list[Any]]:
    parts = defaultdict(list)
    for item in items:
        parts[key(item)].append(item)
    return dict(sorted(parts.items()))


def _figures(answers: list[Answer]) -> dict[str, float | None]:
    expected = [answer.expected for answer in answers]
    derived = [answer.is_right for answer in answers if answer.basis == "derived"]
    problems = _by(answers, lambda each: each.group).values()
    return {
        "rows": len(answers),
        "accuracy": fmean(answer.is_right for answer in answers),
        "macro_f1": f1_score(expected, [each.found for each in answers], labels=list(set(expected)), average="macro"),
        "per_problem": fmean(fmean(answer.is_right for answer in part) for part in problems),
        "derived": len(derived) / len(answers),
        "agreement": fmean(derived) if derived else None,
    }


def _algorithm_figures(outcomes: list[Outcome]) -> dict[str, dict[str, float]]:
    present = Counter(name for each in outcomes for name in each.row.algorithms)
    hits = Counter(name for each in outcomes for name in each.row.algorithms & each.algorithms)
    spurious = Counter(name for each in outcomes for name in each.row.absent & each.algorithms)
    figures = {
        name: {
            "rows": present[name],
            "precision": hits[name] / max(hits[name] + spurious[name], 1),
            "recall": hits[name] / present[name],
            "f1": 2 * hits[name] / (present[name] + hits[name] + spurious[name]),
        }
        for name in sorted(present)
    }
    families = {"the paper's nine": set(ALGORITHMS[:9]), "the learned": set(LEARNED_ALGORITHMS)}
    families["the others"] = figures.keys() - set().union(*families.values())
    for title, names in families.items():
        if part := [figures[name] for name in names & figures.keys()]:
            means = {key: fmean(each[key] for each in part) for key in ("precision", "recall", "f1")}
            figures[f"mean of {title}"] = {"rows": sum(each["rows"] for each in part), **means}
    return figures


def as_text(scores: dict[str, Any]) -> Iterator[str]:
    for title, table in scores["complexity"].items():
        yield from table_lines(title, {"all": table["all"], **table["language"], **table["basis"]})
        confusion = table["confusion"]
        by_count = sorted(confusion, key=lambda name: -sum(confusion[name].values()))[:_MOST_COLUMNS]
        names = [name for name in CLASSES if name in confusion] or by_count
        rows = {name: {found: confusion[name].get(found, 0) for found in names} for name in names}
        for name, row in rows.items():
            row["other"] = sum(confusion[name].values()) - sum(row.values())
        yield from table_lines("label \\ answer", rows)
    for corpus, figures in scores["algorithms"].items():
        if figures:
            yield from table_lines(f"{corpus}: algorithms", figures)
    if calibration := scores["calibration"]:
        yield f"Expected calibration error of {calibration['estimates']} estimates: {calibration['error']:.3f}"


def table_lines(title: str, rows: dict[str, dict[str, Any]]) -> Iterator[str]:
    yield f"{title:<26}" + "".join(f"{column.replace('_', ' '):>12}" for column in next(iter(rows.values())))
    for name, row in rows.items():
        cells = ("-" if cell is None else cell if isinstance(cell, int) else f"{cell:.1%}" for cell in row.values())
        yield f"  {name:<24}" + "".join(f"{cell:>12}" for cell in cells)
    yield ""
