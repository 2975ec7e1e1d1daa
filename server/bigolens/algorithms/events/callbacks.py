"""Functions that are read where they are used: closures, and the callbacks of loops such as `map` and `reduce`."""

from dataclasses import replace
from typing import NamedTuple

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, either
from bigolens.algorithms.events.conditions import Atom, negate
from bigolens.algorithms.events.control import Control, item_at
from bigolens.algorithms.events.queries import integer
from bigolens.algorithms.events.terms import ONE, THIS, Call, Compare, Const, Term, Var
from bigolens.facts import roles


class Returned(NamedTuple):
    value: Term
    guards: tuple[Atom, ...]


class Callbacks(Control):
    returned: list[Returned] | None = None
    """Collects what the helper or callback being read returns."""
    accumulator: Term | None = None
    """Where the callback of a `reduce` leaves its result."""

    def result_of(self, function: ir.Function, accumulator: Term | None = None) -> Term:
        """Reads a body in place."""
        returned: list[Returned] = []
        outer = self.returned, self.accumulator
        self.returned, self.accumulator = returned, accumulator
        with self.under():
            self.block(function.body)
        self.returned, self.accumulator = outer
        return _verdict([Returned(value, guards[len(self.guards) :]) for value, guards in returned])

    def closure(self, function: ir.Function, arguments: list[Term], accumulator: Term | None = None) -> Term:
        outer = self.values
        self.values = {name: value for name, value in outer.items() if name not in function.locals}
        self.values.update(zip((param.name for param in function.params), arguments, strict=False))
        value = self.result_of(function, accumulator)
        self.values = outer
        return value

    def with_callback(self, node: ir.Call, name: str, receiver: Term | None) -> Term | None:
        first, last = node.args[0], node.args[-1]
        if isinstance(last, ir.Lambda):
            if receiver and name in roles.COMPUTE_IF_ABSENT:
                return self._compute_if_absent(node, receiver, self.term(first), last.function)
            if not receiver and name in roles.EACH:
                return self._each(self.term(first), last.function, name, [])
        callback = self._callback(node, name)
        if not callback or not (receiver or (name in roles.EACH and len(node.args) > 1)):
            return None
        rest = [self.term(argument) for argument in node.args[1:]]
        collection = receiver or rest.pop(0)
        if name in roles.EACH:
            return self._each(collection, callback, name, rest)
        result = Call(name, self.work, (collection,))
        self.closure(callback, [])
        return self.call(result, [collection]) if name in roles.SORT else result

    def _callback(self, node: ir.Call, name: str) -> ir.Function | None:
        """The function that is the first argument."""
        first = node.args[0]
        if isinstance(first, ir.Lambda):
            return first.function
        if name not in roles.EACH or type(first) not in (ir.Name, ir.Attr):
            return None
        # A method reference takes the item as its argument, or as its receiver.
        as_argument, as_receiver = replace(node, callee=first, args=[node]), replace(node, callee=first, args=[])
        return self.calls.resolve(as_argument, self.function) or self.calls.resolve(as_receiver, self.function)

    def _compute_if_absent(self, node: ir.Call, table: Term, key: Term, compute: ir.Function) -> Term:
        element = self.element(node, table, key)
        self.ask(terms.Falsy(element))
        value = self.closure(compute, [key])
        self.write(element, terms.EMPTY if type(value) is terms.New else value)
        return element

    def _each(self, collection: Term, callback: ir.Function, name: str, rest: list[Term]) -> Term:
        """Reads a library's loop as one that is written out."""
        result, counter = Call(name, self.work, (collection,)), Var(f"#{self.work}")
        accumulator = Var(f"#{self.work} so far") if name in roles.FOLD else None
        if accumulator and rest:
            self.write(accumulator, rest[0])
        with self.looping([] if callback.name else callback.body, collection) as loop:
            if accumulator and rest:
                loop.starts[accumulator] = rest[0]
            loop.is_callback = name not in roles.FOR_EACH
            element = item_at(collection, counter)
            self.note_reads(element, counter)
            value = self._call_back(callback, element, counter, accumulator)
            if name in roles.FILTER:
                with self.under(self.test(value)):
                    self.put(result, element)
            elif name in roles.FIND_FIRST:
                loop.test = tuple(map(negate, self.test(value)))
            elif name in roles.MAP:
                self.put(result, value)
            self.write(counter, add(counter, ONE))
        if name in roles.QUANTIFIER:
            return Call(name, result.site, (collection, value))
        return accumulator or result

    def _call_back(self, callback: ir.Function, element: Term, counter: Term, accumulator: Term | None) -> Term:
        given = [accumulator, element, counter] if accumulator else [element, counter]
        if not callback.name:
            return self.closure(callback, given, accumulator)
        receiver = (THIS if callback.params else element) if callback.owner else None
        value = self.invoke(callback, receiver, given[: len(callback.params)])
        return self.write(accumulator, value) if accumulator else value


def _verdict(returned: list[Returned]) -> Term:
    """A function that only tells which way its tests went stands for those tests."""
    values = [each.value for each in returned]
    if len(values) > 1 and all(type(value) is Const for value in values):
        for value, guards in returned:
            if guards and type(value) is Const and value.value is True:
                return terms.And(guards)
            if guards and type(last := guards[-1]) is terms.Less and (sign := integer(value)):
                return Compare(last.left, last.right) if sign < 0 else Compare(last.right, last.left)
    return either(values)
