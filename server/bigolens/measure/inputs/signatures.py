"""The kinds of a function's parameters: from their types, and where those end, from their use."""

import re
from itertools import islice, product

from bigolens import ir, languages
from bigolens.bounds.algebra import Measure
from bigolens.library import library_for
from bigolens.library.kinds import MAPS, SETS
from bigolens.measure.inputs.kinds import (
    BIT,
    INTEGER,
    LINK,
    LINKS,
    REAL,
    TEXT,
    Form,
    Kind,
    Parameter,
    Signature,
    list_of,
)
from bigolens.measure.inputs.uses import Use, Uses
from bigolens.measure.subject import Subject

JUDGES_NODES = {
    "ListNode": Kind(Form.NODES, (INTEGER, LINK), "ListNode", ("val", "next")),
    "TreeNode": Kind(Form.NODES, (INTEGER, LINK, LINK), "TreeNode", ("val", "left", "right")),
}
"""The classes that online judges define, and so their solutions do not."""
_LINK_NAMES = {"next": LINK, "left": LINK, "right": LINK, "children": LINKS, "neighbors": LINKS}
_OTHER_LINK_NAMES = ("prev", "parent", "random", "child")
_REALS = frozenset(("float", "double", "Float", "Double"))
_POINTERS = frozenset(("*", "shared_ptr", "unique_ptr"))
_SEQUENCES = frozenset(("list", "array", "deque", "linked", "heap", "iterator", "table", "sorted_list"))
_MOST_SIGNATURES = 6
_DEEPEST, _MOST_TYPES_READ = 5, 60
_MOST_FIELDS_UNREAD = 8
"""Of a class with more, only the fields that the code reads are filled in."""


class NoInput(Exception):
    """No value can be made for a parameter."""


def signatures_of(subject: Subject) -> list[Signature]:
    """The likeliest comes first."""
    choices = _Reader(subject, subject.function).parameters()
    if constructor := subject.constructor:
        own = _Reader(subject, constructor).parameters()
        choices = [[each._replace(role="receiver") for each in options] for options in own] + choices
    ranks = sorted(islice(product(*(range(len(options)) for options in choices)), 200), key=sum)
    return [tuple(options[at] for options, at in zip(choices, rank, strict=True)) for rank in ranks[:_MOST_SIGNATURES]]


class _Reader:
    def __init__(self, subject: Subject, function: ir.Function) -> None:
        self._subject, self._function, self._store = subject, function, subject.store
        self._library = library_for(function.module.language)
        self._types_read = 0
        self._uses = Uses(subject, function)
        self._sizes = subject.summary.time.sizes | subject.summary.space.sizes

    def parameters(self) -> list[list[Parameter]]:
        found = []
        for param in self._given():
            use, written = self._uses.parameters[param.name], param.type or self._documented(param.name)
            self._types_read = 0
            measures = {size.measure for size in self._sizes if size.root == param.name and not size.path}
            use.is_number |= Measure.NUMBER in measures
            use.has_length |= Measure.SIZE in measures and not (use.fields or use.keys)
            try:
                kinds = self._kinds(written, use, self._function.module, 0)
            except NoInput as reason:
                raise NoInput(f"no input can be made for `{param.name}`: {reason}") from None
            if Measure.EDGES in measures or (written is None and not use.width):
                kinds = _with_adjacency(kinds, is_likely=Measure.EDGES in measures)
            is_spread = param.variadic and not self._library.has_static_types
            found.append([Parameter(param.name, kind, "spread" if is_spread else "argument") for kind in kinds])
        return found

    def _given(self) -> list[ir.Param]:
        """A parameter with a default keeps it, unless all have one."""
        params = [
            each for each in self._function.params if not (each.variadic and each.type and each.type.name == "dict")
        ]
        named = {size.root for size in self._sizes}
        needed = [each for each in params if each.default is None and (not each.variadic or each.name in named)]
        if self._library.has_static_types:
            return [each for each in params if each.default is None]
        return needed or params[: self._function is self._subject.function]

    def _documented(self, name: str) -> ir.Type | None:
        """The type that a Python docstring gives."""
        function = self._function
        text, name = function.module.text(function.start, function.end), re.escape(name)
        found = re.search(rf":type {name}: *(.+)|:param (\S+) {name}:|^\s*{name} \((.+)\):", text, re.MULTILINE)
        if found is None or function.module.language != "python":
            return None
        declared = languages.lower(f"def f(x: {found[found.lastindex or 0].strip()}): pass", "python").functions
        return declared[0].params[0].type if declared and not declared[0].has_syntax_error else None

    def _kinds(self, written: ir.Type | None, use: Use, module: ir.Module, depth: int) -> list[Kind]:
        self._types_read += 1
        if depth > _DEEPEST or (depth and self._types_read > _MOST_TYPES_READ):
            raise NoInput("its type has too many parts")
        if written is None:
            return self._used_as(use, depth)
        module, written = self._store.spelled_out(module, written)
        meaning = self._store.meaning_of_type(module, written)
        name, arguments = written.name, written.args

        def inner(position: int, of: Use | None) -> list[Kind]:
            return self._kinds(
                arguments[position] if position < len(arguments) else None, of or Use(), module, depth + 1
            )

        if name in _POINTERS and arguments:
            pointees = inner(0, use if meaning.kind != "array" else use.item)
            if pointees[0].form in (Form.NODES, Form.RECORD) and not use.is_walked:
                return pointees
            return (
                [Kind(Form.TEXT, name="*")] if pointees[0].form is Form.CHARACTER else [list_of(pointees[0], name="*")]
            )
        if meaning.cls is not None and not (name in JUDGES_NODES and not meaning.cls.fields):
            return [self._instance(meaning.cls, use, depth)]
        if meaning.kind == "number":
            is_bit = use.is_bit and name not in ("bool", "bigint")
            return [REAL if name in _REALS else BIT if is_bit else Kind(Form.INTEGER, name=name)]
        if meaning.kind in ("truth", "character") or name == "character":
            return [Kind(Form.TRUTH if meaning.kind == "truth" else Form.CHARACTER)]
        if meaning.kind in ("string", "builder"):
            return [Kind(Form.TEXT, name=name)]
        if meaning.kind in MAPS:
            maps = [Kind(Form.MAP, pair, name) for pair in product(inner(0, None)[:2], inner(1, use.item)[:2])]
            return maps if arguments else [maps[0], Kind(Form.MAP, (TEXT, maps[0].parts[1]), name)]
        if meaning.kind in SETS:
            return [Kind(Form.SET, (item,), name) for item in inner(0, use.item)[:2]]
        if len(arguments) > 1 and (meaning.kind == "tuple" or name == "tuple"):
            return [Kind(Form.TUPLE, tuple(inner(at, None)[0] for at in range(len(arguments))), name)]
        if meaning.kind in _SEQUENCES or meaning.kind == "tuple" or name in ("Iterable", "Collection"):
            return _lists(inner(0, use.item), use, name, depth)
        return self._of_other_type(name, meaning.kind is None, use, depth)

    def _of_other_type(self, name: str, is_open: bool, use: Use, depth: int) -> list[Kind]:
        if name in JUDGES_NODES:
            return [JUDGES_NODES[name]]
        if not self._library.has_static_types:
            return [Kind(Form.FUNCTION)] if name in ("function", "Callable") else self._used_as(use, depth)
        if is_open or name in ("Comparable", "Object"):
            return [INTEGER]
        raise NoInput(f"the type `{name}` is not known")

    def _instance(self, cls: ir.Class, use: Use, depth: int) -> Kind:
        """Its fields are filled in directly, which is sound only for a class that is plain data."""
        lineage = self._store.lineage(cls)
        methods = {name for owner in lineage for name in owner.methods}
        declared = {name: (each, owner) for owner in reversed(lineage) for name, each in owner.fields.items()}
        is_static = self._library.has_static_types
        declared = {name: pair for name, pair in declared.items() if not (pair[0].is_static and is_static)}
        is_abstract = any(each.is_abstract for owner in lineage for same in owner.methods.values() for each in same)
        if not declared or (is_abstract and use.methods & methods):
            raise NoInput(f"`{cls.name}` has no fields to fill in")
        read = self._uses.attributes
        if len(declared) > _MOST_FIELDS_UNREAD and not read.keys().isdisjoint(declared):
            declared = {name: pair for name, pair in declared.items() if name in read}
        fields = {}
        for name, (variable, owner) in declared.items():
            own, written = use.fields.get(name) or Use(), variable.type
            try:
                deeper = depth + (1 if name in read else 2)
                fields[name] = _link(name, written, cls, own) or self._kinds(written, own, owner.module, deeper)[0]
            except NoInput:
                if name in use.fields:
                    raise
        return _record(fields, cls.qualified_name)

    def _used_as(self, use: Use, depth: int) -> list[Kind]:
        suggested = {self._library.suggests.get(name) for name in use.methods}
        if use.is_keyed or ("get" in use.methods and not self._library.has_static_types):
            suggested.add("map")
        elif "has" in use.methods:
            suggested.add("set")
        if use.is_called:
            return [Kind(Form.FUNCTION)]
        if "string" in suggested or use.is_text:
            return [TEXT]
        if (use.keys or use.fields) and not use.is_keyed:
            return [self._plain_record(use, depth)]
        is_collection = use.item or use.has_length or suggested - {None}
        if not is_collection:
            number = BIT if use.is_bit else INTEGER
            return [number] if use.is_number else [*self._linked_in_code(), number, list_of(INTEGER), TEXT]
        items = self._kinds(None, use.item or Use(), self._function.module, depth + 1) if use.item else [INTEGER]
        items = [each for each in items if each.form is not Form.NODES or (use.item and use.item.fields)]
        if "map" in suggested and "list" not in suggested:
            name = "Map" if use.methods & {"get", "has", "set", "entries"} else ""
            return [Kind(Form.MAP, (key, items[0]), name) for key in (INTEGER, TEXT)]
        if "set" in suggested:
            return [Kind(Form.SET, (items[0],))]
        lists = _lists(items, use, "deque" if "deque" in suggested else "", depth)
        holds_letters = use.item is not None and use.item.is_text and not use.item.methods and "list" not in suggested
        return [TEXT, *lists] if holds_letters else [lists[0], TEXT, *lists[1:]]

    def _plain_record(self, use: Use, depth: int) -> Kind:
        named = use.keys or use.fields
        if not use.keys and any(_link(name, None, None, each) for name, each in named.items()):
            named = {name: use.fields.get(name) or Use() for name in self._uses.attributes}
        module = self._function.module
        fields = {
            name: _link(name, None, None, each) or self._kinds(None, each, module, depth + 1)[-3:][0]
            for name, each in named.items()
        }
        return _record(fields, "dict" if use.keys else "")

    def _linked_in_code(self) -> list[Kind]:
        """A root that is only put in a queue shows no use of its own."""
        if _LINK_NAMES.keys().isdisjoint(self._uses.attributes):
            return []
        return [_record({name: _link(name, None, None, Use()) or INTEGER for name in self._uses.attributes}, "")]


def _link(name: str, written: ir.Type | None, owner: ir.Class | None, use: Use) -> Kind | None:
    while written is not None and written.name in _POINTERS and written.args:
        written = written.args[0]
    if written is not None and owner is not None:
        if written.name == owner.name:
            return LINK
        return LINKS if any(_link(name, each, owner, use) is LINK for each in written.args[:1]) else None
    if use.is_link or name in _OTHER_LINK_NAMES:
        return LINK
    return _LINK_NAMES.get(name)


def _record(fields: dict[str, Kind], name: str) -> Kind:
    form = Form.NODES if LINK in fields.values() or LINKS in fields.values() else Form.RECORD
    return Kind(form, tuple(fields.values()), name, tuple(fields))


def _lists(items: list[Kind], use: Use, name: str, depth: int) -> list[Kind]:
    """A list of which only the first few items are read is a record, such as an edge or a point."""
    growing = [list_of(item, name=name) for item in items]
    if items[0].form is Form.LIST or (depth == 0 and (use.width < 2 or use.is_walked or use.has_length)):
        return growing
    if use.width and not use.is_walked:
        return [list_of(items[0], max(use.width, 2), name), growing[0]]
    return [*growing, *(list_of(items[0], width, name) for width in (2, 3))]


def _with_adjacency(kinds: list[Kind], is_likely: bool) -> list[Kind]:
    first = kinds[0]
    if first.form not in (Form.LIST, Form.MAP) or not first.parts or first.parts[-1].form not in (Form.LIST, Form.SET):
        return kinds
    row = first.parts[-1]
    if row.parts[0].form is Form.LIST and not row.parts[0].width:
        row = row._replace(parts=(row.parts[0]._replace(width=2),))
    keys = first.parts[:-1]
    graphs = [Kind(Form.ADJACENCY, (*keys, row._replace(width=0)), first.name)]
    if not first.name and not keys:
        graphs.append(Kind(Form.ADJACENCY, (INTEGER, row._replace(width=0))))
    return [*graphs, *kinds] if is_likely else [*kinds, *graphs]
