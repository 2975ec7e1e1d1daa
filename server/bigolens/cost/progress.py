"""How often something can repeat: find the amounts that conditions bound, and how each path moves them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Exp, Log, Size, minimum, sizes_of, total
from bigolens.bounds.exact import UNITY, Poly, from_bound
from bigolens.cost.state import Carried, Guard, Run, Scope
from bigolens.cost.values import EXTENT, NUMBER, SIZE, Value
from bigolens.facts.syntax import last_name
from bigolens.library import COLLECTIONS, HASHED


class Move(NamedTuple):
    """`rule` is `same`, `ends`, `counted` (by `amount`), `shrinks` or `grows` (by `ratio`), `root`, `bits`,
    `euclid`, or `other` where it may rise."""

    rule: str
    amount: Poly = UNITY
    ratio: float = 0.5

    @property
    def advances(self) -> bool:
        return self.rule not in ("same", "other")


class Count(NamedTuple):
    """How many passes, by which rule, and the amounts on entry that each pass uses up."""

    rule: str
    trips: Poly | Bound
    slacks: Sequence[Poly] = ()
    mark: Value | None = None
    reach: float = 0
    """For a logarithmic count, the constant that it is the logarithm of."""
    stride: Poly = UNITY


SAME, OTHER = Move("same"), Move("other")


class Progress:
    def __init__(self, run: Run, scope: Scope, position: Carried | None = None) -> None:
        """`position` is the count of a `for` loop's passes, which its exits may test."""
        self.symbols = run.symbols
        self.scope = scope
        self.carried: dict[Size, Carried] = {
            one.local.size: one for one in scope.carried.values() if one.local.exact is None
        }
        if position is not None:
            position.next = position.local.poly + UNITY
            self.carried[position.local.size] = position
        self.never_zero = [guard.slack for guard in scope.guards if guard.is_equality and guard.strength == "must"][:4]

    def heads_in(self, poly: Poly) -> list[Carried]:
        return [self.carried[size] for size in poly.sizes() if size in self.carried]

    def at_entry(self, poly: Poly) -> Poly:
        return poly.substitute({one.local.size: one.entry for one in self.heads_in(poly)})

    def span(self, slack: Poly) -> Poly:
        """How much of an amount there is to use up."""
        start = self.symbols.exactly(self.at_entry(slack))
        # Counting up to zero starts from a negative input.
        is_input = start.is_negative and not self.symbols.within(start)
        return start.scaled(-1) if is_input else start

    def moving(self, guards: Sequence[Guard], most: int = 12) -> list[Guard]:
        """The guards that involve a changing amount, in terms of the top of a pass."""
        found: dict[Poly, Guard] = {}
        for guard in guards:
            slack = self.symbols.exactly(guard.slack)
            if not self.heads_in(slack):
                slack = self.symbols.at_most(slack, self.scope.born, list(self.carried))
            inner = [one for one in self.symbols.within(slack) if one.born >= self.scope.born]
            chases = any(
                any(map(self.heads_in, one.options)) if one.options else guard.is_equality
                for one in inner
                if one.size not in self.carried
            )
            heads = self.heads_in(slack)
            # Adding to a set need not make it larger.
            fills_set = any(one.subject.kind in HASHED and slack.coefficient(one.local.size) < 0 for one in heads)
            # A search gives its mark of failure in one jump.
            chases |= guard.is_equality and any(self.symbols.is_found(one.next) for one in heads)
            if heads and not chases and not fills_set and all(map(_fits_kind, heads)):
                found.setdefault(slack.varying, guard._replace(slack=slack))
        return list(found.values())[:most]

    def moves(self, slacks: Sequence[Poly], following: Mapping[Size, Poly]) -> list[list[Move]]:
        """For each path, how it moves each amount."""
        heads = list({one.local.size: None for slack in slacks for one in self.heads_in(slack)})
        paths = self.symbols.paths([*(following[size] for size in heads), *self.never_zero], self.scope.born)
        if paths is None:
            return [[OTHER] * len(slacks)]
        possible = [path for path in paths if all(tested.terms for tested in path[len(heads) :])] or paths
        return [[self.move(slack, dict(zip(heads, path, strict=False))) for slack in slacks] for path in possible]

    def move(self, slack: Poly, following: Mapping[Size, Poly]) -> Move:
        after = slack.substitute(following)
        move = self._classify(slack, after, following)
        if move is OTHER:
            raised = self.symbols.at_most(after, self.scope.born, list(self.carried))
            move = self._classify(slack, raised, following)
            if move is SAME:
                return OTHER
        return move

    def _classify(self, slack: Poly, after: Poly, following: Mapping[Size, Poly]) -> Move:
        heads = [one for one in self.heads_in(slack) if following[one.local.size] != one.local.poly]
        if not heads:
            return SAME
        change = after - slack
        roles = {local.role for local in self.symbols.within(change)}
        if after.constant is not None and after.offset <= all(one.measure == NUMBER for one in heads):
            return Move("ends")
        if "remainder" in roles and any(self._is_remainder(following[one.local.size]) for one in heads):
            return Move("euclid")
        for one in heads:
            move = self._own_move(slack, one, following[one.local.size])
            if move is not None and (len(heads) == 1 or self._others_help(slack, one, following)):
                return move
        start = self.symbols.exactly(self.at_entry(slack))
        if slack.varying.terms and not (start.varying if start.varying.terms else start).is_negative:
            term, coefficient = next(iter(slack.varying.terms.items()))
            ratio = after.terms.get(term, 0) / coefficient
            rest = after.varying.plus(slack.varying, -ratio)
            if 0 < ratio < 1 and (not rest.terms or rest.is_negative):
                return Move("shrinks", ratio=ratio)
        if not change.terms:
            return SAME
        if (
            change.varying.is_negative
            and not self.scope.is_recursion
            and any(one.measure == NUMBER and one.next.coefficient(one.local.size) > 1 for one in self.heads_in(change))
        ):
            # The step itself is multiplied each time.
            return Move("bits")
        if not change.is_negative:
            return OTHER
        if "lowest_bit" in roles:
            return Move("bits")
        if change.magnitude().growth.exponential and self.heads_in(change):
            return Move("bits")
        is_speeding_up = any(
            one.measure == NUMBER
            and change.coefficient(one.local.size)
            and ((one.next - one.local.poly).constant or 0) > 0
            for one in self.heads_in(change)
            if not self.scope.is_recursion
        )
        return Move("root") if is_speeding_up else Move("counted", change.scaled(-1))

    def _others_help(self, slack: Poly, head: Carried, following: Mapping[Size, Poly]) -> bool:
        after = slack.substitute({size: value for size, value in following.items() if size != head.local.size})
        change = self.symbols.at_most(after, self.scope.born, list(self.carried)) - slack
        return not change.varying.terms or change.is_negative

    def _own_move(self, slack: Poly, head: Carried, after: Poly) -> Move | None:
        """A variable that is multiplied or divided, or that counts up to a root."""
        size = head.local.size
        if size in exponents_against(slack) and (head.local.poly - after).is_negative:
            return Move("bits")
        powers = [(dict(term)[size], c) for term, c in slack.terms.items() if size in dict(term)]
        if not powers:
            return None
        power, sign = max(powers)
        sign = sign if power > 0 else -sign
        if sign < 0 and not self.scope.is_recursion and self._feeds_itself(head):
            return Move("grows")
        own = [(term, c) for term, c in after.terms.items() if size in dict(term)]
        if not own:
            return None
        factors, ratio = max(own, key=lambda found: (len(found[0]), dict(found[0])[size]))
        others = [exponent for atom, exponent in factors if atom != size]
        if sign < 0 and ratio > 0 and (ratio > 1 or dict(factors)[size] > 1 or any(p > 0 for p in others)):
            return Move("grows", ratio=1 / ratio if ratio > 1 else 0.5)
        is_divided = 0 < ratio < 1 or dict(factors)[size] < 1 or any(p < 0 for p in others)
        if sign > 0 and is_divided and len(after.varying.terms) == 1:
            return Move("shrinks", ratio=ratio if ratio < 1 else 0.5)
        step = after - head.local.poly
        is_nonlinear = (
            power > 1
            or min(powers)[0] < power
            or any(size in dict(term) and len(self.heads_in(Poly({term: 1}))) > 1 for term in slack.terms)
        )
        if sign < 0 and is_nonlinear and step.terms and step.scaled(-1).is_negative:
            return Move("root", ratio=1 / max(power, 2))
        return None

    def _feeds_itself(self, head: Carried) -> bool:
        """Whether two variables are added into each other, as Fibonacci's are."""
        for other in self.heads_in(head.next):
            weights = [one.next.coefficient(part.local.size) for one in (head, other) for part in (head, other)]
            if other is not head and min(weights) >= 0 and weights[1] * weights[2] >= 1 and sum(weights) > 2:
                return True
        return False

    def _is_remainder(self, after: Poly) -> bool:
        divisors = [
            divisor
            for local in self.symbols.within(after)
            if local.role == "remainder" and isinstance(local.ceiling, Poly) and after == local.poly
            for divisor in self.heads_in(local.ceiling)
        ]
        return any(not (divisor.next - divisor.local.poly).constant for divisor in divisors)

    def _may_be_remainder(self, after: Poly) -> bool:
        return any(
            local.role == "remainder"
            and after == local.poly
            and self.symbols.widened(local.bound, local.born, self.carried.keys()).sizes & self.carried.keys()
            for local in self.symbols.within(after)
        )

    def scales_a_number(self) -> bool:
        """Whether a variable in the condition is multiplied on some path, or divided, but not both."""
        test = self.scope.node.test if isinstance(self.scope.node, ir.Loop) else None
        named = None if test is None or isinstance(test, ir.Const) else set(map(last_name, ir.walk([test])))
        for size, one in self.carried.items():
            if one.measure == NUMBER and (named is None or one.subject.name in named):
                paths = [after for (after,) in self.symbols.paths([one.next], self.scope.born) or ()]
                ratios = [0.5 if self._may_be_remainder(after) else after.coefficient(size) for after in paths]
                if any(ratio > 1 for ratio in ratios) != any(0 < ratio < 1 for ratio in ratios):
                    return True
        return False

    def limit(self, slack: Poly) -> Bound:
        """The fixed end that a rising variable runs up to."""
        rising = [one.local.size for one in self.heads_in(slack) if slack.coefficient(one.local.size) <= 0]
        terms = {
            frozenset(factor for factor in term if factor[0] not in rising): c
            for term, c in slack.terms.items()
            if c > 0
        }
        return self.at_entry(Poly(terms)).bound()

    def count(self, slack: Poly, moves: Sequence[Move]) -> Count:
        """How many of these moves one amount allows."""
        moves = [move for move in moves if move.advances and move.rule != "ends"]
        rules = {move.rule for move in moves}
        heads = self.heads_in(slack)
        if self.scope.tests_parity and rules == {"counted", "shrinks"}:
            rules = {"shrinks"}
        if "counted" in rules:
            return self._counted(slack, [move.amount for move in moves if move.rule == "counted"])
        if "root" in rules:
            return Count("root", self.limit(slack) ** max(move.ratio for move in moves if move.rule == "root"))
        if "euclid" in rules:
            return Count("euclid", self.span(slack).magnitude().log())
        if not rules:
            return Count("constant", ONE)
        if "grows" in rules or "bits" in rules:
            for one in heads:
                if "grows" in rules and slack.coefficient(one.local.size) <= 0:
                    one.local.role, one.local.ceiling = "geometric", self.limit(slack)
            return Count("bits" if "bits" in rules else "geometric", self.limit(slack).log())
        if len(heads) == 1:
            heads[0].local.role, self.scope.divided = "geometric", heads[0]
        span = self.span(slack)
        rule = "geometric" if len(heads) == 1 else "halving"
        return Count(rule, self.symbols.bound(span).log(), reach=span.constant or 0)

    def _counted(self, slack: Poly, steps: Sequence[Poly]) -> Count:
        span = self.span(slack)
        measures = {one.measure for one in self.heads_in(slack) if slack.coefficient(one.local.size) > 0}
        rule = "links" if measures == {EXTENT} else "draining" if measures == {SIZE} else "counted"
        is_fixed = all(local.born < self.scope.born for local in self.symbols.within(steps[0]))
        stride = steps[0] if is_fixed and all(step == steps[0] for step in steps) else UNITY
        return Count(rule, self._past_logarithms(span) or divide(span, stride), [span], stride=stride)

    def _past_logarithms(self, span: Poly) -> Bound | None:
        """A gap as wide as the counter's own logarithm, like its digit sum, hardly widens as the counter moves."""
        inner = [one for one in self.symbols.within(span) if one.born >= self.scope.born and not one.role]
        if not inner or self.scope.is_recursion:
            return None
        gap = self.symbols.widened(span.bound(), self.scope.born, self.carried.keys())
        moving = [atom for term in gap.terms for atom, _ in term if not self.carried.keys().isdisjoint(sizes_of(atom))]
        if not moving or not all(isinstance(atom, Log) for atom in moving):
            return None
        return gap.substitute(lambda size: self.carried[size].entry.bound() if size in self.carried else None)

    def best(self, guards: Sequence[Guard], table: Sequence[Sequence[Move]]) -> Count | None:
        """The tightest count that the guards give, where `table` holds each path's move of each guard."""
        columns = [(guard, [row[position] for row in table]) for position, guard in enumerate(guards)]
        steady = [(guard, moves) for guard, moves in columns if OTHER not in moves and any(m.advances for m in moves)]
        # Steps that are the data's own values may be tiny, so a subscript that moves along is the better witness.
        sure = [(guard, moves) for guard, moves in steady if not any(map(self.is_by_data, moves))]
        if any(all(move.advances for move in moves) for _, moves in sure):
            steady = sure
        always = [(guard, moves) for guard, moves in steady if all(move.advances for move in moves)]
        slacks = [slack for guard, moves in always for slack in self.count(guard.slack, moves).slacks]
        if either := [(guard, moves) for guard, moves in steady if guard.strength == "either"]:
            if any(
                guard.strength == "either" and OTHER in moves and self._is_length(guard) for guard, moves in columns
            ):
                return None
            # Each side of an `or` runs out by itself, and a path that moves none is the one on which all have.
            whole = self._sum(either)
            # Sides that are used up from the start leave it to one that does not move.
            if not (isinstance(whole.trips, Poly) and whole.trips.constant in (0, 1)):
                return whole._replace(slacks=slacks)
            steady, always = ([one for one in columns if one not in either] for columns in (steady, always))
        tiers = (
            [(g, m) for g, m in always if g.strength == "must" and not g.is_equality],
            [(g, m) for g, m in always if g.strength == "must"],
            [(g, m) for g, m in always if g.strength != "index"],
            always,
        )
        if tier := next(filter(None, tiers), None):
            counts = [self.count(guard.slack, moves) for guard, moves in tier]
            if len(counts) == 1:
                return counts[0]._replace(slacks=slacks)
            # A subscript or an exit on some paths may never be reached, so only conditions cut one another short.
            combine = minimum if tier[0][0].strength == "must" else Bound.__add__
            return Count(counts[0].rule, reduce(combine, (self.as_bound(count.trips) for count in counts)), slacks)
        for chosen in ([column for column in steady if column[0].strength != "index"], steady):
            if chosen and all(any(moves[path].advances for _, moves in chosen) for path in range(len(table))):
                return self._sum(chosen)
        return None

    def _is_length(self, guard: Guard) -> bool:
        return all(one.measure == SIZE and one.subject.kind in COLLECTIONS for one in self.heads_in(guard.slack))

    def is_by_data(self, move: Move) -> bool:
        steps = self.symbols.within(move.amount)
        return not move.amount.offset and any(step.role == "element" and step.born >= self.scope.born for step in steps)

    def _sum(self, columns: Sequence[tuple[Guard, Sequence[Move]]]) -> Count:
        counts = [self.count(guard.slack, moves) for guard, moves in columns]
        exact = [count.trips for count in counts if isinstance(count.trips, Poly)]
        if len(exact) == len(counts) and not any(guard.is_equality for guard, _ in columns):
            return Count(counts[0].rule, sum(exact[1:], exact[0]))
        return Count(counts[0].rule, total(self.as_bound(count.trips) for count in counts))

    def as_bound(self, amount: Poly | Bound) -> Bound:
        return amount if isinstance(amount, Bound) else self.symbols.bound(amount)


def _fits_kind(carried: Carried) -> bool:
    """A test on a value of unknown kind speaks of all its measures, and its assignments then show which it has."""
    kind = carried.subject.kind
    if kind in ("number", "truth", "character"):
        return carried.measure == NUMBER
    if carried.measure == SIZE and kind is None:
        return carried.subject.role != "head"
    if carried.measure == NUMBER and kind in (None, "foreign"):
        return not any(
            member.parent is not None and isinstance(member.step, str) for member in carried.subject.members[1:]
        )
    return carried.measure != NUMBER or kind not in COLLECTIONS


def divide(dividend: Poly, divisor: Poly) -> Poly:
    """The quotient; a divisor with several sizes in it counts as 1."""
    if fixed := divisor.constant:
        return dividend.scaled(1 / fixed)
    varying = divisor.varying.terms
    if len(varying) != 1 or next(iter(varying.values())) < 0:
        return dividend
    ((term, coefficient),) = varying.items()
    inverse = Poly({frozenset((atom, -power) for atom, power in term): 1 / coefficient})
    # A constant over a size is at most that constant.
    return (dividend.varying * inverse).plus(UNITY, max(dividend.offset, 0))


def as_poly(amount: Poly | Bound) -> Poly:
    return amount if isinstance(amount, Poly) else from_bound(amount)


def exponents_against(slack: Poly) -> set[Size]:
    """The sizes in the exponents of the powers that use an amount up."""
    powers = (atom for term, coefficient in slack.terms.items() if coefficient < 0 for atom, _ in term)
    return {size for atom in powers if type(atom) is Exp for size in atom.exponent.sizes}
