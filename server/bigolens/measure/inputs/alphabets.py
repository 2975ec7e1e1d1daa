"""The letters to make text from."""

import string

from bigolens import ir
from bigolens.facts.syntax import last_name
from bigolens.measure.subject import Subject

_CLASSES = (string.ascii_lowercase, string.digits, string.ascii_uppercase)
_RANGE_OPERATORS = ("-", "<", "<=", ">", ">=")
_TESTS_OF_DIGITS = frozenset(("isdigit", "isDigit", "isnumeric", "parseInt", "stoi", "stoll"))
_MOST_LETTERS = 12


def alphabets_of(subject: Subject) -> list[str]:
    """First the characters that the code looks for, then the usual classes."""
    nodes = [node for function in subject.reached() for node in ir.walk(function.body, into_functions=True)]
    sought: dict[str, None] = {}
    ranges: set[str] = set()
    for node in nodes:
        name = last_name(node.callee) if isinstance(node, ir.Call) else None
        if name in _TESTS_OF_DIGITS:
            ranges.add("0")
        if name in ("ord", "charCodeAt") or (isinstance(node, ir.Op) and node.op in _RANGE_OPERATORS):
            ranges.update(*(_letters(each, subject.module) for each in ir.walk(node.children())))
        elif name == "split" and isinstance(node, ir.Call) and not node.args:
            sought[" "] = None
        elif _seeks(node, name):
            sought |= dict.fromkeys("".join(_letters(each, subject.module) for each in node.children()))
    classes = "".join(each for each in _CLASSES if not ranges.isdisjoint(each))
    own = "".join(sought)
    if len(own) == 1 and not classes:
        classes = "01" if own in "01" else "()" if own in "()" else "ab"
    elif not classes and " " in own:
        classes = "ab"
    first = "".join(dict.fromkeys(sorted(own) + list(classes)))
    return list(dict.fromkeys(filter(None, (first, *_CLASSES, "01"))))


def _seeks(node: ir.Node, called: str | None) -> bool:
    if isinstance(node, ir.Op):
        return node.op in ("==", "!=", "in")
    return isinstance(node, ir.Literal) or called in ("count", "split", "find", "index", "indexOf", "includes")


def _letters(node: ir.Node, module: ir.Module) -> str:
    if not isinstance(node, ir.Const):
        return ""
    is_character = type(node.value) is int and module.source.startswith(b"'", node.start)
    text = chr(node.value) if is_character and isinstance(node.value, int) else node.value
    is_plain = isinstance(text, str) and text.isascii() and text.isprintable() and len(text) <= _MOST_LETTERS
    return str(text) if is_plain else ""
