"""Turns IR expressions into terms."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from typing import TypeVar

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import binary, negative
from bigolens.algorithms.events.conditions import atoms
from bigolens.algorithms.events.hidden_arrays import Access, ArrayMethod
from bigolens.algorithms.events.library_calls import LibraryCall, LibraryCalls, half_of_pair
from bigolens.algorithms.events.queries import is_new
from bigolens.algorithms.events.terms import NULL, THIS, Call, Field, Item, ListOf, Term, Top, Var
from bigolens.algorithms.events.trace import End
from bigolens.facts import roles
from bigolens.facts.calls import CallResolver

T = TypeVar("T")
BISECT = "bisect"
"""The name that every binary search of a library gets."""
_PRINT = "print"
"""The name that writing to a stream gets."""
_NO_GETTERS = frozenset().union(
    *(roles.LENGTH, roles.ELEMENT, roles.STORE, roles.PEEK, roles.MEMBER, roles.SAME),
    *(roles.SLICE, roles.REMOVE, roles.PUT_MANY, roles.IS_EMPTY, roles.PURE, roles.SORT),
)


class Evaluator(LibraryCalls):
    """The expression half of the pass; `reader.Reader` adds statements."""

    calls: CallResolver
    array_methods: Mapping[str, ArrayMethod]

    @abstractmethod
    def variable(self, name: str) -> Term: ...

    @abstractmethod
    def invoke(self, callee: ir.Function, receiver: Term | None, arguments: list[Term]) -> Term: ...

    @abstractmethod
    def with_callback(self, node: ir.Call, name: str, receiver: Term | None) -> Term | None:
        """The value of a library call that is given a function; None for any other call."""

    def term(self, node: ir.Node | None) -> Term:
        self.work += 1
        if type(node) is ir.Name:
            return self.variable(node.id)
        if type(node) is ir.Const:
            return terms.Const(node.value)
        if type(node) is ir.Attr:
            return self._attribute(self.term(node.owner), node.name)
        if type(node) is ir.Op:
            return self._operator(node)
        if type(node) is ir.Index:
            return self.element(node, self.term(node.owner), self.term(node.index))
        if type(node) is ir.Call:
            return self._call(node)
        match node:
            case None:
                return NULL
            case ir.Literal():
                return ListOf(tuple(map(self.term, node.items)))
            case ir.Slice():
                return terms.Slice(self.term(node.owner), self.term(node.lower), self.term(node.upper))
            case ir.Spread():
                return self.term(node.value)
        return self.compound(node)

    def either_way(self, test: ir.Node, then: Callable[[], T], otherwise: Callable[[], T]) -> list[T]:
        """Reads both arms of `?:`, each under its condition."""
        condition = self.term(test)
        holds, number = self.test(condition), self.work
        with self.under(holds, number):
            first = then()
        with self.under(atoms(condition, False), -number):
            return [first, otherwise()]

    def _attribute(self, owner: Term, name: str) -> Term:
        is_half = name in roles.FIRST_FIELD or name in roles.SECOND_FIELD
        if is_half and (half := half_of_pair(owner, is_first=name in roles.FIRST_FIELD)):
            return half
        is_length = name in roles.LENGTH_FIELD or (name in roles.SIZE_FIELD and self._is_sized_by_field(owner))
        return self.length(owner) if is_length and owner != THIS else Field(owner, name)

    def _is_sized_by_field(self, owner: Term) -> bool:
        made = [owner, *(write.value for write in self.trace.writes if write.target == owner)]
        return any(is_new(value, roles.SIZED_BY_FIELD) for value in made)

    def _operator(self, node: ir.Op) -> Term:
        if node.op == "?:":
            return self.compound(node)
        operands = [self.term(operand) for operand in node.args]
        match node.op, operands:
            case "format", _:
                return terms.Format(tuple(operands))
            case ",", [*_, last]:
                return last
            case operator, [operand]:
                return self._unary(operator, operand)
            case "<<", [stream, *shown] if _is_output_stream(stream):
                return self.call(Call(_PRINT, self.work, tuple(shown)), shown)
            case "in", [item, container]:
                self.note_key(node, container, item)
                return terms.In(item, container)
            case operator, [_, _, *_] if operator != "markup":
                return reduce(lambda left, right: binary(operator, left, right), operands)
        return terms.OtherOperator(node.op, tuple(operands))

    def _unary(self, operator: str, operand: Term) -> Term:
        match operator, operand:
            case "not", _:
                return terms.Not(operand)
            case "neg", _:
                return negative(operand)
            case "deref", Var() | terms.Sum():
                return self.subscript(NULL, operand)
            case "deref" | "address", _:
                return operand
            case "~", terms.OtherOperator("~", [truncated]):
                return truncated
            case "delete", Item(owner) | Top(owner):
                self.take(owner, operand, End.INSIDE if type(operand) is Item else End.BACK)
        return terms.OtherOperator(operator, (operand,))

    def _call(self, node: ir.Call) -> Term:
        if isinstance(node.callee, ir.Attr) and (plain := self._indirect_call(node, node.callee)):
            return plain
        name, receiver = self._name_and_receiver(node.callee)
        function = self.calls.resolve(node, self.function)
        if not function and node.args and (result := self.with_callback(node, name, receiver)):
            return result
        arguments = [self.term(argument) for argument in node.args]
        if not function:
            return self._unseen_call(node, self._library_name(node, name), receiver, arguments)
        named = node.keywords or {}
        rest = takewhile(lambda param: param.name in named, function.params[len(arguments) :])
        return self.invoke(function, receiver, arguments + [self.term(named[param.name]) for param in rest])

    def _indirect_call(self, node: ir.Call, callee: ir.Attr) -> Term | None:
        """`f.call(this, x)` is `f(x)`, and `(test ? a : b).push(x)` is a push in each arm."""
        if callee.name in roles.CALL_WITH_RECEIVER and node.args and _is_mere_receiver(node.args[0]):
            return self._call(replace(node, callee=callee.owner, args=node.args[1:]))
        if callee.name in roles.PUT and type(callee.owner) is ir.Op and callee.owner.op == "?:":
            test, *lists = callee.owner.args
            first, second = (replace(node, callee=replace(callee, owner=each)) for each in lists)
            return self.either_way(test, lambda: self._call(first), lambda: self._call(second))[0]
        return None

    def _name_and_receiver(self, callee: ir.Node) -> tuple[str, Term | None]:
        if isinstance(callee, ir.Attr):
            is_namespace = isinstance(callee.owner, ir.Name) and callee.owner.id in roles.NAMESPACES
            return callee.name, None if is_namespace else self.term(callee.owner)
        if isinstance(callee, ir.Name):
            return callee.id, None
        if isinstance(callee, ir.New) and callee.type.name in roles.HASH:
            return callee.type.name, None
        self.term(callee)
        return "", None

    def _library_name(self, node: ir.Call, name: str) -> str:
        """Empty where a name only looks like the library's."""
        operation = self.operation_of(node)
        if operation and operation.name.startswith(BISECT):
            return name if name in roles.ENTRIES_OF_KEY and len(node.args) == 1 else BISECT
        return "" if name == BISECT or (name in roles.OFTEN_REDEFINED and not operation) else name

    def _unseen_call(self, node: ir.Call, name: str, receiver: Term | None, arguments: list[Term]) -> Term:
        if name in self.array_methods and arguments:
            return self._array_method(self.array_methods[name], receiver or THIS, arguments)
        operands = [receiver, *arguments] if receiver else arguments
        operation = self.operation_of(node)
        if operation and operation.result == "arithmetic" and len(operands) == 2 and name not in roles.COMPARE:
            return binary(operation.variant, *operands)  # big numbers, whose operators are written as calls
        call = LibraryCall(node, name, operands[0], operands[1:], bool(receiver)) if operands else None
        if call and (known := self.library_call(call)):
            return known
        if receiver and not arguments and name not in _NO_GETTERS and self.kind_of(node) is None:
            return Field(receiver, f"{name}()")
        return self.call(Call(name, 0 if name in roles.PURE else self.work, tuple(operands)), arguments, receiver)

    def _array_method(self, method: ArrayMethod, array: Term, arguments: list[Term]) -> Term:
        if method.is_array_given:
            array, arguments = arguments[0], arguments[1:] or arguments
        first = self.subscript(array, arguments[0])
        if method.access is Access.READ or len(arguments) == 1:
            return first
        if method.access is Access.STORE:
            return self.write(first, arguments[1])
        second = self.subscript(array, arguments[1])
        return terms.Compare(first, second) if method.access is Access.COMPARE else self.swap(first, second)


def _is_output_stream(term: Term) -> bool:
    """`cout`, or `cout << x`."""
    return (type(term) is Var and term.name in roles.OUTPUT_STREAM) or (type(term) is Call and term.callee == _PRINT)


def _is_mere_receiver(node: ir.Node) -> bool:
    """The first argument of `call` and `apply`, where it adds nothing."""
    if type(node) is ir.Name:
        return node.id == ir.THIS or node.id in roles.MATH_NAMESPACE
    return type(node) is ir.Const and node.value is None
