"""From source text to the IR. Nothing outside this package knows tree-sitter."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bigolens.languages.limits import Refusal
from bigolens.languages.notebooks import cell_code
from bigolens.languages.registry import LANGUAGES
from bigolens.languages.sources import (
    decode,
    is_foreign_notebook,
    is_notebook,
    is_source,
    language_in,
    language_of,
    may_be_source,
    notebook_at,
    read_source,
)

if TYPE_CHECKING:
    from bigolens import ir

__all__ = [
    "LANGUAGES",
    "Refusal",
    "cell_code",
    "decode",
    "is_foreign_notebook",
    "is_notebook",
    "is_source",
    "language_in",
    "language_of",
    "lower",
    "may_be_source",
    "notebook_at",
    "read_source",
]


def lower(text: str, language: str, path: str = "") -> ir.Module:
    from bigolens.languages import document  # The analysis and a cached run need only the registry.

    return document.lower(text, language, path)
