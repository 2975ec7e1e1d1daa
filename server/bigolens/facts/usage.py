"""What a whole module shows of its collections: which are added to, and what kind those without a type are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from bigolens import ir
from bigolens.facts.overview import Overview
from bigolens.facts.syntax import last_name, path_of
from bigolens.library import COLLECTIONS, Library


class Usage:
    """Fields, globals and functions go by their last name. Each fact is worked out when it is asked for."""

    def __init__(self, overviews: list[Overview], library: Library) -> None:
        """`overviews` are those of the outermost functions."""
        self._overviews = overviews
        self._library = library

    def differs_from(self, newer: "Usage") -> bool:
        """In any fact that has been asked for."""
        return any(fact != getattr(newer, name) for name, fact in vars(self).items() if not name.startswith("_"))

    @cached_property
    def added_to(self) -> set[str]:
        adders = self._library.adders
        return self._shared(
            (one, {name for name, method in one.method_uses if method in adders}) for one in self._overviews
        )

    @cached_property
    def stored_into(self) -> set[str]:
        return self._shared((one, one.stored_into) for one in self._overviews)

    def _shared(self, found: Iterable[tuple[Overview, set[str]]]) -> set[str]:
        """Less the names that only one function knows."""
        shared: set[str] = set()
        for overview, names in found:
            own = names & overview.function.locals
            shared |= names - (own and own - overview.captured)
        return shared

    @cached_property
    def field_kinds(self) -> dict[str, str]:
        """By `field`, and by `field[]` for its rows."""
        return _agreed((name, kind) for one in self._overviews for name, kind in one.kinds_by_use if "." in name)

    @cached_property
    def argument_kinds(self) -> dict[str, str]:
        """By `function:position` or `:keyword`, where all the calls that show a kind agree."""
        given = [found for one in self._overviews for found in self._arguments(one, {})]
        shown = _agreed(given)
        return _agreed(found for one in self._overviews for found in self._arguments(one, shown)) if shown else shown

    def _arguments(self, overview: Overview, shown: dict[str, str]) -> Iterator[tuple[str, str]]:
        """`shown` gives the kinds of the function's own parameters, which it may hand on."""
        function = overview.function
        own = {param.name: kind_given(shown, function, position) for position, param in enumerate(function.params)}
        for call in overview.nodes:
            if type(call) is ir.Call:
                for place, argument in (*enumerate(call.args), *(call.keywords or {}).items()):
                    if kind := self._kind_of(overview, argument) or own.get(path_of(argument)):
                        yield f"{last_name(call.callee) if type(place) is int else ''}:{place}", kind

    def _kind_of(self, overview: Overview, node: ir.Node) -> str | None:
        if type(node) is not ir.Name:
            return self._kind_made(node)
        kinds = {self._kind_made(value) for value, _ in overview.variable(node.id).assignments} - {None}
        return kinds.pop() if len(kinds) == 1 else None

    def _kind_made(self, node: ir.Node) -> str | None:
        if isinstance(node, ir.Literal | ir.Build):
            return node.kind
        made = node.type.name if type(node) is ir.New else last_name(node.callee) if type(node) is ir.Call else None
        kind = self._library.types.get(made or "")
        return kind if kind in COLLECTIONS else None


def kind_given(argument_kinds: dict[str, str], function: ir.Function, position: int) -> str | None:
    return argument_kinds.get(f"{function.name}:{position}") or argument_kinds.get(f":{function.params[position].name}")


def _agreed(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    kinds = defaultdict(set)
    for name, kind in pairs:
        kinds[name].add(kind)
    return {name: found.pop() for name, found in kinds.items() if len(found) == 1}
