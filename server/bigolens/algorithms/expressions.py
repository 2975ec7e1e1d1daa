"""Turns IR expressions into terms, and library calls into the events that they stand for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from typing import TypeVar

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.terms import (
    NULL,
    ONE,
    THIS,
    TWO,
    UNKNOWN,
    ZERO,
    Term,
    add,
    binary,
    integer,
    is_position,
)

T = TypeVar("T")
_HASHED = {"map", "set"}


def _by_name(**groups: str) -> dict[str, str]:
    return {name: group for group, names in groups.items() for name in names.split()}


_PUTS = _by_name(
    back="append add push offer put insert push_back emplace emplace_back addLast offerLast put_nowait enqueue",
    front="appendleft unshift addFirst offerFirst push_front emplace_front",
)
_TAKES = _by_name(
    back="pop pop_back pollLast removeLast popBack",
    front="popleft shift poll pollFirst remove removeFirst pop_front get get_nowait take dequeue popFront",
)
_ROLES = _by_name(
    length="len size length",
    element="get charAt at getOrDefault charCodeAt codePointAt elementAt setdefault computeIfAbsent",
    store="set put setCharAt putIfAbsent insert_or_assign",
    peek="peek top back front peekLast peekFirst getLast getFirst lastElement element",
    member="contains has containsKey includes count hasOwnProperty",
    same="floor trunc int Number BigInt toIntExact parseInt ord "
    "list tuple iter iterator listIterator reversed stream toCharArray intValue valueOf move from values",
    slice="slice subList copyOfRange substring",
    remove="pop remove delete discard erase splice deleteCharAt",
    extend="extend addAll",
    empty="isEmpty empty",
    pure="min max abs end begin find",
)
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


class Evaluator(ABC):
    """The expression half of the pass; `reading.Reader` adds statements."""

    facts: Facts
    function: ir.Function
    values: dict[str, Term]
    """What the temporaries in scope hold."""
    operations: dict[ir.Node, tuple[str, str | None]]
    ordered: set[Term]
    """The containers that were constructed with a comparison or a key function."""
    hidden_roles: Mapping[str, str]
    """What the methods of an array that is out of sight do, by their names: see `hidden_arrays`."""
    work: int
    """Nodes read so far, with each use of a temporary counted in full."""

    @abstractmethod
    def emit(self, events: str, target: Term, value: Term, end: str = "") -> Event: ...

    @abstractmethod
    def subscript(self, owner: Term, index: Term) -> Term: ...

    @abstractmethod
    def variable(self, name: str) -> Term: ...

    @abstractmethod
    def compound(self, node: ir.Node) -> Term:
        """The value of a node that holds statements."""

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
                return _half(owner, node.name)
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

    def _length(self, collection: Term) -> Term:
        self.facts.measured.add(collection)
        return ("len", collection)

    def _is_keyed(self, owner: Term) -> bool:
        """Whether it is a map or set that JavaScript code has made here."""
        made = [owner, *(write.value for write in self.facts.writes if write.target == owner)]
        return any(value[:2] in (("new", "Set"), ("new", "Map")) for value in made)

    def _kind(self, node: ir.Node) -> str | None:
        return self.operations.get(node, ("", None))[1]

    def _note_key(self, node: ir.Node, container: Term, key: Term) -> None:
        if self._kind(node) in _HASHED:
            self.emit("lookups", container, key)

    def _element(self, node: ir.Node, owner: Term, index: Term) -> Term:
        self._note_key(node, owner, index)
        if index == ("const", -1) or index == ("+", -1, ("len", owner)):
            return ("end", owner)
        if owner[0] == "list" and index == ZERO and len(owner) > 1:
            return owner[1]  # type: ignore[no-any-return]
        return self.subscript(owner, index)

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
            if name in _PUTS and type(callee.owner) is ir.Op and callee.owner.op == "?:":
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
        if receiver and not arguments and name not in _ROLES and name != "sort" and self._kind(node) is None:
            # An accessor of a class that is out of sight.
            return ("field", receiver, f"{name}()")
        term = ("call", name, 0 if _ROLES.get(name) == "pure" else self.work, *operands)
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

    def _library(self, node: ir.Call, name: str, operands: list[Term], is_method: bool) -> Term | None:
        first, rest = operands[0], operands[1:]
        match _ROLES.get(name, name), rest:
            case "length", []:
                return self._length(first)
            case "same", []:
                return first
            case "pure", [key] if name == "find" and is_method:
                self._note_key(node, first, key)
            case "next", [] if is_method and not self.operations.get(node, ("read",))[0].startswith("read"):
                position = ("var", first)
                self.emit("writes", position, add(position, ONE))
                return self.subscript(first, position)
            case "next" | "prev", [] | [_] if not is_method and self.function.module.language == "cpp":
                return add(first, rest[0] if rest else ONE, 1 if name == "next" else -1)
            case "midpoint", [other]:
                return ("/", add(first, other), TWO)
            case "empty", []:
                return ("not", first)
            case "peek", []:
                if name == "front":
                    self.emit("tests", ("front", first), NULL)
                return ("end", first)
            case "element", [index] if index == ZERO and name.endswith("CodeAt") and first[0] == "at":
                return first
            case "element", [index, *_] if is_method:
                element = self._element(node, first, index)
                if name in ("setdefault", "computeIfAbsent"):
                    self.emit("writes", element, ("list",))
                return element
            case "element", [] if name.endswith("CodeAt"):
                return first
            case "store", [index, value] if is_method:
                # A list's `set` gives the item that it replaces.
                write = self.emit("writes", self.subscript(first, index), value)
                return write.target if name == "set" else write.value
            case "merge", [index, value, _] if is_method:
                element = self._element(node, first, index)
                return self.emit("writes", element, add(element, value)).value
            case "member", [item] if is_method:
                self._note_key(node, first, item)
                return ("in", item, first)
            case "slice", [lower, *upper]:
                return ("slice", first, lower, upper[0] if upper else NULL)
            case "equals" | "equalsIgnoreCase", [other]:
                return binary("==", first, other)
            case "compare", [left, right] if is_method and is_position(left) and is_position(right):
                self.emit("calls", ("call", name, self.work, *operands), ("list", *rest)).receiver = first
                return ("<=>", left, right)
            case "compareTo" | "compare" | "compareToIgnoreCase" | "localeCompare" | "strcmp", [*_, _]:
                return ("<=>", *operands[-2:])
            case "swap", [other] if not is_method:
                return self._swap(first, other)
            case "iter_swap", [other]:
                return self._swap(self.subscript(NULL, first), self.subscript(NULL, other))
            case "swap", [left, right] if isinstance(node.callee, ir.Attr) and not is_method:
                return self._swap(self.subscript(first, left), self.subscript(first, right))
            case "getKey" | "getValue", [] if first[0] == "list" and len(first) == 3:
                return _half(first, name)
            case "extend", [_, *_] if not is_method:
                return self._container(node, name, first, rest)
            case "divmod", [divisor]:
                return ("list", ("/", first, divisor), ("%", first, divisor))
            case "addExact", [other]:
                return add(first, other)
            case "remove", [start, count, items] if start == ZERO and count == ("len", first):
                return self.emit("writes", first, items).value
            case "remove", [start, ("const", 2), left, right]:
                self.emit("writes", self.subscript(first, start), left)
                return self.emit("writes", self.subscript(first, add(start, ONE)), right).value
            case "remove", [start, count] if name == "splice" and count != ONE:
                return self.emit("takes", first, ("slice", first, start, add(start, count)), "inside").value
            case "setLength", [length] if length == add(("len", first), ONE, -1):
                return self.emit("takes", first, ("end", first), "back").value
            case "floorMod", [divisor]:
                return ("%", first, divisor)
            case "pow", [exponent] if exponent == TWO:
                return ("*", first, first)
            case "heappush" | "heappushpop" | "heapreplace", [item]:
                return self.emit("puts", first, item, "least").value
            case "heappop", []:
                return self.emit("takes", first, ("end", first), "least").value
        return self._container(node, name, first, rest) if is_method else None

    def _swap(self, left: Term, right: Term) -> Term:
        self.emit("writes", left, right)
        self.emit("writes", right, left)
        return UNKNOWN

    def _container(self, node: ir.Call, name: str, container: Term, arguments: list[Term]) -> Term | None:
        heap_end = "least" if self._kind(node) == "heap" or container in self.ordered else ""
        role = _ROLES.get(name)
        if not arguments:
            if name not in _TAKES:
                return None
            # C++ calls it `pop` at either end; a queue is read through `front`.
            is_queue = name == "pop" and any(test.target == ("front", container) for test in self.facts.tests)
            return self.emit(
                "takes", container, ("end", container), heap_end or ("front" if is_queue else _TAKES[name])
            ).value
        if (name in ("insert", "add") and len(arguments) == 2) or (name == "splice" and len(arguments) == 3):
            self.emit("puts", container, arguments[-1], "front" if arguments[0] == ZERO else "inside")
        elif name in _PUTS or role == "extend":
            item = arguments[0] if len(arguments) == 1 else ("list", *arguments)
            self._note_key(node, container, item)
            if self._kind(node) in _HASHED:
                self.emit("puts", container, item, "keyed")
                return ("out", item, container)
            self.emit("puts", container, item, heap_end or _PUTS.get(name, "back"))
        elif role == "remove":
            position = arguments[0]
            is_front = integer(position) == 0
            element = ("end", container) if is_front else self._element(node, container, position)
            self.emit("takes", container, element, "front" if is_front else "back" if element[0] == "end" else "inside")
            return ("list", element) if name == "splice" else element
        else:
            return None
        return UNKNOWN


def _is_mere_receiver(node: ir.Node) -> bool:
    """The first argument of JavaScript's `call` and `apply`, where it adds nothing."""
    return (type(node) is ir.Name and node.id in (ir.THIS, "Math")) or (type(node) is ir.Const and node.value is None)


def _half(pair: Term, name: str) -> Term:
    half: Term = pair[1 if name in ("first", "getKey") else 2]
    return half
