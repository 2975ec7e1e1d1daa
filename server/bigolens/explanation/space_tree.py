"""A part for each collection, stack and callee that takes memory."""

from bigolens import ir
from bigolens.bounds.algebra import Bound, Term, tidy, total
from bigolens.cost.derivation import Derivation, Held, Site, Use
from bigolens.cost.summary import RecursionRule, Summary
from bigolens.explanation import sentences
from bigolens.explanation.branches import is_within
from bigolens.explanation.writer import Writer, source_order
from bigolens.facts.syntax import called, excerpt
from bigolens.library import OPERATIONS
from bigolens.report import Account, Part

_MOST_PARTS = 8
_NOUNS = {"string": "characters", "builder": "characters", "map": "entries", "sorted_map": "entries"}
_EMPTY = ("[]", "{}")
_KINDS = {"string": "text", "builder": "text", "sorted_map": "map", "sorted_set": "set", "linked": "list"}


def account(summary: Summary, derivation: Derivation, writer: Writer) -> Account:
    bound = writer.big_o(summary.space)
    if summary.space.is_constant:
        is_sure = summary.space_basis == "derived" and not summary.unknown_calls
        conclusion = f"{'It' if is_sure else 'As far as can be seen, it'} keeps only a fixed number of values."
        conclusion += " The inputs themselves do not count."
        return Account(bound, conclusion, [], writer.take_letters())
    if not derivation.space:
        return Account(bound, sentences.UNTRACED, [], writer.take_letters())
    tree = _Tree(summary, derivation, writer)
    held = tree.largest([one._replace(bound=writer.merged(one.bound)) for one in derivation.space])
    costs = [tidy(total(map(tree.cost, group))) for group in _by_call(held, 0)]
    return Account(bound, writer.sum_of(costs, summary.space), tree.parts(held, 0), writer.take_letters())


class _Tree:
    def __init__(self, summary: Summary, derivation: Derivation, writer: Writer) -> None:
        self._summary = summary
        self._derivation = derivation
        self._writer = writer

    def cost(self, held: Held) -> Bound:
        """The time, or an estimate, may have lowered the space below what a part could hold by itself."""
        bound, space = tidy(held.bound), self._summary.space
        return bound if tidy(bound + space) == space else space

    def largest(self, held: list[Held]) -> list[Held]:
        """One for each place and name: a collection that a loop rebuilds is several values to the analysis."""
        distinct: dict[tuple[object, ...], Held] = {}
        for one in held:
            key = Use.BUILT if one.use is Use.ADDED else one.use, one.sites[:-1], one.name or one.sites
            distinct[key] = _joined(distinct[key], one) if key in distinct else one
        whole = [one for one in distinct.values() if not any(_is_piece_of(one, other) for other in distinct.values())]
        covered: set[Term] = set()
        needed = []
        for one in whole:
            if terms := (self.cost(one).terms & self._summary.space.terms) - covered:
                covered |= terms
                needed.append(one)
        others = sorted((one for one in whole if one not in needed), key=self._is_dominant, reverse=True)
        kept = [*needed, *others][:_MOST_PARTS]
        return [one for one in whole if one in kept]

    def _is_dominant(self, held: Held) -> bool:
        return not self.cost(held).terms.isdisjoint(self._summary.space.terms)

    def parts(self, held: list[Held], depth: int) -> list[Part]:
        """What a helper holds goes under its call."""
        groups = _by_call(held, depth)
        parts = (self._call(one, depth) if len(one[0].sites) > depth + 1 else self._part(one[0]) for one in groups)
        return sorted(parts, key=source_order)

    def _call(self, inside: list[Held], depth: int) -> Part:
        site, callee = inside[0].sites[depth], inside[0].sites[depth + 1].function
        return Part(
            f"calls `{callee.qualified_name}`",
            self._writer.place(site.function.module, site.node),
            cost=self._writer.big_o(tidy(total(map(self.cost, inside)))),
            is_dominant=any(map(self._is_dominant, inside)),
            callee=self._writer.definition(callee),
            parts=self.parts(inside, depth + 1),
        )

    def _part(self, held: Held) -> Part:
        cost = self.cost(held)
        part = Part("", cost=self._writer.big_o(cost), is_dominant=self._is_dominant(held))
        site = held.sites[-1] if held.sites else None
        if site:
            part.place = self._writer.place(site.function.module, site.node)
        self._describe(part, held, site, self._writer.factor(cost))
        if cost != tidy(held.bound):
            is_capped = self._summary.space == self._summary.time and held.bound.growth > cost.growth
            part.reasons.append(sentences.CAPPED if is_capped else sentences.LOWERED)
        return part

    def _describe(self, part: Part, held: Held, site: Site | None, amount: str) -> None:
        source = excerpt(site.function.module, called(site.node)) if site else ""
        name = held.name.removeprefix(ir.THIS).removeprefix(".")
        name = f"`{name}`" if name.replace(".", "_").isidentifier() else ""
        items = self._items(held, amount)
        match held.use:
            case Use.STACK:
                part.text, part.count = "the call stack", f"up to {amount} calls deep"
                part.reasons += [sentences.STACK] + [sentences.CHAIN] * self._recurses_by(
                    RecursionRule.STRUCTURAL, site
                )
            case Use.MEMO:
                part.text, part.count = "the cache of results", f"one entry for each of {amount} states"
            case Use.CALL:
                callee = self._summary.callees.get(site.node) if site else None
                part.text = f"calls `{callee.qualified_name if callee else source}`"
                part.callee = self._writer.definition(callee) if callee and callee.name else None
            case Use.WORKING:
                part.text = f"the working memory of `{source}`"
                use = self._summary.operations.get(site.node) if site else None
                part.reasons += [sentences.SORTING_ROOM] * bool(use and use.name.startswith("sort"))
            case Use.LINKED:
                part.text, part.count = "the objects that it links to others", f"up to {amount}"
            case Use.ADDED:
                part.text, part.count = f"what it adds to {name or 'a collection that was there before'}", items
            case Use.BUILT:
                part.text, part.count = name or self._unnamed(held, site), items
                if held.copies.sizes:
                    part.count = f"{self._writer.factor(held.copies)} copies, {items} in all"
                    part.reasons.append(sentences.COPIES)
                elif self._recurses_by(RecursionRule.DIVIDE, site):
                    part.reasons.append(sentences.SMALLER_FRAMES)

    def _items(self, held: Held, amount: str) -> str:
        """Where most of the memory is in its rows, it has fewer entries than that."""
        noun = _NOUNS.get(held.kind or "", "items")
        length, cost = tidy(self._writer.merged(held.length or held.bound)), self.cost(held)
        if length == cost or not length <= cost or held.copies.sizes:
            return f"up to {amount} {noun}"
        rows = f"up to {self._writer.factor(length)}" if length.sizes else "a few"
        return f"{rows} {'rows' if noun == 'items' else noun}, with up to {amount} items in them"

    def _unnamed(self, held: Held, site: Site | None) -> str:
        noun = _KINDS.get(held.kind or "", held.kind or "collection")
        if site is None or _is_statement(site):
            return f"a new {noun}"
        source, use = excerpt(site.function.module, site.node), self._summary.operations.get(site.node)
        if source in _EMPTY:
            return f"the {noun} that starts as `{source}`"
        if isinstance(site.node, ir.Assign) or (use and use.name in OPERATIONS and OPERATIONS[use.name].effect):
            return f"what `{source}` stores"
        return f"the {noun} from `{source}`"

    def _recurses_by(self, rule: RecursionRule, site: Site | None) -> bool:
        solved = (one for found in self._derivation.recursions.values() for one in found)
        return any(one.rule is rule and site and one.function is site.function for one in solved)


def _by_call(held: list[Held], depth: int) -> list[list[Held]]:
    """What one call holds is one group, and anything else a group by itself."""
    groups: dict[object, list[Held]] = {}
    for at, one in enumerate(held):
        groups.setdefault(one.sites[depth] if len(one.sites) > depth + 1 else at, []).append(one)
    return list(groups.values())


def _joined(first: Held, other: Held) -> Held:
    """At an expression rather than at the loop that carries it, and as made here if either is."""
    sites = other.sites if first.sites and other.sites and _is_statement(first.sites[-1]) else first.sites
    length = (first.length or first.bound) + (other.length or other.bound)
    kept = other if other.use is Use.BUILT and first.use is Use.ADDED else first
    return kept._replace(bound=first.bound + other.bound, sites=sites, length=length)


def _is_statement(site: Site) -> bool:
    return isinstance(site.node, ir.Loop | ir.ForEach | ir.If)


def _is_piece_of(piece: Held, whole: Held) -> bool:
    """A nameless step on the way to a larger value, as `a[1:]` is in `a[1:] + b`."""
    if piece.name or not (piece.use is whole.use is Use.BUILT and piece.sites and whole.sites):
        return False
    inner, outer = piece.sites[-1], whole.sites[-1]
    is_beside = piece.sites[:-1] == whole.sites[:-1] and inner.function is outer.function
    is_expression = isinstance(outer.node, ir.Op | ir.Build | ir.Call)
    return is_beside and is_expression and is_within(inner.node, outer.node) and piece.bound <= whole.bound
