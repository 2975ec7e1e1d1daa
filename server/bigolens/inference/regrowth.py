"""A bound rewritten to another growth, in the letters that it had: O(n·m + k) made linear is O(n + m + k)."""

from dataclasses import replace

from bigolens.bounds import algebra
from bigolens.bounds.algebra import Bound, Growth, Measure, Size
from bigolens.bounds.notation import Naming, growth_class, growth_name
from bigolens.contracts.stated import parse_bound
from bigolens.report import Complexity

_NO_LETTER = {"n": "the size of the input"}


def with_growth(bound: Complexity, growth: Growth, spare_letters: dict[str, str]) -> Complexity:
    """The terms above the new growth come down to it; if there is none, the leading ones rise.

    `spare_letters` are for a bound that has none of its own.
    """
    letters = bound.variables or dict(list(spare_letters.items())[:1]) or _NO_LETTER
    old = parse_bound(bound.expression)
    if old is None or {size.root for size in old.sizes} != letters.keys():
        old = algebra.total(algebra.of(Size(Measure.NUMBER, letter)) for letter in letters)
    terms = [algebra.of_terms([term]) for term in old.terms]
    moving = [term for term in terms if term.growth > growth or term.growth == old.growth]
    moved = (_grown(size, growth) for term in moving for size in term.sizes)
    new = algebra.total([*moved, *(term for term in terms if term not in moving)])
    naming = Naming([], [], "")
    for size in new.sizes:
        naming = naming.with_letter(size, size.root)
    used = {size.root for size in new.sizes}
    return replace(
        bound,
        expression=naming.expression(new),
        variables={letter: meaning for letter, meaning in letters.items() if letter in used},
        growth=growth_name(growth),
        growth_class=growth_class(growth),
    )


def _grown(size: Size, growth: Growth) -> Bound:
    letter = algebra.of(size)
    if growth.exponential:
        return algebra.exponential(2.0, letter)
    factors = ((letter, growth.degree), (letter.log(), growth.logs))
    return algebra.product(factor**power for factor, power in factors if power)
