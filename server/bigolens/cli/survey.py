"""The process behind the editor's "Analyse workspace": a JSON line that counts the files left out, then one a file."""

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

import msgspec

from bigolens import extras, settings
from bigolens.cli.runner import Runner
from bigolens.cli.targets import Project, Target
from bigolens.languages import is_notebook
from bigolens.sources import is_peripheral, source_files


def main(folder: str, model: str, device: str, scope: str) -> None:
    """`model` is a folder, `shipped` or `none`. `scope` is `all`, or `own` to leave out tests and examples."""
    try:
        project = Project(folder, settings.load(Path(folder)))
    except settings.SettingsError as error:
        sys.exit(str(error))
    # The editor places a notebook's results by its open cells, which a file on disk does not have.
    paths = [path for path in source_files(Path(folder), project.settings) if not is_notebook(path)]
    peripheral = {path for path in paths if is_peripheral(path, folder)}
    # Nobody should wait for the tests to see the rest.
    in_order = sorted(paths, key=peripheral.__contains__)
    targets = [Target(path, path, project) for path in in_order if scope == "all" or path not in peripheral]
    _send({"hidden": len(paths) - len(targets)})
    options = Namespace(jobs=None, no_cache=False, model=None if model == "shipped" else Path(model), device=device)
    with closing(Runner(options, "none" if model == "none" or extras.MODEL.lack("The model") else "all")) as runner:
        for done, (target, report) in enumerate(runner.reports(targets), 1):
            path = target.path.encode(errors="replace").decode()
            _send({"progress": done / len(targets), "path": path, "report": report})


def _send(line: dict[str, object]) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(line) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
