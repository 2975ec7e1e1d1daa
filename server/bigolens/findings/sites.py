"""A part of a function's time, seen from the loop that repeats it."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, product
from bigolens.cost.summary import Charge, Operand, Step
from bigolens.facts import roles
from bigolens.facts.syntax import always_raises, arguments, holds, inside, last_name, method_call, path_of
from bigolens.findings import caps
from bigolens.findings.code import FunctionCode
from bigolens.findings.variation import Variation

CALLS = "calls"
"""The rule of the step that stands for a method's being called again and again."""
_MOST_CALLS = 3
_DRAINS = ("pop_front", "take_front")
_REMOVES = (*_DRAINS, "remove_at", "splice")
_ASKS_LENGTH = ("size", "is_empty", "has_items", "truth", "compared")
_NO_OPERAND = Operand(None, False, "")


def is_own(step: Step, function: ir.Function) -> bool:
    holder = step.function
    while holder is not function and not holder.name and holder.outer is not None:
        holder = holder.outer
    return holder is function or (not holder.name and not function.name and holder.module is function.module)


class Site:
    def __init__(self, code: FunctionCode, charge: Charge, depth: int, is_restated: bool = False) -> None:
        """`depth` is the loop's place among the steps. A restated charge has sizes that the summary does not."""
        self.code = code
        self.charge = charge
        self.depth = depth
        self.loop = charge.steps[depth]
        self.work = charge.steps[-1]
        self.operand = charge.operand or _NO_OPERAND
        self.is_recursion = self.loop.kind == "recursion"
        self.is_across_calls = self.loop.rule == CALLS
        self._is_restated = is_restated

    @property
    def is_own(self) -> bool:
        return is_own(self.work, self.code.function)

    @property
    def home(self) -> FunctionCode:
        """The function that does the work, which may be a helper."""
        return self.code if self.is_own else self.code.other(self.work.function)

    @property
    def anchor(self) -> ir.Node:
        """The expression in this function that leads to the work."""
        own = [step for step in self.charge.steps if is_own(step, self.code.function)]
        return (own[-1] if self.is_own else next((step for step in own if step.kind == "call"), own[-1])).node

    @property
    def is_direct(self) -> bool:
        """Whether no helper's loop stands between this loop and the work."""
        between = self.charge.steps[self.depth + 1 : -1]
        return not any(step.repeats and step.factor.growth.degree for step in between)

    @property
    def is_same(self) -> bool:
        """Whether every pass works on the same collection."""
        is_own_field = self.walks_objects and not self.code.parameter(self.collection)
        return self._is_among(self.loop, self.operand.same_in) and not is_own_field

    @property
    def is_changed(self) -> bool:
        return self._is_among(self.loop, self.operand.changed_in)

    @property
    def is_built_up(self) -> bool:
        """Whether the collection gains items: in the loop, or for a method's state anywhere in the file."""
        if self.is_changed or not self.is_across_calls:
            return self.is_changed
        (state,) = self.loop.factor.sizes
        name = (state.root, *state.path)[-1]
        return name == ir.THIS or self.code.store.may_grow(self.code.module, name, self.operand.kind)

    @property
    def is_readable(self) -> bool:
        """Whether the way from the loop to the work is free of syntax errors, which may hide what it does."""
        if not self.code.function.has_syntax_error:
            return True
        start = self.loop.node.start if isinstance(self.loop.node, ir.Loop | ir.ForEach) else self.code.function.start
        errors = (one for one in self.code.nodes if isinstance(one, ir.Opaque) and one.hides_cost)
        return not any(start <= one.start < self.anchor.end for one in errors)

    def _is_among(self, step: Step, loops: frozenset[ir.Node]) -> bool:
        if step.kind == "recursion":
            return any(type(loop) is ir.NameOf for loop in loops)
        return step.node in loops

    @cached_property
    def passes(self) -> Variation:
        """What differs between passes, in this function."""
        if not is_own(self.loop, self.code.function):
            return Variation(self.code, inside(*filter(_is_lambda, self.code.ancestors(self.anchor))), set())
        key = (self.loop.node, self.is_recursion)
        variation: Variation = self.code.answers.get(key) or self.code.answers.setdefault(key, self._of_own_loop())
        return variation

    @property
    def walks_objects(self) -> bool:
        """Whether a method recurses on other objects, each with fields of its own."""
        calls = map(method_call, self.code.self_calls if self.is_recursion else ())
        return any(call is not None and path_of(call.receiver) != ir.THIS for call in calls)

    def _of_own_loop(self) -> Variation:
        code, node = self.code, self.loop.node
        if self.is_across_calls:
            return Variation(code, code.nodes, {param.name for param in code.function.params})
        if self.is_recursion:
            overview = code.store.overview(code.function)
            moving = {one.name for at, one in enumerate(code.function.params) if not overview.passes_on(at, one.name)}
            if self.walks_objects:
                moving |= {one.id for one in code.nodes if isinstance(one, ir.Name) and not code.is_local(one)}
            return Variation(code, code.nodes, moving)
        if isinstance(node, ir.Call):
            return Variation(code, inside(*filter(_is_lambda, inside(*arguments(node)))), set())
        once = set(inside(node.iterable)) if isinstance(node, ir.ForEach) else ()
        return Variation(code, [one for one in inside(node) if one not in once], set())

    @cached_property
    def at_home(self) -> Variation:
        """What differs between passes, in the function that does the work."""
        return self._in_helper(by_contents=False)

    @cached_property
    def contents_at_home(self) -> Variation:
        """The same, where an argument also differs if the loop writes into it."""
        return self._in_helper(by_contents=True)

    def _in_helper(self, by_contents: bool) -> Variation:
        variation = self.passes
        steps = () if self.is_own else self.charge.steps[self.depth :]
        for step, following in pairwise(steps):
            if step.kind == "call":
                variation = variation.inside_call(step.node, self.code.other(following.function), by_contents)
        return variation

    @property
    def runs_once(self) -> bool:
        """Whether the loop or recursion ends once the work is done."""
        code, loop = self.code, self.loop.node
        around_work = (self.work.node, *self.home.ancestors(self.work.node, loop))
        if any(always_raises(self.home.block_of(node) or [node]) for node in around_work):
            return True
        chain = [self.anchor, *code.ancestors(self.anchor, None if self.is_recursion else loop)]
        for at, node in enumerate(chain):
            around, block = chain[at + 1 :], code.block_of(node)
            if always_raises([node]):
                return True
            if not block or not around or any(isinstance(one, ir.Lambda | ir.Build) for one in around):
                continue
            if self._leaves_loop(block, around):
                return True
        return False

    def _leaves_loop(self, block: list[ir.Node], around: list[ir.Node]) -> bool:
        """Whether a block, with these nodes between it and the loop, ends the loop or is a recursion's base case."""
        last = block[-1]
        if self.is_recursion:
            recurses = any(holds(one, call) for one in block for call in self.code.self_calls)
            return isinstance(last, ir.Return) and not recurses
        is_nested = any(isinstance(one, ir.Loop | ir.ForEach) for one in around)
        breaks = isinstance(last, ir.Jump) and last.breaks and not is_nested
        return isinstance(self.loop.node, ir.Loop | ir.ForEach) and (isinstance(last, ir.Return) or breaks)

    @property
    def is_conditional(self) -> bool:
        """Whether the work stands in a branch of the loop's body."""
        around = self.code.ancestors(self.anchor, None if self.is_recursion else self.loop.node)
        return any(isinstance(one, ir.If) and not holds(one.test, self.anchor) for one in around)

    @property
    def only_trims(self) -> bool:
        """Whether the loop throws items away for as long as the one at the end is of some kind, such as a blank."""
        loop, code = self.loop.node, self.code
        if not isinstance(loop, ir.Loop) or loop.test is None or self.collection is None or not self.is_own:
            return False
        tested = code.mentions(code.source_of(self.collection), inside(loop.test))
        looks_at_item = any(code.use(one) not in _ASKS_LENGTH for one in tested)
        return looks_at_item and all(code.operation(one) in _REMOVES or _is_cut(code, one) for one in loop.body)

    def is_kept_short(self, collection: ir.Node) -> bool:
        """Whether a collection has a constant capacity, or the loop tests its length against a constant."""
        code = self.home
        field = code.function.owner.fields.get(last_name(collection) or "") if code.function.owner else None
        made = [*code.definitions(collection), *(value for value, _ in (field.assignments if field else ()))]
        keywords = (one.keywords or {} for one in inside(*made) if isinstance(one, ir.Call))
        if any(code.is_fixed(value) for given in keywords for name, value in given.items() if name in roles.CAPACITY):
            return True
        sizes = (code.consumer(use) for use in code.mentions(collection, self.at_home.body) if code.use(use) == "size")
        return any(self._is_limited(size) for size in sizes if size is not None)

    def _is_limited(self, size: ir.Node) -> bool:
        test = self.home.parents.get(size)
        if not isinstance(test, ir.Op) or test.op not in ("<", "<=", ">", ">=", "=="):
            return False
        limit = test.args[test.args[0] is size]
        is_limit = self.home.is_fixed(limit) and not (isinstance(limit, ir.Const) and limit.value in (0, 1))
        # `while len(xs) > 2` drains a collection of any length; `while len(xs) < 2` fills a short one.
        is_filled = test.op in ("<", "<=") and test.args[0] is size
        return is_limit and (is_filled or self.home.parents.get(test) is not self.loop.node)

    @property
    def collection(self) -> ir.Node | None:
        """The expression that the work is done on."""
        subject, call = self.work.subject, method_call(self.work.node)
        if isinstance(subject, ir.Spread):
            return subject.value
        if call is not None and path_of(call.receiver) == ir.SUPER:
            return call.receiver
        is_callback = isinstance(subject, ir.Call) and self.loop.node is subject and self.loop is not self.work
        if subject is None or (subject is self.work.node and is_callback):
            # The work is a method that is handed over as the loop's callback.
            given = arguments(subject) if isinstance(subject, ir.Call) else []
            return next((one.owner for one in reversed(inside(*given)) if isinstance(one, ir.Attr)), None)
        if (call := method_call(subject)) and self.home.operation(subject) == "begin":
            return call.receiver
        return subject

    @property
    def label(self) -> str:
        """The collection's name, for a message."""
        return self.home.quoted(self.collection or self.work.node)

    @property
    def when(self) -> str:
        if self.is_across_calls:
            return "on every call"
        if self.is_recursion:
            return "in every recursive call"
        if self.loop.rule == "each" and self.loop.subject is not None and self.loop.function.module is self.code.module:
            return f"for each item of {self.code.quoted(self.loop.subject)}"
        return "on every pass of the loop"

    def after(self, each: Bound = ONE, once: Bound = ONE) -> Bound:
        """The cost when a pass pays `each`, and `once` is paid whenever the collection is another."""
        loops = [step for step in self.charge.steps[: self.depth + 1] if step.repeats]
        anew = [step for step in loops[:-1] if self.is_same and not self._is_among(step, self.operand.same_in)]
        # An amortised loop makes fewer passes than the product says, and its own charge has their number.
        path = [step.node for step in self.charge.steps[: self.depth + 1]]
        own = (one.bound for one in self.code.summary.charges_as_counted if [step.node for step in one.steps] == path)
        passes = self.loop.factor if self._is_restated else next(own, _product(loops))
        return passes * each + _product(anew) * once

    @property
    def is_steady(self) -> bool:
        """Whether every pass works on the same collection, or on one made from it in the same way."""
        whole = self.collection.owner if isinstance(self.collection, ir.Slice) else self.collection
        return self.is_same or (whole is not None and not self.at_home.may_be_another(whole))

    @property
    def is_far_fetched(self) -> bool:
        """Whether the work may well be rare: it is many calls away, or in a helper of a loop that only waits."""
        calls = sum(step.kind == "call" for step in self.charge.steps[self.depth :])
        test = self.loop.node.test if isinstance(self.loop.node, ir.Loop) else None
        is_measured = test is not None and any(self.code.operation(one) for one in inside(test))
        waits = self.loop.rule in ("guess", "endless") and not self.is_recursion and not is_measured
        return calls > _MOST_CALLS or (calls > 0 and waits and self.work.rule not in _DRAINS)

    @property
    def is_beside_unknown_work(self) -> bool:
        """Whether the work is in a helper whose unknown calls may cost as much."""
        called = [step.function for step in self.charge.steps[self.depth :] if not is_own(step, self.code.function)]
        return any(self.code.other(helper).summary.unknown_calls for helper in called)

    @property
    def is_of_fixed_size(self) -> bool:
        """Whether the loop or the work goes over a constant whose size the analysis could not see."""
        is_each = self.loop.rule == "each" and is_own(self.loop, self.code.function)
        is_searched_constant = not self.is_built_up and self.home.is_constant(self.collection)
        if is_searched_constant or caps.is_unpacked(self.home, self.collection, self.work.node):
            return True
        if not is_each:
            return is_own(self.loop, self.code.function) and caps.crosses_fixed_window(self.code, self.loop.node)
        subject = self.loop.subject
        return self.code.is_constant(subject) or caps.is_unpacked(self.code, subject, self.loop.node)


def _product(steps: list[Step]) -> Bound:
    return product(step.factor for step in steps)


def _is_lambda(node: ir.Node) -> bool:
    return isinstance(node, ir.Lambda)


def _is_cut(code: FunctionCode, node: ir.Node) -> bool:
    return isinstance(node, ir.Assign) and code.operation(node.value).startswith("slice")
