"""How likely waste is to matter. The signs are in the code's structure; its names play no part."""

from collections.abc import Iterator
from enum import Enum

from bigolens import ir
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summary import LoopRule, StepKind
from bigolens.facts.syntax import called, free_names, holds, inside, method_call, path_of
from bigolens.findings.code import FunctionCode
from bigolens.findings.found import Found, needed_work
from bigolens.findings.sites import Site
from bigolens.report import Severity

_NEUTRAL = 62
_LEAST_WARNED = 50
_SEPARATES_DATA = frozenset(" \t\n,")


class Sign(Enum):
    """Each with what it adds to the priority."""

    EXPONENTIAL = "the cost is exponential", 25
    SQUARE = "one size is multiplied by itself", 10
    TEST_CODE = "it is in a test", -40
    PARTS_OF_A_NAME = "the items come from splitting a text at a dot, a slash or the like", -28
    ARGUMENTS = "the items are the arguments of one call", -28
    QUALIFIED_NAME = "a text gains a part for each link of a chain", -28
    OTHERS_STATE = "another object or module does the work, on a collection of its own", -24
    FAR = "the work is two or more calls below the loop", -12
    PART_OF_AN_ITEM = "the work goes through a part of one item", -8
    UNCOUNTED = "nothing shows how often the loop runs", -8
    CONDITIONAL = "only some passes do the work", -5
    BESIDE_LIKE_WORK = "other work in the loop grows as fast", -5
    UNKNOWN_TYPE = "the collection's type is known only from its use", -4

    def __init__(self, meaning: str, weight: int) -> None:
        self.meaning = meaning
        self.weight = weight


def severity(priority: int) -> Severity:
    return "warning" if priority >= _LEAST_WARNED else "information"


def priority(found: Found, others: list[Found], is_test: bool) -> int:
    weights = sum(sign.weight for sign in _signs(found, others, is_test))
    return max(1, min(100, _NEUTRAL + found.waste.weight + weights))


def _signs(found: Found, others: list[Found], is_test: bool) -> Iterator[Sign]:
    if is_test:
        yield Sign.TEST_CODE
    if (found.waste.cost or found.site.charge.bound).growth.exponential:
        yield Sign.EXPONENTIAL
    elif found.site.loop is not found.site.work:
        yield from _of_the_sizes(found.site)
        yield from _of_the_way(found)
        if not found.site.is_across_calls and needed_work(found, others).growth >= found.site.charge.bound.growth:
            yield Sign.BESIDE_LIKE_WORK


def _of_the_sizes(site: Site) -> Iterator[Sign]:
    loop, work = site.loop, site.work
    if not site.is_across_calls and (loop.factor.sizes & work.factor.sizes or _fills_it(site)):
        yield Sign.SQUARE
    if site.operand.kind in ("string", "builder") and _climbs(site):
        yield Sign.QUALIFIED_NAME
    if loop.rule in (LoopRule.GUESS, LoopRule.ENDLESS):
        yield Sign.UNCOUNTED
    if all(ELEMENT in size.path for size in work.factor.sizes):
        yield Sign.PART_OF_AN_ITEM
    origins = [(site.home, site.collection)]
    origins += [(site.code, loop.subject)] if loop.rule == LoopRule.EACH else []
    made_of = [(code, node) for code, collection in origins for node in _origins(code, collection)]
    if any((param := code.parameter(node)) and param.variadic for code, node in made_of):
        yield Sign.ARGUMENTS
    elif any(_splits_a_name(code, node) for code, node in made_of):
        yield Sign.PARTS_OF_A_NAME
    if site.work.kind is StepKind.OPERATION and not site.operand.kind_is_certain:
        yield Sign.UNKNOWN_TYPE


def _climbs(site: Site) -> bool:
    """Whether each pass steps from an object to one that it holds, as from a scope to the one around it."""
    steps = (one for one in site.passes.body if isinstance(one, ir.Assign) and isinstance(one.target, ir.Name))
    tested = free_names(site.loop.node.test) if isinstance(site.loop.node, ir.Loop) and site.loop.node.test else set()
    return any(_follows_link(site.code, one) and path_of(one.target) in tested for one in steps)


def _follows_link(code: FunctionCode, step: ir.Assign) -> bool:
    link = called(step.value) if step.value is not None and not code.operation(step.value) else None
    return isinstance(link, ir.Attr) and path_of(step.target) in free_names(link.owner)


def _fills_it(site: Site) -> bool:
    """Whether the loop itself makes the collection as long as it is, or empties it."""
    collection = site.collection
    is_local = collection is not None and site.home.is_local(collection) and not site.home.parameter(collection)
    return site.is_changed and site.is_own and (is_local or site.work.rule in ("concat", "spread", "union"))


def _origins(code: FunctionCode, collection: ir.Node | None) -> list[ir.Node]:
    """The expressions that a collection is a copy, a view or a part of."""
    found = [] if collection is None else [collection]
    for node in found:
        definitions = code.definitions(node) if code.is_local(node) else []
        earlier = [one.value for one in definitions if isinstance(one, ir.Assign) and one.value is not None]
        is_split = code.operation(node).startswith("split")
        found += [one for one in (*earlier, node if is_split else _one_step_back(code, node)) if one not in found]
    return found


def _one_step_back(code: FunctionCode, node: ir.Node) -> ir.Node:
    if isinstance(node, ir.Slice):
        return node.owner
    if isinstance(node, ir.Literal | ir.Op) and (first := next(iter(node.children()), None)):
        return first
    source = code.source_of(node)
    return next((one for one in inside(node) if code.operation(one).startswith("split") and holds(one, source)), source)


def _splits_a_name(code: FunctionCode, node: ir.Node) -> bool:
    call = method_call(node)
    if call is None or not call.args or not code.operation(node).startswith("split"):
        return False
    written = code.text(call.args[0])
    return not (_SEPARATES_DATA & set(written) or any(escape in written for escape in ("\\n", "\\t", "\\s")))


def _of_the_way(found: Found) -> Iterator[Sign]:
    """From the loop to the work."""
    site = found.site
    calls = sum(step.kind is StepKind.CALL for step in site.charge.steps[site.depth :])
    if calls and not found.waste.is_own and not site.is_own:
        if not _is_given(site) and not (calls == 1 and _stays_at_home(site)):
            yield Sign.OTHERS_STATE
        if calls > 1:
            yield Sign.FAR
    if not site.is_across_calls and site.is_conditional:
        yield Sign.CONDITIONAL


def _is_given(site: Site) -> bool:
    """Whether the helper's work is on one of its arguments."""
    node = site.work.node
    limits = list(node.test.children()) if isinstance(node, ir.Loop) and node.test else []
    return any(map(site.home.parameter, [*_origins(site.home, site.collection or site.work.subject), *limits]))


def _stays_at_home(site: Site) -> bool:
    """Whether it calls a closure, or a method of the same class."""
    caller, helper = site.code.function, site.home.function
    return helper.outer is not None or (helper.owner is not None and helper.owner is caller.owner)
