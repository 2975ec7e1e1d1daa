"""Checks the Python and JavaScript library tables against timings: `python -m benchmarks.library_timings`.

Every entry is tried with the argument lists of library_timings.toml. Each call that runs is analysed by the product,
and timed at growing sizes. Only powers of n are compared, since a logarithm is lost in the noise. A call may grow more
slowly than its bound, as these inputs are not every call's worst case. It fails if it grows faster.

It needs NumPy, pandas and sortedcontainers to be importable, and `node` with lodash on NODE_PATH.
"""

import argparse
import gc
import json
import math
import re
import subprocess
import sys
import time
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from bigolens import languages
from bigolens.analysis import Analyzer
from bigolens.library import Effect, Operation, library_for

HERE = Path(__file__).parent
SIZES = [2**power for power in range(3, 18, 2)]
LONG_ENOUGH = 0.004
"""In seconds for one call. Larger sizes are not tried."""
TOO_SHORT = 2e-6
"""Below this, a call's time is that of the cache misses that a larger input brings."""
TOLERANCE = 0.6
"""In powers of n."""
_NEVER_TIMED = ("read", "reader", "endless")


class Verdict(StrEnum):
    AGREES = "grow as the bound says"
    SLOWER = "grow more slowly on these inputs"
    ESTIMATED = "grow faster than an estimate"
    ACCEPTED = "grow faster, for a stated reason"
    FASTER = "grow faster than a derived bound"


class Call(NamedTuple):
    text: str
    entry: str = ""
    effect: Effect = Effect.NONE


class Request(NamedTuple):
    prelude: str
    makers: dict[str, str]
    call: str
    size: int
    calls: int
    changes: bool
    """Whether each call needs inputs of its own."""
    adds: bool
    """Whether a first call is left out, which may pay for the room that later ones use."""


Timer = Callable[[Request], float | None]
"""The processor seconds of one call, or None if it fails."""


@cache
def _imported(prelude: str) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    exec(prelude, scope)
    return scope


def time_python(request: Request) -> float | None:
    scope = _imported(request.prelude)
    make = eval(f"lambda n: [{', '.join(request.makers.values())}]", scope)
    run = eval(f"lambda {', '.join(request.makers)}: {request.call}", scope)
    try:
        shared = make(request.size)
        run(*shared)
        inputs = [make(request.size) if request.changes else shared for _ in range(request.calls)]
        for values in inputs if request.adds else ():
            run(*values)
        started = time.process_time()
        for values in inputs:
            run(*values)
        return (time.process_time() - started) / request.calls
    except Exception:
        return None


def node_timer() -> Timer:
    command = ["node", "--single-threaded", str(HERE / "library_timer.js")]
    node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(request: Request) -> float | None:
        assert node.stdin and node.stdout
        print(json.dumps(request._asdict()), file=node.stdin, flush=True)
        seconds: float | None = json.loads(node.stdout.readline())
        return seconds

    return ask


class Check:
    def __init__(self, language: str, data: dict[str, Any], timer: Timer) -> None:
        self.language, self.data, self.timer = language, data, timer
        self.library = library_for(language)

    def calls(self) -> Iterator[Call]:
        for name, operation in self.library.functions.items():
            yield from self._tried(name, operation, self.data["function_arguments"])
        for kind, receivers in self.data["receivers"].items():
            for name, operation in self.library.methods[kind].items():
                for receiver in receivers.split():
                    for call in self._tried(f"{receiver}.{name}", operation, self.data["method_arguments"]):
                        yield call._replace(entry=f"{kind}.{name}")
        yield from map(Call, self.data["calls"])

    def _tried(self, entry: str, operation: Operation, choices: dict[str, list[str]]) -> Iterator[Call]:
        name, _, arity = entry.partition("/")
        is_outside = operation.effect in (Effect.PRINTS, Effect.EXITS) or operation.name in ("open", "free")
        if is_outside or operation.result in _NEVER_TIMED or _matches(self.data["skipped"], name) or "*" in name:
            return
        for arguments in next(
            lists for keys, lists in choices.items() if keys == "other" or operation.name in keys.split()
        ):
            if not arity or int(arity) == len([*filter(None, arguments.split(","))]):
                text = f"{name}({arguments})"
                # A lazy result is costed as if it were run to its end.
                is_lazy = self.library.maps_lazily and operation.result in ("mapped", "flattened", "iterator")
                yield Call(f"[*{text}]" if is_lazy else text, entry, operation.effect)

    def _inputs(self, call: Call) -> dict[str, list[str]]:
        words = set(re.findall(r"(?<![.\w])\w+", call.text))
        return {name: described for name, described in self.data["inputs"].items() if name in words}

    def stated(self, call: Call) -> tuple[float, str, bool]:
        """The power of n in the product's bound, the bound, and whether it is derived with no unknown call."""
        parameters = ", ".join(f"{name}: {written}" for name, (written, _) in self._inputs(call).items())
        if self.language == "python":
            module = languages.lower(f"{self.data['prelude']}def f({parameters}): return {call.text}", "python")
        else:
            code = f"{self.data['prelude']}function f({parameters}) {{ return {call.text}; }}"
            module = languages.lower(code, "typescript")
        function = Analyzer().analyze(module).report.functions[0]
        is_sure = function.time.basis == "derived" and not function.unknown_calls
        return power_of(function.time.growth), function.time.expression, is_sure

    def _seconds(self, call: Call, size: int, calls: int) -> float | None:
        makers = {name: maker for name, (_, maker) in self._inputs(call).items()}
        changes, adds = call.effect.changes_operand, call.effect is Effect.ADDS
        return self.timer(Request(self.data["prelude"], makers, call.text, size, calls, changes, adds))

    def timed(self, call: Call) -> list[float] | None:
        """The power of n by which its time grows from each size to the next; None if it does not run."""
        times: list[float] = []
        changes = call.effect.changes_operand
        for size in SIZES[:-1] if changes else SIZES:
            once = self._seconds(call, size, 1)
            if once is None:
                return None
            calls = min(int(LONG_ENOUGH / 4 / max(once, 1e-6)), 3 if changes else 200)
            times.append(min(once, self._seconds(call, size, calls) or once) if calls else once)
            if once > LONG_ENOUGH and len(times) > 1:
                break
        floor = TOO_SHORT * (4 if changes else 1)
        return [math.log(max(after, floor) / max(before, floor), 4) for before, after in pairwise(times)]

    def judge(self, call: Call) -> tuple[Verdict, str] | None:
        if not self._inputs(call) or (powers := self.timed(call)) is None:
            return None
        stated, bound, is_sure = self.stated(call)
        timed = powers[-1]
        for _ in range(2):
            if timed > stated + TOLERANCE:
                # Noise seldom comes twice, and outgrowing a cache makes only one step steep.
                again = self.timed(call) or powers
                timed = min(timed, max(stated, min(again[-2:] if stated else again[-1:])))
        line = f"{call.text}: {bound}, timed as n^{timed:.1f}"
        if timed <= stated + TOLERANCE:
            return Verdict.AGREES if timed >= stated - TOLERANCE else Verdict.SLOWER, line
        if any(_matches(patterns, call.text) for patterns in self.data["accepted"].values()):
            return Verdict.ACCEPTED, line
        return Verdict.FASTER if is_sure else Verdict.ESTIMATED, line


def power_of(growth: str | None) -> float:
    first, *_ = (growth or "").split(" ")
    if found := re.fullmatch(r"n(?:\^([\d.]+))?", first):
        return float(found[1] or 1)
    return {"1": 0, "log": 0, "sqrt": 0.5}.get(first.partition("^")[0], math.inf)


def _matches(patterns: list[str], text: str) -> bool:
    return any(re.fullmatch(pattern, text) for pattern in patterns)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.library_timings", description=__doc__)
    parser.add_argument("language", choices=("python", "javascript"))
    parser.add_argument("--match", default="", help="time only the calls in which this pattern is found")
    parser.add_argument("--all", action="store_true", help="also list the calls that do not fail")
    options = parser.parse_args()
    data = tomllib.loads((HERE / "library_timings.toml").read_text(encoding="utf-8"))[options.language]
    check = Check(options.language, data, time_python if options.language == "python" else node_timer())
    warnings.simplefilter("ignore")
    gc.disable()
    verdicts: Counter[Verdict] = Counter()
    entries = set()
    for call in check.calls():
        if re.search(options.match, call.text) and (judged := check.judge(call)):
            verdict, line = judged
            verdicts[verdict] += 1
            entries.add(call.entry)
            if options.all or verdict is Verdict.FASTER:
                print(f"{verdict.name:9} {line}", flush=True)
            gc.collect(0)
    print(f"{verdicts.total()} calls of {len(entries - {''})} entries")
    for verdict in Verdict:
        print(f"{verdicts[verdict]:6} {verdict}")
    return 1 if verdicts[Verdict.FASTER] else 0


if __name__ == "__main__":
    sys.exit(main())
