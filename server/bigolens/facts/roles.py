"""What a call does, by its name alone. Each entry of library/roles.toml is an attribute of this module."""

from typing import TYPE_CHECKING

from bigolens.library.tables import read_table

_NAMES = {role: frozenset(names.split()) for role, names in read_table("library/roles.toml").items()}
globals().update(_NAMES)

if TYPE_CHECKING:

    def __getattr__(role: str) -> frozenset[str]: ...


def _union(*roles: str) -> frozenset[str]:
    return frozenset(name for role in roles for name in _NAMES[role])


ANY = _union(*_NAMES)
PUT = _union("PUT_BACK", "PUT_FRONT")
PUT_MANY = _union("EXTEND", "ADD_ALL")
EXTREME = _union("MIN", "MAX")
PURE = EXTREME | _union("ABS", "BEGIN", "END", "FIND")
"""Two calls with the same operands give the same value."""
EACH = _union("FOR_EACH", "MAP", "FILTER", "FIND_FIRST", "FOLD", "QUANTIFIER", "NONE_MATCH")
"""These call back for each item."""
