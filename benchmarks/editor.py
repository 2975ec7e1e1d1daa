"""Times the language server beside jedi-language-server, and watches its memory.

    python -m benchmarks.editor [--corpus LANGUAGE=DIR]... [--jedi PATH]

From Python's standard library and each corpus it takes the files nearest to 250 and 2,500 lines.
jedi-language-server needs an environment of its own, as it is built on an older pygls.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.client import Client, position
from benchmarks.command_line import STANDARD_LIBRARY, corpus, heading, row
from bigolens import ir, languages
from bigolens.positions import Positions
from bigolens.settings import Settings
from bigolens.sources import source_files

OURS = (str(Path(sys.executable).with_name("bigolens")), "serve")
_CAPABILITIES = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
_TYPED = "count = count + 1;"
_SIZES = (250, 2_500)
_STARTS, _HOVERS, _KEYSTROKES = 5, 200, 100
_KEYSTROKE_PAUSE = 0.05
_EDITS_PER_LENS = 20


@dataclass
class Sample:
    folder: Path
    path: Path
    language: str

    def __post_init__(self) -> None:
        self.text = languages.read_source(self.path)
        self.uri = self.path.as_uri()
        module = languages.lower(self.text, self.language, str(self.path))
        at = Positions(module.source).span
        self.places = [
            (at(function.name_start, function.name_end), at(statement.start, statement.end))
            for function in module.functions
            if not function.has_syntax_error
            and (statement := next((node for node in function.body if isinstance(node, ir.Assign)), None))
            and at(function.name_start, function.name_end).line < at(statement.start, statement.end).line
        ]
        """Each function's name, and a statement to type above."""

    def hover(self, client: Client, number: int) -> object:
        name = self.places[number * 7 % len(self.places)][0]
        return client.ask("hover", self.uri, position=position(name.line - 1, name.column + 1))

    def typing(self, client: Client) -> Iterator[int]:
        """Types a statement in one function after another, giving the function's number after each keystroke."""
        lines = self.text.split("\n")
        for number in cycle(range(len(self.places))):
            line = self.places[number * 7 % len(self.places)][1].line - 1
            indent = len(lines[line]) - len(lines[line].lstrip())
            client.edit(self.uri, (line, 0), (line, 0), lines[line][:indent] + "\n")
            for column, character in enumerate(_TYPED, indent):
                yield number
                client.edit(self.uri, (line, column), (line, column), character)
            yield number
            client.edit(self.uri, (line, 0), (line + 1, 0), "")
            yield number


def files_of(language: str, folder: Path) -> dict[Path, int]:
    """With their numbers of lines."""
    found = map(Path, source_files(folder, Settings(exclude=("test", "tests"), root=str(folder))))
    return {path: path.read_bytes().count(b"\n") for path in found if languages.language_of(path) == language}


def samples(language: str, folder: Path) -> Iterator[Sample]:
    lines = files_of(language, folder)
    for size in _SIZES:
        nearest = sorted((abs(count - size), path) for path, count in lines.items())
        candidates = (Sample(folder, path, language) for _, path in nearest)
        yield from islice((sample for sample in candidates if len(sample.places) >= 5), 1)


@contextmanager
def opened(command: Sequence[str], sample: Sample, model: bool = False) -> Iterator[tuple[Client, float]]:
    """A new server with the sample open, and the milliseconds from its start to its first hover."""
    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        environment = os.environ | {"BIGOLENS_CACHE_DIR": scratch, "BIGOLENS_DATA_DIR": scratch}
        started = time.perf_counter()
        client = Client(command, env=environment, stderr=log)
        try:
            options = {"model": {"enabled": model}} if command is OURS else {}
            client.initialize([sample.folder], _CAPABILITIES, options)
            client.open(sample.uri, sample.language, sample.text)
            if not sample.hover(client, 0):
                raise RuntimeError(f"{command[0]} has no hover in {sample.path}")
            yield client, 1000 * (time.perf_counter() - started)
        finally:
            client.close()


def first_hover(command: Sequence[str], sample: Sample) -> float:
    def once() -> float:
        with opened(command, sample, model=True) as (_, elapsed):
            return elapsed

    return statistics.median(once() for _ in range(_STARTS))


def settle(client: Client) -> None:
    """Wait until the server's background work is done."""
    process = psutil.Process(client.process.pid)
    while process.cpu_percent(0.4) > 2:
        pass


def spread(sample: Sample, client: Client, numbers: Iterator[int], pause: float = 0) -> str:
    times = []
    for number in numbers:
        started = time.perf_counter()
        sample.hover(client, number)
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(pause)
    return f"{statistics.median(times):.1f} / {statistics.quantiles(times, n=20)[-1]:.1f}"


def hovers(sample: Sample, client: Client) -> list[str]:
    idle = spread(sample, client, iter(range(_HOVERS)), _KEYSTROKE_PAUSE / 10)
    return [idle, spread(sample, client, islice(sample.typing(client), _KEYSTROKES), _KEYSTROKE_PAUSE)]


def megabytes(client: Client) -> str:
    return f"{psutil.Process(client.process.pid).memory_info().rss / 1e6:.0f}"


def latency(chosen: list[Sample], options: argparse.Namespace) -> None:
    heading("file", "lines", "server", "first hover, ms", "idle, median / p95", "after a keystroke", "MB")
    for sample in chosen:
        peers = {"jedi-language-server": (options.jedi,)} if options.jedi and sample.language == "python" else {}
        for name, command in ({"Big-O Lens": OURS} | peers).items():
            with opened(command, sample) as (client, _):
                settle(client)
                cells = [*hovers(sample, client), megabytes(client)]
            row(sample.path.name, str(sample.text.count("\n")), name, f"{first_hover(command, sample):.0f}", *cells)


def beside_the_model(chosen: list[Sample], options: argparse.Namespace) -> None:
    sample = _large(chosen)[0]
    heading("while the model", "idle, median / p95", "after a keystroke")
    with opened(OURS, sample, model=True) as (client, _):
        client.wait_for("bigolens/status", lambda status: status["state"] != "ready")
        row("loads", *hovers(sample, client))


def memory(chosen: list[Sample], options: argparse.Namespace) -> None:
    sample, step = chosen[0], options.edits // 4
    heading("edits, each with a hover", *(f"{step * part:,}" for part in range(5)))
    with opened(OURS, sample, model=True) as (client, _):
        settle(client)
        sizes, keystrokes = [megabytes(client)], sample.typing(client)
        for _ in range(4):
            for count, number in enumerate(islice(keystrokes, step)):
                sample.hover(client, number)
                if count % _EDITS_PER_LENS == 0:
                    client.ask("codeLens", sample.uri)
            sizes.append(megabytes(client))
        row(f"MB, {sample.path.name}", *sizes)


def million_lines(chosen: list[Sample], options: argparse.Namespace) -> None:
    """The sample's folder, copied until there are enough lines."""
    heading("file", "first hover alone, ms", "among a million lines", "MB alone", "MB among them")
    for sample in _large(chosen):
        with tempfile.TemporaryDirectory() as scratch:
            inside = sample.path.relative_to(sample.folder)
            copy = Sample(Path(scratch), _copied(sample.path, Path(scratch, inside)), sample.language)
            alone = _start_and_size(copy)
            files = files_of(sample.language, sample.folder)
            for number in range(1_000_000 // sum(files.values()) + 1):
                for path in files:
                    _copied(path, Path(scratch, f"copy{number}" if number else "", path.relative_to(sample.folder)))
            among = _start_and_size(copy)
        row(sample.path.name, alone[0], among[0], alone[1], among[1])


PARTS: dict[str, Callable[[list[Sample], argparse.Namespace], None]] = {
    "latency": latency,
    "model": beside_the_model,
    "memory": memory,
    "million": million_lines,
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", metavar="LANGUAGE=DIR", type=corpus, action="append", default=[])
    parser.add_argument("--jedi", default=shutil.which("jedi-language-server"), metavar="PATH")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[*PARTS])
    parser.add_argument("--edits", type=int, default=10_000)
    options = parser.parse_args(arguments)
    corpora = [("python", STANDARD_LIBRARY), *options.corpus]
    chosen = [sample for language, folder in corpora for sample in samples(language, folder.resolve())]
    for name in options.only:
        PARTS[name](chosen, options)


def _large(chosen: list[Sample]) -> list[Sample]:
    return [*{sample.language: sample for sample in chosen}.values()]


def _copied(path: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(path, target)


def _start_and_size(sample: Sample) -> tuple[str, str]:
    with opened(OURS, sample) as (client, _):
        settle(client)
        size = megabytes(client)
    return f"{first_hover(OURS, sample):.0f}", size


if __name__ == "__main__":
    main()
