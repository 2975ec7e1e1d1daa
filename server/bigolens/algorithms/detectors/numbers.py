"""The sieve, Euclid's algorithm and exponentiation by squaring."""

from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, addends, as_difference, subtract, without_modulus
from bigolens.algorithms.events.conditions import sides, subject
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import any_mentions, is_call, is_half, mentions, mentions_any, parts
from bigolens.algorithms.events.terms import NULL, ONE, ZERO, Call, Const, Item, Product, Remainder, Sum, Term, Top, Var
from bigolens.algorithms.events.trace import CallEvent, End, Event, Loop, Region, Store, Trace, Update
from bigolens.facts import roles


def sieve(trace: Trace, file: File) -> bool:
    """`for i in ...: for j in range(i * i, n, i): marks[j] = False`."""
    inner_marks = (mark for loop in trace.loops if loop.outer for mark in loop.direct(_marks(loop)))
    return (
        any(map(_crosses_out, inner_marks))
        or any(_crosses_out_at_once(event) for event in (*trace.writes, *trace.calls) if event.loop)
        or any(call.loop and call.is_conditional and _crosses_out_by_helper(call, file) for call in trace.calls)
        or any(map(_filters_by_first, trace.bodies))
    )


def gcd(trace: Trace, _: File) -> bool:
    """`a, b = b, a % b`, or the lesser number is taken from the greater, in a loop or by recursion."""
    return any(
        _divides_in_turn(update, body) or _subtracts_in_turn(update, body)
        for body in trace.bodies
        for update in body.updates
    )


def fast_power(trace: Trace, _: File) -> bool:
    """`base *= base; exponent //= 2`, `half = power(base, exponent // 2); half * half`, or `pow(b, e, m)`."""
    if any(map(_is_modular_power, trace.calls)) or any(map(_squares_for_each_bit, trace.loops)):
        return True
    return any(
        any(variable in _squared(value) for variable, value in body.updates)
        or (body is trace and _squares_result(trace))
        for body in trace.bodies
        if any(is_half(value) and addends(value.left) == {variable: 1} for variable, value in body.updates)
    )


def _is_modular_power(call: CallEvent) -> bool:
    return call.name in roles.MODULAR_POWER or (call.name in roles.POWER and len(call.arguments) == 3)


def _marks(region: Region) -> list[Store]:
    """Stores, and what is put into or taken from a set or a list of lists, all in the form of stores."""
    marks = list(region.stores)
    for put in region.puts:
        if _starts_at_square(put):
            marks.append(put.restated(Store, Item(put.target, put.value), ONE))
        elif put.end is End.KEYED:
            marks.append(put.restated(Store, Item(put.target, put.value), ONE, put.end))
        if put.end is End.BACK and type(put.target) is Item:
            marks.append(put.restated(Store, put.target, put.value, put.end))
    marks += [take.restated(Store, take.value, ZERO, take.end) for take in region.takes if type(take.value) is Item]
    return marks + [
        call.restated(Store, Item(call.receiver, call.arguments[0]), ONE)
        for call in region.calls
        if call.name in roles.SET_BIT and call.receiver and len(call.arguments) == 1
    ]


def _starts_at_square(put: Event) -> bool:
    return put.loop is not None and bool(_squared(put.loop.starts.get(put.value, NULL)))


def _marks_multiples(mark: Store, factors: list[Term]) -> bool:
    """Whether the position moves by a factor at a time, or is a factor times a counter."""
    inner, index = mark.loops[0], mark.target.index
    if type(index) is Product and mentions_any(index, factors) and mentions_any(index, inner.counters):
        return True
    strides = [write.change for write in inner.writes if mentions(index, write.target)]
    return any(len(addends(stride)) == 1 and mentions_any(stride, factors) for stride in strides)


def _crosses_out(mark: Store) -> bool:
    """Whether an inner loop marks the multiples of the outer loop's number, in a table or a set."""
    table, value = mark.target.owner, mark.value
    inner, outer, *_ = mark.loops
    factors = [each for each in outer.derived(outer.counters) if each not in inner.assigned]
    if type(table) is Item or not _marks_multiples(mark, factors):
        return False
    # A table of factors or totients is only a sieve if its marks decide what is crossed out.
    if mark.end or mentions(value, mark.target):
        return (
            any(type(atom) is not terms.Less and mentions(atom, table) for atom in inner.guards)
            and type(value) is not terms.Not
        )
    is_factor_noted = any_mentions(mark.all_guards, table) and type(value) is not Sum and outer.varies(value)
    return type(value) is Const or is_factor_noted


def _crosses_out_by_helper(call: CallEvent, file: File) -> bool:
    counters = call.loops[0].counters
    if not call.callee or counters.keys().isdisjoint(call.arguments):
        return False
    helper = file.trace(call.callee)
    factors = [param for param, value in helper.passed(call) if value in counters]
    return any(
        len(mark.loops) == 1 and type(mark.value) is Const and _marks_multiples(mark, factors)
        for mark in _marks(helper)
    )


def _crosses_out_at_once(event: Event) -> bool:
    """A slice from a number's square or double is overwritten, or such a range joins or leaves a set."""
    counters = event.loops[0].counters
    if type(event.target) is terms.Slice:
        first = event.target.lower
    elif is_call(event.target, roles.UPDATE_SET) or type(event.value) in (Sum, terms.BitOr):
        ranges = (part.operands for part in parts(event.value) if is_call(part, roles.RANGE))
        first, _, stride = next((bounds for bounds in ranges if len(bounds) == 3), (NULL, NULL, NULL))
        if stride not in counters:
            return False
    else:
        return False
    return any(first == add(each, each) or each in _squared(first) for each in counters)


def _filters_by_first(body: Region) -> bool:
    """The first number left is kept, and the list is replaced by what it does not divide."""
    return any(
        subject(atom) in (Remainder(put.value, Item(numbers, ZERO)), Remainder(put.value, Top(numbers)))
        for put in body.puts
        for atom in put.guards
        if type(atom) in (terms.Truthy, terms.Unequal) and type(subject(atom)) is Remainder
        for numbers, value in body.updates
        if mentions(value, put.target)
    )


def _as_remainder(value: Term) -> Remainder | None:
    """`a % b`, also from `a - (a / b) * b`."""
    if type(value) is not Sum:
        return value if type(value) is Remainder else None
    for multiple in (each for each in addends(value) if type(each) is Product):
        for quotient, divisor in sides(multiple):
            if quotient == terms.Quotient(dividend := add(value, multiple), divisor):
                return Remainder(dividend, divisor)
    return None


def _divides_in_turn(update: Update, body: Region) -> bool:
    """The remainder replaces one number as the two change places or take turns."""
    remainder = _as_remainder(update.value)
    if not remainder or update.variable not in remainder.operands or remainder.left == remainder.right:
        return False
    dividend, divisor = remainder.operands
    return Update(dividend, divisor) in body.updates or Update(divisor, Remainder(divisor, dividend)) in body.updates


def _subtracts_in_turn(update: Update, body: Region) -> bool:
    """The difference replaces one number, and the other is swapped with it, takes the least, or does the same."""
    variable, value = update
    if is_call(value, roles.ABS) and value.operands:
        value = value.operands[0]
    difference = as_difference(value) if type(value) is Sum and not value.constant else None
    if not difference or variable not in difference or any(type(each) is not Var for each in difference):
        return False
    small, large = difference
    is_swapped = Update(large, small) in body.updates and (
        Update(small, large) in body.updates or (small, large) in body.compared
    )
    takes_least = any(is_call(each, roles.MIN) and set(each.operands) == {small, large} for _, each in body.updates)
    return is_swapped or takes_least or Update(small, subtract(small, large)) in body.updates


def _squared(value: Term) -> list[Term]:
    """What is multiplied by itself, by the operator or by a helper."""
    found = []
    for part in parts(value):
        if type(part) in (Product, Call, terms.MatrixProduct):
            factors = _factors(part) if type(part) is Product else part.operands
            found += [each for each in factors if factors.count(each) > 1 and type(each) is not Const]
        elif type(part) is terms.Power and part.right == terms.TWO:
            found.append(part.left)
    return found


def _factors(product: Term) -> list[Term]:
    product = without_modulus(product)
    return [*_factors(product.left), *_factors(product.right)] if type(product) is Product else [product]


def _squares_result(trace: Trace) -> bool:
    """Whether the power for half the exponent is multiplied by itself, or by a second call for the same."""
    halves = trace.derived(call.target for call in trace.recursions)
    values = [each.value for each in (*trace.writes, *trace.results)]
    products = [_factors(part) for value in values for part in parts(value) if type(part) is Product]
    return any(mentions_any(each, halves) for value in values for each in _squared(value)) or any(
        first.target in factors and second.target in factors
        for first, second in trace.branching
        for factors in products
    )


def _squares_for_each_bit(loop: Loop) -> bool:
    """The exponent's bits are read in place: each round squares, and some rounds also multiply."""
    products = [
        write
        for write in loop.writes
        if type(without_modulus(write.value)) is Product and write.target in _factors(write.value)
    ]
    squares = [write for write in loop.direct(products) if write.target in _squared(write.value)]
    return any(not each.is_conditional for each in squares) and any(
        each.is_conditional and each not in squares for each in products
    )
