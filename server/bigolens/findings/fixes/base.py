"""The fixes that a language may have."""

from typing import NamedTuple

from bigolens import ir
from bigolens.facts.access import CHANGES, READS, Access
from bigolens.facts.syntax import inside
from bigolens.findings.code import FunctionCode
from bigolens.findings.fixes.editing import Change, Editor, Repair, insert
from bigolens.findings.fixes.proof import Proof, Unproven
from bigolens.findings.sites import Site
from bigolens.languages.concrete import Statement
from bigolens.library.exact import Family

_REPEATABLE = (ir.Name, ir.Const, ir.Index, ir.Attr)


class Membership(NamedTuple):
    test: ir.Node
    key: ir.Node


class SearchedList(NamedTuple):
    variable: ir.Name
    uses: list[ir.Node]


class Fixes:
    """The fix that all languages have, a set beside the list, is here. A language adds its spelling and other fixes."""

    add_to_set = "add"
    terminator = ";"
    lacks_list_type = "{} to be declared as a standard list"

    def __init__(self, code: FunctionCode) -> None:
        self.code = code
        self.editor = Editor(code.module)
        self.proof = Proof(code, self.editor)

    def use_queue(self, site: Site) -> Repair | None:
        return None

    def grow_in_place(self, site: Site, accumulator: ir.Node | None) -> Repair | None:
        return None

    def pass_by_reference(self, callee: FunctionCode, param: ir.Param) -> Repair | None:
        return None

    def copy_into_set(self, site: Site, searched: ir.Node) -> Repair | None:
        return None

    def membership(self, use: ir.Node) -> Membership | None:
        """The test whether the collection holds a key, and that key, if this use is one."""
        call = self.code.consumer(use)
        is_test = isinstance(call, ir.Call) and len(call.args) == 1 and self.code.operation(call) == "contains"
        if is_test and isinstance(call, ir.Call) and self.is_plain_method(call):
            return Membership(call, call.args[0])
        return None

    def test_in_set(self, test: ir.Node, key: ir.Node, name: str) -> list[Change]:
        raise NotImplementedError

    def declare_set(self, searched: ir.Name, name: str, may_be_null: bool) -> tuple[str, list[Change]]:
        """The statement, and the imports that it needs."""
        raise NotImplementedError

    def require_hashable(self, searched: ir.Name, keys: list[ir.Node]) -> None:
        """That a set finds exactly the keys that the list does."""

    def variable_name(self, base: str, suffix: str) -> str:
        return self.editor.fresh_name(base + suffix.title())

    def is_plain_method(self, call: ir.Call) -> bool:
        """Whether a call is written `name.method(`: the IR shows no `?.`, cast or `!`."""
        words = self.editor.words(call)
        return isinstance(call.callee, ir.Attr) and words[:4] == [words[0], ".", call.callee.name, "("]

    def searched_list(self, site: Site) -> SearchedList | None:
        """The variable that the site tests for membership, and its uses."""
        searched = site.collection
        if not site.is_own or site.is_recursion or searched is None:
            return None
        if self.membership(searched) is None:
            raise Unproven(f"a plain test of membership in place of {self.code.quoted(site.work.node)}")
        uses = self.proof.uses(searched)
        assert isinstance(searched, ir.Name)
        if self.proof.types.family_of(searched) not in (Family.LIST, Family.TUPLE):
            if heir := next(filter(self._extends_list, self.code.module.classes), None):
                raise Unproven(f"`{heir.name}`, which may search in its own way, not to derive from a list")
            raise Unproven(self.lacks_list_type.format(self.code.quoted(searched)))
        self.require_hashable(searched, [test.key for test in map(self.membership, uses) if test])
        return SearchedList(searched, uses)

    def _extends_list(self, heir: ir.Class) -> bool:
        return any(self.proof.types.exact.families.get(base.name) is Family.LIST for base in heir.bases)

    def look_in_set(self, site: Site) -> Repair | None:
        """Build a set just before the loop, and add to it whatever the loop appends to the list."""
        found = self.searched_list(site)
        loops = [step.node for step in site.charge.steps[: site.depth + 1] if step.node in site.operand.same_in]
        if found is None or not loops or loops[0] not in self.code.nodes:
            return None
        searched, uses = found
        statement = self.proof.statement_around(loops[0])
        nodes = self.proof.nodes_in(statement)
        within = self.code.mentions(searched, set(nodes))
        if searched not in within:
            return None
        self._require_in_step(searched, uses, within, statement)
        name = self.variable_name(self.code.text(searched), "set")
        declaration, changes = self.declare_set(searched, name, not self.proof.types.is_made_here(searched))
        changes.append(self.editor.before(statement, declaration))
        for use in within:
            if test := self.membership(use):
                changes += self.test_in_set(*test, name)
            elif self.proof.types.access(use) is Access.APPEND:
                changes += self._add_too(use, name)
        return Repair(f"Look in a set made from {self.code.quoted(searched)}", changes)

    def _require_in_step(
        self, searched: ir.Name, uses: list[ir.Node], within: list[ir.Node], statement: Statement
    ) -> None:
        """That the list has a value before the statement, and changes in it only as the set will."""
        code, proof, types = self.code, self.proof, self.proof.types
        if not code.parameter(searched) and not any(
            self._is_set_by(one, statement) for one in code.definitions(searched)
        ):
            raise Unproven(f"{code.quoted(searched)} to be set by a statement of its own, on every way to the loop")
        if deferred := next(filter(types.runs_later, within), None):
            raise Unproven(f"{code.quoted(deferred)} not to be used in a closure or a generator")
        earlier = [use for use in uses if use not in within and not self._comes_after(use, statement)]
        escape = next((use for use in (*earlier, *within) if types.access(use) is Access.ESCAPE), None)
        if escape is None and types.is_made_here(searched):
            self._require_only_appends([use for use in uses if use not in within], within, statement)
        elif any(types.access(use) is Access.APPEND for use in within):
            raise proof.unsafe(escape) if escape else Unproven(f"{code.quoted(searched)} to be made in this function")
        else:
            proof.only(within, (*READS, Access.RETURN))
            proof.undisturbed(searched, statement, proof.nodes_in(statement))

    def _require_only_appends(self, elsewhere: list[ir.Node], within: list[ir.Node], statement: Statement) -> None:
        proof = self.proof
        proof.only(within, (*READS, Access.APPEND, Access.RETURN))
        changes = [use for use in elsewhere if proof.types.access(use) in (*CHANGES, Access.BIND)]
        proof.outside_closures(changes)
        # A method that is taken for an array's may be a lazy iterator's, whose callback would see a later change.
        later = next((use for use in changes if use.start >= statement.end), None)
        if later and any(map(self.code.closures_around, within)):
            raise proof.unsafe(later)

    def _comes_after(self, use: ir.Node, statement: Statement) -> bool:
        """Whether a use cannot run until the statement has ended for the last time."""
        code = self.code
        is_repeated = code.is_within(self.proof.nodes_in(statement)[0], ir.Loop, ir.ForEach)
        return use.start >= statement.end and not is_repeated and not code.closures_around(use)

    def _is_set_by(self, definition: ir.Assign | ir.ForEach, statement: Statement) -> bool:
        first = self.proof.nodes_in(statement)[0]
        if isinstance(definition, ir.ForEach):
            return definition in self.code.ancestors(first)
        return (
            definition.value is not None and definition.end <= statement.start and self.code.precedes(definition, first)
        )

    def _add_too(self, use: ir.Node, name: str) -> list[Change]:
        code, append = self.code, self.code.consumer(use)
        assert isinstance(append, ir.Call)
        if not code.is_statement(append):
            raise Unproven(f"{code.quoted(append)} to be a statement of its own")
        if not self.is_plain_method(append):
            raise self.proof.unsafe(use)
        parts = inside(append.args[0])
        if not all(isinstance(one, _REPEATABLE) or getattr(one, "kind", "") == "tuple" for one in parts):
            raise Unproven(f"{code.quoted(append.args[0])} in a variable")  # It is worked out twice.
        self.proof.undisturbed(use, append, parts)
        arguments = code.module.text(self.editor.tokens(append)[3].start, append.end)
        added = f"{name}.{self.add_to_set}{arguments}{self.terminator}"
        around = next(self.editor.syntax.statements_around(append.start, append.end))
        if around.start == append.start:
            return [self.editor.before(around, added)]
        # It is the unbraced body of a branch or a loop.
        following = self.editor.syntax.tokens(append.end, around.end)[:1]
        end = next((token.end for token in following if token.text == ";"), append.end)
        return [insert(append.start, f"{{ {added} "), insert(end, " }")]
