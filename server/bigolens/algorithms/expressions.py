"""Turns IR expressions into terms."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from typing import TypeVar

from bigolens import ir
from bigolens.algorithms.library_calls import PUTS, ROLES, LibraryCalls, half
from bigolens.algorithms.terms import (
    NULL,
    THIS,
    ZERO,
    Term,
    add,
    binary,
)

T = TypeVar("T")
_NAMESPACES = {"Math", "math", "Arrays", "Collections", "Objects", "Integer", "Array", "Object", "heapq", "ranges"}
RUNNING_TOTALS = {"accumulate", "partial_sum", "cumsum", "inclusive_scan", "exclusive_scan", "parallelPrefix"}
BISECT = "bisect"
_ARITHMETIC = {"plus": "+", "minus": "-", "times": "*", "over": "/", "modulo": "%", "shift_right": ">>"}
"""The operations of big numbers, which are written as calls."""
_LODASH_SEARCHES = ("sortedIndex", "sortedLastIndex")
_TELLING_NAMES = {"heapify", "heappush", "heappop", "swap"}
"""Users give their own functions these names too, so they count only where the analysis saw the library's."""
PRINTS = {"print", "println", "printf", "log"}
EACH = {
    *("forEach", "map", "filter", "reduce", "some", "every", "find", "findIndex", "flatMap"),
    *("anyMatch", "allMatch", "noneMatch", "mapToInt", "mapToLong", "mapToDouble", "mapToObj"),
    *("partition", "stable_partition", "copy_if"),
}
"""The library's loops, which call back for each item."""


class Evaluator(LibraryCalls):
    """The expression half of the pass; `reading.Reader` adds statements."""

    values: dict[str, Term]
    """What the temporaries in scope hold."""
    hidden_roles: Mapping[str, str]
    """What the methods of an array that is out of sight do, by their names: see `hidden_arrays`."""

    @abstractmethod
    def variable(self, name: str) -> Term: ...

    @abstractmethod
    def resolve(self, call: ir.Call) -> ir.Function | None: ...

    @abstractmethod
    def invoke(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term: ...

    @abstractmethod
    def each(self, collection: Term, callback: ir.Function, name: str, rest: list[Term]) -> Term: ...

    @abstractmethod
    def closure(self, function: ir.Function, arguments: list[Term]) -> Term: ...

    @abstractmethod
    def either_way(self, test: ir.Node, then: Callable[[], T], otherwise: Callable[[], T]) -> list[T]: ...

    def term(self, node: ir.Node | None) -> Term:
        self.work += 1
        if type(node) is ir.Name:
            return self.variable(node.id)
        if type(node) is ir.Const:
            return ("const", node.value)
        if type(node) is ir.Attr:
            owner = self.term(node.owner)
            if owner[0] == "list" and len(owner) == 3 and node.name in ("first", "second"):
                return half(owner, node.name)
            is_length = node.name == "length" or (node.name == "size" and self._is_keyed(owner))
            return self._length(owner) if is_length and owner != THIS else ("field", owner, node.name)
        if type(node) is ir.Op:
            return self._operator(node)
        if type(node) is ir.Index:
            return self._element(node, self.term(node.owner), self.term(node.index))
        if type(node) is ir.Call:
            return self._call(node)
        match node:
            case None:
                return NULL
            case ir.Literal():
                return ("list", *map(self.term, node.items))
            case ir.Slice():
                return ("slice", self.term(node.owner), self.term(node.lower), self.term(node.upper))
            case ir.Spread():
                return self.term(node.value)
        return self.compound(node)

    def _is_keyed(self, owner: Term) -> bool:
        """Whether it is a map or set that JavaScript code has made here."""
        made = [owner, *(write.value for write in self.facts.writes if write.target == owner)]
        return any(value[:2] in (("new", "Set"), ("new", "Map")) for value in made)

    def _operator(self, node: ir.Op) -> Term:
        if node.op == "?:":
            return self.compound(node)
        operands = [self.term(operand) for operand in node.args]
        match node.op, operands:
            case "neg", [operand]:
                return add(ZERO, operand, -1)
            case "deref", [("var" | "+", *_) as pointer]:
                return self.subscript(NULL, pointer)
            case ("deref" | "address", [operand]) | ("~", [("~", operand)]) | (",", [*_, operand]):
                return operand
            case "delete", [("at" | "end", owner, *_)]:
                self.emit("takes", owner, operands[0], "inside" if operands[0][0] == "at" else "back")
            case "<<", [("var", "cout") | ("call", "print", *_), *shown]:
                return self.emit("calls", ("call", "print", self.work, *shown), ("list", *shown)).target
            case "in", [item, container]:
                self._note_key(node, container, item)
            case operator, [_, _, *_] if operator not in ("format", "markup"):
                return reduce(lambda left, right: binary(operator, left, right), operands)
        return (node.op, *operands)

    def _call(self, node: ir.Call) -> Term:
        callee, receiver, name = node.callee, None, ""
        if isinstance(callee, ir.Attr):
            name = callee.name
            if name in ("call", "apply") and node.args and _is_mere_receiver(node.args[0]):
                return self._call(replace(node, callee=callee.owner, args=node.args[1:]))
            if name in PUTS and type(callee.owner) is ir.Op and callee.owner.op == "?:":
                test, *lists = callee.owner.args
                first, second = (replace(node, callee=replace(callee, owner=each)) for each in lists)
                return self.either_way(test, lambda: self._call(first), lambda: self._call(second))[0]
            if not (isinstance(callee.owner, ir.Name) and callee.owner.id in _NAMESPACES):
                receiver = self.term(callee.owner)
        elif isinstance(callee, ir.Name):
            name = callee.id
        elif isinstance(callee, ir.New) and callee.type.name == "hash":
            name = "hash"
        else:
            self.term(callee)
        function = self.resolve(node)
        if not function and node.args and (result := self._with_callback(node, name, receiver)):
            return result
        arguments = [self.term(argument) for argument in node.args]
        if function:
            named = node.keywords or {}
            rest = takewhile(lambda param: param.name in named, function.params[len(arguments) :])
            arguments += [self.term(named[param.name]) for param in rest]
            return self.invoke(function, receiver, arguments)
        operation = self.operations.get(node, ("",))[0]
        if operation.startswith(BISECT) or (receiver == ("var", "_") and name.startswith(_LODASH_SEARCHES)):
            name = BISECT
        elif name == BISECT or (name in _TELLING_NAMES and not operation):
            name = ""
        if name in self.hidden_roles and arguments:
            return self._hidden(self.hidden_roles[name], receiver or THIS, arguments)
        operands = [receiver, *arguments] if receiver else arguments
        if len(operands) == 2 and operation in _ARITHMETIC and name != "compareTo":
            return binary(_ARITHMETIC[operation], *operands)
        if operands and (known := self._library(node, name, operands, receiver is not None)):
            return known
        if receiver and not arguments and name not in ROLES and name != "sort" and self._kind(node) is None:
            # An accessor of a class that is out of sight.
            return ("field", receiver, f"{name}()")
        term = ("call", name, 0 if ROLES.get(name) == "pure" else self.work, *operands)
        self.emit("calls", term, ("list", *arguments)).receiver = receiver
        return term

    def _with_callback(self, node: ir.Call, name: str, receiver: Term | None) -> Term | None:
        first, last = node.args[0], node.args[-1]
        if receiver and name == "computeIfAbsent" and isinstance(last, ir.Lambda):
            element = self._element(node, receiver, key := self.term(first))
            self.emit("tests", ("false", element), NULL)
            value = self.closure(last.function, [key])
            self.emit("writes", element, ("list",) if value[0] == "new" else value)
            return element
        if not receiver and name in EACH and isinstance(last, ir.Lambda):
            return self.each(self.term(first), last.function, name, [])
        callback = first.function if isinstance(first, ir.Lambda) else None
        if name in EACH and type(first) in (ir.Name, ir.Attr):
            # A method reference takes the item as its argument, or as its receiver.
            callback = self.resolve(replace(node, callee=first, args=[node]))
            callback = callback or self.resolve(replace(node, callee=first, args=[]))
        if not callback or not (receiver or (name in EACH and len(node.args) > 1)):
            return None
        rest = [self.term(argument) for argument in node.args[1:]]
        return self.each(receiver or rest.pop(0), callback, name, rest)

    def _hidden(self, role: str, array: Term, arguments: list[Term]) -> Term:
        if role.endswith(" given"):
            role, array, arguments = role.removesuffix(" given"), arguments[0], arguments[1:] or arguments
        first = self.subscript(array, arguments[0])
        if role == "element" or len(arguments) == 1:
            return first
        if role == "store":
            return self.emit("writes", first, arguments[1]).value
        second = self.subscript(array, arguments[1])
        return ("<=>", first, second) if role == "compare" else self._swap(first, second)


def _is_mere_receiver(node: ir.Node) -> bool:
    """The first argument of JavaScript's `call` and `apply`, where it adds nothing."""
    return (type(node) is ir.Name and node.id in (ir.THIS, "Math")) or (type(node) is ir.Const and node.value is None)
