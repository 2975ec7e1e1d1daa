"""A user's own model: the shipped one, co-trained on a few labels with its encoder frozen."""

import sysconfig
import tomllib
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from random import Random

from bigolens.contracts.documented import stated_times
from bigolens.inference.engine import Engine
from bigolens.inference.growths import choice_of
from bigolens.inference.network import Network
from bigolens.languages import Refusal, read_source
from bigolens.report import ALGORITHMS
from bigolens.wording import counted
from bigolens_training import tcprof
from bigolens_training.analysed import analyse
from bigolens_training.augmentation.rows import rewritten
from bigolens_training.corpora import BadInput, Row
from bigolens_training.examples import Example, example_of, unlabelled_examples
from bigolens_training.generated import generated_rows
from bigolens_training.learner import FrozenFeatures, Learner
from bigolens_training.preparation import analyses_in, examples_of
from bigolens_training.teaching import teach

FEWEST_LABELS = 4
_HELD_BACK = 4
"""One group in this many."""
_LARGEST_POOL = 3000
_EPOCHS, _RATE, _BATCH = 4, 3e-4, 32
_SHOTS_PER_EPOCH = 600
_GENERATED = 200
_ORDINARY_MODULES = ("argparse", "calendar", "configparser", "csv", "difflib", "ipaddress", "statistics", "textwrap")

Progress = Callable[[float, str], None]


@dataclass
class Material:
    labelled: list[Example] = field(default_factory=list)
    augmented: list[Example] = field(default_factory=list)
    pool: list[Example] = field(default_factory=list)
    """The workspace's other functions that need an estimate."""
    background: list[Example] = field(default_factory=list)
    """Code that is there on every machine, on which the model should keep its answers."""
    documented: int = 0


@dataclass
class Retrained:
    network: Network | None
    """None if it came out worse."""
    message: str


def gather(rows: Sequence[Row], workspace: Path | None, progress: Progress) -> Material:
    material = Material()
    for number, row in enumerate(rows):
        progress(0.1 * number / len(rows), "Reading the labels")
        try:
            material.labelled.append(example_of(row, analyse(row.code, row.language)))
        except (Refusal, BadInput) as error:
            raise BadInput(f"{row.origin}: {error}") from None
        if row.label and material.labelled[-1].units[0].time:
            material.augmented += examples_of(rewritten(row), {})
    known = {example.units[0].bodies[0] for example in material.labelled}
    seen = 0
    for analysis in analyses_in(workspace) if workspace else ():
        progress(0.1 + 0.4 * min(seen / _LARGEST_POOL, 1), f"Reading {Path(analysis.module.path).name}")
        stated = stated_times(analysis)
        for example in unlabelled_examples(analysis, analysis.module.path):
            unit, seen = example.units[0], seen + 1
            if not unit.time or unit.bodies[0] in known:
                continue
            if unit.kind == "function" and (bound := stated.get(unit.position)):
                growths = {"time": frozenset([choice_of(bound.growth)])}
                material.labelled.append(replace(example, group=f"{example.group}:{unit.position}", growths=growths))
                material.documented += 1
            else:
                material.pool.append(example)
        if seen >= _LARGEST_POOL:
            break
    if (lacking := FEWEST_LABELS - len(material.labelled)) > 0:
        raise BadInput(f"Retraining needs at least {FEWEST_LABELS} labels: add {lacking} more.")
    progress(0.5, "Preparing code to keep the model steady")
    material.background = [*_ordinary_code(), *examples_of(generated_rows(_GENERATED), {})]
    return material


def retrain(shipped: Network, material: Material, seed: int, progress: Progress) -> Retrained:
    """Judged on labels held back from a first training; the model that is kept then learns from all of them."""
    groups = sorted({example.group for example in material.labelled})
    held = set(Random(seed).sample(groups, len(groups) // _HELD_BACK))
    checks = {
        "held-back labels": [example for example in material.labelled if example.group in held],
        "the built-in set": list(examples_of(_reference_rows(), {})),
    }
    rest = replace(
        material,
        labelled=[example for example in material.labelled if example.group not in held],
        augmented=[example for example in material.augmented if example.group not in held],
    )
    features = FrozenFeatures(shipped)
    trial = _trained(shipped, rest, features, seed, lambda done: progress(0.6 + 0.2 * done, "Training for the check"))
    final = _trained(
        shipped, material, features, seed, lambda done: progress(0.8 + 0.2 * done, "Training on all labels")
    )
    before = [_right_answers(shipped, examples) for examples in checks.values()]
    # A few labels can pull the estimates too far, so ever smaller steps towards them are tried.
    for keep in (1.0, 0.7, 0.7, 0.5, 0.0):
        for network in (trial, final):
            for new, old in zip(network.growth.parameters(), shipped.growth.parameters(), strict=True):
                new.data.lerp_(old.data, 1 - keep)
        after = [_right_answers(*pair) for pair in zip((trial, final), checks.values(), strict=True)]
        if is_no_worse := all(sum(new) >= sum(old) for old, new in zip(before, after, strict=True)):
            break
    figures = "; ".join(
        f"{sum(old)} → {sum(new)} of {len(old)} on {name}" for name, old, new in zip(checks, before, after, strict=True)
    )
    if not is_no_worse or (not keep and final.config == shipped.config):
        return Retrained(None, "Training on these labels made the answers worse, so the model stays as it was.")
    notes = [f"Retrained on {counted(len(material.labelled), 'label')}. Right answers: {figures}."]
    if material.documented:
        notes.append(f"{material.documented} of the labels are complexities stated in comments.")
    if not keep:
        notes.append("The complexity labels made estimates worse, so only the algorithm labels were used.")
    if idle := sum(not _can_change(example) for example in material.labelled):
        cause = "a derived bound stands, and an algorithm needs a loop, a recursion or a class"
        notes.append(f"{counted(idle, 'label')} can change nothing: {cause}.")
    return Retrained(final, " ".join(notes))


def _trained(
    shipped: Network, material: Material, features: FrozenFeatures, seed: int, progress: Callable[[float], None]
) -> Network:
    network = _copy(shipped)
    shots, augmented = (
        [each for each in examples if not each.growths.get("time", frozenset()).isdisjoint(each.units[0].time)]
        for examples in (material.labelled, material.augmented)
    )
    learner = Learner(network, _RATE, _BATCH, seed, features)
    if shots:
        learners = [learner, Learner(_copy(shipped), _RATE, _BATCH, seed + 1, features)]
        asked = [example for example in material.background if example.units[0].time]
        answers = Engine(shipped).predict([example.units[0] for example in asked])
        steady = [
            replace(
                example,
                growths={
                    name: frozenset([each.growth])
                    for name, each in (("time", answer.time), ("space", answer.space))
                    if each
                },
            )
            for example, answer in zip(asked, answers, strict=True)
        ]
        own, twins = (each * (1 + _SHOTS_PER_EPOCH // len(each)) + steady for each in (shots, augmented or shots))
        for epoch in tcprof.train(learners, own, twins, material.pool, _EPOCHS, symbolic=True):
            progress(epoch / _EPOCHS)
    teach(learner, material.labelled, [each for each in material.background if each.corpus == "unlabelled"])
    return network


def _copy(shipped: Network) -> Network:
    """It shares all but the growth head, which alone learns."""
    shared = (shipped.encoder, shipped.grams, shipped.algorithms, shipped.reader)
    network = deepcopy(shipped.requires_grad_(False), {id(each): each for each in shared})
    network.growth.requires_grad_(True)
    return network


def _can_change(example: Example) -> bool:
    names = (example.present or example.absent) and any(unit.names_algorithms for unit in example.units)
    return bool(names or (example.growths and example.units[0].time))


def _right_answers(network: Network, examples: Sequence[Example]) -> list[bool]:
    """For each class label and each list of algorithms, whether the whole product agrees."""
    marks = []
    for example in examples:
        predictions = Engine(network).predict(example.units)
        if right := example.growths.get("time"):
            marks.append((predictions[0].time.growth if predictions[0].time else example.symbolic["time"]) in right)
        if example.present or example.absent:
            named = example.detected.union(*(prediction.algorithms for prediction in predictions))
            marks.append(example.present <= named and not example.absent & named)
    return marks


def _reference_rows() -> Iterator[Row]:
    for row in tomllib.loads((files("bigolens_training") / "reference.toml").read_text("utf-8"))["row"]:
        present = frozenset(row.pop("algorithms"))
        yield Row("reference", "", algorithms=present, absent=frozenset(ALGORITHMS) - present, **row)


def _ordinary_code() -> Iterator[Example]:
    for name in _ORDINARY_MODULES:
        if (path := Path(sysconfig.get_path("stdlib"), f"{name}.py")).is_file():
            yield from unlabelled_examples(analyse(read_source(str(path)), "python"), name)
