"""What a retraining tells its user: the outcome, what was learned, what was not used, and what to do next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bigolens import wording
from bigolens.wording import counted
from bigolens_training.lessons import FEWEST_LABELS, Lessons

_MOST_LISTED = 5
_ENOUGH_EXAMPLES = 10


@dataclass
class Outcome:
    headline: str
    is_saved: bool = False
    learned: list[str] = field(default_factory=list)
    """A sentence each."""
    taught: list[str] = field(default_factory=list)
    """The algorithms that got a prototype."""
    is_worse: bool = False


def report(outcome: Outcome, lessons: Lessons, in_editor: bool) -> str:
    lines = [outcome.headline, *outcome.learned]
    lines += [f"Not used: {_listed(titles)}. {reason}." for reason, titles in lessons.unused.items()]
    lines += [f"Not used: {problem}." for problem in lessons.problems[:_MOST_LISTED]]
    if (more := len(lessons.problems) - _MOST_LISTED) > 0:
        lines.append(f"Not used: {counted(more, 'more bad row')}.")
    if lessons.out_of_date:
        fate = "Learned from" if outcome.is_saved else "They count with"
        lines.append(
            f"Out of date in the saved files: {_listed(lessons.out_of_date)}. {fate} the code as it was when labelled."
        )
    return "\n".join([*lines, *(f"Next: {step}." for step in _next_steps(outcome, lessons, in_editor))])


def examples_by_name(lessons: Lessons) -> Counter[str]:
    return Counter(name for example in lessons.examples for name in example.present)


def _next_steps(outcome: Outcome, lessons: Lessons, in_editor: bool) -> Iterator[str]:
    counts = examples_by_name(lessons)
    if lessons.readable < FEWEST_LABELS:
        how = "use Label Algorithm or Correct This Estimate" if in_editor else "add rows to the labels file"
        yield f"{how}; bounds in comments do not count"
    elif outcome.is_worse:
        yield "check the labels for mistakes, and add more of each kind"
    elif not outcome.is_saved:
        yield "label code whose bound is an estimate (marked ~), or whose algorithm is missed"
    elif few := [wording.algorithm(name) for name in outcome.taught if counts[name] < _ENOUGH_EXAMPLES]:
        yield f"label about {_ENOUGH_EXAMPLES} examples of {_listed(few)}, and any wrong find as no algorithm"
    else:
        yield "label the answers that are still wrong, and retrain"
    if lessons.out_of_date:
        yield "keep or remove the out-of-date labels with " + (
            "Review Labels" if in_editor else "the editor's Review Labels"
        )


def _listed(titles: Sequence[str]) -> str:
    more = len(titles) - _MOST_LISTED
    return ", ".join(titles[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
