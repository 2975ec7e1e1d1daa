"""Putting likelier bounds, in sizes that the reader can see, in place of those that a run has added up."""

from __future__ import annotations

from collections.abc import Iterable

from bigolens.bounds.algebra import Bound, tidy, total
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.domain.run import Run
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summaries import sharing
from bigolens.cost.summaries.folding import Folding
from bigolens.cost.summaries.visibility import Visibility
from bigolens.cost.summary import Charge

_NO_FIELD = ((), (ELEMENT,), ("key",))


def settle(run: Run, certain: list[Bound]) -> None:
    """`certain` has what each charge costs if every guess is constant. A rule that lowers the time estimates it."""
    summary = run.summary
    visibility = Visibility(run.definitions.overview(summary.function), run.io.names_read)
    folding, totals = Folding(visibility, summary.time_basis == "derived"), {}

    def time_with(charges: Iterable[Charge]) -> Bound | None:
        """None where it is the same."""
        before, summary.charges = summary.charges, list(charges)
        if summary.charges == before:
            return None
        time = folding.without_needless_stand_ins(tidy(total(charge.bound for charge in summary.charges)))
        return None if time == summary.time else time

    if time := time_with(_with_objects_keyed(summary.charges)):
        _lower(run, time, summary.space, Doubt(Reason.SHARED_GUESSES, summary.function.name))
    if time := time_with(map(folding.charge, summary.charges)):
        summary.remainders = folding.remainders
        doubt = Doubt(Reason.FOLDED, folding.remainders[0]) if folding.remainders else Doubt(Reason.LOOSE_LENGTHS)
        _lower(run, time, tidy(folding.space(summary.space, time)), doubt)
    if time := time_with(map(sharing.with_guesses_shared, summary.charges, certain)):
        _lower(run, time, summary.space, Doubt(Reason.SHARED_GUESSES, summary.function.name))
    wholes = sorted({whole for charge in summary.charges for whole in sharing.wholes_in(charge.bound)})
    if time := time_with(map(sharing.with_parts_added_up, summary.charges)):
        _lower(run, time, sharing.added_up(summary.space), Doubt(Reason.PARTS_ADD_UP, visibility.spelled(wholes[0])))
        totals = {whole: f"total size of {visibility.spelled(whole)}" for whole in wholes}
    summary.labels = totals | visibility.labels(summary.time.sizes | summary.space.sizes, summary.charges)


def _with_objects_keyed(charges: list[Charge]) -> list[Charge]:
    """What some callee finds fields in is no list, so a search in it is not a scan."""
    objects = {size.root for charge in charges for size in charge.bound.sizes if size.path[:1] not in _NO_FIELD}
    searched = (charge for charge in charges if sharing.scans_unknown_kind(charge))
    keyed = {id(charge) for charge in searched if charge.operand and charge.operand.name in objects}
    return [sharing.without_last_step(charge) if id(charge) in keyed else charge for charge in charges]


def _lower(run: Run, time: Bound, used: Bound, doubt: Doubt) -> None:
    summary = run.summary
    used = time if run.policy.caps_space(used, time) else used
    run.estimate(doubt, space_too=used != summary.space)
    summary.time, summary.space = time, used
