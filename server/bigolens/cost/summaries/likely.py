"""Putting likelier bounds, in sizes that the reader can see, in place of those that a run has added up."""

from __future__ import annotations

from collections.abc import Iterable

from bigolens.bounds.algebra import Bound, tidy, total
from bigolens.cost.domain.run import Run
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summaries import sharing
from bigolens.cost.summaries.folding import Folding
from bigolens.cost.summaries.visibility import Visibility
from bigolens.cost.summary import Charge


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

    if time := time_with(map(folding.charge, summary.charges)):
        summary.remainders = list(dict.fromkeys(folding.callees.values()))
        _lower(run, time, tidy(folding.space(summary.space, time)), Doubt(Reason.FOLDED, summary.remainders[0]))
    if time := time_with(map(sharing.with_guesses_shared, summary.charges, certain)):
        _lower(run, time, summary.space, Doubt(Reason.SHARED_GUESSES, summary.function.name))
    wholes = sorted({whole for charge in summary.charges for whole in sharing.wholes_in(charge.bound)})
    if time := time_with(map(sharing.with_parts_added_up, summary.charges)):
        _lower(run, time, sharing.added_up(summary.space), Doubt(Reason.PARTS_ADD_UP, visibility.spelled(wholes[0])))
        totals = {whole: f"total size of {visibility.spelled(whole)}" for whole in wholes}
    summary.labels = totals | visibility.labels(summary.time.sizes | summary.space.sizes, summary.charges)


def _lower(run: Run, time: Bound, used: Bound, doubt: Doubt) -> None:
    summary = run.summary
    used = time if run.policy.caps_space(used, time) else used
    run.estimate(doubt, space_too=used != summary.space)
    summary.time, summary.space = time, used
