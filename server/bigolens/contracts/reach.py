"""Which code runs, in any file, when given functions do."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import dropwhile

from bigolens import ir
from bigolens.contracts.self_tests import SelfTests
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.facts.references import Meaning, Outside, Reference, References, Usage
from bigolens.facts.syntax import all_functions, arguments, called, inside, last_name, statements_in, takes
from bigolens.languages.concrete import Concrete
from bigolens.library import library_for

_CALLEE = re.compile(rb"(?<![\w$])(\.\s*)?([\w$]+)(?:\s*\.\s*([\w$]+))?\s*\Z")

_LIKELY_RUN = ("contains", "size", "iterate", "call", "start", "run")
"""The actions whose methods count as run on any class that is in use."""


class GradedCode:
    """The code of one graded file and of those that it uses, less their self-tests."""

    def __init__(self, module: ir.Module, store: Summaries, references: References, tests: SelfTests) -> None:
        self.module, self.store, self.references = module, store, references
        self._tests = {module: tests}
        self.unlowered_callees = cache(_unlowered_callees)
        self._found: dict[ir.Function, list[Reference]] = {}
        self._of_library: dict[ir.Function, list[Reference]] = {}

    def body(self, function: ir.Function) -> list[ir.Node]:
        module = function.module
        if module not in self._tests:
            self._tests[module] = SelfTests(module, self.references, spared=module.functions)
        body = self._tests[module].body(function)
        is_imported = function is module.top_level and module is not self.module
        return [each for each in body if not _is_main_guard(each, module)] if is_imported else body

    def is_test(self, used: Meaning) -> bool:
        return isinstance(used, ir.Function) and used.module is self.module and self._tests[self.module].holds(used)

    def references_in(self, function: ir.Function) -> list[Reference]:
        if function not in self._found:
            defaults = (param.default for param in function.params if param.default)
            nodes = [*function.decorators, *defaults, *self.body(function)]
            self._found[function] = list(self.references.within(nodes, function))
        return self._found[function]

    def library_references(self, function: ir.Function) -> list[Reference]:
        if function not in self._of_library:
            found = self.references_in(function)
            self._of_library[function] = [each for each in found if Outside in map(type, each.meanings)]
        return self._of_library[function]

    def summary(self, function: ir.Function) -> Summary:
        """That which covers the function's calls."""
        while function.outer and not function.name and function not in function.module.initialisers:
            function = function.outer
        return self.store.summary(function)


class Reach:
    """A method runs if its class is used and its name is called on anything.

    A generous reach also holds what may run: functions that are only stored, and methods that a library could call.
    """

    def __init__(self, code: GradedCode, roots: Iterable[Meaning], is_generous: bool) -> None:
        self._code, self._store, self._is_generous = code, code.store, is_generous
        self.functions: list[ir.Function] = []
        self.classes: list[ir.Class] = []
        self._names: set[str] = set()
        self._seen: set[Meaning] = set()
        self._pending = list(roots)
        while self._pending:
            while self._pending:
                self._visit(self._pending.pop())
            self._pending = [each for each in self._methods() if each not in self._seen and not code.is_test(each)]

    def __contains__(self, function: ir.Function) -> bool:
        return function in self._seen

    def _visit(self, used: Meaning) -> None:
        if used in self._seen or self._code.is_test(used):
            return
        self._seen.add(used)
        if isinstance(used, ir.Module):
            self._pending += [used.top_level, *(each for each in used.initialisers if each.is_static or not each.owner)]
            self._pending += filter(None, (self._imported(used, name) for name in used.imports))
            self._pending += [each for each in used.functions if self._is_generous and self._may_be_registered(each)]
        elif isinstance(used, ir.Class):
            self.classes.append(used)
            self._pending += [*self._store.lineage(used), *self._store.methods(used, ir.CONSTRUCTOR)]
            self._pending += [each for each in used.module.initialisers if each.owner is used]
        elif isinstance(used, ir.Function):
            self.functions.append(used)
            self._follow(used)
        if isinstance(used, ir.Class | ir.Function) and used.module is not self._code.module:
            self._pending.append(used.module)

    def _imported(self, module: ir.Module, name: str) -> ir.Module | None:
        """Importing runs a script's top level, whether or not the name is used."""
        found = self._store.lookup(module, name) if not library_for(module.language).entry_point else None
        match found:
            case ir.Class(module=home) | [ir.Function(module=home), *_] | (ir.Module() as home):
                return home
            case ir.Variable(assignments=[(_, holder), *_]):
                return holder.module
        return None

    def _follow(self, function: ir.Function) -> None:
        body = self._code.body(function)
        dead = set() if self._is_generous else set(ir.walk(_never_run(body, function)))
        callees = self._code.summary(function).callees
        if not self._seen.issuperset(callees.values()):
            self._pending += [callees[node] for node in ir.walk(body) if node in callees and node not in dead]
        for reference in self._code.references_in(function):
            if reference.node not in dead:
                self._pending += self._started_by(reference, callees.get(reference.node))
                self._names.update(_method_names(reference))
        if function is not function.module.top_level:
            self._pending += [each for each in function.module.initialisers if each.outer is function]
        if function.owner and not function.is_static and function.module is not self._code.module:
            self._pending.append(function.owner)

    def _started_by(self, reference: Reference, resolved: ir.Function | None) -> Iterator[Meaning]:
        node, usage, meanings = reference
        functions = [each for each in meanings if isinstance(each, ir.Function)]
        if len(functions) > 1 and isinstance(node, ir.Call):
            functions = _overloads(functions, node, None if self._is_generous else resolved)
        is_run = usage in (Usage.CALLED, Usage.PASSED)
        for each in functions:
            if is_run or each.is_property or not each.name or (self._is_generous and not isinstance(node, ir.Lambda)):
                yield each
        yield from (each for each in meanings if isinstance(each, ir.Class | ir.Module))

    def _methods(self) -> Iterator[ir.Function]:
        modules = dict.fromkeys(each.module for each in self.functions) if self._is_generous else ()
        for owner in dict.fromkeys([*self.classes, *(each for module in modules for each in module.classes)]):
            for name in owner.methods:
                if name in self._names or (owner in self._seen and self._is_called_unnamed(owner, name)):
                    yield from self._store.methods(owner, name)

    def _is_called_unnamed(self, owner: ir.Class, name: str) -> bool:
        library = library_for(owner.module.language)
        if name in library.names.invokes or name in map(library.operators.get, _LIKELY_RUN) or name.endswith("()"):
            return True
        is_special = library.exact.hooks.fullmatch(name) is not None or name in library.names.universal
        has_foreign_base = len(self._store.lineage(owner)) <= len(owner.bases)
        return self._is_generous and (is_special or has_foreign_base)

    def _may_be_registered(self, function: ir.Function) -> bool:
        library = library_for(function.module.language)
        names = (last_name(called(each)) or "" for each in function.decorators)
        return any(library.function(name, 1) is None for name in names)


def _unlowered_callees(module: ir.Module) -> dict[ir.Function, list[ir.Node]]:
    """The IR omits what no bound depends on, such as annotations and computed keys. A call can hide there."""
    functions, found = all_functions(module), defaultdict(list)
    ends = {node.end for each in functions for node in ir.walk(each.body) if isinstance(node, ir.Call | ir.New)}
    for start in Concrete(module).other_calls(ends):
        if written := _CALLEE.search(module.source, max(start - 200, 0), start):
            callee: ir.Node = ir.Opaque(start, start, [])
            for part in filter(written.group, (2, 3)):
                name, is_first = written[part].decode(), part == 2 and not written[1]
                span = written.start(2), written.end(part)
                callee = ir.Name(*span, name) if is_first else ir.Attr(*span, callee, name)
            holders = (each for each in functions if each.start <= start < each.end)
            found[min(holders, key=lambda each: each.end - each.start)].append(callee)
    return found


def _overloads(functions: list[ir.Function], call: ir.Call, resolved: ir.Function | None) -> list[ir.Function]:
    if resolved and resolved in functions:
        return [each for each in functions if each is resolved or each.name != resolved.name]
    return [each for each in functions if takes(each, len(arguments(call)))] or functions


def _method_names(reference: Reference) -> Iterator[str]:
    for each in reference.meanings:
        if isinstance(each, ir.Function) and each.owner and reference.usage in (Usage.CALLED, Usage.PASSED):
            if not each.is_static:
                yield each.name
        elif isinstance(each, Outside) and each.is_member and not each.owners:
            yield each.name


def _is_main_guard(statement: ir.Node, module: ir.Module) -> bool:
    guards = library_for(module.language).names.main_guards
    return isinstance(statement, ir.If) and not guards.isdisjoint(map(last_name, inside(statement.test)))


def _never_run(body: list[ir.Node], function: ir.Function) -> Iterator[ir.Node]:
    """What a constant switches off, what follows a `return`, and names that are only printed."""
    outputs = library_for(function.module.language).names.outputs
    yield from list(dropwhile(lambda each: not isinstance(each, ir.Return), body))[1:]
    for statement in statements_in(body):
        if isinstance(statement, ir.If) and isinstance(statement.test, ir.Const):
            yield from statement.otherwise if statement.test.value else statement.then
        elif isinstance(statement, ir.Call) and last_name(statement.callee) in outputs:
            yield from (each for each in statement.args if isinstance(each, ir.Name))
