"""The sieve, Euclid's algorithm and exponentiation by squaring."""

from dataclasses import replace

from bigolens.algorithms.facts import Event, Facts, Loop, Region
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    NULL,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    is_call,
    linear,
    mentions,
    mentions_any,
    operands,
    parts,
    sides,
    without_modulus,
)


def sieve(facts: Facts, file: File) -> bool:
    return (
        any(_crosses_out(mark) for loop in facts.loops if loop.outer for mark in _marks(loop) if mark.loop is loop)
        or any(_crosses_out_at_once(write) for write in (*facts.writes, *facts.calls) if write.loop)
        or any(call.loop and call.is_conditional and _crosses_out_by_helper(call, file) for call in facts.calls)
        or any(_filters_by_first(updates, body) for body, updates in facts.updates)
    )


def gcd(facts: Facts, _: File) -> bool:
    return any(
        _is_euclid_step(variable, value, updates, body)
        for body, updates in facts.updates
        for variable, value in updates
    )


def fast_power(facts: Facts, _: File) -> bool:
    if any(call.name == "modPow" or (call.name == "pow" and len(call.arguments) == 3) for call in facts.calls):
        return True
    return any(map(_squares_for_each_bit, facts.loops)) or any(
        any(variable in _squared(value) for variable, value in updates) or (body is facts and _squares_result(facts))
        for body, updates in facts.updates
        if any(value[::2] == ("/", TWO) and linear(value[1])[1] == {variable: 1} for variable, value in updates)
    )


def _marks(region: Region) -> list[Event]:
    """Stores, and what is put into or taken from a set, all in the form of stores."""
    keyed = [
        replace(put, target=("at", put.target, put.value), value=ONE, end="" if _starts_at_square(put) else put.end)
        for put in region.puts
        if put.end == "keyed" or _starts_at_square(put)
    ]
    listed = [put for put in region.puts if put.end == "back" and put.target[0] == "at"]
    taken = [replace(take, target=take.value, value=ZERO) for take in region.takes if take.value[0] == "at"]
    bits = [
        replace(call, target=("at", call.receiver, call.arguments[0]), value=ONE)
        for call in region.calls
        if call.name in ("set", "clear", "reset") and call.receiver and len(call.arguments) == 1
    ]
    return [*region.stores, *keyed, *listed, *taken, *bits]


def _starts_at_square(put: Event) -> bool:
    return put.loop is not None and bool(_squared(put.loop.starts.get(put.value, NULL)))


def _marks_multiples(mark: Event, factors: list[Term]) -> bool:
    inner, index = mark.loops[0], mark.target[2]
    strides = [write.change for write in inner.writes if mentions(index, write.target)]
    return any(len(linear(stride)[1]) == 1 and mentions_any(stride, factors) for stride in strides) or (
        index[0] == "*" and mentions_any(index, factors) and mentions_any(index, inner.counters)
    )


def _crosses_out(mark: Event) -> bool:
    """Whether an inner loop marks the multiples of the outer loop's number, in a table or a set."""
    table = mark.target[1]
    inner, outer, *_ = mark.loops
    factors = [each for each in outer.derived(list(outer.counters)) if each not in inner.assigned]
    if table[0] == "at" or not _marks_multiples(mark, factors):
        return False
    # A table of factors or totients is only a sieve if its marks decide what is crossed out.
    if mark.end or mentions(mark.value, mark.target):
        return any(atom[0] != "<" and mentions(atom, table) for atom in inner.guards) and mark.value[0] != "not"
    is_tested = any(mentions(atom, table) for atom in mark.all_guards)
    return mark.value[0] == "const" or (is_tested and mark.value[0] != "+" and outer.varies(mark.value))


def _crosses_out_by_helper(call: Event, file: File) -> bool:
    if not call.callee or call.loops[0].counters.keys().isdisjoint(call.arguments):
        return False
    helper = file.facts(call.callee)
    factors = [param for param, value in helper.passed(call) if value in call.loops[0].counters]
    return any(
        len(mark.loops) == 1 and mark.value[0] == "const" and _marks_multiples(mark, factors) for mark in _marks(helper)
    )


def _crosses_out_at_once(event: Event) -> bool:
    """A slice from a number's square or double is overwritten, or such a range joins or leaves a set."""
    if event.target[0] == "slice":
        first = event.target[2]
    elif is_call(event.target, "update", "difference_update") or event.value[0] in ("+", "|"):
        ranges = [part for part in parts(event.value) if is_call(part, "range") and len(operands(part)) == 3]
        first = ranges[0][3] if ranges and ranges[0][5] in event.loops[0].counters else NULL
    else:
        return False
    return any(first == add(each, each) or each in _squared(first) for each in event.loops[0].counters)


def _filters_by_first(updates: list[tuple[Term, Term]], body: Region) -> bool:
    """The first number left is kept, and the list is replaced by what it does not divide."""
    return any(
        atom[1][0] == "%" and atom[1][1] == put.value and atom[1][2] in (("at", numbers, ZERO), ("end", numbers))
        for put in body.puts
        for atom in put.guards
        if atom[0] in ("true", "!=")
        for numbers, value in updates
        if mentions(value, put.target)
    )


def _remainder_of(value: Term) -> tuple[Term, Term] | None:
    """The operands of `a % b`, or of `a - (a / b) * b`."""
    if value[0] == "%":
        return value[1], value[2]
    for term in linear(value)[1] if value[0] == "+" else ():
        for quotient, divisor in sides(term) if term[0] == "*" else ():
            if quotient == ("/", add(value, term), divisor):
                return quotient[1], divisor
    return None


def _is_euclid_step(variable: Term, value: Term, updates: list[tuple[Term, Term]], body: Region) -> bool:
    """The remainder replaces one number as the two change places or take turns, or each is taken from the other."""
    if (pair := _remainder_of(value)) and variable in pair and pair[0] != pair[1]:
        dividend, divisor = pair
        return (dividend, divisor) in updates or (divisor, ("%", divisor, dividend)) in updates
    if value[0] not in ("+", "call"):
        return False
    difference = value[3] if is_call(value, "abs") else value
    constant, addends = linear(difference)
    if constant or sorted(addends.values()) != [-1, 1] or variable not in addends:
        return False
    small, large = sorted(addends, key=addends.__getitem__)
    is_swapped = {(small, large), (large, small)} <= set(updates) or (
        (large, small) in updates and (small, large) in body.compared
    )
    takes_least = any(is_call(each, "min") and set(operands(each)) == {small, large} for _, each in updates)
    return small[0] == large[0] == "var" and (is_swapped or takes_least or (small, add(small, large, -1)) in updates)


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


def _squares_for_each_bit(loop: Loop) -> bool:
    """The exponent's bits are read in place: each round squares, and some rounds also multiply."""
    products = [
        write
        for write in loop.writes
        if without_modulus(write.value)[0] == "*" and write.target in _factors(write.value)
    ]
    squares = [write for write in products if write.loop is loop and write.target in _squared(write.value)]
    return any(not each.is_conditional for each in squares) and any(
        each.is_conditional and each not in squares for each in products
    )
