"""Products that rest on no evidence. Each rule takes factors out of one term, as long as it stays linear."""

from __future__ import annotations

from collections.abc import Iterable

from bigolens.bounds.algebra import Bound, Exp, Measure, Size, Term, multiply, of_terms, term_growth
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.library import OPERATIONS

_HIGHEST_GUESSED_DEGREE = 2


def with_guesses_shared(charge: Charge) -> Charge:
    """What no rule bounds goes once through what it reads, together with the guesses around it."""
    steps = [step for step in charge.steps if step.kind is not StepKind.CALL]
    scan = steps[-1] if steps and _scans_unknown_kind(charge) else None
    is_named = any(size.measure is Measure.GUESS for size in charge.bound.sizes)
    if not steps or not (scan or is_named or any(step.is_guess for step in steps)):
        return charge
    return charge._replace(bound=of_terms(_shared(term, steps, scan) for term in charge.bound.terms))


def _shared(term: Term, steps: list[Step], scan: Step | None) -> Term:
    guesses = [step for step in steps if step.is_guess]
    if guesses:
        term = _under_guess(term, steps[steps.index(guesses[0]) :])
    # A size that stands for a guess counts where it is the outermost loop's, and is no factor of another's.
    outermost = steps[0].factor.sizes if steps[0].factor.growth.degree <= 1 else frozenset()
    term = _without(term, (size for size in _sizes(term) if size.measure is Measure.GUESS and size not in outermost))
    if scan is not None and all(ELEMENT in size.path for size in scan.factor.sizes):
        # A row that is searched by key is as likely a set or map.
        term = _over(term, scan.factor)
    for step in reversed([*guesses, scan] if scan else guesses):
        if term_growth(term).degree > _HIGHEST_GUESSED_DEGREE:
            term = _over(term, step.factor)
    return term


def _under_guess(term: Term, steps: list[Step]) -> Term:
    """`steps` start with the outermost guess."""
    guess, *inside = steps
    term = _if_linear(frozenset(factor for factor in term if not isinstance(factor[0], Exp)), term)
    for step in inside:
        if step.is_guess:
            term = _over(term, step.factor)
    read = {size for step in inside for size in step.factor.sizes if _is_read_anew(size)}
    return _without(term, sorted(read - guess.factor.sizes))


def _is_read_anew(size: Size) -> bool:
    """Whether it measures an element or a call's result, which may be another in each pass."""
    return ELEMENT in size.path or _is_from_call(size)


def _is_from_call(size: Size) -> bool:
    return any(part.endswith(")") for part in (size.root, *size.path))


def _scans_unknown_kind(charge: Charge) -> bool:
    operation = OPERATIONS.get(charge.steps[-1].rule)
    is_unknown = charge.operand is not None and charge.operand.kind is None
    return is_unknown and operation is not None and operation.depends_on_kind


def _sizes(term: Term) -> list[Size]:
    """Those that stand as plain factors."""
    return sorted(atom for atom, _ in term if isinstance(atom, Size))


def _without(term: Term, sizes: Iterable[Size]) -> Term:
    """Their logarithms stay: sorting each piece is still a sort."""
    for size in sizes:
        term = _if_linear(frozenset(factor for factor in term if factor[0] != size), term)
    return term


def _over(term: Term, factor: Bound) -> Term:
    """The term divided by the largest part of the factor that it holds."""
    powers = dict(term)
    for part in reversed(factor.ordered_terms):
        if part and all(powers.get(atom, 0) >= power > 0 for atom, power in part):
            return _if_linear(multiply(term, frozenset((atom, -power) for atom, power in part)), term)
    return term


def _if_linear(smaller: Term, otherwise: Term) -> Term:
    growth = term_growth(smaller)
    return smaller if growth.degree >= 1 or growth.exponential else otherwise
