"""The look-ups, appends and fixed loops that cost O(1). They are in no charge, but a reader wonders about them."""

from bigolens import ir
from bigolens.cost.summary import LoopRule, Summary
from bigolens.explanation import sentences
from bigolens.explanation.writer import Writer
from bigolens.facts.syntax import excerpt, inside
from bigolens.report import Part

_MOST_NAMED = 3
_LONGEST_EXCERPT = 28


class FreeWork:
    def __init__(self, summary: Summary, writer: Writer) -> None:
        self._summary = summary
        self._writer = writer
        self._taken = {step.node for charge in summary.charges for step in charge.steps}

    def parts_in(self, module: ir.Module, code: list[ir.Node]) -> list[Part]:
        """One for each argument. Each node is given out once, so ask for inner loops first."""
        by_sentence: dict[str, list[ir.Node]] = {}
        for node in inside(*code):
            if node not in self._taken and (sentence := self._why_free(node)):
                self._taken.add(node)
                by_sentence.setdefault(sentence, []).append(node)
        return [self._part(module, nodes, sentence) for sentence, nodes in by_sentence.items()]

    def _why_free(self, node: ir.Node) -> str | None:
        if use := self._summary.operations.get(node):
            return sentences.of_free_operation(use.name, use.kind)
        loop = self._summary.loops.get(node)
        is_fixed = loop and loop.rule is LoopRule.CONSTANT and isinstance(node, ir.Loop | ir.ForEach)
        return sentences.FIXED_LOOP if is_fixed else None

    def _part(self, module: ir.Module, nodes: list[ir.Node], sentence: str) -> Part:
        named = list(dict.fromkeys(_name(module, node) for node in nodes))
        text = ", ".join(named[:_MOST_NAMED]) + ", …" * (len(named) > _MOST_NAMED)
        count = "a fixed number of passes" if sentence is sentences.FIXED_LOOP else "O(1) each time"
        return Part(text, self._writer.place(module, nodes[0]), count, reasons=[sentence])


def _name(module: ir.Module, node: ir.Node) -> str:
    if isinstance(node, ir.ForEach):
        return f"loop over `{excerpt(module, node.iterable, _LONGEST_EXCERPT)}`"
    if isinstance(node, ir.Loop):
        return f"loop while `{excerpt(module, node.test, _LONGEST_EXCERPT)}`" if node.test else "loop"
    source = excerpt(module, node, _LONGEST_EXCERPT)
    if source.endswith("…") and isinstance(node, ir.Call) and isinstance(node.callee, ir.Attr):
        # The calls of a chain all start alike, and it is the method that is O(1).
        owner = excerpt(module, node.callee.owner, _LONGEST_EXCERPT)
        source = f"{'…' if owner.endswith('…') else owner}.{node.callee.name}(…)"
    return f"`{source}`"
