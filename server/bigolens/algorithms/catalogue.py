"""Each algorithm's detector, its helpers and how far it can be trusted."""

from collections.abc import Callable
from typing import NamedTuple

from bigolens.algorithms.detectors import (
    backtracking,
    counting_sort,
    disjoint_sets,
    dynamic_programming,
    graph_orders,
    hashing,
    heaps,
    lists,
    lookups,
    merge_sort,
    numbers,
    pointers,
    prefix_sums,
    quick_sort,
    searches,
    simple_sorts,
    traversals,
    tries,
    windows,
)
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.trace import Trace


class Entry(NamedTuple):
    is_implemented: Callable[[Trace, File], bool]
    confidence: float
    """Roughly the detector's precision: see docs/algorithms.md."""
    is_part: Callable[[Trace], bool] | None = None
    """Picks, from the functions that it calls, those that belong to the algorithm."""
    absorbs: tuple[str, ...] = ()
    """What the same code also looks like, and need not be told."""
    stands_alone: Callable[[Trace], bool] | None = None
    """Whether the code shows it apart from any algorithm that would absorb it."""
    repeats: bool = True
    """Whether the function must have a loop or recursion of its own."""
    reads_file: bool = False
    """Whether the verdict rests on the rest of the file too."""
    is_purpose: Callable[[list[Trace], File], bool] | None = None
    """For what ordinary code also does in passing: whether a function, with those nested in it, is there for it."""


CATALOGUE = {
    "insertion_sort": Entry(simple_sorts.insertion_sort, 0.98, simple_sorts.is_insertion_pass, ("two_pointers",)),
    "merge_sort": Entry(
        merge_sort.merge_sort, 0.98, merge_sort.is_merge, ("two_pointers", "bfs", "dfs", "insertion_sort")
    ),
    "selection_sort": Entry(simple_sorts.selection_sort, 0.9, simple_sorts.is_selection_pass),
    "quick_sort": Entry(quick_sort.quick_sort, 0.98, quick_sort.is_partition, ("two_pointers", "backtracking", "dfs")),
    "bubble_sort": Entry(simple_sorts.bubble_sort, 0.98, simple_sorts.is_bubble_pass),
    "linear_search": Entry(searches.linear_search, 0.92, is_purpose=searches.is_only_loop),
    "binary_search": Entry(searches.binary_search, 0.92, repeats=False),
    "linked_list": Entry(lists.linked_list, 0.83, repeats=False, reads_file=True),
    "hash_map": Entry(
        hashing.hash_map, 0.95, hashing.is_hash_function, ("hash_lookup",), repeats=False, reads_file=True
    ),
    "hash_lookup": Entry(lookups.hash_lookup, 0.95, stands_alone=lookups.is_more_than_marks, repeats=False),
    "heap_sort": Entry(heaps.heap_sort, 0.9, heaps.is_sift, repeats=False),
    "counting_sort": Entry(counting_sort.counting_sort, 0.8, counting_sort.is_counting_step, repeats=False),
    "bfs": Entry(traversals.bfs, 0.98, absorbs=("hash_lookup",)),
    "dfs": Entry(traversals.dfs, 0.94, absorbs=("hash_lookup",), is_purpose=traversals.marks_visits),
    "dijkstra": Entry(
        graph_orders.dijkstra,
        0.95,
        graph_orders.is_relaxation,
        absorbs=("dynamic_programming", "selection_sort", "hash_lookup", "bfs", "dfs"),
    ),
    "topological_sort": Entry(graph_orders.topological_sort, 0.95),
    "union_find": Entry(disjoint_sets.union_find, 0.99, repeats=False, reads_file=True),
    "dynamic_programming": Entry(dynamic_programming.dynamic_programming, 0.97, absorbs=("hash_lookup",)),
    "backtracking": Entry(backtracking.backtracking, 0.92, absorbs=("hash_lookup",)),
    "two_pointers": Entry(pointers.two_pointers, 0.92),
    "sliding_window": Entry(windows.sliding_window, 0.94, repeats=False),
    "prefix_sum": Entry(prefix_sums.prefix_sum, 0.92, repeats=False),
    "monotonic_stack": Entry(pointers.monotonic_stack, 0.97),
    "heap": Entry(heaps.heap, 0.99, repeats=False),
    "trie": Entry(tries.trie, 0.99, absorbs=("hash_lookup",)),
    "sieve": Entry(numbers.sieve, 0.85, absorbs=("hash_lookup",)),
    "gcd": Entry(numbers.gcd, 0.95),
    "fast_power": Entry(numbers.fast_power, 0.97, repeats=False),
}


SCATTERED = frozenset(
    {"insertion_sort", "merge_sort", "selection_sort", "dijkstra", "topological_sort", "two_pointers"}
)
"""Their evidence is several separate signs, which a very long function shows by chance."""


def is_structure_part(trace: Trace, file: File) -> bool:
    """Whether a function looks like the working part of a hash map, a list, disjoint sets, a heap or a sort."""
    return bool(
        hashing.is_map_part(trace, file)
        or any(map(hashing.is_hash, trace.subscripts))
        or file.about(trace, lists.links_used)
        or disjoint_sets.climbs(trace)
        or heaps.is_sift(trace)
        or counting_sort.is_placing(trace)
    )
