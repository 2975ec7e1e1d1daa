"""The `bigolens` command. Each command imports only what it needs, to start quickly."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from bigolens import __version__
from bigolens.languages.registry import LANGUAGES

_TRAINING_COMMANDS = {
    "train": "retrain the model on your own labels",
    "evaluate": "measure accuracy on labelled code",
    "pretrain": "train a model from nothing",
    "ablation": "compare ways of training",
    "check-engine": "check that the model runs on this machine",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments and arguments[0] in _TRAINING_COMMANDS:
        from bigolens_training.__main__ import main as run_training

        return run_training(arguments)
    options = _parser().parse_args(arguments)
    if options.command == "serve":
        from bigolens.lsp import serve

        serve()
        return 0

    if options.command == "measure":
        from bigolens.cli.measure import run
    else:
        from bigolens.cli.commands import run

    try:
        return run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone; this keeps the interpreter's last flush quiet.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bigolens", description="Time and space complexity and algorithms per function.")
    parser.add_argument("--version", action="version", version=f"bigolens {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    analyze = commands.add_parser("analyze", help="show each function's complexity and algorithms")
    _add_shared(analyze, ("text", "json"))
    analyze.add_argument("--explain", action="store_true", help="show the tree of loops and calls behind each bound")
    analyze.add_argument("--function", metavar="NAME", help="show only this function, as Class.name")
    analyze.add_argument("--language", choices=LANGUAGES, help="of the code on standard input, which is read for -")
    analyze.add_argument("--stdin-filename", metavar="PATH", help="the file that standard input stands for")
    analyze.add_argument("--top", type=_positive, metavar="N", help="show only the N places most worth speeding up")
    analyze.add_argument("--include-tests", action="store_true", help="let --top rank tests and examples too")

    check = commands.add_parser(
        "check",
        help="report avoidable cost and broken contracts",
        epilog="Exit status: 0 clean, 1 findings, 2 wrong use.",
    )
    _add_shared(check, ("text", "json", "sarif", "github", "csv"))
    check.add_argument("--base", metavar="REF", help="report only what is new or worse since this git revision")
    check.add_argument("--allow-uncertain", action="store_true", help="exit 0 when a constraint is only uncertain")
    check.add_argument("--by-folder", action="store_true", help="grade each folder inside PATH as one student's work")
    task = check.add_argument_group("constraints")
    task.add_argument("--max-time", metavar="BOUND", help="such as 'O(n log n)'")
    task.add_argument("--max-space", metavar="BOUND")
    for option, value in (("--require", "ALGORITHM"), ("--forbid", "ALGORITHM"), ("--forbid-calls", "NAME")):
        task.add_argument(option, metavar=value, action="extend", type=_names, default=[], help="may be repeated")
    task.add_argument("--function", metavar="NAME", help="hold only this function to the constraints")

    _add_measure(commands.add_parser("measure", help="run one function, and hold its growth against the bound"))

    serve = commands.add_parser("serve", help="run the language server")
    serve.add_argument("--stdio", action="store_true", help="use standard input and output, as it always does")
    serve.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    for name, purpose in _TRAINING_COMMANDS.items():
        commands.add_parser(name, help=purpose)
    return parser


def _add_shared(command: argparse.ArgumentParser, formats: tuple[str, ...]) -> None:
    command.add_argument("paths", nargs="+", metavar="PATH", help="source files and folders")
    command.add_argument("--format", choices=formats, default="text")
    command.add_argument("--output", type=Path, metavar="FILE", help="write the result to this file")
    model = command.add_mutually_exclusive_group()
    model.add_argument("--no-model", action="store_true", help="use the analysis alone")
    model.add_argument("--model", type=Path, metavar="DIR", help="use this model in place of the shipped one")
    command.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto", help="where the model runs")
    command.add_argument("--no-cache", action="store_true", help="neither read nor write cached results")
    command.add_argument("--config", type=Path, metavar="FILE", help="take the settings from this TOML file")
    command.add_argument("--exclude", metavar="GLOB", action="append", default=[], help="add to the excluded paths")
    command.add_argument("--force-exclude", action="store_true", help="skip named files that . would leave out")
    command.add_argument("--jobs", type=_positive, metavar="N", help="processes to use (default: all cores)")


def _add_measure(command: argparse.ArgumentParser) -> None:
    command.description = "Runs one function on inputs of growing size. No other command runs your code."
    command.add_argument("file", type=Path, metavar="FILE")
    command.add_argument("function", metavar="FUNCTION", help="such as Solution.twoSum; NAME@LINE picks an overload")
    command.add_argument("--format", choices=("text", "json"), default="text")
    command.add_argument("--plot", type=Path, metavar="FILE", help="also draw the points in a .png, .svg or .pdf")
    command.add_argument("--at", type=_size, metavar="SIZE", help="forecast the time at this size: 100000, 1e5, 10^5")
    command.add_argument("--generator", metavar="[FILE:]NAME", help="your function that makes the arguments for a size")
    command.add_argument("--allow-io", action="store_true", help="let the code use files, the network and processes")
    command.add_argument("--python", default=sys.executable, metavar="PATH", help="the interpreter for Python code")
    command.add_argument(
        "--time-limit", type=_positive, default=1, metavar="SECONDS", help="for a call on a small input"
    )
    command.add_argument("--memory-limit", type=_positive, default=2048, metavar="MB")
    command.add_argument("--progress", action="store_true", help=argparse.SUPPRESS)  # JSON lines, for the server.


def _size(text: str) -> int:
    written = re.fullmatch(r"(\d{1,18})(?:(e|\^|\*\*)(\d\d?))?", re.sub("[,_]", "", text.lower()))
    if not written or not int(written[1]):
        raise argparse.ArgumentTypeError("must be a whole number from 1 up, such as 100000, 1e5 or 10^5")
    number, power = int(written[1]), int(written[3] or 1)
    return int(number * 10**power if written[2] == "e" else number**power)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number from 1 up")
    return int(text)
