"""The conditions that fixes share. Each raises `Unproven` with what is lacking."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from bigolens import ir
from bigolens.facts.access import Access, Accesses
from bigolens.facts.interference import Interference
from bigolens.facts.syntax import called, holds, inside, path_of
from bigolens.findings.code import FunctionCode
from bigolens.findings.fixes.editing import Editor, Span
from bigolens.languages.concrete import Statement, Token
from bigolens.languages.registry import LANGUAGES

_REFLECTION = frozenset(("eval", "exec", "locals", "vars", "globals", "arguments", "goto", "asm", "decltype"))
_UNLOWERED_CALLS = frozenset(("await", "async", "with", "using", "class", "import", "co_await", "co_yield"))
_MACRO_WITH_PARAMETERS = re.compile(rb"#\s*define\s+(\w+)\(")
_STORAGE_CLASSES = ("static", "extern", "thread_local")
_MEMBER_MARKS = (".", "?.", "->", "::")


class Unproven(Exception):
    """The message completes "A quick fix needs …"."""


class Proof:
    def __init__(self, code: FunctionCode, editor: Editor) -> None:
        self.code = code
        self.editor = editor

    @cached_property
    def _tokens(self) -> list[Token]:
        return self.editor.tokens(self.code.function)

    @cached_property
    def types(self) -> Accesses:
        return Accesses(self.code, self.code.store.lookup, self._unclear)

    @cached_property
    def _unclear(self) -> set[str]:
        """The names that stand somewhere without a node: in a class body, a capture, a `nonlocal`, a macro."""
        code = self.code
        names = [node for node in code.nodes if isinstance(node, ir.Name) and node.end > node.start]
        lowered = {one.start for one in names} | set(self._places_of_signatures())
        keywords = {key for node in code.nodes if isinstance(node, ir.Call) for key in node.keywords or ()}
        unclear = {one.id.rstrip("'") for one in names if code.text(one) != one.id.rstrip("'")}
        for before, token, after in zip(self._tokens, self._tokens[1:], self._tokens[2:], strict=False):
            is_keyword = token.text in keywords and before.text in "(," and after.text == "="
            if token.is_name and token.start not in lowered and before.text not in _MEMBER_MARKS and not is_keyword:
                unclear.add(token.text)
        return unclear

    def _places_of_signatures(self) -> Iterator[int]:
        closures = (node.function for node in self.code.nodes if isinstance(node, ir.Lambda))
        for function in (self.code.function, *closures):
            yield function.name_start
            yield from (param.start for param in function.params)

    @cached_property
    def _obstacle(self) -> str | None:
        """What lets the function do things that its IR does not show."""
        function = self.code.function
        if self.editor.syntax.has_error(function.start, function.end):
            return "macros"
        hidden = _REFLECTION.union(name.decode() for name in _MACRO_WITH_PARAMETERS.findall(function.module.source))
        declared = {node.id for node in self.code.nodes if isinstance(node, ir.Name) and self.code.is_local(node)}
        for before, token in zip(self._tokens, self._tokens[1:], strict=False):
            is_hash = token.text[:1] == "#" and before.text not in ('"', "'")
            is_directive = self.code.library.copies_values and (is_hash or token.text in _STORAGE_CLASSES)
            is_hidden = (
                token.text in hidden and token.text not in declared and before.text not in (*_MEMBER_MARKS, '"', "'")
            )
            if is_directive or is_hidden:
                return f"`{token.text}`"
        return None

    def uses(self, variable: ir.Node | None) -> list[ir.Node]:
        """Every mention of one of the function's own variables."""
        code = self.code
        if code.function is code.module.top_level:
            raise Unproven("this code to be in a function")
        if not isinstance(variable, ir.Name) or not code.is_local(variable):
            raise Unproven(f"{code.quoted(variable) if variable else 'the collection'} to be a local variable")
        if self._obstacle:
            raise Unproven(f"a function without {self._obstacle}")
        if code.text(variable) in self._unclear or code.declarer(variable) is not code.function:
            raise Unproven(f"a plainer use of {code.quoted(variable)}")
        return code.mentions(variable)

    def only(self, uses: Iterable[ir.Node], allowed: Container[Access]) -> None:
        for use in uses:
            if self.types.access(use) not in allowed:
                raise self.unsafe(use)

    def unsafe(self, use: ir.Node) -> Unproven:
        code, user = self.code, self.code.consumer(use)
        while (
            isinstance(user, ir.Index | ir.Call)
            and self.types.of(user)
            and isinstance(code.parents.get(user), ir.Op | ir.Assign | ir.Attr | ir.Call)
        ):
            user = code.parents[user]
        if user is None or isinstance(user, ir.ForEach | ir.If | ir.Loop):
            return Unproven(f"a plainer use of {code.quoted(use)}")
        return Unproven(f"{code.quoted(use)} not to be used as in {code.quoted(user)}")

    def untyped(self, value: ir.Node) -> Unproven:
        return Unproven(f"a type annotation for {self.code.quoted(self._first_untyped(value))}")

    def _first_untyped(self, value: ir.Node) -> ir.Node:
        """Where an annotation would help: a loop's variable takes its type from what the loop goes through."""
        match called(value), self.code.definitions(value):
            case _, [ir.ForEach(iterable=origin)]:
                origin = next((one for one in inside(origin) if self.code.is_local(one)), origin)
            case ir.Attr(owner=origin) | ir.Index(owner=origin), _ if not self.types.of(origin):
                pass
            case _:
                return value
        known = self.types.of(origin)
        if (known and known.args) or path_of(origin) == path_of(value) != "":
            return value
        return origin if known or self.code.parameter(origin) else self._first_untyped(origin)

    def own_list(self, variable: ir.Node | None) -> tuple[ir.Assign, list[ir.Node]]:
        """The one definition of a list that the function makes and keeps to itself, and its other uses."""
        uses = self.uses(variable)
        assert variable is not None
        definition = self.code.only_definition(variable)
        if definition is None or not self.types.is_made_here(variable):
            raise Unproven(f"{self.code.quoted(variable)} to be made in this function, and assigned once")
        self.outside_closures(uses)
        return definition, [use for use in uses if use is not definition.target]

    def outside_closures(self, uses: list[ir.Node]) -> None:
        for use in uses:
            if self.code.closures_around(use) or self.types.runs_later(use):
                raise Unproven(f"{self.code.quoted(use)} not to be used in a closure or a generator")

    def not_changed_while_read(self, uses: list[ir.Node], changes: list[ir.Node]) -> None:
        """Collections differ in what a loop over them sees of a change."""
        code = self.code
        for loop in (one for change in changes for one in code.ancestors(change) if isinstance(one, ir.ForEach)):
            read = next((use for use in uses if holds(loop.iterable, use)), None)
            if read is not None and code.operation(code.consumer(read)) != "size":
                raise Unproven(f"{code.quoted(read)} not to change while a loop goes through it")

    def statement_around(self, node: ir.Node) -> Statement:
        """The nearest that another can precede, within the function itself."""
        statement = next(self.editor.syntax.statements_around(node.start, node.end), None)
        if statement is None or statement.start <= self.code.function.start:
            raise Unproven("room for a statement before this one, in a body with braces")
        if any(closure.start < statement.start for closure in self.code.closures_around(node)):
            raise Unproven("the loop to be outside closures")
        return statement

    def nodes_in(self, span: Span) -> list[ir.Node]:
        return [node for node in self.code.nodes if span.start <= node.start and node.end <= span.end]

    def undisturbed(self, variable: ir.Node, span: Span, nodes: list[ir.Node]) -> None:
        """That nothing in a span can change a collection which others may hold too."""
        shared = self.types.of(variable)
        assert shared is not None
        if word := next(filter(_UNLOWERED_CALLS.__contains__, self.editor.words(span)), None):
            raise Unproven(f"no `{word}` while {self.code.quoted(variable)} is in use")
        threat = Interference(shared, self._types_in).first_threat(self.types, nodes)
        if (
            isinstance(threat, ir.Name)
            and LANGUAGES[self.code.module.language].has_annotations
            and not self.types.of(threat)
        ):
            raise self.untyped(threat)
        if threat is not None:
            raise Unproven(f"proof that {self.code.quoted(threat)} leaves {self.code.quoted(variable)} as it is")

    def _types_in(self, helper: ir.Function) -> Accesses | None:
        proof = Proof(self.code.other(helper), self.editor)
        is_plain = _UNLOWERED_CALLS.isdisjoint(self.editor.words(helper)) and not proof._obstacle
        return proof.types if is_plain else None
