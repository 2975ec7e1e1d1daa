"""What to call the sizes of a bound that their own names would not explain. Sizes with one label share a letter."""

from __future__ import annotations

from collections import defaultdict

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size, of_terms
from bigolens.cost.summaries.terms import name_of_call
from bigolens.cost.summaries.visibility import Sight, Visibility, named_part
from bigolens.cost.summary import Charge, StepKind, Summary
from bigolens.facts.syntax import excerpt

_LONGEST_SOURCE = 32


def labels_of(summary: Summary, visibility: Visibility, totals: list[Size]) -> dict[Size, str]:
    """`totals` are the collections that stand for all that their items hold."""
    sizes = sorted(summary.time.sizes | summary.space.sizes)
    labels = {size: f"total size of {visibility.spelled(size)}" for size in totals}
    for size in sizes:
        if label := _out_of_sight(size, visibility, summary.charges):
            labels[size] = label
    for thing, parts in _parts_by_thing(sizes, visibility).items():
        if _are_one_thing(parts, summary, labels):
            labels |= dict.fromkeys(parts, f"size of {thing}")
    plain = {size: _by_input(size, visibility) for size in sizes if size.measure in (Measure.SIZE, Measure.EDGES)}
    labels |= {size: label for size, label in plain.items() if label in labels.values()}
    return labels


def _by_input(size: Size, visibility: Visibility) -> str:
    return f"{'edges in' if size.measure is Measure.EDGES else 'size of'} {visibility.spelled(size)}"


def _out_of_sight(size: Size, visibility: Visibility, charges: list[Charge]) -> str | None:
    """Such a size goes by the input that holds it, or by the code that pays for it."""
    sight = visibility.of(size)
    if sight is Sight.VISIBLE:
        return None
    if sight is not Sight.FOREIGN:
        return _by_input(size, visibility)
    steps = [step for charge in charges if size in charge.bound.sizes for step in charge.steps]
    own = [step for step in steps if visibility.function.encloses(step.function)]
    payer = next((step for step in own if size in step.factor.sizes), own[-1] if own else None)
    if payer is None:
        return "what its calls build"
    if payer.kind in (StepKind.CALL, StepKind.RECURSION):
        return f"work in {name_of_call(payer, _LONGEST_SOURCE)}"
    if size.measure is Measure.GUESS and payer.is_guess and not isinstance(payer.node, ir.ForEach):
        return None
    source = excerpt(payer.function.module, payer.subject or payer.node, _LONGEST_SOURCE)
    return f"passes of the loop on {source}" if isinstance(payer.node, ir.Loop) else f"size of {source}"


def _parts_by_thing(sizes: list[Size], visibility: Visibility) -> dict[str, list[Size]]:
    """By the parameter, variable or field that they are reached from. A graph keeps its V and E."""
    things = defaultdict(list)
    for size in sizes:
        if visibility.of(size) is not Sight.FOREIGN and size.measure is not Measure.EDGES:
            things[visibility.spelled(size._replace(path=named_part(size)))].append(size)
    return things


def _are_one_thing(parts: list[Size], summary: Summary, labels: dict[Size, str]) -> bool:
    """`len(G)`, `len(G.nodes())` and what a callee finds in `G` are, where none is a factor of another."""
    is_loose = summary.time_basis != "derived" or any(part in labels or "()" in "".join(part.path) for part in parts)
    terms = (of_terms([term]) for term in summary.time.terms)
    are_factors = any(term.growth.degree > 1 and len(term.sizes.intersection(parts)) > 1 for term in terms)
    return len(parts) > 1 and is_loose and not are_factors
