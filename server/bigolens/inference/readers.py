"""From a unit's text to chunks of ids. What is longer than the window becomes several chunks; nothing is cut."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from math import hypot, log
from typing import TYPE_CHECKING

from bigolens.inference.folder import Config
from bigolens.inference.messages import Unit
from bigolens.inference.tokens import CONTEXT, FACT, UNIT_FACT

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_SLIGHT = 18.0
"""A profile shorter than this shrinks: a plain sum has so little in it that it would resemble any loop."""
_WANTED_WEIGHT = 4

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


def _counts(documents: Iterable[Iterable[str]]) -> Counter[str]:
    return Counter(gram for lines in documents for gram in {each for line in lines for each in grams(line)})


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
        facts = (gram for gram in vocabulary if gram.startswith(UNIT_FACT))
        self.facts = {fact: position for position, fact in enumerate(facts)}
        self.line = lru_cache(maxsize=50_000)(self._line)

    @classmethod
    def learn(
        cls, documents: Collection[Iterable[str]], size: int, window: int, wanted: Collection[Iterable[str]]
    ) -> LineReader:
        """Keep the runs that the most documents share; a document is the lines of a group of near-copies.

        Those of the `wanted` documents are kept though they are rarer.
        """
        counts, in_wanted = (_counts(each) for each in (documents, wanted))
        kept = sorted(counts, key=lambda gram: (-counts[gram] - _WANTED_WEIGHT * in_wanted[gram], gram))[:size]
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

    def __init__(self, tokenizer: Tokenizer, window: int, keeps_nesting: bool = True) -> None:
        self._tokenizer, self._keeps_nesting = tokenizer, keeps_nesting
        tokenizer.no_padding()
        tokenizer.enable_truncation(window)

    def chunks(self, unit: Unit) -> list[list[Chunk]]:
        sources = map(with_brackets, unit.sources) if self._keeps_nesting else unit.sources
        encodings = (self._tokenizer.encode(" ".join(source.split()) or ";") for source in sources)
        return [[tuple((each,) for each in part.ids) for part in (first, *first.overflowing)] for first in encodings]

    def line(self, line: str) -> tuple[int, ...]:
        return ()

    def dump(self) -> bytes:
        return str(self._tokenizer.to_str()).encode()


Reader = LineReader | SourceReader


def load_reader(config: Config, data: bytes) -> Reader:
    if config.reads == "ir":
        return LineReader(json.loads(data), config.window)
    from tokenizers import Tokenizer

    return SourceReader(Tokenizer.from_buffer(data), config.window, config.keeps_nesting)


def with_brackets(source: str) -> str:
    """Indented blocks in round brackets: most tokenizers drop whitespace, and T5's has no braces."""
    words: list[str] = []
    heads: list[int] = []
    above = 0
    for line in filter(str.strip, source.expandtabs().splitlines()):
        indent = len(line) - len(line.lstrip())
        while heads and indent <= heads[-1]:
            heads.pop()
            words.append(")")
        if words and words[-1].endswith(":") and indent > above:
            heads.append(above)
            words.append("(")
        words.append(line.strip())
        above = indent
    return " ".join(words + [")"] * len(heads))


def _split(positions: list[tuple[int, ...]], window: int) -> list[Chunk]:
    return [tuple(positions[start : start + window]) for start in range(0, len(positions), window)]
