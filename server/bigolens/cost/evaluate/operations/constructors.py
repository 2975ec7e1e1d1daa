"""Library types that are called as constructors."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import ZERO
from bigolens.cost.domain import elements, measures, variables
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Value, alias_of
from bigolens.cost.evaluate import containers
from bigolens.cost.evaluate.operations import applying, copying
from bigolens.cost.evaluate.operations.applying import operate
from bigolens.library import COLLECTIONS, OPERATIONS

_CONVERSIONS = {"sorted_set": "sort_copy", "sorted_map": "sort_copy", "sorted_list": "sort_copy", "string": "to_text"}


def construct(run: Run, kind: str, type_name: str, args: list[Value], node: ir.Node) -> Value:
    if type_name in run.library.names.view_types and args:
        return copying.viewed(run, _viewed_items(run, args), ir.Type(type_name))
    subject = node.args[0] if isinstance(node, ir.Call | ir.New) and node.args else None
    made = _construct(run, kind, args, node, subject)
    return variables.apply_type(run, made, ir.Type(type_name), run.module) if type_name in run.library.times else made


def _viewed_items(run: Run, args: list[Value]) -> Value:
    """A collection, a pair of iterators, or a pointer and a length."""
    items, *rest = applying.with_ranges(run, args)
    return alias_of(items.pointee, measures.number(run, rest[0])) if rest else items


def _construct(run: Run, kind: str, args: list[Value], node: ir.Node, subject: ir.Node | None) -> Value:
    if kind not in COLLECTIONS:
        is_cast = kind in ("number", "character", "cursor") and args
        return operate(run, OPERATIONS["to_number"], args, node, subject) if is_cast else run.new(kind)
    if kind == "builder" and args and args[0].is_from_input and not run.library.implicit_this:
        # All of the input in a buffer is still the input.
        run.io.reads -= 1
        return run.new("reader")
    if kind == "tuple" and len(args) > 1:
        return elements.tuple_of(run, args)
    args = applying.with_ranges(run, args)
    if args and args[0].kind in ("number", "character") and kind in run.library.sized_by_constructor:
        return _of_length(run, kind, args, node)
    if (source := _source(run, args)) is None:
        return _empty(run, kind, args, node)
    conversion = "transform" if kind == "string" and source.kind in COLLECTIONS else _CONVERSIONS.get(kind, "copy")
    if conversion == "sort_copy" and source.kind == kind:
        conversion = "copy"
    return operate(run, OPERATIONS[conversion]._replace(result=kind), [source], node, subject)


def _source(run: Run, args: list[Value]) -> Value | None:
    """The collection to copy. Where types are written out, an argument without one is a capacity or comparator."""
    source = next((one for one in args if one.kind in COLLECTIONS or (one.kind is None and one.referent is None)), None)
    return None if source is not None and source.kind is None and run.library.implicit_this else source


def _of_length(run: Run, kind: str, args: list[Value], node: ir.Node) -> Value:
    value = containers.array(run, args[:1], node)
    value.kind = kind
    if len(args) > 1:
        containers.fill(run, value, args[1], node)
    return value


def _empty(run: Run, kind: str, args: list[Value], node: ir.Node) -> Value:
    value = run.new(kind, ZERO)
    has_default_factory = kind == "map" and args and args[0].referent is not None
    if has_default_factory:
        elements.include(elements.element(run, value), run.call(args[0], CallSite(node, [])))
    return value
