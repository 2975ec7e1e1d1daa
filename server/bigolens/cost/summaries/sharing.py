"""Guesses are shared, not multiplied: what no rule bounds goes once through what it reads."""

from __future__ import annotations

from bigolens.bounds.algebra import ONE, Bound, Exp, Measure, Size, Term, of_terms, term_growth
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summaries import terms
from bigolens.cost.summary import Charge, LoopRule, Step, StepKind
from bigolens.library import OPERATIONS

_HIGHEST_GUESSED_DEGREE = 2
_NO_FIELD = ((), (ELEMENT,), ("key",))
_TAKE_A_PIECE = ("copy_into", LoopRule.DRAINING)


def with_objects_keyed(charges: list[Charge]) -> list[Charge]:
    """What some callee finds fields in is no list, so a search in it is not a scan."""
    objects = {size.root for charge in charges for size in charge.bound.sizes if size.path[:1] not in _NO_FIELD}

    def keyed(charge: Charge) -> Charge:
        if not (charge.operand and charge.operand.name in objects and _scans_unknown_kind(charge)):
            return charge
        *around, search = charge.steps
        bound = of_terms(terms.over(term, search.factor) for term in charge.bound.terms)
        return charge if bound == charge.bound else Charge(bound, (*around, search.with_factor(ONE)))

    return list(map(keyed, charges))


def with_guesses_shared(charge: Charge, certain: Bound) -> Charge:
    """`certain` is what the charge costs if every guess is constant."""
    steps = [step for step in charge.steps if step.kind is not StepKind.CALL]
    is_named = any(size.measure is Measure.GUESS for size in charge.bound.sizes)
    if steps and (is_named or _scans_unknown_kind(charge) or any(step.is_guess for step in steps)):
        charge = terms.with_terms(charge, (_shared(term, steps, charge) for term in charge.bound.terms))
    return _within_evidence(charge, certain)


def _shared(term: Term, steps: list[Step], charge: Charge) -> Term:
    guesses = [step for step in steps if step.is_guess]
    if guesses:
        term = _under_guess(term, steps[steps.index(guesses[0]) :])
        if not steps[-1].is_guess and terms.is_rescanned(charge, guesses[0]) is False:
            term = terms.over(term, guesses[0].factor)
    term = terms.without(term, _named_guesses(term, steps[0], charge))
    scans = steps[-1:] if _scans_unknown_kind(charge) else []
    for scan in scans:
        if all(ELEMENT in size.path for size in scan.factor.sizes):
            # A row that is searched by key is as likely a set or map.
            term = terms.over(term, scan.factor)
    for step in reversed(guesses + scans):
        if term_growth(term).degree > _HIGHEST_GUESSED_DEGREE:
            term = terms.over(term, step.factor)
    return term


def _named_guesses(term: Term, outermost: Step, charge: Charge) -> list[Size]:
    """A size that stands for a guess counts where it is the outermost loop's, and is no factor of another's."""
    repeats_work = terms.is_rescanned(charge, outermost) or not outermost.counts_states
    counted = outermost.factor.sizes if outermost.factor.growth.degree <= 1 and repeats_work else frozenset()
    return [size for size in terms.plain_sizes(term) if size.measure is Measure.GUESS and size not in counted]


def _under_guess(term: Term, steps: list[Step]) -> Term:
    """`steps` start with the outermost guess."""
    guess, *inside = steps
    term = terms.if_linear(_without_powers(term), term)
    for step in inside:
        if step.is_guess or step.rule in _TAKE_A_PIECE:
            term = terms.over(term, step.factor)
    read = {size for step in inside for size in step.factor.sizes if _is_read_anew(size)}
    # A reader's methods cost what they consume, in all their calls together.
    called = (step for step in inside if not guess.function.encloses(step.function))
    read |= {size for step in called for size in step.factor.sizes if size.path}
    return terms.without(term, sorted(read - guess.factor.sizes))


def _within_evidence(charge: Charge, certain: Bound) -> Charge:
    """Guesses also feed the lengths and counts in a bound, and may raise it by no more than its loops could."""
    growth = charge.bound.growth
    levels = sum(step.kind is not StepKind.CALL and bool(step.factor.sizes) for step in charge.steps)
    if growth.exponential:
        return charge if certain.growth.exponential else _unless_only_copied(charge)
    if growth.degree <= max(certain.growth.degree, min(levels, _HIGHEST_GUESSED_DEGREE)):
        return charge
    kept = certain.substitute(dict.fromkeys(certain.sizes - charge.bound.sizes, ONE).get)
    factors = (terms.once_through(one.factor) if one.factor.growth.degree > 1 else one.factor for one in charge.steps)
    steps = tuple(map(Step.with_factor, charge.steps, factors))
    return charge._replace(bound=kept + terms.once_through(charge.bound), steps=steps)


def _unless_only_copied(charge: Charge) -> Charge:
    """A guess that a value doubles needs a loop or recursion over it. Text that is cut and joined only seems to."""
    passes = (step for step in charge.steps if step.kind not in (StepKind.CALL, StepKind.OPERATION))
    if any(step.factor.growth.exponential for step in passes):
        return charge
    steps = tuple(step.with_factor(of_terms(map(_without_powers, step.factor.terms))) for step in charge.steps)
    return charge._replace(bound=of_terms(map(_without_powers, charge.bound.terms)), steps=steps)


def _without_powers(term: Term) -> Term:
    return frozenset(factor for factor in term if not isinstance(factor[0], Exp))


def _is_read_anew(size: Size) -> bool:
    """Whether it measures an element or a call's result, which may be another in each pass."""
    return ELEMENT in size.path or terms.is_from_call(size)


def _scans_unknown_kind(charge: Charge) -> bool:
    operation = OPERATIONS.get(charge.steps[-1].rule)
    is_unknown = charge.operand is not None and charge.operand.kind is None
    return is_unknown and operation is not None and operation.depends_on_kind
