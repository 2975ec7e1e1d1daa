"""Following an edit to one function or comment in place, where that gives just what lowering the whole file would."""

from dataclasses import replace
from typing import NamedTuple

from bigolens import ir
from bigolens.edits import Edit
from bigolens.facts.syntax import is_own_field
from bigolens.languages import renaming
from bigolens.languages.comment_edits import remark_between
from bigolens.languages.differences import common_prefix, differing
from bigolens.languages.grammars import Parsed, Syntax
from bigolens.languages.lowering import Lowering, Origin
from bigolens.languages.offsets import move, spanned_in, variables_of
from bigolens.languages.reading import Reading
from bigolens.languages.shifting import Places
from bigolens.languages.variables import Variables, Write


class _Site(NamedTuple):
    """A function in one reading."""

    reading: Reading
    node: Syntax
    name: str
    name_end: int


class _Trial(NamedTuple):
    """A function lowered into a scratch module."""

    function: ir.Function
    writes: list[Write]
    comments: list[ir.Comment]
    ties: set[str]
    effects: object
    """All that it shows to the rest of the module, in a form that compares by value."""


class Patcher:
    def __init__(
        self,
        module: ir.Module,
        reading: Reading,
        lowering: Lowering,
        origins: dict[ir.Function, Origin],
        ties: set[str],
        places: Places,
    ) -> None:
        """`ties` are the names that a function cannot take or leave without a change elsewhere in the module."""
        self.reading = reading
        self._module, self._kind, self._announced = module, type(lowering), lowering.announced
        self._origins, self._ties, self._places = origins, ties, places

    def patch(self, new: Reading) -> Edit | None:
        """None, with nothing changed, if more must be lowered again."""
        module = self._module
        if edit := self._patch_function(new) or self._patch_comment(new):
            module.source, module.macro_uses, self.reading = new.written, new.expansion.uses(new.written), new
            module.top_level.end, module.top_level.has_syntax_error = len(new.written), bool(new.parsed.errors)
        return edit

    def _lowering(self, parsed: Parsed) -> Lowering:
        return self._kind(ir.Module(self._module.path, self._module.language, parsed.source), parsed)

    def _patch_comment(self, new: Reading) -> Edit | None:
        module, old = self._module, self.reading
        if (remark := remark_between(self._lowering(old.parsed), self._lowering(new.parsed))) is None:
            return None
        start, end = old.expansion.start(remark.start), old.expansion.start(remark.old_end)
        growth = len(new.written) - len(old.written)
        is_elsewhere = old.written[:start] != new.written[:start] or old.written[end:] != new.written[end + growth :]
        if is_elsewhere or growth != remark.new_end - remark.old_end:  # In the use of a macro.
            return None
        # A summary quotes the text of its nodes and functions.
        around = (item for item in self._places.outside if item.start < end and start < item.end)
        if not all(
            isinstance(item, ir.Class) or (item in module.initialisers and item.start < start) for item in around
        ):
            return None
        is_comment = ir.Comment(start, end) in module.comments
        self._places.shift(end, growth, with_ends_there=is_comment)
        moved = start - remark.start
        self._replace_comments(start, end, growth, [ir.Comment(a + moved, b + moved) for a, b in remark.comments])
        return Edit(module, is_local=True)

    def _patch_function(self, new: Reading) -> Edit | None:
        module, old = self._module, self.reading
        first_change = common_prefix(old.written, new.written)
        function = max((it for it in self._origins if _opening(it) <= first_change), key=_opening, default=None)
        if function is None or any(function.encloses(it.outer) for it in module.initialisers):
            return None
        if not new.written.endswith(old.written[function.end :].lstrip()) or not (sites := self._sites(function, new)):
            return None
        was, now = sites
        in_heading = first_change < old.expansion.end(_heading_end(was.node))
        if in_heading and not self._may_change_heading(function, now.name):
            return None
        before, after = self._try(function, was, in_heading), self._try(function, now, in_heading)
        if before is None or after is None or before.effects != after.effects:
            return None
        old_contents, growth = self._places.inside[function], len(new.written) - len(old.written)
        edit = Edit(module, {item for item in (function, *old_contents) if isinstance(item, ir.Function)})
        edit.is_local = not in_heading
        copy, expansion = after.function, new.expansion
        made = spanned_in([*copy.body, *(write.value for write in after.writes if write.value)])
        move(made | (spanned_in([replace(copy, body=[], decorators=[])]) if in_heading else set()), expansion)
        comments = [ir.Comment(expansion.start(first), expansion.end(last)) for first, last in after.comments]
        self._replace_comments(old.expansion.start(was.node.start_byte), function.end, growth, comments)
        self._move_end(function, expansion.end(now.node.end_byte), growth)
        if in_heading:
            function.params, function.returns = copy.params, copy.returns
        if now.name != function.name:
            edit.names = {function.name, now.name}
            edit.changed.update(filter(None, [function.owner]))
            function.start += growth * (function.name_start < function.start)
            function.name_end = function.name_start + len(now.name.encode())
            renaming.rename(function, now.name)
        self._adopt(function, after)
        return edit

    def _sites(self, function: ir.Function, new: Reading) -> tuple[_Site, _Site] | None:
        """The function before and after the edit, if the parser read all around it alike."""
        old, kind = self.reading, self._origins[function].kind
        start, name_start = map(old.expansion.expanded_at, (function.start, function.name_start))
        old_node = _definition_at(old.parsed, start, kind)
        if old_node is None or old.expansion.end(old_node.end_byte) != function.end:
            return None
        if any(end == function.end for _, end in self._module.macro_uses):
            return None
        first_change, old_end, _ = differing(old.parsed.source, new.parsed.source)
        is_named_outside = first_change <= start and name_start < start
        growth = len(new.parsed.source) - len(old.parsed.source)
        if (new_node := _definition_at(new.parsed, start + growth * is_named_outside, kind)) is None:
            return None
        kept, name = _heading_end(old_node), function.name
        if common_prefix(old.written, new.written) < old.expansion.end(kept):
            was, now = (each.parsed.root.descendant_for_byte_range(name_start, name_start + 1) for each in (old, new))
            if not (_is_same_token(was, now) and old.parsed.source[slice(*was.byte_range)] == name.encode()):
                return None
            if not new.written.startswith(old.written[: function.name_start]):
                return None
            if is_named_outside and (old_end > was.end_byte or now.end_byte != was.end_byte + growth):
                return None
            kept, name = name_start, new.parsed.source[slice(*now.byte_range)].decode(errors="replace")
            if not new.written.startswith(name.encode(), function.name_start):
                return None
        elif _heading_end(new_node) != kept:
            return None
        name_end = old.expansion.expanded_at(function.name_end)
        before = _Site(old, old_node, function.name, name_end)
        after = _Site(new, new_node, name, name_end + len(name.encode()) - len(function.name.encode()))
        return (before, after) if _surroundings(before, kept) == _surroundings(after, kept) else None

    def _may_change_heading(self, function: ir.Function, name: str) -> bool:
        if function.name in self._announced or (function.owner and function.owner.is_record):
            return False
        if name == function.name:
            return True
        names = {name, function.name}
        if not names.isdisjoint(self._ties) or name in self._announced or any(map(self._kind.is_special_name, names)):
            return False
        has_gap = any(function.name_end <= comment.start < function.start for comment in self._module.comments)
        return not has_gap and renaming.can_take(function, name, among_overloads=not self._announced)

    def _try(self, function: ir.Function, site: _Site, in_heading: bool) -> _Trial | None:
        node, lowering = site.node, self._lowering(site.reading.parsed)
        own_name, scratch = node.child_by_field_name("name"), lowering.module
        lowering.known = self._origins[function].known
        if own_name and lowering.text(own_name) != site.name:
            return None
        copy = replace(function, params=[], body=[], locals=set(), managers=[], is_generator=False, module=scratch)
        copy.name, copy.qualified_name = site.name, renaming.qualified_as(function, site.name)
        copy.start, copy.has_syntax_error = node.start_byte, lowering.parsed.has_error_in(node)
        copy.name_end = site.name_end
        lowering.fill(copy, node)
        ties = lowering.ties()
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
            (lowering.known, scratch.type_bounds, scratch.declared_only, copy.is_abstract),
            lowering.marks_in_heading(node) if in_heading else [param.name for param in copy.params],
        )
        ties.update(write.target.id for write in writes if isinstance(write.target, ir.Name))
        return _Trial(copy, writes, sorted([*scratch.comments, *lowering.comments(*node.byte_range)]), ties, effects)

    def _may_reach_a_variable(self, write: Write) -> bool:
        target = write.target
        if is_own_field(target):
            return True
        name = target.name if isinstance(target, ir.Attr) else target.id if isinstance(target, ir.Name) else ""
        is_field = any(name in owner.fields for owner in self._module.classes)
        return is_field or (isinstance(target, ir.Name) and isinstance(self._module.definitions.get(name), ir.Variable))

    def _move_end(self, function: ir.Function, new_end: int, growth: int) -> None:
        old_end = function.end
        ending_there = [item for item in self._places.outside if item.end == old_end and item.start < old_end]
        self._places.shift(old_end, growth, with_ends_there=False)
        for item in ending_there:
            item.end = new_end

    def _replace_comments(self, start: int, end: int, growth: int, inside: list[ir.Comment]) -> None:
        known = self._module.comments
        later = (ir.Comment(first + growth, last + growth) for first, last in known if first >= end)
        self._module.comments = [*(each for each in known if each.end <= start), *inside, *later]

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
        self._places.renew(function)
        for nested in self._places.inside[function]:
            if isinstance(nested, ir.Function) and nested.module is not module:
                nested.module, nested.outer = module, function if nested.outer is copy else nested.outer
                functions += [nested] if nested.name else []
        self._ties |= trial.ties
        module.functions = sorted(functions, key=lambda it: it.start)


def _opening(function: ir.Function) -> int:
    """A function may be the value that a name is given."""
    return min(function.start, function.name_start)


def _described(write: Write, module: ir.Module) -> object:
    target = write.target
    return module.text(target.start, target.end), is_own_field(target), write.value is None, write.type


def _definition_at(parsed: Parsed, start: int, kind: int) -> Syntax:
    node = parsed.root.descendant_for_byte_range(start, start + 1)
    while node and node.kind_id != kind:
        node = node.parent
    return node if node and node.child_by_field_name("body") else None


def _is_same_token(old: Syntax, new: Syntax) -> bool:
    is_alike = (old.kind_id, old.start_byte, old.parent.kind_id) == (new.kind_id, new.start_byte, new.parent.kind_id)
    return is_alike and not new.child_count


def _heading_end(function: Syntax) -> int:
    before = function.child_by_field_name("body").prev_sibling
    while before.is_extra and before.prev_sibling:
        before = before.prev_sibling
    return int(before.end_byte)


def _surroundings(site: _Site, kept: int) -> object:
    """All that the parser saw and made before `kept` and after the function. Blank lines after it do not count."""
    parsed, node = site.reading.parsed, site.node
    source, end, own_start = parsed.source, node.end_byte, max(site.name_end, node.start_byte)
    following = source[end:].lstrip()
    indent = source[end : len(source) - len(following)].rpartition(b"\n")[1:] if following else None
    errors = [
        (start, stop) if stop <= kept else (start - len(source) * (start >= end), stop - len(source))
        for start, stop in parsed.errors
        if not (own_start <= start and stop <= end)
    ]
    ancestors = []
    while node := node.parent:
        ancestors.append((node.kind_id, node.start_byte if node.parent else 0, node.child_count))
    return parsed.grammar, source[:kept], indent, following, errors, ancestors
