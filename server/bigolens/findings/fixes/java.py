"""Java's fixes: a `HashSet`, a `LinkedList` and a `StringBuilder`."""

import re
from itertools import pairwise

from bigolens import ir
from bigolens.facts.access import CHANGES, Access
from bigolens.facts.syntax import inside, method_call, path_of
from bigolens.findings.fixes.base import Fixes
from bigolens.findings.fixes.editing import Change, Repair, insert, replace
from bigolens.findings.fixes.proof import Unproven
from bigolens.findings.sites import Site
from bigolens.languages.concrete import Statement
from bigolens.library.exact import Family

_HASHED = ("HashSet", "LinkedHashSet")
_SAME_ON_A_LINKED_LIST = ("add", "addAll", "size", "isEmpty", "contains", "clear")
_SAME_ON_A_BUILDER = ("length", "charAt")
_IDENTITY_OF_TEXT = re.compile(rb'[=!]=\s*"|"\s*[=!]=')


class Java(Fixes):
    def _named(self, *names: str) -> tuple[list[str], list[Change]]:
        """How to write classes of `java.util`, and the imports for that. One whose name is taken is spelled out."""
        module, editor = self.code.module, self.editor
        written, lines = [], []
        for name in names:
            is_ours = self.proof.types.is_library_name(name)
            has_one_wildcard = [one for one in module.wildcard_imports if not one.startswith("java.")] == []
            is_visible = name in module.imports or ("java.util" in module.wildcard_imports and has_one_wildcard)
            is_usable = is_ours and (is_visible or not editor.occurrences(name))
            written.append(name if is_usable else f"java.util.{name}")
            lines += [f"import java.util.{name};"] if is_usable and not is_visible else []
        return written, [self._import(line) for line in lines]

    def _import(self, line: str) -> Change:
        """In alphabetical order among the imports from `java`."""
        editor = self.editor
        heading = {one: self.code.module.text(one.start, one.end) for one in editor.syntax.heading()}
        standard = [one for one, text in heading.items() if text.startswith("import java.")]
        if later := next((one for one in standard if heading[one] > line), None):
            return editor.before(later, line)
        if heading:
            return editor.after((standard or list(heading))[-1], line)
        return editor.paragraph_before(editor.syntax.first_statement(), line)

    # Sets

    def test_in_set(self, test: ir.Node, key: ir.Node, name: str) -> list[Change]:
        return [replace(self.editor.tokens(test)[0], name)]

    def require_hashable(self, searched: ir.Node, keys: list[ir.Node]) -> None:
        types = self.proof.types
        element = types.element(types.of(searched)) if types.family_of(searched) is Family.LIST else None
        if element is None or element.name not in types.exact.keys or not types.is_library_name(element.name):
            raise Unproven(f"{self.code.quoted(searched)} to be a `List` of strings or boxed numbers")

    def declare_set(self, searched: ir.Name, name: str, may_be_null: bool) -> tuple[str, list[Change]]:
        element, source = self.proof.types.element(self.proof.types.of(searched)), self.code.text(searched)
        assert element is not None
        (hash_set, any_set), imports = self._named("HashSet", "Set")
        guard = f"{source} == null ? null : " if may_be_null else ""
        return f"{any_set}<{element.name}> {name} = {guard}new {hash_set}<>({source});", imports

    def look_in_set(self, site: Site) -> Repair | None:
        call, searched = site.work.node, site.collection
        if site.loop.node is not call or not isinstance(call, ir.Call) or searched is None:
            return super().look_in_set(site)
        is_reference = self.editor.spelled(call).endswith(f".removeIf({self.code.text(searched)}::contains)")
        return self.copy_into_set(site, searched) if is_reference else None

    def copy_into_set(self, site: Site, searched: ir.Node) -> Repair | None:
        code, call = self.code, method_call(site.work.node)
        if not site.is_own or call is None or not path_of(searched):
            return None
        self.require_hashable(searched, [])
        if call.name == "removeAll" and not self._compares_by_equals(call.receiver):
            raise Unproven(f"{code.quoted(call.receiver)} to be declared as a `List` or a `HashSet`")
        before = self.editor.syntax.tokens(site.work.node.start, searched.start)
        if before and before[-1].text != "(":
            return None
        [hash_set], imports = self._named("HashSet")
        wrapped = [insert(searched.start, f"new {hash_set}<>("), insert(searched.end, ")")]
        return Repair(f"Copy {code.quoted(searched)} into a set", [*imports, *wrapped])

    def _compares_by_equals(self, receiver: ir.Node) -> bool:
        """A sorted set's `removeAll` picks whose equality to use by which collection is longer."""
        types, definition = self.proof.types, self.code.only_definition(receiver)
        known = [types.of(receiver), types.of(definition.value) if definition else None]
        return any(
            types.family(one) is Family.LIST or (types.family(one) and one and one.name in _HASHED) for one in known
        )

    # Queues

    def use_queue(self, site: Site) -> Repair | None:
        """Unlike `ArrayDeque`, a `LinkedList` takes nulls and has every method of the list."""
        if not site.is_own or site.operand.kind != "list":
            return None
        proof, types, queue = self.proof, self.proof.types, site.collection
        definition, uses = proof.own_list(queue)
        made = definition.value
        if queue is None or not isinstance(made, ir.New) or made.type.name != "ArrayList":
            return None
        if not all(types.family_of(one) in (Family.LIST, Family.SET, Family.OTHER) for one in made.args):
            raise Unproven(f"{self.code.quoted(queue)} to start empty or as a copy of a collection")
        statement = proof.statement_around(definition)
        alone = rf"(final)?(List<.*>|ArrayList<.*>|var){re.escape(self.code.text(queue))}=newArrayList<.*"
        if not re.fullmatch(alone, self.editor.spelled(statement)) or made.end + 2 < statement.end:
            raise Unproven(f"{self.code.quoted(queue)} to be declared on its own, with a plain `new ArrayList<>(…)`")
        changes = [change for use in uses for change in self._on_linked_list(use)]
        proof.not_changed_while_read(uses, [use for use in uses if types.access(use) in CHANGES])
        [linked_list], imports = self._named("LinkedList")
        written = [
            next(one for one in self.editor.tokens(statement) if one.text != "final"),
            self.editor.tokens(made)[1],
        ]
        changes += [replace(token, linked_list) for token in written if token.text == "ArrayList"]
        return Repair(f"Make {self.code.quoted(queue)} a LinkedList", [*imports, *changes])

    def _on_linked_list(self, use: ir.Node) -> list[Change]:
        access, user = self.proof.types.access(use), self.code.consumer(use)
        if access is Access.READ_ITEMS:
            return []
        if access is Access.RETURN and not self.code.is_within(use, ir.Try):
            return [insert(use.start, "new ArrayList<>("), insert(use.end, ")")]  # Callers may index the result.
        if isinstance(user, ir.Call) and user.start == use.start and self.is_plain_method(user):
            _, _, method, _, *arguments = self.editor.words(user)
            if method in _SAME_ON_A_LINKED_LIST and (len(user.args) < 2 or arguments[:2] == ["0", ","]):
                return []
            if method in ("get", "remove") and arguments == ["0", ")"]:
                return []
        raise self.proof.unsafe(use)

    # Builders

    def grow_in_place(self, site: Site, accumulator: ir.Node | None) -> Repair | None:
        code, proof = self.code, self.proof
        loops = [one for one in code.ancestors(site.work.node) if isinstance(one, ir.Loop | ir.ForEach)]
        if not site.is_own or accumulator is None or not loops or site.operand.kind not in ("string", None):
            return None
        uses, name = proof.uses(accumulator), code.text(accumulator)
        if proof.types.family_of(accumulator) is not Family.TEXT:
            raise Unproven(f"`{name}` to be declared as a `String`")
        if code.parameter(accumulator) or not all(map(self._is_never_null, code.definitions(accumulator))):
            raise Unproven(f"`{name}` to start as a string literal")
        if _IDENTITY_OF_TEXT.search(code.module.source):
            raise Unproven("strings to be compared with `equals`, not `==`")
        for loop in reversed(loops[1:]):  # The outermost saves the most.
            try:
                return self._with_builder(loop, uses, name)
            except Unproven:
                continue
        return self._with_builder(loops[0], uses, name)

    def _is_never_null(self, definition: ir.Assign | ir.ForEach) -> bool:
        match definition:
            case ir.Assign(op="+") | ir.Assign(value=ir.Const(value=str()) | ir.Op(op="+")):
                return True
        return False

    def _with_builder(self, loop: ir.Loop | ir.ForEach, uses: list[ir.Node], name: str) -> Repair:
        statement = self.proof.statement_around(loop)
        self._require_one_exit(loop, statement)
        builder = self.variable_name(name, "builder")
        within = [use for use in uses if statement.start <= use.start < statement.end]
        changes: list[Change] = []
        for use in within:
            if not any(change.start <= use.start < change.end for change in changes):
                changes += self._on_builder(use, builder, within)
        kind = "StringBuilder" if self.proof.types.is_library_name("StringBuilder") else "java.lang.StringBuilder"
        changes.append(self.editor.before(statement, f"{kind} {builder} = new {kind}({name});"))
        changes.append(self.editor.after(statement, f"{name} = {builder}.toString();"))
        return Repair(f"Build `{name}` in a StringBuilder", changes)

    def _require_one_exit(self, loop: ir.Loop | ir.ForEach, statement: Statement) -> None:
        """The text is copied back after the statement, so that place must be reachable, and no way may skip it."""
        if self.code.is_within(loop, ir.Try):
            raise Unproven("the loop to be outside `try`")
        tokens = self.editor.tokens(statement)
        words = [token.text for token in tokens]
        labels = {word for word, following in pairwise(words) if following == ":"}
        for word, following in zip(words, tokens[1:], strict=False):
            if word == "yield" or (
                word in ("break", "continue") and following.is_name and following.text not in labels
            ):
                raise Unproven(f"a loop that no `{word}` leaves for another place")
        is_whole = (loop.start, loop.end) == (statement.start, statement.end)
        if statement.is_last and not (is_whole and self._can_end(loop)):
            raise Unproven("a loop that can end, or a statement after it")

    def _can_end(self, loop: ir.Loop | ir.ForEach) -> bool:
        """By the compiler's rule, for which a test of constants never fails."""
        if isinstance(loop, ir.ForEach):
            return True
        tested = inside(loop.test) if loop.test and loop.test_first else []
        changed = [one for one in tested if isinstance(one, ir.Name) and len(self.code.definitions(one)) > 1]
        return bool(changed) or any(isinstance(one, ir.Call) for one in tested)

    def _on_builder(self, use: ir.Node, builder: str, uses: list[ir.Node]) -> list[Change]:
        code, user = self.code, self.code.consumer(use)
        if isinstance(user, ir.Assign) and user.target is use and user.type is None and code.is_statement(user):
            return self._append(user, builder, uses)
        if isinstance(user, ir.Call) and user.start == use.start and self.is_plain_method(user):
            method = self.editor.words(user)[2]
            if method in _SAME_ON_A_BUILDER:
                return [replace(use, builder)]
            if method == "isEmpty":
                return [replace(user, f"({builder}.length() == 0)")]
        raise self.proof.unsafe(use)

    def _append(self, statement: ir.Assign, builder: str, uses: list[ir.Node]) -> list[Change]:
        """`text += a`, or `text = text + a + b`, whose operands are joined one by one."""
        tokens, name = self.editor.tokens(statement), self.code.text(statement.target)
        operands = [statement.value]
        if statement.op is None:
            while isinstance(first := operands[0], ir.Op) and first.op == "+":
                operands[:1] = first.args
            is_own_text = operands.pop(0) in uses and [token.text for token in tokens[:4]] == [name, "=", name, "+"]
            if not is_own_text:
                raise self.proof.unsafe(statement.target)
        rest = tokens[2 if statement.op else 4 :]
        if len(operands) > 1:
            head = "" if self.proof.types.family_of(operands[0]) is Family.TEXT else '"" + '
        else:
            head = "" if self._appends_as_it_joins(operands[0], [token.text for token in rest]) else '"" + '
        is_compound = statement.op is not None and isinstance(operands[0], ir.Op | ir.Assign)
        opening, closing = ("(", ")") if head and is_compound else ("", "")
        start = Change(statement.start, rest[0].start, f"{builder}.append({head}{opening}")
        return [start, insert(statement.end, f"{closing})")]

    def _appends_as_it_joins(self, value: ir.Node | None, words: list[str]) -> bool:
        """`append` writes out a `char[]`, where `+` names it, and cannot choose an overload for `null`."""
        if isinstance(value, ir.Op) and value.op != "?:":
            return value.op != ","
        return self.proof.types.family_of(value) not in (None, Family.ARRAY) and "[]" not in "".join(words)


FIXES = Java
