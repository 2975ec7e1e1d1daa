"""Lowering one edited function again, in place, where that gives just what lowering the whole file would."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from bigolens import ir
from bigolens.facts.syntax import is_own_field
from bigolens.languages.grammars import Parsed, Syntax, common_prefix
from bigolens.languages.lowering import Lowering
from bigolens.languages.offsets import Spanned, spanned_in, spanned_in_module, variables_of
from bigolens.languages.variables import Variables, Write


class _Trial(NamedTuple):
    """A function lowered into a scratch module."""

    function: ir.Function
    writes: list[Write]
    comments: list[ir.Comment]
    effects: object
    """All that it shows to the rest of the module, in a form that compares by value."""


class Patcher:
    def __init__(self, lowering: Lowering) -> None:
        self._kind, self._module, self._parsed = type(lowering), lowering.module, lowering.parsed
        self._origins = lowering.origins
        self._spanned: set[Spanned] = set()

    def patch(self, source: bytes, parse: Callable[[Parsed], Parsed]) -> ir.Function | None:
        module, old = self._module, self._parsed
        first_change = common_prefix(module.source, source)
        function = max((it for it in self._origins if it.start < first_change), key=lambda it: it.start, default=None)
        if function is None or any(function.encloses(it.outer) for it in module.initialisers):
            return None
        if not source.endswith(module.source[function.end :].lstrip()):
            return None
        new = parse(old)
        old_node, new_node = self._node_of(function, old), self._node_of(function, new)
        if not (old_node and new_node) or _surroundings(old, old_node) != _surroundings(new, new_node):
            return None
        if first_change < _heading_end(old_node) or old_node.end_byte != function.end:
            return None
        before, after = self._try(function, old, old_node), self._try(function, new, new_node)
        if before is None or after is None or before.effects != after.effects:
            return None
        self._move_offsets(function, _heading_end(old_node), new_node.end_byte, len(source) - len(module.source))
        self._adopt(function, after)
        module.source, self._parsed = source, new
        module.top_level.end, module.top_level.has_syntax_error = len(source), bool(new.errors)
        return function

    def _node_of(self, function: ir.Function, parsed: Parsed) -> Syntax:
        node = parsed.root.descendant_for_byte_range(function.start, function.start + 1)
        while node and node.kind_id != self._origins[function][0]:
            node = node.parent
        return node if node and node.child_by_field_name("body") else None

    def _try(self, function: ir.Function, parsed: Parsed, node: Syntax) -> _Trial | None:
        own_name = node.child_by_field_name("name")
        scratch = ir.Module(self._module.path, self._module.language, parsed.source)
        lowering = self._kind(scratch, parsed)
        lowering.known = self._origins[function][1]
        if own_name and lowering.text(own_name) != function.name:
            return None
        copy = replace(function, params=[], body=[], locals=set(), managers=[], is_generator=False, module=scratch)
        copy.has_syntax_error = parsed.has_error_in(node)
        lowering.fill(copy, node)
        lowering.settle_names(self._module)
        if scratch.classes or scratch.initialisers or any(variable.assignments for variable in variables_of(scratch)):
            return None
        if not scratch.imports.items() <= self._module.imports.items():  # Another import may have taken the name.
            return None
        free = set(lowering.scopes.free)
        writes = [write for write in lowering.writes if not isinstance(write.target, ir.Name) or write.target in free]
        temporaries = {name.rstrip("'") for name in self._module.top_level.locals}
        effects = (
            [_described(write, scratch) for write in writes if self._may_reach_a_variable(write)],
            temporaries.intersection([*(name.id for name in free), *lowering.scopes.never_local]),
            (scratch.imports, scratch.wildcard_imports, scratch.type_qualifiers, list(scratch.definitions)),
            (lowering.known, scratch.type_bounds),
            (scratch.declared_only, copy.is_abstract, [param.name for param in copy.params]),
        )
        return _Trial(copy, writes, sorted([*scratch.comments, *lowering.comments(node)]), effects)

    def _may_reach_a_variable(self, write: Write) -> bool:
        target = write.target
        if is_own_field(target):
            return True
        name = target.name if isinstance(target, ir.Attr) else target.id if isinstance(target, ir.Name) else ""
        is_field = any(name in owner.fields for owner in self._module.classes)
        return is_field or (isinstance(target, ir.Name) and isinstance(self._module.definitions.get(name), ir.Variable))

    def _move_offsets(self, function: ir.Function, heading_end: int, new_end: int, growth: int) -> None:
        module, old_end = self._module, function.end
        self._spanned = self._spanned or spanned_in_module(module)
        self._spanned -= _contents(function)
        for item in self._spanned:
            if item.end >= old_end:
                item.end = item.end + growth if item.end > old_end or item.start >= old_end else new_end
                if item.start >= old_end:
                    item.start += growth
                    if isinstance(item, ir.Function):
                        item.name_start += growth
                        item.name_end += growth
        module.comments = [comment for comment in module.comments if comment.end <= heading_end] + [
            ir.Comment(start + growth, end + growth) for start, end in module.comments if start >= old_end
        ]

    def _adopt(self, function: ir.Function, trial: _Trial) -> None:
        module, copy = self._module, trial.function
        functions = [other for other in module.functions if not function.encloses(other.outer)]
        writes = [write._replace(function=function) if write.function is copy else write for write in trial.writes]
        rewritten: dict[ir.Variable | None, list[tuple[ir.Node, ir.Function]]] = {}
        variables = Variables(module, self._kind.bare_fields)
        for write in reversed(writes):
            if write.value:
                rewritten.setdefault(variables.written(write), []).append((write.value, write.function))
        for variable, fresh in rewritten.items():
            if variable:
                variable.assignments = [
                    fresh.pop() if fresh and function.encloses(entry[1]) else entry for entry in variable.assignments
                ]
        function.body, function.locals, function.managers = copy.body, copy.locals, copy.managers
        function.is_generator, function.has_syntax_error = copy.is_generator, copy.has_syntax_error
        for nested in spanned_in(function.body):
            if isinstance(nested, ir.Function):
                nested.module, nested.outer = module, function if nested.outer is copy else nested.outer
                functions += [nested] if nested.name else []
        self._spanned |= _contents(function)
        module.functions = sorted(functions, key=lambda it: it.start)
        module.comments = sorted({*module.comments, *trial.comments})


def _contents(function: ir.Function) -> set[Spanned]:
    assignments = (entry for variable in variables_of(function.module) for entry in variable.assignments)
    return spanned_in([*function.body, *(value for value, holder in assignments if function.encloses(holder))])


def _described(write: Write, module: ir.Module) -> object:
    return module.text(write.target.start, write.target.end), write.value is None, write.type


def _heading_end(function: Syntax) -> int:
    before = function.child_by_field_name("body").prev_sibling
    while before.is_extra and before.prev_sibling:
        before = before.prev_sibling
    return int(before.end_byte)


def _surroundings(parsed: Parsed, node: Syntax) -> object:
    """All that the parser saw and made around a function's body. Blank lines after it do not count."""
    source, heading_end, end = parsed.source, _heading_end(node), node.end_byte
    body = node.child_by_field_name("body")
    following = source[end:].lstrip()
    indent = source[end : len(source) - len(following)].rpartition(b"\n")[1:] if following else None
    errors = [
        (start, stop) if start < heading_end else (start - len(source), stop - len(source))
        for start, stop in parsed.errors
        if not (body.start_byte <= start and stop <= end)
    ]
    ancestors = []
    while node:
        ancestors.append((node.kind_id, node.start_byte if node.parent else 0, node.child_count))
        node = node.parent
    return parsed.grammar, source[:heading_end], indent, following, errors, ancestors[1:]
