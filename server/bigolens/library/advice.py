"""What the rules for avoidable cost know of a language: the `advice` section of its table, which lists what differs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Advice(NamedTuple):
    has_deque: bool = True
    text_remedy: str = ""
    """What to do in place of copying a text to extend it, where joining a list of parts is not the best way."""
    extends_text_in_place: bool = False
    """`s = s + x` reuses the text that `s` alone holds."""
    slices_share_text: bool = False
    removes_item_or_position: bool = False
    """A list's `remove` is overloaded."""
    bulk_methods_search: bool = False
    """`removeAll` and its like ask one collection for each item of the other."""
    empty_default_says_nothing: bool = False
    """`()` or `[]` stands in for a missing collection of any kind."""
    searches_only_in_sequences: Sequence[str] = ()
    """Of `contains`, `index`, `count` and `remove`, those that no set or map has."""
    range_searches: Mapping[str, str] = {}
    """Which of those four each function over a pair of iterators is."""
    own_searches: Mapping[str, str] = {}
    """For a function over a pair of iterators, the method of a set that does the same."""
