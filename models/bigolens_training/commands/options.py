"""Arguments that several commands share."""

import argparse
import sys
from pathlib import Path

from bigolens.inference.folder import SHIPPED


def add_corpora(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora",
        nargs="+",
        type=Path,
        metavar="CORPUS",
        help="a JSONL or CSV file, a folder of them or of short programs like tests/algorithms/programs, or a clone of"
        " doocs/leetcode, kamyu104/LeetCode-Solutions or a repository of TheAlgorithms",
    )


def add_model(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--model", type=Path, default=SHIPPED, metavar="DIR", help="default: the shipped model")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def warn(message: str) -> None:
    print(message, file=sys.stderr)


def add_encoder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoder", default="ir", help="`ir`, or a Hugging Face encoder's name or folder")
    parser.add_argument("--tune-layers", type=int, metavar="N", help="train only a pretrained encoder's last layers")
    parser.add_argument("--rate", type=float, help="the learning rate; default: 1e-3 for `ir`, else 2e-5")


def rate_of(arguments: argparse.Namespace) -> float:
    return float(arguments.rate or (1e-3 if arguments.encoder == "ir" else 2e-5))
