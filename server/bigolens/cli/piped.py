"""The code on standard input, for `analyze -`."""

import sys
from argparse import Namespace
from typing import NamedTuple

from bigolens import languages
from bigolens.languages.limits import MAX_BYTES, check_size
from bigolens.languages.registry import BY_SUFFIX

ARGUMENT = "-"
SHOWN = "<stdin>"
_FAMILIES = (("python",), ("java",), ("javascript", "typescript", "tsx"), ("cpp",))
"""Of one family, each reads all that those before it do, and costs it alike."""


class Piped(NamedTuple):
    text: str
    language: str
    """A key of the registry."""


def read(options: Namespace) -> Piped:
    """Raises a `Refusal` for what cannot be analysed."""
    if sys.stdin is None:
        raise languages.Refusal("it is closed")
    name = options.stdin_filename or ""
    language = options.language or next((key for end, key in BY_SUFFIX.items() if name.lower().endswith(end)), None)
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    check_size(len(data), MAX_BYTES)
    text = languages.decode(data, language or "")
    return Piped(text, language or _only_language(text))


def _only_language(text: str) -> str:
    """The same text may cost more in one language than in another, so a likely one is not good enough."""
    if not text.strip():
        raise languages.Refusal("it is empty")
    found = [next((key for key in family if _is_valid(text, key)), None) for family in _FAMILIES]
    fitting = [key for key in found if key]
    if len(fitting) == 1:
        return fitting[0]
    doubt = f"it could be {' or '.join(fitting)}" if fitting else "its language is not clear"
    raise languages.Refusal(f"{doubt}; give --language or --stdin-filename")


def _is_valid(text: str, language: str) -> bool:
    try:
        module = languages.lower(text, language)
    except languages.Refusal:
        return False
    return not any(each.has_syntax_error for each in (module.top_level, *module.functions)) and not module.syntax_errors
