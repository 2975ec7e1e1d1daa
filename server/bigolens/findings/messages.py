"""A finding in words: what is repeated, what that costs in sizes that the reader can see, and the remedy."""

from typing import NamedTuple

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Measure, Size, of
from bigolens.bounds.notation import ELEMENT, Naming, describe
from bigolens.cost.summary import Charge, Step, StepKind
from bigolens.facts import roles
from bigolens.facts.syntax import excerpt, free_names, inside, last_name, method_call, path_of
from bigolens.facts.writes import assigned_in
from bigolens.findings.code import FunctionCode
from bigolens.findings.found import Found
from bigolens.findings.rule import Waste
from bigolens.findings.sites import Site, is_own
from bigolens.languages.registry import LANGUAGES
from bigolens.report import Note
from bigolens.reporting import Reporter

_MOST_SIZES = 3


class Worded(NamedTuple):
    message: str
    related: list[Note]


def worded(found: Found) -> Worded | None:
    """None where nothing in the code says how often the work is repeated."""
    site, waste = found.site, found.waste
    if found.macro:
        # No part of an expansion has a text of its own to quote.
        title = found.rule.title
        return Worded(f"In the macro `{found.macro}`, {title[0].lower()}{title[1:]}. {waste.remedy}.", [])
    if site.loop is not site.work and not _is_simple(site.charge.bound):
        own = _in_own_sizes(site, waste)
        if own is not None and (restated := found.rule.detect(own)) is not None:
            site, waste = own, restated
        elif not _is_plain(site.charge.bound, most_degree=_MOST_SIZES):
            return None
    now = waste.cost or site.charge.bound
    naming = _naming(site, now)
    cost = naming.expression(now)
    after = "" if waste.after is None else f": that costs {naming.expression(waste.after)}"
    meanings = naming.variables(now, waste.after or now).items()
    legend = ", ".join(f"{letter} = `{meaning}`" for letter, meaning in meanings)
    over = f" over {naming.grouped(site.loop.factor)} calls" if site.is_across_calls else ""
    message = f"{waste.problem}, which costs {cost}{over} ({legend}). {waste.remedy}{after}."
    steps = site.charge.steps[site.depth + site.is_across_calls :]
    costly = [step for step in steps if step.factor.sizes and step.kind is not StepKind.CALL]
    costly = [] if waste.cost else costly
    elsewhere = [step for step in costly if not is_own(step, site.code.function) or step.node is not found.node]
    return Worded(message, [Reporter(site.code.module).note(step, naming) for step in elsewhere])


def _naming(site: Site, cost: Bound) -> Naming:
    """With the letters of the function's own bound, where that is short and has these sizes."""
    function, time = site.code.function, site.code.summary.time
    is_shared = cost.sizes <= time.sizes and len(time.sizes) <= _MOST_SIZES
    parameters = [param.name for param in function.params]
    return Naming([time] if is_shared else [], parameters, LANGUAGES[function.module.language].receiver)


def _is_simple(bound: Bound) -> bool:
    has_inner_size = any(ELEMENT in size.path for size in bound.sizes)
    return _is_plain(bound, most_degree=2 if has_inner_size or len(bound.terms) > 1 else _MOST_SIZES)


def _is_plain(bound: Bound, most_degree: int) -> bool:
    is_short = len(bound.sizes) <= _MOST_SIZES and len(bound.terms) < _MOST_SIZES and bound.growth.degree <= most_degree
    is_short &= all(power < _MOST_SIZES for term in bound.terms for _, power in term)
    return is_short and all(_is_named(size) for size in bound.sizes)


def _is_named(size: Size) -> bool:
    is_made_up = size.root.startswith(ir.UNNAMED) or any(part.endswith(")") for part in (size.root, *size.path))
    return size.measure is not Measure.GUESS and not is_made_up and bool(size.root)


def _in_own_sizes(site: Site, waste: Waste) -> Site | None:
    """The same site in two sizes that the loop and the work show, where the function's would be hard to read."""
    items = _items(site, waste)
    passes = _passes(site, items)
    if passes is None:
        return None
    items = passes if waste.grows else items
    each = items * items.log() if site.work.factor.growth.logs else items
    factors = [ONE] * site.depth + [passes]
    factors += [each if one.kind is StepKind.CALL else ONE for one in site.charge.steps[site.depth + 1 : -1]]
    steps = tuple(step.with_factor(factor) for step, factor in zip(site.charge.steps, [*factors, each], strict=True))
    return Site(site.code, Charge(passes * each, steps, site.charge.operand), site.depth, is_restated=True)


def _items(site: Site, waste: Waste) -> Bound:
    work = site.work
    if waste.grows:
        return of(Size(Measure.GUESS, f"len({waste.about.strip('`')})"))
    if isinstance(work.node, ir.Loop):
        return _count_of(work) or _labelled("size of {}", work, work.subject or work.node)
    return _length(site.home, work, site.collection or work.node)


def _length(code: FunctionCode, step: Step, collection: ir.Node) -> Bound:
    source = code.source_of(collection)
    if isinstance(source, ir.Call) and code.operation(source) == "range" and source.args:
        return _labelled("{}", step, max(source.args[:2], key=lambda limit: len(free_names(limit))))
    return _labelled("len({})", step, source)


def _passes(site: Site, items: Bound) -> Bound | None:
    loop = site.loop
    if loop.rule == "each" and loop.subject is not None:
        is_visible = is_own(loop, site.code.function)
        return _length(site.code, loop, loop.subject) if is_visible else _labelled("len({})", loop, loop.subject)
    # A loop that fills or drains the collection makes about a pass for each item.
    return items if site.is_changed and not site.is_recursion else _count_of(loop)


def _count_of(loop: Step) -> Bound | None:
    """What a loop with a condition, or a recursion, goes through."""
    if len(loop.factor.sizes) == 1 and _is_plain(loop.factor, most_degree=1):
        (size,) = loop.factor.sizes
        return of(Size(Measure.GUESS, describe(size, LANGUAGES[loop.function.module.language].receiver)))
    node = loop.node
    if isinstance(node, ir.Call):
        walked = _walked(node, loop.function)
        return None if walked is None else _labelled("size of {}", loop, walked)
    if not isinstance(node, ir.Loop):
        return None
    moving = assigned_in([node])
    match node.test:
        case ir.Op(op="<" | "<=" | "!=", args=[counter, limit]) if last_name(counter) in moving:
            if not isinstance(limit, ir.Const):
                call = method_call(limit)
                is_end = call is not None and call.name in roles.END
                return _labelled("len({})", loop, call.receiver) if call and is_end else _labelled("{}", loop, limit)
    if counters := [one.target for one in node.update if isinstance(one, ir.Assign) and one.op == "+"]:
        return _labelled("the last {}", loop, counters[0])
    sources = (call.receiver for one in inside(*filter(None, [node.test])) if (call := method_call(one)))
    source = next((one for one in sources if path_of(one)), None)
    return None if source is None else _labelled("size of {}", loop, source)


def _walked(call: ir.Call, function: ir.Function) -> ir.Node | None:
    """What a recursive call moves on to: another object, or the first argument that is not merely handed on."""
    method = method_call(call)
    if method is not None and path_of(method.receiver) != ir.THIS:
        return method.receiver
    pairs = zip(call.args, function.params, strict=False)
    return next((arg for arg, param in pairs if path_of(arg) != param.name and not isinstance(arg, ir.Const)), None)


def _labelled(form: str, step: Step, node: ir.Node) -> Bound:
    if form == "{}" and isinstance(node, ir.Name):
        return of(Size(Measure.NUMBER, node.id))
    return of(Size(Measure.GUESS, form.format(excerpt(step.function.module, node))))
