"""The `big_O` package on one function, given the shape of input that `bigolens measure` finds costliest."""

import json
import sys
import threading
import time
from contextlib import closing, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import big_o
import msgspec

from bigolens.measure.drivers.bigolens_driver.calling import Target
from bigolens.measure.drivers.bigolens_driver.loading import Loader
from bigolens.measure.inputs.sources import readings_of
from bigolens.measure.options import Options
from bigolens.measure.race import Race
from bigolens.measure.runners.python import CountingRunner
from bigolens.measure.subject import subject_at
from bigolens.settings import Settings

_GROWTHS = {
    "Constant": "1",
    "Logarithmic": "log n",
    "Linear": "n",
    "Linearithmic": "n log n",
    "Quadratic": "n^2",
    "Cubic": "n^3",
    "Exponential": "exp",
}


def largest_size(generate):
    """Up to its default, and large enough to time: it takes anything under a millisecond for constant."""
    size = 16
    while size < 100_000:
        started = time.perf_counter()
        generate(size)()
        if time.perf_counter() - started > 0.1:
            return size
        size = size * 3 // 2
    return 100_000


def main(file, name):
    subject = subject_at(Path(file), name, None, Settings())
    with TemporaryDirectory() as folder, closing(CountingRunner(subject, (), Options(), Path(folder))) as runner:
        worst = Race(runner).worst(readings_of(subject))
        target = Target(runner.task, Loader(runner.task, None))
    signature = msgspec.to_builtins(worst.source.signature)

    def generate(size):
        data = json.loads(json.dumps(worst.source.arguments(worst.sizes(int(size)))))
        return target.prepared(data, signature)

    started = time.perf_counter()
    with redirect_stdout(sys.stderr):
        top = largest_size(generate)
        best, _ = big_o.big_o(lambda call: call(), generate, min_n=max(4, top // 10), max_n=top)
    kind = type(best).__name__
    growth = _GROWTHS.get(kind) or {0: "1", 1: "n"}.get(power := max(0, round(best.coefficients()[1])), f"n^{power}")
    print(json.dumps({"time": {"growth": growth}, "own_seconds": time.perf_counter() - started}))


sys.setrecursionlimit(100_000)
threading.stack_size(512 << 20)
threading.Thread(target=main, args=sys.argv[1:]).start()
