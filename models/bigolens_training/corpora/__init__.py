"""One reader per corpus, shared by training and evaluation."""

from collections.abc import Iterable
from pathlib import Path

from bigolens_training.corpora.leetcode import read_doocs, read_kamyu
from bigolens_training.corpora.programs import read_programs
from bigolens_training.corpora.rows import BadInput, Row
from bigolens_training.corpora.tables import read_table
from bigolens_training.corpora.textbooks import read_textbook

__all__ = ["BadInput", "Row", "read", "read_all", "read_table"]


def read(path: Path) -> list[Row]:
    """A JSONL or CSV file, a folder of them or of short programs, or a clone of one of the supported repositories."""
    if not path.is_dir():
        rows = read_table(path)
    elif (path / "solution").is_dir():
        rows = list(read_doocs(path))
    elif (path / "0001-1000.md").is_file():
        rows = list(read_kamyu(path))
    elif any(path.glob("*DIRECTORY.md")):
        rows = list(read_textbook(path))
    else:
        rows = read_all(sorted([*path.glob("*.jsonl"), *path.glob("*.[ct]sv")])) or list(read_programs(path))
    if not rows:
        raise BadInput(f"{path}: no labelled code found")
    return rows


def read_all(paths: Iterable[Path]) -> list[Row]:
    return [row for path in paths for row in read(path)]
