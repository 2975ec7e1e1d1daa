"""Fitting a breakdown to the bounds that are shown, where the model or a label has replaced the rules' estimate."""

from dataclasses import replace

from bigolens import wording
from bigolens.report import Account, Breakdown, Complexity, FunctionReport, Part


def as_shown(breakdown: Breakdown, report: FunctionReport, label: str | None = None) -> Breakdown:
    """`report` has the model's word, and `label` is the class that the user has given the time."""
    time, space, grounds = breakdown.time, breakdown.space, breakdown.grounds
    if label and report.time.basis != "derived" and label != report.time.growth_class:
        letters = {} if label == "constant" else {"n": "the size of the input"}
        time = _set_aside(time, wording.CLASS_BOUNDS[label], letters, "This bound is your label")
    else:
        time = _with_model(time, report.time)
    space = _with_model(space, report.space)
    if time.bound != breakdown.time.bound:
        grounds = [replace(part, count="") for part in grounds if part.place or not part.count]
    return Breakdown(time, space, grounds + _confidences(report, time, space), breakdown.assumptions)


def _with_model(account: Account, shown: Complexity) -> Account:
    if account.bound == wording.bound(shown):
        return account
    return _set_aside(account, wording.bound(shown), shown.variables, "This bound is the model's estimate")


def _set_aside(account: Account, bound: str, letters: dict[str, str], source: str) -> Account:
    """The rules' figures would add up to another bound, so only the parts themselves stay."""
    conclusion = f"{source}, in place of a guess by the rules."
    parts = _without_figures(account.parts)
    if parts:
        conclusion += " These are the parts that the rules found, without their figures."
    return Account(bound, conclusion, parts, letters)


def _without_figures(parts: list[Part]) -> list[Part]:
    """A look-up that costs nothing is there only for its figure."""
    return [
        Part(part.text, part.place, is_guess=part.is_guess, callee=part.callee, parts=_without_figures(part.parts))
        for part in parts
        if part.cost
    ]


def _confidences(report: FunctionReport, time: Account, space: Account) -> list[Part]:
    return [
        Part(f"the model's confidence in {account.bound} {name}", count=f"{shown.confidence:.0%}")
        for name, shown, account in (("time", report.time, time), ("space", report.space, space))
        if shown.confidence is not None and account.bound == wording.bound(shown)
    ]
