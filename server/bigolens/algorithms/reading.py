"""The one pass over a function that makes its facts.

Temporaries are replaced by their values and small helpers are read in place, so a swap is the same two writes
whether it was written with a tuple, a spare variable or a call.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from bigolens import ir
from bigolens.algorithms.callbacks import Callbacks
from bigolens.algorithms.control import unpacked
from bigolens.algorithms.expressions import PRINTS
from bigolens.algorithms.facts import BREAK, CONTINUE, RAISE, RETURN, Facts
from bigolens.algorithms.scope import Scope, is_task, only_prints
from bigolens.algorithms.terms import (
    NULL,
    ONE,
    THIS,
    UNKNOWN,
    Term,
    atoms,
    binary,
    either,
    is_call,
    mentions,
    middles,
    parts,
)

_MOST_WORK = 8000
"""About 500 lines. Some detectors pair events up, so the rest of a longer function is left unread."""
_LARGEST_TEMPORARY = 60
_DEEPEST_HELPER = 3
_CONSTRUCTORS = ("set", "dict", "list", "deque", "defaultdict", "OrderedDict", "bytearray", "Array", "fill", "clone")


class Reader(Callbacks):
    def __init__(self, function: ir.Function, scope: Scope, hidden_roles: Mapping[str, str]) -> None:
        self.hidden_roles = hidden_roles
        self.scope = scope
        self.function = function
        self.facts = Facts(
            function=function, params=[("var", param.name) for param in function.params], sources={function}
        )
        self.operations = scope.operations(function)
        self.is_recursive = scope.is_recursive(function)
        self.values = {}
        self.ordered = set()
        self.work = 0
        self.helpers = []
        self.aliases: dict[str, Term] = {}
        """The local references to items, through which a write reaches the item."""
        self.built: Term | None = None
        """The comprehension being read."""

    def variable(self, name: str) -> Term:
        return self.values.get(name) or (not self.helpers and self.aliases.get(name)) or self._place(name)

    def resolve(self, call: ir.Call) -> ir.Function | None:
        return self.scope.resolve(call, self.function)

    def invoke(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term:
        site = self.work
        self.facts.sources.add(callee)
        is_new = callee is not self.facts.function and callee not in self.helpers
        is_repeated = self.loop or self.is_recursive or len(callee.body) == 1
        if is_new and is_repeated and len(self.helpers) < _DEEPEST_HELPER and self.scope.is_small(callee):
            return self._inline(callee, receiver, arguments)
        term = ("call", callee, site, *([receiver] if receiver and receiver != THIS else []), *arguments)
        self.emit("calls", term, ("list", *arguments)).receiver = receiver
        return term

    def _inline(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term:
        saved = self.function, self.values, self.operations
        captured = self.values.items() if callee.outer is self.function else ()
        self.values = {name: value for name, value in captured if name not in callee.locals}
        self.values.update(zip((param.name for param in callee.params), arguments, strict=False))
        self.values[ir.THIS] = receiver or saved[1].get(ir.THIS, THIS)
        self.function, self.operations = callee, self.scope.operations(callee)
        self.helpers.append(callee)
        value = self._result(callee)
        self.helpers.pop()
        self.function, self.values, self.operations = saved
        return value

    def compound(self, node: ir.Node) -> Term:
        match node:
            case ir.Assign():
                return self._assign(node)
            case ir.Op(args=[test, then, otherwise]):
                return either(self.either_way(test, lambda: self.term(then), lambda: self.term(otherwise)))
            case ir.New() if (
                is_task(self.function) and self.function.owner and node.type.name == self.function.owner.name
            ):
                return self.invoke(self.function, None, [self.term(argument) for argument in node.args])
            case ir.New():
                return ("new", node.type.name, *map(self.term, node.args))
            case ir.Build():
                return self._build(node, ("built", self.work))
            case ir.Yield():
                value = self.term(node.value)
                self.emit("puts", self.built or ("yielded",), value, "back")
            case ir.Lambda() if not self.scope.is_reported(node.function):
                self.closure(node.function, [])
            case ir.Try():
                # Where the attempt is to return at once, as from a table, the work is in the handler.
                if self.block(node.body) and node.handlers:
                    self.block(node.handlers[0])
                self.block(node.final)
            case ir.Opaque():
                self.block(node.parts)
        return UNKNOWN

    def _build(self, node: ir.Build, container: Term) -> Term:
        outer, self.built = self.built, container
        self.block(node.body)
        self.built = outer
        return ("new", node.kind, container, *(put.value for put in self.facts.puts[-1:] if put.target == container))

    def block(self, statements: list[ir.Node]) -> bool:
        for node in statements:
            if self.work > _MOST_WORK:
                break
            if type(node) is ir.Assign:
                self._assign(node)
            elif type(node) is ir.If:
                if self._branch(node):
                    return True
            elif type(node) is ir.Return:
                self._return(node)
                return True
            elif self.helpers and only_prints(node):
                continue
            elif type(node) is ir.ForEach:
                self._for_each(node)
            elif type(node) is ir.Loop:
                self._while(node)
            elif type(node) is ir.Jump:
                self.emit("exits", BREAK if node.breaks else CONTINUE, NULL)
                return True
            else:
                self._effect(node)
        return False

    def _effect(self, node: ir.Node) -> None:
        if type(node) is ir.Op and node.op in ("and", "or") and len(node.args) == 2:
            condition = self.term(node.args[0])
            self._test(condition)
            with self._under(atoms(condition, node.op == "and"), self.work):
                self._effect(node.args[1])
            return
        value, calls = self.term(node), self.facts.calls
        if calls and calls[-1].target is value:
            calls[-1].is_unseen_effect = not calls[-1].callee and calls[-1].name not in PRINTS
        elif value[0] == "out":
            self._not_a_lookup(value[2], value[1])

    def _not_a_lookup(self, container: Term, key: Term) -> None:
        """Storing under a key, or adding to a set and ignoring the answer, asks it nothing."""
        lookups = self.facts.lookups
        if lookups and (lookups[-1].target, lookups[-1].value) == (container, key):
            lookups.pop()

    def _return(self, node: ir.Return) -> None:
        if carried := self.carried:
            self._arms(node.value, lambda value: value != carried and self.emit("writes", carried, value))
        elif self.returned is not None:
            if not node.raises:
                self.returned.append((self.term(node.value), self.guards))
        else:
            self._arms(node.value, lambda value: self.emit("exits", RAISE if node.raises else RETURN, value))

    def _arms(self, node: ir.Node | None, use: Callable[[Term], object]) -> None:
        """Uses a value, or each arm of `?:` under its condition."""
        if type(node) is ir.Op and node.op == "?:":
            test, then, otherwise = node.args
            self.either_way(test, lambda: self._arms(then, use), lambda: self._arms(otherwise, use))
        else:
            use(self.term(node))

    def _assign(self, node: ir.Assign) -> Term:
        target = node.target
        if node.value is None:
            return UNKNOWN
        if node.op and node.op != "or":
            return self._update(node, node.op)
        if isinstance(target, ir.Literal):
            return self._unpack(target, node.value)
        if isinstance(target, ir.Name) and node.type:
            self.aliases.pop(target.id, None)
        place = self._target(target) if node.op else self._overwritten(target)
        if node.op:
            self.emit("tests", ("false", place), NULL)
        if isinstance(node.value, ir.Build) and isinstance(target, ir.Name):
            # Its items go straight into the variable, unless they are made from its old value.
            is_reused = any(isinstance(each, ir.Name) and each.id == target.id for each in ir.walk(node.value.body))
            value = self._build(node.value, ("built", self.work) if is_reused else place)
            return self._remember(target, place, self.emit("writes", place, value if is_reused else value[:2]).value)
        if (
            isinstance(node.value, ir.New)
            and [type(each) for each in node.value.args] == [ir.Lambda]
            and node.value not in self.operations
        ):
            self.ordered.add(place)
        written: list[Term] = []
        self._arms(node.value, lambda value: written.append(self.emit("writes", place, value).value))
        if len(written) > 1 or node.op:
            is_verdict = all(value[0] in ("<", "<=>") for value in written)
            return self._remember(target, place, either(written) if is_verdict else place)
        if isinstance(target, ir.Name) and node.type and node.type.by_reference and written[0][0] == "at":
            self.aliases[target.id] = written[0]
        return self._remember(target, place, written[0])

    def _unpack(self, target: ir.Literal, source: ir.Node) -> Term:
        def assign(value: Term) -> None:
            pieces = [(item, self._overwritten(item), piece) for item, piece in unpacked(target, value)]
            for item, place, piece in pieces:
                self.emit("writes", place, piece)
                self._remember(item, place, place if is_choice else piece)

        is_choice = type(source) is ir.Op and source.op == "?:"
        self._arms(source, assign)
        return UNKNOWN

    def _update(self, node: ir.Assign, operator: str) -> Term:
        target, place = node.target, self._target(node.target)
        held = self.values.get(target.id) if isinstance(target, ir.Name) else None

        def update(value: Term) -> None:
            if operator == "+" and value[0] == "list":
                for item in value[1:]:
                    self.emit("puts", place, item, "back")
            elif operator == "+" and value[:2] == ("new", "list"):
                self.emit("puts", place, value, "back")
            elif operator == "-" and place[0] == "len" and value == ONE:
                self.emit("takes", place[1], ("end", place[1]), "back")
            else:
                self.emit("writes", place, binary(operator, place, value))

        self._arms(node.value, update)
        # A comparison whose sign is turned still compares the same two items.
        is_turned = held and operator == "*" and held[0] in ("call", "<=>") and _is_negative(node.value)
        if isinstance(target, ir.Name) and not is_turned and not self._is_alias(target):
            # A middle may be worked out in steps.
            is_plain = type(node.value) in (ir.Const, ir.Name)
            value = binary(operator, held, self.term(node.value)) if held and is_plain else UNKNOWN
            self.values.pop(target.id, None)
            if middles(value):
                self._remember(target, place, value)
        return place

    def _target(self, node: ir.Node) -> Term:
        return self._place(node.id) if isinstance(node, ir.Name) and not self._is_alias(node) else self.term(node)

    def _overwritten(self, node: ir.Node) -> Term:
        place = self._target(node)
        if place[0] == "at":
            self._not_a_lookup(*place[1:])
        return place

    def _is_alias(self, name: ir.Name) -> bool:
        """Whether it is a reference, local or a helper's parameter, so that a write reaches what it stands for."""
        if not self.helpers:
            return name.id in self.aliases
        return any(param.name == name.id and param.type and param.type.by_reference for param in self.function.params)

    def _remember(self, target: ir.Node, place: Term, value: Term) -> Term:
        if not isinstance(target, ir.Name) or place[0] != "var" or self._is_alias(target):
            return value
        is_fresh = value[0] in ("new", "list", "?") or (value[0] == "*" and value[1][0] == "list")
        is_fresh |= is_call(value, *_CONSTRUCTORS) or value[::2] == ("field", "clone()")
        is_fresh |= value[0] == "+" and any(part[0] == "list" for part in parts(value))
        if is_fresh or len(parts(value)) > _LARGEST_TEMPORARY or mentions(value, place):
            self.values.pop(target.id, None)
            return place
        self.values[target.id] = value
        return value


def _is_negative(node: ir.Node | None) -> bool:
    return (type(node) is ir.Op and node.op == "neg") or (type(node) is ir.Const and node.value == -1)
