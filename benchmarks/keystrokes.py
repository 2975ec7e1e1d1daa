"""A file to time an editor on, and the ways of typing in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import Client, position
from bigolens import ir, languages
from bigolens.positions import Positions
from bigolens.report import Span

_PARAMETERS = {"python": ", count=0", "javascript": ", count", "typescript": ", count: number"}
_FUNCTIONS = {"python": "def twice(n): return 2 * n", "javascript": "function twice(n) {}"}
_FUNCTIONS["typescript"] = _FUNCTIONS["javascript"]


class Place(NamedTuple):
    name: Span
    statement: Span
    """One to type above."""
    last_parameter: Span | None


class Typing(NamedTuple):
    line: int
    column: int
    text: str
    indent: str | None = None
    """That of a new line, if it is typed on one."""


@dataclass
class Sample:
    folder: Path
    path: Path
    language: str

    def __post_init__(self) -> None:
        self.text = languages.read_source(self.path)
        self.uri = self.path.as_uri()
        module = languages.lower(self.text, self.language, str(self.path))
        at = Positions(module.source).span
        self.names = [at(function.name_start, function.name_end) for function in module.functions]
        self._places = []
        for function, name in zip(module.functions, self.names, strict=True):
            statement = next((node for node in function.body if isinstance(node, ir.Assign)), None)
            if statement and not function.has_syntax_error and name.line < at(statement.start, statement.end).line:
                ends = [(param.default or param).end for param in function.params[-1:] if not param.variadic]
                self._places.append(Place(name, at(statement.start, statement.end), at(*ends * 2) if ends else None))

    @property
    def is_fit(self) -> bool:
        return len(self._places) >= 5

    def hover(self, client: Client, name: Span) -> object:
        return client.ask("hover", self.uri, position=position(name.line - 1, name.column + 1))

    def typing(self, client: Client, kind: str) -> Iterator[Span]:
        """Types at one function after another and takes it back, giving that function's name after each keystroke."""
        for number in count():
            place = self._places[number * 7 % len(self._places)]
            if (typing := KINDS[kind](self, place)) is None:
                continue
            line, column, text, indent = typing
            name, end = place.name, (line, column + len(text))
            if indent is not None:
                client.edit(self.uri, (line, 0), (line, 0), indent + "\n")
                name, end = name._replace(line=name.line + (line < name.line)), (line + 1, 0)
                yield name
            for at, character in enumerate(text, column + len(indent or "")):
                client.edit(self.uri, (line, at), (line, at), character)
                yield name
            client.edit(self.uri, (line, column), end, "")
            yield place.name

    def _in_body(self, place: Place) -> Typing:
        line = self.text.split("\n")[place.statement.line - 1]
        return Typing(place.statement.line - 1, 0, "count = count + 1;", line[: len(line) - len(line.lstrip())])

    def _in_name(self, place: Place) -> Typing:
        return Typing(place.name.line - 1, place.name.end_column, "Again")

    def _in_parameters(self, place: Place) -> Typing | None:
        last = place.last_parameter
        if last is None or self.text.split("\n")[last.line - 1][last.column :][:1] not in ",)":
            return None  # A type follows its name.
        return Typing(last.line - 1, last.column, _PARAMETERS.get(self.language, ", int count"))

    def _in_comment(self, place: Place) -> Typing:
        return Typing(0, 0, f"{languages.LANGUAGES[self.language].line_comment} Counts the rows.", "")

    def _in_new_function(self, place: Place) -> Typing:
        return Typing(self.text.count("\n"), 0, _FUNCTIONS.get(self.language, "int twice(int n) {}"), "")


KINDS: dict[str, Callable[[Sample, Place], Typing | None]] = {
    "body": Sample._in_body,
    "name": Sample._in_name,
    "parameter": Sample._in_parameters,
    "comment": Sample._in_comment,
    "new function": Sample._in_new_function,
}
