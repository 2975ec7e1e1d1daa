"""What is known of a recursion once it is solved."""

from __future__ import annotations

from dataclasses import dataclass, field

from bigolens.bounds.algebra import ONE, Bound
from bigolens.cost.symbols import Local
from bigolens.cost.values import Value


@dataclass
class Solution:
    rule: str
    calls: Bound
    depth: Bound
    is_proved: bool = True
    mark: Value | None = None
    over_nodes: bool = False
    skips_parent: bool = False
    subtree: Value | None = None
    """For a walk that branches, the one node that it starts from."""
    ranges: dict[Local, Bound] = field(default_factory=dict)
    measure: Bound = ONE
    """For divide and conquer: the size of one call's problem, of the whole problem, and the leaves' exponent."""
    whole: Bound = ONE
    exponent: float = 0
