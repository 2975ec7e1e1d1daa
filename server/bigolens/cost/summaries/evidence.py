"""Which factors of a charge its steps give evidence for. A cubic or an exponential needs some in the code."""

from __future__ import annotations

from bigolens.bounds.algebra import Atom, Exp, Measure, Size, Term, factors_of, sizes_of, term_growth, without_sizes
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summaries.visibility import Sight, Visibility
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.library import OPERATIONS, TEXTS, Operation

_MOST_CALLS_TO_A_HELPER = 2
_HIGHEST_DEGREE_OF_A_CALL = 2
_HIGHEST_DEGREE_WITHOUT_STEPS = 3
_LONGEST_PATH_TO_A_PASS = 2


class Evidence:
    def __init__(self, visibility: Visibility, charge: Charge, is_derived: bool) -> None:
        self.sight = visibility.of
        self._charge = charge
        self._own_steps = [step for step in charge.steps if visibility.is_own(step) and step.factor.sizes]
        self.own = {size for step in self._own_steps for size in step.factor.sizes}
        """The sizes that the function's own text goes through."""
        calls = sum(step.kind is StepKind.CALL for step in charge.steps)
        is_in_sight = all(self.sight(size) is Sight.VISIBLE for size in charge.bound.sizes)
        self._is_from_helper = is_in_sight and (is_derived or calls <= _MOST_CALLS_TO_A_HELPER)
        inner_steps = [step for step in charge.steps if not visibility.function.encloses(step.function)]
        self._passes = [step for step in inner_steps if self._is_plain_pass(step)]
        self._passed = self._passed_sizes()
        self._slight = set(filter(self._is_slight, charge.bound.sizes - self.own)) if inner_steps else set()
        self._is_in_sight = is_in_sight

    @property
    def supports_all(self) -> bool:
        return self._is_in_sight and not self._slight and self._is_plausible()

    def supported(self, term: Term) -> Term:
        """The term less its slight factors, and less the least likely others beyond the degree that the steps show."""
        powers = frozenset(factor for factor in term if isinstance(factor[0], Exp))
        term = without_sizes(term - powers, self._slight) | (powers if self._shows_exponential() else frozenset())
        room, kept = self._degree_shown(), []
        for atom, power in sorted(factors_of(term), key=lambda factor: self._rank(factor[0])):
            weight = term_growth(frozenset({(atom, 1)})).degree
            if weight > 0 and power > 0:
                power = min(power, room / weight)
            room -= weight * power
            if power:
                kept.append((atom, power))
        return frozenset(kept)

    def _is_plain_pass(self, step: Step) -> bool:
        """Most of what was guessed is none, and nor is work on text: a name or a message is not what grows."""
        sizes = step.factor.sizes
        if step.kind is StepKind.CALL or not sizes:
            return False
        if step.is_guess:
            is_by_length = all(size.measure is Measure.SIZE and ELEMENT not in size.path[-1:] for size in sizes)
            return is_by_length and sum(one.is_guess for one in self._charge.steps) == 1
        return step.kind is not StepKind.OPERATION or self._is_on_collection(OPERATIONS.get(step.rule))

    def _is_on_collection(self, operation: Operation | None) -> bool:
        operand = self._charge.operand
        is_known = operand is not None and operand.kind_is_certain and self._is_from_helper
        if (operand and operand.kind in TEXTS) or (operation and operation.is_textual and not is_known):
            return False
        if operation is None or self._is_from_helper:
            return True
        is_of_guessed_kind = operation.depends_on_kind and operand is not None and operand.kind is None
        return not is_of_guessed_kind and operation.result != "joined"

    def _passed_sizes(self) -> set[Size]:
        """The total of a collection's rows comes from a pass over it, or over each row."""
        passed = {size[1:] for step in self._passes for size in step.factor.sizes}
        return {
            size
            for size in self._charge.bound.sizes
            if size[1:] in passed or (size.root, (*size.path, ELEMENT)) in passed
        }

    def _is_slight(self, size: Size) -> bool:
        sight = self.sight(size)
        if ELEMENT in size.path:
            # A callee's work inside one element is part of going through the elements, unless it goes along a row.
            return not (size in self._passed and size.path[-1] == ELEMENT and sight is Sight.VISIBLE)
        if self._is_from_helper and not size.path:
            return False
        is_remote = sight is Sight.FOREIGN or (sight is Sight.BURIED and len(size.path) > _LONGEST_PATH_TO_A_PASS)
        return is_remote or size not in self._passed

    def _is_plausible(self) -> bool:
        """A high degree from few steps comes from lengths whose ceilings were multiplied."""
        steps = self._charge.steps
        levels = sum(step.kind is not StepKind.CALL and bool(step.factor.sizes) for step in steps)
        is_recursive = any(step.kind is StepKind.RECURSION for step in steps)
        return is_recursive or self._charge.bound.growth.degree <= max(levels + 1, _HIGHEST_DEGREE_WITHOUT_STEPS)

    def _degree_shown(self) -> float:
        own = sum(map(self._degree, self._own_steps))
        inner = sum(map(self._degree, self._passes))
        is_in_arguments = self._is_from_helper and not any(size.path for size in self._passed - self.own)
        if not any(step.kind is StepKind.CALL for step in self._charge.steps):
            return max(own, _HIGHEST_DEGREE_OF_A_CALL if self._is_from_helper else 1)
        if self._is_from_helper and any(step.counts_states and not step.is_guess for step in self._passes):
            return own + inner
        most = own + _HIGHEST_DEGREE_OF_A_CALL if is_in_arguments else max(own, _HIGHEST_DEGREE_OF_A_CALL)
        return max(min(own + inner, most), 1)

    def _degree(self, step: Step) -> float:
        """A collection counts as one size, however it was filled. States, grids and given amounts may be more."""
        sizes, degree = step.factor.sizes, step.factor.growth.degree
        is_given = all(size.measure is Measure.NUMBER and not size.path for size in sizes)
        is_grid = degree == len(sizes) and len(set(map(_without_rows, sizes))) == 1 and self._is_from_helper
        is_in_sight = all(self.sight(size) is Sight.VISIBLE for size in sizes)
        return degree if is_in_sight and (is_given or is_grid or step.counts_states) else min(degree, 1)

    def _shows_exponential(self) -> bool:
        """In the function itself or a callee of its own; further away, only in sizes that the reader can see."""
        calls = 0
        for step in self._charge.steps:
            calls += step.kind is StepKind.CALL
            if step.kind is not StepKind.CALL and step.factor.growth.exponential:
                is_in_sight = all(self.sight(size) is Sight.VISIBLE for size in step.factor.sizes)
                is_own = calls == 0 and (is_in_sight or step.kind is StepKind.RECURSION)
                return self._is_from_helper or is_own or (calls == 1 and step.repeats)
        return False

    def _rank(self, atom: Atom) -> tuple[bool, bool, int, int]:
        size = min(sizes_of(atom))
        return size not in self.own, size not in self._passed, self.sight(size).remoteness, len(size.path)


def _without_rows(size: Size) -> tuple[str, ...]:
    return size.root, *(step for step in size.path if step != ELEMENT)
