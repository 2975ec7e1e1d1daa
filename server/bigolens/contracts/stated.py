"""Reads a bound as people write it: `O(n log n)`, `Θ(N^2)`, `$O(m \\times n)$`, `O(len(xs))`, `linear`."""

import math
import re
import unicodedata
from functools import lru_cache

from bigolens.bounds import algebra
from bigolens.bounds.algebra import ONE, Bound, Measure, Size

_LONGEST = 160
_WORDS = {
    "constant": "1",
    "logarithmic": "log n",
    "linear": "n",
    "linearithmic": "n log n",
    "quadratic": "n^2",
    "cubic": "n^3",
    "exp": "2^n",
    "exponential": "2^n",
    "factorial": "n!",
}
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"<sup>(.*?)</sup>", r"^(\1)"),
        (r"</?code>|[$`]|\\(?:left|right|[lr]floor|[lr]ceil|[,;! ])", " "),
        (r"\\(?:text\w*|math\w+|operatorname)\s*\{([^{}]*)\}", r" \1 "),
        (r"\\frac\s*(\{[^{}]*\})\s*(\{[^{}]*\})", r"(\1/\2)"),
        (r"\*\*", "^"),
        (r"\\times|\\cdot|[×·⋅∙•∗]|(?<=[\w)] )[xX](?= (?!log)[\w(])", "*"),
        (r"[−–]", "-"),
        (r"√", " sqrt "),
        (r"\\_", "_"),
        (r"\\", " "),
        (r"_\{(\w+)\}", r"_\1"),
        (r"[{\[]", "("),
        (r"[}\]]", ")"),
        (r"\b([^\W\d]\w*)\.(?:length|size)\b(?:\(\))?", r"len(\1)"),
        (r"\|\s*(\w+)\s*\|", r" \1 "),
        (r"(?<![^\W\d])([a-zA-Z])\.(?=[a-zA-Z])", r"\1*"),
        (r"(?<![^\W\d])(?:log|Log|LOG|lg|ln)_?(?:2|10)(?!\d|\s*[\^)]|$)", " log "),
        (r" squared\b", "^2"),
        (r" cubed\b", "^3"),
    )
]
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵐᵏᴺ]+")
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:e[0-9]+)?|\w+|\S")
_OPERATOR_INSIDE = re.compile(r"([a-z]{0,2}?)(log|lg|sqrt)((?:[a-z]{0,2}log)?[a-z]?|[nmk]{2})", re.IGNORECASE)
_LETTERS_MULTIPLIED = re.compile(r"[nmkNMKVEWL]{2,3}|[nmNM][dwhqDHQ]|rc|RC")
_BIG_O = ("O", "o", "Ο", "Θ", "θ", "Theta", "theta")
_Value = float | Bound


class _Unreadable(Exception):
    pass


@lru_cache(maxsize=256)
def parse_bound(text: str) -> Bound | None:
    """The bound that all of `text` spells, with or without its `O(…)`; None if it spells none.

    A variable `k` is `Size(Measure.NUMBER, "k")` and `len(xs)` is `Size(Measure.SIZE, "xs")`.
    As in the analysis, coefficients, dominated terms, log log and inverse-Ackermann factors drop out.
    """
    if len(text) > _LONGEST:
        return None
    text = unicodedata.normalize("NFKC", _RAISED.sub(r"^(\g<0>)", text))
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    parser = _Parser([piece for token in _TOKEN.findall(text) for piece in _pieces(token)])
    try:
        value = parser.sum()
    except (_Unreadable, ArithmeticError, ValueError):
        return None
    return None if parser.tokens else _bound(value)


def _pieces(word: str) -> list[str]:
    """`nlogn` is three tokens, `mn` a product and `linear` a formula."""
    if formula := _WORDS.get(word.lower()):
        return ["(", *_TOKEN.findall(formula), ")"]
    if (match := _OPERATOR_INSIDE.fullmatch(word)) and word.lower() != "logs":
        before, operator, after = match.groups()
        return [*before, operator.lower(), *(_pieces(after) if after else ())]
    return ["(", *word, ")"] if _LETTERS_MULTIPLIED.fullmatch(word) else [word]


def _bound(value: _Value) -> Bound:
    return value if isinstance(value, Bound) else ONE


def _raised(base: _Value, exponent: _Value) -> _Value:
    if isinstance(exponent, Bound):
        return algebra.exponential(base, exponent)
    if not isinstance(base, Bound):
        return math.pow(base, exponent)
    if not 0 <= exponent <= 99:
        raise _Unreadable
    return base**exponent if exponent >= 0.01 else ONE


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]

    def sum(self) -> _Value:
        value = self._product()
        while sign := self._take("+", "-"):
            other = self._product()
            if not isinstance(value, Bound) and not isinstance(other, Bound):
                value += other if sign == "+" else -other
            elif sign == "+":
                value = _bound(value) + _bound(other)
        return value

    def _product(self) -> _Value:
        value = self._power()
        while self.tokens and self.tokens[-1] not in ("+", "-", ")", ","):
            operator = self._take("*", "/")
            # Words side by side are prose, as in `number of nodes`.
            if not operator and self.tokens[-1] in ("of", "in", "to", "or", "and", "the", "per", "for", "time"):
                raise _Unreadable
            other, power = self._power(), -1 if operator == "/" else 1
            if isinstance(other, Bound):
                if power < 0 and len(other.terms) > 1:
                    raise _Unreadable
                value = _bound(value) * other**power
            elif not isinstance(value, Bound):
                value *= other**power
        return value

    def _power(self) -> _Value:
        value = self._primary()
        if self._take("!"):
            value = algebra.exponential(None, _bound(value))
        return _raised(value, self._power()) if self._take("^") else value

    def _primary(self) -> _Value:
        token = self._next()
        word = token.lower()
        if token == "(" or (token in _BIG_O and self._take("(")):
            (value,) = self._arguments()
            return value
        if token[0] in "0123456789":
            return float(token)
        if word in ("log", "lg", "ln") or word.startswith("log_"):
            power = self._primary() if self._take("^") else 1.0
            return _raised(_bound(self._operand()).log(), power)
        if word == "sqrt":
            return _raised(self._operand(), 0.5)
        if not token.isidentifier() or token in _BIG_O:
            raise _Unreadable
        if word in ("len", "length", "size", "min", "max", "alpha", "α") and self._take("("):
            return self._applied(word)
        return algebra.of(Size(Measure.NUMBER, token))

    def _operand(self) -> _Value:
        """`log(n)^2` squares the logarithm, `log n^2` its argument."""
        return self._primary() if self.tokens[-1:] == ["("] else self._power()

    def _applied(self, function: str) -> Bound:
        if function in ("len", "length", "size"):
            name = self._next()
            if not name.isidentifier() or not self._take(")"):
                raise _Unreadable
            return algebra.of(Size(Measure.SIZE, name))
        result, *others = map(_bound, self._arguments())
        for other in others:
            result = algebra.minimum(result, other) if function == "min" else result + other
        return result if function in ("min", "max") else ONE

    def _arguments(self) -> list[_Value]:
        values = [self.sum()]
        while self._take(","):
            values.append(self.sum())
        if not self._take(")"):
            raise _Unreadable
        return values

    def _take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def _next(self) -> str:
        if not self.tokens:
            raise _Unreadable
        return self.tokens.pop()
