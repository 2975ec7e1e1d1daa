"""The sorts of value that can be made."""

from enum import StrEnum, auto
from typing import NamedTuple


class Form(StrEnum):
    INTEGER = auto()
    REAL = auto()
    TRUTH = auto()
    CHARACTER = auto()
    TEXT = auto()
    LIST = auto()
    ADJACENCY = auto()
    """For each vertex, a row of others. It is a map where a key comes before the row in `parts`."""
    TUPLE = auto()
    SET = auto()
    MAP = auto()
    RECORD = auto()
    NODES = auto()
    """A linked list or a tree: records with fields that link them."""
    LINK = auto()
    LINKS = auto()
    FUNCTION = auto()


class Kind(NamedTuple):
    form: Form
    parts: tuple["Kind", ...] = ()
    """The item, the key and the value, or one for each field."""
    name: str = ""
    """The type as written, which tells a `deque` from a `list`. A record named `dict` is subscripted."""
    fields: tuple[str, ...] = ()
    width: int = 0
    """The length of a row whose length does not grow."""

    def within(self) -> list["Kind"]:
        """This kind, and those inside it at any depth."""
        return [self, *(kind for part in self.parts for kind in part.within())]


class Parameter(NamedTuple):
    name: str
    kind: Kind
    role: str = "argument"
    """`argument`, `spread` for a variadic one, or `receiver` for one of the constructor's."""


Signature = tuple[Parameter, ...]
INTEGER, REAL, TEXT = Kind(Form.INTEGER), Kind(Form.REAL), Kind(Form.TEXT)
BIT = Kind(Form.INTEGER, name="bit")
"""An integer that the code tests for zero. Others are positive where they can be, as most problems state."""
LINK, LINKS = Kind(Form.LINK), Kind(Form.LINKS)
NUMBERS = (Form.INTEGER, Form.REAL)
SIZED = (Form.TEXT, Form.LIST, Form.ADJACENCY, Form.SET, Form.MAP, Form.NODES)


def list_of(item: Kind, width: int = 0, name: str = "") -> Kind:
    return Kind(Form.LIST, (item,), name, width=width)
