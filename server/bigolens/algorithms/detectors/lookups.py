"""Look-ups in built-in maps and sets."""

from bigolens import ir
from bigolens.algorithms.events import terms
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import is_call, is_new, mentions, mentions_any, root
from bigolens.algorithms.events.sizes import is_small_class
from bigolens.algorithms.events.terms import EMPTY, ONE, ZERO, Call, Equal, In, Item, Less, New, NotIn, Term, Var
from bigolens.algorithms.events.trace import End, Event, Trace
from bigolens.facts import roles


def hash_lookup(trace: Trace, _: File) -> bool:
    """`for x in a: if x in seen`, on a map or set that the code builds; `len(set(a))`; or `Counter(a)`."""
    return (
        bool(_repeated(trace))
        or any(_updates_field(use, trace) for use in trace.own(trace.lookups))
        or any(call.name in roles.COUNTER and call.arguments for call in trace.calls)
        or _counts_distinct(trace)
    )


def is_more_than_marks(trace: Trace) -> bool:
    """Whether a look-up serves something else than a traversal's marks and edges or a table of results."""
    for use in _repeated(trace):
        changes = [
            each
            for each in (*trace.stores, *trace.puts)
            if mentions(each.target, use.target) and (trace.recursions or each.outermost is use.outermost)
        ]
        is_tally = any(type(each.target) is Item and each.change == ONE for each in changes)
        if (is_tally and not trace.takes) or (not changes and _is_only_asked(use, trace)):
            return True
    return False


def _is_only_asked(use: Event, trace: Trace) -> bool:
    """Whether a container is tested for a key, but neither gone through nor emptied."""
    container, key = use.target, use.value
    is_asked = In(key, container) in trace.tested or NotIn(key, container) in trace.tested
    is_walked = any(loop.over and root(loop.over) == container for loop in trace.loops)
    return is_asked and not is_walked and not any(take.target == container for take in trace.takes)


def _repeated(trace: Trace) -> list[Event]:
    """The look-ups, in a container that is built here, whose key changes from round to round."""
    return [
        use
        for use in trace.lookups
        if trace.function.encloses(use.origin) or len(use.origin.body) == 1
        if any(loop.varies(use.value) for loop in use.loops)
        or (trace.recursions and mentions_any(use.value, trace.params))
        if _is_built_here(use.target, trace)
    ]


def _is_built_here(container: Term, trace: Trace) -> bool:
    """Settings and registries that are handed in are looked into by all code, which is no algorithm."""
    if type(container) is not Var:
        return type(container) in (Call, New) or _is_working_field(container, trace)
    outer = trace.function.outer
    is_captured = outer is not None and container.name in outer.locals - {param.name for param in outer.params}
    return container not in trace.params and (container in trace.assigned or is_captured)


def _is_working_field(container: Term, trace: Trace) -> bool:
    """A field of a small class, which makes the container itself."""
    owner, field = trace.function.owner, trace.own_field(container)
    if not owner or not field:
        return False
    is_made = all(isinstance(value, ir.New | ir.Literal | ir.Call | ir.Build) for value, _ in field.assignments)
    return is_made and is_small_class(owner) and not owner.bases


def _updates_field(use: Event, trace: Trace) -> bool:
    """A method reads what a key holds, and changes that or another entry. Making an object on demand is routine."""
    if not _is_working_field(use.target, trace) or not mentions_any(use.value, trace.params):
        return False
    changes = (*(store for store in trace.stores if not _is_made(store.value, trace)), *trace.puts, *trace.takes)
    return any(mentions(each.target, use.target) for each in changes)


def _is_made(value: Term, trace: Trace) -> bool:
    return any(type(each) in (New, Call) or each == EMPTY for each in trace.with_values(value))


def _counts_distinct(trace: Trace) -> bool:
    """Whether the size of a set of items is used for more than to see if it is empty."""
    sets = [put.target for put in trace.puts if put.end is End.KEYED and put.loop and _is_built_here(put.target, trace)]
    counts = {
        terms.Length(each) for each in trace.measured if each in sets or any(map(_is_set, trace.with_values(each)))
    }
    if not counts:
        return False
    relations = [atom for atom in trace.tested if isinstance(atom, terms.Relation)]
    values = [each.value for each in (*trace.writes, *trace.results, *trace.puts)]
    return any(mentions_any(term, counts) and not _is_against_zero(term) for term in (*relations, *values))


def _is_against_zero(term: Term) -> bool:
    return type(term) in (Less, Equal, terms.Unequal) and ZERO in term.operands


def _is_set(term: Term) -> bool:
    """Whether it makes a set of given items, or is a set comprehension."""
    is_made = is_call(term, roles.NEW_SET) or is_new(term, roles.SET_TYPES)
    return (is_made and bool(term.operands)) or term == New("set")
