"""Parts that add up to their whole: the lines of all orders, the groups of a partition, the subtrees of a node."""

from __future__ import annotations

from bigolens.bounds.algebra import Bound, Measure, Size, Term, of, of_terms, total
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summaries.terms import is_from_call, is_rescanned, over, plain_sizes, with_terms, without
from bigolens.cost.summary import Charge, LoopRule, RecursionRule, Step, StepKind


def with_pieces_added_up(charge: Charge) -> Charge:
    """For an estimate, in which a piece has no other ceiling than the whole that it was taken from."""
    steps = [step for step in charge.steps if step.kind is not StepKind.CALL and step.factor.sizes]
    if len(steps) < 2:
        return charge
    shared = steps[0].factor if _walks_subtrees(steps) else total(map(of, _pieces(charge, steps)))
    return with_terms(charge, (over(term, shared) for term in charge.bound.terms))


def _walks_subtrees(steps: list[Step]) -> bool:
    """A loop over some of a structure's nodes, and a walk down from each."""
    loop, roots = steps[0], {size.root for size in steps[0].factor.sizes}
    walks = (step for step in steps[1:] if step.rule == RecursionRule.STRUCTURAL)
    return loop.kind is not StepKind.RECURSION and any(
        {one.root for one in walk.factor.sizes} == roots for walk in walks
    )


def _pieces(charge: Charge, steps: list[Step]) -> set[Size]:
    *around, last = steps
    loop = around[-1]
    pieces: set[Size] = set()
    is_given_piece = last.kind is StepKind.OPERATION or last.function is loop.function
    is_other_each_pass = is_rescanned(charge, loop) is False and charge.operand and charge.operand.kind != "range"
    if is_given_piece and loop.rule == LoopRule.EACH and is_other_each_pass:
        pieces |= last.factor.sizes & loop.factor.sizes
    if any(step.rule == LoopRule.WORKLIST for step in around):
        # What a call gives for each state of a search is that state's neighbours.
        pieces |= set(filter(is_from_call, last.factor.sizes))
    return pieces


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
    return of_terms(without(term, _parts_in(term)) for term in bound.terms)


def _parts_in(term: Term) -> dict[Size, Size]:
    """Each part that is gone through once, with the outermost collection that holds it."""
    sizes, powers = plain_sizes(term), dict(term)
    pairs = ((part, whole) for part in sizes if powers[part] == 1 for whole in reversed(sizes))
    return {part: whole for part, whole in pairs if _is_part_of(part, whole, sizes)}


def _is_part_of(part: Size, whole: Size, sizes: list[Size]) -> bool:
    """Plain rows of an input are not meant: they are a grid, unless they are a graph's."""
    depth = len(whole.path)
    below = part.path[depth:]
    is_below = part.root == whole.root and part.path[:depth] == whole.path and below[:1] in ((ELEMENT,), ("key",))
    if not is_below or part.measure is not Measure.SIZE:
        return False
    if whole.measure is not Measure.SIZE:
        return whole.measure in (Measure.CELLS, Measure.EDGES) and len(below) > 1
    is_in_record = len(below) > 1 and whole._replace(path=(*whole.path, ELEMENT)) not in sizes
    return is_in_record or is_from_call(whole) or _is_looked_up(whole, sizes)


def _is_looked_up(row: Size, sizes: list[Size]) -> bool:
    """Whether it is a row that some other loop picks out of its table, as a node's neighbours are."""
    is_row = row.path[-1:] == (ELEMENT,) and row._replace(path=row.path[:-1]) not in sizes
    return is_row and any(size.root != row.root or ELEMENT not in size.path for size in sizes)
