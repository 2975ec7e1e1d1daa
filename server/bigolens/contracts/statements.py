"""Finds the bounds that a comment states, and what its variables stand for."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from bigolens.bounds.algebra import Bound
from bigolens.contracts.stated import parse_bound

Measure = Literal["time", "space"]

_OPENING = re.compile(r"(?:(?<![\w.])[OΘθ𝑂]|\\Theta|\\mathcal\{O\})\s?\(")
_MARKUP = re.compile(r"</?\w+>|\{@\w+|\\f\$|[\W_]")
# A bound that follows any other word is part of a sentence, which may be about something else.
_LABEL_WORDS = {
    *("the", "its", "has", "a", "an", "this", "function", "method", "algorithm", "it", "and", "with", "of", "is", "in"),
    *("overall", "total", "extra", "additional", "auxiliary", "at", "most", "uses", "takes", "big", "o"),
    *("worst", "best", "average", "avg", "expected", "amortized", "amortised", "case", "scenario", "performance"),
    *("time", "runtime", "running", "run", "runs", "tc", "space", "memory", "sc", "complexity", "computational"),
}
_CLAIM = re.compile(r".*\b(?:(?:runs?|operates|works) in|(?:time|space) complexity of this \w+ is)")
_HEDGE = re.compile(r"\b(?:would|could|should|can|not|instead|than|naive|without|which|each|every|todo|make|if|then)\b")
_TIME = re.compile(r"\b(?:time|runtime|runs|tc)\b")
_SPACE = re.compile(r"\b(?:space|memory|sc)\b")
_TRAILING_LABEL = re.compile(r"[\s`*$]*(?:(?:extra|additional|auxiliary) )?(time|space|memory)\b(?![\w ]*[:=])", re.I)
_NOT_WORST = re.compile(r"\b(?:best|average|avg|expected|amorti[sz]ed|typical\w*|usually|per|each|if|when|for)\b", re.I)
_CLAUSE_END = re.compile(r"[,;|]|\.\s|\bwhere\b")
_IN_WORDS = re.compile(
    r"\b(?:constant|logarithmic|linear|linearithmic|quadratic|cubic|exponential)(?=\.?[\s\x22'*/]*$)", re.I
)


class Statement(NamedTuple):
    """`start` and `end` are the bound's place in the comment. `bound` is None where it cannot be read."""

    measure: Measure
    bound: Bound | None
    start: int
    end: int
    is_worst_case: bool


def statements_in(comment: str) -> Iterator[Statement]:
    heading: Measure | None = None
    offset = 0
    lines = comment.splitlines(keepends=True)
    for line in lines:
        places = list(_places(line))
        measure = heading if places else _heading(_words(line), heading)
        consumed = 0
        for start, end in places:
            lead = _lead(line[consumed:start], comment[: offset + start])
            trailing = _TRAILING_LABEL.match(line, end)
            consumed = trailing.end() if trailing else end
            if _is_label(lead):
                is_alone = len(lines) == 1 and not _words(line[end:])
                named = _measure(trailing[1].lower()) if trailing else _measure(lead)
                measure = named or measure or ("time" if "complexity" in lead or is_alone else None)
            if measure:
                is_worst = _is_worst_case(lead, _CLAUSE_END.split(line[consumed:])[0])
                yield Statement(measure, parse_bound(line[start:end]), offset + start, offset + end, is_worst)
        heading = measure
        offset += len(line)


def _heading(words: str, earlier: Measure | None) -> Measure | None:
    """What the bounds below a line without one speak of."""
    return (_measure(words) or ("time" if "complexity" in words else earlier)) if _is_label(words) else None


def _lead(clause: str, comment_so_far: str) -> str:
    """The words before a bound. A sentence that plainly claims it counts as a label."""
    lead = _words(re.split(r"[,;|]|\.\s", clause)[-1])
    is_summary = lead.endswith(" in") and not re.search(r"\.\s|\w.*[\r\n]", comment_so_far)
    is_claim = (is_summary or _CLAIM.fullmatch(lead)) and not _HEDGE.search(lead) and not _NOT_WORST.search(lead)
    return (_measure(lead) or "time") if is_claim else lead


def _is_worst_case(lead: str, tail: str) -> bool:
    return _is_label(lead) and ("worst" in lead + tail.lower() or not _NOT_WORST.search(f"{lead} {tail}"))


def definition_of(variable: str, comment: str) -> str | None:
    """What follows `n =`, `n is` or `n:`, up to the end of the clause."""
    pattern = rf"(?<!\w)(?<!param ){re.escape(variable)}[`$*'\"]*(?: ?= ?| is | being | denotes | represents )(.+)"
    match = re.search(pattern, comment)
    return re.split(r"[,;]|\.\s| and ", match[1])[0] if match else None


def _places(line: str) -> Iterator[tuple[int, int]]:
    """Each `O(…)`, with `O(n) + O(m)` as one."""
    end = 0
    for opening in _OPENING.finditer(line := line[:1000]):
        if opening.start() >= end:
            end = _closed(line, opening.end())
            while (joint := re.match(r"\s*[+*×·]\s*", line[end:])) and (
                more := _OPENING.match(line, end + joint.end())
            ):
                end = _closed(line, more.end())
            yield opening.start(), end
    if not end and (word := _IN_WORDS.search(line)) and _measure(_words(line[: word.start()])):
        yield word.span()


def _closed(line: str, start: int) -> int:
    depth = 1
    for position in range(start, len(line)):
        depth += (line[position] == "(") - (line[position] == ")")
        if not depth:
            return position + 1
    return len(line)


def _words(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).lower().split())


def _is_label(words: str) -> bool:
    return _LABEL_WORDS.issuperset(words.split())


def _measure(words: str) -> Measure | None:
    return "time" if _TIME.search(words) else "space" if _SPACE.search(words) else None
