"""Between the IR's byte offsets and the report's lines and columns."""

from bisect import bisect_right
from itertools import accumulate

from bigolens.report import Span


class Positions:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._is_ascii = source.isascii()
        self._line_starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
        if source and not source.endswith((b"\n", b"\r")):
            self._line_starts.pop()

    def span(self, start: int, end: int) -> Span:
        return Span(*self._locate(start), *self._locate(end))

    def offset(self, line: int, column: int) -> int:
        if line > len(self._line_starts):
            return len(self._source)
        start = self._line_starts[line - 1]
        return start + len(self._source[start : start + 4 * column].decode(errors="ignore")[:column].encode())

    def line_text(self, line: int) -> str:
        return self._source[self.offset(line, 0) : self.offset(line + 1, 0)].decode(errors="replace")

    def _locate(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        start = self._line_starts[line - 1]
        return line, offset - start if self._is_ascii else len(self._source[start:offset].decode(errors="replace"))
