"""The part of a library whose behaviour is known exactly: the `exact` section of a language's table."""

import re
from enum import StrEnum, auto
from typing import Any

from bigolens.library.tables import by_name


class Family(StrEnum):
    """Types that behave alike. An interface that text or a lazy sequence may also implement is in none."""

    SCALAR = auto()
    TEXT = auto()
    TUPLE = auto()
    LIST = auto()
    ARRAY = auto()
    SET = auto()
    MAP = auto()
    OTHER = auto()
    """Queues, stacks and builders of text."""
    VIEW = auto()
    """A lazy pass over known collections."""
    CURSOR = auto()


class Member(StrEnum):
    """What a call gives and does. Its subject is the receiver, or a function's first argument."""

    # These only look at their arguments, and change nothing.
    SCALAR = auto()
    TEXT = auto()
    TEXTS = auto()
    RANGE = auto()
    ELEMENT = auto()
    CURSOR = auto()
    PRINT = auto()
    # These may go through an argument or call it, and change nothing.
    FOLDED = auto()
    JOINED = auto()
    CHOSEN = auto()
    """One of the subject's items, or of several arguments."""
    COPY = auto()
    """A new list of the subject's items."""
    MAPPED = auto()
    """A new list of other items."""
    COLLECTED = auto()
    """A new collection of the type that is called."""
    COLLECTS = auto()
    """What its argument, a collector, stands for."""
    VIEW = auto()
    MAPPED_VIEW = auto()
    VALUES = auto()
    PAIRS = auto()
    COUNTED = auto()
    ZIPPED = auto()
    SEARCHES = auto()
    """Reads between two cursors."""
    # These change their subject.
    APPENDS = auto()
    STORES = auto()
    TAKES = auto()
    REWRITES = auto()
    """It may also go through an argument or call it."""


IMMUTABLE = (Family.SCALAR, Family.TEXT, Family.TUPLE)
MUTATORS = (Member.APPENDS, Member.STORES, Member.TAKES, Member.REWRITES)
VIEWS = (Member.VIEW, Member.MAPPED_VIEW, Member.VALUES, Member.PAIRS, Member.COUNTED, Member.ZIPPED)
SPARES_ARGUMENTS = (
    *(Member.SCALAR, Member.TEXT, Member.TEXTS, Member.RANGE, Member.ELEMENT, Member.CURSOR, Member.PRINT),
    *(Member.APPENDS, Member.STORES, Member.TAKES),
)


class Exact:
    def __init__(self, data: dict[str, Any]) -> None:
        self.hooks = re.compile(data["hooks"])
        """The methods that operators and conversions call."""
        self.homes = frozenset(data["homes"].split())
        """The modules that these names come from."""
        self.families = {name: Family(family) for name, family in by_name(data["types"]).items()}
        self.text_type: str = data["types"]["text"].split()[0]
        self.list_type: str = data["types"]["list"].split()[0]
        self.keys = frozenset(data["keys"].split())
        """The types whose values a hash set tells apart exactly as a list does."""
        self.members: dict[tuple[str, str], Member] = {}
        """By family and name. Functions are under `function`; `any` has the methods whose name tells their result."""
        for families, table in data["members"].items():
            for family in families.split("-"):
                self.members |= {(family, name): Member(key) for name, key in by_name(table).items()}
