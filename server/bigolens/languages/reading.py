"""One version of a file's text, as the parser has read it."""

from typing import NamedTuple

from bigolens.languages.grammars import Parsed
from bigolens.languages.offsets import Expansion


class Reading(NamedTuple):
    written: bytes
    """What the IR's offsets count in."""
    parsed: Parsed
    expansion: Expansion
    """The way from the offsets of `parsed` to the written ones."""
