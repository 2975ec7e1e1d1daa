"""TCProF's ablation: what augmentation, Sym and co-training each add to few-shot self-training."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean, pstdev

import torch
from tqdm import tqdm

from bigolens.report import ALGORITHMS
from bigolens_training import corpora, tcprof
from bigolens_training.augmentation.loops import convert_loops
from bigolens_training.augmentation.rows import KINDS, rewritten
from bigolens_training.augmentation.translation import KEY_VARIABLE, Endpoint
from bigolens_training.commands import options
from bigolens_training.corpora import BadInput, Row
from bigolens_training.devices import on_best_device
from bigolens_training.encoders import new_network
from bigolens_training.examples import CHOICES_OF_CLASS, Example, without_facts
from bigolens_training.learner import Learner
from bigolens_training.preparation import examples_of

Accuracies = dict[int, dict[str, list[float]]]
"""By number of shots and by method, one for each seed."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_corpora(parser)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="gets ablation.json and .png")
    parser.add_argument("--methods", nargs="+", default=["self", "self+aug", "self+sym", "self+aug+sym", "co+aug+sym"])
    parser.add_argument("--shots", type=options.positive, nargs="+", default=[5, 10])
    parser.add_argument("--seeds", type=options.positive, default=3)
    parser.add_argument("--epochs", type=options.positive, default=20)
    parser.add_argument("--batch-size", type=options.positive, default=7)
    parser.add_argument("--threshold", type=float, default=tcprof.THRESHOLD)
    parser.add_argument("--language", help="only this language")
    parser.add_argument("--sampling", choices=("natural", "artificial"), default="natural")
    parser.add_argument("--augment", choices=KINDS, nargs="+", default=KINDS)
    parser.add_argument(
        "--translate-with",
        nargs=2,
        metavar=("URL", "MODEL"),
        help=f"send the shots to this OpenAI-compatible endpoint for back-translation; its key is ${KEY_VARIABLE}",
    )
    options.add_encoder(parser)
    options.add_device(parser)


def run(arguments: argparse.Namespace) -> None:
    methods = {name: tcprof.Method.named(name) for name in arguments.methods}
    known = _labelled_examples(arguments.corpora, arguments.language)
    training, test = [row for row in known if not row.held_out], [known[row] for row in known if row.held_out]
    if not training or not test:
        raise BadInput("the ablation needs rows with a `label`, some with the split `train` and some with `dev`")
    endpoint = Endpoint(*arguments.translate_with) if arguments.translate_with else None
    prefer = (lambda row: convert_loops(row.code, row.language)) if arguments.sampling == "artificial" else None
    kinds = tuple(arguments.augment) if any(method.augment for method in methods.values()) else ()
    accuracies: Accuracies = defaultdict(lambda: defaultdict(list))
    for count, seed in product(arguments.shots, range(arguments.seeds)):
        chosen = tcprof.shots(training, count, Random(seed), prefer)
        labelled = [known[row] for row in chosen]
        pool = [replace(known[row], growths={}) for row in training if row not in chosen]
        augmented = _augmented(chosen, kinds, endpoint)
        for name, method in methods.items():
            train = partial(_trained, method, labelled, augmented if method.augment else [], pool, seed, arguments)
            learner = on_best_device(arguments.device, train, options.warn)
            accuracies[count][name].append(_accuracy(learner, test))
            print(f"{count} shots, seed {seed}, {name}: {accuracies[count][name][-1]:.1%}", flush=True)
    _report(accuracies, test, arguments.output)


def _labelled_examples(paths: list[Path], language: str | None) -> dict[Row, Example]:
    rows = [row for row in corpora.read_all(paths) if row.label and language in (None, row.language)]
    return {row: found[0] for row in tqdm(rows, "Analysing", disable=None) if (found := _examples([row]))}


def _augmented(rows: list[Row], kinds: tuple[str, ...], endpoint: Endpoint | None) -> list[Example]:
    """A row that cannot be rewritten stands for itself."""
    return _examples(each for row in rows for each in rewritten(row, kinds, endpoint) or [row])


def _report(accuracies: Accuracies, test: list[Example], output: Path) -> None:
    symbolic = fmean(example.symbolic["time"] in example.growths["time"] for example in test)
    print(f"\nSym alone: {symbolic:.1%} of {len(test)} rows")
    for count, results in accuracies.items():
        for name, values in results.items():
            print(f"{count:>3} shots  {name:<14}{fmean(values):>7.1%} ± {pstdev(values):.1%}")
    output.mkdir(parents=True, exist_ok=True)
    (output / "ablation.json").write_text(json.dumps({"sym": symbolic, "shots": accuracies}, indent=1))
    _plot(accuracies, symbolic, output / "ablation.png")


def _examples(rows: Iterable[Row]) -> list[Example]:
    """The analysis's facts would leak Sym into every method, and so would the detectors' pseudo-labels."""
    examples = map(without_facts, examples_of(rows, {}))
    return [replace(each, units=[replace(each.units[0], names_algorithms=False)]) for each in examples]


def _trained(
    method: tcprof.Method,
    labelled: list[Example],
    augmented: list[Example],
    pool: list[Example],
    seed: int,
    arguments: argparse.Namespace,
    device: torch.device,
) -> Learner:
    learners = []
    for twin in range(1 + method.co_train):
        network = new_network(arguments.encoder, labelled + pool, ALGORITHMS, 2 * seed + twin, arguments.tune_layers)
        network.to(device)
        learners.append(Learner(network, options.rate_of(arguments), arguments.batch_size, 2 * seed + twin))
    epochs = tcprof.train(learners, labelled, augmented, pool, arguments.epochs, method.symbolic, arguments.threshold)
    for _ in tqdm(epochs, "Training", total=arguments.epochs, disable=None, leave=False):
        pass
    return learners[0]


def _accuracy(learner: Learner, test: Sequence[Example]) -> float:
    found = (tcprof.likeliest_class(growths)[1] for growths in learner.growths(test))
    return fmean(CHOICES_OF_CLASS[label] == each.growths["time"] for label, each in zip(found, test, strict=True))


def _plot(accuracies: Accuracies, symbolic: float, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(accuracies)
    for number, (count, results) in enumerate(accuracies.items()):
        places = [place - 0.4 + (number + 0.5) * width for place in range(len(results))]
        means, spreads = ([100 * measure(each) for each in results.values()] for measure in (fmean, pstdev))
        axes.bar(places, means, width, yerr=spreads, capsize=3, label=f"{count} shots")
        axes.set_xticks(range(len(results)), list(results))
    axes.axhline(100 * symbolic, color="grey", linestyle="--", label="Sym alone")
    axes.set(ylabel="Accuracy (%), mean ± standard deviation", ylim=(0, 100))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=3, frameon=False, loc="upper left")
    figure.savefig(path, dpi=110)
