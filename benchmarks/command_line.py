"""Times `bigolens analyze` and `check` as whole processes, beside lizard on the same files and cores."""

import os
import random
import shutil
import subprocess
import sys
import sysconfig
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bigolens.languages import LANGUAGES, language_of
from bigolens.processes.pool import worker_count
from bigolens.settings import Settings
from bigolens.sources import source_files

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_BIGOLENS = [sys.executable, "-m", "bigolens"]
_JSON = ["analyze", "--format", "json"]
_CHANGES = 7
_FUNCTION = """
def work{number}(rows, wanted):
    found = []
    for row in rows:
        if row in wanted:
            found.append(row + {number})
    return {result}
"""


class _Input(NamedTuple):
    name: str
    files: list[str]
    arguments: list[str]
    """How a user would name those files to `bigolens`."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--corpus",
        metavar="LANGUAGE=DIR",
        type=corpus,
        action="append",
        default=[],
        help="a project to time, besides Python's standard library; may be repeated",
    )
    parser.add_argument("--changed", metavar="DIR", type=Path, help="a project to time after one file's change")
    parser.add_argument("--repeats", type=int, default=1, help="report the fastest of this many runs")
    parser.add_argument(
        "--whole-library", action="store_true", help="time all of the standard library, not only its top level"
    )


def against_lizard(options: Namespace) -> None:
    """Cold and cached without the model, on each input and on its median file."""
    heading("input", "lines", "lizard", "cold", "speed (≥ 0.3×)", "cached", "speed (≥ 3×)", "cached check")
    for whole in (*_standard_library(options), *(_project(language, folder) for language, folder in options.corpus)):
        median = sorted(whole.files, key=os.path.getsize)[len(whole.files) // 2]
        for name, files, arguments in (whole, _Input("its median file", [median], [median])):
            peer = _lizard(files, options)
            with TemporaryDirectory() as cache:
                cold = _cold([*_JSON, "--no-model", *arguments], options, cache)
                cached = _seconds([*_BIGOLENS, *_JSON, "--no-model", *arguments], options.repeats, cache)
                check = _seconds([*_BIGOLENS, "check", "--no-model", *arguments], options.repeats, cache)
            row(name, f"{_lines(files):,}", peer, cold, f"{peer / cold:.2f}×", cached, f"{peer / cached:.1f}×", check)


def with_model(options: Namespace) -> None:
    heading("with the model on the CPU", "lines", "lizard", "cold (top level: ≤ 30 s)", "cached", "speed (≥ 2×)")
    for name, files, given in _standard_library(options):
        peer, arguments = _lizard(files, options), [*_JSON, "--device", "cpu", *given]
        with TemporaryDirectory() as cache:
            cold = _cold(arguments, options, cache)
            cached = _seconds([*_BIGOLENS, *arguments], options.repeats, cache)
        row(name, f"{_lines(files):,}", peer, cold, cached, f"{peer / cached:.1f}×")


def scaling(options: Namespace) -> None:
    """On generated code, in processor time. The time to start, that of an empty file, is taken off."""

    def seconds(files: dict[str, str]) -> float:
        with TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text)
            return _seconds(
                [*_BIGOLENS, *_JSON, "--no-model", "--no-cache", "--jobs=1", folder],
                max(2, options.repeats),
                clock=_processor_time,
            )

    heading("ten times the", "size", "time", "time at ten times", "ratio (≤ 12×)")
    start = seconds({"empty.py": ""})
    for name, size, make in (("file", 200, _long_file), ("call chain", 200, _chain), ("workspace", 50, _workspace)):
        small, large = seconds(make(size)) - start, seconds(make(10 * size)) - start
        row(name, f"{size} {'files' if make is _workspace else 'functions'}", small, large, f"{large / small:.1f}×")


def after_a_change(options: Namespace) -> None:
    """On a copy, with a line put before one random file after another."""
    if not options.changed:
        return
    heading("project", "lines", "cold check", "cached", "after each change (≤ 2 s)")
    with TemporaryDirectory() as cache, TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(options.changed, Path(scratch, options.changed.name)))
        files, command = list(source_files(copy, Settings())), [*_BIGOLENS, "check", str(copy)]
        cold, cached, changed = _seconds(command, 1, cache), _seconds(command, 2, cache), []
        for path in map(Path, random.Random(0).sample(files, min(_CHANGES, len(files)))):
            path.write_bytes(b"\n" + path.read_bytes())
            changed.append(_seconds(command, 1, cache))
        row(copy.name, f"{_lines(files):,}", cold, cached, ", ".join(f"{each:.1f} s" for each in sorted(changed)))


SECTIONS: dict[str, Callable[[Namespace], None]] = {
    "lizard": against_lizard,
    "model": with_model,
    "change": after_a_change,
    "scaling": scaling,
}


def _standard_library(options: Namespace) -> list[_Input]:
    files = sorted(map(str, STANDARD_LIBRARY.glob("*.py")))
    top_level = _Input("standard library, top level", files, files)
    return [top_level, _project("python", STANDARD_LIBRARY)] if options.whole_library else [top_level]


def _project(language: str, folder: Path) -> _Input:
    files = [path for path in source_files(folder, Settings()) if language_of(path) == language]
    others = [
        f"--exclude=*{suffix}" for each in LANGUAGES.values() if each.name != language for suffix in each.suffixes
    ]
    return _Input(f"{language}: {folder.name}", files, [str(folder), *others])


def _long_file(size: int) -> dict[str, str]:
    return {"long.py": "".join(_FUNCTION.format(number=number, result="found") for number in range(size))}


def _chain(size: int) -> dict[str, str]:
    links = (_FUNCTION.format(number=number, result=f"work{number + 1}(found, wanted)") for number in range(size))
    return {"chain.py": "".join(links) + _FUNCTION.format(number=size, result="found")}


def _workspace(size: int) -> dict[str, str]:
    """The imports form a tree."""
    caller = "from part{0} import work0 as shared\n" + _FUNCTION.format(number=10, result="shared(found, wanted)")
    return {f"part{number}.py": caller.format(number // 2) + _long_file(10)["long.py"] for number in range(size)}


def corpus(text: str) -> tuple[str, Path]:
    language, folder = text.split("=", 1)
    if language not in LANGUAGES or not os.path.isdir(folder):
        raise ValueError(text)
    return language, Path(folder).absolute()


def _lines(paths: list[str]) -> int:
    return sum(Path(path).read_bytes().count(b"\n") for path in paths)


def _lizard(paths: list[str], options: Namespace) -> float:
    threads = str(min(worker_count(), len(paths)))
    return _seconds([sys.executable, "-m", "lizard", "--csv", "--working_threads", threads, *paths], options.repeats)


def _cold(arguments: list[str], options: Namespace, cache: str) -> float:
    """The last run leaves its results in `cache`."""
    with TemporaryDirectory() as scratch:
        folders = [os.path.join(scratch, str(number)) for number in range(options.repeats - 1)]
        return min(_seconds([*_BIGOLENS, *arguments], 1, folder) for folder in (*folders, cache))


def _processor_time() -> float:
    spent = os.times()
    return spent.children_user + spent.children_system


def _seconds(
    command: list[str], repeats: int, cache: str = "", clock: Callable[[], float] = time.perf_counter
) -> float:
    times = []
    for _ in range(repeats):
        start = clock()
        run = subprocess.run(command, capture_output=True, env=os.environ | {"BIGOLENS_CACHE_DIR": cache})
        times.append(clock() - start)
        problems = [line for line in run.stderr.decode(errors="replace").splitlines() if "bigolens: " in line]
        if run.returncode not in (0, 1) or not run.stdout:
            sys.exit(f"{' '.join(command[:6])} failed:\n{run.stderr.decode(errors='replace')[-2000:]}")
        if problems:
            print(f"{len(problems)} problems spoil this figure, the first: {problems[0]}", file=sys.stderr)
    return min(times)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: str | float) -> None:
    print("|", " | ".join(cell if isinstance(cell, str) else f"{cell:.2f} s" for cell in cells), "|", flush=True)
