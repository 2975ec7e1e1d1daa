"""Questions about one function's syntax: what surrounds a node, and how a variable is used."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cached_property
from typing import Any

from bigolens import ir
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.facts.syntax import excerpt, inside, last_name, method_call, path_of
from bigolens.library import OPERATIONS, library_for

_HANDS_ON = frozenset(("same", "swap", "arguments", "begin", "end", "mapping_part", "iterator", "together", "unknown"))
"""The results through which a library operation may still reach its operand."""
_READS = frozenset(("each", "truth", "compared", "spread", "slice", "concat", "allocate"))


class Code:
    def __init__(self, summary: Summary, store: Summaries, known: dict[ir.Function, Code]) -> None:
        self.store = store
        self._known = known
        self.answers: dict[object, Any] = {}
        """What has been worked out about this function, by question."""
        self.summary = summary
        self.function = summary.function
        self.module = summary.function.module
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

    @cached_property
    def _places(self) -> dict[str, list[ir.Node]]:
        places: dict[str, list[ir.Node]] = {}
        for node in self.nodes:
            places.setdefault(path_of(node), []).append(node)
        return places | {"": []}

    @cached_property
    def nodes(self) -> list[ir.Node]:
        return inside(*self.function.body)

    @cached_property
    def parents(self) -> dict[ir.Node, ir.Node]:
        return {
            child: node
            for node in self.nodes
            for child in (node.function.body if isinstance(node, ir.Lambda) else node.children())
        }

    def ancestors(self, node: ir.Node, until: ir.Node | None = None) -> Iterator[ir.Node]:
        parent = self.parents.get(node)
        while parent is not None and parent is not until:
            yield parent
            parent = self.parents.get(parent)

    def text(self, node: ir.Node) -> str:
        return self.module.text(node.start, node.end)

    def quoted(self, node: ir.Node) -> str:
        return f"`{excerpt(self.module, node)}`"

    def operation(self, node: ir.Node | None) -> str:
        return self.summary.operations.get(node, ("",))[0] if node is not None else ""

    def block_of(self, node: ir.Node) -> list[ir.Node] | None:
        """The list of statements that holds this node, if it is a statement."""
        match self.parents.get(node):
            case None:
                blocks = [self.function.body]
            case ir.If(then=then, otherwise=otherwise):
                blocks = [then, otherwise]
            case ir.Loop(body=body) | ir.ForEach(body=body) | ir.Lambda(function=ir.Function(body=body)):
                blocks = [body]
            case ir.Try(body=body, handlers=handlers, final=final):
                blocks = [body, *handlers, final]
            case _:
                blocks = []
        return next((block for block in blocks if node in block), None)

    def statement_of(self, node: ir.Node) -> ir.Node:
        """The nearest statement around a node; the loops of a comprehension are part of their expression."""
        chain = [node, *self.ancestors(node)]
        builds = [at for at, one in enumerate(chain) if isinstance(one, ir.Build)]
        return next(one for one in chain[builds[-1] if builds else 0 :] if self.block_of(one) is not None)

    def precedes(self, statement: ir.Node, node: ir.Node) -> bool:
        """Whether a statement runs on every way to a node."""
        block = self.block_of(statement) or ()
        return statement.end <= node.start and any(one in block for one in (node, *self.ancestors(node)))

    def mentions(self, place: ir.Node, among: Container[ir.Node] | None = None) -> list[ir.Node]:
        """Where a variable or field is named."""
        return [node for node in self._places.get(path_of(place), ()) if among is None or node in among]

    def definitions(self, place: ir.Node) -> list[ir.Node]:
        """The assignments and loops that bind a variable."""
        return self._definitions.get(path_of(place), [])

    @cached_property
    def _definitions(self) -> dict[str, list[ir.Node]]:
        found: dict[str, list[ir.Node]] = {}
        for node in self.nodes:
            # `+=` on a collection changes it and binds nothing.
            if isinstance(node, ir.Assign | ir.ForEach) and self.use(node.target) == "assigned":
                for target in ir.walk([node.target]) if isinstance(node.target, ir.Literal) else [node.target]:
                    found.setdefault(path_of(target), []).append(node)
        return found | {"": []}

    def parameter(self, node: ir.Node | None) -> ir.Param | None:
        return next((one for one in self.function.params if isinstance(node, ir.Name) and one.name == node.id), None)

    def around(self, param: ir.Param) -> tuple[str, str]:
        """The source before and after a parameter's name, up to the neighbouring names or the body."""
        function = self.function
        start = max((one.end for one in function.params if one.end <= param.start), default=function.name_end)
        body = function.body[0].start if function.body else function.end
        end = min((one.start for one in function.params if one.start >= param.end), default=body)
        return self.module.text(start, param.start), self.module.text(param.end, end)

    def only_definition(self, node: ir.Node) -> ir.Assign | None:
        """The one plain assignment to a local variable."""
        if not isinstance(node, ir.Name) or self.parameter(node) or not self.is_local(node):
            return None
        match self.definitions(node):
            case [ir.Assign(target=ir.Name(), op=None) as definition]:
                return definition
        return None

    def is_local(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Name) and node.id in self.function.locals:
            return True
        lambdas = (one.function for one in self.ancestors(node) if isinstance(one, ir.Lambda))
        return isinstance(node, ir.Name) and any(node.id in one.locals for one in lambdas)

    def consumer(self, node: ir.Node) -> ir.Node | None:
        """The expression or statement that uses a value: for a method's receiver, the call."""
        parent = self.parents.get(node)
        above = self.parents.get(parent) if isinstance(parent, ir.Attr) else None
        return above if isinstance(above, ir.Call) and above.callee is parent else parent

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
