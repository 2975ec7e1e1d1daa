"""Algorithm labels from the words that a corpus uses about a piece of code."""

import re

# For each algorithm: the words that assert it in a title, and further words that leave it open.
_WORDS = {
    "insertion_sort": (r"(?<!merge )insertion ?sort", r"insertion|(shell|tim|intro|bucket|gnome|library) ?sort"),
    "merge_sort": (r"merge ?sort", r"merge|tim ?sort|divide and conquer|inversion"),
    "selection_sort": (r"selection ?sort", r"(pancake|exchange|cycle|swap|simple) ?sort"),
    "quick_sort": (r"quick ?sort", r"quick ?select|partition|intro\w* ?sort|kth|median"),
    "bubble_sort": (r"bubble ?sort", r"bubble|(shaker|cocktail|comb|even|double|exchange|gnome|simple) ?sort"),
    "linear_search": (r"linear search", r""),
    "binary_search": (r"binary search(?! tree)", r"search|bisect|binary insertion|(lower|upper) bound|ordered set"),
    "linked_list": (r"(singly|doubly|circular) linked list", r"link|list ?node|\blists\b|cache|queue|stack|hashing"),
    "hash_map": (r"(probing|generic|double) hash", r"design|hash ?(map|set)|hashing"),
    "hash_lookup": (r"^hash (table|map|set)$", r"hash|map|set|dict|count|memo|cache|visit|record|trie|graph|search"),
    "heap_sort": (r"heap ?sort", r"intro\w* ?sort|heaps\b"),
    "counting_sort": (r"counting ?sort", r"(radix|bucket|pigeon\w*) ?sort|counting"),
    "bfs": (r"\bbfs\b|breadth.first", r"queue|topolog|level|shortest|kahn|graphs"),
    "dfs": (r"^(two )?dfs( traversals)?$|depth.first", r"dfs|recurs|memoiz|backtrack|tree|travers|graphs"),
    "dijkstra": (r"dijkstra(?!s two)", r"shortest path|a ?star|johnson"),
    "topological_sort": (r"topological|kahns", r"in-?degree"),
    "union_find": (r"union.find|disjoint ?set|\bdsu\b", r"spanning|kruskal|boruvka"),
    "dynamic_programming": (r"dynamic programming|memoiz|\bdp\b", r"recurrence|floyd|bellman|prefix|suffix|fibonacci"),
    "backtracking": (r"backtracking", r"prun|brute|permut|combination"),
    "two_pointers": (r"two pointers?", r"pointer|window|merge|revers|palindrom|sort"),
    "sliding_window": (r"sliding windows?", r"window|pointers|monotonic queue"),
    "prefix_sum": (r"prefix sums?", r"prefix|suffix|difference array|cumulative|(counting|radix) ?sort"),
    "monotonic_stack": (r"monotonic stack|next (greater|smaller) element", r"monotonic|stack|hull"),
    "heap": (r"priority queue|\bheap\b(?! ?sort)", r"heap|dijkstra|prim|huffman|a ?star|intro\w* ?sort"),
    "trie": (r"\btrie\b", r"prefix tree|radix tree|suffix tree|corasick"),
    "sieve": (r"sieve", r"prime|number theory"),
    "gcd": (r"\bgcd\b(?! of n)|euclid(ean)? algo", r"gcd|lcm|common (divisor|multiple)|number theory|coprime"),
    "fast_power": (r"(fast|binary|modular|matrix) (pow|exponent)", r"pow|exponent|invers|combinat|modul"),
}
_ASSERTS = {name: re.compile(words, re.IGNORECASE) for name, (words, _) in _WORDS.items()}
_HINTS = {name: re.compile(words, re.IGNORECASE) for name, (_, words) in _WORDS.items()}


def techniques(titles: list[str], context: str) -> tuple[frozenset[str], frozenset[str]]:
    """The algorithms that a title names, and those that neither the titles nor their context hint at."""
    present = frozenset(name for name, words in _ASSERTS.items() if any(map(words.search, titles)))
    text = " ".join([*titles, context])
    hinted = {name for name in _WORDS if _ASSERTS[name].search(text) or _HINTS[name].search(text)}
    return present, frozenset(_WORDS.keys() - hinted - present)
