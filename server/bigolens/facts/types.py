"""The types that the source proves: by a declaration, an annotation, or the way in which a value is made.

Nothing is guessed from a name, a default or a use. None means unknown.
"""

import re
from collections.abc import Callable, Iterable, Set
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from bigolens import ir
from bigolens.facts.bindings import Bindings
from bigolens.facts.syntax import COMPARISONS, holds, is_own_field, last_name, path_of
from bigolens.library import library_for
from bigolens.library.exact import IMMUTABLE, Family, Member

Binding = ir.Assign | ir.ForEach
Lookup = Callable[[ir.Module, str], ir.Definition | None]
SCALAR, UNKNOWN = ir.Type("<scalar>"), ir.Type("")
_VIEW, _CURSOR = "<view>", "<cursor>"
_UNWRITTEN = {SCALAR.name: Family.SCALAR, _VIEW: Family.VIEW, _CURSOR: Family.CURSOR}
_TESTS = (*COMPARISONS, "in", "not")
_ARITHMETIC = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "neg", "~")
_SMALL_INTEGER = re.compile(r"\d{1,9}")
_INFERRED = re.compile(rb"\bvar\s+\Z")


class LibraryCall(NamedTuple):
    member: Member
    subject: ir.Node | None


class Types:
    def __init__(self, code: Bindings, lookup: Lookup, unclear: Set[str] = frozenset()) -> None:
        """`unclear` holds the names that are also used in syntax of which the IR keeps nothing."""
        self.code = code
        self.module = code.module
        self.library = library_for(code.module.language)
        self.exact = self.library.exact
        self.lookup = lookup
        self._unclear = unclear
        self._known: dict[ir.Node, ir.Type | None] = {}
        self._variables: dict[ir.Node, ir.Type | None] = {}
        """The inferred ones, by their first mention."""

    def of(self, node: ir.Node | None) -> ir.Type | None:
        if node is None:
            return None
        if node not in self._known:
            self._known[node] = None  # A type that rests on itself is unknown.
            self._known[node] = self._of(node)
        return self._known[node]

    def family(self, type: ir.Type | None) -> Family | None:
        if type is None:
            return None
        if type.name in _UNWRITTEN:
            return _UNWRITTEN[type.name]
        family = self.exact.families.get(type.name)
        return family if family and family not in self._extended and self._is_unbound(type.name) else None

    def family_of(self, node: ir.Node | None) -> Family | None:
        return self.family(self.of(node))

    def element(self, collection: ir.Type | None) -> ir.Type | None:
        """What going through a collection gives."""
        family = self.family(collection)
        if collection is None or family in (None, Family.SCALAR) or UNKNOWN in collection.args:
            return None
        if family is Family.TEXT:
            return ir.Type("char") if self.library.has_static_types else collection
        if family is Family.MAP and self.library.map_items != "key":
            return None
        return _common(collection.args if family is Family.TUPLE else collection.args[:1])

    def additions(self, variable: ir.Name) -> list[ir.Type | None]:
        """The types of what is added to a list after it is made. This class cannot see that, and says unknown."""
        return [None]

    # The library

    def is_library_name(self, name: str) -> bool:
        """Whether no variable, definition or import of the user's hides a name."""
        return self._is_unbound(name) and not self.code.function.sees_local(name)

    def _is_unbound(self, name: str) -> bool:
        found = self.lookup(self.module, name)
        if isinstance(found, ir.External):
            home, _, last = found.name.rpartition(".")
            return home in self.exact.homes and last == name.removeprefix("std::")
        return found is None and not self._has_foreign_wildcard

    @cached_property
    def _has_foreign_wildcard(self) -> bool:
        return self.library.wildcards_hide_builtins and not self.exact.homes.issuperset(self.module.wildcard_imports)

    @cached_property
    def _extended(self) -> set[Family | None]:
        """The families that this file has subclasses of, which may behave in any way."""
        return {self.exact.families.get(base.name) for owner in self.module.classes for base in owner.bases}

    @cached_property
    def _own_names(self) -> set[str]:
        return {function.name for function in self.module.functions}

    def library_call(self, call: ir.Node | None) -> LibraryCall | None:
        """What a call does, where it surely is one of the exactly known."""
        if not isinstance(call, ir.Call):
            return None
        callee, path = call.callee, path_of(call.callee)
        if member := self.exact.members.get(("function", path.removeprefix("std::"))):
            root = path.partition(".")[0]
            is_hidden = self.code.declarer(callee) is not self.code.function or not self.is_library_name(root)
            may_be_method = self.library.implicit_this and root in self._own_names
            return None if is_hidden or may_be_method else LibraryCall(member, next(iter(call.args), None))
        if not isinstance(callee, ir.Attr):
            return None
        member = self.exact.members.get((self.family_of(callee.owner) or "", callee.name))
        return LibraryCall(member, callee.owner) if member else None

    def member(self, call: ir.Node | None) -> Member | None:
        found = self.library_call(call)
        return found.member if found else None

    def own_function(self, call: ir.Call) -> ir.Function | None:
        """The function of this file that a call surely runs."""
        name, owner = path_of(call.callee), self.code.function.owner
        if self.code.is_local(call.callee) or self.code.function.sees_local(name):
            return None
        namesakes = [function for function in self.module.functions if function.name == name]
        if len(namesakes) != 1 or namesakes[0].decorators or name in self.module.imports:
            return None
        if namesakes[0].owner is None:
            return namesakes[0] if self.module.definitions.get(name) == namesakes else None
        return namesakes[0] if self.library.implicit_this and namesakes[0].owner is owner else None

    # Expressions

    def _of(self, node: ir.Node) -> ir.Type | None:
        match node:
            case ir.Const(value=str()) | ir.Op(op="format"):
                return ir.Type(self.exact.text_type)
            case ir.Const(value=int() | float()):
                return SCALAR
            case ir.Name():
                return self._of_variable(node)
            case ir.Attr():
                return self._of_field(node)
            case ir.Op():
                return self._of_operator(node)
            case ir.Literal() | ir.Build():
                return self._of_display(node)
            case ir.Index(owner=owner):
                return self._item(self.of(owner))
            case ir.Slice(owner=owner) if self.family_of(owner) in (Family.LIST, Family.TEXT):
                return self.of(owner)
            case ir.New(type=created):
                return created
            case ir.Call():
                return self._of_call(node)
        return None

    def _item(self, collection: ir.Type | None) -> ir.Type | None:
        """What a subscript or a look-up gives."""
        if collection is not None and self.family(collection) is Family.MAP:
            return collection.args[1] if len(collection.args) == 2 else None
        return self.element(collection)

    def _of_operator(self, node: ir.Op) -> ir.Type | None:
        operands = [self.of(one) for one in node.args]
        families = set(map(self.family, operands))
        if node.op == "?:":
            return _common(operands[1:])
        if node.op == "+" and Family.TEXT in families and (len(families) == 1 or self.library.copies_text_to_append):
            return ir.Type(self.exact.text_type)
        if node.op == "+" and families == {Family.LIST}:
            return self._list_of(_common(map(self.element, operands)))
        if node.op in _ARITHMETIC and families == {Family.SCALAR}:
            # Only a small integer leaves the other operand's type as it is.
            sized = [
                type
                for one, type in zip(node.args, operands, strict=True)
                if not _SMALL_INTEGER.fullmatch(self.code.text(one))
            ]
            return _common(sized) or SCALAR
        return SCALAR if node.op in _TESTS and None not in families else None

    def _of_display(self, node: ir.Literal | ir.Build) -> ir.Type | None:
        if self.library.has_static_types:
            return None  # Braces take the type of whatever they initialise.
        if isinstance(node, ir.Literal) and node.kind == "tuple":
            return ir.Type("tuple", tuple(self.of(item) or UNKNOWN for item in node.items))
        element = _common(self.first_items(node))
        if node.kind == "list":
            return self._list_of(element)
        if node.kind == "iterator":
            return _holding(_VIEW, element)
        return None if self.library.objects_are_maps else ir.Type("dict" if node.kind == "map" else "set")

    def first_items(self, value: ir.Node | None) -> list[ir.Type | None]:
        """The types of the items that a collection starts with."""
        match value:
            case ir.Literal(items=items):
                return [self.element(self.of(it.value)) if isinstance(it, ir.Spread) else self.of(it) for it in items]
            case ir.Build(body=[*_, last]):
                while isinstance(last, ir.ForEach | ir.If):
                    last = (last.body if isinstance(last, ir.ForEach) else last.then)[-1]
                return [self.of(last.value) if isinstance(last, ir.Yield) else None]
            case ir.Call(args=[]) if self.member(value) is Member.COPY and isinstance(value.callee, ir.Name):
                return []
        return [self.element(self.of(value))]

    def _list_of(self, element: ir.Type | None) -> ir.Type:
        """An item that can change may come to hold anything."""
        is_fixed = element is None or self.library.has_static_types or self.family(element) in (None, *IMMUTABLE)
        return _holding(self.exact.list_type, element if is_fixed or element is None else ir.Type(element.name))

    def _of_call(self, call: ir.Call) -> ir.Type | None:
        if found := self.library_call(call):
            return self._result(call, found)
        if function := self.own_function(call):
            is_async = self.module.source.startswith(b"async", function.start)
            return None if is_async or function.is_generator else function.returns
        name = last_name(call.callee) or ""
        if isinstance(call.callee, ir.Attr) and ("any", name) in self.exact.members and name not in self._own_names:
            return self._list_of(None)
        return None

    def _result(self, call: ir.Call, found: LibraryCall) -> ir.Type | None:
        text, subject = ir.Type(self.exact.text_type), self.of(found.subject)
        element = self.element(subject)
        if found.member is Member.CHOSEN and len(call.args) > 1 and found.subject in call.args:
            return _common(map(self.of, call.args))
        if found.member is Member.ZIPPED:
            parts = tuple(self.element(self.of(one)) or UNKNOWN for one in call.args)
            return _holding(_VIEW, ir.Type("tuple", parts))
        results = {
            Member.SCALAR: SCALAR,
            Member.TEXT: text,
            Member.JOINED: text,
            Member.TEXTS: self._list_of(text),
            Member.RANGE: _holding(_VIEW, SCALAR),
            Member.ELEMENT: self._item(subject),
            Member.TAKES: element,
            Member.CHOSEN: None if "default" in (call.keywords or {}) else element,
            Member.CURSOR: ir.Type(_CURSOR),
            Member.SEARCHES: ir.Type(_CURSOR),
            Member.COPY: self._list_of(element),
            Member.MAPPED: self._list_of(None),
            Member.COLLECTS: self.of(call.args[0]) if len(call.args) == 1 else None,
            Member.COLLECTED: ir.Type(last_name(call.callee) or ""),
            Member.VIEW: _holding(_VIEW, subject.args[0] if subject and subject.args and not element else element),
            Member.VALUES: _holding(_VIEW, self._item(subject)),
            Member.PAIRS: _holding(_VIEW, ir.Type("tuple", (element or UNKNOWN, self._item(subject) or UNKNOWN))),
            Member.MAPPED_VIEW: ir.Type(_VIEW),
            Member.COUNTED: _holding(_VIEW, ir.Type("tuple", (SCALAR, element or UNKNOWN))),
        }
        return results.get(found.member)

    def _of_field(self, node: ir.Attr) -> ir.Type | None:
        whole = self.of(node.owner)
        if is_own_field(node):
            return self._field(self.code.function.owner, node.name)
        if whole is None:
            return None
        if whole.name == "*" and whole.args:
            whole = whole.args[0]
        if self.family(whole) is Family.TUPLE and self.library.copies_values:
            return dict(zip(("first", "second"), whole.args, strict=False)).get(node.name)
        if self.family(whole) is not None:
            return SCALAR if node.name in self.library.properties else None
        found = self.lookup(self.module, whole.name)
        return self._field(found, node.name) if isinstance(found, ir.Class) else None

    def _field(self, owner: ir.Class | None, name: str) -> ir.Type | None:
        return owner.fields[name].type if owner is not None and name in owner.fields else None

    # Variables

    def _of_variable(self, name: ir.Name) -> ir.Type | None:
        code = self.code
        if name.id.rstrip("'") in self._unclear:
            return None
        if not code.is_local(name):
            return self._of_outer_variable(name.id)
        bindings = [found for one in code.mentions(name) if (found := code.assignment_to(one))]
        param = code.any_parameter(name)
        if self.library.has_static_types:
            declarations = [one for one in bindings if self._declares(one) and one.start <= name.start]
            return self._declared(declarations[-1], name) if declarations else self._of_parameter(name, param)
        if param is None and any(one.type for one in bindings):
            return _common(one.type for one in bindings if one.type)
        return self._of_unannotated(name, param, bindings)

    def _of_unannotated(self, name: ir.Name, param: ir.Param | None, bindings: list[Binding]) -> ir.Type | None:
        code = self.code
        loop = next((one for one in code.ancestors(name) if one in bindings), None)
        is_rebound = loop is not None and any(loop in code.ancestors(one) for one in bindings)
        if isinstance(loop, ir.ForEach) and not holds(loop.iterable, name) and not is_rebound:
            return self._bound(loop, name)
        key = code.mentions(name)[0]
        if key not in self._variables and (param or bindings):
            self._infer(key, name, param, bindings)
        return self._variables.get(key)

    def _infer(self, key: ir.Node, name: ir.Name, param: ir.Param | None, bindings: list[Binding]) -> None:
        """The type that all of a variable's values share. That of the first is assumed while the others are read."""
        expressions, variables = self._known, dict(self._variables)
        self._known, self._variables[key] = {}, None
        first = self._of_parameter(name, param) if param else self._bound(bindings[0], name)
        family = self.family(first)
        is_open_list = family is Family.LIST and not param
        assumed = ir.Type(self.exact.list_type) if is_open_list else first
        self._known, self._variables[key] = {}, assumed
        values = [first, *(self._bound(one, name) for one in bindings)]
        found = _common(values)
        if family is Family.SCALAR and set(map(self.family, values)) == {Family.SCALAR}:
            found = SCALAR
        elif is_open_list and set(map(self.family, values)) == {Family.LIST}:
            made = [one.value if isinstance(one, ir.Assign) else None for one in bindings]
            found = self._list_of(_common([*chain.from_iterable(map(self.first_items, made)), *self.additions(name)]))
        if found is None and assumed is not None:  # What was inferred meanwhile rested on a wrong assumption.
            self._variables = variables
        self._known, self._variables[key] = expressions, found

    def _of_outer_variable(self, name: str) -> ir.Type | None:
        function = self.code.function
        if function.sees_local(name) or not self.library.has_static_types:
            return None
        if function.owner is not None and (name in function.owner.fields or function.owner.bases):
            return self._field(function.owner, name)
        found = self.module.definitions.get(name)
        return found.type if isinstance(found, ir.Variable) else None

    def _of_parameter(self, name: ir.Name, param: ir.Param | None) -> ir.Type | None:
        if param is None or param.type is not None:
            return param.type if param else None
        closure = next((one for one in self.code.closures_around(name) if param in one.function.params[:1]), None)
        call = self.code.parents.get(closure) if closure else None
        found = self.library_call(call)
        is_only_argument = isinstance(call, ir.Call) and call.args == [closure]
        if found is None or not is_only_argument or closure is None or len(closure.function.params) != 1:
            return None
        return self.element(self.of(found.subject))

    def _declares(self, binding: Binding) -> bool:
        if binding.type is not None or isinstance(binding, ir.ForEach):
            return True
        return _INFERRED.search(self.module.source, max(binding.start - 20, 0), binding.start) is not None

    def _declared(self, declaration: Binding, name: ir.Name) -> ir.Type | None:
        written = declaration.type
        if written is not None and written.name != "auto":
            return written
        if isinstance(declaration, ir.Assign) and not self._is_initialised_plainly(declaration):
            return None
        found = self._bound(declaration, name)
        return found and found._replace(by_reference=written is not None and written.by_reference)

    def _is_initialised_plainly(self, declaration: ir.Assign) -> bool:
        """A cast leaves no node, so it could hide before the value or inside its arithmetic."""
        value = declaration.value
        if value is None or self.module.text(declaration.target.end, value.start).strip() != "=":
            return False
        return not (isinstance(value, ir.Op) and "(" in self.code.text(value))

    def _bound(self, binding: Binding, name: ir.Name) -> ir.Type | None:
        """The type of the value that an assignment or a loop gives a variable."""
        if isinstance(binding, ir.ForEach):
            value = None if binding.over_keys else self.element(self.of(binding.iterable))
        elif binding.op and binding.value is not None:
            value = self._of_operator(ir.Op(0, 0, binding.op, [binding.target, binding.value]))
        else:
            value = self.of(binding.value)
        return self._part(binding.target, value, name.id)

    def _part(self, pattern: ir.Node, whole: ir.Type | None, name: str) -> ir.Type | None:
        if not isinstance(pattern, ir.Literal):
            return whole if path_of(pattern) == name and whole != UNKNOWN else None
        if whole is None or self.family(whole) is not Family.TUPLE or len(whole.args) != len(pattern.items):
            return None
        parts = (self._part(item, type, name) for item, type in zip(pattern.items, whole.args, strict=True))
        return _common(filter(None, parts))


def _common(types: Iterable[ir.Type | None]) -> ir.Type | None:
    """The one type that all have. A number of any size goes with a number of a certain size."""
    distinct = {type and type._replace(by_reference=False) for type in types}
    if distinct == {SCALAR, ir.Type("int")}:
        return SCALAR
    return distinct.pop() if len(distinct) == 1 else None


def _holding(name: str, element: ir.Type | None) -> ir.Type:
    return ir.Type(name, (element,) if element else ())
