"""How a user names a function on the command line: `twoSum`, `Solution.twoSum`, or `add@12` for one overload."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

_MOST_SUGGESTED = 3


class Candidate(NamedTuple):
    qualified_name: str
    line: int
    language: str | None


def positions_of(wanted: str, candidates: Sequence[Candidate]) -> list[int]:
    """Those with exactly that name or, failing that, with a name that ends in it."""
    name, _, line = wanted.replace("::", ".").partition("@")
    exact = [at for at, each in enumerate(candidates) if each.qualified_name == name]
    found = exact or [at for at, each in enumerate(candidates) if _ends_alike(each, name)]
    return [at for at in found if not line or str(candidates[at].line) == line]


def suggestions(wanted: str, candidates: Sequence[Candidate]) -> str:
    """`; it has a, b`, to follow the message that there is no such function."""
    names = list(dict.fromkeys(each.qualified_name for each in candidates))
    similar = get_close_matches(wanted.partition("@")[0], names, _MOST_SUGGESTED, cutoff=0.3) or names[:_MOST_SUGGESTED]
    return f"; it has {', '.join(similar)}" if similar else ""


def _ends_alike(candidate: Candidate, name: str) -> bool:
    """Qualified names leave out packages and namespaces, which the user may write."""
    qualified, has_namespaces = candidate.qualified_name, candidate.language in ("java", "cpp")
    return qualified.endswith(f".{name}") or (has_namespaces and name.endswith(f".{qualified}"))
