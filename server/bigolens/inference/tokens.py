"""A function's IR as lines of tokens, one line for each statement, the same in every language.

No name of the user's survives: a variable is its role and its number within the line. Expressions are in prefix
order. A token that starts with `@` is the line's context, and one that starts with `#` a fact from the analysis.
"""

from collections import Counter
from collections.abc import Container
from functools import partial
from typing import Any

from bigolens import ir
from bigolens.bounds.algebra import Bound, Measure
from bigolens.bounds.notation import growth_name
from bigolens.cost.summary import Summary
from bigolens.facts.syntax import inside, is_own_field, items_of, last_name, method_call

CONTEXT, FACT = "@", "#"
UNIT_FACT = FACT + "unit:"
_LONGEST_LINE = 32
_MOST_ITEMS = 6
_MIRRORED = {">": "<", ">=": "<="}


def fact_of(bound: Bound) -> str:
    is_guess = any(size.measure == Measure.GUESS for size in bound.sizes)
    return "?" if is_guess else growth_name(bound.growth).replace(" ", "")


def write(summary: Summary, named: Container[ir.Function]) -> str:
    """The function's lines. Closures are written in place, unless they are among the `named` functions."""
    return _Writer(summary, named).text()


def _variable(node: ir.Node) -> str | None:
    """Fields and variables are alike: one language's closure is another's method."""
    return last_name(node) if type(node) is ir.Name or is_own_field(node) else None


def _variables(node: ir.Node) -> set[str]:
    return {name for each in ir.walk([node]) if (name := _variable(each))}


def _constant(value: float | str | bool | None) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return "text"
    return f"{value:.0f}" if value in (-1, 0, 1, 2, 10) else "few" if abs(value) < 1000 else "many"


class _Writer:
    """Works from a stack of nodes and actions, so deep nesting needs no recursion."""

    def __init__(self, summary: Summary, named: Container[ir.Function]) -> None:
        self._summary, self._named = summary, named
        self._lines: list[str] = []
        self._line: list[str] = []
        self._slots: dict[tuple[str, str], str] = {}
        self._loops: list[set[str]] = []
        self._blocks = ["top"]
        self._costs = {step.node: step.factor for charge in summary.charges for step in charge.steps}
        self._roles = dict.fromkeys((param.name for param in summary.function.params), "p")
        self._changing: set[str] = set()
        self._find_roles()

    def text(self) -> str:
        function = self._summary.function
        self._line = ["def", f"params{min(len(function.params), 4)}"]
        if self._summary.recursion:
            self._line.append(f"{FACT}recursion:{self._summary.recursion}")
        pending = self._block("top", function.body)[::-1]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                self._line.append(item)
            elif isinstance(item, ir.Node):
                if len(self._line) >= _LONGEST_LINE:
                    self._end_line()
                pending.extend(reversed(self._parts(item)))
            elif item:
                item()
        return "\n".join(self._lines)

    def _find_roles(self) -> None:
        writes: Counter[str] = Counter()
        collections = set()
        for node in inside(*self._summary.function.body):
            if isinstance(node, ir.Assign):
                for target in items_of(node.target):
                    if name := _variable(target):
                        writes[name] += 2 if node.op or name in self._roles else 1
                        if node.op in ("+", "-") and isinstance(node.value, ir.Const):
                            self._roles[name] = "c"
            elif isinstance(node, ir.Index | ir.Slice):
                collections.add(_variable(node.owner))
            elif call := method_call(node):
                collections.add(_variable(call.receiver))
        self._changing = {name for name, count in writes.items() if count > 1}
        self._roles |= {name: "a" for name in collections if name and name != ir.THIS}

    def _end_line(self) -> None:
        if self._line:
            context = f"{CONTEXT}depth{min(len(self._loops), 4)} {CONTEXT}{self._blocks[-1]} "
            self._lines.append(context + " ".join(self._line))
            self._line, self._slots = [], {}

    def _block(self, kind: str, body: list[ir.Node]) -> list[Any]:
        statements = [part for node in body for part in (node, self._end_line)]
        return [self._end_line, partial(self._blocks.append, kind), *statements, self._blocks.pop]

    def _slot(self, role: str, name: str) -> str:
        if (role, name) not in self._slots:
            self._slots[role, name] = f"{role}{min(sum(taken == role for taken, _ in self._slots), 2)}"
        return self._slots[role, name]

    def _name(self, name: str) -> str:
        role = self._roles.get(name, "v")
        if name == ir.THIS:
            return "this"
        if role != "a" and any(name in loop for loop in self._loops):
            role = "i" if name in self._loops[-1] else "o"
        return self._slot(role, name)

    def _loop(self, node: ir.Loop | ir.ForEach) -> list[Any]:
        facts = []
        if fact := self._summary.loops.get(node):
            facts = [f"{FACT}loop:{fact.rule}", f"{FACT}trips:{fact_of(fact.trips)}"]
        header: list[Any]
        if isinstance(node, ir.ForEach):
            counters, header = _variables(node.target), ["each", node.target, node.iterable]
        else:
            steps = (_variables(step.target) for step in node.update if isinstance(step, ir.Assign))
            counters = set().union(*steps) or (_variables(node.test) & self._changing if node.test else set())
            header = ["loop", node.test, *node.update]
        enter = partial(self._loops.append, counters)
        return [self._end_line, enter, *facts, *header, *self._block("loop", node.body), self._loops.pop]

    def _call(self, node: ir.Call, operation: str | None) -> list[Any]:
        callee, arguments = node.callee, [*node.args[:_MOST_ITEMS], *(node.keywords or {}).values()]
        receiver = callee.owner if isinstance(callee, ir.Attr) and not _variable(callee) else None
        if not operation and (target := self._summary.callees.get(node)):
            return ["recurse" if target is self._summary.function else "helper", receiver, *arguments]
        if isinstance(receiver, ir.Name) and not self._is_declared(receiver.id):
            receiver = None  # a library's namespace
        name = (operation or "?").removesuffix("_of")
        return [f"({name})", receiver if isinstance(callee, ir.Attr | ir.Name) else callee, *arguments]

    def _is_declared(self, name: str) -> bool:
        function = self._summary.function
        return function.sees_local(name) or name in function.module.definitions

    def _parts(self, node: ir.Node) -> list[Any]:
        if name := _variable(node):
            return [self._name(name)]
        if isinstance(node, ir.Loop | ir.ForEach):
            return self._loop(node)
        operation, kind = self._summary.operations.get(node, (None, None))
        if kind:
            self._line.append(f"{FACT}on:{kind}")
        if cost := self._costs.get(node):
            self._line.append(f"{FACT}cost:{fact_of(cost)}")
        return self._expression(node, operation) or self._statement(node)

    def _expression(self, node: ir.Node, operation: str | None) -> list[Any] | None:
        match node:
            case ir.Const():
                return [_constant(node.value)]
            case ir.Op(op=">" | ">="):
                return [_MIRRORED[node.op], *reversed(node.args)]
            case ir.Op():
                return [node.op, *node.args]
            case ir.Index():
                return ["[]", node.owner, node.index]
            case ir.Call():
                return self._call(node, operation)
            case ir.Attr():
                return [f"({operation})" if operation else self._slot(".", node.name), node.owner]
            case ir.Slice():
                return ["slice", node.owner, node.lower or "_", node.upper or "_", node.step]
            case ir.Literal():
                return [f"{node.kind}{min(len(node.items), 3)}", *node.items[:_MOST_ITEMS]]
            case ir.New():
                return ["array" if node.type.name == "[]" else "new", *node.args]
        return None

    def _statement(self, node: ir.Node) -> list[Any]:
        """Also the expressions that hold statements."""
        match node:
            case ir.Assign():
                return [f"{node.op or ''}=", node.target, node.value] if node.value else []
            case ir.If():
                return ["if", node.test, *self._block("then", node.then), *self._block("else", node.otherwise)]
            case ir.Return():
                return ["raise"] if node.raises else ["return", node.value]
            case ir.Jump():
                return ["break" if node.breaks else "continue"]
            case ir.Build():
                return [f"build:{node.kind}", *self._block("build", node.body)]
            case ir.Lambda():
                return [
                    "closure",
                    *([] if node.function in self._named else self._block("closure", node.function.body)),
                ]
            case ir.Try() | ir.Opaque():
                return self._block(self._blocks[-1], list(node.children()))
        return [type(node).__name__.lower(), *node.children()]
