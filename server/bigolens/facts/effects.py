"""What a statement may change that other code can see. Grading must rule that out; `uses.py` wants evidence of it."""

from collections.abc import Iterable, Iterator

from bigolens import ir
from bigolens.facts.references import Outside, References, Usage
from bigolens.facts.syntax import items_of, last_name, path_of
from bigolens.library import COLLECTIONS, Operation, library_for

SHARED = "<shared>"
"""Stands for whatever outlives the function: its arguments, fields, globals, input and output."""
_DEEPEST_CALLS = 50
_MOVES = ("swap", "next_order")
_VIEWS = ("sublist", "as_list")
"""Abstract operations whose entries do not show that they write, or that they share their operand's items."""


class Effects:
    def __init__(self, references: References) -> None:
        self._references = references
        self._is_pure: dict[ir.Function, bool] = {}
        self._depth = 0

    def of(self, statement: ir.Node, function: ir.Function, is_on_trial: bool = False) -> set[str]:
        """The variables that it may write. Code `is_on_trial` may print, and call what it tests."""
        written: set[str] = set()
        asserting = self._asserting_calls(statement, function)
        for node in ir.walk([statement]):
            if isinstance(node, ir.Assign) and not (is_on_trial and isinstance(node.value, ir.Const)):
                for target in items_of(node.target):
                    is_rebound = isinstance(target, ir.Name) and self._is_own(target.id, function)
                    written |= {last_name(target) or ""} if is_rebound else self._holders(target, function)
            elif isinstance(node, ir.Call) and node not in asserting:
                written.update(*(self._holders(each, function) for each in self._changed(node, function, is_on_trial)))
            elif not is_on_trial and self._has_other_effect(node, statement):
                written.add(SHARED)
        if not is_on_trial and self._uses_streams([statement], function):
            written.add(SHARED)
        return written

    def _asserting_calls(self, statement: ir.Node, function: ir.Function) -> list[ir.Node]:
        assertions = library_for(function.module.language).names.assertions
        heads = self._references.leading(statement, function)
        return [each.node for each in heads] if any(each.is_among(assertions) for each in heads) else []

    def _has_other_effect(self, node: ir.Node, statement: ir.Node) -> bool:
        if isinstance(node, ir.Lambda):
            return not self.is_pure(node.function)
        return isinstance(node, ir.Yield) and not any(isinstance(each, ir.Build) for each in ir.walk([statement]))

    def is_pure(self, function: ir.Function) -> bool:
        if function not in self._is_pure and self._depth < _DEEPEST_CALLS:
            self._is_pure[function] = True  # Recursion adds no effect of its own.
            self._depth += 1
            self._is_pure[function] = not any(SHARED in self.of(each, function) for each in function.body)
            self._depth -= 1
        return self._is_pure.get(function, False)

    def leaks(self, test: ir.Function) -> bool:
        """Whether its own statements change anything outside it, other than a count or a flag."""
        return any(SHARED in self.of(each, test, is_on_trial=True) for each in test.body)

    def reads_input(self, function: ir.Function, body: list[ir.Node] | None = None) -> bool:
        names = library_for(function.module.language).names.inputs
        return any(
            isinstance(each, Outside) and not each.is_member and each.is_among(names)
            for reference in self._references.within(function.body if body is None else body, function)
            if reference.usage is not Usage.STORED
            for each in reference.meanings
        )

    def prints(self, statement: ir.Node, function: ir.Function) -> bool:
        names = library_for(function.module.language).names.outputs
        references = self._references.leading(statement, function) if type(statement) in (ir.Call, ir.Op) else ()
        return any(each.is_among(names) for each in references)

    def prints_data(self, statement: ir.Node, function: ir.Function) -> bool:
        """Whether it prints more than constants, such as the library's line end."""
        if not self.prints(statement, function):
            return False
        library, shown = library_for(function.module.language), []
        while isinstance(statement, ir.Op):
            statement, *rest = statement.args
            shown += rest
        shown += statement.args if isinstance(statement, ir.Call) else ()
        return not all(isinstance(each, ir.Const) or library.value_kind(path_of(each)) for each in shown)

    def _uses_streams(self, statements: list[ir.Node], function: ir.Function) -> bool:
        names = library_for(function.module.language).names
        references = self._references.within(statements, function)
        return self.reads_input(function, statements) or any(
            each.is_among(names.outputs) and not each.is_among(names.assertions) for each in references
        )

    def _changed(self, call: ir.Call, function: ir.Function, is_on_trial: bool) -> Iterator[ir.Node]:
        """The operands that a call may change: all of them, unless it is known to change fewer."""
        for callee in self._references.called(call, function):
            if isinstance(callee, ir.Function) and not is_on_trial and not self.is_pure(callee):
                yield from _operands(call) or [call.callee]
            elif isinstance(callee, Outside):
                operands = [call.callee, *call.args] if callee.is_member else call.args
                operation = _operation(callee, call, function)
                if operation and (operation.effect.changes_operand or operation.name == "sort_range"):
                    yield from operands[:1]
                elif not is_on_trial and (not operation or not operation.result or operation.name in _MOVES):
                    yield from operands

    def _is_own(self, name: str, function: ir.Function) -> bool:
        return name in function.locals or function is function.module.top_level

    def _holders(self, node: ir.Node, function: ir.Function) -> set[str]:
        """The variables through which a change to this value shows."""
        found: set[str] = set()
        pending = [(node, False)]
        for part, is_item in pending:
            if not isinstance(part, ir.Name):
                is_item |= isinstance(part, ir.Index)
                pending += [(each, is_item) for each in self._sources(part, function, is_item)]
            elif part.id not in found:
                found.add(part.id)
                if self._is_own(part.id, function) and self._is_copy(part, function):
                    continue
                if not self._is_own(part.id, function) or any(param.name == part.id for param in function.params):
                    found.add(SHARED)
                pending += [(each, is_item) for each in self._references.values(part, function)]
        return found

    def _is_copy(self, name: ir.Name, function: ir.Function) -> bool:
        """Whether the variable has a collection of its own, as in C++."""
        library, variable = library_for(function.module.language), self._references.variable(name.id, function)
        if not (library.copies_values and variable) or (variable.type and variable.type.by_reference):
            return False
        originals = (self._references.variable(last_name(each) or "", function) for each, _ in variable.assignments)
        types = (each.type.name for each in (variable, *originals) if each and each.type)
        return any(each != "[]" and library.types.get(each) in COLLECTIONS for each in types)

    def _sources(self, node: ir.Node, function: ir.Function, is_item: bool) -> Iterable[ir.Node]:
        """The operands of which a value may be a part or a view. A copy still shares its items."""
        if isinstance(node, ir.Attr | ir.Index):
            return [node.owner]
        if isinstance(node, ir.Op) and node.op in ("+", "-", "?:", "or", "address", "deref"):
            return node.args
        if not isinstance(node, ir.Call):
            return node.children() if is_item and isinstance(node, ir.Literal | ir.Slice | ir.Spread) else ()
        for callee in self._references.called(node, function):
            operation = _operation(callee, node, function) if isinstance(callee, Outside) else None
            is_view = operation and (operation.result in ("same", "begin", "end") or operation.name in _VIEWS)
            if is_view or isinstance(callee, ir.Function):
                return _operands(node)
        return ()


def _operands(call: ir.Call) -> list[ir.Node]:
    return [call.callee.owner, *call.args] if isinstance(call.callee, ir.Attr) else call.args


def _operation(callee: Outside, call: ir.Call, caller: ir.Function) -> Operation | None:
    library, arity = library_for(caller.module.language), len(call.args)
    kind = library.types.get(callee.owners[0]) if callee.is_member and callee.owners else None
    listed = None if callee.is_member else library.function(callee.name, arity)
    return listed or library.method(callee.name.rpartition(".")[2], kind, arity)
