"""Functions that are read where they are used: closures, and the callbacks of loops such as `map` and `reduce`."""

from __future__ import annotations

from bigolens import ir
from bigolens.algorithms.control import Control, item_at
from bigolens.algorithms.expressions import EACH
from bigolens.algorithms.terms import ONE, THIS, Term, add, either, integer, negate

QUANTIFIERS = ("some", "every", "anyMatch", "allMatch")
_SELECTS = {"filter", "partition", "stable_partition", "copy_if"}
_GIVES_ITEMS = {"map", "flatMap", "mapToInt", "mapToLong", "mapToDouble", "mapToObj"}


class Callbacks(Control):
    returned: list[tuple[Term, tuple[Term, ...]]] | None = None
    """Collects what the helper or callback being read returns, and under which guards."""
    carried: Term | None = None
    """Where the callback of a `reduce` leaves its result."""

    def _result(self, function: ir.Function, carried: Term | None = None) -> Term:
        returned: list[tuple[Term, tuple[Term, ...]]] = []
        outer = self.returned, self.carried
        self.returned, self.carried = returned, carried
        with self._under(()):
            self.block(function.body)
        self.returned, self.carried = outer
        return _verdict([(value, guards[len(self.guards) :]) for value, guards in returned])

    def closure(self, function: ir.Function, arguments: list[Term], carried: Term | None = None) -> Term:
        outer = self.values
        self.values = {name: value for name, value in outer.items() if name not in function.locals}
        self.values.update(zip((param.name for param in function.params), arguments, strict=False))
        value = self._result(function, carried)
        self.values = outer
        return value

    def each(self, collection: Term, callback: ir.Function, name: str, rest: list[Term]) -> Term:
        result = ("call", name, self.work, collection)
        if name not in EACH:
            self.closure(callback, [])
            return self.emit("calls", result, ("list", collection)).target if name == "sort" else result
        counter, carried = ("var", f"#{self.work}"), ("var", f"#{self.work} so far")
        if name == "reduce" and rest:
            self.emit("writes", carried, rest[0])
        with self._looping([] if callback.name else callback.body, [], collection) as loop:
            if name == "reduce" and rest:
                loop.starts[carried] = rest[0]
            loop.is_callback = name != "forEach"
            element = item_at(collection, counter)
            self._note_reads(element, counter)
            given = [carried, element, counter] if name == "reduce" else [element, counter]
            if callback.name:
                receiver = (THIS if callback.params else element) if callback.owner else None
                value = self.invoke(callback, receiver, given[: len(callback.params)])
            else:
                value = self.closure(callback, given, carried if name == "reduce" else None)
            if name in _SELECTS:
                with self._under(self._test(value)):
                    self.emit("puts", result, element, "back")
            elif name in ("find", "findIndex"):
                loop.test = tuple(map(negate, self._test(value)))
            elif name in _GIVES_ITEMS:
                self.emit("puts", result, value, "back")
            elif name == "reduce" and callback.name:
                self.emit("writes", carried, value)
            self.emit("writes", counter, add(counter, ONE))
        if name in QUANTIFIERS:
            return (*result, value)
        return carried if name == "reduce" else result


def _verdict(returned: list[tuple[Term, tuple[Term, ...]]]) -> Term:
    """A function that only tells which way its tests went stands for those tests."""
    values = [value for value, _ in returned]
    if len(values) > 1 and all(value[0] == "const" for value in values):
        for value, guards in returned:
            if guards and value[1] is True:
                return ("and", *guards)
            if guards and guards[-1][0] == "<" and (sign := integer(value)):
                return ("<=>", *guards[-1][1:][:: 1 if sign < 0 else -1])
    return either(values)
