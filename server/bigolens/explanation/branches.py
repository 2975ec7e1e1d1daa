"""Merging charges into one tree: those that start with the same steps share the branches for them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from bigolens import ir
from bigolens.bounds.algebra import Bound, tidy, total
from bigolens.cost.summary import Charge, Saving, Step, StepKind
from bigolens.facts.syntax import holds

_COPIES = ("concat", "slice")


@dataclass(slots=True, eq=False)
class Branch:
    depth: int
    """The position of its step in each of its charges."""
    charges: list[Charge] = field(default_factory=list)
    guests: list[Branch] = field(default_factory=list)
    """Those that are written in its loop, but whose charges the loop does not multiply."""

    @property
    def step(self) -> Step:
        return self.charges[0].steps[self.depth]

    @property
    def cost(self) -> Bound:
        """Over the whole call of the function, with the branches inside it."""
        return tidy(self.own_cost + total(guest.cost for guest in self.guests))

    @property
    def own_cost(self) -> Bound:
        """Without its guests."""
        return tidy(total(charge.bound for charge in self.charges))

    @property
    def factor(self) -> Bound:
        """The passes of one run of a loop, or the cost of one call or operation."""
        return tidy(total(charge.steps[self.depth].factor for charge in self.charges))

    @property
    def own_charges(self) -> list[Charge]:
        """Those that end here: for a loop, the charge for its passes themselves."""
        return [charge for charge in self.charges if len(charge.steps) == self.depth + 1]

    @property
    def saving(self) -> Saving | None:
        """The argument of the nearest loop or recursion around it that adds its work up to a total."""
        for charge in self.own_charges or self.charges:
            for step in reversed(charge.steps[: self.depth]):
                if step.saving and step.kind is not StepKind.LOOP:
                    return step.saving
        return None

    @property
    def inner(self) -> list[Branch]:
        return branches_of((charge for charge in self.charges if len(charge.steps) > self.depth + 1), self.depth + 1)


def branches_of(charges: Iterable[Charge], depth: int = 0) -> list[Branch]:
    """In the order of the source."""
    found: dict[tuple[ir.Node, str], Branch] = {}
    for charge in charges:
        step = charge.steps[depth]
        is_loop = step.kind in (StepKind.LOOP, StepKind.AMORTISED)
        found.setdefault((step.node, StepKind.LOOP if is_loop else step.text), Branch(depth)).charges.append(charge)
    branches = _without_doubles(list(found.values()))
    return _in_source_order([one for one in branches if not any(_is_piece_of(one, other) for other in branches)])


def nested(branches: list[Branch]) -> list[Branch]:
    """Makes each a guest of the outermost loop among them that it is written in, so the tree nests as the code does."""
    outermost: list[Branch] = []
    for branch in _in_source_order(branches):
        host = next((one for one in outermost if _is_in_loop(branch.step, one.step)), None)
        (host.guests if host else outermost).append(branch)
    return outermost


def _is_in_loop(step: Step, other: Step) -> bool:
    """The head of a loop over a collection is evaluated once, before the loop."""
    loop = other.node
    if step.function is not other.function or not other.repeats or not isinstance(loop, ir.Loop | ir.ForEach):
        return False
    return any(holds(statement, step.node) for statement in loop.body)


def _in_source_order(branches: list[Branch]) -> list[Branch]:
    return sorted(branches, key=lambda one: (one.step.function.module.path, one.step.node.start, -one.step.node.end))


def _is_piece_of(piece: Branch, whole: Branch) -> bool:
    """In `a + b[1:] + c` the outermost copy says it all."""
    inner, outer = piece.step, whole.step
    are_copies = inner.rule in _COPIES and outer.rule in _COPIES and inner.function is outer.function
    return are_copies and is_within(inner.node, outer.node) and piece.cost <= whole.cost


def is_within(inner: ir.Node, outer: ir.Node) -> bool:
    return holds(outer, inner) and not holds(inner, outer)


def _without_doubles(branches: list[Branch]) -> list[Branch]:
    """`items.map(f)` is charged as an operation and as a loop, and `text.append(a, b, c)` as two operations.

    One is enough, if it covers the other.
    """
    operations: dict[ir.Node, Branch] = {}
    doubles = []
    for one in branches:
        if one.step.kind is StepKind.OPERATION:
            first = operations.setdefault(one.step.node, one)
            if first is not one and one.cost <= first.cost:
                doubles.append(one)
    for loop in branches:
        if loop.step.repeats and (operation := operations.get(loop.step.node)):
            if loop.cost <= operation.cost and not loop.inner:
                doubles.append(loop)
            elif operation.cost <= loop.cost:
                doubles.append(operation)
    return [one for one in branches if one not in doubles]
