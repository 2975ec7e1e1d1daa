"""The one pass over a function that makes its trace.

Temporaries are replaced by their values and small helpers are read in place, so a swap is the same two writes
whether it was written with a tuple, a spare variable or a call. The reader is built up in layers, a file each:
`recording`, `library_calls`, `expressions`, `control`, `callbacks`, and here calls and assignments.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import binary, either
from bigolens.algorithms.events.callbacks import Callbacks, Returned
from bigolens.algorithms.events.conditions import atoms
from bigolens.algorithms.events.control import unpacked
from bigolens.algorithms.events.hidden_arrays import ArrayMethod
from bigolens.algorithms.events.queries import is_call, is_getter, is_new, mentions, middles, parts
from bigolens.algorithms.events.sizes import is_small_helper, only_prints
from bigolens.algorithms.events.terms import ONE, THIS, UNKNOWN, Built, Call, Compare, Item, ListOf, New, Term, Var
from bigolens.algorithms.events.trace import End
from bigolens.cost.summary import OperationUse, Summary
from bigolens.facts import roles
from bigolens.facts.calls import CallResolver, is_task

_MOST_WORK = 8000
"""About 500 lines. Some detectors pair events up, so the rest of a longer function is left unread."""
_LARGEST_TEMPORARY = 60
_DEEPEST_HELPER = 3


class Context:
    """What the readers of one file share."""

    def __init__(self, module: ir.Module, summaries: Mapping[ir.Function, Summary]) -> None:
        self.summaries = summaries
        self.calls = CallResolver(module, summaries)
        self.is_small = cache(partial(is_small_helper, calls=self.calls))

    def operations(self, function: ir.Function) -> Mapping[ir.Node, OperationUse]:
        summary = self.summaries.get(function)
        return summary.operations if summary else {}


class Reader(Callbacks):
    def __init__(self, function: ir.Function, context: Context, array_methods: Mapping[str, ArrayMethod]) -> None:
        super().__init__(function, context.operations(function))
        self.context = context
        self.calls = context.calls
        self.array_methods = array_methods
        self.is_recursive = context.calls.may_recurse(function)
        self.values = {}
        self.ordered = set()
        self.helpers = []
        self.aliases: dict[str, Term] = {}
        """The local references to items, through which a write reaches the item."""
        self.built: Term | None = None
        """What the comprehension being read fills."""

    def variable(self, name: str) -> Term:
        return self.values.get(name) or (not self.helpers and self.aliases.get(name)) or self.place(name)

    def invoke(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term:
        self.trace.sources.add(callee)
        is_open = callee is self.trace.function or callee in self.helpers
        is_repeated = self.loop or self.is_recursive or len(callee.body) == 1
        if not is_open and is_repeated and len(self.helpers) < _DEEPEST_HELPER and self.context.is_small(callee):
            return self._inline(callee, receiver, arguments)
        operands = (receiver, *arguments) if receiver and receiver != THIS else tuple(arguments)
        return self.call(Call(callee, self.work, operands), arguments, receiver)

    def _inline(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term:
        caller, values, operations = self.function, self.values, self.operations
        captured = values if callee.outer is caller else {}
        self.values = {name: value for name, value in captured.items() if name not in callee.locals}
        self.values.update(zip((param.name for param in callee.params), arguments, strict=False))
        self.values[ir.THIS] = receiver or values.get(ir.THIS, THIS)
        self.function, self.operations = callee, self.context.operations(callee)
        self.helpers.append(callee)
        value = self.result_of(callee)
        self.helpers.pop()
        self.function, self.values, self.operations = caller, values, operations
        return value

    def compound(self, node: ir.Node) -> Term:
        match node:
            case ir.Assign():
                return self._assign(node)
            case ir.Op(args=[test, then, otherwise]):
                return either(self.either_way(test, lambda: self.term(then), lambda: self.term(otherwise)))
            case ir.New():
                return self._new(node.type.name, [self.term(argument) for argument in node.args])
            case ir.Build():
                return self._build(node, Built(self.work))
            case ir.Yield():
                value = self.term(node.value)
                self.put(self.built or terms.YIELDED, value)
            case ir.Lambda() if not self.calls.is_named(node.function):
                self.closure(node.function, [])
            case ir.Try():
                # Where the attempt is to return at once, as from a table, the work is in the handler.
                if self.block(node.body) and node.handlers:
                    self.block(node.handlers[0])
                self.block(node.final)
            case ir.Opaque():
                self.block(node.parts)
        return UNKNOWN

    def _new(self, type_name: str, arguments: list[Term]) -> Term:
        function = self.function
        if function.owner and type_name == function.owner.name and is_task(function):
            return self.invoke(function, None, arguments)
        return New(type_name, tuple(arguments))

    def _build(self, node: ir.Build, container: Term) -> Term:
        outer, self.built = self.built, container
        self.block(node.body)
        self.built = outer
        return New(node.kind, (container, *(put.value for put in self.trace.puts[-1:] if put.target == container)))

    def block(self, statements: list[ir.Node]) -> bool:
        for node in statements:
            if self.work > _MOST_WORK:
                break
            if type(node) is ir.Assign:
                self._assign(node)
            elif type(node) is ir.If:
                if self.branch(node):
                    return True
            elif type(node) is ir.Return:
                self._return(node)
                return True
            elif self.helpers and only_prints(node):
                continue
            elif type(node) is ir.ForEach:
                self.for_each(node)
            elif type(node) is ir.Loop:
                self.while_loop(node)
            elif type(node) is ir.Jump:
                self.leave(terms.BREAK if node.breaks else terms.CONTINUE)
                return True
            else:
                self._effect(node)
        return False

    def _effect(self, node: ir.Node) -> None:
        """An expression that stands as a statement."""
        if type(node) is ir.Op and node.op in ("and", "or") and len(node.args) == 2:
            condition = self.term(node.args[0])
            self.test(condition)
            with self.under(atoms(condition, node.op == "and"), self.work):
                self._effect(node.args[1])
            return
        value, calls = self.term(node), self.trace.calls
        if calls and (call := calls[-1]).target is value:
            call.is_unseen_effect = not call.callee and call.name not in roles.PRINT
        elif type(value) is terms.NotIn:
            self.retract_lookup(container=value.right, key=value.left)

    def _return(self, node: ir.Return) -> None:
        if accumulator := self.accumulator:
            self._arms(node.value, lambda value: value != accumulator and self.write(accumulator, value))
        elif self.returned is None:
            self._arms(node.value, partial(self.leave, terms.RAISE if node.raises else terms.RETURN))
        elif not node.raises:
            self.returned.append(Returned(self.term(node.value), self.guards))

    def _arms(self, node: ir.Node | None, use: Callable[[Term], object]) -> None:
        """Uses a value, or each arm of `?:` under its condition."""
        if type(node) is ir.Op and node.op == "?:":
            test, then, otherwise = node.args
            self.either_way(test, lambda: self._arms(then, use), lambda: self._arms(otherwise, use))
        else:
            use(self.term(node))

    def _assign(self, node: ir.Assign) -> Term:
        target, source = node.target, node.value
        if source is None:
            return UNKNOWN
        if node.op and node.op != "or":
            return self._update(node, node.op)
        if isinstance(target, ir.Literal):
            return self._unpack(target, source)
        if isinstance(target, ir.Name) and node.type:
            self.aliases.pop(target.id, None)
        if node.op:  # `x ||= default`
            place = self._target(target)
            self.ask(terms.Falsy(place))
        else:
            place = self._overwritten(target)
        if isinstance(source, ir.Build) and isinstance(target, ir.Name):
            return self._remember(target, place, self._build_into(target, place, source))
        if self._is_ordered_container(source):
            self.ordered.add(place)
        return self._remember(target, place, self._write_each_arm(node, place))

    def _build_into(self, target: ir.Name, place: Term, source: ir.Build) -> Term:
        """A comprehension's items go straight into the variable, unless they are made from its old value."""
        if any(isinstance(each, ir.Name) and each.id == target.id for each in ir.walk(source.body)):
            return self.write(place, self._build(source, Built(self.work)))
        self._build(source, place)
        return self.write(place, New(source.kind))

    def _is_ordered_container(self, source: ir.Node) -> bool:
        """`new Heap((a, b) => a - b)`, of a class that the library does not have."""
        is_given_function = isinstance(source, ir.New) and [type(each) for each in source.args] == [ir.Lambda]
        return is_given_function and source not in self.operations

    def _write_each_arm(self, node: ir.Assign, place: Term) -> Term:
        """Gives what the place then holds, or the place itself where that depends on a condition."""
        written: list[Term] = []
        self._arms(node.value, lambda value: written.append(self.write(place, value)))
        if len(written) > 1 or node.op:
            is_verdict = all(type(value) in (terms.Less, Compare) for value in written)
            return either(written) if is_verdict else place
        if isinstance(node.target, ir.Name) and node.type and node.type.by_reference and type(written[0]) is Item:
            self.aliases[node.target.id] = written[0]
        return written[0]

    def _unpack(self, target: ir.Literal, source: ir.Node) -> Term:
        def assign(value: Term) -> None:
            pieces = [(item, self._overwritten(item), piece) for item, piece in unpacked(target, value)]
            for item, place, piece in pieces:
                self.write(place, piece)
                self._remember(item, place, place if is_choice else piece)

        is_choice = type(source) is ir.Op and source.op == "?:"
        self._arms(source, assign)
        return UNKNOWN

    def _update(self, node: ir.Assign, operator: str) -> Term:
        """`target += value` and its like."""
        target, place = node.target, self._target(node.target)
        held = self.values.get(target.id) if isinstance(target, ir.Name) else None
        self._arms(node.value, partial(self._apply, operator, place))
        # A comparison whose sign is turned still compares the same two items.
        is_turned = operator == "*" and type(held) in (Call, Compare) and _is_negative(node.value)
        if isinstance(target, ir.Name) and not is_turned and not self._is_alias(target):
            # A middle may be worked out in steps.
            is_plain = type(node.value) in (ir.Const, ir.Name)
            value = binary(operator, held, self.term(node.value)) if held and is_plain else UNKNOWN
            self.values.pop(target.id, None)
            if middles(value):
                self._remember(target, place, value)
        return place

    def _apply(self, operator: str, place: Term, value: Term) -> None:
        if operator == "+" and type(value) is ListOf:
            for item in value.operands:
                self.put(place, item)
        elif operator == "+" and is_new(value, ("list",)):
            self.put(place, value)
        elif operator == "-" and type(place) is terms.Length and value == ONE:
            self.take(place.value, terms.Top(place.value), End.BACK)
        else:
            self.write(place, binary(operator, place, value))

    def _target(self, node: ir.Node) -> Term:
        return self.place(node.id) if isinstance(node, ir.Name) and not self._is_alias(node) else self.term(node)

    def _overwritten(self, node: ir.Node) -> Term:
        place = self._target(node)
        if type(place) is Item:
            self.retract_lookup(place.owner, place.index)
        return place

    def _is_alias(self, name: ir.Name) -> bool:
        """Whether it is a reference, local or a helper's parameter, so that a write reaches what it stands for."""
        if not self.helpers:
            return name.id in self.aliases
        return any(param.name == name.id and param.type and param.type.by_reference for param in self.function.params)

    def _remember(self, target: ir.Node, place: Term, value: Term) -> Term:
        """Makes a variable a temporary for its value where that is safe, and gives what it reads as from now on."""
        if not isinstance(target, ir.Name) or type(place) is not Var or self._is_alias(target):
            return value
        if _is_fresh(value) or len(parts(value)) > _LARGEST_TEMPORARY or mentions(value, place):
            self.values.pop(target.id, None)
            return place
        self.values[target.id] = value
        return value


def _is_fresh(value: Term) -> bool:
    """Whether it may be a new collection or object, which is known by its variable."""
    if type(value) is terms.Product:
        return type(value.left) is ListOf
    if type(value) is terms.Sum:
        return ListOf in map(type, parts(value))
    is_made = is_call(value, roles.NEW_COLLECTION) or is_getter(value, roles.NEW_COLLECTION)
    return is_made or type(value) in (New, ListOf) or value is UNKNOWN


def _is_negative(node: ir.Node | None) -> bool:
    return (type(node) is ir.Op and node.op == "neg") or (type(node) is ir.Const and node.value == -1)
