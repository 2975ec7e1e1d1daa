"""One language's table: its traits, and what its library's names stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from bigolens.languages.registry import LANGUAGES
from bigolens.library.exact import Exact
from bigolens.library.kinds import KINDS
from bigolens.library.operations import OPERATIONS, Effect, Formula, Operation, parse_formula
from bigolens.library.tables import by_name, read_table

_NONE: frozenset[str] = frozenset()


@dataclass(eq=False)
class Traits:
    """The `[traits]` section: how the language behaves."""

    implicit_this: bool = False
    has_static_types: bool = False
    copies_values: bool = False
    compares_contents: bool = False
    objects_are_maps: bool = False
    maps_lazily: bool = False
    passes_variables_by_reference: bool = False
    iterators_are_positions: bool = False
    wildcards_hide_builtins: bool = False
    has_free_operators: bool = False
    """An operator may be a function outside its operands' classes."""
    entry_point: str = ""
    map_items: str = "entry"
    """What going through a map gives: `entry` or `key`."""
    mutable: Sequence[str] = ()
    """The kinds whose length can change here, though it is fixed elsewhere."""
    sized_by_constructor: Sequence[str] = ()
    """The kinds for which a number given to the constructor is a length."""

    # Text
    copies_text_to_append: bool = False
    joins_text_lazily: bool = False
    extends_text_in_place: bool = False
    """`s = s + x` reuses the text that `s` alone holds."""
    slices_share_text: bool = False
    text_remedy: str = ""
    """What to do in place of copying a text to extend it, where joining a list of parts is not the best way."""

    # Collections
    has_deque: bool = True
    keyed_by_contents: Sequence[str] = ()
    """The kinds that a set or map goes through each time that one is a key."""
    removes_item_or_position: bool = False
    """A list's `remove` is overloaded."""
    bulk_methods_search: bool = False
    """`removeAll` and its like ask one collection for each item of the other."""
    shares_defaults: bool = False
    """A parameter's default is made once, for all calls."""
    empty_default_says_nothing: bool = False
    """`()` or `[]` stands in for a missing collection of any kind."""
    unpacks_exactly: bool = False
    """`x, y = items` fails unless there are just two."""
    searches_only_in_sequences: Sequence[str] = ()
    """Of the operations `contains`, `index`, `count` and `remove`, those that no set or map has."""


class Names(NamedTuple):
    """The `[names]` section: the names that a rule asks for by their purpose, in this language alone."""

    # Types and modules
    modules: frozenset[str] = _NONE
    """The standard ones, whose members the table lists without them."""
    open_types: frozenset[str] = _NONE
    """These say nothing of a value."""
    loose_types: frozenset[str] = _NONE
    view_types: frozenset[str] = _NONE
    """Making, copying or slicing one copies no items."""
    table_types: Mapping[str, str] = {}
    """The type that stands for each layout of a table."""
    tree_part_type: str = ""
    """The type of a view of part of a sorted set or map."""
    adaptor_modules: frozenset[str] = _NONE
    """`items | module.name(x)` calls `module.name(items, x)`."""
    whole_module: str = ""
    """The member that stands for its module, or for the function that the module is named after."""
    shape_types: frozenset[str] = _NONE
    shape_members: frozenset[str] = _NONE
    """The types, and the members and functions, through which a program looks at its own classes."""

    # Calls
    invokes: frozenset[str] = _NONE
    """Methods that call their receiver."""
    universal: frozenset[str] = _NONE
    """Methods that keep the library's meaning on a class that is out of sight."""
    callback_first: frozenset[str] = _NONE
    memoisers: frozenset[str] = _NONE
    memoiser: str = ""
    """What a memoiser gives when it gets options in place of a function."""
    sequence_methods: frozenset[str] = _NONE
    """The methods that show their owner to be a sequence when one is given as a key."""
    key_argument: str = ""
    start_argument: str = ""
    repeat_argument: str = ""
    max_length_argument: str = ""
    axis_argument: str = ""
    shape_arguments: frozenset[str] = _NONE
    axes: frozenset[str] = _NONE
    """The members of an array that list or count its axes."""
    count_arguments: frozenset[str] = _NONE
    chain_namespace: str = ""
    """Its functions are also the methods of a list or map that it has wrapped."""
    prototype: str = ""
    """The member of a type that holds its methods."""
    length_field: str = ""
    """The field through which a record stands for an array."""
    enum_values: str = "values"
    collector_of_type: str = ""
    """The collector whose argument makes the collection."""
    range_searches: Mapping[str, str] = {}
    """Which of `contains`, `index`, `count` and `remove` each function over a pair of iterators is."""
    own_searches: Mapping[str, str] = {}
    """For a function over a pair of iterators, the method of a set that does the same."""

    # Grading. Each matches whole parts of a dotted name.
    sorts: frozenset[str] = _NONE
    order_checks: frozenset[str] = _NONE
    inputs: frozenset[str] = _NONE
    outputs: frozenset[str] = _NONE
    assertions: frozenset[str] = _NONE
    """Test frameworks and their checks."""
    comparisons: frozenset[str] = _NONE
    dynamic: frozenset[str] = _NONE
    """What can reach a function without naming it."""
    importers: frozenset[str] = _NONE
    getters: frozenset[str] = _NONE
    """These take a module's name, and an object with a member's name."""
    forwarders: frozenset[str] = _NONE
    """Methods of a function that call it."""
    main_guards: frozenset[str] = _NONE
    """What a script tests to learn whether it was run or imported."""
    glue_files: frozenset[str] = _NONE
    """Patterns of the files that need hold no code."""


def _names(section: dict[str, Any]) -> Names:
    sets = {key: frozenset(value.split()) for key, value in section.items() if Names._field_defaults[key] is _NONE}
    fields: dict[str, Any] = section | sets
    return Names(**fields)


def _operations(section: Mapping[str, str]) -> dict[str, Operation]:
    return {name: OPERATIONS[meaning] for name, meaning in by_name(section).items()}


class Library(Traits):
    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(**data["traits"])
        self.names = _names(data["names"])
        self.exact = Exact(data["exact"])
        self.members = {module: frozenset(names.split()) for module, names in data.get("members", {}).items()}
        self.types = by_name(data["types"])
        self.suggests = by_name(data["suggests"])
        self.operators: dict[str, str] = data.get("operators", {})
        self.properties = _operations(data.get("properties", {}))
        self._values = by_name(data["values"])
        self._numbers: dict[str, float] = data.get("numbers", {})
        self.functions = _operations(data["functions"])
        for owners, section in data.get("namespaces", {}).items():
            for owner in owners.split():
                self.functions |= {f"{owner}.{name}": found for name, found in _operations(section).items()}
        self._attributes = {kind: _operations(section) for kind, section in data.get("attributes", {}).items()}
        self.times: dict[str, dict[str, Formula]] = {
            name: {operation: parse_formula(cost) for operation, cost in by_name(section).items()}
            for types, section in data.get("times", {}).items()
            for name in types.split()
        }
        self.methods: dict[str, dict[str, Operation]] = {}
        for kinds, section in data["methods"].items():
            for kind in kinds.split("-"):
                self.methods.setdefault(kind, {}).update(_operations(section))
        self.adders = frozenset(
            name.partition("/")[0]
            for table in self.methods.values()
            for name, operation in table.items()
            if operation.effect in (Effect.ADDS, Effect.ADDS_ALL, Effect.RESIZES)
        )
        named = {*self.types.values(), *self.suggests.values(), *self._values.values(), *self.methods}
        if not named <= KINDS | {"any"}:
            raise ValueError("the library data names an unknown kind")

    def plain(self, name: str) -> str:
        """A name without the standard module that it comes from."""
        module, _, last = name.rpartition(".")
        return last if module in self.names.modules else name

    @cache  # noqa: B019
    def knows_member(self, name: str) -> bool:
        """Whether any of the library's collections has it."""
        tables = (table for kind, table in self.methods.items() if kind not in ("table", "tool"))
        named = (key.partition("/")[0] for table in tables for key in table)
        return name in self.properties or name.startswith("__") or name in named

    @cache  # noqa: B019
    def is_built_in(self, method: str) -> bool:
        """Whether a call of it, or the syntax for it, has a meaning of its own on a value without a type."""
        return self.knows_member(method) or self.exact.hooks.fullmatch(method) is not None

    def _spellings(self, name: str) -> tuple[str, ...]:
        if whole := self.names.whole_module:
            name = ".".join(part for part in re.split("[./:]", name) if part != whole)
        owner, _, last = name.rpartition(".")
        nearest = owner.rpartition(".")[2]
        return name, self.plain(name), f"{nearest}.{last}", f"{owner}.*", f"{nearest}.*"

    @cache  # noqa: B019
    def function(self, name: str, arity: int) -> Operation | None:
        keys = (key for spelling in self._spellings(name) for key in (f"{spelling}/{arity}", spelling))
        return next(filter(None, map(self.functions.get, keys)), None)

    @cache  # noqa: B019
    def value_kind(self, name: str) -> str | None:
        return next(filter(None, map(self._values.get, self._spellings(name))), None)

    @cache  # noqa: B019
    def number(self, name: str) -> float | None:
        return next((self._numbers[one] for one in self._spellings(name) if one in self._numbers), None)

    @cache  # noqa: B019
    def method(self, name: str, kind: str | None, arity: int | None) -> Operation | None:
        for table in (self.methods.get(kind or ""), None if kind == "tool" else self.methods["any"]):
            if table and (found := table.get(f"{name}/{arity}") or table.get(name) or table.get("*")):
                return found
        is_chained = self.names.chain_namespace and kind in ("list", "map") and arity is not None
        return self.functions.get(f"{self.names.chain_namespace}.{name}") if is_chained else None

    def attribute(self, name: str, kind: str | None) -> Operation | None:
        """The operation of a member that is read without a call."""
        table = self._attributes.get(kind or "")
        if table is None:
            return self.properties.get(name)
        return table.get(name) or (None if self.method(name, kind, None) else table.get("*"))


@cache
def library_for(language: str) -> Library:
    return Library(read_table(f"languages/{LANGUAGES[language].folder}/library.toml"))
