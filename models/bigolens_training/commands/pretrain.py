"""Train a model from nothing, or from a Hugging Face encoder. Run the same command again to resume it."""

import argparse
import hashlib
from collections import defaultdict
from functools import partial
from pathlib import Path

import msgspec
import torch
from tqdm import tqdm

from bigolens.files import replace_file
from bigolens.inference.folder import existing_parts
from bigolens.inference.network import Network
from bigolens.report import ALGORITHMS
from bigolens_training import corpora, tcprof, trust
from bigolens_training.commands import options
from bigolens_training.corpora.places import Place, checkout_of, read_places
from bigolens_training.devices import on_best_device
from bigolens_training.encoders import IR, new_network
from bigolens_training.estimates import Estimates, GrowthTrainer
from bigolens_training.generated import generated_rows
from bigolens_training.learned_names import learn_names
from bigolens_training.learner import Learner
from bigolens_training.preparation import Prepared, prepare
from bigolens_training.thresholds import set_thresholds

_WARM_UP = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_corpora(parser)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--places", type=Path, nargs="+", default=[], metavar="FILE", help="labelled real functions")
    parser.add_argument("--checkouts", type=Path, default=Path(), metavar="FOLDER", help="holds their projects")
    parser.add_argument("--unlabelled", type=Path, nargs="+", default=[], metavar="DIR", help="code to pseudo-label")
    parser.add_argument("--generated", type=int, default=1000, metavar="N", help="programs of known cost to add")
    parser.add_argument("--compare", nargs="+", default=[], metavar="METHOD", help="also cross-validate these")
    options.add_encoder(parser)
    parser.add_argument("--epochs", type=options.positive, default=4)
    parser.add_argument("--batch-size", type=options.positive, default=64)
    parser.add_argument("--seed", type=int, default=0)
    options.add_device(parser)


def run(arguments: argparse.Namespace) -> None:
    existing_parts(arguments.output)
    rivals = {name: tcprof.Method.named(name) for name in arguments.compare}
    rows = corpora.read_all(arguments.corpora) + generated_rows(arguments.generated, arguments.seed)
    projects: dict[Path, list[Place]] = defaultdict(list)
    for place in (place for path in arguments.places for place in read_places(path)):
        projects[checkout_of(place, arguments.checkouts)].append(place)
    run_id = hashlib.sha256(repr((vars(arguments), [row.code for row in rows], projects)).encode()).hexdigest()[:12]
    examples_file, checkpoint = (arguments.output / f".run-{run_id}.{kind}" for kind in ("msgpack", "safetensors"))
    if not examples_file.exists():
        prepared = prepare(rows, projects, arguments.unlabelled, arguments.encoder != IR, arguments.seed)
        if not prepared.training:
            raise corpora.BadInput("no row is left to train on")
        replace_file(examples_file, msgspec.msgpack.encode(prepared))
    prepared = msgspec.msgpack.decode(examples_file.read_bytes(), type=Prepared)
    print(f"{len(prepared.training)} examples to train on and {len(prepared.validation)} to set thresholds on")
    if prepared.skipped:
        options.warn(f"Rows that could not be analysed, by error: {prepared.skipped}")
    names = [*dict.fromkeys([*ALGORITHMS, *sorted({name for row in rows for name in row.algorithms})])]
    on_best_device(arguments.device, partial(_train, arguments, prepared, names, checkpoint, rivals), options.warn)
    examples_file.unlink()
    checkpoint.unlink()
    print(f"Saved the model in {arguments.output}")


def _train(
    arguments: argparse.Namespace,
    prepared: Prepared,
    names: list[str],
    checkpoint: Path,
    rivals: dict[str, tcprof.Method],
    device: torch.device,
) -> None:
    network = new_network(arguments.encoder, prepared.training, names, arguments.seed, arguments.tune_layers)
    learner = Learner(network.to(device), options.rate_of(arguments), arguments.batch_size, arguments.seed)
    _train_encoder(learner, prepared, arguments.epochs, checkpoint)
    set_thresholds(learner, prepared.validation)
    learn_names(network, [*prepared.training, *prepared.validation, *prepared.ordinary], arguments.seed)
    _with_estimates(network, prepared, rivals, arguments.seed).save(arguments.output)


def _train_encoder(learner: Learner, prepared: Prepared, epochs: int, checkpoint: Path) -> None:
    if checkpoint.exists():
        learner.resume(checkpoint)
        print(f"Resuming after epoch {learner.epochs_done}")

    def schedule(epochs_done: float) -> float:
        done = epochs_done / epochs
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    for epoch in range(learner.epochs_done + 1, epochs + 1):
        with tqdm(desc=f"Epoch {epoch}", total=len(prepared.training), disable=None, leave=False) as bar:
            loss = learner.epoch(prepared.training, schedule, bar.update)
        learner.save(checkpoint)
        print(f"Epoch {epoch} of {epochs}: loss {loss:.3f}", flush=True)


def _with_estimates(network: Network, prepared: Prepared, rivals: dict[str, tcprof.Method], seed: int) -> Network:
    estimates, trainer = Estimates(prepared.estimates, prepared.augmented, prepared.pool), GrowthTrainer(network, seed)
    print("Estimates: {} labelled, {} augmented and {} in the pool".format(*map(len, estimates)))
    unseen = list(trainer.cross_validated(estimates))
    print("Cross-validated:", *trust.figures(unseen), sep="\n  ", flush=True)
    for name, method in rivals.items():
        print(f"By {name}:", *trust.figures(list(trainer.cross_validated(estimates, method))), sep="\n  ", flush=True)
    network = trainer.trained(estimates).network
    network.config.trust = trust.trust_from(unseen)
    return network
