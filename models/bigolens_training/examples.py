"""Rows and unlabelled files as the network learns from them, through the same units that inference uses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from bigolens.analysis import Analysis
from bigolens.bounds.notation import growth_class
from bigolens.inference.growths import GROWTHS, OTHER, choice_of
from bigolens.inference.messages import Unit
from bigolens.inference.tokens import FACT
from bigolens.inference.units import Units
from bigolens.report import ALGORITHMS, CLASSES, LEARNED_ALGORITHMS, Algorithm
from bigolens_training.analysed import position_of
from bigolens_training.corpora import BadInput, Row
from bigolens_training.corpora.techniques import hinted_in

CHOICES_OF_CLASS = {
    label: frozenset(name for name, growth in GROWTHS.items() if growth_class(growth) == label) for label in CLASSES
}
UNLABELLED, REAL = "unlabelled", "real"
_LEARNED = frozenset(LEARNED_ALGORITHMS)
_PSEUDO_LABEL_WEIGHT = 0.5
_FACTS = re.compile(rf" {FACT}\S+")


@dataclass
class Example:
    corpus: str
    group: str
    language: str
    units: list[Unit]
    """Growths are learnt on the first. An algorithm is present if any of them shows it."""
    growths: dict[str, frozenset[str]] = field(default_factory=dict)
    """For `time` and `space`, the choices that count as right."""
    symbolic: dict[str, str] = field(default_factory=dict)
    """The analysis's own answers: TCProF's Sym."""
    present: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    detected: frozenset[str] = frozenset()
    """What the structural detectors name."""
    hinted: frozenset[str] = frozenset()
    """The learned names that the code's own words leave open."""
    weight: float = 1.0

    @property
    def are_all_right(self) -> bool:
        """Whether each of the choices can be defended, and not just one of them."""
        return self.corpus == REAL

    @property
    def asked(self) -> list[str]:
        """The labelled bounds that are left to the model."""
        return [bound for bound in self.growths if getattr(self.units[0], bound)]

    def target(self, algorithm: str) -> tuple[float, float]:
        """The label and its weight. Where the corpus is silent, the detectors give a pseudo-label."""
        if algorithm in self.present:
            return 1.0, 1.0
        if algorithm in self.absent:
            return 0.0, float(algorithm not in self.detected)
        is_judged = algorithm in ALGORITHMS and algorithm not in self.hinted
        return float(algorithm in self.detected), _PSEUDO_LABEL_WEIGHT * is_judged


def example_of(row: Row, analysis: Analysis) -> Example:
    units, report = Units(analysis), analysis.report
    if row.function:
        position = position_of(row.function, report) if row.position is None else row.position
        if position is None:
            raise BadInput(f"the code has no function named {row.function}")
        summary = analysis.summaries[analysis.module.functions[position]]
        subject = units.function(position, summary)
    else:
        summary, subject = analysis.program, units.program()
    others = [
        unit
        for unit in units.needing_model()
        if unit.names_algorithms and (unit.kind, unit.position) != (subject.kind, subject.position)
    ]
    if not (row.algorithms or row.absent):
        others = [unit for unit in others if unit.kind == "function" and unit.bodies[0] in subject.bodies[:3]]
    growths = {"time": CHOICES_OF_CLASS[row.label]} if row.label else {}
    for bound, growth in (("time", row.time), ("space", row.space)):
        if growth:
            growths[bound] = choices_of([growth])
    symbolic = {"time": choice_of(summary.time.growth), "space": choice_of(summary.space.growth)}
    kept = [subject, *others]
    detected = _detected(kept, analysis) if not (row.algorithms or row.absent) else _names(report.algorithms)
    # A corpus that rules some learned names out has left the others open on purpose.
    hinted = _LEARNED - row.absent if row.absent & _LEARNED else hinted_in(row.code)
    example = Example(row.corpus, row.group, row.language, kept, growths, symbolic, row.algorithms, row.absent)
    return replace(example, detected=detected, hinted=hinted)


def choices_of(growths: Iterable[str]) -> frozenset[str]:
    return frozenset(growth if growth in GROWTHS else OTHER for growth in growths)


def unlabelled_examples(analysis: Analysis, group: str) -> Iterator[Example]:
    """One for each unit that the product would ask about."""
    summaries = list(analysis.summaries.values())
    module = analysis.module
    hinted = hinted_in(module.text(0, len(module.source)))
    for unit in Units(analysis).needing_model():
        example = Example(
            UNLABELLED, group, module.language, [unit], detected=_detected([unit], analysis), hinted=hinted
        )
        if unit.kind != "class":
            summary = summaries[unit.position] if unit.kind == "function" else analysis.program
            example.symbolic = {"time": choice_of(summary.time.growth), "space": choice_of(summary.space.growth)}
        yield example


def _detected(units: list[Unit], analysis: Analysis) -> frozenset[str]:
    report = analysis.report
    found: list[Algorithm] = []
    for unit in units:
        places: dict[str, list[Any]] = {
            "function": report.functions,
            "class": report.classes,
            "program": [report.program],
        }
        for place in (places[unit.kind][unit.position], *(report.functions[helper] for helper in unit.helpers)):
            found += place.algorithms
    return _names(found)


def _names(algorithms: list[Algorithm]) -> frozenset[str]:
    return frozenset(each.name for each in algorithms)


def without_facts(example: Example) -> Example:
    """The code alone: nothing that the analysis concluded, and every growth on offer."""
    units = [
        replace(unit, facts="", time=[], space=[], bodies=[_FACTS.sub("", body) for body in unit.bodies])
        for unit in example.units
    ]
    return replace(example, units=units)


def concatenations(examples: list[Example], random: Random, share: float = 0.25) -> Iterator[Example]:
    """Pairs of files with no algorithm in common, joined in both orders, so that position says nothing."""
    labelled = [example for example in examples if example.present]
    for first in random.sample(labelled, int(len(labelled) * share)):
        second = random.choice(labelled)
        if first.language != second.language and not first.present & second.present:
            for pair in ((first, second), (second, first)):
                units = [unit for example in pair for unit in example.units]
                body, source = (
                    "\n".join(dict.fromkeys(text for unit in units for text in getattr(unit, texts)))
                    for texts in ("bodies", "sources")
                )
                yield replace(
                    first,
                    units=[Unit("class", 0, [body], [source])],
                    growths={},
                    present=first.present | second.present,
                    absent=first.absent & second.absent,
                    detected=first.detected | second.detected,
                )
