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
        help="a JSONL or CSV file, a folder of them, or a clone of doocs/leetcode, kamyu104/LeetCode-Solutions"
        " or a repository of TheAlgorithms",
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
