"""Writes everything that one revision says about a list of files. `compare` runs it with that revision on the path.

It may therefore import only what every revision has.
"""

import sys
import time
from pathlib import Path

import msgspec

from bigolens.inference.units import units_of
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings


def main(request: Path, output: Path) -> None:
    root, paths = msgspec.json.decode(request.read_bytes())
    pipeline, files, seconds = Pipeline([Path(root)], Settings()), {}, 0.0
    for path in paths:
        started = time.process_time()
        result = pipeline.analyze_file(path)
        seconds += time.process_time() - started
        units = units_of(result.analysis) if result.analysis else []
        files[path] = msgspec.Raw(msgspec.json.encode({"report": result.report, "units": units}))
    output.write_bytes(msgspec.json.encode({"seconds": seconds, "files": files}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
