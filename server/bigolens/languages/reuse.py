"""Lowering a module again without the contents of the functions that have not changed.

Such a function gets a twin that shares its nodes, and what it did to the lowering around it is done again.
"""

from dataclasses import replace
from typing import NamedTuple

from bigolens import ir
from bigolens.languages.grammars import Syntax
from bigolens.languages.lowering import Lowering
from bigolens.languages.offsets import Spanned
from bigolens.languages.reading import Reading
from bigolens.languages.shifting import Places, shift_whole
from bigolens.languages.variables import Write
from bigolens.languages.watching import Watch


class Imprint(NamedTuple):
    """Of a function that asked nothing of its module's tables."""

    text: object
    """With its name and place."""
    context: object
    writes: list[Write]
    """Those that may reach beyond it."""
    free: set[str]
    never_local: set[str]
    standard: set[str]
    docstrings: list[tuple[int, int]]
    """From its start."""


class Reuse:
    def __init__(self, reading: Reading, imprints: dict[ir.Function, Imprint], places: Places | None) -> None:
        """`imprints` and `places` are those of the module as it was."""
        self._reading, self._places = reading, places
        self._unused = {imprint.text: (function, imprint) for function, imprint in imprints.items()}
        self._imprints: dict[ir.Function, Imprint] = {}
        self._names: dict[ir.Function, list[tuple[ir.Name, str]]] = {}
        """The names that each function leaves to the module, which may still rename them."""
        self._moves: list[tuple[list[Spanned], int]] = []
        self.twins: dict[ir.Function, ir.Function] = {}
        """The old function for each new one that shares its nodes."""
        self.stand_ins: dict[ir.Function, ir.Function] = {}
        """The same for the functions nested in those."""

    def attach(self, lowering: Lowering) -> Watch:
        watch = Watch(lowering.module)
        lowering.fill_outermost = lambda function, node: self._fill(lowering, watch, function, node)
        return watch

    @property
    def shared(self) -> set[Spanned]:
        return {item for items, _ in self._moves for item in items}

    @property
    def has_held(self) -> bool:
        """Whether the module has left the twins' names as they are."""
        return all(map(self._has_own_names, self.twins))

    def move_shared(self) -> None:
        for items, growth in self._moves:
            shift_whole(items, growth)

    def imprints(self, module: ir.Module) -> dict[ir.Function, Imprint]:
        """A constructor's lowering reads or changes its class."""
        classes = {owner.name for owner in module.classes}
        constructors = {_outermost(function) for function in module.functions if function.name in classes}
        usable = (each for each in self._imprints if each not in constructors and self._has_own_names(each))
        return {function: self._imprints[function] for function in usable}

    def _has_own_names(self, function: ir.Function) -> bool:
        return all(name.id == written for name, written in self._names[function])

    def _fill(self, lowering: Lowering, watch: Watch, function: ir.Function, node: Syntax) -> None:
        start, end = node.byte_range
        parsed, expansion, own_name = lowering.parsed, self._reading.expansion, node.child_by_field_name("name")
        is_plain = not function.has_syntax_error and (not own_name or lowering.text(own_name) == function.name)
        if not is_plain or function.is_abstract or not lowering.keeps_to_itself(start, end):
            lowering.fill_contents(function, node)
            return
        written = self._reading.written[expansion.start(start) : expansion.end(end)]
        place = function.qualified_name, function.owner and lowering.module.classes.index(function.owner)
        text = place, written, parsed.source[start:end], parsed.text[start:end]
        context = parsed.grammar, node.kind_id, lowering.known, lowering.marks_in_heading(node)
        old, imprint = self._unused.pop(text, (None, None))
        if old and imprint and imprint.context == context:
            self._make_twin(lowering, function, old)
            self._replay(lowering, function, imprint, start)
        else:
            self._record(lowering, watch, function, node, Imprint(text, context, [], set(), set(), set(), []))

    def _record(self, lowering: Lowering, watch: Watch, function: ir.Function, node: Syntax, imprint: Imprint) -> None:
        module, scopes = lowering.module, lowering.scopes
        state, known, first_function = watch.state(), lowering.known, len(module.functions)
        first_write, first_free, first_never_local = len(lowering.writes), len(scopes.free), len(scopes.never_local)
        first_standard, first_comment = len(lowering.standard_names), len(module.comments)
        announced, module.declared_only = module.declared_only, set()
        lowering.fill_contents(function, node)
        own_announced, module.declared_only = module.declared_only, module.declared_only | announced
        free, standard = set(scopes.free[first_free:]), lowering.standard_names[first_standard:]
        writes = [it for it in lowering.writes[first_write:] if type(it.target) is not ir.Name or it.target in free]
        names = (each.name for each in (function, *module.functions[first_function:]))
        if own_announced or watch.state() != state or lowering.known is not known:
            return
        if any(map(lowering.is_special_name, names)) or any(map(_takes_apart, writes)):
            return
        self._names[function] = [(name, name.id) for name in (*free, *standard)]
        self._imprints[function] = imprint._replace(
            writes=writes,
            free={name.id for name in free},
            never_local=set(scopes.never_local[first_never_local:]),
            standard={name.id for name in standard},
            docstrings=[(a - node.start_byte, b - node.start_byte) for a, b in module.comments[first_comment:]],
        )

    def _make_twin(self, lowering: Lowering, twin: ir.Function, old: ir.Function) -> None:
        assert self._places
        self.twins[twin], contents = old, self._places.inside[old]
        twin.body, twin.locals, twin.managers, twin.returns = old.body, old.locals, old.managers, old.returns
        twin.is_generator, twin.is_abstract = old.is_generator, old.is_abstract
        twin.params = [replace(param) for param in old.params]
        for param in twin.params:
            if param.default and param.default.start < old.start:  # It comes from a prototype, which may have changed.
                param.default = None
        self._moves.append(([*contents, *twin.params], self._reading.expansion.start(twin.start) - old.start))
        nested = [item for item in contents if type(item) is ir.Function]
        self.stand_ins.update(zip(nested, nested, strict=True))
        if any(function.name for function in nested):
            lowering.module.functions += [each for each in old.module.functions if old.encloses(each.outer)]

    def _replay(self, lowering: Lowering, twin: ir.Function, imprint: Imprint, start: int) -> None:
        free, standard = ([ir.Name(start, start, name) for name in each] for each in (imprint.free, imprint.standard))
        for write in imprint.writes:
            target, holder = write.target, twin
            if type(target) is ir.Name:
                free.append(target := replace(target))
            if write.function is not self.twins[twin]:  # Its class is the old one.
                holder = replace(write.function, owner=twin.owner)
                self.stand_ins[holder] = write.function
            lowering.writes.append(write._replace(target=target, function=holder))
        lowering.scopes.free += free
        lowering.scopes.never_local += imprint.never_local
        lowering.standard_names += standard
        lowering.module.comments += [ir.Comment(start + first, start + last) for first, last in imprint.docstrings]
        self._imprints[twin], self._names[twin] = imprint, [(name, name.id) for name in (*free, *standard)]


def _outermost(function: ir.Function) -> ir.Function:
    while function.outer:
        function = function.outer
    return function


def _takes_apart(write: Write) -> bool:
    """The part of a value that a pattern takes is a node outside the function's body."""
    value = write.value
    return isinstance(value, ir.Attr | ir.Index) and value.end == value.owner.end
