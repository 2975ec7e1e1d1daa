"""Giving a value without a type the kind that the code's use of it points to, before it is taken to be a list."""

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value
from bigolens.cost.reasons import Doubt, Reason
from bigolens.facts.kinds import handle_of
from bigolens.facts.syntax import last_name
from bigolens.facts.usage import keys_of, kind_given
from bigolens.library import HASHED


def guess(run: Run, value: Value, node: ir.Node) -> None:
    if kind := run.overview.suggested_kinds.get(last_name(node) or ""):
        value.guess_kind(kind)


def guess_searched(run: Run, value: Value, node: ir.Node) -> None:
    """The cost of a search turns on the kind, so this also looks at the rest of the module."""
    guess(run, value, node)
    if value.kind is not None:
        return
    if run.overview.is_subscripted_by_keys(last_name(node)):
        value.guess_kind("map")
    elif (kind := _by_other_uses(run, handle_of(node)) or _by_arguments(run, value)) in HASHED:
        value.guess_kind(kind)
        run.estimate(Doubt(Reason.KIND_BY_USE, run.text(node)), space_too=False)


def is_keyed_row(run: Run, row: Value, test: ir.Op) -> bool:
    """Whether `key in table[name]` goes with `table[name][key]`. Rows share a kind, which another may have given."""
    key, subject = test.args
    if not isinstance(subject, ir.Index) or row.kind != "list" or row.declared or row.base.role is not Role.INPUT:
        return False

    def written(*nodes: ir.Node) -> list[str]:
        return [run.module.text(one.start, one.end) for one in nodes]

    subscripts = (one for one in run.overview.nodes if isinstance(one, ir.Index))
    return any(written(one.owner, one.index) == written(subject, key) for one in subscripts)


def is_some_object(run: Run, value: Value, node: ir.Node) -> bool:
    """Whether it is an instance of a class that is out of sight, and so no list."""
    is_shown = value.kind is None and (handle_of(node), "object") in _uses_around(run)
    is_from_object = (
        value.kind is None and value.path is not None and "(" in "".join((value.path.root, *value.path.steps))
    )
    return value.cls is None and (is_shown or value.kind == "foreign" or (is_from_object and isinstance(node, ir.Attr)))


def _uses_around(run: Run) -> set[tuple[str, str]]:
    outermost = run.frame.function
    while outermost.outer is not None:
        outermost = outermost.outer
    run.definitions.note_use(outermost)
    return run.definitions.overview(outermost).kinds_by_use


def _by_other_uses(run: Run, handle: str) -> str | None:
    if handle.startswith("."):
        return run.definitions.usage(run.module, handle).field_kinds.get(handle)
    kinds = {kind for used, kind in _uses_around(run) if used == handle}
    # A variable's own subscripts have been weighed already.
    return kinds.pop() if len(kinds) == 1 and (kinds != {"map"} or handle.endswith("[]")) else None


def _by_arguments(run: Run, value: Value) -> str | None:
    """What the module's calls give for the parameter that the value is."""
    if value.role is not Role.INPUT or value.path is None or value.path.steps:
        return None
    name, function = value.path.root, run.summary.function
    while name not in function.locals and function.outer is not None:
        function = function.outer
    position = next((at for at, param in enumerate(function.params) if param.name == name), None)
    if position is None:
        return None
    keys = keys_of(function, position)
    return kind_given(run.definitions.usage(function.module, *keys).argument_kinds, keys)
