"""Finds the uses of a forbidden library name, and the routes that could hide one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from bigolens import ir
from bigolens.contracts.reach import GradedCode, Reach
from bigolens.facts.references import Outside, Reference, Usage
from bigolens.facts.syntax import arguments, takes
from bigolens.library import Library, Names, library_for

_TRIMMINGS = re.compile(r"^(?:std::|\.)|(?:[(<].*|\.\*)$")
"""What people write around a name: `.sort()`, `std::priority_queue<int>`, `heapq.*`."""
_QUALIFIED_NAME = re.compile(r"[\w$.:]+")


class Mention(NamedTuple):
    module: ir.Module
    start: int
    end: int
    is_certain: bool
    called: str
    """In backticks, as the code spells it."""


def mentions(forbidden: str, code: GradedCode, reach: Reach) -> Iterator[Mention]:
    """A name matches itself, its last parts (`sort`) and its members (`heapq`)."""
    wanted = _TRIMMINGS.sub("", forbidden).replace("::", ".").replace(".prototype.", ".")
    for function in reach.functions:
        for reference in (*code.library_references(function), *_unlisted(function, code)):
            if (is_certain := _judged(wanted, reference, function, code)) is not None:
                node, module = reference.node, function.module
                yield Mention(module, node.start, node.end, is_certain, _called(wanted, reference, module))
    whole = code.module.classes if code.module.top_level in reach else ()
    for heir in dict.fromkeys([*reach.classes, *whole]):
        library = library_for(heir.module.language)
        bases = (each for base in heir.bases for each in code.references.of_type(base._replace(args=()), heir.module))
        if any(isinstance(each, Outside) and _matches(wanted, each, library) for each in bases):
            yield Mention(heir.module, heir.start, heir.start, True, f"`{forbidden}`")


def _called(wanted: str, reference: Reference, module: ir.Module) -> str:
    """An alias is named with what it stands for."""
    outside = (each for each in reference.meanings if isinstance(each, Outside))
    meant = next(each.name for each in outside if _matches(wanted, each, library_for(module.language)) is not None)
    named = reference.node.callee if isinstance(reference.node, ir.Call) else reference.node
    written = module.text(named.start, named.end)
    if not (isinstance(named, ir.Name | ir.Attr) and _QUALIFIED_NAME.fullmatch(written)):
        return f"`{meant}`"
    return f"`{written}`" if written.endswith(meant.rpartition(".")[2]) else f"`{meant}` through `{written}`"


def dynamic_route(code: GradedCode, reach: Reach) -> tuple[ir.Module, ir.Node] | None:
    """The first use of `eval`, reflection or the like whose target is not written out."""
    for function in reach.functions:
        names = library_for(function.module.language).names
        for reference in code.library_references(function):
            if not any(isinstance(each, Outside) and _is_dynamic(each, names) for each in reference.meanings):
                continue
            is_written_out = reference.is_among(names.getters | names.importers) and len(reference.meanings) > 1
            if not is_written_out:
                return function.module, reference.node
    return None


def _is_dynamic(used: Outside, names: Names) -> bool:
    """A plain word after a dot, as in `pattern.exec`, is some object's own."""
    is_plain_member = used.is_member and used.name.isalpha() and used.name.islower()
    return used.is_among(names.dynamic) and not is_plain_member and not used.is_among(names.main_guards)


def _unlisted(function: ir.Function, code: GradedCode) -> Iterator[Reference]:
    """What the function names outside its IR: in calls that the lowering leaves out, and in its parameters' types."""
    for callee in code.unlowered_callees(function.module).get(function, ()):
        yield Reference(callee, Usage.NAMED, code.references.of(callee, function))
    for param in function.params if library_for(function.module.language).implicit_this else ():
        if param.type:
            meanings = code.references.of_type(param.type, function.module)
            yield Reference(ir.Node(param.start, param.end), Usage.NAMED, meanings)


def _judged(wanted: str, reference: Reference, function: ir.Function, code: GradedCode) -> bool | None:
    """True for a forbidden call, False for what may be one, and None for anything else."""
    node, usage, meanings = reference
    library = library_for(function.module.language)
    matches = {each: _matches(wanted, each, library) for each in meanings if isinstance(each, Outside)}
    found = [each for each, match in matches.items() if match is not None]
    if not found:
        return None
    summary = code.summary(function)
    operation, kind = summary.operations.get(node, (None, None))
    # Where a library call has a callee, that is its callback.
    if node in summary.callees and not operation and all(each.is_member for each in found):
        return None
    is_sure = any(matches.values())
    if not is_sure and kind and (wanted_kind := library.types.get(wanted.rpartition(".")[0])):
        if kind != wanted_kind:
            return None
        is_sure = True
    unowned = [each.name for each in found if each.is_member and not each.owners]
    if usage is not Usage.CALLED:
        return None if _names_field(unowned, function.module) else False
    return is_sure and not _may_be_own(reference, unowned, function, code)


def _names_field(names: list[str], module: ir.Module) -> bool:
    return any(name in owner.fields for name in names for owner in module.classes)


def _may_be_own(call: Reference, methods: list[str], caller: ir.Function, code: GradedCode) -> bool:
    """`methods` are called on a receiver of unknown type."""
    node = call.node
    if ir.Function in map(type, call.meanings):
        return True
    if not (isinstance(node, ir.Call) and isinstance(node.callee, ir.Attr)):
        return False
    receivers = code.references.values(node.callee.owner, caller)
    if any(
        isinstance(each, ir.Build | ir.Slice) or (type(each) is ir.Literal and each.kind == "list")
        for each in receivers
    ):
        return False
    namesakes = (each for each in caller.module.functions if each.name in methods and each is not caller)
    return any((each.owner or each.outer) and takes(each, len(arguments(node))) for each in namesakes)


@lru_cache(maxsize=4096)
def _matches(wanted: str, used: Outside, library: Library) -> bool | None:
    """False where that rests on an owner that is not known for sure."""
    if wanted == "sort":
        # A package may be called `sort`, and so may a method of a class that was not handed in.
        is_of_unknown_class = used.is_member and any(
            each.rpartition(".")[2] not in library.types for each in used.owners
        )
        return not is_of_unknown_class if used.name.rpartition(".")[2] in library.names.sorts else None
    if used.is_among((wanted,)):
        return True
    qualifier, _, last = wanted.rpartition(".")
    verdict = None
    for owner in used.owners:
        if Outside(f"{owner}.{used.name}").is_among((wanted,)):
            if not Outside(owner).is_among((wanted,)):
                return True
            if not verdict and not used.is_member:
                verdict = _is_from(owner, used.name, library)
        elif owner not in library.members and not used.is_member and used.name in library.members.get(wanted, ()):
            verdict = verdict or False  # A module of the user's may pass it on.
    return False if used.is_member and used.name == last and qualifier in library.types else verdict


def _is_from(module: str, name: str, library: Library) -> bool | None:
    """Whether a bare name comes from a module that is imported whole."""
    first = name.partition(".")[0]
    if module in library.members:
        return first in library.members[module] or None
    arities = range(4)
    if any(library.function(name, arity) for arity in arities) or any(
        first in each for each in library.members.values()
    ):
        return None
    return any(library.function(f"{module}.{name}", arity) for arity in arities)
