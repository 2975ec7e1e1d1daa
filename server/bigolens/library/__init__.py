"""Library costs as data: the operations of abstract containers, and each language's names for them."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bigolens.languages.registry import LANGUAGES
from bigolens.library.advice import Advice
from bigolens.library.exact import Exact

MAPS = frozenset(("map", "sorted_map"))
SETS = frozenset(("set", "sorted_set"))
HASHED = MAPS | SETS
FIXED_LENGTH = frozenset(("array", "tuple", "string", "range"))
LAZY = frozenset(("iterator", "range", "entries"))
COLLECTIONS = HASHED | FIXED_LENGTH | LAZY | {"list", "deque", "linked", "heap", "sorted_list", "builder", "table"}
RECORDS = ("object", "foreign")
"""Instances of the user's classes, and of classes that nothing is known of."""
KINDS = COLLECTIONS | {"number", "character", "truth", "object", "cursor", "function", "reader", "writer"}
TEXTS = frozenset(("string", "builder"))
SCALARS = frozenset(("number", "character", "truth"))
STREAMS = frozenset(("reader", "writer"))
MAYBE_COLLECTIONS = frozenset((*COLLECTIONS, None))
MAYBE_RECORDS = frozenset((*RECORDS, None))

Formula = tuple[tuple[tuple[str, str, float], ...], ...]
"""A sum of products of (function, variable, power)."""
SAME_LENGTH: Formula = ((("", "n", 1.0),),)
_FACTOR = re.compile(r"\s*(?:(log|sqrt|exp|factorial) )?([nmlvkj])(?:\^(\d+))?\s*")


class Effect(StrEnum):
    NONE = ""
    ADDS = auto()
    ADDS_ALL = auto()
    TAKES = auto()
    REPLACES = auto()
    CLEARS = auto()
    FILLS = auto()
    RESIZES = auto()
    WRITES = auto()
    PRINTS = auto()
    EXITS = auto()


class Form(StrEnum):
    """They are described at the top of operations.toml."""

    PLAIN = ""
    ON_RANGE = auto()
    ON_COUNT = auto()
    ON_ITEMS = auto()
    ON_SOURCE = auto()
    FROM_POSITION = auto()
    KEEPS_READER = auto()
    READS_LINE = auto()
    OPENS_FILE = auto()
    WRAPS = auto()


class Operation(NamedTuple):
    """The fields are described at the top of operations.toml."""

    name: str
    time: Mapping[str, Formula]
    text: str = "`{}` goes through every item"
    space: Formula = ()
    result: str = ""
    size: Formula = SAME_LENGTH
    variant: str = ""
    effect: Effect = Effect.NONE
    form: Form = Form.PLAIN
    base: str = ""
    callback: Formula = ()
    needs_callback: bool = False
    compares: bool = False
    key: bool = False
    is_textual: bool = False
    converts: bool = False
    depends_on_kind: bool = False

    def time_for(self, kind: str | None) -> Formula:
        return self.time.get(kind or "other") or self.time["other"]


def parse_formula(text: str) -> Formula:
    products = []
    for product in text.split("+"):
        if _FACTOR.sub("", product).strip() not in ("", "1"):
            raise ValueError(f"{text!r} is not a cost such as '1', 'log n' or 'n m'")
        factors = [(function, name, float(power or 1)) for function, name, power in _FACTOR.findall(product)]
        products.append(
            tuple(
                ("", name, 0.5) if function == "sqrt" else (function, name, power) for function, name, power in factors
            )
        )
    return tuple(products)


def _read(table: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / table).read_text(encoding="utf-8"))


def _operation(name: str, fields: dict[str, Any]) -> Operation:
    written = fields.pop("time", "1")
    times = written if isinstance(written, dict) else {"other": written}
    groups = {"hashed": ("map", "set"), "sorted": ("sorted_map", "sorted_set", "sorted_list")}
    time = {kind: parse_formula(cost) for group, cost in times.items() for kind in groups.get(group, (group,))}
    formulas: dict[str, Any] = {
        key: parse_formula(fields.pop(key)) for key in ("space", "size", "callback") if key in fields
    }
    if not time.keys() <= KINDS | {"other"} or "other" not in time:
        raise ValueError(f"operation {name} names an unknown kind, or has no time for `other`")
    effect, form = Effect(fields.pop("effect", "")), Form(fields.pop("form", ""))
    return Operation(name, time, effect=effect, form=form, **formulas, **fields)


OPERATIONS = {name: _operation(name, fields) for name, fields in _read("library/operations.toml").items()}


def declared_operation(cost: str) -> Operation:
    return Operation(
        "declared", {"other": parse_formula(cost)}, "a call on `{}`, at its declared cost", result="unknown"
    )


def _by_name(table: Mapping[str, str]) -> dict[str, str]:
    """Turn `meaning = "name other_name"` around."""
    return {name: meaning for meaning, written in table.items() for name in written.split()}


def _operations(table: Mapping[str, str]) -> dict[str, Operation]:
    return {name: OPERATIONS[meaning] for name, meaning in _by_name(table).items()}


class GradingNames(NamedTuple):
    """The names that constraints go by. Each matches whole parts of a dotted name."""

    sorts: frozenset[str]
    inputs: frozenset[str]
    outputs: frozenset[str]
    assertions: frozenset[str]
    """Test frameworks and their checks."""
    comparisons: frozenset[str]
    dynamic: frozenset[str]
    """What can reach a function without naming it."""
    glue_files: frozenset[str]
    """Patterns of the files that need hold no code."""
    main_guards: frozenset[str] = frozenset()
    """What a script tests to learn whether it was run or imported."""
    order_checks: frozenset[str] = frozenset()
    importers: frozenset[str] = frozenset()
    getters: frozenset[str] = frozenset()
    """These take a module's name, and an object with a member's name."""
    forwarders: frozenset[str] = frozenset()
    """Methods of a function that call it."""


def _words(table: Mapping[str, str]) -> dict[str, frozenset[str]]:
    return {key: frozenset(value.split()) for key, value in table.items()}


class SpecialNames(NamedTuple):
    """The `[names]` section: single names that the cost of an operation depends on."""

    key_argument: str = ""
    start_argument: str = ""
    repeat_argument: str = ""
    max_length_argument: str = ""
    sequence_methods: str = ""
    """The methods that show their owner to be a sequence when one is given as a key."""
    length_field: str = ""
    """The field through which a record stands for an array."""
    enum_values: str = ""
    collector_of_type: str = ""
    """The collector whose argument makes the collection."""
    memoiser: str = ""
    """What a memoiser gives when it gets options in place of a function."""


class Library:
    """One language's names. `name/2` holds only for two arguments, and `Owner.*` for every member."""

    def __init__(self, data: dict[str, Any]) -> None:
        traits = data["traits"]
        self.implicit_this: bool = traits["implicit_this"]
        self.copies_values: bool = traits["copies_values"]
        self.compares_contents: bool = traits["compares_contents"]
        self.copies_text_to_append: bool = traits["copies_text_to_append"]
        self.joins_text_lazily: bool = traits["joins_text_lazily"]
        self.objects_are_maps: bool = traits["objects_are_maps"]
        self.maps_lazily: bool = traits["maps_lazily"]
        self.passes_variables_by_reference: bool = traits["passes_variables_by_reference"]
        self.iterators_are_positions: bool = traits["iterators_are_positions"]
        self.entry_point: str = traits["entry_point"]
        self.map_items: str = traits["map_items"]
        words = _words(data["words"])
        self.mutable = words["mutable"]
        self.sized_by_constructor = words["sized_by_constructor"]
        self.open_types = words["open_types"]
        self.loose_types = words["loose_types"]
        self.invokes = words["invokes"]
        self.universal = words["universal"]
        self.memoisers = words["memoisers"]
        self.callback_first = words["callback_first"]
        self._modules = words["modules"]
        self.advice = Advice(**data["advice"])
        self.exact = Exact(data["exact"])
        self.grading = GradingNames(**_words(data["grading"]))
        self.members = _words(data.get("members", {}))
        """What `import *` takes from a module."""
        self.types = _by_name(data["types"])
        self.suggests = _by_name(data["suggests"])
        self.roles = {role: frozenset(names.split()) for role, names in data["roles"].items()}
        self.operators: dict[str, str] = data["operators"]
        self.names = SpecialNames(**data["names"])
        self.properties = _operations(data["properties"])
        self._values = _by_name(data["values"])
        self._numbers: dict[str, float] = data.get("numbers", {})
        self._functions = _operations(data["functions"])
        self._methods: dict[str, dict[str, Operation]] = {}
        for kinds, section in data["methods"].items():
            for kind in kinds.split("-"):
                self._methods.setdefault(kind, {}).update(_operations(section))
        self.adders = frozenset(
            name.partition("/")[0]
            for table in self._methods.values()
            for name, operation in table.items()
            if operation.effect in (Effect.ADDS, Effect.ADDS_ALL, Effect.RESIZES)
        )
        if not {*self.types.values(), *self.suggests.values(), *self._values.values(), *self._methods} <= KINDS | {
            "any"
        }:
            raise ValueError("the library data names an unknown kind")

    def plain(self, name: str) -> str:
        """A name without the standard module that it comes from."""
        module, _, last = name.rpartition(".")
        return last if module in self._modules else name

    def _spellings(self, name: str) -> tuple[str, ...]:
        owner, _, last = name.rpartition(".")
        nearest = owner.rpartition(".")[2]
        return name, self.plain(name), f"{nearest}.{last}", f"{owner}.*", f"{nearest}.*"

    @cache  # noqa: B019
    def function(self, name: str, arity: int) -> Operation | None:
        keys = (key for spelling in self._spellings(name) for key in (f"{spelling}/{arity}", spelling))
        return next(filter(None, map(self._functions.get, keys)), None)

    @cache  # noqa: B019
    def value_kind(self, name: str) -> str | None:
        return next(filter(None, map(self._values.get, self._spellings(name))), None)

    @cache  # noqa: B019
    def number(self, name: str) -> float | None:
        return next((self._numbers[one] for one in self._spellings(name) if one in self._numbers), None)

    @cache  # noqa: B019
    def method(self, name: str, kind: str | None, arity: int | None) -> Operation | None:
        for table in (self._methods.get(kind or ""), self._methods["any"]):
            if table and (found := table.get(f"{name}/{arity}") or table.get(name) or table.get("*")):
                return found
        return None


@cache
def library_for(language: str) -> Library:
    return Library(_read(f"languages/{LANGUAGES[language].folder}/library.toml"))


def names_by_role() -> dict[str, frozenset[str]]:
    """The `[roles]` sections of all languages together; facts/roles.py lists the roles."""
    found: dict[str, frozenset[str]] = {}
    for language in {entry.folder: key for key, entry in reversed(LANGUAGES.items())}.values():
        for role, names in library_for(language).roles.items():
            found[role] = names.union(found.get(role, ()))
    return found
