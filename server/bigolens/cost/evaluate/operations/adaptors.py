"""Other ways to write a library call: `items | views::take(3)`, `Math.max.apply(null, items)`."""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain import measures
from bigolens.cost.domain.run import CallSite, Run
from bigolens.cost.domain.values import Value, alias_of
from bigolens.cost.evaluate import names
from bigolens.facts import roles
from bigolens.facts.syntax import called, last_name


def pipe(run: Run, node: ir.Op) -> Value | None:
    """None where the `|` is not one that hands its left side to an adaptor."""
    source, stage = node.args
    adaptor = called(stage)
    if not isinstance(adaptor, ir.Attr) or last_name(adaptor.owner) not in run.library.names.adaptor_modules:
        return None
    args = [run.evaluate(one) for one in (source, *(stage.args if isinstance(stage, ir.Call) else ()))]
    return run.call(run.evaluate(adaptor), CallSite(node, args))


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
