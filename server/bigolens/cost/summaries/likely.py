"""Putting likelier bounds, in sizes that the reader can see, in place of those that a run has added up."""

from __future__ import annotations

from collections.abc import Iterable

from bigolens.bounds.algebra import Bound, tidy, total
from bigolens.cost.domain.run import Run
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summaries import parts, sharing
from bigolens.cost.summaries.folding import Folding
from bigolens.cost.summaries.letters import labels_of
from bigolens.cost.summaries.visibility import Visibility
from bigolens.cost.summary import Charge, Summary


def settle(run: Run, certain: list[Bound]) -> None:
    """`certain` has what each charge costs if every guess is constant. A rule that lowers the time estimates it."""
    summary = run.summary
    visibility = Visibility(run.definitions.overview(summary.function), summary.operands)
    folding = Folding(visibility, summary)
    shared = Doubt(Reason.SHARED_GUESSES, summary.function.name)
    if _changes_time(summary, sharing.with_objects_keyed(summary.charges)):
        _lower(run, summary.space, shared)
    if _changes_time(summary, map(folding.charge, summary.charges)):
        doubt = Doubt(Reason.FOLDED, folding.remainders[0]) if folding.remainders else Doubt(Reason.LOOSE_LENGTHS)
        _lower(run, folding.space(summary.space, summary.time), doubt)
    if _changes_time(summary, map(sharing.with_guesses_shared, summary.charges, certain)):
        _lower(run, summary.space, shared)
    if summary.doubt and _changes_time(summary, map(parts.with_pieces_added_up, summary.charges)):
        _lower(run, summary.space, shared)
    wholes = sorted({whole for charge in summary.charges for whole in parts.wholes_in(charge.bound)})
    if _changes_time(summary, map(parts.with_parts_added_up, summary.charges)):
        _lower(run, parts.added_up(summary.space), Doubt(Reason.PARTS_ADD_UP, visibility.spelled(wholes[0])))
    else:
        wholes = []
    if summary.doubt and _changes_time(summary, folding.without_minor_charges(summary.charges)):
        _lower(run, folding.space(summary.space, summary.time), summary.doubt)
    if folding.foreign_to(summary.space, summary.time):
        summary.space, summary.space_basis = folding.space(summary.space, summary.time), "estimated"
        summary.doubt = summary.doubt or Doubt(Reason.INNER_SPACE)
    summary.remainders = folding.remainders
    summary.labels = labels_of(summary, visibility, wholes)


def _changes_time(summary: Summary, charges: Iterable[Charge]) -> bool:
    """Puts the charges in, and their total."""
    charges_before, time_before = summary.charges, summary.time
    summary.charges = list(charges)
    if summary.charges != charges_before:
        summary.time = tidy(total(charge.bound for charge in summary.charges))
    return summary.time != time_before


def _lower(run: Run, used: Bound, doubt: Doubt) -> None:
    summary = run.summary
    used = summary.time if run.policy.caps_space(used, summary.time) else tidy(used)
    run.estimate(doubt, space_too=used != summary.space)
    summary.space = used
