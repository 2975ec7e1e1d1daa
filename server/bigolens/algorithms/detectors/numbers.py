"""The sieve, Euclid's algorithm and exponentiation by squaring."""

from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    TWO,
    Term,
    add,
    linear,
    mentions,
    mentions_any,
    operands,
    parts,
    sides,
    without_modulus,
)


def sieve(facts: Facts, _: File) -> bool:
    marks = (*facts.stores, *facts.puts)
    return any(_crosses_out(mark) for mark in marks if len(mark.loops) > 1) or any(
        _crosses_out_slice(write) for write in facts.writes if write.loop
    )


def gcd(facts: Facts, _: File) -> bool:
    return any(_is_euclid_step(variable, value, updates) for _, updates in facts.updates for variable, value in updates)


def fast_power(facts: Facts, _: File) -> bool:
    return any(
        any(variable in _squared(value) for variable, value in updates) or (body is facts and _squares_result(facts))
        for body, updates in facts.updates
        if any(value[::2] == ("/", TWO) and linear(value[1])[1] == {variable: 1} for variable, value in updates)
    )


def _crosses_out(mark: Event) -> bool:
    """Whether an inner loop marks the multiples of the outer loop's number, in a table or a set."""
    table, index = (mark.target, mark.value) if mark.end else mark.target[1:]
    inner, outer, *_ = mark.loops
    factors = [each for each in outer.derived(list(outer.counters)) if each not in inner.assigned]
    strides = [write.change for write in inner.writes if mentions(index, write.target)]
    is_multiple = any(len(linear(stride)[1]) == 1 and mentions_any(stride, factors) for stride in strides) or (
        index[0] == "*" and mentions_any(index, factors) and mentions_any(index, inner.counters)
    )
    if not is_multiple or table[0] == "at" or mentions(mark.value, mark.target):
        return False
    # A set, or a table of prime factors, is only a sieve if its marks decide what is crossed out.
    is_tested = any(mentions(atom, table) for atom in mark.all_guards)
    return mark.value[0] == "const" or (is_tested and mark.value[0] != "+" and outer.varies(mark.value))


def _crosses_out_slice(write: Event) -> bool:
    starts = [start for each in write.loops[0].counters for start in (("*", each, each), add(each, each))]
    return write.target[0] == "slice" and write.target[2] in starts


def _remainder_of(value: Term) -> tuple[Term, Term] | None:
    """The operands of `a % b`, or of `a - (a / b) * b`."""
    if value[0] == "%":
        return value[1], value[2]
    for term in linear(value)[1] if value[0] == "+" else ():
        for quotient, divisor in sides(term) if term[0] == "*" else ():
            if quotient == ("/", add(value, term), divisor):
                return quotient[1], divisor
    return None


def _is_euclid_step(variable: Term, value: Term, updates: list[tuple[Term, Term]]) -> bool:
    """The remainder replaces one number as the two change places or take turns, or each is taken from the other."""
    if (pair := _remainder_of(value)) and variable in pair and pair[0] != pair[1]:
        dividend, divisor = pair
        return (dividend, divisor) in updates or (divisor, ("%", divisor, dividend)) in updates
    return (
        value[0] == "+"
        and (other := add(variable, value, -1))[0] == "var"
        and (other, add(other, variable, -1)) in updates
    )


def _squared(value: Term) -> list[Term]:
    """What is multiplied by itself, by the operator or by a helper."""
    found = []
    for part in parts(value):
        factors = _factors(part) if part[0] == "*" else operands(part) if part[0] in ("call", "@") else []
        found += [each for each in factors if factors.count(each) > 1 and each[0] != "const"]
        if part[::2] == ("**", TWO):
            found.append(part[1])
    return found


def _factors(product: Term) -> list[Term]:
    product = without_modulus(product)
    return [*_factors(product[1]), *_factors(product[2])] if product[0] == "*" else [product]


def _squares_result(facts: Facts) -> bool:
    """Whether the power for half the exponent is multiplied by itself, or by a second call for the same."""
    halves = facts.derived([call.target for call in facts.recursions])
    values = [each.value for each in (*facts.writes, *facts.results)]
    products = [_factors(part) for value in values for part in parts(value) if part[0] == "*"]
    return any(mentions_any(each, halves) for value in values for each in _squared(value)) or any(
        first.target in factors and second.target in factors
        for first, second in facts.branching
        for factors in products
    )
