"""What a loop means in a whole program: test cases, lines of input, or a stand-in for the input's limit."""

from __future__ import annotations

from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import Bound, Size, Term, multiply, of, of_terms, without_guesses
from bigolens.bounds.exact import UNITY, symbol
from bigolens.cost.progress import Count, Progress, as_poly, divide
from bigolens.cost.state import Batch, Run, Scope
from bigolens.cost.summary import Step
from bigolens.cost.trips import by_division
from bigolens.cost.values import NUMBER, SIZE

LIMIT = Size("guess", "the limit of the input")
_STANDS_FOR_LIMIT = 10_000
"""A program that reads input and counts this far is running up to the limit of that input."""
_STANDS_FOR_VALUES = 99
"""A table this long that the input's numbers index has a place for each value that they may take."""
_STANDS_FOR_BITS = 28
"""As many bits or halvings as this, which is more than an alphabet has letters, span any number in the input."""


class Traffic(NamedTuple):
    """How much a program had read and printed when a loop began."""

    reads: int
    names: int
    prints: int


def traffic(run: Run) -> Traffic:
    return Traffic(run.reads, len(run.names_read), run.prints)


def reinterpreted(run: Run, scope: Scope, count: Count, before: Traffic) -> Count:
    trips = as_poly(count.trips)
    fixed = trips.constant or 0
    is_by_bits = _STANDS_FOR_BITS <= fixed < _STANDS_FOR_LIMIT and (
        scope.shifts_by_position or by_division(Progress(run, scope)) is not None
    )
    if is_by_bits or (count.rule == "halving" and range_searched(count.reach)):
        return Count("limit", of(LIMIT).log())
    spans_values = fixed >= _STANDS_FOR_VALUES and any(one.base in run.indexed_by_input for one, _ in scope.lookups)
    if fixed >= _STANDS_FOR_LIMIT or spans_values:
        return Count("limit", divide(symbol(LIMIT), count.stride))
    is_outermost = scope.parent is not None and scope.parent.parent is None
    if not is_outermost or before.reads > 1 or count.rule not in ("each", "counted", "guess"):
        return count
    is_fed = run.reads > before.reads or _is_line(scope)
    if is_fed and run.prints > before.prints and not _remembers(scope):
        if _is_line(scope):
            run.estimate("each line of the input is taken to be a test case", space_too=False)
        return Count("cases", UNITY)
    sizes = run.symbols.bound(trips).sizes
    if is_fed and before.reads == 1 and len(sizes) == 1 and not min(sizes).path:
        run.batches.append(Batch(scope.node, min(sizes), frozenset(run.names_read[before.names :])))
    return count


def range_searched(width: float) -> Bound | None:
    """What a fixed range that is halved stands for."""
    return of(LIMIT) if width >= _STANDS_FOR_LIMIT else None


def _remembers(scope: Scope) -> bool:
    """Whether passes build on one another, as test cases do not."""
    consulted = {collection.base for collection, _ in scope.lookups}
    return any(
        (one.next - one.local.poly).constant is None
        if one.measure == NUMBER
        else one.subject in consulted and not any(write.removes for write in scope.writes.get(one.subject, ()))
        for one in scope.carried.values()
        if one.local.exact is None
    )


def _is_line(scope: Scope) -> bool:
    """Whether a loop goes through the lines of the input itself."""
    lines = scope.variable and scope.variable.parent
    return lines is not None and lines.is_stream


def pooled(run: Run, bound: Bound, steps: tuple[Step, ...]) -> tuple[Bound, tuple[Step, ...]]:
    """Work on each of a batch of cases or lines adds up to the same work on all of them together."""
    for batch in run.batches:
        together = of_terms(_pooled_term(term, batch, {step.node for step in steps}) for term in bound.terms)
        if together != bound:
            bound = together
            steps = tuple(
                step._replace(kind="amortised", rule="guess") if step.factor == of(batch.passes) else step
                for step in steps
            )
    return bound, steps


def _pooled_term(term: Term, batch: Batch, around: set[ir.Node]) -> Term:
    is_part = any(
        isinstance(atom, Size)
        and power >= 1
        and atom != batch.passes
        and atom.root in batch.names
        and (atom.measure == SIZE or batch.loop in around)
        for atom, power in term
    )
    return multiply(term, frozenset({(batch.passes, -1)})) if is_part and dict(term).get(batch.passes, 0) >= 1 else term


def note_judgements(run: Run, unpooled: Bound) -> None:
    """A reading of the program that the code does not settle makes an estimate of the bound that it decides."""
    time = run.summary.time
    if unpooled.growth > time.growth:
        run.estimate("the sizes of the cases or lines that are read are taken to add up to one size", space_too=False)
    if LIMIT in time.sizes and without_guesses(time).growth < time.growth:
        run.estimate("a loop runs up to a constant, which may stand for the limit of the input")
