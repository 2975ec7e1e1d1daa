"""What is done with a value, in the operations that the interpreter found.

This is the likely reading, for warnings. `access.py` has the certain one, for fixes.
"""

from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cached_property

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.bindings import Bindings
from bigolens.facts.syntax import COMPARISONS, MethodCall, method_call, path_of
from bigolens.library import OPERATIONS, Effect, library_for


class Use(StrEnum):
    """The uses that are no operation of the library."""

    ASSIGNED = auto()
    CALLED = auto()
    EACH = auto()
    RETURNED = auto()
    TRUTH = auto()
    COMPARED = auto()
    SPREAD = auto()
    PASSED = auto()
    ESCAPES = auto()


_HANDS_ON = frozenset(("same", "swap", "arguments", "begin", "end", "mapping_part", "iterator", "together", "unknown"))
"""The results through which a library operation may still reach its operand."""
_READS = frozenset((Use.EACH, Use.TRUTH, Use.COMPARED, Use.SPREAD, "slice", "concat", "allocate"))
_MAKES_COLLECTION = ("to_list", "copy", "sort_copy", "split", "slice", "concat", "map", "filter", "generate", "collect")
_NO_OPERATION = ("", None)
_TESTS = (*COMPARISONS, "type")


class Uses(Bindings):
    def __init__(
        self,
        function: ir.Function,
        operations: Mapping[ir.Node, tuple[str, str | None]],
        callees: Mapping[ir.Node, ir.Function],
    ) -> None:
        super().__init__(function)
        self.library = library_for(function.module.language)
        self._operations = operations
        self.callees = callees

    def operation(self, node: ir.Node | None) -> str:
        name, _ = self._operations.get(node, _NO_OPERATION) if node is not None else _NO_OPERATION
        return name

    def binds(self, assignment: ir.Assign | ir.ForEach) -> bool:
        return self.operation(assignment) != "extend" or isinstance(assignment, ir.ForEach)

    @cached_property
    def self_calls(self) -> list[ir.Call]:
        return [one for one in self.nodes if isinstance(one, ir.Call) and self.callees.get(one) is self.function]

    def use(self, node: ir.Node) -> str:
        """The library operation that a value undergoes, or else a `Use`."""
        user = self.consumer(node)
        operation = self.operation(user)
        if assignment := self.assignment_to(node):
            return Use.ASSIGNED if assignment is not user or self.binds(assignment) else operation
        if self.is_tested(node):
            return Use.TRUTH
        match user:
            case ir.ForEach():
                return Use.EACH
            case ir.Return():
                return Use.RETURNED
            case ir.Op(op=op, args=[first, *_]) if op in _TESTS or (op == "in" and first is node):
                return Use.COMPARED
            case ir.Spread():
                return Use.SPREAD
            case ir.Index(owner=owner) | ir.Slice(owner=owner) if owner is node and self.use(user) == Use.ASSIGNED:
                return "set_at"
            case ir.Slice(owner=owner) if owner is node and getattr(self.parents.get(user), "op", None) == "delete":
                return "splice"
            case ir.Call() | ir.New():
                return self._use_in_call(node, user, operation)
        return operation or Use.ESCAPES

    def _use_in_call(self, node: ir.Node, call: ir.Call | ir.New, operation: str) -> str:
        if isinstance(call, ir.Call) and call.callee is node:
            return Use.CALLED
        if call in self.callees and operation in ("", "pass_by_value"):
            return Use.PASSED
        effect = OPERATIONS[operation].effect if operation in OPERATIONS and call.args[-1:] == [node] else None
        if effect is Effect.ADDS_ALL:
            return Use.EACH
        return Use.ESCAPES if effect in (Effect.ADDS, Effect.FILLS) else operation or Use.ESCAPES

    def only_reads(self, node: ir.Node) -> bool:
        """Whether this use neither changes the collection nor gives anything else a way to."""
        use = self.use(node)
        if use not in OPERATIONS:
            return use in _READS
        operation, user = OPERATIONS[use], self.consumer(node)
        if operation.result in _HANDS_ON and not operation.effect:
            return user is not None and self.only_reads(user)
        return not _disturbs(operation.effect)

    def changes(self, node: ir.Node) -> bool:
        """Whether this use of a collection changes it."""
        use, user = self.use(node), self.consumer(node)
        if use in ("begin", "end") and user is not None:
            return self.changes(user)
        return use in OPERATIONS and _disturbs(OPERATIONS[use].effect)

    def users(self, node: ir.Node) -> list[ir.Node]:
        """What uses a value, directly or through the local variable that it is assigned to."""
        user = self.consumer(node)
        if isinstance(user, ir.Assign) and user.value is node and self.is_local(user.target):
            return [self.consumer(one) or one for one in self.mentions(user.target) if one is not user.target]
        return [] if user is None else [user]

    def removals_at(self, search: ir.Node) -> list[ir.Node]:
        """The calls that remove the item whose position a search finds."""
        return [user for user in self.users(search) if self.operation(user) in ("splice", "remove_at")]

    def source_of(self, node: ir.Node) -> ir.Node:
        """The collection behind views, copies, slices and pipelines."""
        match node:
            case ir.Slice(owner=inner) | ir.Spread(value=inner) | ir.Build(body=[ir.ForEach(iterable=inner)]):
                return self.source_of(inner)
            case ir.Literal(items=[ir.Spread(value=inner)]) | ir.Op(op="+", args=[inner, ir.Literal()]):
                return self.source_of(inner)
            case ir.Call(args=args) | ir.New(args=args) if operation := OPERATIONS.get(self.operation(node)):
                call = method_call(node)
                is_static = call is None or (args and self._is_static(call))
                operands = args if call is None or is_static else [call.receiver]
                if operands and operation.result not in ("element", "extreme", "range"):
                    return self.source_of(operands[0])
        return node

    def _is_static(self, call: MethodCall) -> bool:
        name = path_of(call.receiver)
        if name and not self.is_local(call.receiver) and self.library.function(f"{name}.{call.name}", len(call.args)):
            return True
        return name in roles.NAMESPACES or name in self.library.types or name in self.module.imports

    def is_own_collection(self, node: ir.Node) -> bool:
        """Whether a local variable always holds a collection that is made right there."""
        definition = self.only_definition(node)
        if definition is None or not self.function.name or isinstance(self.parents.get(definition), ir.Assign):
            return False
        value = definition.value
        is_built = isinstance(value, ir.Literal | ir.Build | ir.New) or self.operation(value) in _MAKES_COLLECTION
        return is_built or (self.library.copies_values and value is None)

    def has_effect(self, node: ir.Node) -> bool:
        """Whether a node evidently changes something outside the function, or gives another value each time."""
        match node:
            case ir.Call() if not self.operation(node) and node not in self.callees and self.is_statement(node):
                return True
            case ir.Assign(target=ir.Name() | ir.Attr() as target):
                return not self.is_local(target)
            case ir.Name() | ir.Attr() | ir.Index() if self.changes(node) and not self.is_own_collection(node):
                return True
        return isinstance(node, ir.Attr) and node.name in roles.CLOCK_OR_RANDOM


def _disturbs(effect: Effect) -> bool:
    """An exit changes nothing, but can no more be moved or repeated than a change."""
    return effect.changes_operand or effect is Effect.EXITS
