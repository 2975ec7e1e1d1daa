"""From a unit's text to chunks of ids. What is longer than the window becomes several chunks; nothing is cut."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from math import hypot, log
from typing import TYPE_CHECKING

from bigolens.inference.messages import Unit
from bigolens.inference.tokens import CONTEXT, FACT

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_SLIGHT = 18.0
"""A profile shorter than this shrinks: a plain sum has so little in it that it would resemble any loop."""

Chunk = tuple[tuple[int, ...], ...]
"""For each position, the ids whose embeddings are summed there."""


def grams(line: str) -> list[str]:
    """A line's facts and context, and its runs of one to four tokens."""
    words = line.split()
    marks = [word for word in words if word[0] in (CONTEXT, FACT) and len(word) > 1]
    code = [word for word in words if word not in marks]
    runs = [
        " ".join(code[start : start + length]) for length in (1, 2, 3, 4) for start in range(len(code) - length + 1)
    ]
    placed = [f"{mark} {' '.join(code[:2])}" for mark in marks if code]
    return list(dict.fromkeys([*marks, *runs, *placed, *([" ".join(code)] if code else [])]))


def normalised(vector: dict[int, float], slack: float = 0.0) -> dict[int, float]:
    length = hypot(slack, *vector.values()) or 1.0
    return {gram: weight / length for gram, weight in vector.items()}


def similarity(profile: dict[int, float], other: dict[int, float]) -> float:
    return sum(profile[gram] * other[gram] for gram in profile.keys() & other.keys())


class LineReader:
    """Reads IR. A statement takes one position, which makes a function a short sequence."""

    def __init__(self, vocabulary: dict[str, float], window: int) -> None:
        """`vocabulary` gives each run of tokens its rarity: the inverse document frequency."""
        self._rarities = list(vocabulary.values())
        self.vocabulary, self._window = vocabulary, window
        self._ids = {gram: position for position, gram in enumerate(vocabulary)}
        self.line = lru_cache(maxsize=50_000)(self._line)

    @classmethod
    def learn(cls, documents: Collection[Iterable[str]], size: int, window: int) -> LineReader:
        """Keep the runs that the most documents share; a document is the lines of a group of near-copies."""
        counts = Counter(gram for lines in documents for gram in {each for line in lines for each in grams(line)})
        kept = sorted(counts, key=lambda gram: (-counts[gram], gram))[:size]
        return cls({gram: round(log((1 + len(documents)) / counts[gram]), 1) for gram in kept}, window)

    def profile(self, unit: Unit) -> dict[int, float]:
        """The unit's runs weighted by rarity, as a vector of length at most one."""
        lines = "\n".join(unit.bodies).split("\n")
        return normalised({gram: self._rarities[gram] for line in lines for gram in self.line(line)}, _SLIGHT)

    def chunks(self, unit: Unit) -> list[list[Chunk]]:
        """The chunks of each of the unit's functions."""
        return [_split([self.line(line) for line in body.split("\n")], self._window) for body in unit.bodies]

    def dump(self) -> bytes:
        return json.dumps(self.vocabulary, indent=0).encode()

    def _line(self, line: str) -> tuple[int, ...]:
        return tuple(self._ids[gram] for gram in grams(line) if gram in self._ids)


class SourceReader:
    """Reads source text with a pretrained encoder's own tokenizer. It takes none of the analysis's facts."""

    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        self._tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(window)

    def chunks(self, unit: Unit) -> list[list[Chunk]]:
        encodings = (self._tokenizer.encode(" ".join(source.split()) or ";") for source in unit.sources)
        return [[tuple((each,) for each in part.ids) for part in (first, *first.overflowing)] for first in encodings]

    def line(self, line: str) -> tuple[int, ...]:
        return ()

    def dump(self) -> bytes:
        return str(self._tokenizer.to_str()).encode()


Reader = LineReader | SourceReader


def load_reader(reads: str, data: bytes, window: int) -> Reader:
    if reads == "ir":
        return LineReader(json.loads(data), window)
    from tokenizers import Tokenizer

    return SourceReader(Tokenizer.from_buffer(data), window)


def _split(positions: list[tuple[int, ...]], window: int) -> list[Chunk]:
    return [tuple(positions[start : start + window]) for start in range(0, len(positions), window)]
