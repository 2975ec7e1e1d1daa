"""The stated limits on input, all well above what people write."""

MAX_BYTES = 2_000_000
MAX_NOTEBOOK_BYTES = 200_000_000
"""With its outputs. Its code alone counts against `MAX_BYTES`."""
MAX_DEPTH = 200
"""Levels of statements and expressions inside one another."""
MAX_INDENT_LEVELS = 400
"""Python only: the parser crashes from 511."""
MAX_LITERAL_ITEMS = 1_000
"""A table of constants keeps this many items."""
MAX_CHAIN = 24
"""Longer runs of operators or branches are flattened rather than nested."""


class Refusal(Exception):
    """A file that is not analysed; the message tells its author why."""


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise Refusal(f"the file is larger than the limit of {limit // 1_000_000} MB")
