"""Where inputs come from: recipes, or the user's generator."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bigolens.bounds.algebra import Measure
from bigolens.bounds.notation import ELEMENT, spelled
from bigolens.measure.inputs import making, shapes
from bigolens.measure.inputs.alphabets import alphabets_of
from bigolens.measure.inputs.kinds import Form, Kind, Signature
from bigolens.measure.inputs.making import Slot
from bigolens.measure.inputs.shapes import Recipe
from bigolens.measure.inputs.signatures import NoInput, signatures_of
from bigolens.measure.subject import Subject

_LONGEST_SHOWN = 60
_OBJECTS = (Form.NODES, Form.RECORD, Form.ADJACENCY, Form.TUPLE, Form.MAP)
_CELLS_OF_AN_OBJECT = 4


class Source(NamedTuple):
    """Gives one input for each choice of sizes."""

    slots: list[Slot]
    recipe: Recipe | None = None
    """None for a generator, whose parameters are the slots."""

    @property
    def signature(self) -> Signature:
        return self.recipe.signature if self.recipe else ()

    def arguments(self, sizes: Mapping[Slot, int]) -> list[Any]:
        return making.make(self.recipe, sizes) if self.recipe else list(sizes.values())

    def bulk(self, sizes: Mapping[Slot, int]) -> int:
        """The items in the largest argument. An object takes as much making and memory as several numbers."""
        kinds = (kind for parameter in self.signature for kind in parameter.kind.within())
        has_objects = any(kind.width or kind.form in _OBJECTS for kind in kinds)
        return making.cells(sizes) * (_CELLS_OF_AN_OBJECT if has_objects else 1)

    def shown(self, sizes: Mapping[Slot, int]) -> str:
        if self.recipe is None:
            return "the generator's input for " + ", ".join(f"{slot.root} = {size}" for slot, size in sizes.items())
        pairs = zip(self.signature, self.arguments(sizes), strict=True)
        return ", ".join(f"{parameter.name} = {_shown(parameter.kind, value)}" for parameter, value in pairs)

    def meaning(self) -> str:
        """What n is."""
        lengths = [self.name_of(slot) for slot in self.slots if not slot.is_number]
        numbers = [self.name_of(slot) for slot in self.slots if slot.is_number]
        if self.recipe is None:
            return "n is given to the generator"
        if not lengths and len(numbers) == 1:
            return f"n = {numbers[0]}" if numbers != ["n"] else "n is the argument"
        if self.recipe.numbers is shapes.Numbers.SMALL or not numbers:
            return " = ".join(["n", *lengths])
        growing = f"{', '.join(numbers)} grow{'s' * (len(numbers) == 1)} with n"
        return f"{' = '.join(['n', *lengths])}; {growing}" if lengths else growing

    def name_of(self, slot: Slot) -> str:
        name = spelled(slot.root, slot.path, "")
        if any(each.name == name and each.kind.form is Form.NODES for each in self.signature):
            return f"nodes in {name}"
        return name if slot.is_number or self.recipe is None else f"len({name})"


def sources_by_shape(subject: Subject) -> dict[str, Iterator[Source]]:
    """For each shape, the sources to try until the function takes one."""
    if subject.generator:
        return {"generated": iter([Source([Slot(param.name) for param in subject.generator.params])])}
    signatures, alphabets = signatures_of(subject), alphabets_of(subject)
    sizes = subject.summary.time.sizes
    named = {Slot(size.root, size.path) for size in sizes if size.measure is Measure.SIZE and ELEMENT in size.path}
    if not making.slots_of(signatures[0], named):
        raise NoInput("it has no parameter that can grow")

    def sources(shape: shapes.Shape) -> Iterator[Source]:
        for recipe in shapes.recipes(shape, signatures, alphabets):
            if slots := making.slots_of(recipe.signature, named):
                yield Source(slots, recipe)

    return {shape.name: sources(shape) for shape in shapes.shapes_for(signatures)}


def _shown(kind: Kind, value: Any) -> str:
    if kind.form is Form.NODES:
        links = [
            name for name, part in zip(kind.fields, kind.parts, strict=True) if part.form in (Form.LINK, Form.LINKS)
        ]
        keys = [next((held for name, held in node.items() if name not in links), None) for node in value]
        return f"{len(value):,} nodes linked by {' and '.join(links)}, holding {_shown(Kind(Form.LIST), keys)}"
    is_map = kind.form in (Form.MAP, Form.ADJACENCY) and len(kind.parts) == 2
    text = json.dumps({str(key): item for key, item in value} if is_map else value)
    if len(text) <= _LONGEST_SHOWN:
        return text
    return f"{text[:_LONGEST_SHOWN]}…" + (f" ({len(value):,} items)" if kind.form is not Form.RECORD else "")
