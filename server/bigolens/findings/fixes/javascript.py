"""The fixes of JavaScript and TypeScript: a set, and an index to the front of a queue."""

import re

from bigolens import ir
from bigolens.facts.access import Access
from bigolens.facts.syntax import holds
from bigolens.findings.fixes.base import Fixes
from bigolens.findings.fixes.editing import Change, Repair, replace
from bigolens.findings.fixes.proof import Unproven
from bigolens.findings.sites import Site
from bigolens.library.exact import Family


class JavaScript(Fixes):
    lacks_list_type = "{} to be a new array, such as a copy by `[...items]`, or to have an array's type annotation"

    def test_in_set(self, test: ir.Node, key: ir.Node, name: str) -> list[Change]:
        assert isinstance(test, ir.Call)
        if isinstance(key, ir.Spread):
            raise self.proof.unsafe(key)
        return [replace(test.callee, f"{name}.has")]

    def declare_set(self, searched: ir.Name, name: str, may_be_null: bool) -> tuple[str, list[Change]]:
        """A set made from null is empty."""
        if not self.proof.types.is_library_name("Set"):
            raise Unproven("`Set` to mean the built-in")
        match self.code.only_definition(searched):
            case ir.Assign(type=None, value=ir.Literal(items=[])) if self.code.module.language == "typescript":
                raise self.proof.untyped(searched)  # The compiler infers its type from what is pushed later.
        return f"const {name} = new Set({self.code.text(searched)});", []

    def use_queue(self, site: Site) -> Repair | None:
        """The index may pass the end only if the array is empty, so the loop must test its length just before."""
        code, proof, queue, loop, shift = self.code, self.proof, site.collection, site.loop.node, site.work.node
        if not site.is_own or queue is None or self.editor.spelled(shift) != f"{code.text(queue)}.shift()":
            return None
        definition, uses = proof.own_list(queue)
        name = code.text(queue)
        if not isinstance(loop, ir.Loop) or loop.test is None or not self._starts_with(loop, shift, name):
            raise Unproven(f"a loop `while ({name}.length)` that starts with the `shift`")
        match code.parents[shift], code.module.language:
            case ir.Assign(target=taken, type=None), "typescript" if len(code.definitions(taken)) > 1:
                raise Unproven(f"a type annotation for {code.quoted(taken)}")  # It would no longer allow `undefined`.
        statement = proof.statement_around(loop)
        is_run_once = definition.end <= statement.start and code.block_of(definition) is code.block_of(loop)
        if not is_run_once or proof.types.family_of(queue) is not Family.LIST:
            raise Unproven(f"`{name}` to be an array that is made just before the loop")
        for use in uses:
            is_replaced = holds(loop.test, use) or holds(shift, use)
            is_pushed_to = self._is_pushed_to(use)
            is_before = use.end <= statement.start and proof.types.access(use) is not Access.ESCAPE
            if not (is_replaced or is_pushed_to or is_before):
                raise proof.unsafe(use)
        head = self.variable_name(name, "head")
        changes = [
            self.editor.before(statement, f"let {head} = 0;"),
            replace(loop.test, f"{head} < {name}.length"),
            replace(shift, f"{name}[{head}++]"),
        ]
        return Repair(f"Read `{name}` through an index", changes)

    def _starts_with(self, loop: ir.Loop, shift: ir.Node, name: str) -> bool:
        assert loop.test is not None
        tests_length = re.fullmatch(rf"{re.escape(name)}\.length((>|!==?)0)?", self.editor.spelled(loop.test))
        first = next(iter(loop.body), None)
        return bool(tests_length) and loop.test_first and isinstance(first, ir.Assign) and first.value is shift

    def _is_pushed_to(self, use: ir.Node) -> bool:
        call = self.code.consumer(use)
        if not isinstance(call, ir.Call) or not self.code.is_statement(call):
            return False
        return self.editor.words(call)[:3] == [self.code.text(use), ".", "push"] and call.start == use.start


FIXES = JavaScript
