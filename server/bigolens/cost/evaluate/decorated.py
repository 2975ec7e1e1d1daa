"""A call of a decorated function goes to the wrapper that its decorator made, once, before the run began."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.frames import Frame
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Cell, Referent, Undecorated, Value
from bigolens.cost.evaluate import hidden_calls
from bigolens.cost.summary import HELPER_WEIGHT
from bigolens.facts.decorators import wrapping_by
from bigolens.facts.syntax import called


def wrapper_of(
    run: Run, function: ir.Function, site: CallSite, this: Value | None, callee: Value | None
) -> Value | None:
    """The next wrapper on the way in that may cost something, as a closure over what it wraps."""
    passed = callee.undecorated.layers if callee and callee.undecorated else 0
    for layer, written in enumerate(run.definitions.decorators(function)[passed:], passed + 1):
        found = run.definitions.named_by(function.module, called(written))
        if not isinstance(found, list | ir.Class) or run.definitions.is_own_memoiser(function.module, written):
            continue
        wrapping = wrapping_by(found[-1], isinstance(written, ir.Call)) if isinstance(found, list) else None
        run.definitions.note_use(*(found if isinstance(found, list) else ()))
        if wrapping is not None and (wrapping.wrapper is None or not hidden_calls.may_cost(run, [wrapping.wrapper])):
            continue
        if wrapping is None or wrapping.wrapper is None or not _is_short(run, wrapping.wrapper):
            hidden_calls.doubt_if_large(run, called(site.node), site.args)
            continue
        inner = run.new("function")
        inner.referent = Referent([function], None, callee.closure if callee else None)
        inner.undecorated = Undecorated(layer, site.args, site.keywords, this)
        options = _options(run, wrapping.decorator.outer, written, function)
        frame = _made_before(run, wrapping.decorator, {wrapping.decorator.params[0].name: inner}, options)
        wrapper = run.new("function")
        wrapper.referent = Referent([wrapping.wrapper], None, frame)
        return wrapper
    return None


def memoised_by(run: Run, decorator: ir.Function, site: CallSite) -> Value | None:
    """`memoise((n) => ...)`, with a memoiser of the user's own, stands for the function that it is given."""
    if not site.args or site.args[0].function is None or not run.definitions.overview(decorator).keeps_results:
        return None
    wrapping = wrapping_by(decorator, has_arguments=False)
    if wrapping is None or wrapping.wrapper is None:
        return None
    site.args[0].is_memoised = True
    return site.args[0]


def _is_short(run: Run, wrapper: ir.Function) -> bool:
    summary = run.summaries.of(wrapper)
    return summary is not None and summary.time_basis != "unknown" and summary.weight <= HELPER_WEIGHT


def _options(run: Run, factory: ir.Function | None, written: ir.Node, function: ir.Function) -> Frame | None:
    """The frame of `retry(3)`, which made the decorator."""
    if factory is None or not isinstance(written, ir.Call):
        return None
    given = {param.name: param.default for param in factory.params if param.default}
    given |= {param.name: node for param, node in zip(factory.params, written.args, strict=False) if not param.variadic}
    given |= written.keywords or {}
    caller, run.frame = run.frame, _made_before(run, function.module.top_level, {}, None)
    values = {name: run.evaluate(node) for name, node in given.items() if isinstance(node, ir.Const | ir.Name)}
    run.frame = caller
    return _made_before(run, factory, values, None)


def _made_before(run: Run, function: ir.Function, known: dict[str, Value], outer: Frame | None) -> Frame:
    """A frame in which only some variables are known. The others are inputs."""
    frame = Frame(function, run.scope, 0, outer, None)
    frame.is_fragment = True
    for name, value in known.items():
        frame.cells[name] = Cell(name, 0)
        frame.cells[name].initial = value
    return frame


def forwarded(function: ir.Function, site: CallSite, original: Undecorated) -> tuple[CallSite, Value | None]:
    """The arguments and receiver of a wrapper's call inward. A spread hands on what the wrapper was given."""
    if isinstance(site.node, ir.Call) and any(isinstance(one, ir.Spread) for one in site.node.args):
        return CallSite(site.node.callee, list(original.args), original.keywords), original.receiver
    if takes_receiver(function, original.receiver) and site.args:
        return site._replace(args=site.args[1:]), site.args[0]
    return site, original.receiver


def takes_receiver(function: ir.Function, receiver: Value | None) -> bool:
    """A wrapper is given a method's receiver as its first argument."""
    return receiver is not None and function.owner is not None and function.outer is None and not function.is_static
