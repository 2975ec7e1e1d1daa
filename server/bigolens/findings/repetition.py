"""What repeats a charge: a loop of the function, or the calls of a method that builds its state up."""

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size, of
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summary import Charge, Operand, Step, StepKind
from bigolens.facts.calls import is_constructor
from bigolens.findings.code import FunctionCode
from bigolens.findings.sites import CALLS, Site, is_own

_REPEATS_ITSELF = frozenset(("sum_lists", "contains_all", "remove_listed"))


def site_in_loop(code: FunctionCode, charge: Charge) -> Site | None:
    """At the innermost loop of this function that makes many passes over the last step."""
    steps, function, depth = charge.steps, code.function, None
    # A helper's loop counts as this function's where all that it repeats is a callback from here.
    is_callback = not steps[-1].function.name and is_own(steps[-1], function)
    for at, step in enumerate(steps):
        if not is_callback and (step.kind is StepKind.CALL or not is_own(step, function)):
            break
        if step is steps[-1]:
            depth = at if step.rule in _REPEATS_ITSELF or step.kind is StepKind.RECURSION else depth
        elif step.repeats and (step.factor.growth >= (False, 0.5, 0) or step.rule == "divide"):
            depth = at
    return None if depth is None else Site(code, charge, depth)


def site_across_calls(code: FunctionCode, charge: Charge) -> Site | None:
    """As if a loop called the function once for each item of the state that the work goes through."""
    function, work = code.function, charge.steps[-1]
    calls = [step for step in charge.steps if step.kind is StepKind.CALL]
    if not function.name or len(calls) > 1 or is_constructor(function) or code.store.is_memoised(function):
        return None
    state = next((size for size in sorted(work.factor.sizes) if _is_state(code, size, work)), None)
    if state is None:
        return None
    count, node = of(state), ir.Node(function.name_start, function.name_end)
    each = count * count.log() if work.factor.growth.logs else count
    loop = Step(StepKind.LOOP, CALLS, function, node, "`{}` is called again and again", node, count)
    steps = (loop, *(step.with_factor(each) for step in (*calls, work)))
    is_grown = any(growth.path == (state.root, state.path) for growth in code.summary.growths)
    operand = (charge.operand or Operand(None, False, ""))._replace(
        same_in=frozenset((node,)), changed_in=frozenset((node,) if is_grown else ())
    )
    return Site(code, Charge(count * each, steps, operand), 0)


def _is_state(code: FunctionCode, size: Size, work: Step) -> bool:
    """Whether it is the length of a field or a global. A vector that is handed in to be added to lasts as well."""
    if size.measure is not Measure.SIZE or ELEMENT in size.path or any(step.endswith(")") for step in size.path):
        return False
    if size.root in code.function.locals:
        return work.rule == "reserve_more"
    return size.root == ir.THIS or isinstance(code.module.definitions.get(size.root), ir.Variable)
