"""Labelled functions of real projects, given as places in their repositories."""

from pathlib import Path
from typing import Literal

import msgspec

from bigolens.labels import json_lines
from bigolens.languages import language_of
from bigolens.report import FunctionReport
from bigolens_training.corpora.rows import BadInput, is_sampled, text_of
from bigolens_training.corpora.tables import refuse


class Place(msgspec.Struct, frozen=True):
    repo: str
    commit: str
    path: str
    function: str
    line: int
    """That of the function's name."""
    growth: str
    also: tuple[str, ...] = ()
    """The other growths that can be defended."""
    bound: str = ""
    why: str = ""
    split: Literal["train", "dev", "test"] = "train"

    @property
    def held_out(self) -> bool:
        return self.split != "train"

    @property
    def project(self) -> str:
        return self.repo.rpartition("/")[2]

    @property
    def language(self) -> str | None:
        return language_of(self.path)

    def falls_in(self, share: float, seed: int = 0) -> bool:
        return is_sampled(f"{self.repo}/{self.path}", share, seed)

    def is_of(self, function: FunctionReport) -> bool:
        return function.name_span.line == self.line and self.function.endswith(function.name)

    def accepts(self, growth: str | None) -> bool:
        return growth == self.growth or growth in self.also


def read_places(path: Path) -> list[Place]:
    places, problems = [], []
    for number, line in json_lines(text_of(path).split("\n")):
        try:
            places.append(msgspec.json.decode(line, type=Place))
        except msgspec.DecodeError as error:
            problems.append(f"{path}:{number}: {str(error).replace('`$.', '`')}")
    refuse(problems)
    if not places:
        raise BadInput(f"{path}: no labelled function found")
    return places


def checkout_of(place: Place, checkouts: Path) -> Path:
    for name in (place.repo, place.repo.replace("/", "+"), place.project):
        if (checkouts / name / ".git").exists():
            return (checkouts / name).resolve()
    raise BadInput(f"{checkouts / place.project}: no git work tree; check out {place.repo} there, at {place.commit}")
