"""Where a function's time arises, and how much of it is plain to see in the code.

`for a in xs: for b in ys` repeats work. `for row in rows: for cell in row` is also O(n·m), but reads its data once.
"""

from collections.abc import Callable
from itertools import takewhile

from bigolens import ir
from bigolens.bounds.algebra import Exp, Growth, Measure, Size
from bigolens.bounds.notation import ELEMENT, growth_class, growth_name
from bigolens.cost.summary import Charge, LoopRule, RecursionRule, Step, StepKind, Summary
from bigolens.facts.syntax import arguments, free_names
from bigolens.facts.writes import assigned_in
from bigolens.library import OPERATIONS, TEXTS, Operation
from bigolens.library.operations import Effect
from bigolens.positions import Positions
from bigolens.report import COSTLY_CLASSES, Complexity, Note, Origin

_VAGUE = (Measure.GUESS, Measure.EXTENT)
"""The nodes that a structure reaches mostly stand for its depth, which is small."""
_SEARCHES = (RecursionRule.BACKTRACKING, RecursionRule.BRANCHING, RecursionRule.OVERLAPPING)
_ONE_PASS = Growth(False, 1, 0)


def origin_of(
    summary: Summary, time: Complexity, positions: Positions, explain: Callable[[Charge], list[Note]]
) -> Origin | None:
    """None unless the time is quadratic or worse."""
    growth = summary.time.growth
    if growth_class(growth) not in COSTLY_CLASSES:
        return None
    leading = [charge for charge in summary.charges if charge.bound.growth == growth and _passes(charge)]
    if not leading:
        return None
    charge = max(leading, key=lambda charge: (_shown(summary, charge), -_calls_before(charge)))
    shown, source, outermost = _shown(summary, charge), _first_pass(charge).function, charge.steps[0]
    is_here = outermost.function.module is summary.function.module
    return Origin(
        function=source.qualified_name,
        path=None if source.module is summary.function.module else source.module.path,
        calls=_calls_before(charge),
        span=positions.span(*_extent(charge)) if is_here else None,
        time=time,
        steps=[note.text for note in explain(charge)],
        shown=growth_name(shown) if shown > _ONE_PASS else None,
        is_square=any(power > 1 for term in charge.bound.terms for _, power in term),
    )


def _extent(charge: Charge) -> tuple[int, int]:
    """From the outermost step to the first call. A comprehension's `for` does not hold the work that it repeats."""
    function = charge.steps[0].function
    nodes = []
    for step in takewhile(lambda step: step.function is function, charge.steps):
        nodes.append(step.node)
        if step.kind is StepKind.CALL:
            break
    return min(node.start for node in nodes), max(node.end for node in nodes)


def _passes(charge: Charge) -> list[Step]:
    """The loops, recursions and operations that multiply, outermost first."""
    return [step for step in charge.steps if step.kind is not StepKind.CALL and step.factor.sizes]


def _first_pass(charge: Charge) -> Step:
    """A loop around an exponential adds nothing worth a row."""
    passes = _passes(charge)
    return next((step for step in passes if step.factor.growth.exponential), passes[0])


def _calls_before(charge: Charge) -> int:
    return sum(step.kind is StepKind.CALL for step in charge.steps[: charge.steps.index(_first_pass(charge))])


def _shown(summary: Summary, charge: Charge) -> Growth:
    """The growth that is left when only plainly repeated work counts."""
    growth, passes = charge.bound.growth, _passes(charge)
    is_derived = summary.time_basis == "derived"
    if growth.exponential:
        return growth if is_derived or _is_plain_search(_first_pass(charge)) else _ONE_PASS
    adds_up = sum(map(_degree, passes)) >= growth.degree
    most = growth.degree
    if _is_on_text(charge) and charge.steps[-1] in passes:
        most -= _degree(passes.pop())
    passes = [step for step in passes if not _is_over_arguments(summary.function, step)]
    if not (adds_up and passes) or not all(_is_plain_pass(step, is_derived) for step in passes):
        return _ONE_PASS
    degree = _degree(passes[0]) + sum(_degree(step) for step in passes[1:] if _repeats(summary, charge, step))
    return Growth(False, min(degree, most), 0)


def _degree(step: Step) -> float:
    return step.factor.growth.degree


def _operation(step: Step) -> Operation | None:
    return OPERATIONS.get(step.rule) if step.kind is StepKind.OPERATION else None


def _is_plain_search(step: Step) -> bool:
    """An exponent such as n³ comes from a walk whose visited set was not recognised."""
    exponents = [atom.exponent for term in step.factor.terms for atom, _ in term if isinstance(atom, Exp)]
    return step.rule in _SEARCHES and all(exponent.growth <= _ONE_PASS for exponent in exponents)


def _is_on_text(charge: Charge) -> bool:
    """A name, a key or a message is seldom what grows."""
    operand, operation = charge.operand, _operation(charge.steps[-1])
    if charge.steps[-1].rule == "hash":
        return True
    if operation and operand and operand.kind_is_certain:
        return operand.kind in TEXTS
    return bool(operation and operation.is_textual)


def _is_over_arguments(function: ir.Function, step: Step) -> bool:
    """`*args`, `**options` and `String... names` are mostly as many as a caller writes out."""
    variadic = {param.name for param in function.params if param.variadic}
    return all(size.root in variadic and not size.path for size in step.factor.sizes)


def _is_plain_pass(step: Step, is_derived: bool) -> bool:
    """One step of a higher degree mostly goes through a collection whose length was overrated."""
    sizes = step.factor.sizes
    if step.is_guess or any(size.measure in _VAGUE for size in sizes):
        return False
    is_over_numbers = all(size.measure is Measure.NUMBER and not size.path for size in sizes)
    is_counted = is_derived and (is_over_numbers or len(sizes) == 1)
    return is_counted or step.rule == RecursionRule.MEMOISED or _degree(step) <= _highest_degree(_operation(step))


def _highest_degree(operation: Operation | None) -> float:
    terms = (term for formula in operation.time.values() for term in formula) if operation else ()
    return max((sum(power for function, _, power in term if not function) for term in terms), default=1)


def _repeats(summary: Summary, charge: Charge, step: Step) -> bool:
    """Whether an inner step goes through the same thing in each pass, and not through that pass's own part."""
    operation = _operation(step)
    if step.rule == LoopRule.DRAINING or (operation and operation.effect is Effect.ADDS_ALL):
        return False
    if _is_over_result_of_pass(charge, step):
        return False
    if step is charge.steps[-1] and charge.operand and charge.operand.same_in:
        return any(outer.node in charge.operand.same_in for outer in _passes(charge))
    return all(_is_whole_input(summary.function, size) for size in step.factor.sizes)


def _is_over_result_of_pass(charge: Charge, step: Step) -> bool:
    """`for file in files: for line in read(file)` gets something else in each pass."""
    if not isinstance(step.subject, ir.Call) or not all(size.root.endswith(")") for size in step.factor.sizes):
        return False
    around = [each.node for each in charge.steps[: charge.steps.index(step)] if each.function is step.function]
    return not free_names(*arguments(step.subject)).isdisjoint(assigned_in(around))


def _is_whole_input(function: ir.Function, size: Size) -> bool:
    return ELEMENT not in size.path and size.root in (ir.THIS, *(param.name for param in function.params))
