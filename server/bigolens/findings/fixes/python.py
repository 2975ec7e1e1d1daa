"""Python's fixes: a set, a deque, and `+=`."""

import sys

from bigolens import ir
from bigolens.facts.access import CHANGES, READS, Access
from bigolens.findings.fixes.base import Fixes, Membership
from bigolens.findings.fixes.editing import Change, Repair, insert, replace
from bigolens.findings.fixes.proof import Unproven
from bigolens.findings.sites import Site
from bigolens.library.exact import Family

_SAME_ON_A_DEQUE = ("append", "extend", "clear")


class Python(Fixes):
    terminator = ""
    lacks_list_type = "a type annotation such as `list[int]` or `list[str]` for {}"

    def variable_name(self, base: str, suffix: str) -> str:
        return self.editor.fresh_name(f"{base}_{suffix}")

    def _require_builtin(self, name: str) -> None:
        if not self.proof.types.is_library_name(name):
            raise Unproven(f"`{name}` to mean the built-in")

    # Sets

    def membership(self, use: ir.Node) -> Membership | None:
        test = self.code.parents.get(use)
        if not isinstance(test, ir.Op) or test.op != "in" or test.args[1] is not use:
            return None
        # In `a in b == c`, the list is also the first operand of another comparison.
        is_chained = sum(one.start == use.start for one in self.code.mentions(use)) > 1
        return None if is_chained else Membership(test, test.args[0])

    def test_in_set(self, test: ir.Node, key: ir.Node, name: str) -> list[Change]:
        assert isinstance(test, ir.Op)
        return [replace(test.args[1], name)]

    def declare_set(self, searched: ir.Name, name: str, may_be_null: bool) -> tuple[str, list[Change]]:
        self._require_builtin("set")
        return f"{name} = set({self.code.text(searched)}{' or ()' if may_be_null else ''})", []

    def require_hashable(self, searched: ir.Name, keys: list[ir.Node]) -> None:
        types = self.proof.types
        appended = [use for use in self.code.mentions(searched) if types.access(use) is Access.APPEND]
        items = [call.args[0] for call in map(self.code.consumer, appended) if isinstance(call, ir.Call)]
        for value in (*keys, *items):
            if types.of(value) is None:
                raise self.proof.untyped(value)
            if not self._is_hashable(types.of(value)):
                raise Unproven(f"{self.code.quoted(value)} to be a number, text or a tuple of those")
        if not self._is_hashable(types.element(types.of(searched))):
            raise Unproven(self.lacks_list_type.format(self.code.quoted(searched)))

    def _is_hashable(self, type: ir.Type | None) -> bool:
        family = self.proof.types.family(type)
        if type is not None and family is Family.TUPLE:
            return bool(type.args) and all(map(self._is_hashable, type.args))
        return family is Family.SCALAR or (
            type is not None and bool(family) and type.name in self.proof.types.exact.keys
        )

    def look_in_set(self, site: Site) -> Repair | None:
        found = self.searched_list(site)
        return found and (self._make_set(*found) or super().look_in_set(site))

    def _make_set(self, searched: ir.Name, uses: list[ir.Node]) -> Repair | None:
        """A list that is only filled and searched becomes a set."""
        code, types = self.code, self.proof.types
        definition = code.only_definition(searched)
        if definition is None or not types.is_made_here(searched) or not types.is_library_name("set"):
            return None
        changes = self._retyped(definition, "set")
        for use in uses:
            call = code.consumer(use)
            if types.access(use) is Access.APPEND and isinstance(call, ir.Call) and self.is_plain_method(call):
                changes.append(replace(self.editor.tokens(call)[2], "add"))
            elif use is not definition.target and not self.membership(use):
                return None
        match value := definition.value:
            case ir.Literal(kind="list", items=[]):
                changes.append(replace(value, "set()"))
            case ir.Literal(kind="list") | ir.Build(kind="list"):
                changes += [Change(value.start, value.start + 1, "{"), Change(value.end - 1, value.end, "}")]
            case ir.Call(callee=ir.Name(id="list")):
                changes.append(replace(value.callee, "set"))
            case _:
                return None
        return Repair(f"Make {code.quoted(searched)} a set", changes)

    def _retyped(self, definition: ir.Assign, name: str) -> list[Change]:
        """A local variable's annotation is never evaluated, so it may subscript a built-in on any Python."""
        if definition.type is None:
            return []
        written = self.editor.tokens(definition)[2]
        if written.text not in ("list", "List"):
            raise Unproven(f"{self.code.quoted(definition.target)} to be annotated as a `list`")
        return [replace(written, name)]

    # Deques

    def use_queue(self, site: Site) -> Repair | None:
        if not site.is_own or site.operand.kind in ("string", "builder"):
            return None
        proof, queue = self.proof, site.collection
        definition, uses = proof.own_list(queue)
        value = definition.value
        if queue is None or value is None or proof.types.family_of(queue) is not Family.LIST:
            return None
        changes = [change for use in uses for change in self._on_deque(use)]
        proof.not_changed_while_read(uses, [use for use in uses if proof.types.access(use) in CHANGES])
        changes += [*self._import_deque(), *self._retyped(definition, "deque")]
        match value:
            case ir.Call(callee=ir.Name(id="list")):
                changes.append(replace(value.callee, "deque"))
            case ir.Literal(items=[]):
                changes.append(replace(value, "deque()"))
            case _:
                changes += [insert(value.start, "deque("), insert(value.end, ")")]
        return Repair(f"Make {self.code.quoted(queue)} a deque", changes)

    def _on_deque(self, use: ir.Node) -> list[Change]:
        access, user = self.proof.types.access(use), self.code.consumer(use)
        if access is Access.READ_ITEMS:
            return []
        if access is Access.RETURN:
            return self._returned_as_list(use)
        if isinstance(user, ir.Index) and user.owner is use and self.code.text(user.index) in ("0", "-1"):
            return []
        if isinstance(user, ir.Call) and access in CHANGES and self.is_plain_method(user) and not user.keywords:
            _, _, method, _, *arguments = self.editor.tokens(user)
            written = [token.text for token in arguments]
            if method.text in _SAME_ON_A_DEQUE or (method.text, written) == ("pop", [")"]):
                return []
            if (method.text, written) == ("pop", ["0", ")"]):
                return [Change(method.start, user.end, "popleft()")]
            if method.text == "insert" and written[:2] == ["0", ","] and written[2] != "*":
                return [Change(method.start, arguments[2].start, "appendleft(")]
        raise self.proof.unsafe(use)

    def _returned_as_list(self, use: ir.Node) -> list[Change]:
        self._require_builtin("list")
        statement = self.code.statement_of(use)
        may_change_later = any(isinstance(one, ir.Try) and one.final for one in self.code.ancestors(use))
        if may_change_later or len(self.code.mentions(use, self.proof.nodes_in(statement))) > 1:
            raise self.proof.unsafe(use)
        return [insert(use.start, "list("), insert(use.end, ")")]

    def _import_deque(self) -> list[Change]:
        editor, function = self.editor, self.code.function
        heading = {one: editor.words(one) for one in editor.syntax.heading() if one.end <= function.start}
        ours = [one for one, words in heading.items() if words[:3] == ["from", "collections", "import"]]
        is_imported = any("as" not in heading[one] and {"deque", "*"} & set(heading[one]) for one in ours)
        self._require_builtin("deque")
        if is_imported:
            return []
        if any(not self.code.module.source.endswith(b".", 0, one.start) for one in editor.occurrences("deque")):
            raise Unproven("`deque` to be imported at the top of the file, or not used at all")
        if plain := next((one for one in ours if heading[one][-1] != ")"), None):
            return [insert(plain.end, ", deque")]
        line = "from collections import deque"
        if standard := [one for one, words in heading.items() if words[1] in sys.stdlib_module_names]:
            return [editor.after(standard[-1], line)]
        if heading:
            return [editor.before(next(iter(heading)), line)]
        return [editor.paragraph_before(editor.syntax.first_statement(), line)]

    # Adding in place

    def grow_in_place(self, site: Site, accumulator: ir.Node | None) -> Repair | None:
        code, proof, grown = self.code, self.proof, site.work.node
        statement = code.parents.get(grown)
        match statement, grown:
            case ir.Assign(op=None, type=None), ir.Op(op="+", args=[first, ir.Literal() | ir.Build() as added]):
                if first is not accumulator or added.kind != "list" or not site.is_own:
                    return None
            case _:
                return None
        uses = proof.uses(first)
        name, equals, again, plus, *_ = self.editor.tokens(statement)
        if (name.text, equals.text, again.start, plus.text) != (again.text, "=", first.start, "+"):
            return None
        if not proof.types.is_made_here(first) or proof.types.family_of(first) is not Family.LIST:
            raise Unproven(f"{code.quoted(first)} to start as a new list")
        proof.outside_closures(uses)
        proof.only(uses, (*READS, *CHANGES, Access.BIND, Access.RETURN))
        proof.not_changed_while_read(uses, [first])
        if any(isinstance(one, ir.Try) and one.final for one in code.ancestors(first)) or self._is_changed_in(
            added, uses
        ):
            raise proof.unsafe(first)
        return Repair(f"Extend {code.quoted(first)} in place", [Change(equals.start, plus.end, "+=")])

    def _is_changed_in(self, added: ir.Node, uses: list[ir.Node]) -> bool:
        return any(self.proof.types.access(use) not in READS for use in uses if use in self.proof.nodes_in(added))


FIXES = Python
