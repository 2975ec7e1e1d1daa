"""A labelled piece of code, whichever corpus it comes from."""

from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from bigolens import labels


class BadInput(Exception):
    """Something the user can mend; the message says what."""


def text_of(path: Path) -> str:
    try:
        return labels.text_of(path)
    except labels.LabelsError as error:
        raise BadInput(str(error)) from None


@dataclass(frozen=True, slots=True)
class Row:
    corpus: str
    group: str
    """Rows of one group are near-copies, so a split never separates them."""
    language: str
    code: str
    held_out: bool = False
    function: str | None = None
    """The function that the complexity labels describe; without one, the whole program."""
    position: int | None = None
    """Which of the code's functions that is, where the name alone does not say."""
    label: str | None = None
    """One of the seven classes."""
    time: str | None = None
    space: str | None = None
    """Exact growths, such as `n log n`."""
    stated: str = ""
    algorithms: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    """Algorithms known not to be there. A name in neither set is unlabelled."""
    back_translated: str | None = None
    loop_converted: str | None = None
    origin: str = ""
    """The file and line, for messages."""

    def falls_in(self, share: float, seed: int = 0) -> bool:
        return is_sampled(self.group, share, seed)


def is_sampled(group: str, share: float, seed: int) -> bool:
    """Whether the group belongs to a fixed sample of that share of the groups."""
    return crc32(f"{seed}:{group}".encode()) % 1000 < 1000 * share
