"""Train a model from nothing, or from a Hugging Face encoder. Run the same command again to resume it."""

import argparse
import hashlib
from pathlib import Path

import msgspec
from tqdm import tqdm

from bigolens.files import replace_file
from bigolens.inference.engine import choose_device
from bigolens.inference.folder import existing_parts
from bigolens.report import ALGORITHMS
from bigolens_training import corpora
from bigolens_training.commands import options
from bigolens_training.encoders import IR, new_network
from bigolens_training.estimates import learn_estimates
from bigolens_training.generated import generated_rows
from bigolens_training.learner import Learner
from bigolens_training.preparation import Prepared, prepare
from bigolens_training.thresholds import set_thresholds

_WARM_UP = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_corpora(parser)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--unlabelled", type=Path, nargs="+", default=[], metavar="DIR", help="code to pseudo-label")
    parser.add_argument("--generated", type=int, default=1000, metavar="N", help="programs of known cost to add")
    options.add_encoder(parser)
    parser.add_argument("--epochs", type=options.positive, default=4)
    parser.add_argument("--batch-size", type=options.positive, default=64)
    parser.add_argument("--seed", type=int, default=0)
    options.add_device(parser)


def run(arguments: argparse.Namespace) -> None:
    existing_parts(arguments.output)
    rows = corpora.read_all(arguments.corpora) + generated_rows(arguments.generated, arguments.seed)
    run_id = hashlib.sha256(repr((vars(arguments), [row.code for row in rows])).encode()).hexdigest()[:12]
    examples_file, checkpoint = (arguments.output / f".run-{run_id}.{kind}" for kind in ("msgpack", "safetensors"))
    if not examples_file.exists():
        prepared = prepare(rows, arguments.unlabelled, arguments.encoder != IR, arguments.seed)
        if not prepared.training:
            raise corpora.BadInput("no row is left to train on")
        replace_file(examples_file, msgspec.msgpack.encode(prepared))
    prepared = msgspec.msgpack.decode(examples_file.read_bytes(), type=Prepared)
    print(f"{len(prepared.training)} examples to train on and {len(prepared.validation)} to set thresholds on")
    if prepared.skipped:
        options.warn(f"Rows that could not be analysed, by error: {prepared.skipped}")

    names = dict.fromkeys([*ALGORITHMS, *sorted({name for row in rows for name in row.algorithms})])
    network = new_network(arguments.encoder, prepared.training, names, arguments.seed, arguments.tune_layers)
    network.to(choose_device(arguments.device, options.warn))
    learner = Learner(network, options.rate_of(arguments), arguments.batch_size, arguments.seed)
    if checkpoint.exists():
        learner.resume(checkpoint)
        print(f"Resuming after epoch {learner.epochs_done}")

    def schedule(epochs_done: float) -> float:
        done: float = epochs_done / arguments.epochs
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    for epoch in range(learner.epochs_done + 1, arguments.epochs + 1):
        with tqdm(desc=f"Epoch {epoch}", total=len(prepared.training), disable=None, leave=False) as bar:
            loss = learner.epoch(prepared.training, schedule, bar.update)
        learner.save(checkpoint)
        print(f"Epoch {epoch} of {arguments.epochs}: loss {loss:.3f}", flush=True)

    set_thresholds(learner, prepared.validation)
    for line in learn_estimates(network, prepared.estimates, arguments.seed):
        print(line)
    network.save(arguments.output)
    examples_file.unlink()
    checkpoint.unlink()
    print(f"Saved the model in {arguments.output}")
