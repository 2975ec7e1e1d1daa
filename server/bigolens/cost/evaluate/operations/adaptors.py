"""Other ways to write a library call: `items | views::take(3)`, `Math.max.apply(null, items)`."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Value, alias_of
from bigolens.cost.evaluate import arithmetic, names
from bigolens.facts import roles
from bigolens.facts.syntax import called, last_name
from bigolens.library import COLLECTIONS


def pipe_or_bits(run: Run, node: ir.Op) -> Value:
    """`|` hands its left side to an adaptor, if that side is a collection or the other is named as one."""
    source, stage = run.evaluate(node.args[0]), node.args[1]
    adaptor = called(stage)
    is_named = isinstance(adaptor, ir.Attr) and last_name(adaptor.owner) in run.library.names.adaptor_modules
    if not is_named and (source.kind not in COLLECTIONS or source.kind_is_guess):
        return arithmetic.binary(run, "|", source, run.evaluate(stage), node)
    args = [run.evaluate(one) for one in stage.args] if isinstance(stage, ir.Call) else []
    return run.call(run.evaluate(adaptor), CallSite(node, [source, *args]))


def forwarded(run: Run, function: Value, forwarder: str, site: CallSite) -> Value | None:
    """A library function or method that is called through `call` or `apply`, with its receiver first."""
    prototype, target = run.library.names.prototype, function.target
    if not (prototype and forwarder in roles.CALL_WITH_RECEIVER and site.args and isinstance(target, ir.External)):
        return None
    receiver, *args = site.args
    if forwarder in roles.CALL_WITH_LIST:
        args = [alias_of(items, measures.size(run, items)) for items in args]
    *owners, name = target.name.split(".")
    is_method = function.receiver is not None or prototype in owners
    if is_method and receiver.cls is None and run.library.method(name, receiver.kind, len(args)):
        subject = site.node.args[0] if isinstance(site.node, ir.Call) else None
        return run.call_method(receiver, name, site._replace(args=args), subject)
    if run.library.function(target.name, len(args)):
        return run.call(names.reference(run, target), site._replace(args=args))
    return None
