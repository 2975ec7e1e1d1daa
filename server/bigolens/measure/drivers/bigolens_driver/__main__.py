"""Answers the runner's requests. `runners/base.py` describes them."""

from __future__ import annotations

import gc
import json
import os
import random
import sys
import threading
import time
import traceback
import tracemalloc
import warnings
from typing import Any, TextIO

from .calling import Target
from .counting import Meter, OutOfSteps
from .guard import forbid_io
from .loading import Loader
from .swapping import instrument_files, instrument_what_runs

_STACK_BYTES = 512 * 2**20
_DEEPEST_RECURSION = 100_000
_LONGEST_MESSAGE = 200
_REQUESTS_PROFILED = 12
"""The first inputs are the smallest of each shape."""


def _serve(task: dict[str, Any], requests: TextIO, answers: TextIO) -> None:
    def answer(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=answers, flush=True)

    meter = Meter() if task["counts"] else None
    loader = Loader(task, meter)
    if not task["allows_io"]:
        forbid_io(loader.own_files, loader.texts, lambda what: answer({"refused": what}))
    try:
        target = Target(task, loader)
    except BaseException as error:
        answer(_failure(error, loader))
        return
    gc.freeze()
    answer({})
    for number, line in enumerate(requests):
        effort, arguments, signature = json.loads(line)
        try:
            if meter:
                answer(_counted(target, arguments, signature, meter, effort, is_small=number < _REQUESTS_PROFILED))
            elif effort == "memory":
                answer(_traced(target, arguments, signature))
            else:
                answer(_timed(target, arguments, signature, effort))
        except BaseException as error:
            answer(_failure(error, loader))


def _counted(
    target: Target, arguments: list[Any], signature: list[Any], meter: Meter, steps: float, is_small: bool
) -> dict[str, Any]:
    meter.reset()
    call = target.prepared(arguments, signature)
    making = meter.steps
    meter.reset(steps)
    if meter.plain_files and is_small:
        instrument_what_runs(call, meter)
        meter.reset()
        call = target.prepared(arguments, signature)
        meter.reset(steps)
    call()
    if missed := meter.called_files & meter.plain_files:
        instrument_files(missed, meter)
        return _counted(target, arguments, signature, meter, steps, is_small)
    counts = [(place, count, *meter.places[place]) for place, count in meter.counts.items()]
    return {
        "counts": counts,
        "steps": meter.steps + making // 4,
        "depth": meter.deepest,
        "uncounted": list(meter.uncounted),
    }


def _timed(target: Target, arguments: list[Any], signature: list[Any], effort: float) -> dict[str, Any]:
    wall = cpu = float("inf")
    end = time.perf_counter() + effort
    while wall == float("inf") or time.perf_counter() < end:
        call = target.prepared(arguments, signature)
        cpu_before, before = time.thread_time(), time.perf_counter()
        call()
        wall, cpu = min(wall, time.perf_counter() - before), min(cpu, time.thread_time() - cpu_before)
    return {"wall": wall, "cpu": cpu}


def _traced(target: Target, arguments: list[Any], signature: list[Any]) -> dict[str, Any]:
    call = target.prepared(arguments, signature)
    gc.collect()  # This empties the free lists, from which objects come untraced.
    tracemalloc.start()
    try:
        call()
        return {"peak": tracemalloc.get_traced_memory()[1]}
    finally:
        tracemalloc.stop()


def _failure(error: BaseException, loader: Loader) -> dict[str, Any]:
    own = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in loader.own_files
    ]
    where = f" at {os.path.basename(own[-1][0].f_code.co_filename)}:{own[-1][1]}" if own else ""
    if isinstance(error, OutOfSteps):
        return {"error": f"did not end within {error.args[0]:,.0f} steps, and was stopped{where}", "cause": "limit"}
    if isinstance(error, RecursionError):
        return {"error": f"overflowed the stack{where}", "cause": "stack"}
    return {"error": f"raised {type(error).__name__}{where}: {str(error)[:_LONGEST_MESSAGE]}".removesuffix(": ")}


def main() -> None:
    with open(sys.argv.pop(), encoding="utf-8") as file:
        task = json.load(file)
    requests, answers = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nothing, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nothing, "w", encoding="utf-8", errors="replace")
    warnings.simplefilter("ignore")
    random.seed(0)
    sys.setrecursionlimit(_DEEPEST_RECURSION)
    threading.stack_size(_STACK_BYTES if os.name == "posix" else _STACK_BYTES // 2 - 2**20)
    thread = threading.Thread(target=_serve, args=(task, requests, answers))
    thread.start()
    thread.join()
    os._exit(0)


main()
