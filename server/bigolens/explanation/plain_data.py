"""A breakdown as the objects and lists of JSON, for the command line and the language server."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

from bigolens.report import Note


def as_data(item: object, place: Callable[[Note], object]) -> Any:
    """Each caller has its own way to write a place."""
    if isinstance(item, Note):
        return place(item)
    if is_dataclass(item):
        return {field.name: as_data(getattr(item, field.name), place) for field in fields(item)}
    return [as_data(each, place) for each in item] if isinstance(item, list) else item
