"""Turns library calls into the terms and events that they stand for."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, binary, is_position, subtract
from bigolens.algorithms.events.queries import integer
from bigolens.algorithms.events.recording import Recorder
from bigolens.algorithms.events.terms import MINUS_ONE, NULL, ONE, TWO, UNKNOWN, ZERO, Length, ListOf, Slice, Term, Top
from bigolens.algorithms.events.trace import End
from bigolens.facts import roles
from bigolens.library import OPERATIONS, Operation, declared_operation, library_for

_HASHED = ("map", "set")
_DECLARED = declared_operation("1")
"""Stands for any call whose cost the user has declared."""


class LibraryCall(NamedTuple):
    node: ir.Call
    name: str
    subject: Term
    """The receiver, or else the first argument."""
    rest: list[Term]
    is_method: bool


class LibraryCalls(Recorder, ABC):
    ordered: set[Term]
    """The containers that were constructed with a comparison or a key function."""

    @abstractmethod
    def compound(self, node: ir.Node) -> Term:
        """The value of a node that holds statements."""

    def operation_of(self, node: ir.Node) -> Operation | None:
        use = self.operations.get(node)
        return OPERATIONS.get(use.name, _DECLARED) if use else None

    def kind_of(self, node: ir.Node) -> str | None:
        use = self.operations.get(node)
        return use.kind if use else None

    def note_key(self, node: ir.Node, container: Term, key: Term) -> None:
        if self.kind_of(node) in _HASHED:
            self.look_up(container, key)

    def element(self, node: ir.Node, owner: Term, index: Term) -> Term:
        self.note_key(node, owner, index)
        is_last = index == MINUS_ONE or (type(index) is terms.Sum and index == terms.Sum(-1, (Length(owner),)))
        if is_last:
            return Top(owner)
        if type(owner) is ListOf and index == ZERO and owner.operands:
            return owner.operands[0]
        return self.subscript(owner, index)

    def library_call(self, call: LibraryCall) -> Term | None:
        """None where the call has no meaning of its own."""
        if call.name not in roles.ANY:
            return None
        known = (
            self._view(call)
            or self._iteration(call)
            or self._access(call)
            or _arithmetic(call)
            or self._comparison(call)
            or self._exchange(call)
            or self._edit(call)
        )
        if known or not (call.is_method or (call.name in roles.PUT_MANY and call.rest)):
            return known
        return self._put_or_remove(call) if call.rest else self._take(call)

    def _view(self, call: LibraryCall) -> Term | None:
        name, subject = call.name, call.subject
        match call.rest:
            case [] if name in roles.LENGTH:
                return self.length(subject)
            case [] if name in roles.SAME or name in roles.CHARACTER_CODE:
                return subject
            case [] if name in roles.IS_EMPTY:
                return terms.Not(subject)
            case [] if name in roles.PEEK:
                if name in roles.PEEK_FRONT:
                    self.ask(terms.FrontRead(subject))
                return Top(subject)
            case [] if name in roles.ENTRY_KEY or name in roles.ENTRY_VALUE:
                return half_of_pair(subject, is_first=name in roles.ENTRY_KEY) or terms.Field(subject, f"{name}()")
            case [lower, *upper] if name in roles.SLICE:
                return Slice(subject, lower, upper[0] if upper else NULL)
        return None

    def _iteration(self, call: LibraryCall) -> Term | None:
        is_forward = call.name in roles.NEXT
        if not (is_forward or call.name in roles.PREVIOUS):
            return None
        if not call.is_method:
            is_arithmetic = len(call.rest) < 2 and library_for(self.function.module.language).iterators_are_positions
            distance = call.rest[0] if call.rest else ONE
            return (add if is_forward else subtract)(call.subject, distance) if is_arithmetic else None
        operation = self.operation_of(call.node)
        if not is_forward or call.rest or not operation or operation.result == "read":
            return None
        position = terms.Var("", (call.subject,))
        self.write(position, add(position, ONE))
        return self.subscript(call.subject, position)

    def _access(self, call: LibraryCall) -> Term | None:
        """A read or a store by key or position."""
        node, name, owner = call.node, call.name, call.subject
        if name in roles.CHARACTER_CODE and call.rest == [ZERO] and type(owner) is terms.Item:
            return owner
        if not call.is_method:
            return None
        match call.rest:
            case [key] if name in roles.FIND:
                self.note_key(node, owner, key)
            case [key] if name in roles.MEMBER:
                self.note_key(node, owner, key)
                return terms.In(key, owner)
            case [index, *_] if name in roles.ELEMENT:
                element = self.element(node, owner, index)
                if name in roles.ELEMENT_OR_NEW:
                    self.write(element, terms.EMPTY)
                return element
            case [index, value] if name in roles.STORE:
                place = self.subscript(owner, index)
                self.write(place, value)
                return place if name in roles.REPLACE else value
            case [index, value, _] if name in roles.ADD_TO_ENTRY:
                element = self.element(node, owner, index)
                return self.write(element, add(element, value))
        return None

    def _comparison(self, call: LibraryCall) -> Term | None:
        name, operands = call.name, (call.subject, *call.rest)
        if name in roles.EQUALS and len(operands) == 2:
            return binary("==", *operands)
        if name not in roles.COMPARE or not call.rest:
            return None
        if name in roles.COMPARATOR and call.is_method and len(call.rest) == 2 and all(map(is_position, call.rest)):
            # It may compare two positions of an array that is out of sight.
            self.call(terms.Call(name, self.work, operands), call.rest, call.subject)
        return terms.Compare(*operands[-2:])

    def _exchange(self, call: LibraryCall) -> Term | None:
        node, subject = call.node, call.subject
        if call.name in roles.SWAP_POINTED and len(call.rest) == 1:
            return self.swap(self.subscript(NULL, subject), self.subscript(NULL, call.rest[0]))
        if call.name not in roles.SWAP or call.is_method:
            return None
        match call.rest:
            case [_] if all(type(each) is ir.Name for each in node.args):
                # Copies of items are exchanged, not the items.
                before, after = (ir.Literal(node.start, node.end, "tuple", node.args[::step]) for step in (1, -1))
                return self.compound(ir.Assign(node.start, node.end, before, after))
            case [other]:
                return self.swap(subject, other)
            case [left, right] if isinstance(node.callee, ir.Attr):
                return self.swap(self.subscript(subject, left), self.subscript(subject, right))
        return None

    def _edit(self, call: LibraryCall) -> Term | None:
        """The forms of `splice` and its like that say more than a put or a removal, and a heap's functions."""
        name, owner = call.name, call.subject
        match call.rest:
            case [start, count, items] if name in roles.REMOVE and start == ZERO and count == Length(owner):
                return self.write(owner, items)
            case [start, count, left, right] if name in roles.REMOVE and count == TWO:
                self.write(self.subscript(owner, start), left)
                return self.write(self.subscript(owner, add(start, ONE)), right)
            case [start, count] if name in roles.SPLICE and count != ONE:
                return self.take(owner, Slice(owner, start, add(start, count)), End.INSIDE)
            case [length] if name in roles.SET_LENGTH and length == subtract(Length(owner), ONE):
                return self.take(owner, Top(owner), End.BACK)
            case [item] if name in roles.HEAP_PUSH:
                return self.put(owner, item, End.LEAST)
            case [] if name in roles.HEAP_POP:
                return self.take(owner, Top(owner), End.LEAST)
        return None

    def _is_heap(self, call: LibraryCall) -> bool:
        return self.kind_of(call.node) == "heap" or call.subject in self.ordered

    def _take(self, call: LibraryCall) -> Term | None:
        name, container = call.name, call.subject
        if name not in roles.TAKE_FRONT and name not in roles.TAKE_BACK:
            return None
        asked = (test.target for test in self.trace.tests)
        is_front = name in roles.TAKE_FRONT or (name in roles.TAKE_EITHER_END and terms.FrontRead(container) in asked)
        end = End.LEAST if self._is_heap(call) else End.FRONT if is_front else End.BACK
        return self.take(container, Top(container), end)

    def _put_or_remove(self, call: LibraryCall) -> Term | None:
        name, arguments = call.name, call.rest
        if (name in roles.PUT_AT and len(arguments) == 2) or (name in roles.SPLICE and len(arguments) == 3):
            self.put(call.subject, arguments[-1], End.FRONT if arguments[0] == ZERO else End.INSIDE)
            return UNKNOWN
        if name in roles.PUT or name in roles.PUT_MANY:
            return self._put(call, arguments[0] if len(arguments) == 1 else ListOf(tuple(arguments)))
        return self._remove(call, arguments[0]) if name in roles.REMOVE else None

    def _put(self, call: LibraryCall, item: Term) -> Term:
        container = call.subject
        if self.kind_of(call.node) in _HASHED:
            self.look_up(container, item)
            self.put(container, item, End.KEYED)
            return terms.NotIn(item, container)
        end = End.LEAST if self._is_heap(call) else End.FRONT if call.name in roles.PUT_FRONT else End.BACK
        self.put(container, item, end)
        return UNKNOWN

    def _remove(self, call: LibraryCall, position: Term) -> Term:
        container = call.subject
        if integer(position) == 0:
            item = self.take(container, Top(container), End.FRONT)
        else:
            item = self.element(call.node, container, position)
            self.take(container, item, End.BACK if type(item) is Top else End.INSIDE)
        return ListOf((item,)) if call.name in roles.SPLICE else item


def _arithmetic(call: LibraryCall) -> Term | None:
    if len(call.rest) != 1:
        return None
    name, left, right = call.name, call.subject, call.rest[0]
    if name in roles.ADD:
        return add(left, right)
    if name in roles.MIDPOINT:
        return terms.Quotient(add(left, right), TWO)
    if name in roles.MODULO:
        return terms.Remainder(left, right)
    if name in roles.DIVMOD:
        return ListOf((terms.Quotient(left, right), terms.Remainder(left, right)))
    return terms.Product(left, left) if name in roles.POWER and right == TWO else None


def half_of_pair(pair: Term, is_first: bool) -> Term | None:
    """One item of a pair that is written out."""
    return pair.operands[0 if is_first else 1] if type(pair) is ListOf and len(pair.operands) == 2 else None
