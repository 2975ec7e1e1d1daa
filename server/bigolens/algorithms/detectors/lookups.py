"""Look-ups in built-in maps and sets."""

from bigolens import ir
from bigolens.algorithms.facts import Event, Facts
from bigolens.algorithms.file import File
from bigolens.algorithms.scope import is_small_class
from bigolens.algorithms.terms import ONE, THIS, ZERO, Term, is_call, mentions, mentions_any, root

_SETS = {"set", "Set", "HashSet", "unordered_set"}


def hash_lookup(facts: Facts, _: File) -> bool:
    """A map or set that the code builds is asked about a different key each time, or counts distinct items."""
    return (
        bool(_repeated(facts))
        or any(_updates_field(use, facts) for use in facts.own(facts.lookups))
        or any(call.name == "Counter" and call.arguments for call in facts.calls)
        or _counts_distinct(facts)
    )


def is_more_than_marks(facts: Facts) -> bool:
    """Whether a look-up serves something else than a traversal's marks and edges or a table of results."""
    for use in _repeated(facts):
        changes = [
            each
            for each in (*facts.stores, *facts.puts)
            if mentions(each.target, use.target) and (facts.recursions or each.loops[-1:] == use.loops[-1:])
        ]
        is_tally = any(each.target[0] == "at" and each.change == ONE for each in changes)
        is_asked = any(
            test.target in (("in", use.value, use.target), ("out", use.value, use.target)) for test in facts.tests
        )
        is_walked = any(loop.over and root(loop.over) == use.target for loop in facts.loops)
        is_emptied = any(take.target == use.target for take in facts.takes)
        if (is_asked and not (changes or is_walked or is_emptied)) or (is_tally and not facts.takes):
            return True
    return False


def _repeated(facts: Facts) -> list[Event]:
    """The look-ups, in a container that is built here, whose key changes from round to round."""
    return [
        use
        for use in facts.lookups
        if facts.function.encloses(use.origin) or len(use.origin.body) == 1
        if any(loop.varies(use.value) for loop in use.loops)
        or (facts.recursions and mentions_any(use.value, facts.params))
        if _is_built_here(use.target, facts)
    ]


def _is_built_here(container: Term, facts: Facts) -> bool:
    """Settings and registries that are handed in are looked into by all code, which is no algorithm."""
    if container[0] != "var":
        return container[0] in ("call", "new") or _is_working_field(container, facts)
    outer = facts.function.outer
    is_captured = outer is not None and container[1] in outer.locals - {param.name for param in outer.params}
    return container not in facts.params and (container in facts.assigned or is_captured)


def _is_working_field(container: Term, facts: Facts) -> bool:
    """A field of a small class, which makes the container itself."""
    owner = facts.function.owner
    if not owner or container[:2] != ("field", THIS) or container[2] not in owner.fields:
        return False
    is_made = all(
        isinstance(value, ir.New | ir.Literal | ir.Call | ir.Build)
        for value, _ in owner.fields[container[2]].assignments
    )
    return is_made and is_small_class(owner) and not owner.bases


def _updates_field(use: Event, facts: Facts) -> bool:
    """A method reads what a key holds, and changes that or another entry. Making an object on demand is routine."""
    if not _is_working_field(use.target, facts) or not mentions_any(use.value, facts.params):
        return False
    changes = (*(store for store in facts.stores if not _is_made(store.value, facts)), *facts.puts, *facts.takes)
    return any(mentions(each.target, use.target) for each in changes)


def _is_made(value: Term, facts: Facts) -> bool:
    return any(each[0] in ("new", "call") or each == ("list",) for each in (value, *facts.values(value)))


def _counts_distinct(facts: Facts) -> bool:
    """Whether the size of a set of items is used for more than to see if it is empty."""
    sets = [put.target for put in facts.puts if put.end == "keyed" and put.loop and _is_built_here(put.target, facts)]
    counts = {
        ("len", each) for each in facts.measured if each in sets or any(map(_is_set, (each, *facts.values(each))))
    }
    if not counts:
        return False
    used = [test.target for test in facts.tests if len(test.target) == 3]
    used += [each.value for each in (*facts.writes, *facts.results, *facts.puts)]
    return any(mentions_any(term, counts) for term in used if not (term[0] in ("<", "==", "!=") and ZERO in term))


def _is_set(term: Term) -> bool:
    """Whether it makes a set of given items."""
    return (is_call(term, "set") and len(term) > 3) or (
        term[0] == "new" and term[1] in _SETS and (len(term) > 2 or term[1] == "set")
    )
