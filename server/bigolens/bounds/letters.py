"""Letting several sizes share a letter, which then stands for their sum. A bound's growth stays as it is."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping

from bigolens.bounds.algebra import Bound, Measure, Size, of, of_terms

_MOST_LETTERS = 3
_STRANGER = of(Size(Measure.GUESS, ""))


class Groups:
    def __init__(self, labels: Mapping[Size, str], rank: Callable[[Size], tuple[object, ...]]) -> None:
        """Sizes with the same label are one thing. Of a group, the first by `rank` leads."""
        self._rank = rank
        self._leaders: dict[Size, Size] = {}
        for group in self._alike(labels, labels.get):
            self._join(group)

    def applied(self, bound: Bound) -> Bound:
        return bound.substitute(lambda size: of(self._leaders[size]) if size in self._leaders else None)

    def members(self, leader: Size) -> list[Size]:
        return [leader, *sorted((size for size, own in self._leaders.items() if own == leader), key=self._rank)]

    def shorten(self, bound: Bound, is_short: Callable[[Bound], bool]) -> None:
        shown = self.applied(bound)
        while len(shown.sizes) > _MOST_LETTERS or (len(shown.sizes) > 1 and not is_short(shown)):
            self._join(self._next_group(shown))
            shown = self.applied(bound)

    def _next_group(self, bound: Bound) -> list[Size]:
        """The sizes that play the same part, or else the two that matter least. A graph keeps its letters longest."""
        graphs = {size[1:] for size in bound.sizes if size.measure is Measure.EDGES}
        parts = {size: _part_played(size, bound) for size in bound.sizes if size[1:] not in graphs}

        def weight(size: Size) -> tuple[object, ...]:
            return size.measure is Measure.EDGES, size[1:] in graphs, _terms_with(size, bound).growth

        lightest = sorted(sorted(bound.sizes, key=self._rank), key=weight, reverse=True)[-2:]
        return max(self._alike(parts, parts.get), key=len, default=lightest)

    def _alike(self, sizes: Iterable[Size], key: Callable[[Size], Hashable]) -> list[list[Size]]:
        groups: dict[Hashable, list[Size]] = {}
        for size in sorted(sizes, key=self._rank):
            groups.setdefault(key(size), []).append(size)
        return [group for group in groups.values() if len(group) > 1]

    def _join(self, group: list[Size]) -> None:
        leader, *others = group
        self._leaders |= {size: leader for other in others for size in self.members(other)}


def _terms_with(size: Size, bound: Bound) -> Bound:
    return of_terms(term for term in bound.terms if size in of_terms([term]).sizes)


def _part_played(size: Size, bound: Bound) -> Bound:
    """In `n·k + m·k` it is the same for n and m."""
    return _terms_with(size, bound).substitute({size: _STRANGER}.get)
