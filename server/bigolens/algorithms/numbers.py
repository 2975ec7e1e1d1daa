"""The sieve, Euclid's algorithm and exponentiation by squaring."""

from bigolens.algorithms.facts import Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import TWO, Term, add, linear, mentions, mentions_any, parts


def sieve(facts: Facts, _: File) -> bool:
    for store in facts.writes:
        loop = store.loop
        if not loop or store.target[0] not in ("at", "slice"):
            continue
        if store.target[0] == "slice":
            start = store.target[2]
            if any(start in (("*", each, each), add(each, each)) for each in loop.counters):
                return True
        elif loop.outer and not mentions(store.value, store.target):
            index, outer = store.target[2], list(loop.outer.assigned)
            factors = [
                factor for factor in loop.outer.derived(list(loop.outer.counters)) if factor not in loop.assigned
            ]
            strides = [add(write.value, write.target, -1) for write in loop.writes if mentions(index, write.target)]
            is_multiple = any(len(linear(stride)[1]) == 1 and mentions_any(stride, factors) for stride in strides) or (
                index[0] == "*" and mentions_any(index, factors) and mentions_any(index, list(loop.counters))
            )
            if is_multiple and (
                store.value[0] == "const"
                or (
                    mentions_any(store.value, outer)
                    and store.value[0] != "+"
                    and any(mentions(atom, store.target[1]) for atom in (*loop.guards, *store.guards))
                )
            ):
                return True
    return False


def _remainder_of(value: Term) -> tuple[Term, Term] | None:
    """The operands of `a % b`, or of `a - (a / b) * b`."""
    if value[0] == "%":
        return value[1], value[2]
    for term, coefficient in linear(value)[1].items():
        if coefficient == -1 and term[0] == "*":
            for quotient, divisor in (term[1:], term[:0:-1]):
                if quotient[0] == "/" and quotient[2] == divisor and add(value, term) == quotient[1]:
                    return quotient[1], divisor
    return None


def gcd(facts: Facts, _: File) -> bool:
    for _body, updates in facts.updates:
        changed = {variable for variable, value in updates if variable != value}
        for variable, value in updates:
            if (pair := _remainder_of(value)) and variable in pair and set(pair) <= changed and pair[0] != pair[1]:
                dividend, divisor = pair
                if (
                    (dividend, divisor) in updates
                    or (divisor, ("%", divisor, dividend)) in updates
                    or (variable == dividend and (divisor, dividend) in updates)
                ):
                    return True
            other = add(variable, value, -1)
            if other[0] == "var" and value[0] == "+" and (other, add(other, variable, -1)) in updates:
                return True
    return False


def _squares(terms: list[Term]) -> list[Term]:
    """What is multiplied by itself, by the operator or by a helper."""
    found = []
    for part in (part for term in terms for part in parts(term)):
        if part[0] == "*":
            factors = [part]
            for factor in factors:
                factors += factor[1:] if factor[0] == "*" else factor[1:2] if factor[0] == "%" else ()
            found += [factor for factor in factors if factors.count(factor) > 1]
        elif part[0] == "@" and part[1] == part[2] or part[0] == "**" and part[2] == TWO:
            found.append(part[1])
        elif part[0] == "call":
            found += [each for each in part[3:] if part[3:].count(each) > 1 and each[0] != "const"]
    return found


def _is_halved(variable: Term, value: Term) -> bool:
    return value[0] == "/" and value[2] == TWO and linear(value[1])[1] == {variable: 1}


def fast_power(facts: Facts, _: File) -> bool:
    for body, updates in facts.updates:
        if any(_is_halved(*update) for update in updates):
            if any(variable in _squares([value]) for variable, value in updates):
                return True
            if body is facts:
                halves = facts.derived([call.target for call in facts.recursions])
                values = [event.value for event in (*facts.writes, *facts.results)]
                if any(mentions_any(square, halves) for square in _squares(values)):
                    return True
                if any(
                    part[0] == "*" and mentions(part, first.target) and mentions(part, second.target)
                    for first, second in facts.branching
                    for value in values
                    for part in parts(value)
                ):
                    return True
    return False
