"""Examples from real projects: the labelled functions, and the other functions of their files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bigolens import languages
from bigolens.analysis import Analysis
from bigolens.pipeline import Pipeline
from bigolens.settings import load
from bigolens_training.augmentation.loops import convert_loops
from bigolens_training.corpora import BadInput
from bigolens_training.corpora.places import Place
from bigolens_training.examples import REAL, Example, choices_of, unlabelled_examples


class RealFile(NamedTuple):
    labelled: list[Example]
    """Those whose time is left to the model."""
    augmented: list[Example]
    """The same with their loops converted."""
    others: list[Example]


def real_files(root: Path, places: Sequence[Place]) -> Iterator[RealFile]:
    """`places` are of one project. A held-out function gives no example, not even an unlabelled one."""
    pipeline, by_file = Pipeline([root], load(root)), defaultdict(list)
    for place in places:
        by_file[place.path].append(place)
    for path, own in sorted(by_file.items()):
        result, group = pipeline.analyze_file(str(root / path)), f"{own[0].repo}/{path}"
        if not (analysis := result.analysis):
            raise BadInput(f"{root / path}: {result.report.error}; is the checkout at {own[0].commit}?")
        functions = enumerate(analysis.report.functions)
        positions = {at: place for at, function in functions for place in own if place.is_of(function)}
        taught = {at: place for at, place in positions.items() if not place.held_out}
        examples = list(unlabelled_examples(analysis, group))
        labelled = list(_labelled(examples, taught))
        converted = _converted(analysis, pipeline) if labelled else None
        augmented = list(_labelled(list(unlabelled_examples(converted, group)), taught)) if converted else []
        yield RealFile(labelled, augmented, [each for each in examples if _position(each) not in positions])


def _position(example: Example) -> int | None:
    unit = example.units[0]
    return unit.position if unit.kind == "function" else None


def _labelled(examples: list[Example], places: dict[int, Place]) -> Iterator[Example]:
    for example in examples:
        if _position(example) in places and (unit := example.units[0]).time:
            place = places[unit.position]
            yield replace(example, corpus=REAL, growths={"time": choices_of([place.growth, *place.also])})


def _converted(analysis: Analysis, pipeline: Pipeline) -> Analysis | None:
    """The workspace never holds the copy, so what is known of the file's callers stays."""
    module = analysis.module
    if not (text := convert_loops(module.text(0, len(module.source)), module.language)):
        return None
    copy = languages.lower(text, module.language, module.path)
    return pipeline.analyzer.analyze(copy) if len(copy.functions) == len(module.functions) else None
