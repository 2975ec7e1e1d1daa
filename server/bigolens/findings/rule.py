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


DOUBTFUL = -20
"""The weight of a form of waste that seldom matters. It makes information of a finding, unless signs outweigh it."""

ORDINARY = -10
"""The weight of a form that is mostly harmless, and yet a frequent cause of real fixes: the last of the warnings."""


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
    variable: ir.Node | None = None
    """The expression that the remedy is about, where that is not the site's collection."""
    counts_logs: bool = False
    """Whether taking a logarithm off the loop's growth is worth a warning."""
    grows: bool = False
    """Whether the work goes through what the earlier passes have gathered."""
    cost: Bound | None = None
    """What the work costs now, where the rule knows more than the function's bound says."""
    weight: int = 0
    """What this form of the waste adds to its priority, or takes off it."""


class Rule(NamedTuple):
    name: str
    title: str
    docs: str
    steps: Set[str]
    """The operations, loops or recursions that the rule looks at."""
    detect: Callable[[Site], Waste | None]
    across_calls: bool = False
    """Whether it also looks at a method's work on its state, which the calls repeat as a loop would."""
    mends_collection: bool = False
    """Whether one remedy ends all that a function wastes on a collection, in whichever loop."""
