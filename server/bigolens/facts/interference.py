"""Whether running some code can change a collection that others hold too.

Only calls, iteration and stores can. Each must be on values of known types, and must change nothing that could be that
collection or a part of it.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

from bigolens import ir
from bigolens.facts.access import Accesses
from bigolens.facts.syntax import arguments, inside, is_own_field, last_name, path_of
from bigolens.library.exact import IMMUTABLE, MUTATORS, SPARES_ARGUMENTS, Family, Member

_MOST_HELPERS = 8


class Interference:
    def __init__(self, shared: ir.Type, types_in: Callable[[ir.Function], Accesses | None]) -> None:
        """`types_in` gives None for a function that cannot be read in full."""
        self._shared = shared
        self._types_in = types_in
        self._helpers: set[ir.Function] = set()

    def first_threat(self, types: Accesses, nodes: Iterable[ir.Node]) -> ir.Node | None:
        """The first call or store that may change the collection, or value whose unknown type may hide one."""
        check = _Check(self, types)
        return next(filter(None, map(check.threat, nodes)), None)

    def is_harmless(self, helper: ir.Function) -> bool:
        if helper in self._helpers:
            return True
        self._helpers.add(helper)
        types = self._types_in(helper) if len(self._helpers) <= _MOST_HELPERS and not helper.is_generator else None
        return types is not None and self.first_threat(types, types.code.nodes) is None

    def holds_plain_values(self, types: Accesses) -> bool:
        return None not in _parts(types, self._shared)

    def may_overlap(self, types: Accesses, written: ir.Type | None) -> bool:
        """In C++: whether a value of this type may be the collection, hold it, or be a part of it."""
        if written is None:
            return True
        theirs, ours = _parts(types, written), _parts(types, self._shared)
        return None in theirs or None in ours or theirs[0] in ours or ours[0] in theirs


def _parts(types: Accesses, type: ir.Type) -> list[ir.Type | None]:
    """A type and those of everything inside it. None stands for one that is not known."""
    family = types.family(type)
    if family is None:
        return [None]
    if type.name in ("*", "[]"):
        return _parts(types, type.args[0]) if type.args else [None]
    inner = (ir.Type("char"),) if family is Family.TEXT else type.args
    return [type._replace(by_reference=False), *(part for one in inner for part in _parts(types, one))]


class _Check:
    def __init__(self, interference: Interference, types: Accesses) -> None:
        self._interference = interference
        self._types = types
        self._code = types.code

    def threat(self, node: ir.Node) -> ir.Node | None:
        match node:
            case ir.Opaque(parts=[], hides_cost=False) if node.start == node.end:
                return None
            case ir.Opaque() | ir.Op(op="address" | "markup"):
                return node
            case ir.Yield():
                return None if self._code.is_within(node, ir.Build) else node
            case ir.ForEach(iterable=source) | ir.Spread(value=source) | ir.Op(op="in", args=[_, source]):
                return self._unknown([source])
            case ir.Assign():
                return self._in_assignment(node)
            case ir.Op(op="delete", args=[target]):
                return node if self._may_be_shared(target) else None
            case ir.Call() | ir.New():
                return None if self._is_raised(node) else self._in_call(node)
            case ir.Op() | ir.Index() | ir.Attr():
                return self._in_hidden_call(node)
        return None

    def _unknown(self, values: Iterable[ir.Node]) -> ir.Node | None:
        plain = ir.Lambda | ir.Const | ir.Literal
        return next((one for one in values if not isinstance(one, plain) and not self._types.family_of(one)), None)

    def _is_raised(self, node: ir.Node) -> bool:
        """An exception that leaves the function ends all that rested on the collection."""
        user = self._code.parents.get(node)
        may_be_caught = self._code.is_within(node, ir.Try, ir.Lambda)
        return isinstance(user, ir.Return) and user.raises and not may_be_caught

    def _in_assignment(self, node: ir.Assign) -> ir.Node | None:
        types = self._types
        targets = [one for one in inside(node.target) if self._code.assignment_to(one) is node]
        for target in targets:
            if isinstance(target, ir.Literal | ir.Spread) or node.type is not None:
                continue
            if isinstance(target, ir.Name) and not types.library.copies_values:
                only_rebinds = (
                    not node.op or not types.library.compares_contents or types.family_of(target) in IMMUTABLE
                )
                if not only_rebinds and (self._may_be_shared(target) or self._unknown(filter(None, [node.value]))):
                    return target
            elif self._may_be_shared(target if types.library.copies_values else getattr(target, "owner", target)):
                return node
        return None

    def _in_call(self, call: ir.Call | ir.New) -> ir.Node | None:
        types = self._types
        if isinstance(call, ir.New):
            return self._unknown(call.args) if types.family(call.type) else call
        found = types.library_call(call)
        if found is None:
            helper = types.own_function(call)
            if helper is not None and self._interference.is_harmless(helper):
                return None
            receiver = call.callee.owner if isinstance(call.callee, ir.Attr) else None
            return receiver if receiver and self._code.is_local(receiver) and not types.of(receiver) else call
        if found.member in MUTATORS and (found.subject is None or self._may_be_shared(found.subject)):
            return call
        if found.member in SPARES_ARGUMENTS and not self._has_hooks:
            return None
        return self._unknown(one for one in arguments(call) if types.member(one) is not Member.PRINT)

    def _in_hidden_call(self, node: ir.Op | ir.Index | ir.Attr) -> ir.Node | None:
        types = self._types
        if types.library.copies_values:
            inserts = isinstance(node, ir.Index) and types.family_of(node.owner) in (Family.MAP, None)
            reads_input = isinstance(node, ir.Op) and node.op == ">>" and not types.family_of(node.args[0])
            written = node.owner if isinstance(node, ir.Index) else next(iter(reversed(list(node.children()))))
            if (inserts or reads_input) and self._may_be_shared(written):
                return node
        if isinstance(node, ir.Attr):
            return node if node.name in self._properties else None
        return self._unknown(node.children()) if self._has_hooks else None

    @cached_property
    def _active(self) -> list[ir.Function]:
        """The functions of this file that the syntax calls unseen, and that may change something."""
        hooks = self._types.exact.hooks
        hidden = (one for one in self._code.module.functions if one.is_property or hooks.fullmatch(one.name))
        return [one for one in hidden if any(isinstance(node, ir.Call | ir.Assign) for node in inside(*one.body))]

    @cached_property
    def _has_hooks(self) -> bool:
        return not all(one.is_property for one in self._active)

    @cached_property
    def _properties(self) -> Iterable[str]:
        if any(one.name.startswith("__getattr") for one in self._active):
            return {last_name(node) or "" for node in self._code.nodes if self._code.consumer(node) is not None}
        return {one.name for one in self._active}

    def _may_be_shared(self, place: ir.Node) -> bool:
        """Whether changing what is at this place may change the shared collection."""
        types = self._types
        if not types.library.copies_values:
            return types.family_of(place) not in (Family.MAP, Family.SET) and not types.is_private(place)
        while (whole := self._whole(place)) is not None:
            place = whole
        written = types.of(place) if isinstance(place, ir.Name) or is_own_field(place) else None
        if written is not None and not written.by_reference:
            is_lent = written.name in ("*", "[]") and self._code.parameter(place)
            if self._code.is_local(place) and not is_lent:
                return False
            if types.family(written) is Family.SCALAR:  # A field may be one of an item that the collection holds.
                return not self._interference.holds_plain_values(types)
        return self._interference.may_overlap(types, written)

    def _whole(self, part: ir.Node) -> ir.Node | None:
        """In C++: the container or record that holds a part by value, not through a pointer or a reference."""
        types = self._types
        if found := types.library_call(part):
            return found.subject if found.member in (Member.ELEMENT, Member.CURSOR) else None
        if not isinstance(part, ir.Index | ir.Attr) or path_of(part.owner) == ir.THIS:
            return None
        whole, own = types.of(part.owner), types.of(part)
        if whole is None or types.family(whole) in (Family.SCALAR, Family.CURSOR):
            return None
        is_field = isinstance(part, ir.Attr) and own is not None and not own.by_reference
        return part.owner if is_field or types.family(whole) else None
