"""Costing a call by the callee's summary, with the caller's sizes put in."""

from __future__ import annotations

from collections.abc import Sequence

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size, of
from bigolens.bounds.exact import from_bound
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.derivation import Use
from bigolens.cost.domain import activity, elements, measures, shapes, storing, variables
from bigolens.cost.domain.frames import Invocation
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Once, PendingCharge
from bigolens.cost.domain.values import Role, Value, named
from bigolens.cost.evaluate import error_paths, names
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.summary import Charge, InputPath, RecursionRule, Step, StepKind, Summary
from bigolens.facts.definitions import class_of
from bigolens.library import OPERATIONS, TEXTS

_MOST_STEPS_KEPT = 4
_MOST_CALLS_KEPT = 3
_MOST_UNKNOWN_CALLS_KEPT = 8


def apply(run: Run, summary: Summary, invocation: Invocation, node: ir.Node) -> Value:
    this, function = invocation.this, summary.function
    if this is not None and this.role is Role.NEW and this.cls is not None and summary.depends_on_caller:
        # What it does to the object's fields is not known, so they count as inputs from here on.
        this.role, this.path, this.fields = Role.INPUT, InputPath(this.name or f"{this.cls.name}()"), None
    inputs = _Inputs(run, invocation)
    if summary.time_basis != "unknown":
        for charge in summary.leading_charges:
            _pay(run, inputs, charge, node)
    run.heap.hold(Use.CALL, inputs.substitute(summary.space))
    for path, amount in summary.growths:
        if (grown := inputs.reach(*path)) is not None:
            storing.grow(run, grown, from_bound(inputs.substitute(amount)))
            activity.note_write(run, grown)
    _inherit_doubts(run, summary, node)
    for scope in run.scope.nest if summary.depends_on_caller else ():
        scope.activity.calls_unread = True
    run.io.reads += summary.reads_input
    run.io.prints += summary.prints
    if summary.result is not None and summary.result.kind not in (None, "object"):
        return shapes.as_new(run, summary.result, run.clock, inputs.substitute)
    result = named(f"{function.name}()", born=run.clock)
    result.cls, result.is_unit_size = summary.result.cls if summary.result else None, True
    return variables.apply_result_type(run, result, function)


class _Inputs:
    """The callee's inputs, as the caller knows them."""

    def __init__(self, run: Run, invocation: Invocation) -> None:
        self.run = run
        self.function = invocation.function
        self._given = invocation.with_receiver
        self._defaulted = {param.name for param in self.function.params} - self._given.keys()

    def reach(self, root: str, steps: Sequence[str]) -> Value | None:
        value = self._given.get(root)
        if value is None:
            if root in self._defaulted or not self._is_shared(root):
                return None
            value = variables.read(self.run, names.cell_of(self.run, root))
        for step in steps:
            value = elements.view(self.run, value) if step == ELEMENT else names.attribute(self.run, value, step)
        return value

    def _is_shared(self, name: str) -> bool:
        """Whether a global or field means the same to the caller."""
        caller, callee = self.run.frame.function, self.function
        if callee.module is not caller.module:
            return False
        self.run.definitions.note_use(name)
        owner = class_of(callee)
        is_field = owner is not None and owner is class_of(caller) and name in owner.fields
        return is_field or (name in callee.module.definitions and name not in caller.locals)

    def substitute(self, bound: Bound) -> Bound:
        return bound.substitute(self._size)

    def _size(self, size: Size) -> Bound | None:
        if size.measure == Measure.GUESS:
            return None
        run, value = self.run, self.reach(size.root, size.path)
        if value is None:
            return ONE if size.root in self._defaulted else None
        if size.measure == Measure.EDGES:
            run.heap.note_graph(value)
        if size.measure in (Measure.EDGES, Measure.CELLS):
            return elements.all_rows(run, value) or measures.size(run, value).bound()
        return run.symbols.bound(measures.measure(run, value, size.measure))

    def without_unit_sizes(self, bound: Bound) -> Bound:
        def replace(size: Size) -> Bound | None:
            value = self.reach(size.root, size.path) if size.measure == Measure.SIZE else None
            return ONE if value is not None and value.is_unit_size else None

        return bound.substitute(replace)


def _pay(run: Run, inputs: _Inputs, charge: Charge, node: ir.Node) -> None:
    bound = inputs.substitute(inputs.without_unit_sizes(charge.bound) if _is_on_text(charge) else charge.bound)
    if not bound.sizes:
        if any(step.is_guess and step.function is inputs.function for step in charge.steps[:1]):
            # The callee's guess went by the size of an argument, which turns out to say nothing.
            _pay_remainder(run, inputs.function, node)
        return
    steps = [step.with_factor(inputs.substitute(step.factor)) for step in _telling(charge.steps)]
    operand = None
    if charge.operand and charge.operand.name:
        root, *path = charge.operand.name.split(".")
        operand = inputs.reach(root, path)
    if operand is None and charge.operand and charge.operand.kind in TEXTS:
        operand = run.new(charge.operand.kind)
    pending = PendingCharge(bound, (call_step(run, inputs.function, node, bound), *steps), operand)
    if charge.recorded is not None:
        holder, name, doubt = charge.recorded
        pending.once = Once((inputs.reach(*holder) or named(*holder)).base, name, doubt)
    run.scope.charges.append(pending)


def _telling(steps: tuple[Step, ...]) -> list[Step]:
    """The innermost of the steps that cost something, and of the calls that lead to them."""
    calls = [step for step in steps if step.kind is StepKind.CALL]
    costly = [step for step in steps if step.kind is not StepKind.CALL and step.factor.sizes]
    kept = {*map(id, calls[-_MOST_CALLS_KEPT:]), *map(id, costly[-_MOST_STEPS_KEPT:]), id(steps[-1])}
    return [step for step in steps if id(step) in kept]


def _is_on_text(charge: Charge) -> bool:
    """Whether it would be free if the caller did it to one element."""
    operation = OPERATIONS.get(charge.steps[-1].rule)
    if operation is None or any(step.repeats for step in charge.steps):
        return False
    is_text = charge.operand is not None and charge.operand.kind == "string"
    return operation.is_textual or (is_text and operation.name != "sort_copy")


def call_step(run: Run, function: ir.Function, node: ir.Node, cost: Bound) -> Step:
    name = (function.qualified_name or function.name).replace("{", "(").replace("}", ")")
    return run.step(StepKind.CALL, "call", node, f"calls `{name}`", None, cost)


def _without_bound(run: Run, callee: Summary, node: ir.Node) -> None:
    """A caller that always ends up in an event loop has no bound either. To any other, the callee is a remainder."""
    if callee.doubt and callee.doubt.reason is Reason.ENDLESS_LOOP and run.is_on_every_path:
        run.give_up(callee.doubt)
        return
    run.estimate(Doubt(Reason.UNBOUNDED_CALLEE, callee.function.name))
    _pay_remainder(run, callee.function, node)


def _pay_remainder(run: Run, callee: ir.Function, node: ir.Node) -> None:
    work = of(Size(Measure.GUESS, f"work in {callee.name}"))
    run.scope.charges.append(PendingCharge(work, (call_step(run, callee, node, work),)))


def _inherit_doubts(run: Run, summary: Summary, node: ir.Node) -> None:
    may_share_work = run.in_loop and summary.recursion in (RecursionRule.MEMOISED, RecursionRule.MARKED)
    if summary.time_basis == "unknown":
        _without_bound(run, summary, node)
    elif summary.time_basis == "estimated" or may_share_work:
        doubt = summary.doubt or Doubt(Reason.SHARED_WORK, summary.function.name)
        run.estimate(doubt, space_too=summary.space_basis != "derived")
    if summary.has_uncharged_work:
        error_paths.note_uncharged_work(run)
    known = run.summary.unknown_calls
    known += [name for name in summary.unknown_calls if name not in known][:_MOST_UNKNOWN_CALLS_KEPT]
    for assumption in summary.assumptions:
        run.assume(assumption)
