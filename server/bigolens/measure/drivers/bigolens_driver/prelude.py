"""The names that online judges define, so that a solution pasted from one runs as it is."""

from __future__ import annotations

import ast
import importlib
from contextlib import suppress
from typing import Any

_MODULES = ("collections", "typing", "functools", "itertools", "heapq", "bisect", "math", "string", "operator")
_NAMED_MODULES = (*_MODULES, "random", "re", "sys", "copy")
_MORE = {
    "random": "randint randrange choice shuffle",
    "copy": "deepcopy",
    "sortedcontainers": "SortedList SortedSet SortedDict",
}


class ListNode:
    def __init__(self, val: Any = 0, next: ListNode | None = None) -> None:
        self.val, self.next = val, next


class TreeNode:
    def __init__(self, val: Any = 0, left: TreeNode | None = None, right: TreeNode | None = None) -> None:
        self.val, self.left, self.right = val, left, right


def supply_missing_names(tree: ast.Module, builtins: dict[str, Any]) -> None:
    """As built-in names, which whatever the module defines itself will hide."""
    nodes = list(ast.walk(tree))
    owners = {node.value.id for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)}
    for name in {node.id for node in nodes if isinstance(node, ast.Name)} - builtins.keys():
        with suppress(StopIteration, ImportError):
            builtins[name] = (
                importlib.import_module(name) if name in owners and name in _NAMED_MODULES else _meant(name)
            )


def _meant(name: str) -> Any:
    own = {"ListNode": ListNode, "TreeNode": TreeNode, "xrange": range}
    if name in own:
        return own[name]
    homes = (home for home, names in _MORE.items() if name in names.split())
    modules = map(importlib.import_module, (*homes, *_MODULES))
    return next(getattr(each, name) for each in modules if name in getattr(each, "__all__", vars(each)))
