"""The kinds of value that the tables speak of, in groups."""

MAPS = frozenset(("map", "sorted_map"))
SETS = frozenset(("set", "sorted_set"))
HASHED = MAPS | SETS
FIXED_LENGTH = frozenset(("array", "tuple", "string", "range"))
LAZY = frozenset(("iterator", "range", "entries"))
COLLECTIONS = HASHED | FIXED_LENGTH | LAZY | {"list", "deque", "linked", "heap", "sorted_list", "builder", "table"}
RECORDS = ("object", "foreign")
"""Instances of the user's classes, and of classes that nothing is known of."""
KINDS = COLLECTIONS | {"number", "character", "truth", "object", "cursor", "function", "reader", "writer", "tool"}
"""A tool works on what it is handed: a regular expression, a digest, a JSON mapper."""
TEXTS = frozenset(("string", "builder"))
SCALARS = frozenset(("number", "character", "truth"))
STREAMS = frozenset(("reader", "writer"))
MAYBE_COLLECTIONS = frozenset((*COLLECTIONS, None))
MAYBE_RECORDS = frozenset((*RECORDS, None))
