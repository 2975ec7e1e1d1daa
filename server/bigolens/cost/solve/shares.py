"""The share of a loop's passes that take each side of a test of its position: `if i < len(xs) // 2`."""

from __future__ import annotations

from bigolens.bounds.exact import Poly
from bigolens.cost.domain.scopes import Carried, Scope
from bigolens.cost.domain.symbols import Meaning, Symbols
from bigolens.cost.domain.values import Value


def total_change(symbols: Symbols, scope: Scope, carried: Carried, passes: Poly) -> Poly | None:
    """The most that all passes add to an amount which takes a fixed step on each side of such a test."""
    choices = symbols.within(carried.next)
    if len(choices) != 1 or carried.next != choices[0].poly or choices[0].fork not in scope.flow.conditions:
        return None
    then, otherwise = ((option - carried.local.poly).constant for option in choices[0].options)
    if then is None or otherwise is None or min(then, otherwise) < 0 or carried.exits:
        return None
    span = _span(symbols, passes)
    share = _share(symbols, scope, scope.flow.conditions[choices[0].fork], span)
    return None if share is None else span.scaled(then * share + otherwise * (1 - share))


def _span(symbols: Symbols, passes: Poly) -> Poly:
    """What a count stands for."""
    for local in symbols.within(passes):
        if passes == local.poly and local.read_in and isinstance(local.ceiling, Poly):
            return _span(symbols, local.ceiling)
    return passes


def _share(symbols: Symbols, scope: Scope, condition: Value, span: Poly) -> float | None:
    if condition.test is None:
        return None
    op, operands = condition.test
    if op == "not":
        opposite = _share(symbols, scope, operands[0], span)
        return None if opposite is None else 1 - opposite
    left, right = operands[0].number, operands[-1].number
    if op != "<" or left is None or right is None:
        return None
    slack = symbols.exactly(right - left)
    moving = [local for local in symbols.within(slack) if local.born >= scope.born]
    if len(moving) != 1 or moving[0].meaning is not Meaning.INDEX or abs(slack.coefficient(moving[0].size)) != 1:
        return None
    direction = slack.coefficient(moving[0].size)
    turning_point = slack.plus(moving[0].poly, -direction).scaled(-direction).varying
    ratio = next((turning_point.terms.get(term, 0) / weight for term, weight in span.varying.terms.items()), 0)
    if not 0 < ratio < 1 or turning_point.plus(span.varying, -ratio).terms:
        return None
    return ratio if direction < 0 else 1 - ratio
