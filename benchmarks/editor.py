"""Times the language server beside jedi-language-server, and watches its memory.

    python -m benchmarks.editor [--corpus LANGUAGE=DIR]... [--jedi PATH] [--only PART...]

From Python's standard library and each corpus it takes the file nearest to 2,500 lines. Times are in milliseconds, and
a pair is the median and the 95th percentile. jedi-language-server needs an environment of its own, as it is built on
an older pygls.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.client import Client, position
from benchmarks.command_line import STANDARD_LIBRARY, corpus, heading, row
from benchmarks.keystrokes import KINDS, Sample
from bigolens import languages
from bigolens.report import Span
from bigolens.settings import Settings
from bigolens.sources import source_files

OURS = (str(Path(sys.executable).with_name("bigolens")), "serve")
_CAPABILITIES = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
_LINES = 2_500
_KEYSTROKES = 60
_PAUSES = (0.02, 0.02, 0.02, 0.02, 0.18)
"""Between keystrokes. The longest lets the work on the rest of the file begin, so that the next hover must cut in."""
_FILES, _ROUNDS, _OPEN_AT_ONCE = 120, 12, 10
_EDITS, _EDITS_PER_LENS = 10_000, 20
Options = argparse.Namespace


def files_of(language: str, folder: Path) -> dict[Path, int]:
    """With their numbers of lines."""
    found = map(Path, source_files(folder, Settings(exclude=("test", "tests", "site-packages"), root=str(folder))))
    return {path: path.read_bytes().count(b"\n") for path in found if languages.language_of(path) == language}


def samples(language: str, folder: Path, size: int) -> Iterator[Sample]:
    """The nearest to so many lines first."""
    nearest = sorted((abs(count - size), path) for path, count in files_of(language, folder).items())
    return (sample for _, path in nearest if (sample := Sample(folder, path, language)).is_fit)


@contextmanager
def started(command: Sequence[str], folder: Path, model: bool = False) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        environment = os.environ | {"BIGOLENS_CACHE_DIR": scratch, "BIGOLENS_DATA_DIR": scratch}
        client = Client(command, env=environment, stderr=log)
        try:
            client.initialize([folder], _CAPABILITIES, {"model": {"enabled": model}} if command is OURS else {})
            yield client
        finally:
            client.close()


@contextmanager
def opened(command: Sequence[str], sample: Sample, model: bool = False) -> Iterator[Client]:
    with started(command, sample.folder, model) as client:
        client.open(sample.uri, sample.language, sample.text)
        if not sample.hover(client, sample.names[0]):
            raise RuntimeError(f"{command[0]} has no hover in {sample.path}")
        yield client


def servers(chosen: list[Sample], options: Options) -> Iterator[tuple[Sample, Sequence[str], list[str]]]:
    """Each with the first cells of its row."""
    for sample in chosen:
        yield sample, OURS, [sample.path.name, str(sample.text.count("\n")), "Big-O Lens"]
        if options.jedi and sample.language == "python":
            yield sample, (options.jedi,), ["", "", "jedi-language-server"]


def settle(client: Client) -> None:
    """Wait until the server's background work is done."""
    process = psutil.Process(client.process.pid)
    while process.cpu_percent(0.3) > 4:
        pass


def timed(request: Callable[[], object]) -> float:
    began = time.perf_counter()
    request()
    return 1000 * (time.perf_counter() - began)


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.1f} / {statistics.quantiles(times, n=20, method='inclusive')[-1]:.1f}"


def hovers(sample: Sample, client: Client, names: Iterable[Span], pauses: Sequence[float]) -> list[float]:
    times = []
    for name, pause in zip(names, cycle(pauses)):
        times.append(timed(partial(sample.hover, client, name)))
        time.sleep(pause)
    return times


def while_typing(sample: Sample, client: Client, kind: str) -> str:
    times = hovers(sample, client, islice(sample.typing(client, kind), _KEYSTROKES), _PAUSES)
    client.replace(sample.uri, sample.text)
    return spread(times)


def megabytes(client: Client) -> int:
    return round(psutil.Process(client.process.pid).memory_info().rss / 1e6)


def keystrokes(chosen: list[Sample], options: Options) -> None:
    heading("hover after a keystroke", "lines", "server", *KINDS, "MB")
    for sample, command, cells in servers(chosen, options):
        with opened(command, sample) as client:
            for kind in KINDS:
                settle(client)
                cells.append(while_typing(sample, client, kind))
            row(*cells, str(megabytes(client)))


def first_hovers(chosen: list[Sample], options: Options) -> None:
    """On one function after another, without a pause, from the moment that the file is opened."""
    heading("just opened", "lines", "server", "start to first hover", "first hover on each", "mean", "once idle")
    for sample, command, cells in servers(chosen, options):
        began = time.perf_counter()
        with opened(command, sample) as client:
            cells.append(f"{1000 * (time.perf_counter() - began):.0f}")
            first = hovers(sample, client, sample.names[1:], [0])
            settle(client)
            idle = hovers(sample, client, sample.names, [0])
        row(*cells, spread(first), f"{statistics.mean(first):.1f}", spread(idle))


def opening_and_closing(chosen: list[Sample], options: Options) -> None:
    """Each file gets its lenses, and is closed once ten newer ones are open. The first stays open throughout."""
    first, *others = islice(samples("python", STANDARD_LIBRARY, _LINES // 10), _FILES + 1)
    heading("round of opening and closing", *(str(number + 1) for number in range(_ROUNDS)))
    peaks = []
    with opened(OURS, first) as client:
        for _ in range(_ROUNDS):
            sizes = []
            for number, sample in enumerate(others):
                client.open(sample.uri, sample.language, sample.text)
                client.ask("codeLens", sample.uri)
                if number >= _OPEN_AT_ONCE:
                    client.close_document(others[number - _OPEN_AT_ONCE].uri)
                sizes.append(megabytes(client))
            settle(client)
            peaks.append(max(*sizes, megabytes(client)))
            for sample in others[-_OPEN_AT_ONCE:]:
                client.close_document(sample.uri)
    row(f"most MB, {_FILES} files", *map(str, peaks))


def commands(chosen: list[Sample], options: Options) -> None:
    heading("file", "breakdown of each function", "files", "Analyse Workspace", "again", "listing the hotspots")
    for sample in chosen:
        with opened(OURS, sample) as client:

            def run(name: str, client: Client = client, **argument: object) -> float:
                params = {"command": f"bigolens.lsp.{name}", "arguments": [{"quiet": True, **argument}]}
                return timed(lambda: client.start("workspace/executeCommand", params)[1].result())

            settle(client)
            points = (position(name.line - 1, name.column) for name in sample.names)
            breakdowns = [run("estimate", uri=sample.uri, range={"start": at, "end": at}) for at in points]
            surveys = [f"{run('analyzeWorkspace', includeTests=False):.0f}" for _ in range(2)]
            files = len(files_of(sample.language, sample.folder))
            row(sample.path.name, spread(breakdowns), str(files), *surveys, f"{run('hotspots'):.1f}")


def beside_the_model(chosen: list[Sample], options: Options) -> None:
    heading("while the model", "hover after a keystroke in a body")
    with opened(OURS, chosen[0], model=True) as client:
        client.wait_for("bigolens/status", lambda status: status["state"] != "ready")
        row("loads", while_typing(chosen[0], client, "body"))


def editing(chosen: list[Sample], options: Options) -> None:
    sample, step = next(samples("python", STANDARD_LIBRARY, _LINES // 10)), _EDITS // 4
    heading("edits, each with a hover", *(f"{step * part:,}" for part in range(5)))
    with opened(OURS, sample, model=True) as client:
        settle(client)
        sizes, names = [megabytes(client)], sample.typing(client, "body")
        for _ in range(4):
            for count, name in enumerate(islice(names, step)):
                sample.hover(client, name)
                if count % _EDITS_PER_LENS == 0:
                    client.ask("codeLens", sample.uri)
            sizes.append(megabytes(client))
        row(f"MB, {sample.path.name}", *map(str, sizes))


def million_lines(chosen: list[Sample], options: Options) -> None:
    """The sample's folder, copied until there are enough lines."""
    heading("file", "first hover alone", "among a million lines", "MB alone", "MB among them")
    for sample in chosen:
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


PARTS: dict[str, Callable[[list[Sample], Options], None]] = {
    "keystrokes": keystrokes,
    "first": first_hovers,
    "memory": opening_and_closing,
    "commands": commands,
    "model": beside_the_model,
    "edits": editing,
    "million": million_lines,
}
_USUAL_PARTS = ["keystrokes", "first"]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", metavar="LANGUAGE=DIR", type=corpus, action="append", default=[])
    parser.add_argument("--jedi", default=shutil.which("jedi-language-server"), metavar="PATH")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=_USUAL_PARTS)
    parser.add_argument("--no-library", action="store_true", help="leave the standard library's file out")
    options = parser.parse_args(arguments)
    corpora = options.corpus if options.no_library else [("python", STANDARD_LIBRARY), *options.corpus]
    chosen = [next(samples(language, folder.resolve(), _LINES)) for language, folder in corpora]
    for name in options.only:
        PARTS[name](chosen, options)


def _copied(path: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(path, target)


def _start_and_size(sample: Sample) -> tuple[str, str]:
    began = time.perf_counter()
    with opened(OURS, sample) as client:
        elapsed = 1000 * (time.perf_counter() - began)
        settle(client)
        return f"{elapsed:.0f}", str(megabytes(client))


if __name__ == "__main__":
    main()
