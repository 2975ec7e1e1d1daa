"""Reading the tables that ship with the package."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def read_table(path: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / path).read_text(encoding="utf-8"))


def by_name(section: Mapping[str, str]) -> dict[str, str]:
    """Turn `meaning = "name other_name"` around."""
    return {name: meaning for meaning, written in section.items() for name in written.split()}
