"""Python's comments and indentation, made safe for its grammar without moving any offset."""

import re

from bigolens.languages.limits import MAX_INDENT_LEVELS, Refusal

COMMENT = re.compile(rb"#[^\r\n]*")
_LAZY_IMPORT = re.compile(rb"lazy (import|from)(?= )")


def for_the_parser(source: bytes) -> bytes:
    if b" " * MAX_INDENT_LEVELS in source.expandtabs():
        indents = set(re.findall(rb"^[ \t\f]++(?=\S)", source, re.M))
        if len(indents) > MAX_INDENT_LEVELS:
            raise Refusal(f"it has more than the limit of {MAX_INDENT_LEVELS} indent levels")
    text = COMMENT.sub(_blanked_if_alone, source)
    text = _LAZY_IMPORT.sub(rb"\1     ", text)
    if b"\n\t" in text and b"\n " in text:  # Pasted together from several editors: how wide is a tab?
        return min(text, text.replace(b"\t", b" "), key=_misindented_lines)
    return text


def _blanked_if_alone(comment: re.Match[bytes]) -> bytes:
    """The grammar trips over an outdented comment line, and takes quadratic time over a run of them.

    Inside a string blanking does no harm, unless the line ends the string.
    """
    source, start, text = comment.string, comment.start(), comment[0]
    line_start = source.rfind(b"\n", 0, start) + 1
    may_end_a_string = b'"""' in text or b"'''" in text or source.endswith((b"\\\n", b"\\\r\n"), 0, line_start)
    return text if may_end_a_string or source[line_start:start].strip() else b" " * len(text)


def _misindented_lines(source: bytes) -> int:
    levels, count, previous = [0], 0, b""
    for line in source.expandtabs().splitlines():
        if (code := line.partition(b"#")[0].strip()) and not previous.endswith((b",", b"(", b"[", b"{", b"\\")):
            indent = len(line) - len(line.lstrip())
            count += indent <= levels[-1] if previous.endswith(b":") else indent not in levels
            levels = [level for level in levels if level < indent] + [indent]
        previous = code or previous
    return count
