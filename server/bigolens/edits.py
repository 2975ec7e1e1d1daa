"""What an edit changed in a module that it left in place."""

from dataclasses import dataclass, field

from bigolens import ir

NEW_FUNCTION = "<new function>"
"""Among the names of an edit that added a function."""


@dataclass(slots=True)
class Edit:
    """All that it does not name is as it was, but for its offsets."""

    module: ir.Module
    changed: set[ir.Function | ir.Class | ir.Variable] = field(default_factory=set)
    """The functions and variables that differ or are gone, and the classes that have other members."""
    names: set[str] = field(default_factory=set)
    """Those that may mean something else than before, bare or after a dot."""
    is_local: bool = False
    """Whether it is confined to one function's body, or to comments."""
    changes_imports: bool = False
    readers: set[ir.Module] = field(default_factory=set)
    """The other modules in which those names may, too."""
