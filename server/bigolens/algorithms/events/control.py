"""Reads branches and loops."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.arithmetic import add, negative, subtract
from bigolens.algorithms.events.conditions import atoms
from bigolens.algorithms.events.expressions import Evaluator
from bigolens.algorithms.events.queries import elements, is_call, is_getter, mentions
from bigolens.algorithms.events.terms import NULL, ONE, THIS, ZERO, Call, Field, Item, Less, ListOf, Slice, Term, Var
from bigolens.algorithms.events.trace import Loop
from bigolens.facts import roles
from bigolens.facts.writes import assigned_in

_VIEWS = roles.ENUMERATE | roles.ZIP | roles.NEIGHBOURS | roles.ENTRIES | roles.KEYS


class Control(Evaluator):
    values: dict[str, Term]
    """What the temporaries in scope hold."""
    helpers: list[ir.Function]
    """The helpers being read in place."""

    @abstractmethod
    def block(self, statements: list[ir.Node]) -> bool:
        """Reads statements, and says whether they end by leaving."""

    def place(self, name: str) -> Term:
        """The variable or field that a name stands for. A helper's locals are kept apart from its caller's."""
        function = self.function
        if name in function.locals:
            return Var(f"{name} {len(self.helpers)}" if self.helpers else name)
        if function.owner and name in function.owner.fields:
            return Field(self.values.get(ir.THIS, THIS), name)
        return NULL if name in roles.NULLS else Var(name)

    def branch(self, node: ir.If) -> bool:
        """Says whether both arms leave. Where one does, what follows is under the other's condition."""
        condition = self.term(node.test)
        holds, fails, number = self.test(condition), atoms(condition, False), self.work
        before, saved = self.values, (self.guards, self.branches)
        outcomes = []
        for arm, guards, branch in ((node.then, holds, number), (node.otherwise, fails, -number)):
            self.values = dict(before)
            self.assume(guards, branch)
            if not self.block(arm):
                outcomes.append((self.values, self.guards, self.branches))
            self.guards, self.branches = saved
        if len(outcomes) == 1:
            self.values, self.guards, self.branches = outcomes[0]
        elif outcomes:
            self.values = _joined(*(values for values, _, _ in outcomes))
        return not outcomes

    @contextmanager
    def looping(self, repeated: list[ir.Node], over: Term | None = None) -> Iterator[Loop]:
        """The temporaries that the repeated nodes assign become the loop's variables."""
        loop = self.open_loop(over)
        for name in assigned_in(repeated):
            if start := self.values.pop(name, None):
                loop.starts[self.place(name)] = start
        kept = dict(self.values)
        yield loop
        self.values = kept
        self.close_loop(loop)

    def while_loop(self, node: ir.Loop) -> None:
        with self.looping(list(node.children())) as loop:
            loop.test = self.test(self.term(node.test)) if node.test else ()
            with self.under():
                self.block(node.body)
            self.block(node.update)

    def for_each(self, node: ir.ForEach) -> None:
        target, source = node.target, self.term(node.iterable)
        over = None
        if is_call(source, roles.RANGE) and source.operands and isinstance(target, ir.Name):
            start, stop, step = _range_bounds(source.operands, node.iterable)
            element = counter = self.place(target.id)
        else:
            over, counter = _viewed(source), Var(f"#{self.work}")
            start = over.lower if type(over) is Slice and over.lower != NULL else ZERO
            stop, step = terms.Length(source), ONE
            element = counter if node.over_keys else item_at(source, subtract(counter, start))
        self.write(counter, start)
        with self.looping(node.body, over) as loop:
            loop.starts[counter] = start
            loop.test = (Less(counter, stop),)
            self._bind(target, element)
            if over:
                self.note_reads(element, counter)
            with self.under():
                self.block(node.body)
            self.write(counter, add(counter, step))

    def note_reads(self, element: Term, counter: Term) -> None:
        for item in elements(element):
            if mentions(item.index, counter):
                self.subscript(item.owner, item.index)

    def _bind(self, target: ir.Node, value: Term) -> None:
        """Lets a loop's variable stand for its element."""
        if isinstance(target, ir.Name):
            self.values[target.id] = value
        elif isinstance(target, ir.Literal):
            for item, piece in unpacked(target, value):
                self._bind(item, piece)


def _joined(first: dict[str, Term], second: dict[str, Term]) -> dict[str, Term]:
    """The temporaries after a branch: those that neither arm changed, and those that hold a comparison in both."""
    joined = {}
    for name, value in first.items():
        other = second.get(name)
        if other is value:
            joined[name] = value
        elif type(value) is Less and type(other) is Less:
            joined[name] = terms.Either((value, other))
    return joined


def _range_bounds(arguments: tuple[Term, ...], iterable: ir.Node) -> tuple[Term, Term, Term]:
    """The start, stop and step."""
    start, stop, step, *_ = (ZERO, *arguments, ONE) if len(arguments) == 1 else (*arguments, ONE)
    if type(iterable) is ir.Call and type(iterable.callee) is ir.Name and iterable.callee.id in roles.REVERSED:
        return subtract(stop, ONE), subtract(start, ONE), negative(step)
    return start, stop, step


def unpacked(target: ir.Literal, value: Term) -> list[tuple[ir.Node, Term]]:
    """Each part of a pattern, with what it gets."""
    if target.kind == "map":
        named = [item.items for item in target.items if isinstance(item, ir.Literal)]
        return [(item, Field(value, str(key.value) if type(key) is ir.Const else "")) for key, item in named]
    if type(value) is ListOf and len(value.operands) == len(target.items):
        return list(zip(target.items, value.operands, strict=True))
    return [(item, Item(value, terms.Const(position))) for position, item in enumerate(target.items)]


def item_at(source: Term, position: Term) -> Term:
    """What a loop over a collection, or over a view of some, gets at a position."""
    match source:
        case Call(name, _, [inner, *first]) if name in roles.ENUMERATE:
            return ListOf((add(position, first[0]) if first else position, item_at(inner, position)))
        case Call(_, _, [inner]) | Field(inner) if _lists_entries(source):
            return ListOf((position, Item(inner, position)))
        case Call(name, _, [_]) if name in roles.KEYS:
            return position
        case Call(name, _, inners) if name in roles.ZIP:
            return ListOf(tuple(item_at(inner, position) for inner in inners))
        case Call(name, _, [inner]) if name in roles.NEIGHBOURS:
            return ListOf((item_at(inner, position), item_at(inner, add(position, ONE))))
        case Slice(inner, lower):
            return item_at(inner, position if lower == NULL else add(position, lower))
    converted = _converted(source)
    return item_at(converted, position) if converted else Item(source, position)


def _viewed(source: Term) -> Term:
    """The first collection under such views, or a slice of it."""
    if (is_call(source, _VIEWS) or _lists_entries(source)) and source.operands:
        return _viewed(source.operands[0])
    converted = _converted(source)
    return _viewed(converted) if converted else source


def _lists_entries(source: Term) -> bool:
    return is_call(source, roles.ENTRIES) or is_getter(source, roles.ENTRIES)


def _converted(source: Term) -> Term | None:
    """`items` from `map(int, items)`."""
    match source:
        case Call(name, _, [Var(conversion), items]) if name in roles.MAP_FUNCTION and conversion in roles.TO_NUMBER:
            return items
    return None
