"""The letters and places of one breakdown."""

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Size
from bigolens.cost.summary import Summary
from bigolens.report import Note, Part
from bigolens.reporting import Reporter, naming_of

_LONGEST_SOURCE = 100
_MOST_TERMS = 5


class Writer:
    """Spells bounds in the letters of the function's report, and remembers which letters it has used."""

    def __init__(self, reporter: Reporter, summary: Summary) -> None:
        self._reporter = reporter
        self._naming = naming_of(summary)
        self.merged = self._naming.merged
        self._known = self.merged(summary.time).sizes | self.merged(summary.space).sizes
        self._written: list[Bound] = []

    def formula(self, bound: Bound) -> str:
        """`n·m`."""
        self._written.append(bound)
        return self._naming.formula(bound)

    def formula_with(self, bound: Bound, size: Size, letter: str) -> str:
        """With a letter for a size that only this formula has."""
        self._written.append(bound.substitute({size: ONE}.get))
        self._naming.formula(self._written[-1])
        return self._naming.with_letter(size, letter).formula(bound)

    def big_o(self, bound: Bound) -> str:
        return f"O({self.formula(bound)})"

    def factor(self, bound: Bound) -> str:
        """Fit to stand in a product, or before a noun."""
        formula = self.formula(bound)
        return f"({formula})" if len(bound.terms) > 1 and " + " in formula else formula

    def sum_of(self, costs: list[Bound], whole: Bound) -> str:
        """`O(m) + O(n·m) = O(n·m)` with the rule behind it, or nothing for a single part."""
        if len(costs) < 2:
            return ""
        is_long = len(costs) > _MOST_TERMS
        if is_long and set(costs) == {whole}:
            return f"The parts add up, and a fixed number of parts of {self.big_o(whole)} is still {self.big_o(whole)}."
        if is_long:
            costs = sorted(dict.fromkeys(costs), key=lambda cost: cost.terms.isdisjoint(whole.terms))
        terms = [self.big_o(cost) for cost in costs[:_MOST_TERMS]] + ["…"] * is_long
        rule = "" if all(cost.terms <= whole.terms for cost in costs) else ", and smaller terms drop out"
        return f"The parts add up{rule}: {' + '.join(terms)} = {self.big_o(whole)}."

    def has_letters_for(self, bound: Bound) -> bool:
        """Whether writing it would bring in no letter that the function's bounds lack."""
        return self.merged(bound).sizes <= self._known

    def spare_letter(self, choices: str) -> str:
        taken = self._naming.variables(*self._written)
        return next((letter for letter in choices if letter not in taken), choices[0] + "′")

    def take_letters(self) -> dict[str, str]:
        """Those written since the last time."""
        letters, self._written = self._naming.variables(*self._written), []
        return letters

    def place(self, module: ir.Module, node: ir.Node) -> Note:
        """With the source line on which the node starts; of a very long line, the piece that starts at the node."""
        note = self._reporter.note_at(module, node, "")
        line = self._reporter.positions(module).line_text(note.span.line)
        if len(line.strip()) > _LONGEST_SOURCE and note.span.column > _LONGEST_SOURCE // 2:
            line = "…" + line[note.span.column :]
        line = line.strip()
        note.text = line if len(line) <= _LONGEST_SOURCE else line[: _LONGEST_SOURCE - 1] + "…"
        return note

    def definition(self, function: ir.Function) -> Note:
        name = ir.Node(function.name_start, function.name_end)
        return self._reporter.note_at(function.module, name, function.qualified_name)


def source_order(part: Part) -> tuple[bool, str, int, int]:
    """A part without a place comes last."""
    place = part.place
    return (False, place.path or "", *place.span[:2]) if place else (True, "", 0, 0)
