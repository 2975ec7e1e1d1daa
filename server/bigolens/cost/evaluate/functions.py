"""Calling the user's functions.

Closures and small helpers are interpreted in place, so that they see the caller's collections and marks. A larger
function is costed by its summary, with the caller's sizes put in.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size, of
from bigolens.bounds.exact import ZERO
from bigolens.cost.derivation import Use
from bigolens.cost.domain import elements, merging, variables
from bigolens.cost.domain.frames import FoundRecursion, Frame, Invocation
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.scopes import PendingCharge
from bigolens.cost.domain.symbols import MOST_STEPS
from bigolens.cost.domain.values import Cell, Role, Value, named
from bigolens.cost.evaluate import decorated, error_paths, hidden_calls, recursion, streams, summary_calls, switches
from bigolens.cost.evaluate.operations import copying
from bigolens.cost.idioms import tokeniser
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import paid_once
from bigolens.cost.summary import HELPER_WEIGHT, RECURSION_WEIGHT, SHORT_WEIGHT, RecursionRule, StepKind, Summary
from bigolens.facts.syntax import always_raises

_MOST_FRAMES = 10
_LAST_STEP_FOR_INLINING = MOST_STEPS // 2
"""From here on summaries serve, so that a very long function still gets a bound."""


def invoke(run: Run, function: ir.Function, site: CallSite, this: Value | None, callee: Value | None = None) -> Value:
    node = site.node
    run.summary.callees[node] = function
    run.definitions.note_use(function)
    if memoised := decorated.memoised_by(run, function, site):
        return memoised
    if run.frames[0].is_fragment and function.name:
        return variables.apply_result_type(run, named(f"{function.name}()"), function)
    if wrapper := decorated.wrapper_of(run, function, site, this, callee):
        given = [this, *site.args] if this and decorated.takes_receiver(function, this) else site.args
        return _call_wrapper(run, wrapper, site._replace(args=given))
    arguments = _bind(run, function, site)
    invocation = Invocation(function, arguments, this, callee, switches.constants_of(run, function, arguments, node))
    run.io.reads += run.policy.reads_by_callee(site.args)
    for frame in reversed(run.frames):
        if frame.function is function:
            if frame.recursion is None:
                raise FoundRecursion(function)
            return recursion.call_again(run, frame, invocation, node)
    has_room = _has_room(run)
    if not function.name or (has_room and function.outer is not None and invocation.closure is not None):
        return _in_place(run, invocation, node)
    if always_raises(function.body):
        with error_paths.leading_to_throw(run):
            return _call_named(run, invocation, node, has_room)
    return _call_named(run, invocation, node, has_room)


def _call_wrapper(run: Run, wrapper: Value, site: CallSite) -> Value:
    """One wrapper may be under way for several functions, which is no recursion."""
    assert wrapper.function is not None
    arguments = _bind(run, wrapper.function, site)
    return _in_place(run, Invocation(wrapper.function, arguments, None, wrapper), site.node)


def _has_room(run: Run) -> bool:
    """Each call in the function's own text has a budget to itself, so what stands before it changes nothing."""
    began = next((frame.first_step for frame in run.frames[1:] if frame.function.name), run.steps)
    is_within_budget = run.steps - began < run.policy.steps_for_inlining and run.steps < _LAST_STEP_FOR_INLINING
    depth = sum(frame.function.outer is None and not run.summaries.is_on_cycle(frame.function) for frame in run.frames)
    return is_within_budget and depth <= run.policy.deepest_in_place and len(run.frames) < _MOST_FRAMES


def _call_named(run: Run, invocation: Invocation, node: ir.Node, has_room: bool) -> Value:
    function = invocation.function
    summary = run.summaries.of(function)
    if summary is None:
        is_small = has_room and run.summaries.is_on_small_cycle(function)
        return _in_place(run, invocation, node) if is_small else _along_long_cycle(run, function, node)
    if kind := tokeniser.token_read_by(run, summary):
        return streams.read_input(run, node, kind)
    unforeseen = _unforeseen_methods(run, invocation)
    gains = _gains_in_place(run, summary, invocation.this) or _is_switched(run, summary, invocation)
    gains |= bool(unforeseen) and summary.weight <= HELPER_WEIGHT and summary.time_basis != "unknown"
    if not has_room or not gains:
        if hidden_calls.may_cost(run, [one for one in unforeseen if one.name in _methods_named(run, function)]):
            run.estimate(Doubt(Reason.OWN_CLASS, function.name))
        return summary_calls.apply(run, summary, invocation, node)
    if summary.recursion and not run.summaries.is_on_cycle(function):
        run.recursive.add(function)
    return _in_place(run, invocation, node)


def _unforeseen_methods(run: Run, invocation: Invocation) -> list[ir.Function]:
    """Of the instances given for parameters without a class: the methods that the summary took for the library's."""
    function, found = invocation.function, []
    for param in function.params:
        value = invocation.arguments.get(param.name)
        if value is None or value.cls is None:
            continue
        if param.type is None or run.definitions.meaning_of_type(function.module, param.type).cls is None:
            called = {use.method for use in run.definitions.overview(function).method_uses if use[0] == param.name}
            for cls in run.definitions.lineage(value.cls):
                found += run.definitions.methods_named(cls, called, run.library)
    return found


def _methods_named(run: Run, function: ir.Function) -> set[str]:
    return {use.method for use in run.definitions.overview(function).method_uses}


def _along_long_cycle(run: Run, function: ir.Function, node: ir.Node) -> Value:
    run.estimate(Doubt(Reason.LONG_CYCLE, function.name))
    count = of(Size(Measure.GUESS, "recursive calls"))
    step = run.step(StepKind.RECURSION, RecursionRule.GUESS, node, "`{}` leads back here", node, count)
    run.scope.charges.append(PendingCharge(count, (step,)))
    run.heap.hold(Use.STACK, count)
    return named(f"{function.name}()")


def _gains_in_place(run: Run, summary: Summary, this: Value | None) -> bool:
    """Whether the caller knows something that could change the cost, and the callee is small enough to look."""
    is_on_own_object = this is not None and this.role is Role.NEW
    if summary.recursion is RecursionRule.GUESS:
        return False
    if summary.weight > SHORT_WEIGHT and not _may_differ(summary, is_on_own_object):
        return False
    if run.policy.insists_on_inlining(summary):
        return True
    if summary.recursion:
        return summary.weight <= (RECURSION_WEIGHT if summary.time_basis == "derived" else HELPER_WEIGHT)
    if not summary.depends_on_caller or summary.weight > HELPER_WEIGHT:
        return False
    if summary.needs_caller or run.in_loop or is_on_own_object:
        return True
    return len(run.frames) < 3 and run.definitions.overview(run.frames[0].function).has_loops


def _is_switched(run: Run, summary: Summary, invocation: Invocation) -> bool:
    """Whether the call's constants may switch off some of what the summary charges."""
    may_gain = summary.time.sizes and not summary.recursion and summary.weight <= HELPER_WEIGHT
    return bool(may_gain) and switches.decides_a_branch(run, summary.function, invocation.constants)


def _may_differ(summary: Summary, is_on_own_object: bool) -> bool:
    """A longer function is worth a second look only for its loops, its effects or its guesses about the caller."""
    if summary.needs_caller or summary.recursion or summary.reads_input:
        return True
    return summary.time_basis == "derived" and bool(summary.loops or summary.growths or is_on_own_object)


def _bind(run: Run, function: ir.Function, site: CallSite) -> dict[str, Value]:
    written = site.written
    args, bound = _with_spread_unpacked(run, function, site.args, written), {}
    for position, param in enumerate(function.params):
        if param.variadic:
            is_spread = any(isinstance(one, ir.Spread) for one in written)
            is_array = len(args) == position + 1 and args[-1].kind == "array"
            bound[param.name] = args[-1] if is_spread or is_array else elements.tuple_of(run, args[position:], "list")
        elif position < len(args):
            value = args[position]
            if run.library.copies_values and len(written) == len(args):
                value = copying.converted(
                    run, value, written[position], param.type, written[position], is_argument=True
                )
            bound[param.name] = value
        elif param.name in site.keywords:
            bound[param.name] = site.keywords[param.name]
    return bound


def _with_spread_unpacked(run: Run, function: ir.Function, args: list[Value], written: list[ir.Node]) -> list[Value]:
    """A spread at the end gives the required parameters that are left."""
    ends_in_spread = len(written) == len(args) > 0 and type(written[-1]) is ir.Spread
    if not ends_in_spread or any(param.variadic for param in function.params):
        return args
    missing = sum(param.default is None for param in function.params) - len(args) + 1
    return [*args[:-1], *(elements.item(run, args[-1], position) for position in range(missing))]


def _in_place(run: Run, invocation: Invocation, node: ir.Node) -> Value:
    scope, first_charge = run.scope, len(run.scope.charges)
    result = enter(run, invocation)
    if invocation.function.name:
        for charge in scope.charges[first_charge:]:
            charge.steps = (summary_calls.call_step(run, invocation.function, node, charge.bound), *charge.steps)
    return result


def enter(run: Run, invocation: Invocation) -> Value:
    """Interpret a function's body, and give its result."""
    function, caller, traces = invocation.function, run.frame, run.traces
    first_charge = len(run.scope.charges)
    fills = run.definitions.overview(function).first_call_fills if function in run.recursive else []
    arguments = _with_defaults_filled(run, invocation, fills) if fills else invocation.arguments
    own_scope = recursion.begin(run, function) if function in run.recursive else None
    frame = run.frame = Frame(function, run.scope, run.clock, invocation.closure, invocation.this)
    frame.recursion, frame.first_step = own_scope, run.steps
    if own_scope is None:
        frame.constants = invocation.constants
    run.frames.append(frame)
    parameters = _fill_parameters(run, frame, arguments)
    _run_body(run, frame, [node for node in function.body if node not in fills] if fills else function.body)
    result = _result(run, frame)
    if own_scope is not None:
        recursion.close(run, frame, parameters, result, invocation.callee)
    paid_once.note_call(run, run.scope.charges[first_charge:])
    if not frame.has_closures and run.frames[0] is not frame:
        for name in function.locals:
            if name in frame.cells:
                run.scope.state.pop(frame.cells[name], None)
    run.frames.pop()
    run.frame = caller
    run.traces = traces if own_scope is not None else frame.traces or traces
    return result


def _with_defaults_filled(run: Run, invocation: Invocation, fills: list[ir.Node]) -> dict[str, Value]:
    """What only the first call of a recursion does comes before the recursion."""
    caller = run.frame
    frame = run.frame = Frame(invocation.function, run.scope, run.clock, invocation.closure, invocation.this)
    parameters = _fill_parameters(run, frame, invocation.arguments)
    run.execute(fills)
    arguments = {name: variables.read(run, frame.cells[name]) for name in parameters}
    run.frame = caller
    return arguments


def _fill_parameters(run: Run, frame: Frame, arguments: dict[str, Value]) -> dict[str, Value]:
    function, parameters = frame.function, {}
    for position, param in enumerate(function.params):
        value = arguments.get(param.name)
        if value is None:
            value = run.evaluate(param.default) if param.default else named(param.name)
            # A default is there before the recursion's first call.
            value.born = min(value.born, frame.born if frame.recursion is None else frame.born - 1)
        if value.literal is None:
            variables.apply_type(run, value, param.type, function.module)
        if frame.recursion is not None:
            value = recursion.parameter(run, function, position, value)
        cell = frame.cells[param.name] = Cell(param.name, frame.born - recursion.is_shared(run, frame, position))
        cell.initial = parameters[param.name] = value
    return parameters


def _run_body(run: Run, frame: Frame, body: list[ir.Node]) -> None:
    function, destination = frame.function, run.io.destination
    if function.is_generator:
        frame.yielded = run.new("iterator", ZERO)
    # What a one-line wrapper reads keeps the caller's name for it.
    if len(function.body) > 1:
        run.io.destination = None
    run.execute(body)
    run.io.destination = destination
    if run.left_by is None:
        frame.exits.append(run.scope.state)
        frame.traces |= run.traces
    run.left_by = None


def _result(run: Run, frame: Frame) -> Value:
    """Joins the states and the results of all the ways out."""
    results = [frame.yielded] if frame.function.is_generator and frame.yielded else frame.results
    if len(results) == len(frame.exits) > 1:
        # Joining each result along with its state keeps them on the same path.
        returned = Cell("", frame.born)
        for state, value in zip(frame.exits, results, strict=True):
            state[returned] = value
        run.scope.state = merging.merge_all(run, frame.exits)
        results = [run.scope.state.pop(returned)]
    elif frame.exits:
        run.scope.state = merging.merge_all(run, frame.exits)
    result = results[0] if results else run.new(None)
    for other in results[1:8]:
        result = merging.join(run, result, other)
    return result if result.literal else variables.apply_result_type(run, result, frame.function)
