"""The product's answers for labelled functions, each analysed in its project, and the figures from them."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from bigolens import settings
from bigolens.cli.runner import Runner
from bigolens.cli.targets import Project, Target
from bigolens.report import CLASSES, Complexity, FileReport, FunctionReport
from bigolens_training.corpora.places import Place, checkout_of
from bigolens_training.corpora.tables import refuse
from bigolens_training.scores import calibration_error

_MOST_LETTERS = 3
_MOST_CHARACTERS = 24
_CUBIC_OR_WORSE = CLASSES[CLASSES.index("cubic") :]


class Answer(NamedTuple):
    place: Place
    file: FileReport

    @property
    def function(self) -> FunctionReport | None:
        return next(filter(self.place.is_of, self.file.functions), None)

    @property
    def time(self) -> Complexity:
        return self.function.time if self.function else Complexity("O(?)", {}, None, None, "unknown")

    @property
    def is_right(self) -> bool:
        return self.place.accepts(self.time.growth)

    def miss(self) -> dict[str, Any]:
        place, function = self.place, self.function
        ours = {"error": self.file.error, **{key: getattr(self.time, key) for key in self.time.__slots__}}
        if function:
            ours["explanation"] = [
                f"{note.path or 'line'}:{note.span.line}: {note.text}" for note in function.explanation
            ]
            ours["assumptions"] = function.assumptions
        fields = ("repo", "path", "function", "line", "bound", "growth", "also", "why")
        return {**{field: getattr(place, field) for field in fields}, "ours": ours}


def answers(places: Sequence[Place], checkouts: Path, model: Path | None, device: str) -> list[Answer]:
    """Without a `model`, those of the analysis alone. A file that cannot be analysed gives wrong answers."""
    roots = {place.repo: checkout_of(place, checkouts) for place in places}
    projects = {repo: Project(str(root), settings.load(root)) for repo, root in roots.items()}
    files = {place: roots[place.repo] / place.path for place in places}
    refuse([_missing(place, f"{file}: no such file") for place, file in files.items() if not file.is_file()])
    targets = {file: Target(str(file), place.path, projects[place.repo]) for place, file in files.items()}
    # A worker keeps one project at a time, so a project's files go together.
    ordered = sorted(targets)
    options = Namespace(jobs=None, no_cache=True, model=model, device=device)
    with closing(Runner(options, "all" if model else "none")) as runner:
        reports = dict(zip(ordered, runner.run([targets[file] for file in ordered]), strict=True))
    found = [Answer(place, reports[files[place]]) for place in places]
    lost = [each.place for each in found if not (each.function or each.file.error)]
    refuse([_missing(place, f"{files[place]}:{place.line}: no function `{place.function}`") for place in lost])
    return found


def _missing(place: Place, problem: str) -> str:
    return f"{problem}; is the checkout at {place.commit}?"


def score(found: Sequence[Answer]) -> dict[str, dict[str, float | None]]:
    names = sorted({each.place.project for each in found})
    by_project = {name: _figures([each for each in found if each.place.project == name]) for name in names}
    return {"all": _figures(found), **by_project}


def _figures(found: Sequence[Answer]) -> dict[str, float | None]:
    not_linear = [each for each in found if not each.place.accepts("n")]
    files = {(each.place.repo, each.place.path): each.file for each in found}
    bounds = [function.time for file in files.values() for function in file.functions if function.time.growth != "1"]
    estimates = [each for each in found if each.time.basis == "estimated"]
    confident = [(each.time.confidence, each.is_right) for each in estimates if each.time.confidence is not None]
    return {
        "rows": len(found),
        "right": _share(each.is_right for each in found),
        "not_linear": len(not_linear),
        "those_right": _share(each.is_right for each in not_linear),
        "derived": _share(each.time.basis == "derived" for each in found),
        "agreement": _share(each.is_right for each in found if each.time.basis == "derived"),
        "estimates": _share(each.is_right for each in estimates),
        "calibration": calibration_error(confident) if confident else None,
        "false_cubic": _share(each.time.growth_class in _CUBIC_OR_WORSE and not each.is_right for each in found),
        "readable": _share(map(is_readable, bounds)),
    }


def is_readable(bound: Complexity) -> bool:
    is_short = len(bound.variables) <= _MOST_LETTERS and len(bound.expression) <= _MOST_CHARACTERS
    return bound.basis != "unknown" and is_short


def _share(facts: Iterable[bool]) -> float | None:
    listed = list(facts)
    return fmean(listed) if listed else None
