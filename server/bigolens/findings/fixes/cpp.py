"""C++'s fixes: an `unordered_set`, a `deque`, `+=` and a constant reference."""

import re

from bigolens import ir
from bigolens.facts.access import CHANGES, READS, before_name
from bigolens.facts.syntax import inside, last_name
from bigolens.findings.code import FunctionCode
from bigolens.findings.fixes.base import Fixes, Membership
from bigolens.findings.fixes.editing import Change, Repair
from bigolens.findings.fixes.proof import Proof, Unproven
from bigolens.findings.sites import Site
from bigolens.library.exact import Family

_SPELLINGS = {"long": "long long", "size_t": "std::size_t", "string": "std::string"}


class Cpp(Fixes):
    add_to_set = "insert"

    def variable_name(self, base: str, suffix: str) -> str:
        return self.editor.fresh_name(f"{base.rstrip('_')}_{suffix}")

    def _include(self, header: str) -> list[Change]:
        editor, source = self.editor, self.code.module.source
        heading = {
            one: editor.spelled(one).strip() for one in editor.syntax.heading() if one.end <= self.code.function.start
        }
        if {f"#include<{header}>", "#include<bits/stdc++.h>"} & set(heading.values()):
            return []
        # After `using namespace std`, the header's name would clash with the user's.
        is_taken = any(
            one.text != f"<{header}>" and not source.endswith(b"::", 0, one.start) for one in editor.occurrences(header)
        )
        if is_taken or not self.proof.types.is_library_name(header):
            raise Unproven(f"`{header}` to mean the library's, with its `#include` among the first lines")
        if not heading:
            raise Unproven(f"`#include <{header}>` among the first lines")
        standard = [one for one, text in heading.items() if text.endswith(">")]
        return [editor.after((standard or list(heading))[-1], f"#include <{header}>")]

    def _require_plain_copies(self, container: ir.Type | None) -> None:
        """A fix saves copies and moves of the items, which must run no code of the user's."""
        types = self.proof.types
        for item in container.args if container and container.name != "*" else ():
            found = types.lookup(self.code.module, item.name)
            is_record = isinstance(found, ir.Class) and not found.bases and not _controls_copies(found)
            if not is_record and types.family(item) is None:
                raise Unproven(f"`{item.name}` to be a plain value or record")
            self._require_plain_copies(item)

    # Sets

    def membership(self, use: ir.Node) -> Membership | None:
        """`find(xs.begin(), xs.end(), key) != xs.end()`, from the first `xs`."""
        search = self.code.parents.get(self.code.consumer(use) or use)
        test = self.code.parents.get(search or use)
        if not isinstance(search, ir.Call) or len(search.args) != 3 or not isinstance(test, ir.Op):
            return None
        name = re.escape(self.code.text(use))
        form = rf"(std::)?find\({name}\.c?begin\(\),{name}\.c?end\(\),.*\)[=!]={name}\.c?end\(\)"
        is_test = re.fullmatch(form, self.editor.spelled(test)) and self.proof.types.library_call(search)
        is_first = test.args[0] is search and use.start == search.args[0].start
        return Membership(test, search.args[2]) if is_test and is_first else None

    def test_in_set(self, test: ir.Node, key: ir.Node, name: str) -> list[Change]:
        assert isinstance(test, ir.Op)
        search = test.args[0]
        return [Change(search.start, key.start, f"{name}.count("), Change(search.end, test.end, f" {test.op} 0")]

    def require_hashable(self, searched: ir.Name, keys: list[ir.Node]) -> None:
        """A set converts the key to its own type, where `find` compares them as they are."""
        types = self.proof.types
        element = types.element(types.of(searched))
        if element is None or element.name not in types.exact.keys or types.family(element) is None:
            raise Unproven(f"{self.code.quoted(searched)} to hold integers or strings")
        for key in keys:
            search, written = self.code.parents[key], types.of(key)
            may_hide_cast = "(" in self.editor.words(key) and isinstance(key, ir.Op)
            is_bare = self.editor.spelled(search).endswith(f"end(),{self.editor.spelled(key)})")
            if written is None or written.name != element.name or may_hide_cast or not is_bare:
                raise Unproven(f"{self.code.quoted(key)} in a variable of the items' type")

    def declare_set(self, searched: ir.Name, name: str, may_be_null: bool) -> tuple[str, list[Change]]:
        element, source = self.proof.types.element(self.proof.types.of(searched)), self.code.text(searched)
        assert element is not None
        written = _SPELLINGS.get(element.name, element.name)
        declaration = f"std::unordered_set<{written}> {name}({source}.begin(), {source}.end());"
        return declaration, self._include("unordered_set")

    # Queues

    def use_queue(self, site: Site) -> Repair | None:
        if not site.is_own or site.operand.kind != "list":
            return None
        proof, types, queue = self.proof, self.proof.types, site.collection
        definition, uses = proof.own_list(queue)
        if queue is None or types.family_of(queue) is not Family.LIST:
            return None
        tokens = self.editor.tokens(statement := proof.statement_around(definition))
        alone = rf"(std::)?vector<[^;=()]*>{re.escape(self.editor.spelled(definition))};"
        if not re.fullmatch(alone, self.editor.spelled(statement)) or not self._suits_deque(definition):
            raise Unproven(
                f"{self.code.quoted(queue)} to be declared on its own as a `vector`, not of `bool` nor a copy"
            )
        self._require_plain_copies(definition.type)
        for use in uses:
            if not self._is_same_on_deque(use):
                raise proof.unsafe(use)
        proof.not_changed_while_read(uses, [use for use in uses if types.access(use) in CHANGES])
        vector = next(token for token in tokens if token.text == "vector")
        changes = [*self._include("deque"), Change(statement.start, vector.end, "std::deque")]
        return Repair(f"Make {self.code.quoted(queue)} a deque", changes)

    def _suits_deque(self, definition: ir.Assign) -> bool:
        """A deque has every constructor of a vector, but for that from a vector."""
        types, value = self.proof.types, definition.value
        element = types.element(definition.type)
        if not isinstance(value, ir.New | ir.Literal) or element is None or element.name == "bool":
            return False
        if "vector" in self.editor.words(definition):
            return False
        given = list(value.children())
        is_item = len(given) == 1 and types.family_of(given[0]) in (Family.SCALAR, Family.TEXT)
        return len(given) != 1 or is_item or isinstance(given[0], ir.Literal)

    def _is_same_on_deque(self, use: ir.Node) -> bool:
        access, user = self.proof.types.access(use), self.code.consumer(use)
        is_whole = isinstance(user, ir.Op | ir.New | ir.Assign) or (isinstance(user, ir.Call) and use in user.args)
        return access in (*READS, *CHANGES) and not is_whole

    # Adding in place

    def grow_in_place(self, site: Site, accumulator: ir.Node | None) -> Repair | None:
        code, proof, grown = self.code, self.proof, site.work.node
        statement = code.parents.get(grown)
        if not site.is_own or not isinstance(grown, ir.Op) or grown.args[:-1] != [accumulator]:
            return None
        if not isinstance(statement, ir.Assign) or statement.op or statement.type or not code.is_statement(statement):
            return None
        text, added = grown.args
        proof.uses(text)
        name, equals, again, plus, following, *_ = self.editor.tokens(statement)
        if (name.text, again.start, plus.text) != (again.text, text.start, "+"):
            return None
        if proof.types.family_of(text) is not Family.TEXT or not self._is_text_or_character(added, following.start):
            raise Unproven(f"{code.quoted(text)} to be a `string`, and {code.quoted(added)} a `string` or a `char`")
        proof.undisturbed(text, added, inside(added))
        return Repair(f"Extend {code.quoted(text)} in place", [Change(equals.start, plus.end, "+=")])

    def _is_text_or_character(self, value: ir.Node, written_from: int) -> bool:
        written = self.proof.types.of(value)
        is_character = (written is not None and written.name == "char") or self.code.text(value).startswith("'")
        return value.start == written_from and (is_character or self.proof.types.family(written) is Family.TEXT)

    # References

    def pass_by_reference(self, callee: FunctionCode, param: ir.Param) -> Repair | None:
        function = callee.function
        written = re.fullmatch(r"\s*[(,]\s*((?:const\s+)?([\w:]+(?:\s*<.*>)?)\s*)", before_name(function, param))
        if written is None:
            return None
        if callee.module is not self.code.module:
            raise Unproven(f"`{function.name}` to be in this file")
        proof = Proof(callee, self.editor)
        name = next(iter(callee.mentions(ir.Name(0, 0, param.name))), None)
        if name is None:
            return None
        uses = proof.uses(name)
        if proof.types.family_of(name) is None:
            raise Unproven(f"`{param.name}` to be a standard container")
        self._require_plain_copies(param.type)
        proof.outside_closures(uses)
        proof.only(uses, READS)
        proof.undisturbed(name, function, callee.nodes)
        self._require_plain_calls(function, param)
        change = Change(param.start - len(written[1].encode()), param.start, f"const {written[2]}& ")
        return Repair(f"Pass `{param.name}` to `{function.name}` by const reference", [change])

    def _require_plain_calls(self, function: ir.Function, param: ir.Param) -> None:
        """A prototype, an override or a pointer to the function would have to change too."""
        module, owner = self.code.module, function.owner
        if module.wildcard_imports or (owner is not None and (owner.bases or b"virtual" in module.source)):
            raise Unproven(f"`{function.name}` to be in no class hierarchy, in a file with no header of yours")
        is_linked = owner is None and self.editor.words(function)[0] != "static"
        if is_linked and self.code.store.is_declared_elsewhere(function):
            raise Unproven(f"`{function.name}` to be declared in no other file")
        places = {token.end for token in self.editor.occurrences(function.name)} - {function.name_end}
        for caller in (one for one in module.functions if one.outer is None):
            if any(caller.start <= place < caller.end for place in places):
                places -= self._calls_that_spare(Proof(self.code.other(caller), self.editor), function, param)
        if places:
            raise Unproven(f"`{function.name}` to be declared once, and only called")

    def _calls_that_spare(self, proof: Proof, function: ir.Function, param: ir.Param) -> set[int]:
        """Where a function is called. Its other arguments must not change the container, which was copied by then."""
        calls = [one for one in proof.code.nodes if isinstance(one, ir.Call) and last_name(one.callee) == function.name]
        for call in calls:
            for argument in call.args[function.params.index(param) :][:1]:
                if proof.types.of(argument) is None and not isinstance(argument, ir.Literal | ir.Const):
                    raise Unproven(f"a variable in place of {proof.code.quoted(argument)}")
                if proof.types.of(argument) is not None:
                    proof.undisturbed(argument, call, inside(*call.args))
        return {call.callee.end for call in calls}


def _controls_copies(owner: ir.Class) -> bool:
    sources = (param.type for one in owner.methods.get(ir.CONSTRUCTOR, ()) for param in one.params[:1])
    has_copy_constructor = any(one is not None and one.name == owner.name for one in sources)
    return has_copy_constructor or any(name == "operator=" or name[0] == "~" for name in owner.methods)


FIXES = Cpp
