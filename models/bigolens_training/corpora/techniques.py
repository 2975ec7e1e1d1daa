"""Algorithm labels from the words that a corpus uses about a piece of code."""

import re
from functools import cache

from bigolens.report import LEARNED_ALGORITHMS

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
    "kruskal": (r"kruskal", r"spanning|\bmst\b|boruvka"),
    "prim": (r"\bprims?\d?\b", r"spanning|\bmst\b"),
    "bellman_ford": (r"bellman|\bspfa\b", r"negative (\w+ )?cycle|johnson|min\w* cost.* flow|goldberg"),
    "floyd_warshall": (r"warshall|^floyd('s)? algorithm$", r"floyd|transitive|all.pairs"),
    "a_star": (r"\ba ?star\b|\ba\* (search|algo)", r"heuristic"),
    "strongly_connected_components": (r"strongly connected|kosaraju|\bscc\b|tarjans algorithm", r"tarjan|condens"),
    "max_flow": (r"max\w* ?flow|fulkerson|edmonds? karp|dini[ct]|push relabel", r"\bflow|min\w* cut|residual"),
    "kmp": (r"\bkmp\b|knuth morris|prefix function", r"\blps\b|get prefix|failure|corasick|\bfail\b"),
    "rabin_karp": (r"rabin.karp|rolling hash", r"string hash|hashing|rolling|rabin"),
    "z_algorithm": (r"^z.?(function|algorithm)", r"\bz.?(func|algo|array)"),
    "manacher": (r"manacher", r"longest palindrom"),
    "segment_tree": (r"seg(ment)? ?tree", r"push ?(up|down)|\blazy\b"),
    "fenwick_tree": (r"fenwick|binary indexed tree|^bit$", r"low ?bit"),
    "balanced_tree": (
        r"\bavl|red.black|\brb tree|treap|\\bsplay|^b ?tree$",
        r"rotate.?(left|right)|(left|right).?rotat|rebalanc|scapegoat",
    ),
    "lru_cache": (r"lru ?cache", r"\b[lm][rf]u\b|recently|evict"),
    "quickselect": (
        r"quick ?select(ion)?$|quick select search|nth element$|median of medians|median search|order statistic",
        r"quick ?select|\bkth\b|\bnth\b|median",
    ),
    "kadane": (r"kadane", r"max\w* (circular |product |sum )?sub ?(array|matrix)|stock"),
    "radix_sort": (r"radix ?sort", r"radix|suffix array"),
    "shell_sort": (r"shell ?sort", r"library sort"),
    "bucket_sort": (r"bucket ?sort", r"bucket|(spread|flash|pigeon\w*) ?sort"),
}
_ASSERTS = {name: re.compile(words, re.IGNORECASE) for name, (words, _) in _WORDS.items()}
_HINTS = {name: re.compile(words, re.IGNORECASE) for name, (_, words) in _WORDS.items()}
_DEFINITION = re.compile(r"\b(?:class|struct|def|function) (\w+)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[-_]+")


def techniques(titles: list[str], context: str, code: str = "") -> tuple[frozenset[str], frozenset[str]]:
    """The algorithms that a title names, and those that neither the titles nor their context hint at.

    The learned names are rare in titles, so what the code calls its classes and functions counts for them too.
    """
    defined = [words_in(name) for name in _DEFINITION.findall(code)]
    present = {name for name, words in _ASSERTS.items() if any(map(words.search, titles))}
    if any(" or " in title for title in titles):
        present -= set(LEARNED_ALGORITHMS)
    present |= {name for name in LEARNED_ALGORITHMS if any(map(_ASSERTS[name].search, defined))}
    text = " ".join([*titles, context])
    hinted = {name for name in _WORDS if _ASSERTS[name].search(text) or _HINTS[name].search(text)}
    return frozenset(present), frozenset(_WORDS.keys() - hinted - hinted_in(code) - present)


def hinted_in(code: str) -> frozenset[str]:
    """The learned algorithms that the code's own words leave open."""
    return frozenset().union(*map(_hinted_by, set(re.findall(r"[A-Za-z]\w+", code))))


@cache
def _hinted_by(identifier: str) -> frozenset[str]:
    text = words_in(identifier)
    return frozenset(name for name in LEARNED_ALGORITHMS if _ASSERTS[name].search(text) or _HINTS[name].search(text))


def words_in(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).lower().strip()
