"""How likely waste is to matter. The signs are in the code's structure; its names play no part."""

from collections.abc import Iterator
from enum import Enum

from bigolens import ir
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.summary import LoopRule, StepKind
from bigolens.facts import roles
from bigolens.facts.syntax import called, free_names, holds, inside, last_name, method_call, path_of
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
    AXES = "the items are the axes of an array", -28
    OCCURRENCES = "the loop goes round once for each occurrence of one value", -28
    ONE_OR_MANY = "the list is a parameter that may as well be one value", -28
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
    # The reader cannot see work that is inside a macro, nor change it where it is marked.
    highest = _LEAST_WARNED - 1 if found.macro else 100
    return max(1, min(highest, _NEUTRAL + found.waste.weight + weights))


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
    elif any(_splits_a_name(code, node) for code, node in made_of) or _cuts_a_name(site):
        yield Sign.PARTS_OF_A_NAME
    elif any(_lists_axes(code, node) for code, node in made_of):
        yield Sign.AXES
    elif _finds_each_occurrence(site):
        yield Sign.OCCURRENCES
    elif _may_be_one_value(site):
        yield Sign.ONE_OR_MANY
    if site.work.kind is StepKind.OPERATION and not site.operand.kind_is_certain:
        yield Sign.UNKNOWN_TYPE


def _climbs(site: Site) -> bool:
    """Whether each pass steps from an object to one that it holds, as from a scope to the one around it."""
    steps = (one for one in site.passes.body if isinstance(one, ir.Assign) and isinstance(one.target, ir.Name))
    tested = free_names(site.loop.node.test) if isinstance(site.loop.node, ir.Loop) and site.loop.node.test else set()
    return any(_follows_link(site, one) and path_of(one.target) in tested for one in steps)


def _follows_link(site: Site, step: ir.Assign) -> bool:
    if step.value is None or site.code.operation(step.value):
        return False
    link, walker = called(step.value), path_of(step.target)
    if isinstance(link, ir.Attr) and walker in free_names(link.owner):
        return True
    # Any call might give the next thing. A text that is built backwards shows that it gives the parent.
    return isinstance(step.value, ir.Call) and walker in map(path_of, step.value.args) and _prepends(site)


def _prepends(site: Site) -> bool:
    match site.home.statement_of(site.work.node) if site.is_own else None:
        case ir.Assign(target=target, op=None, value=ir.Op(op="+" | "format", args=[*_, last])):
            return path_of(last) == path_of(target) != ""
    return False


def _lists_axes(code: FunctionCode, node: ir.Node) -> bool:
    """`a.shape`, `range(a.ndim)` or `range(len(a.shape))`, but not `range(a.shape[0])`."""
    if isinstance(node, ir.Attr):
        return node.name in code.library.names.axes
    if not isinstance(node, ir.Call) or code.operation(node) not in ("range", "size", "zip"):
        return False
    # A range that starts at the number of axes may go anywhere.
    limits = node.args[:2][-1:] if code.operation(node) == "range" else node.args
    return any(_counts_axes(code, one) for one in limits)


def _counts_axes(code: FunctionCode, node: ir.Node) -> bool:
    definition = code.only_definition(node)
    value = definition.value if definition and definition.value and definition.end <= node.start else node
    match value:
        case ir.Op(op="+", args=terms):
            return any(_counts_axes(code, one) for one in terms)
        case ir.Op(op="-", args=[count, _]):
            return _counts_axes(code, count)
    return _lists_axes(code, value)


def _finds_each_occurrence(site: Site) -> bool:
    """As `while ((i = xs.indexOf(x)) >= 0)` does. One value is seldom in a list many times."""
    loop, call = site.loop.node, method_call(site.work.node)
    if not isinstance(loop, ir.Loop) or loop.test is None or call is None or site.work.rule != "index":
        return False
    return site.is_own and holds(loop.test, site.work.node) and not site.passes.varies(*call.args)


def _may_be_one_value(site: Site) -> bool:
    """Whether a test of a parameter's type picks between the work on it and a plain comparison with it."""
    code, given = site.home, site.collection
    if given is None or not code.parameter(given):
        return False
    for around in code.ancestors(site.work.node):
        match around:
            case ir.If(test=test) | ir.Op(op="?:", args=[test, *_]) if _tests_type(code, test, given):
                uses = (one for one in code.mentions(given, inside(around)) if not holds(test, one))
                if any(_is_equated(code, one) for one in uses):
                    return True
    return False


def _tests_type(code: FunctionCode, test: ir.Node, given: ir.Node) -> bool:
    users = map(code.parents.get, code.mentions(given, inside(test)))
    return any(
        (isinstance(one, ir.Op) and one.op == "type")
        or (isinstance(one, ir.Call) and last_name(one.callee) in roles.TYPE_TEST)
        for one in users
    )


def _is_equated(code: FunctionCode, use: ir.Node) -> bool:
    user = code.parents.get(use)
    is_equation = isinstance(user, ir.Op) and user.op in ("==", "!=")
    return is_equation and user is not None and not any(isinstance(side, ir.Const) for side in user.children())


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
    return _separates_a_name(code.text(call.args[0]))


def _cuts_a_name(site: Site) -> bool:
    """Whether each pass cuts a text at the next dot, slash or the like."""
    code = site.code
    if not site.is_own or site.is_across_calls or site.work.rule != "slice":
        return False
    ends = inside(site.work.node)
    ends += inside(*(one for end in ends if code.is_local(end) for one in code.definitions(end) if _is_in(site, one)))
    searches = (call for one in ends if (call := method_call(one)) and call.name in roles.FIND_IN_TEXT and call.args)
    sought = [code.text(call.args[0]) for call in searches if isinstance(call.args[0], ir.Const)]
    return bool(sought) and all(_separates_a_name(one) and not any(map(str.isalnum, one)) for one in sought)


def _is_in(site: Site, definition: ir.Assign | ir.ForEach) -> bool:
    return isinstance(definition, ir.Assign) and definition in site.passes.body


def _separates_a_name(written: str) -> bool:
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
