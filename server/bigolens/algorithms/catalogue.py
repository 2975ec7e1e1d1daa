"""Each algorithm's detector, its helpers and how far it can be trusted."""

from collections.abc import Callable
from typing import NamedTuple

from bigolens.algorithms import graphs, heaps, numbers, scans, searching, sorting, structures, tables
from bigolens.algorithms.facts import Facts
from bigolens.algorithms.file import File


class Entry(NamedTuple):
    is_implemented: Callable[[Facts, File], bool]
    confidence: float
    is_part: Callable[[Facts], bool] | None = None
    """Picks the helpers that belong to the algorithm from those that it calls."""
    absorbs: tuple[str, ...] = ()
    """What the same code also looks like, and need not be told."""


CATALOGUE = {
    "insertion_sort": Entry(
        sorting.insertion_sort, 0.95, lambda facts: any(sorting.inserts(loop, facts) for loop in facts.loops)
    ),
    "merge_sort": Entry(sorting.merge_sort, 0.95, sorting.merges, ("two_pointers", "dfs", "insertion_sort")),
    "selection_sort": Entry(sorting.selection_sort, 0.95, sorting.selects),
    "quick_sort": Entry(sorting.quick_sort, 0.95, sorting.partitions, ("two_pointers", "backtracking")),
    "bubble_sort": Entry(
        sorting.bubble_sort, 0.95, lambda facts: any(sorting.bubbles(loop, facts) for loop in facts.loops)
    ),
    "linear_search": Entry(searching.linear_search, 0.9),
    "binary_search": Entry(searching.binary_search, 0.95),
    "linked_list": Entry(structures.linked_list, 0.9),
    "hash_map": Entry(structures.hash_map, 0.9, structures.is_hash_function),
    "hash_lookup": Entry(searching.hash_lookup, 0.9),
    "heap_sort": Entry(sorting.heap_sort, 0.9, heaps.is_sift),
    "counting_sort": Entry(
        sorting.counting_sort, 0.9, lambda facts: sorting.tallies(facts) or sorting.places_by_count(facts)
    ),
    "bfs": Entry(graphs.bfs, 0.9, None, ("hash_lookup",)),
    "dfs": Entry(graphs.dfs, 0.9, None, ("hash_lookup",)),
    "dijkstra": Entry(graphs.dijkstra, 0.9, None, ("dynamic_programming", "selection_sort", "hash_lookup")),
    "topological_sort": Entry(graphs.topological_sort, 0.9),
    "union_find": Entry(structures.union_find, 0.9),
    "dynamic_programming": Entry(tables.dynamic_programming, 0.9),
    "backtracking": Entry(tables.backtracking, 0.9),
    "two_pointers": Entry(scans.two_pointers, 0.9),
    "sliding_window": Entry(scans.sliding_window, 0.9),
    "prefix_sum": Entry(tables.prefix_sum, 0.9),
    "monotonic_stack": Entry(scans.monotonic_stack, 0.9),
    "heap": Entry(heaps.heap, 0.9),
    "trie": Entry(structures.trie, 0.9, None, ("hash_lookup",)),
    "sieve": Entry(numbers.sieve, 0.9),
    "gcd": Entry(numbers.gcd, 0.9),
    "fast_power": Entry(numbers.fast_power, 0.9),
}
WITHOUT_REPETITION = {
    name: CATALOGUE[name]
    for name in ("binary_search", "linked_list", "hash_map", "counting_sort", "union_find", "prefix_sum", "heap")
}
"""What a function can be part of without a loop or recursion of its own."""
