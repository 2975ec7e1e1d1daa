"""Questions about one function's syntax: what surrounds a node, and how a variable is used."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from bigolens import ir
from bigolens.cost.state import excerpt
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.facts.access import Accesses
from bigolens.facts.bindings import Bindings
from bigolens.facts.syntax import last_name, method_call, path_of
from bigolens.library import OPERATIONS, library_for

_HANDS_ON = frozenset(("same", "swap", "arguments", "begin", "end", "mapping_part", "iterator", "together", "unknown"))
"""The results through which a library operation may still reach its operand."""
_READS = frozenset(("each", "truth", "compared", "spread", "slice", "concat", "allocate"))


class Code(Bindings):
    def __init__(self, summary: Summary, store: Summaries, known: dict[ir.Function, Code]) -> None:
        super().__init__(summary.function)
        self.store = store
        self._known = known
        self.answers: dict[object, Any] = {}
        """What has been worked out about this function, by question."""
        self.summary = summary
        self.language = "javascript" if self.module.language == "typescript" else self.module.language
        self.library = library_for(self.module.language)

    def other(self, function: ir.Function) -> Code:
        """The code of a helper, or of the named function around a callback."""
        while not function.name and function.outer is not None:
            function = function.outer
        if function not in self._known:
            self._known[function] = Code(self.store.summary(function), self.store, self._known)
        return self._known[function]

    @cached_property
    def self_calls(self) -> list[ir.Call]:
        return [
            one for one in self.nodes if isinstance(one, ir.Call) and self.summary.callees.get(one) is self.function
        ]

    def quoted(self, node: ir.Node) -> str:
        return f"`{excerpt(self.module, node)}`"

    def operation(self, node: ir.Node | None) -> str:
        return self.summary.operations.get(node, ("",))[0] if node is not None else ""

    @cached_property
    def types(self) -> Accesses:
        return Accesses(self, self.store.lookup)

    def binds(self, assignment: ir.Assign | ir.ForEach) -> bool:
        return self.operation(assignment) != "extend" or isinstance(assignment, ir.ForEach)

    def users(self, node: ir.Node) -> list[ir.Node]:
        """What uses a value, directly or through the local variable that it is assigned to."""
        user = self.consumer(node)
        if isinstance(user, ir.Assign) and user.value is node and self.is_local(user.target):
            return [self.consumer(one) or one for one in self.mentions(user.target) if one is not user.target]
        return [] if user is None else [user]

    def source_of(self, node: ir.Node) -> ir.Node:
        """The collection behind views, copies, slices and pipelines."""
        match node:
            case ir.Slice(owner=inner) | ir.Spread(value=inner) | ir.Build(body=[ir.ForEach(iterable=inner)]):
                return self.source_of(inner)
            case ir.Literal(items=[ir.Spread(value=inner)]) | ir.Op(op="+", args=[inner, ir.Literal()]):
                return self.source_of(inner)
            case ir.Call(args=args) | ir.New(args=args) if operation := OPERATIONS.get(self.operation(node)):
                call = method_call(node)
                is_static = call is None or (args and path_of(call[0])[:1].isupper())
                if operation.result not in ("element", "extreme", "range"):
                    return (
                        self.source_of(call[0]) if call and not is_static else self.source_of(args[0]) if args else node
                    )
        return node

    def is_constant(self, node: ir.Node | None) -> bool:
        """Whether a collection has a size that the source fixes: a named constant, an enum, or variadic arguments."""
        source = None if node is None else self.source_of(node)
        if (param := self.parameter(source)) is not None:
            return param.variadic
        name = last_name(source) or "" if source is not None else ""
        is_class = isinstance(self.module.definitions.get(name), ir.Class) or (source is not node and name.istitle())
        return source is not None and len(name) > 2 and (name.isupper() or is_class) and not self.is_local(source)

    def use(self, node: ir.Node) -> str:
        """The library operation that a value undergoes, or else one of a few words for what is done with it."""
        user = self.consumer(node)
        operation = self.operation(user)
        match user:
            case ir.Assign(target=target) | ir.ForEach(target=target) if target is node:
                return "extend" if operation == "extend" and isinstance(user, ir.Assign) else "assigned"
            case ir.Literal() if self.use(user) == "assigned":
                return "assigned"
            case ir.Call(callee=callee) if callee is node:
                return "called"
            case ir.ForEach():
                return "each"
            case ir.Return():
                return "returned"
            case ir.If(test=test) | ir.Loop(test=test) | ir.Op(op="not" | "?:", args=[test, *_]) if test is node:
                return "truth"
            case ir.Op(op="and" | "or") if self.use(user) == "truth":
                return "truth"
            case ir.Op(op="==" | "!=" | "<" | "<=" | ">" | ">=" | "type"):
                return "compared"
            case ir.Op(op="in", args=[key, _]) if key is node:
                return "compared"
            case ir.Spread():
                return "assigned" if self.use(user) == "assigned" else "spread"
            case ir.Index(owner=owner) | ir.Slice(owner=owner) if owner is node:
                return "set_at" if self.use(user) == "assigned" else operation or "escapes"
            case ir.Call() | ir.New() if user in self.summary.callees and operation in ("", "pass_by_value"):
                return "passed"
            case ir.Call(args=args) | ir.New(args=args) if node in args and operation in OPERATIONS:
                is_stored = OPERATIONS[operation].effect in ("adds", "fills") and node is args[-1]
                is_source = OPERATIONS[operation].effect == "adds_all" and node is args[-1]
                return "escapes" if is_stored else "each" if is_source else operation
        return operation or "escapes"

    def only_reads(self, node: ir.Node) -> bool:
        """Whether this use neither changes the collection nor gives anything else a way to."""
        use = self.use(node)
        if use not in OPERATIONS:
            return use in _READS
        operation, user = OPERATIONS[use], self.consumer(node)
        if operation.result in _HANDS_ON and not operation.effect:
            return user is not None and self.only_reads(user)
        return operation.effect in ("", "prints")
