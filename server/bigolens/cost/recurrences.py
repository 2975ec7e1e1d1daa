"""How many calls a recursion makes, and how deep it goes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Size, Term, exponential, of, of_terms, term_growth, total
from bigolens.bounds.exact import ZERO, Poly
from bigolens.cost import consumption, memoisation, memory, program_loops, traversal, trips
from bigolens.cost.progress import SAME, Move, Progress
from bigolens.cost.solution import Solution
from bigolens.cost.state import Carried, Frame, Guard, Run, Trace
from bigolens.cost.symbols import Local
from bigolens.cost.values import EXTENT, NUMBER, SIZE, Value
from bigolens.library import RECORDS

if TYPE_CHECKING:
    from bigolens.cost.recursion import SelfCall


class Recurrence:
    position: str | None = None
    """The name of the position that all calls read on from."""

    def __init__(self, run: Run, frame: Frame, parameters: dict[str, Value], heads: dict[str, Value]) -> None:
        self.run = run
        self.scope = run.scope
        self.frame = frame
        self.calls = frame.self_calls
        self.traces = [tuple(call for call in trace if call in self.calls) for trace in frame.traces]
        self.traces = [trace for trace in self.traces if trace] or [tuple(self.calls)]
        self.parameters = {**parameters, ir.THIS: frame.this} if frame.this else parameters
        self.heads = heads
        self.following: dict[SelfCall, dict[Size, Poly]] = {call: {} for call in self.calls}
        # Measuring an argument may bring up another measure of a parameter.
        for _ in range(2):
            for carried in self.of_parameters():
                for call in self.calls:
                    self._passed(call, carried)

    def of_parameters(self) -> list[Carried]:
        return [one for one in self.scope.carried.values() if self.heads.get(one.subject.name) is one.subject]

    def _passed(self, call: SelfCall, carried: Carried) -> Poly:
        value = call.arguments.get(carried.subject.name)
        if value is None:
            return ZERO
        if carried.measure == SIZE and value in call.sizes:
            return call.sizes[value]
        return memory.measure(self.run, value, carried.measure)

    def hand_on(self) -> None:
        fork = object()
        own = self.of_parameters()
        for carried in self.scope.carried.values():
            for call, following in self.following.items():
                shared = call.sizes.get(carried.subject) if carried.measure == SIZE else None
                following[carried.local.size] = (
                    self._passed(call, carried) if carried in own else shared or carried.next
                )
            if carried in own and self.calls:
                options = [following[carried.local.size] for following in self.following.values()]
                carried.next = self.run.symbols.one_of(self.scope.born, options, "branch", fork)
        # A collection that is pushed for a call and popped after it measures the recursion too.
        self.progress = Progress(self.run, self.scope)
        self.progress.carried = {
            size: one
            for size, one in self.progress.carried.items()
            if any(following[size] != one.local.poly for following in self.following.values())
        }

    def solve(self, memo: Value | None) -> Solution:
        if all(self._only_reorders(call) for call in self.calls):
            return Solution("decrease", ONE, ONE)
        branches = any(len(trace) > 1 or any(self._times(call) != 1 for call in trace) for trace in self.traces)
        candidates = self.candidates()
        table = {call: self._moves(call, candidates) for call in self.calls}
        found = self._by_division(candidates, table) if branches and not memo else None
        if found is None and branches and not memo and (walk := self._over_tree()) and walk.skips_parent:
            return walk
        if found is None or len(found.ranges) < 2:
            # The halves of an interval never meet again, so marks say nothing more about those.
            found = memoisation.by_marks(self, memo) if branches or memo else None
        if found is None and not branches:
            found = self._by_table() or self._by_division(candidates, table) or self._by_steps(candidates, table, False)
        found = found or self.by_structure() or self._by_division(candidates, table) or self._by_partition(candidates)
        found = (
            found
            or self._by_shared_position(candidates)
            or consumption.by_taking(self)
            or consumption.by_reading_on(self, candidates)
            or self._by_middle()
            or self._over_tree()
            or self._by_steps(candidates, table, branches)
            or memoisation.by_marks(self, memo)
        )
        return found or self.guess(candidates, branches)

    def _only_reorders(self, call: SelfCall) -> bool:
        """`return f(b, a)` and `return f(n, n - k)` put the arguments in order once: a second time would undo it."""
        passed, following = [call.arguments.get(name) for name in self.heads], self.following[call]
        if len(passed) > 1 and set(passed) == set(self.heads.values()):
            return not call.loops
        moved = [one.local for one in self.of_parameters() if following[one.local.size] != one.local.poly]
        is_mirrored = all(following[local.size].substitute(following) == local.poly for local in moved)
        is_all_measured = {one.subject for one in self.of_parameters()} >= set(self.heads.values())
        return bool(moved) and is_mirrored and is_all_measured and len(self.calls) == 1 and not call.loops

    def _times(self, call: SelfCall) -> float:
        """How often one call site runs in one call; infinite where that depends on the input."""
        counts = [loop.trips.constant if loop.trips is not None else None for loop in call.loops]
        return math.prod(math.inf if count is None else count for count in counts)

    def candidates(self) -> list[Guard]:
        own = [one for one in self.of_parameters() if one.measure != EXTENT]
        order = list(self.heads)
        own.sort(key=lambda one: order.index(one.subject.name))
        numbers = [one.local.poly for one in own if one.measure == NUMBER][:5]
        intervals = [high - low for low, high in combinations(numbers, 2)]
        implied = [Guard(slack, "index") for slack in (*(one.local.poly for one in own), *intervals)]
        stated = [guard for guard in self.scope.guards if guard.strength != "index"]
        # A test inside a loop, or the loop's own range, stops the recursion just as well.
        for loop in {loop: None for call in self.calls for loop in call.loops}:
            stated += [Guard(slack, "exit") for slack in loop.spans]
        # `lo == hi` does not say which end is the upper one, but people write the lower one first.
        stated = [guard for guard in stated if not (guard.is_equality and guard.slack.scaled(-1) in intervals)]
        guards = stated + [guard for guard in self.scope.guards if guard.strength == "index"] + implied
        sized = [
            guard._replace(strength="index" if guard.strength == "index" else "exit", is_equality=False)
            for guard in guards
            if not any(one.measure == EXTENT for one in self.progress.heads_in(guard.slack))
        ]
        return self.progress.moving(sized, 20)

    def _moves(self, call: SelfCall, candidates: Sequence[Guard]) -> list[list[Move]]:
        if not candidates:
            return []
        rows = self.progress.moves([guard.slack for guard in candidates], self.following[call])
        # A call with nothing changed would never return, so that path is not taken.
        return [row for row in rows if any(move is not SAME for move in row)] or rows

    def _by_table(self) -> Solution | None:
        for name, head in self.heads.items():
            tables = [trips.link_table(self.run, call.arguments.get(name, head), head) for call in self.calls]
            if tables[0] is not None and all(tables) and len(self.heads) == 1:
                depth = trips.chain_length(self.run, self.scope, tables[0])
                return Solution("decrease", depth, depth)
        return None

    def _by_division(self, candidates: Sequence[Guard], table: dict[SelfCall, list[list[Move]]]) -> Solution | None:
        # A node's number in a heap-shaped table doubles as its interval halves, and the interval says more.
        for position, guard in sorted(
            enumerate(candidates), key=lambda pair: -len(self.progress.heads_in(pair[1].slack))
        ):
            moves = {call: [row[position] for row in rows] for call, rows in table.items()}
            flat = [move for column in moves.values() for move in column]
            rules = {move.rule for move in flat}
            if self.scope.tests_parity and rules == {"shrinks", "counted"} and all(len(t) == 1 for t in self.traces):
                rules = {"shrinks"}
            if not rules <= {"shrinks", "grows", "euclid", "bits"}:
                continue
            ratios = {call: max(move.ratio for move in column) for call, column in moves.items()}
            exponent = max(self._critical_exponent(trace, ratios) for trace in self.traces)
            if exponent == math.inf:
                continue
            if exponent and self._is_range_query(guard.slack):
                exponent = 0
            is_rising = bool(rules & {"grows", "bits"})
            if is_rising and guard.strength == "index" and len(self.progress.heads_in(guard.slack)) > 1:
                # Nothing says that one parameter is the limit of another.
                continue
            span = self.progress.span(guard.slack)
            whole = self.progress.limit(guard.slack) if is_rising else self.run.symbols.bound(span)
            if self.run.mode == "program" and len(self.progress.heads_in(guard.slack)) == 2 and not exponent:
                whole = program_loops.range_searched(span.constant or 0) or whole
            calls = whole**exponent if exponent else whole.log()
            measure = total(one.local.bound for one in self.progress.heads_in(guard.slack))
            ranges = {one.local: whole + one.entry.bound() for one in self.progress.heads_in(guard.slack)}
            return Solution(
                "divide", calls, whole.log(), ranges=ranges, measure=measure, whole=whole, exponent=exponent
            )
        return None

    def _is_range_query(self, interval: Poly) -> bool:
        """Both ends are compared with a fixed range, so all but two calls on each level return at once."""
        ends, fixed = {one.local.size for one in self.progress.heads_in(interval)}, set()
        if len(ends) == 1:
            # A node's number says nothing of its range, so the node keeps both ends, and their middle is compared.
            halves = (
                [one for one in self.run.symbols.within(slack) if one.row and abs(slack.coefficient(one.size)) == 0.5]
                for slack in (guard.slack for guard in self.scope.guards if guard.strength != "index")
            )
            return any(len(pair) == 2 for pair in halves) and any(len(trace) == 1 for trace in self.traces)
        for guard in self.scope.guards:
            sizes = set(self.run.symbols.exactly(guard.slack).sizes())
            is_data = any(local.role == "element" for local in self.run.symbols.within(guard.slack))
            if guard.strength != "index" and len(sizes) == 2 and len(sizes & ends) == 1 and not is_data:
                fixed.add(tuple(sorted(sizes, key=ends.__contains__)))
        return len(ends) == 2 and len({end for _, end in fixed}) == 2 <= len({limit for limit, _ in fixed})

    def _critical_exponent(self, trace: Trace, ratios: dict[SelfCall, float]) -> float:
        """The p at which the subproblems' sizes to the power p add up to the problem's."""
        parts = [(self._times(call), ratios[call]) for call in trace]
        if any(times == math.inf for times, _ in parts):
            return math.inf
        low, high = 0.0, 16.0
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if sum(times * ratio**middle for times, ratio in parts) > 1 else (low, middle)
        return round(low, 2)

    def by_levels(self, work: Bound, solution: Solution) -> Bound:
        """The master theorem."""
        if solution.over_nodes:
            return self.run.symbols.widened(work, self.scope.born) * solution.depth
        varying = solution.measure.sizes | {one.local.size for one in self.of_parameters() if one.measure == SIZE}

        work = self.run.symbols.widened(work, self.scope.born, varying)

        def level_sum(term: Term) -> Bound:
            own = frozenset(factor for factor in term if of_terms([frozenset({factor})]).sizes & varying)
            rest, degree = of_terms([term - own]), term_growth(own).degree
            at_top = of_terms([own]).substitute(lambda size: solution.whole if size in varying else None)
            if degree == solution.exponent:
                return rest * at_top * solution.depth
            return rest * (at_top if degree > solution.exponent else solution.calls)

        return total(map(level_sum, work.terms))

    def _by_partition(self, candidates: Sequence[Guard]) -> Solution | None:
        """Parts that together are no larger than the whole, however unevenly it is split."""
        if any(self._times(call) != 1 for call in self.calls) or all(len(trace) == 1 for trace in self.traces):
            return None
        for guard in candidates:
            if all(self._shares_out(guard.slack, trace) for trace in self.traces):
                whole = self.run.symbols.bound(self.progress.span(guard.slack))
                ranges = {one.local: whole + one.entry.bound() for one in self.progress.heads_in(guard.slack)}
                return Solution("partition", whole, whole, ranges=ranges)
        return None

    def _shares_out(self, slack: Poly, trace: Trace) -> bool:
        symbols, heads = self.run.symbols, self.progress.heads_in(slack)
        parts = [symbols.exactly(slack.substitute(self.following[call])) for call in trace]
        if any(part.varying == slack.varying for part in parts) or not any(c > 0 for c in slack.varying.terms.values()):
            return False
        left_over = (sum(parts, ZERO) - slack).varying
        if not left_over.terms or left_over.is_negative or len(trace) == 1:
            return True
        if len(heads) == 1:
            return heads[0].measure == SIZE and not any(map(self.progress.heads_in, parts))
        kept = [[self.following[call][one.local.size] == one.local.poly for one in heads] for call in trace]
        return sorted(kept) == [[False, True], [True, False]]

    def by_structure(self) -> Solution | None:
        """Each call goes down to another part of a linked structure."""
        ways = {
            name: [call.arguments[name].steps_from(value) if name in call.arguments else None for call in self.calls]
            for name, value in self.parameters.items()
            if value.kind not in ("number", "string")
        }
        ways = {name: steps for name, steps in ways.items() if any(steps)}
        if not ways or not all(any(steps[at] for steps in ways.values()) for at in range(len(self.calls))):
            return None
        starts = [self.parameters[name] for name in ways]
        entries = [value.members[0] if value.scope is self.scope else value for value in starts]
        nodes = total(memory.extent(self.run, entry).bound() for entry in entries)

        def overlap(one: SelfCall, other: SelfCall) -> bool:
            pairs = [(steps[self.calls.index(one)], steps[self.calls.index(other)]) for steps in ways.values()]
            return all(a is not None and b is not None and a[: len(b)] == b[: len(a)] for a, b in pairs)

        if any(overlap(*pair) for trace in self.traces for pair in combinations(trace, 2)):
            return Solution("overlapping", exponential(2.0, nodes), nodes, is_proved=False)
        branches = any(len(trace) > 1 or trace[0].loops for trace in self.traces)
        return Solution("structural", nodes, nodes, over_nodes=True, subtree=entries[0] if branches else None)

    def _by_shared_position(self, candidates: Sequence[Guard]) -> Solution | None:
        """A position that all calls share, that each moves on before it branches and that none moves back."""
        moved = set.intersection(*(call.moved for call in self.calls))
        guards = [one for one in candidates if all(head.subject in moved for head in self.progress.heads_in(one.slack))]
        if not guards or any(self._times(call) == math.inf for call in self.calls):
            return None
        return self._by_steps(guards, {call: self._moves(call, guards) for call in self.calls}, branches=False)

    def _by_middle(self) -> Solution | None:
        """A linked list that is cut where a fast and a slow pointer find its middle."""
        lists = [head for head in self.heads.values() if head.kind in (None, *RECORDS)]
        if not self.scope.finds_middle or not lists or max(map(len, self.traces)) != 2:
            return None
        nodes = memory.extent(self.run, lists[0].members[0]).bound()
        return Solution("divide", nodes, nodes.log(), is_proved=False, over_nodes=True)

    def _over_tree(self) -> Solution | None:
        """A walk over adjacency lists without marks, which ends only if they form a tree."""
        if self._carries_marks():
            return None
        sources = set(self.heads.values())
        for name, head in self.heads.items():
            passed = [call.arguments.get(name, head) for call in self.calls]
            states = traversal.reachable_states(self.run, self.scope, {head}, [])
            if states is None or not all(value.role == "view" and head in value.origins for value in passed):
                continue
            skips_parent = len(sources) > 1 and all(head in call.arguments.values() for call in self.calls)
            if skips_parent or not self._undoes():
                is_tree = skips_parent and not self._heeds_marks()
                return Solution("structural", states, states, skips_parent, skips_parent=is_tree)
        return None

    def _heeds_marks(self) -> bool:
        """Marks that are tested on the way down guard against cycles."""
        return any(mark in call.tested for call in self.calls for mark in self.scope.writes)

    def _carries_marks(self) -> bool:
        """Whether each call gets its own copy of what has been tried, which undoes marks as surely as removing them."""
        return any(
            head.kind in ("list", "set", "tuple") and head.base in self.scope.tested for head in self.heads.values()
        )

    def _undoes(self) -> bool:
        return any(traversal.is_undone(mark, writes) for mark, writes in self.scope.writes.items())

    def _by_steps(
        self, candidates: Sequence[Guard], table: dict[SelfCall, list[list[Move]]], branches: bool
    ) -> Solution | None:
        rows = [row for call_rows in table.values() for row in call_rows]
        count = self.progress.best(candidates, rows) if rows else None
        if count is None:
            return None
        depth = self.progress.as_bound(count.trips)
        if not branches:
            return Solution("decrease", depth, depth)
        widths = total(loop.trips.bound() for call in self.calls for loop in call.loops if loop.trips is not None)
        if depth.is_constant:
            levels = count.trips.constant if isinstance(count.trips, Poly) else None
            is_known = levels is not None and 0 < levels <= 6
            return Solution("branching", widths ** (levels if is_known and levels else 1), ONE, widths.is_constant)
        return self._exponential(depth, widths, True)

    def _exponential(self, depth: Bound, widths: Bound, is_proved: bool) -> Solution:
        widest = max(sum(map(self._times, trace)) for trace in self.traces)
        resumes = any(self.progress.heads_in(span) for call in self.calls for loop in call.loops for span in loop.spans)
        has_marks = any(mark in self.scope.tested for mark in self.scope.writes)
        if widest < math.inf:
            calls = exponential(float(max(widest, 2)), depth)
        elif self._undoes() and has_marks:
            calls = exponential(None, depth)
        else:
            calls = exponential(2.0 if resumes else widths, depth)
        is_pure = bool(self.frame.results) and not any(mark.born < self.scope.born for mark in self.scope.writes)
        takes_numbers = all(head.kind in ("number", None, "string") for head in self.heads.values())
        repeats = (
            is_pure and takes_numbers and self._can_meet() and self.frame.results[-1].kind in (None, "number", "truth")
        )
        rule = "backtracking" if self._undoes() else "overlapping" if repeats else "branching"
        return Solution(rule, calls, depth, is_proved)

    def _can_meet(self) -> bool:
        """Whether two ways down can reach the same arguments: none of them is built up along the way."""
        return not any(
            one.measure == SIZE and not (following[one.local.size] - one.local.poly).is_negative
            for one in self.of_parameters()
            if one.subject.kind == "string"
            for following in self.following.values()
            if following[one.local.size] != one.local.poly and following[one.local.size].coefficient(one.local.size)
        )

    def guess(self, candidates: Sequence[Guard], branches: bool) -> Solution:
        known = [one for one in candidates if all(head.subject.kind for head in self.progress.heads_in(one.slack))]
        spans = [self.run.symbols.bound(self.progress.span(guard.slack)) for guard in known[:2]]
        marks = [mark for mark in self.scope.writes if mark in self.scope.tested and mark.born < self.scope.born]
        tables = [memory.cells_of(self.run, one) for one, _ in self.scope.lookups if one.base in marks]
        unknown = of(Size("guess", f"depth of {self.frame.function.name}"))
        depth = memory.settled(self.run, lambda: trips.or_else(self.run, total(spans + tables), unknown)).bound
        # Among calls that are not known, a mark that is undone more likely guards against cycles than tries choices.
        branches = branches and not self.scope.calls_unknown
        if branches and self._carries_marks() and not self.scope.writes:
            return self._exponential(depth, depth, is_proved=True)
        is_arithmetic = all(head.kind == "number" for head in self.heads.values())
        if branches and (
            self._undoes() and any(call.loops for call in self.calls) if marks else is_arithmetic and spans
        ):
            return self._exponential(depth, depth, bool(marks) and self._undoes())
        if not branches and self.progress.scales_a_number():
            depth = depth.log()
        return Solution("guess", depth, depth, is_proved=False)

    def shares(self, solution: Solution, count: Local) -> Callable[[Local], Bound | None]:
        """The totals that follow from visiting each state once."""
        if solution.rule == "consuming":
            return consumption.shares(self, count)
        if solution.rule not in ("structural", "marked", "memoised"):
            return lambda _: None
        walked = {value for value in self.parameters.values() if value.scope is self.scope or value.name == ir.THIS}
        rows = traversal.row_totals(self.run, walked, count)
        widths = {one.local for one in self.of_parameters() if one.measure == SIZE and one.subject.kind != "string"}
        widths = {local for local in widths if solution.over_nodes and self._descends_into(local)}
        siblings = [loop.trips for call in self.calls for loop in call.loops if solution.rule == "structural"]
        widths |= {
            local for trips in siblings if trips for local in self.run.symbols.within(trips) if local.role == "links"
        }

        def share(local: Local) -> Bound | None:
            # A tree has fewer edges than nodes.
            is_branches = solution.skips_parent and local.role != "element" and local.row and local.row.origins & walked
            return count.bound if local in widths else rows(local) or (count.bound if is_branches else None)

        return share

    def _descends_into(self, width: Local) -> bool:
        head = next(one.subject for one in self.of_parameters() if one.local is width)
        return any(call.arguments.get(head.name, head).steps_from(head) for call in self.calls)
