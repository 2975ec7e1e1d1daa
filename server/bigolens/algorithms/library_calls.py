"""Turns library calls into the terms and events that they stand for."""

from __future__ import annotations

from abc import ABC, abstractmethod

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.terms import NULL, ONE, TWO, UNKNOWN, ZERO, Term, add, binary, integer, is_position

_HASHED = {"map", "set"}


def _by_name(**groups: str) -> dict[str, str]:
    return {name: group for group, names in groups.items() for name in names.split()}


PUTS = _by_name(
    back="append add push offer put insert push_back emplace emplace_back addLast offerLast put_nowait enqueue",
    front="appendleft unshift addFirst offerFirst push_front emplace_front",
)
_TAKES = _by_name(
    back="pop pop_back pollLast removeLast popBack",
    front="popleft shift poll pollFirst remove removeFirst pop_front get get_nowait take dequeue popFront",
)
ROLES = _by_name(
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


class LibraryCalls(ABC):
    facts: Facts
    function: ir.Function
    operations: dict[ir.Node, tuple[str, str | None]]
    ordered: set[Term]
    """The containers that were constructed with a comparison or a key function."""
    work: int
    """Nodes read so far, with each use of a temporary counted in full."""

    @abstractmethod
    def emit(self, events: str, target: Term, value: Term, end: str = "") -> Event: ...

    @abstractmethod
    def subscript(self, owner: Term, index: Term) -> Term: ...

    @abstractmethod
    def compound(self, node: ir.Node) -> Term:
        """The value of a node that holds statements."""

    def _length(self, collection: Term) -> Term:
        self.facts.measured.add(collection)
        return ("len", collection)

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

    def _library(self, node: ir.Call, name: str, operands: list[Term], is_method: bool) -> Term | None:
        first, rest = operands[0], operands[1:]
        match ROLES.get(name, name), rest:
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
            case "swap", [_] if not is_method and all(type(each) is ir.Name for each in node.args):
                # Copies of items are exchanged, not the items.
                before, after = (ir.Literal(node.start, node.end, "tuple", node.args[::step]) for step in (1, -1))
                return self.compound(ir.Assign(node.start, node.end, before, after))
            case "swap", [other] if not is_method:
                return self._swap(first, other)
            case "iter_swap", [other]:
                return self._swap(self.subscript(NULL, first), self.subscript(NULL, other))
            case "swap", [left, right] if isinstance(node.callee, ir.Attr) and not is_method:
                return self._swap(self.subscript(first, left), self.subscript(first, right))
            case "getKey" | "getValue", []:
                return half(first, name) if first[0] == "list" and len(first) == 3 else ("field", first, f"{name}()")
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
        role = ROLES.get(name)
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
        elif name in PUTS or role == "extend":
            item = arguments[0] if len(arguments) == 1 else ("list", *arguments)
            self._note_key(node, container, item)
            if self._kind(node) in _HASHED:
                self.emit("puts", container, item, "keyed")
                return ("out", item, container)
            self.emit("puts", container, item, heap_end or PUTS.get(name, "back"))
        elif role == "remove":
            position = arguments[0]
            is_front = integer(position) == 0
            element = ("end", container) if is_front else self._element(node, container, position)
            self.emit("takes", container, element, "front" if is_front else "back" if element[0] == "end" else "inside")
            return ("list", element) if name == "splice" else element
        else:
            return None
        return UNKNOWN


def half(pair: Term, name: str) -> Term:
    item: Term = pair[1 if name in ("first", "getKey") else 2]
    return item
