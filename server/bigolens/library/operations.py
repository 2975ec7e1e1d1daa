"""The operations of abstract containers and their costs, from operations.toml."""

import re
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from typing import Any, NamedTuple

from bigolens.library.kinds import KINDS
from bigolens.library.tables import read_table

Formula = tuple[tuple[tuple[str, str, float], ...], ...]
"""A sum of products of (function, variable, power)."""
SAME_LENGTH: Formula = ((("", "n", 1.0),),)
_FACTOR = re.compile(r"\s*(?:(log|sqrt|exp|factorial) )?([nmlvkjdasr])(?:\^(\d+))?\s*")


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
    OUTPUTS = auto()
    PRINTS = auto()
    EXITS = auto()

    @property
    def changes_operand(self) -> bool:
        return self not in (Effect.NONE, Effect.OUTPUTS, Effect.PRINTS, Effect.EXITS)


class Form(StrEnum):
    """They are described at the top of operations.toml."""

    PLAIN = ""
    ON_RANGE = auto()
    ON_COUNT = auto()
    BY_COUNT = auto()
    ON_ITEMS = auto()
    ON_SOURCE = auto()
    FROM_POSITION = auto()
    KEEPS_READER = auto()
    READS_LINE = auto()
    OPENS_FILE = auto()
    WRAPS = auto()
    GATHERS = auto()
    KEEPS_COPIES = auto()
    ON_EACH = auto()
    WITH_MIDDLE = auto()
    RESUMES = auto()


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
    subject: int = 0
    layout: str = ""
    callback: Formula = ()
    needs_callback: bool = False
    is_variadic: bool = False
    compares: bool = False
    key: bool = False
    is_textual: bool = False
    converts: bool = False
    depends_on_kind: bool = False

    def time_for(self, kind: str | None) -> Formula:
        return self.time.get(kind or "other") or self.time["other"]

    def walks_operand(self, kind: str | None) -> bool:
        """Whether it iterates over its first operand, rather than only printing, hashing or copying it."""
        return any(variable not in "ad" for product in self.time_for(kind) for _, variable, _ in product)


@cache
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


def _operations(table: dict[str, dict[str, Any]]) -> dict[str, Operation]:
    names = {key: fields.pop("refines", key) for key, fields in table.items()}
    return {key: _operation(name, table[name] | table[key]) for key, name in names.items()}


OPERATIONS = _operations(read_table("library/operations.toml"))


def declared_operation(cost: str) -> Operation:
    return Operation(
        "declared", {"other": parse_formula(cost)}, "a call on `{}`, at its declared cost", result="unknown"
    )
