"""`measure`."""

import signal
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import msgspec

from bigolens import extras, settings
from bigolens.cli.terminal import complain, printable
from bigolens.measure import drawing
from bigolens.measure.measuring import measure
from bigolens.measure.options import Options
from bigolens.measure.result import CannotMeasure
from bigolens.measure.subject import subject_at

_WRONG_USE = 2


def run(options: Namespace) -> int:
    for name in ("SIGTERM", "SIGHUP"):  # As an exception, so that the child and its folder are removed.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        if options.plot:
            _check_plot(options.plot)
        configured = settings.load(settings.find(options.file.absolute().parent) or Path.cwd())
        subject = subject_at(options.file, options.function, options.generator, configured)
    except (CannotMeasure, settings.SettingsError) as error:
        complain(str(error))
        return _WRONG_USE
    progress = _as_json if options.progress else _in_terminal
    chosen = Options(options.at, options.allow_io, options.python, options.time_limit, options.memory_limit, progress)
    try:
        found = measure(subject, chosen)
    except CannotMeasure as error:
        _in_terminal(1, "")
        first, *rest = str(error).split("\n")
        complain(first)
        print(*map(printable, rest), sep="\n", end="\n" * bool(rest), file=sys.stderr)
        return 1
    _in_terminal(1, "")
    found.path = str(options.file)
    if options.format == "json":
        _write([msgspec.json.encode(found).decode()], "utf-8")
    else:
        _write(map(printable, drawing.lines(found)), sys.stdout.encoding)
    if options.plot:
        from bigolens.measure.plotting import plot

        try:
            plot(found, options.plot)
        except OSError as error:
            complain(f"cannot write the plot: {error}")
            return 1
    return 0


def _check_plot(path: Path) -> None:
    if lack := extras.PLOT.lack("--plot"):
        raise CannotMeasure(lack)
    from bigolens.measure.plotting import FORMATS

    if path.suffix[1:].lower() not in FORMATS:
        raise CannotMeasure(f"--plot: {path} needs the suffix of a picture, such as .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise CannotMeasure(f"--plot: no such folder: {path.parent}")


def _write(lines: Iterable[str], encoding: str) -> None:
    sys.stdout.buffer.writelines(f"{line}\n".encode(encoding, "backslashreplace") for line in lines)
    sys.stdout.flush()


def _as_json(share: float, message: str) -> None:
    _write([msgspec.json.encode({"progress": share, "message": message}).decode()], "utf-8")


def _in_terminal(share: float, message: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{message}", end="", file=sys.stderr, flush=True)
