"""Rewriting source text through its syntax tree."""

from collections.abc import Callable, Iterator

from bigolens.languages.grammars import Syntax, parse


def descendants(node: Syntax) -> Iterator[Syntax]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(node.children))


def parses(code: str, language: str) -> bool:
    return not parse(language, code.encode(errors="replace")).errors


class Rewriter:
    """`rule` gives a node's new text, or None to leave it and look inside."""

    def __init__(self, code: str, language: str, rule: Callable[["Rewriter", Syntax], str | None]) -> None:
        self.language, self._rule = language, rule
        self._source = code.encode(errors="replace")
        self.root = parse(language, self._source).root

    def result(self) -> str:
        return self.between(0, self.root.start_byte) + self.text(self.root) + self.between(self.root.end_byte, None)

    def between(self, start: int, end: int | None) -> str:
        return self._source[start:end].decode()

    def original(self, node: Syntax) -> str:
        return self.between(node.start_byte, node.end_byte)

    def text(self, node: Syntax) -> str:
        pieces, position, pending = [], node.start_byte, [node]
        while pending:
            inner = pending.pop()
            if (new := self._rule(self, inner)) is None:
                pending.extend(reversed(inner.children))
            else:
                pieces += [self.between(position, inner.start_byte), new]
                position = inner.end_byte
        return "".join(pieces) + self.between(position, node.end_byte)

    def fresh(self, stem: str, node: Syntax) -> str:
        name = f"{stem}{node.start_byte}"
        while name.encode() in self._source:
            name += "_"
        return name
