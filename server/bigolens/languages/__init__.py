"""From source text to the IR. Nothing outside this package knows tree-sitter."""

from bigolens.languages.document import Document, lower
from bigolens.languages.limits import Refusal
from bigolens.languages.notebooks import cell_code
from bigolens.languages.sources import (
    LANGUAGES,
    decode,
    is_header,
    is_notebook,
    is_source,
    language_in,
    language_of,
    may_be_source,
    notebook_at,
    read_source,
)

__all__ = [
    "LANGUAGES",
    "Document",
    "Refusal",
    "cell_code",
    "decode",
    "is_header",
    "is_notebook",
    "is_source",
    "language_in",
    "language_of",
    "lower",
    "may_be_source",
    "notebook_at",
    "read_source",
]
