"""One runner a language. Each prepares a driver, which builds the arguments and calls the function."""

from pathlib import Path

from bigolens.measure.inputs.kinds import Signature
from bigolens.measure.options import Options
from bigolens.measure.runners.base import Runner
from bigolens.measure.runners.cpp import CppRunner
from bigolens.measure.runners.java import JavaRunner
from bigolens.measure.runners.javascript import NodeRunner
from bigolens.measure.runners.python import PythonRunner
from bigolens.measure.subject import Subject

_RUNNERS: dict[str, type[Runner]] = {
    "python": PythonRunner,
    "javascript": NodeRunner,
    "typescript": NodeRunner,
    "java": JavaRunner,
    "cpp": CppRunner,
}


def timing_runner(subject: Subject, signature: Signature, options: Options, folder: Path) -> Runner:
    return _RUNNERS[subject.module.language](subject, signature, options, folder)
