"""A user's own model: the shipped one, co-trained on a few labels with its encoder frozen."""

import sysconfig
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import NamedTuple

from bigolens import wording
from bigolens.contracts.documented import stated_times
from bigolens.inference.engine import Engine
from bigolens.inference.folder import Trust
from bigolens.inference.growths import choice_of
from bigolens.inference.network import Network
from bigolens.languages import read_source
from bigolens.report import ALGORITHMS
from bigolens.wording import counted
from bigolens_training import tcprof
from bigolens_training.analysed import analyse
from bigolens_training.corpora import Row
from bigolens_training.estimates import with_own_growth_head
from bigolens_training.examples import UNLABELLED, Example, unlabelled_examples
from bigolens_training.feedback import Outcome, examples_by_name
from bigolens_training.generated import generated_rows
from bigolens_training.learner import FrozenFeatures, Learner
from bigolens_training.lessons import Lessons, Progress
from bigolens_training.preparation import analyses_in, examples_of
from bigolens_training.teaching import teach

_HELD_BACK = 4
"""One group in this many."""
_LARGEST_POOL = 3000
_EPOCHS, _RATE, _BATCH = 4, 3e-4, 32
_SHOTS_PER_EPOCH = 600
_GENERATED = 200
_MARGINS = (0.6, 0.9)
"""For the kinds of code in which the shipped model never leaves the guess. The second is the fallback."""
_ORDINARY_MODULES = ("argparse", "calendar", "configparser", "csv", "difflib", "ipaddress", "statistics", "textwrap")


@dataclass
class Material:
    labelled: list[Example]
    augmented: list[Example] = field(default_factory=list)
    stated: list[Example] = field(default_factory=list)
    """The workspace's estimates whose time a comment states. They only join labels that teach a bound."""
    pool: list[Example] = field(default_factory=list)
    """The workspace's other functions that need an estimate."""
    background: list[Example] = field(default_factory=list)
    """Code that is there on every machine, on which the model should keep its answers."""


def gather(lessons: Lessons, workspace: Path | None, progress: Progress) -> Material:
    material = Material(lessons.examples, list(examples_of(lessons.rewritten, {})))
    if workspace and lessons.teaches_bounds:
        _add_workspace(material, workspace, progress)
    progress(0.5, "Preparing code to keep the model steady")
    material.background = [*_ordinary_code(), *examples_of(generated_rows(_GENERATED * lessons.teaches_bounds), {})]
    return material


def _add_workspace(material: Material, workspace: Path, progress: Progress) -> None:
    known = {example.units[0].bodies[0] for example in material.labelled if example.growths}
    seen = 0
    for analysis in analyses_in(workspace):
        progress(0.1 + 0.4 * min(seen / _LARGEST_POOL, 1), f"Reading {Path(analysis.module.path).name}")
        stated = stated_times(analysis)
        for example in unlabelled_examples(analysis, analysis.module.path):
            unit, seen = example.units[0], seen + 1
            if not unit.time or unit.bodies[0] in known:
                continue
            bound = stated.get(unit.position) if unit.kind == "function" else None
            if bound and choice_of(bound.growth) in unit.time:
                material.stated.append(replace(example, growths={"time": frozenset([choice_of(bound.growth)])}))
            else:
                material.pool.append(example)
        if seen >= _LARGEST_POOL:
            break


def retrain(
    shipped: Network, lessons: Lessons, material: Material, seed: int, progress: Progress
) -> tuple[Network, Outcome]:
    """Judged on labels held back from a first training; the model that is kept then learns from all of them."""
    groups = sorted({example.group for example in material.labelled})
    held = set(Random(seed).sample(groups, len(groups) // _HELD_BACK))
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
    checks = [
        _Check("held-back labels", trial, [example for example in material.labelled if example.group in held]),
        _Check("the built-in set", final, list(examples_of(_reference_rows(), {}))),
    ]
    step, figures = _largest_safe_step(shipped, checks)
    has_names = replace(final.config, trust={}) != replace(shipped.config, trust={})
    if step is None or not (step or has_names):
        message = "Training on these labels made the answers worse, so the model stays as it was."
        return final, Outcome(message, is_worse=True)
    if not (has_names or lessons.teaches_bounds):
        return final, Outcome(
            "The shipped model has nothing to learn from these labels.", learned=_on_names(shipped, final, lessons)
        )
    if not lessons.teaches_bounds:
        on_bounds = "No bound changes."
    elif step:
        on_bounds = _on_bounds(shipped, final, material)
    else:
        on_bounds = "No bound changes: the complexity labels made estimates worse, so they were left out."
    learned = [*_on_names(shipped, final, lessons), on_bounds, f"Right answers: {figures}."]
    if not held:
        learned.append("Too few labels were of use to hold any back as a check.")
    return final, Outcome(
        f"Retrained on {counted(len(material.labelled), 'label')}.", True, learned, [*final.config.prototypes]
    )


class _Check(NamedTuple):
    name: str
    network: Network
    examples: list[Example]


def _largest_safe_step(shipped: Network, checks: list[_Check]) -> tuple[float | None, str]:
    """A few labels can pull the estimates too far, so the networks move back until they are no worse, if ever."""
    before = [_right_answers(shipped, check.examples) for check in checks]
    for step in (1.0, 0.7, 0.7, 0.5, 0.0):
        for check in checks:
            _move_back(check.network, shipped, step)
        for margin in _MARGINS:
            for check in checks:
                _set_opened_margins(check.network, shipped, margin)
            after = [_right_answers(check.network, check.examples) for check in checks]
            if all(sum(new) >= sum(old) for old, new in zip(before, after, strict=True)):
                scores = zip(checks, before, after, strict=True)
                return step, "; ".join(
                    f"{sum(old)} → {sum(new)} of {len(old)} on {each.name}" for each, old, new in scores if old
                )
    return None, ""


def _set_opened_margins(network: Network, shipped: Network, margin: float) -> None:
    for setting, by_bound in network.config.trust.items():
        if "time" in by_bound and by_bound["time"] != shipped.config.trust_in(setting, "time"):
            by_bound["time"].margin = margin


def _move_back(network: Network, shipped: Network, step: float) -> None:
    for new, old in zip(network.parameters(), shipped.parameters(), strict=True):
        if new.requires_grad:
            new.data.lerp_(old.data, 1 - step)
    if not step:
        network.config.trust = shipped.config.trust


def _on_names(shipped: Network, final: Network, lessons: Lessons) -> list[str]:
    counts, config = examples_by_name(lessons), final.config
    denied = {name for example in lessons.examples if not example.present for name in example.detected & example.absent}
    sentences = {
        "Learned to name {}.": [f"{name} from {counted(counts[name], 'example')}" for name in config.prototypes],
        "Learned to be stricter about {}.": [
            name for name, old in shipped.config.thresholds.items() if config.thresholds[name] != old
        ],
        "Already found where you labelled it: {}.": sorted(counts.keys() - config.prototypes.keys()),
        "A counter-example cannot take away {}, which a rule finds.": sorted(denied),
    }
    return [text.format(", ".join(map(wording.algorithm, names))) for text, names in sentences.items() if names]


def _on_bounds(shipped: Network, final: Network, material: Material) -> str:
    source = counted(sum(bool(example.growths) for example in material.labelled), "label")
    if material.stated:
        source += f" and {counted(len(material.stated), 'bound')} stated in comments"
    units = [example.units[0] for example in (*material.stated, *material.pool) if example.units[0].kind == "function"]
    before, after = (
        [[bound and bound.growth for bound in (each.time, each.space)] for each in Engine(network).predict(units)]
        for network in (shipped, final)
    )
    changed = sum(old != new for old, new in zip(before, after, strict=True))
    effect = f", which changes {changed} of {counted(len(units), 'other estimate')} in the workspace" if units else ""
    return f"Learned estimates from {source}{effect}."


def _trained(
    shipped: Network, material: Material, features: FrozenFeatures, seed: int, progress: Callable[[float], None]
) -> Network:
    network = with_own_growth_head(shipped)
    shots = [each for each in material.labelled if each.growths]
    augmented = [each for each in material.augmented if not each.growths["time"].isdisjoint(each.units[0].time)]
    learner = Learner(network, _RATE, _BATCH, seed, features)
    if shots:
        shots += material.stated
        # The labels are the user's evidence that, in this kind of code, the guess is worth leaving.
        for setting in {each.units[0].setting for each in shots}:
            trust = network.config.trust.setdefault(setting, {}).setdefault("time", Trust())
            trust.margin = min(trust.margin, _MARGINS[0])
        learners = [learner, Learner(with_own_growth_head(shipped), _RATE, _BATCH, seed + 1, features)]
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
        own, twins = (_repeated(each) + _repeated(steady) for each in (shots, augmented or shots))
        for epoch in tcprof.train(learners, own, twins, material.pool, _EPOCHS, symbolic=True):
            progress(epoch / _EPOCHS)
    teach(learner, material.labelled, [each for each in material.background if each.corpus == UNLABELLED])
    return network


def _repeated(examples: list[Example]) -> list[Example]:
    """The labels and the answers to keep weigh the same, however few there are of either."""
    return examples * (1 + _SHOTS_PER_EPOCH // max(len(examples), 1))


def _right_answers(network: Network, examples: Sequence[Example]) -> list[bool]:
    """For each class label and each list of algorithms, whether the product agrees, detectors' extra names aside."""
    marks = []
    for example in examples:
        predictions = Engine(network).predict(example.units)
        if right := example.growths.get("time"):
            marks.append((predictions[0].time.growth if predictions[0].time else example.symbolic["time"]) in right)
        if example.present or example.absent:
            named = example.detected.union(*(prediction.algorithms for prediction in predictions))
            marks.append(example.present <= named and not (example.absent - example.detected) & named)
    return marks


def _reference_rows() -> Iterator[Row]:
    for row in tomllib.loads((files("bigolens_training") / "reference.toml").read_text("utf-8"))["row"]:
        present = frozenset(row.pop("algorithms"))
        yield Row("reference", "", algorithms=present, absent=frozenset(ALGORITHMS) - present, **row)


def _ordinary_code() -> Iterator[Example]:
    for name in _ORDINARY_MODULES:
        if (path := Path(sysconfig.get_path("stdlib"), f"{name}.py")).is_file():
            yield from unlabelled_examples(analyse(read_source(str(path)), "python"), name)
