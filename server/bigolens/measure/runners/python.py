"""Runs Python in the user's interpreter: as it is for time and memory, and instrumented for counts."""

import json
import os
from pathlib import Path
from typing import Any

from msgspec import Raw

from bigolens import ir
from bigolens.measure.inputs.kinds import Signature
from bigolens.measure.runners.base import DRIVERS, Runner, Sample, program

_STEPS_PER_SECOND = 2_000_000
_STEPS_PER_FRAME = 12
"""A deep stack is slow to build."""


class PythonRunner(Runner):
    most_cells = 1 << 15

    def prepare(self, signature: Signature) -> list[str]:
        subject, generator = self.subject, self.subject.generator
        self.task = {
            "counts": self.counts,
            "allows_io": self.options.allow_io,
            "root": str(subject.root),
            "function": _place(subject.function),
            "generator": _place(generator) if generator else None,
            "needs_receiver": subject.needs_receiver,
        }
        file = self.folder / f"task-{self.counts}.json"
        file.write_text(json.dumps(self.task), "utf-8")
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        paths = os.pathsep.join([str(DRIVERS), *map(os.path.abspath, inherited)])
        self.environment = {"PYTHONPATH": paths, "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "MPLBACKEND": "agg"}
        python = program("name a Python interpreter with --python", self.options.python)
        return [python, "-B", "-m", "bigolens_driver", str(file)]

    def peak_bytes(self, arguments: Raw, signature: Signature) -> int:
        return int(self.ask(["memory", arguments, signature], 10 * self.options.time_limit)["peak"])


class CountingRunner(PythonRunner):
    """Its effort is in steps, so the sizes that it reaches do not depend on how busy the machine is."""

    counts = True
    enough = 60_000
    most_cells = 1 << 13

    def prepare(self, signature: Signature) -> list[str]:
        self.uncounted: dict[str, None] = {}
        """The library calls that were given a collection, and whose cost is not known."""
        self.places: dict[int, tuple[str, int]] = {}
        return super().prepare(signature)

    def sample(self, arguments: Raw, signature: Signature, effort: float, expected: float | None) -> Sample:
        steps = self.options.time_limit * _STEPS_PER_SECOND
        if expected is not None:
            steps = max(steps / 10, 40 * expected)
        answer = self.ask([steps, arguments, signature], self.options.time_limit + 4 * steps / _STEPS_PER_SECOND)
        self.uncounted |= dict.fromkeys(answer["uncounted"])
        self.places |= {place: (path, line) for place, _, path, line in answer["counts"]}
        counts = {place: count for place, count, _, _ in answer["counts"]}
        effort = answer["steps"] + _STEPS_PER_FRAME * answer["depth"]
        return Sample(1 + sum(counts.values()), effort, counts, answer["depth"])


def _place(function: ir.Function) -> dict[str, Any]:
    """The text goes along, so that what runs is what was analysed, however the file is encoded."""
    module = function.module
    return {
        "path": str(Path(module.path)),
        "text": module.source.decode(errors="replace"),
        "name": function.qualified_name,
    }
