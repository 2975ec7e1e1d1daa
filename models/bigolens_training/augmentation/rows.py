"""The papers' augmentations, applied to rows."""

from dataclasses import replace
from random import Random

from bigolens.languages import Refusal
from bigolens_training.analysed import analyse
from bigolens_training.augmentation.loops import convert_loops
from bigolens_training.augmentation.names import randomise_names
from bigolens_training.augmentation.translation import Endpoint
from bigolens_training.corpora import Row

KINDS = ("loops", "translation")


def rewritten(row: Row, kinds: tuple[str, ...] = KINDS, endpoint: Endpoint | None = None) -> list[Row]:
    """TCProF's AUG. A translation that the row carries is used before the endpoint is asked."""
    versions = []
    if "loops" in kinds:
        versions.append(convert_loops(row.code, row.language) or row.loop_converted)
    if "translation" in kinds:
        versions.append(row.back_translated or (endpoint.back_translate(row.code, row.language) if endpoint else None))
    return [replace(row, code=code) for code in versions if code and code != row.code]


def with_random_names(row: Row, random: Random) -> Row:
    try:
        code, renaming = randomise_names(analyse(row.code, row.language), random)
    except Refusal:
        return row
    function = row.function and ".".join(renaming.get(part, part) for part in row.function.split("."))
    return replace(row, code=code, function=function)
