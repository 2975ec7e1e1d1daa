"""Calling the user's functions.

Closures and small helpers are interpreted in place, so that they see the caller's collections and marks. A larger
function is costed by its summary, with the caller's sizes put in.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Size, of
from bigolens.bounds.exact import ZERO, from_bound
from bigolens.bounds.notation import ELEMENT
from bigolens.cost import memory, merging, names, operations, recursion, shapes, storing, streams
from bigolens.cost.amortisation import all_rows
from bigolens.cost.state import Due, FoundRecursion, Frame, Run
from bigolens.cost.summary import (
    HELPER_WEIGHT,
    PROGRAM_HELPER_WEIGHT,
    RECURSION_WEIGHT,
    SHORT_WEIGHT,
    Charge,
    Step,
    Summary,
)
from bigolens.cost.values import Cell, Value
from bigolens.library import OPERATIONS

_STEPS_FOR_HELPERS = 1200
_DEEPEST_IN_PLACE = 10


def invoke(
    run: Run,
    function: ir.Function,
    args: list[Value],
    keywords: dict[str, Value],
    node: ir.Node,
    this: Value | None,
    callee: Value | None = None,
) -> Value:
    run.summary.callees[node] = function
    run.summaries.note_use(function)
    if run.mode == "declaration" and function.name:
        return memory.apply_type(run, memory.named(f"{function.name}()"), function.returns, function.module)
    arguments = _bind(run, function, args, keywords, node)
    for value in args if run.mode != "program" else ():
        # A callee without types cannot know that it is given the input.
        run.reads += value.kind == "reader" and value.target is not None
    for frame in reversed(run.frames):
        if frame.function is function:
            if frame.recursion is None:
                raise FoundRecursion(function)
            return recursion.call_again(run, frame, arguments, this, node)
    closure = callee.closure if callee is not None else None
    has_room = (
        run.steps < _STEPS_FOR_HELPERS * (3 if run.mode == "program" else 1) and len(run.frames) < _DEEPEST_IN_PLACE
    )
    if not function.name or (closure is not None and function.outer is not None and has_room):
        return _in_place(run, function, arguments, this, closure, node, callee)
    summary = run.summaries.of(function)
    if summary is None:
        if has_room and run.summaries.is_on_small_cycle(function):
            return _in_place(run, function, arguments, this, closure, node, callee)
        run.estimate(f"`{function.name}` is part of a recursion through many functions")
        calls = of(Size("guess", "recursive calls"))
        run.charge(run.step("recursion", "guess", node, "`{}` leads back here", node, calls))
        run.extra_space.append(calls)
        return memory.named(f"{function.name}()")
    if summary.reads_input and streams.only_reads(run, summary):
        return streams.read_input(run, node, streams.token_kind(run, function))
    if has_room and _gains_in_place(run, summary, this):
        if summary.recursion and not run.summaries.is_on_cycle(function):
            run.recursive.add(function)
        return _in_place(run, function, arguments, this, closure, node, callee)
    if this is not None and this.role == "new" and this.cls is not None and summary.depends_on_caller:
        # What it did to the object's fields is not known, so they count as inputs from here on.
        this.role, this.path, this.fields = "input", (this.name or f"{this.cls.name}()", ()), None
    return _by_summary(run, summary, arguments, this, node)


def _gains_in_place(run: Run, summary: Summary, this: Value | None) -> bool:
    """Whether the caller knows something that could change the cost, and the callee is small enough to look."""
    if summary.recursion == "guess" or (summary.weight > SHORT_WEIGHT and not _may_differ(summary, this)):
        return False
    if summary.recursion or (run.mode == "program" and summary.reads_input):
        return summary.weight <= (
            RECURSION_WEIGHT if summary.time_basis == "derived" or run.mode == "program" else HELPER_WEIGHT
        )
    if not summary.depends_on_caller or summary.weight > (
        PROGRAM_HELPER_WEIGHT if run.mode == "program" else HELPER_WEIGHT
    ):
        return False
    if summary.needs_caller or run.scope.parent is not None or (this is not None and this.role == "new"):
        return True
    return run.mode == "program" or (len(run.frames) < 3 and run.summaries.outline(run.frames[0].function).has_loops)


def _may_differ(summary: Summary, this: Value | None) -> bool:
    """A longer function is worth a second look only for its loops, its effects or its guesses about the caller."""
    builds = this is not None and this.role == "new"
    has_holes = summary.time_basis != "derived" and not (
        summary.needs_caller or summary.recursion or summary.reads_input
    )
    return not has_holes and bool(
        summary.loops or summary.recursion or summary.growths or summary.needs_caller or summary.reads_input or builds
    )


def _bind(
    run: Run, function: ir.Function, args: list[Value], keywords: dict[str, Value], node: ir.Node
) -> dict[str, Value]:
    bound = {}
    ends_in_spread = isinstance(node, ir.Call) and len(node.args) == len(args) > 0 and type(node.args[-1]) is ir.Spread
    if ends_in_spread and not any(param.variadic for param in function.params):
        required = sum(param.default is None for param in function.params)
        args = [*args[:-1], *(memory.item(run, args[-1], at) for at in range(required - len(args) + 1))]
    for position, param in enumerate(function.params):
        if param.variadic:
            is_spread = isinstance(node, ir.Call) and any(isinstance(one, ir.Spread) for one in node.args)
            is_array = len(args) == position + 1 and args[-1].kind == "array"
            bound[param.name] = args[-1] if is_spread or is_array else memory.tuple_of(run, args[position:], "list")
        elif position < len(args):
            value = args[position]
            if run.frame.library.copies_values and isinstance(node, ir.Call) and len(node.args) == len(args):
                value = operations.converted(run, value, node.args[position], param.type, node.args[position], True)
            bound[param.name] = value
        elif param.name in keywords:
            bound[param.name] = keywords[param.name]
    return bound


def _in_place(
    run: Run,
    function: ir.Function,
    arguments: dict[str, Value],
    this: Value | None,
    closure: Frame | None,
    node: ir.Node,
    callee: Value | None,
) -> Value:
    scope, first = run.scope, len(run.scope.charges)
    result = enter(run, function, arguments, this, closure, callee)
    if function.name:
        for due in scope.charges[first:]:
            due.steps = (_call_step(run, function, node, due.bound), *due.steps)
    return result


def _call_step(run: Run, function: ir.Function, node: ir.Node, cost: Bound) -> Step:
    name = (function.qualified_name or function.name).replace("{", "(").replace("}", ")")
    return run.step("call", "call", node, f"calls `{name}`", None, cost)


def enter(
    run: Run,
    function: ir.Function,
    arguments: dict[str, Value],
    this: Value | None,
    closure: Frame | None = None,
    callee: Value | None = None,
) -> Value:
    """Interpret a function's body, and give its result."""
    caller, traces = run.frame, run.traces
    is_recursive = function in run.recursive
    if is_recursive:
        recursion.begin(run, function)
    frame = run.frame = Frame(function, run.scope, run.clock, closure, this)
    frame.recursion = run.scope if is_recursive else None
    run.frames.append(frame)
    parameters = {}
    for position, param in enumerate(function.params):
        value = arguments.get(param.name)
        if value is None:
            value = run.evaluate(run, param.default) if param.default else memory.named(param.name)
            value.born = min(value.born, frame.born - is_recursive)
        if value.literal is None:
            memory.apply_type(run, value, param.type, function.module)
        if is_recursive:
            value = recursion.parameter(run, function, position, value)
        cell = frame.cells[param.name] = Cell(param.name, frame.born)
        cell.initial = parameters[param.name] = value
    if function.is_generator:
        frame.yielded = run.new("iterator", ZERO)
    naming = run.naming
    if len(function.body) > 1:
        run.naming = None
    run.execute(run, function.body)
    run.naming = naming
    if run.left_by is None:
        frame.exits.append(run.scope.state)
        frame.traces |= run.traces
    run.left_by = None
    result = _result(run, frame)
    if is_recursive:
        recursion.solve(run, frame, parameters, result, callee)
    if not frame.has_closures and run.frames[0] is not frame:
        for name in function.locals:
            run.scope.state.pop(frame.cells.get(name), None)  # type: ignore[arg-type]
    run.frames.pop()
    run.frame = caller
    run.traces = traces if is_recursive else frame.traces or traces
    return result


def _result(run: Run, frame: Frame) -> Value:
    scope, function = run.scope, frame.function
    results = [frame.yielded] if function.is_generator and frame.yielded else frame.results
    if frame.exits:
        is_paired = len(results) == len(frame.exits) > 1
        if is_paired:
            # Joining each result along with its state keeps them on the same path.
            returned = Cell("", frame.born)
            for state, value in zip(frame.exits, results, strict=True):
                state[returned] = value
        scope.state = merging.merge_all(run, frame.exits)
        if is_paired:
            results = [scope.state.pop(returned)]
    result = results[0] if results else run.new(None)
    for other in results[1:8]:
        result = merging.join(run, result, other, object())
    return result if result.literal else memory.apply_type(run, result, function.returns, function.module)


def _is_on_text(charge: Charge) -> bool:
    operation = OPERATIONS.get(charge.steps[-1].rule)
    is_text = charge.operand is not None and charge.operand.kind == "string"
    is_looped = any(step.kind not in ("call", "operation") for step in charge.steps)
    return (
        operation is not None
        and (operation.is_textual or (is_text and operation.name != "sort_copy"))
        and not is_looped
    )


def _by_summary(run: Run, summary: Summary, arguments: dict[str, Value], this: Value | None, node: ir.Node) -> Value:
    function, own = summary.function, run.summary
    if this is not None:
        arguments = {**arguments, ir.THIS: this}
    defaulted = {param.name for param in function.params} - arguments.keys()

    def reach(root: str, path: tuple[str, ...]) -> Value | None:
        value = arguments.get(root)
        if value is None and root not in defaulted and function.module is run.frame.function.module:
            is_visible = root in function.module.definitions and root not in run.frame.function.locals
            owner = names.class_of(function)
            if is_visible or (
                owner is not None and owner is names.class_of(run.frame.function) and root in owner.fields
            ):
                value = memory.read(run, names.cell_of(run, root))
        for step in path if value is not None else ():
            assert value is not None
            value = memory.view(run, value) if step == ELEMENT else names.attribute(run, value, step)
        return value

    def replace(size: Size) -> Bound | None:
        if size.measure == "guess":
            return None
        value = reach(size.root, size.path)
        if value is None:
            return ONE if size.root in defaulted else None
        if size.measure == "edges":
            if value.path is not None:
                run.graphs.add(value.path)
            return all_rows(run, value) or memory.size(run, value).bound()
        return run.symbols.bound(memory.measure(run, value, size.measure))

    def drop_pieces(size: Size) -> Bound | None:
        value = reach(size.root, size.path) if size.measure == "len" else None
        return ONE if value is not None and value.is_piece else None

    def substitute(bound: Bound) -> Bound:
        return bound.substitute(replace)

    for charge in summary.leading_charges if summary.time_basis != "unknown" else ():
        bound = substitute(charge.bound.substitute(drop_pieces) if _is_on_text(charge) else charge.bound)
        if bound.sizes:
            steps = tuple(step._replace(factor=substitute(step.factor)) for step in charge.steps[-4:])
            operand = charge.operand.name.split(".") if charge.operand and charge.operand.name else None
            subject = reach(operand[0], tuple(operand[1:])) if operand else None
            run.scope.charges.append(Due(bound, (_call_step(run, function, node, bound), *steps), subject))
    run.extra_space.append(substitute(summary.space))
    for root, path, amount in summary.growths:
        if (grown := reach(root, path)) is not None:
            storing.grow(run, grown, from_bound(substitute(amount)))
            storing.note_write(run, grown, None)
    if summary.time_basis == "unknown":
        run.give_up(summary.reason or "")
    elif summary.time_basis == "estimated" or (summary.recursion in ("memoised", "marked") and run.scope.parent):
        run.estimate(summary.reason or f"calls of `{function.name}` may share work", summary.space_basis != "derived")
    own.unknown_calls += [name for name in summary.unknown_calls if name not in own.unknown_calls][:8]
    for assumption in summary.assumptions:
        run.assume(assumption)
    run.reads += summary.reads_input
    run.prints += summary.prints
    if summary.result is None or summary.result.kind in (None, "object"):
        result = memory.named(f"{function.name}()", born=run.clock)
        result.cls, result.is_piece = summary.result and summary.result.cls, True
        return memory.apply_type(run, result, function.returns, function.module)
    return shapes.as_new(run, summary.result, substitute, run.clock)
