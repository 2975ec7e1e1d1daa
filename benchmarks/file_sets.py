"""The sets of files on which two revisions are compared."""

import hashlib
import random
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from bigolens.languages import LANGUAGES
from bigolens.settings import Settings
from bigolens.sources import root_of, source_files
from bigolens_training import corpora

REPOSITORY = Path(__file__).parents[1]
SCRATCH = (REPOSITORY / "build" / "compare").resolve()


class FileSet(NamedTuple):
    name: str
    root: Path
    paths: list[str]


class Program(NamedTuple):
    name: str
    language: str
    code: str


def test_programs() -> FileSet:
    return _written("tests", _programs_in_tests())


def project(folder: Path, most_files: int | None) -> FileSet:
    folder = folder.resolve()
    paths = list(source_files(folder, Settings()))
    return FileSet(folder.name, root_of(folder), [paths[at] for at in _sample(len(paths), most_files)])


def corpus(path: Path, most_files: int | None) -> FileSet:
    """Held-out rows are left out, so that reading a change cannot tune on them."""
    rows = [row for row in corpora.read(path) if not row.held_out]
    chosen = (rows[at] for at in _sample(len(rows), most_files))
    return _written(path.stem, (Program(row.group, row.language, row.code) for row in chosen))


def _sample(count: int, most: int | None) -> list[int]:
    return sorted(random.Random(0).sample(range(count), min(count, most or count)))


def _programs_in_tests() -> Iterator[Program]:
    tests = REPOSITORY / "tests"
    for path in sorted(tests.rglob("*.toml")):
        for case in tomllib.loads(path.read_text("utf-8")).get("case", ()):
            yield Program(case["id"], case["language"], case["code"])
    for row in corpora.read(tests / "algorithms" / "programs"):
        yield Program(row.group, row.language, row.code)
    for path in sorted(tests.glob("findings/*/*.txt")):
        yield Program(path.parent.name, path.stem, path.read_text("utf-8"))


def _written(name: str, programs: Iterable[Program]) -> FileSet:
    """Each program gets a folder of its own, so that none is taken for a part of another."""
    root, paths = SCRATCH / "programs" / name, {}
    for program in programs:
        data = program.code.encode(errors="replace")
        stem = "".join(letter if letter.isalnum() else "-" for letter in program.name)[:60]
        path = root / hashlib.sha256(data).hexdigest()[:8] / f"{stem}{LANGUAGES[program.language].suffixes[0]}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        paths[str(path)] = None
    return FileSet(name, root, list(paths))
