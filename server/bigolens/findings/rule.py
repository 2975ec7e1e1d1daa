"""What a rule is, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound

if TYPE_CHECKING:
    from bigolens.findings.fixes.base import Fixes
    from bigolens.findings.fixes.editing import Repair
    from bigolens.findings.sites import Site


class Waste(NamedTuple):
    """Work that a fix takes out of a loop. It reads "`problem`, which costs … `remedy`: that costs `after`"."""

    node: ir.Node
    """The expression that the fix does away with, in the function of the site's last step unless `is_own`."""
    problem: str
    remedy: str
    after: Bound | None
    repair: Callable[[Fixes], Repair | None] | None = None
    is_own: bool = False
    also: Sequence[ir.Node] = ()
    """Other parts of the same function whose cost goes with it."""
    about: str = ""
    """The collection's name, where the site does not give it."""
    counts_logs: bool = False
    """Whether taking a logarithm off the loop's growth is worth a warning."""


class Rule(NamedTuple):
    name: str
    title: str
    docs: str
    steps: Set[str]
    """The operations, loops or recursions that the rule looks at."""
    detect: Callable[[Site], Waste | None]
