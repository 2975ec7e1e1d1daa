"""Prints what differs between two revisions' reports, and their timings: `python -m benchmarks.compare BASE`."""

import argparse
import hashlib
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from benchmarks import file_sets
from benchmarks.file_sets import REPOSITORY, SCRATCH, FileSet

Json = dict[str, Any]
GROUPS = ("errors", "time", "space", "algorithms", "findings", "fixes", "explanations", "model input", "other")
_LONGEST_LINE = 240


class Revision(NamedTuple):
    server: Path
    commit: str | None
    """None for the working tree, whose snapshots are not kept."""


class Difference(NamedTuple):
    group: str
    place: str
    before: object
    after: object


def checked_out(name: str | None, folder: Path) -> Revision:
    if name is None:
        return Revision(REPOSITORY / "server", None)
    commit = _git("rev-parse", "--verify", f"{name}^{{commit}}").decode().strip()
    (folder / commit).mkdir(exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder / commit], input=_git("archive", commit, "server"), check=True)
    return Revision(folder / commit / "server", commit)


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=REPOSITORY, stdout=subprocess.PIPE, check=True).stdout


def snapshot(revision: Revision, files: FileSet, may_reuse: bool) -> Json:
    request = msgspec.json.encode([str(files.root), files.paths])
    digest = hashlib.sha256(request)
    for path in files.paths:
        digest.update(Path(path).read_bytes())
    kept = SCRATCH / "snapshots" / f"{revision.commit}-{digest.hexdigest()[:16]}.json"
    if not (may_reuse and revision.commit and kept.exists()):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=SCRATCH) as folder:
            asked, answered = Path(folder, "request"), Path(folder, "snapshot")
            asked.write_bytes(request)
            command = [sys.executable, "-P", str(Path(__file__).with_name("snapshot.py")), str(asked), str(answered)]
            subprocess.run(command, env={**os.environ, "PYTHONPATH": str(revision.server)}, check=True)
            answered.replace(kept)
    return dict(msgspec.json.decode(kept.read_bytes()))


def differences(place: str, before: Json, after: Json) -> Iterator[Difference]:
    """Between what two revisions say about one file."""
    old, new = _aspects(before), _aspects(after)
    found = [
        Difference(group, f"{place}{part}", old.get((group, part)), new.get((group, part)))
        for group, part in old | new
        if old.get((group, part)) != new.get((group, part))
    ]
    yield from found
    if not found and before != after:
        yield Difference("other", place, *_first_difference(before, after))


def _aspects(file: Json) -> dict[tuple[str, str], object]:
    """What a user sees of a file, by group and by function."""
    report = file["report"]
    aspects: dict[tuple[str, str], object] = {
        ("errors", ""): [report["error"], *report["internal_errors"]],
        ("algorithms", ""): _names(report),
        ("model input", ""): file["units"],
    }
    for owner in report["classes"]:
        aspects["algorithms", f":{owner['span'][0]} {owner['name']}"] = _names(owner)
    for function in filter(None, (report["program"], *report["functions"])):
        name = "(program)" if function is report["program"] else function["qualified_name"]
        part = f":{function['name_span'][0]} {name}"
        aspects["time", part] = _bound(function["time"])
        aspects["space", part] = _bound(function["space"])
        aspects["algorithms", part] = _names(function)
        aspects["findings", part] = [f"{one['rule']}: {one['message']}" for one in function["findings"]]
        aspects["fixes", part] = [fix for one in function["findings"] for fix in one["fixes"]]
        aspects["explanations", part] = [*(note["text"] for note in function["explanation"]), *function["assumptions"]]
    return aspects


def _bound(bound: Json) -> str:
    meanings = "".join(f", {letter} = {meaning}" for letter, meaning in bound["variables"].items())
    return f"{bound['expression']} {bound['basis']}{meanings}"


def _names(owner: Json) -> list[str]:
    return [f"{one['name']} {one['confidence']}" for one in owner["algorithms"]]


def _first_difference(before: Any, after: Any) -> tuple[object, object]:
    """The smallest parts in which two values differ."""
    if isinstance(before, dict) and isinstance(after, dict):
        pairs = [(before.get(key), after.get(key)) for key in before | after]
    elif isinstance(before, list) and isinstance(after, list):
        pairs = list(zip_longest(before, after))
    else:
        return before, after
    return next((_first_difference(old, new) for old, new in pairs if old != new), (before, after))


def _print_group(group: str, found: list[Difference], most: int) -> None:
    print(f"\n{group}: {len(found)} changed")
    for difference in found[:most]:
        before, after = _first_difference(difference.before, difference.after)
        print(f"  {difference.place}\n    - {before!s:.{_LONGEST_LINE}}\n    + {after!s:.{_LONGEST_LINE}}")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.compare", description=__doc__)
    parser.add_argument("base", help="a git revision")
    parser.add_argument("changed", nargs="?", help="another revision; the working tree by default")
    parser.add_argument("--projects", nargs="+", type=Path, default=[], metavar="FOLDER", help="real code")
    parser.add_argument("--corpora", nargs="+", type=Path, default=[], metavar="PATH", help="labelled programs")
    parser.add_argument("--files", type=int, help="a fixed sample of this many files from each project and corpus")
    parser.add_argument("--show", type=int, default=10, help="how many changes to print from each group")
    parser.add_argument("--time", action="store_true", help="run the base again, beside the other, for a fair ratio")
    return parser.parse_args()


def main() -> int:
    options = _options()
    sets = [file_sets.test_programs()]
    sets += [file_sets.project(folder, options.files) for folder in options.projects]
    sets += [file_sets.corpus(path, options.files) for path in options.corpora]
    groups: dict[str, list[Difference]] = defaultdict(list)
    print(f"{'':24}{'files':>7}{'changed':>9}{'CPU s before':>14}{'after':>8}{'ratio':>7}")
    with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        revisions = [checked_out(name, Path(folder)) for name in (options.base, options.changed)]
        for files in sets:
            running = [pool.submit(snapshot, revision, files, not options.time) for revision in revisions]
            before, after = (each.result() for each in running)
            changed = [path for path in files.paths if before["files"][path] != after["files"][path]]
            for path in changed:
                for difference in differences(os.path.relpath(path), before["files"][path], after["files"][path]):
                    groups[difference.group].append(difference)
            timings = f"{before['seconds']:14.1f}{after['seconds']:8.1f}{after['seconds'] / before['seconds']:7.2f}"
            print(f"{files.name:24}{len(files.paths):7}{len(changed):9}{timings}", flush=True)
    for group in filter(groups.__contains__, GROUPS):
        _print_group(group, groups[group], options.show)
    if not groups:
        print("\nNo report changed.")
    return 1 if groups else 0


if __name__ == "__main__":
    sys.exit(main())
