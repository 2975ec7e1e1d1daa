"""How bounds and growths are spelled."""

from collections.abc import Iterable, Mapping
from copy import copy
from itertools import chain, count

from bigolens import ir
from bigolens.bounds.algebra import Atom, Bound, Exp, Growth, Log, Measure, Size, Term, term_growth
from bigolens.bounds.letters import Groups

ELEMENT = "[]"
"""The step in a size's path from a collection to its elements."""
_SUPERSCRIPTS = str.maketrans("0123456789nmk", "⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵐᵏ")
_LETTERS = "nmkpqrstuwxyz"
_MOST_CHARACTERS = 24
_MOST_PARTS_NAMED = 4
_DESCRIPTIONS = {
    Measure.SIZE: "len({})",
    Measure.EXTENT: "nodes reachable from {}",
    Measure.EDGES: "edges in {}",
    Measure.CELLS: "items in all of {}",
}


def growth_name(growth: Growth) -> str:
    """`n log n`, `n^2`, `n sqrt n`, `exp`."""
    if growth.exponential:
        return "exp"
    has_root = growth.degree % 1 == 0.5
    degree = growth.degree - 0.5 * has_root
    parts = (
        "" if degree <= 0 else "n" if degree == 1 else f"n^{degree:g}",
        "sqrt n" if has_root else "",
        "" if growth.logs <= 0 else "log n" if growth.logs == 1 else f"log^{growth.logs:g} n",
    )
    return " ".join(filter(None, parts)) or "1"


def growth_class(growth: Growth) -> str:
    """The nearest of the seven classes."""
    if growth.exponential:
        return "exponential"
    if growth.degree < 0.5:
        return "logn" if growth.logs > 0 or growth.degree > 0 else "constant"
    if growth.degree < 1:
        return "linear"
    if growth.degree == 1:
        return "nlogn" if growth.logs > 0 else "linear"
    if growth.degree <= 1.5:
        return "nlogn"
    return "quadratic" if growth.degree <= 2.5 else "cubic"


def describe(size: Size, receiver: str) -> str:
    """What a size stands for, in the user's names."""
    return _DESCRIPTIONS.get(size.measure, "{}").format(spelled(size.root, size.path, receiver))


def spelled(root: str, path: tuple[str, ...], receiver: str) -> str:
    if root.startswith(ir.UNNAMED) and path and path[0] != ELEMENT:
        root, path = path[0], path[1:]
    return root.replace(ir.THIS, receiver) + "".join("[i]" if step == ELEMENT else f".{step}" for step in path)


class Naming:
    """Gives the sizes of one function their letters, so that all its bounds agree."""

    def __init__(
        self, bounds: Iterable[Bound], parameters: list[str], receiver: str, labels: Mapping[Size, str] | None = None
    ) -> None:
        """`labels` has the sizes that are not to be described by their own names. Without it, each has a letter."""
        self._labels = labels or {}
        self._receiver = receiver
        self._rank = {name: position for position, name in enumerate(parameters)}
        self._letters: dict[Size, str] = {}
        self._groups = Groups(labels or {}, self._size_order)
        bounds = list(bounds)
        if labels is not None:
            for bound in bounds:
                self._groups.shorten(bound, _is_short)
        for bound in bounds:
            self._name(self._groups.applied(bound))

    def with_letter(self, size: Size, letter: str) -> "Naming":
        """A copy in which one more size has a letter, which may be that of another."""
        naming = copy(self)
        naming._letters = self._letters | {size: letter}
        return naming

    def merged(self, bound: Bound) -> Bound:
        """With one size for all that share a letter."""
        return self._groups.applied(bound)

    def expression(self, bound: Bound) -> str:
        return f"O({self.formula(bound)})"

    def formula(self, bound: Bound) -> str:
        bound = self._groups.applied(bound)
        self._name(bound)
        terms = sorted(bound.terms, key=lambda term: sorted(map(self._order, term)))
        return " + ".join(map(self._term, sorted(terms, key=term_growth, reverse=True)))

    def variables(self, *bounds: Bound) -> dict[str, str]:
        sizes = {size for bound in bounds for size in self._groups.applied(bound).sizes}
        return {letter: self._meaning(size) for size, letter in self._letters.items() if size in sizes}

    def _meaning(self, leader: Size) -> str:
        members = self._groups.members(leader)
        parts = list(dict.fromkeys(self._labels.get(size) or describe(size, self._receiver) for size in members))
        return " + ".join(parts if len(parts) <= _MOST_PARTS_NAMED else [*parts[:_MOST_PARTS_NAMED], "…"])

    def _counts_edges(self, leader: Size) -> bool:
        return all(size.measure == Measure.EDGES for size in self._groups.members(leader))

    def _size_order(self, size: Size) -> tuple[object, ...]:
        return self._rank.get(size.root, len(self._rank)), size[1:], size

    def _name(self, bound: Bound) -> None:
        unnamed = bound.sizes - self._letters.keys()
        if not unnamed:
            return
        graphs = {size for size in bound.sizes if self._counts_edges(size)}
        numbers = {size.root for size in unnamed if size.measure == Measure.NUMBER and not size.path}
        for size in sorted(unnamed, key=self._size_order):
            own: tuple[str, ...] = ()
            if self._counts_edges(size):
                own = ("E",)
            elif any(_holds_graph(member, graph) for member in self._groups.members(size) for graph in graphs):
                own = ("V",)
            elif size.root in numbers and not size.path and len(size.root) == 1:
                own = (size.root,)
            free = (letter for letter in _LETTERS if letter == size.root or letter not in numbers)
            candidates = chain(own, free, (f"n{number}" for number in count(2)))
            self._letters[size] = next(letter for letter in candidates if letter not in self._letters.values())

    def _order(self, factor: tuple[Atom, float]) -> tuple[int, int, str]:
        atom, power = factor
        if isinstance(atom, Size):
            letter = self._letters[atom]
            return (0 if power >= 1 else 1, ("V" + "E" + _LETTERS).find(letter), f"{letter} {99 - power:06.2f}")
        return (3 if isinstance(atom, Log) else 2, 0, self._factor(atom, power))

    def _term(self, term: Term) -> str:
        text = ""
        for atom, power in sorted((factor for factor in term if factor[1] > 0), key=self._order):
            text += ("" if not text else " " if isinstance(atom, Log) else "·") + self._factor(atom, power)
        divisors = sorted(self._factor(atom, -power) for atom, power in term if power < 0)
        return "/".join([text or "1", *divisors])

    def _factor(self, atom: Atom, power: float) -> str:
        if isinstance(atom, Log):
            return f"log{' log' if power < 1 else _raised(round(power))} {self._letters[atom.size]}"
        if isinstance(atom, Size):
            text = self._letters[atom]
        elif isinstance(atom, Exp):
            text = self._exponential(atom)
            text = text if power == 1 else f"({text})"
        else:
            text = f"min({', '.join(sorted(map(self.formula, atom.options)))})"
        if power % 1 == 0.5:
            return (f"{text}{_raised(power - 0.5)}" if power > 1 else "") + f"√{text}"
        return text + _raised(power)

    def _exponential(self, atom: Exp) -> str:
        exponent = self.grouped(atom.exponent, is_exponent=True)
        if atom.base is None:
            return f"{exponent}!"
        base = self.grouped(atom.base, is_exponent=True) if isinstance(atom.base, Bound) else f"{atom.base:g}"
        return base + (exponent.translate(_SUPERSCRIPTS) if exponent in ("n", "m", "k") else f"^{exponent}")

    def grouped(self, bound: Bound, is_exponent: bool = False) -> str:
        formula = self.formula(bound)
        return (
            f"({formula})"
            if " " in formula or (is_exponent and not (formula.isalnum() and formula.isascii()))
            else formula
        )


def _holds_graph(size: Size, edges: Size) -> bool:
    """Whether it measures the rows that hold the edges, or the object that has those."""
    is_object = size.measure == Measure.SIZE and size.path == edges.path[:-1]
    return size.root == edges.root and (size.path == edges.path or is_object)


def _is_short(bound: Bound) -> bool:
    return len(Naming([bound], [], "").expression(bound)) <= _MOST_CHARACTERS


def _raised(power: float) -> str:
    if power == 1:
        return ""
    return f"{power:g}".translate(_SUPERSCRIPTS) if power % 1 == 0 else f"^{power:.2f}"
