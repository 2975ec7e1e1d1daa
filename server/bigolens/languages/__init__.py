"""From source text to the IR. Nothing outside this package knows tree-sitter."""

from bigolens.languages.document import Document, lower
from bigolens.languages.limits import Refusal
from bigolens.languages.sources import LANGUAGES, decode, is_header, language_of, read_source

__all__ = ["LANGUAGES", "Document", "Refusal", "decode", "is_header", "language_of", "lower", "read_source"]
