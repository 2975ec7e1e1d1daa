"""Products that rest on no evidence. Each rule takes factors out of one term, as long as it stays linear."""

from __future__ import annotations

from collections.abc import Iterable

from bigolens.bounds.algebra import ONE, Bound, Exp, Measure, Size, Term, multiply, of, of_terms, term_growth, total
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summary import Charge, LoopRule, Step, StepKind
from bigolens.library import OPERATIONS

_HIGHEST_GUESSED_DEGREE = 2
_NO_FIELD = ((), (ELEMENT,), ("key",))
_TAKE_A_PIECE = ("copy_into", LoopRule.DRAINING)


def with_guesses_shared(charge: Charge, certain: Bound) -> Charge:
    """`certain` is what the charge costs if every guess is constant."""
    return _within_evidence(_with_steps_shared(charge), certain)


def _with_steps_shared(charge: Charge) -> Charge:
    """What no rule bounds goes once through what it reads, together with the guesses around it."""
    steps = [step for step in charge.steps if step.kind is not StepKind.CALL]
    scan = steps[-1] if steps and _scans_unknown_kind(charge) else None
    is_named = any(size.measure is Measure.GUESS for size in charge.bound.sizes)
    if not steps or not (scan or is_named or any(step.is_guess for step in steps)):
        return charge
    is_rescanned = charge.operand is not None and bool(charge.operand.same_in)
    bound = of_terms(_shared(term, steps, scan, is_rescanned) for term in charge.bound.terms)
    gone = sorted(charge.bound.sizes - bound.sizes)
    factors = (of_terms(_without(term, gone) for term in step.factor.terms) for step in charge.steps)
    return charge._replace(bound=bound, steps=tuple(map(Step.with_factor, charge.steps, factors)))


def _shared(term: Term, steps: list[Step], scan: Step | None, is_rescanned: bool) -> Term:
    guesses = [step for step in steps if step.is_guess]
    if guesses:
        term = _under_guess(term, steps[steps.index(guesses[0]) :])
    # A size that stands for a guess counts where it is the outermost loop's, and is no factor of another's.
    is_counted = steps[0].factor.growth.degree <= 1 and (is_rescanned or not steps[0].counts_states)
    outermost = steps[0].factor.sizes if is_counted else frozenset()
    term = _without(term, (size for size in _sizes(term) if size.measure is Measure.GUESS and size not in outermost))
    if scan is not None and all(ELEMENT in size.path for size in scan.factor.sizes):
        # A row that is searched by key is as likely a set or map.
        term = _over(term, scan.factor)
    for step in reversed([*guesses, scan] if scan else guesses):
        if term_growth(term).degree > _HIGHEST_GUESSED_DEGREE:
            term = _over(term, step.factor)
    return term


def _within_evidence(charge: Charge, certain: Bound) -> Charge:
    """Guesses also feed the lengths and counts in a bound, and may raise it by no more than its loops could."""
    growth, levels = (
        charge.bound.growth,
        sum(step.kind is not StepKind.CALL and bool(step.factor.sizes) for step in charge.steps),
    )
    if growth.exponential or growth.degree <= max(certain.growth.degree, min(levels, _HIGHEST_GUESSED_DEGREE)):
        return charge
    kept = certain.substitute(dict.fromkeys(certain.sizes - charge.bound.sizes, ONE).get)
    steps = (
        step.with_factor(_once_through(step.factor)) if step.factor.growth.degree > 1 else step for step in charge.steps
    )
    return charge._replace(bound=kept + _once_through(charge.bound), steps=tuple(steps))


def _once_through(bound: Bound) -> Bound:
    return total(map(of, bound.sizes))


def _under_guess(term: Term, steps: list[Step]) -> Term:
    """`steps` start with the outermost guess."""
    guess, *inside = steps
    term = _if_linear(frozenset(factor for factor in term if not isinstance(factor[0], Exp)), term)
    for step in inside:
        if step.is_guess or step.rule in _TAKE_A_PIECE:
            term = _over(term, step.factor)
    read = {size for step in inside for size in step.factor.sizes if _is_read_anew(size)}
    # A reader's methods cost what they consume, in all their calls together.
    called = (step for step in inside if not guess.function.encloses(step.function))
    read |= {size for step in called for size in step.factor.sizes if size.path}
    return _without(term, sorted(read - guess.factor.sizes))


def wholes_in(bound: Bound) -> set[Size]:
    """The collections whose size it multiplies by that of their parts."""
    return {whole for term in bound.terms for whole in _parts_in(term).values()}


def with_parts_added_up(charge: Charge) -> Charge:
    """The parts of a collection's records add up to its whole size."""
    if not wholes_in(charge.bound):
        return charge
    steps = tuple(step.with_factor(added_up(step.factor)) for step in charge.steps)
    return charge._replace(bound=added_up(charge.bound), steps=steps)


def added_up(bound: Bound) -> Bound:
    return of_terms(_without(term, _parts_in(term)) for term in bound.terms)


def _parts_in(term: Term) -> dict[Size, Size]:
    """Each part that is gone through once, with the outermost collection that holds it."""
    sizes, powers = _sizes(term), dict(term)
    pairs = ((part, whole) for part in sizes if powers[part] == 1 for whole in reversed(sizes))
    return {part: whole for part, whole in pairs if _is_part_of(part, whole, sizes)}


def _is_part_of(part: Size, whole: Size, sizes: list[Size]) -> bool:
    """Plain rows of an input are not meant: they are a grid, unless they are a graph's."""
    depth = len(whole.path)
    below = part.path[depth:]
    if part.root != whole.root or part.path[:depth] != whole.path or part.measure is not Measure.SIZE:
        return False
    if not below or below[0] not in (ELEMENT, "key"):
        return False
    if whole.measure is not Measure.SIZE:
        return whole.measure in (Measure.CELLS, Measure.EDGES) and len(below) > 1
    is_in_record = len(below) > 1 and whole._replace(path=(*whole.path, ELEMENT)) not in sizes
    return is_in_record or _is_from_call(whole)


def _is_read_anew(size: Size) -> bool:
    """Whether it measures an element or a call's result, which may be another in each pass."""
    return ELEMENT in size.path or _is_from_call(size)


def _is_from_call(size: Size) -> bool:
    return any(part.endswith(")") for part in (size.root, *size.path))


def with_objects_keyed(charges: list[Charge]) -> list[Charge]:
    """What some callee finds fields in is no list, so a search in it is not a scan."""
    objects = {size.root for charge in charges for size in charge.bound.sizes if size.path[:1] not in _NO_FIELD}
    return [
        _without_last_step(charge)
        if charge.operand and charge.operand.name in objects and _scans_unknown_kind(charge)
        else charge
        for charge in charges
    ]


def _without_last_step(charge: Charge) -> Charge:
    *around, last = charge.steps
    bound = of_terms(_over(term, last.factor) for term in charge.bound.terms)
    return charge if bound == charge.bound else Charge(bound, (*around, last.with_factor(ONE)))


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
