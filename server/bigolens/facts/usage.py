"""What a whole module shows of its collections: which are added to, and what kind those without a type are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from bigolens import ir
from bigolens.facts.overview import Overview
from bigolens.facts.syntax import last_name, path_of
from bigolens.library import COLLECTIONS, Library

_Passed = tuple[str, str | None, tuple[str, str]]
"""An argument's key, its kind, and the keys of the caller's own parameter that it hands on."""


class Usage:
    """Fields, globals and functions go by their last name. Each fact is worked out when it is asked for."""

    def __init__(self, overviews: list[Overview], library: Library) -> None:
        """`overviews` are those of the outermost functions."""
        self._overviews = overviews
        self._library = library
        self._passed: dict[Overview, list[_Passed]] = {}

    def differences_from(self, older: "Usage") -> set[str]:
        """The keys with another answer, in the facts that it has been asked for."""
        self._passed = {one: older._passed[one] for one in self._overviews if one in older._passed}
        keys: set[str] = set()
        for name, before in vars(older).items():
            if not name.startswith("_") and before != (now := getattr(self, name)):
                keys |= before ^ now if isinstance(now, set) else {key for key, _ in before.items() ^ now.items()}
        return keys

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
        for one in self._overviews:
            if one not in self._passed:
                self._passed[one] = list(self._arguments(one))
        passed = [each for found in self._passed.values() for each in found]
        shown = _agreed((key, kind) for key, kind, _ in passed if kind)
        kinds = ((key, kind or kind_given(shown, own)) for key, kind, own in passed)
        return _agreed((key, kind) for key, kind in kinds if kind)

    def _arguments(self, overview: Overview) -> Iterator[_Passed]:
        function = overview.function
        own = {param.name: keys_of(function, position) for position, param in enumerate(function.params)}
        for call in overview.nodes:
            if type(call) is ir.Call:
                for place, argument in (*enumerate(call.args), *(call.keywords or {}).items()):
                    kind, keys = self._kind_of(overview, argument), own.get(path_of(argument))
                    if kind or keys:
                        yield f"{last_name(call.callee) if type(place) is int else ''}:{place}", kind, keys or ("", "")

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


def keys_of(function: ir.Function, position: int) -> tuple[str, str]:
    """A parameter's keys in `argument_kinds`."""
    return f"{function.name}:{position}", f":{function.params[position].name}"


def kind_given(argument_kinds: dict[str, str], keys: tuple[str, str]) -> str | None:
    return argument_kinds.get(keys[0]) or argument_kinds.get(keys[1])


def _agreed(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    kinds = defaultdict(set)
    for name, kind in pairs:
        kinds[name].add(kind)
    return {name: found.pop() for name, found in kinds.items() if len(found) == 1}
