"""Score Big-O Lens on labelled code."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from tqdm import tqdm

from bigolens.inference.folder import read_config
from bigolens_training import corpora, projects, scores
from bigolens_training.augmentation.rows import with_random_names
from bigolens_training.commands import options
from bigolens_training.corpora.places import Place, read_places
from bigolens_training.evaluation import outcomes

_Labelled = TypeVar("_Labelled", corpora.Row, Place)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_corpora(parser)
    parser.add_argument(
        "--checkouts",
        type=Path,
        metavar="FOLDER",
        help="each CORPUS lists functions of real projects, whose checkouts are in this folder",
    )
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
    if arguments.misses and any(arguments.misses.resolve() == path.resolve() for path in arguments.corpora):
        raise corpora.BadInput(f"--misses would overwrite {arguments.misses}")
    if arguments.checkouts:
        _score_projects(arguments)
    else:
        _score_corpora(arguments)


def _score_corpora(arguments: argparse.Namespace) -> None:
    rows = [row for path in arguments.corpora for row in _selected(corpora.read(path), arguments)]
    _require(rows)
    if arguments.scramble:
        rows = [with_random_names(row, Random(arguments.seed)) for row in rows]
    engine = None
    if not arguments.no_model:
        from bigolens.inference.engine import Engine

        engine = Engine.load(arguments.model, arguments.device, options.warn)
    results = list(outcomes(tqdm(rows, "Analysing", disable=None), engine))
    _write_misses((miss for each in results if not each.row.held_out and (miss := each.miss())), arguments)
    figures = scores.score(results)
    _print(figures, scores.as_text(figures), arguments)


def _score_projects(arguments: argparse.Namespace) -> None:
    if arguments.scramble:
        raise corpora.BadInput("--scramble cannot go with --checkouts")
    places = [place for path in arguments.corpora for place in _selected(read_places(path), arguments)]
    _require(places)
    if model := None if arguments.no_model else arguments.model:
        read_config(model)
    answers = projects.answers(places, arguments.checkouts, model, arguments.device)
    for problem in sorted({f"{each.place.path}: {problem}" for each in answers for problem in each.file.problems}):
        options.warn(problem)
    _write_misses((each.miss() for each in answers if not (each.is_right or each.place.held_out)), arguments)
    figures = projects.score(answers)
    _print(figures, scores.table_lines("time growth", figures), arguments)


def _selected(corpus: list[_Labelled], arguments: argparse.Namespace) -> list[_Labelled]:
    split = arguments.split or ("held-out" if any(row.held_out for row in corpus) else "all")
    return [
        row
        for row in corpus
        if split in ("all", "held-out" if row.held_out else "train")
        and (not arguments.language or row.language in arguments.language)
        and row.falls_in(arguments.sample, arguments.seed)
    ]


def _require(rows: Sequence[object]) -> None:
    if not rows:
        raise corpora.BadInput("no row is left after --split, --language and --sample")


def _write_misses(misses: Iterable[dict[str, Any]], arguments: argparse.Namespace) -> None:
    if arguments.misses:
        arguments.misses.write_text("".join(json.dumps(miss) + "\n" for miss in misses), encoding="utf-8")


def _print(figures: dict[str, Any], lines: Iterable[str], arguments: argparse.Namespace) -> None:
    print(json.dumps(figures, indent=1) if arguments.format == "json" else "\n".join(lines))
