"""How a branch's cost comes from what is around it. A product is written only where it gives that cost."""

from typing import NamedTuple

from bigolens.bounds.algebra import ONE, Bound, tidy, total
from bigolens.explanation.branches import Branch
from bigolens.explanation.writer import Writer

_MOST_TERMS = 2


class Division(NamedTuple):
    """A divide and conquer, in which the same code costs less in each deeper call."""

    starts: Bound
    """How often the recursion is begun."""
    levels: Bound
    whole: Bound


class Around(NamedTuple):
    """What the loops and recursions around a branch do to it."""

    runs: Bound = ONE
    """How often it is reached in the whole call."""
    division: Division | None = None
    """Where a divide and conquer is the nearest of them."""
    shrinks: bool = False
    """Whether one is among them at all."""

    def repeated(self, runs: Bound) -> "Around":
        return Around(runs, shrinks=self.shrinks)


class Count(NamedTuple):
    text: str
    amount: Bound
    """In the whole call."""
    is_total: bool = False
    """It is less than a product, so the reader is owed an argument."""


class _Product(NamedTuple):
    times: Bound
    unit: str
    each: Bound


def of_repeats(branch: Branch, around: Around, noun: str, writer: Writer) -> Count:
    """The passes of a loop, or the calls of a recursion."""
    most = tidy(around.runs * branch.factor)
    if branch.own_charges:
        amount = tidy(total(charge.bound for charge in branch.own_charges))
    elif most <= branch.own_cost:
        amount = most
    else:
        # A callee's summary, or an estimate, keeps only the costliest charges.
        return Count(f"at most {writer.factor(branch.own_cost)} {noun} in all", branch.own_cost)
    product = _product(branch.factor, amount, around)
    if product is None:
        return Count(f"{writer.factor(amount)} {noun} in all{_not(most, amount, around, writer)}", amount, True)
    if product.times.is_constant:
        return Count(f"{writer.factor(amount)} {noun}" + " over all levels" * bool(around.division), amount)
    factors = f"{writer.factor(product.times)} {product.unit} × {writer.factor(product.each)} {noun}"
    return Count(f"{factors} = {writer.formula(amount)}", amount)


def of_runs(branch: Branch, around: Around, writer: Writer) -> Count:
    """A call or an operation. One that runs once needs no arithmetic."""
    cost = branch.cost
    product = _product(branch.factor, cost, around)
    if product is None and around.runs.sizes:
        most = tidy(around.runs * branch.factor)
        return Count(f"{writer.big_o(cost)} in all{_not(most, cost, around, writer)}", cost, True)
    if product and product.times.sizes:
        return Count(f"{writer.factor(product.times)} {product.unit} × {writer.big_o(product.each)}", cost)
    return Count(f"{writer.big_o(cost)} over all levels" if around.division else "", cost)


def _product(each: Bound, amount: Bound, around: Around) -> _Product | None:
    """A factor of 1 is one that an estimate has folded away, and explains nothing."""
    ways = [_Product(around.runs, "times", each)]
    if division := around.division:
        # The ceiling on `hi - lo` may name more than the first call's problem, which is what the levels share.
        levels = division.starts * division.levels
        ways += [_Product(levels, "levels", each), _Product(division.starts, "times", each)]
        ways += [_Product(levels, "levels", division.whole)] * (each.growth == division.whole.growth)
    return next((way for way in ways if each.sizes and tidy(way.times * way.each) == amount), None)


def _not(product: Bound, actual: Bound, around: Around, writer: Writer) -> str:
    """The product that a reader would expect, if that is more, is short and takes no new letter."""
    is_plain = len(product.terms) <= _MOST_TERMS and writer.has_letters_for(product)
    is_telling = is_plain and not around.shrinks and actual.growth < product.growth
    return f", not {writer.formula(product)}" if is_telling else ""
