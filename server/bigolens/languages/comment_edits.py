"""Telling that an edit changed only a comment, or only lines without code."""

from typing import NamedTuple

from bigolens import ir
from bigolens.languages.differences import differing
from bigolens.languages.grammars import Parsed
from bigolens.languages.lowering import Lowering


class Remark(NamedTuple):
    """The stretch that was written anew, in the parser's offsets."""

    start: int
    old_end: int
    new_end: int
    comments: list[ir.Comment]
    """Those that it now holds."""


def remark_between(old: Lowering, new: Lowering) -> Remark | None:
    start, old_end, new_end = differing(old.source, new.source)
    found = _within_comment(old, new, start, old_end, new_end) or _whole_lines(old, new, start, old_end, new_end)
    if found is None or old.parsed.grammar != new.parsed.grammar:
        return None
    before, after = _around(old.parsed, found.start, found.old_end), _around(new.parsed, found.start, found.new_end)
    is_read_alike = old.read_in_comments(found.start, found.old_end) == new.read_in_comments(found.start, found.new_end)
    return found if is_read_alike and before == after else None


def _within_comment(old: Lowering, new: Lowering, start: int, old_end: int, new_end: int) -> Remark | None:
    before = old.comment_around(start)
    if before is None or before.end < old_end:
        return None
    after = ir.Comment(before.start, before.end + new_end - old_end)
    return Remark(before.start, before.end, after.end, [after]) if new.comment_around(start) == after else None


def _whole_lines(old: Lowering, new: Lowering, start: int, old_end: int, new_end: int) -> Remark | None:
    start = old.source.rfind(b"\n", 0, start) + 1
    if old.source.endswith((b"\\\n", b"\\\r\n"), 0, start):
        return None
    if not all(
        source.endswith(b"\n", 0, end) or not end for source, end in ((old.source, old_end), (new.source, new_end))
    ):
        rest = old.source.find(b"\n", old_end) + 1 - old_end
        if rest <= 0:
            return None
        old_end, new_end = old_end + rest, new_end + rest
    comments = _comments_alone(new, start, new_end)
    if comments is None or _comments_alone(old, start, old_end) is None:
        return None
    return Remark(start, old_end, new_end, comments)


def _comments_alone(lowering: Lowering, start: int, end: int) -> list[ir.Comment] | None:
    """None if anything else is there, or the stretch is part of a longer comment or a string."""
    if lowering.comment_around(start):
        return None
    comments, position = list(lowering.comments(start, end)), start
    for first, last in (*comments, (end, end)):
        if first < position or lowering.source[position:first].strip(b" \t\r\n") or last > end:
            return None
        position = last
    return None if lowering.source.find(b"\\", start, end) >= 0 else comments


def _around(parsed: Parsed, start: int, end: int) -> object:
    """What the parser read and made of the rest."""
    length = len(parsed.text)
    errors = [(first - length * (first >= end), last - length * (last > start)) for first, last in parsed.errors]
    touched = any(first < end and start < last for first, last in parsed.errors)
    return parsed.text[:start], parsed.text[end:], errors, touched
