"""Score Big-O Lens on labelled code."""

import argparse
import json
from pathlib import Path
from random import Random

from tqdm import tqdm

from bigolens_training import corpora, scores
from bigolens_training.augmentation.rows import with_random_names
from bigolens_training.commands import options
from bigolens_training.evaluation import outcomes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_corpora(parser)
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--no-model", action="store_true", help="score the analysis alone")
    options.add_model(model)
    options.add_device(parser)
    parser.add_argument(
        "--split",
        choices=("train", "held-out", "all"),
        help="default: held-out, or all of a corpus that holds none out",
    )
    parser.add_argument("--language", action="append", help="only this language; may be repeated")
    parser.add_argument("--sample", type=float, default=1.0, metavar="SHARE", help="a fixed share of the problems")
    parser.add_argument("--seed", type=int, default=0, help="which share")
    parser.add_argument("--scramble", action="store_true", help="give the user's identifiers random names first")
    parser.add_argument("--misses", type=Path, metavar="FILE", help="write wrong answers, held-out ones excepted")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: argparse.Namespace) -> None:
    rows = [row for path in arguments.corpora for row in _selected(corpora.read(path), arguments)]
    if not rows:
        raise corpora.BadInput("no row is left after --split, --language and --sample")
    if arguments.misses and any(arguments.misses.resolve() == path.resolve() for path in arguments.corpora):
        raise corpora.BadInput(f"--misses would overwrite {arguments.misses}")
    if arguments.scramble:
        rows = [with_random_names(row, Random(arguments.seed)) for row in rows]
    engine = None
    if not arguments.no_model:
        from bigolens.inference.engine import Engine

        engine = Engine.load(arguments.model, arguments.device, options.warn)
    results = list(outcomes(tqdm(rows, "Analysing", disable=None), engine))
    if arguments.misses:
        misses = (miss for each in results if not each.row.held_out and (miss := each.miss()))
        arguments.misses.write_text("".join(json.dumps(miss) + "\n" for miss in misses), encoding="utf-8")
    figures = scores.score(results)
    print(json.dumps(figures, indent=1) if arguments.format == "json" else "\n".join(scores.as_text(figures)))


def _selected(corpus: list[corpora.Row], arguments: argparse.Namespace) -> list[corpora.Row]:
    split = arguments.split or ("held-out" if any(row.held_out for row in corpus) else "all")
    return [
        row
        for row in corpus
        if split in ("all", "held-out" if row.held_out else "train")
        and (not arguments.language or row.language in arguments.language)
        and row.falls_in(arguments.sample, arguments.seed)
    ]
