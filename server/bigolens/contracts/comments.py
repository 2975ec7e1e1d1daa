"""Which function a comment speaks of."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from bigolens import ir

# What may stand between a comment and the function below it: decorators, modifiers and `const f =`.
_PREAMBLE = re.compile(rb"(?:[ \t]*(?:@|template\b|\[\[)[^\r\n]*(?:\r\n?|\n))*[^\r\n;{}]*")
_ONE_BREAK = re.compile(rb"[ \t]*(?:\r\n?|\n)?[ \t]*")


class Comments:
    """Functions are given by their position in `module.functions`."""

    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self._source = module.source

    @cached_property
    def blocks(self) -> list[ir.Comment]:
        """The comments, with those on consecutive lines of their own merged."""
        blocks: list[ir.Comment] = []
        extends = False
        for comment in sorted(self.module.comments):
            if extends and _ONE_BREAK.fullmatch(self._source, blocks[-1].end, comment.start):
                blocks[-1] = ir.Comment(blocks[-1].start, comment.end)
            else:
                blocks.append(comment)
                extends = not self.before(comment.start).strip()
        return blocks

    def at(self, offset: int) -> ir.Comment | None:
        position = bisect_right(self.blocks, offset, key=lambda block: block.start) - 1
        return self.blocks[position] if position >= 0 and offset < self.blocks[position].end else None

    def before(self, offset: int) -> bytes:
        """The text of the line up to `offset`."""
        near = self._source[max(0, offset - 400) : offset]
        return near[max(near.rfind(b"\n"), near.rfind(b"\r")) + 1 :]

    def described(self, block: ir.Comment) -> int | None:
        """The function that `block` stands directly above, or at the head of."""
        around = self.around(block.start)
        below = self._below(block)
        is_docstring = self._source[block.start] not in b"#/"
        if below is not None and not is_docstring:
            return below
        if around is None:
            return None
        body = self.module.functions[around].body
        is_at_head = all(node.start >= block.start or node.end <= self._head_end(around) for node in body)
        return around if is_at_head else None

    def around(self, offset: int) -> int | None:
        """The innermost function that holds `offset`."""
        functions = self.module.functions
        last = bisect_right(functions, offset, key=lambda function: function.start) - 1
        while last >= 0 and functions[last].end <= offset:
            if functions[last].outer in (None, self.module.top_level) and functions[last].owner is None:
                return None
            last -= 1
        return last if last >= 0 else None

    def start_of(self, index: int) -> int:
        """A place on the function's first line, counting its decorators."""
        function = self.module.functions[index]
        return min([function.start, *(decorator.start for decorator in function.decorators)])

    def _head_end(self, index: int) -> int:
        """Taking parameters apart is lowered to statements that lie in the signature."""
        function = self.module.functions[index]
        return max((param.end for param in function.params), default=function.start)

    def _below(self, block: ir.Comment) -> int | None:
        functions = self.module.functions
        following = bisect_left(functions, block.end, key=lambda function: function.start)
        if following == len(functions) or self.before(block.start).strip():
            return None
        start = self.start_of(following)
        if start < block.start:  # between a decorator and the function
            return following
        gap = _ONE_BREAK.match(self._source, block.end, start)
        assert gap
        # Blank lines may follow a block comment, unless it heads the file.
        if block.start and self._source.startswith(b"/*", block.start):
            return following if _PREAMBLE.fullmatch(self._source[block.end : start].lstrip()) else None
        return following if _PREAMBLE.fullmatch(self._source, gap.end(), start) else None
