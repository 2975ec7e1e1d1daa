"""Writes that compute a table's cell from others: the common ground of dynamic programming and prefix sums."""

from itertools import combinations, product
from typing import NamedTuple

from bigolens.algorithms.callbacks import QUANTIFIERS
from bigolens.algorithms.detectors.graph_orders import frees_node
from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.file import File
from bigolens.algorithms.terms import (
    Term,
    add,
    callee_of,
    holder,
    indices,
    is_call,
    is_extreme,
    linear,
    mentions,
    mentions_any,
    offset,
    operands,
    parts,
    without_modulus,
)

_COMBINING = {"+", "*", "|", "or", "and", "either", "var", "const"}
_COPYING = ("swap", "arraycopy", "memcpy", "copy", "clone", "copyOf", "slice", "update")


class Recurrence(NamedTuple):
    store: Event
    earlier: list[Term]
    """The cells that it is computed from."""

    @property
    def table(self) -> Term:
        return _table(self.store.target)

    @property
    def accumulates(self) -> bool:
        """`sums[i] = sums[i - 1] + item`, in one or two dimensions."""
        value, cells = without_modulus(self.store.value), [each for each in self.earlier if _table(each) == self.table]
        if value[0] not in ("+", "^", "*") or not all(map(self._is_adjacent, cells)):
            return False
        addends = linear(value)[1] if value[0] == "+" else dict.fromkeys(value[1:], 1)
        signs = sorted(addends.get(cell, 0) for cell in cells)
        if signs != [1]:
            return signs == [-1, 1, 1] or (value[0] == "^" and len(cells) == 3)
        is_in_place = self.store.target in addends and (len(indices(self.store.target)) == 1 or self._has_corner())
        if is_in_place and len(indices(self.store.target)) == 1 and self._is_repeated():
            return False
        totals = [
            total
            for each in addends
            if each[0] == "var"
            for total in self.store.loops[0].values(each)
            if each in linear(total)[1]
        ]
        items = [cell for each in (*addends, *totals) for cell in _cells(each) if _table(cell) != self.table]
        is_counted = any(map(self._is_item, addends)) or self._counts(value, cells[0])
        return bool(items or is_in_place or is_counted) and not lets_go(value) and self._follows(cells[0], len(items))

    def _has_corner(self) -> bool:
        """Whether the cell that both neighbours hold is taken off again in a statement of its own."""
        return any(
            list(linear(each.change)[1].values()) == [-1] for each in self.store.loops[0].assigned[self.store.target]
        )

    def _is_item(self, term: Term) -> bool:
        """Whether an addend that is no cell still differs from item to item: a verdict, a call's result or input."""
        if term[0] != "var":
            return term[0] in ("either", "==", "<", "in") or (term[0] == "call" and not mentions(term, self.table))
        if values := self.store.loops[-1].values(term):
            return (
                len(values) > 1
                and not any(mentions(value, self.table) for value in values)
                and term not in self.store.loops[-1].one_way
            )
        function = self.store.origin
        return term[1] in function.locals and all(param.name != term[1] for param in function.params)

    def _counts(self, value: Term, last: Term) -> bool:
        """One more than the last where the item counts, and otherwise the same."""
        return offset(value, last) == 1 and set(self.store.loops[0].values(self.store.target)) == {value, last}

    def _is_repeated(self) -> bool:
        """Whether a row is summed in place over and over, as the rows of a table would be."""
        rounds = self.store.loops[0].outer
        return (
            rounds is not None and self.table not in rounds.assigned and len(rounds.loops) == 1 and not rounds.calls[1:]
        )

    def is_table_step(self, facts: Facts) -> bool:
        store, value = self.store, without_modulus(self.store.value)
        if not _combines(value) or self.accumulates or self._is_routine(value):
            return False
        # A search's distances are no table, but sums and maxima along a topological order are.
        is_weighed = is_extreme(value) or store.target in linear(value)[1]
        if any(_is_worklist(loop) and not (is_weighed and any(map(frees_node, loop.writes))) for loop in store.loops):
            return False
        if self._only_picks(value, facts):
            return False
        if any(swap.event.loop is store.loop for swap in facts.swaps):
            return False
        # A search keeps marks, and the lowest number that it has reached.
        if facts.recursions and (value[0] == "const" or (is_extreme(value) and all(map(holder, operands(value))))):
            return False
        is_rich = len(self.earlier) > 1 or any(map(is_extreme, parts(value)))
        if store.end:
            is_set = store.end == "keyed" or any(
                part[:3] == ("new", "set", self.table) for write in facts.writes for part in parts(write.value)
            )
            if is_set:
                # The sums that can be reached, each item with all the earlier ones.
                items = [cell for cell in _cells(value) if cell not in self.earlier]
                return value[0] == "+" and any(mentions_any(item, store.loops[-1].counters) for item in items)
            return any(map(_reduces, parts(value))) or (
                len(self.earlier) > 1 and (value[0] == "+" or is_extreme(value))
            )
        keys, counters = indices(store.target), [counter for loop in store.loops for counter in loop.counters]
        if any(callee_of(part) for key in keys for part in parts(key)):
            return False
        return is_rich or (self.table not in facts.params and any(mentions_any(key, counters) for key in keys))

    def _only_picks(self, value: Term, facts: Facts) -> bool:
        """Whether a row's cells only ever get the least or greatest of others, with nothing added."""
        values = [each.value for each in facts.stores if _table(each.target) == self.table and each.loop]
        is_plain = is_extreme(value) and all(each[0] == "at" for each in operands(value))
        return is_plain and len(indices(self.store.target)) == 1 and all(each[0] != "+" for each in values)

    def _distances(self, cell: Term) -> list[int | None]:
        return [offset(mine, its) for mine, its in zip(indices(self.store.target), indices(cell), strict=False)]

    def _follows(self, cell: Term, items: int) -> bool:
        """Whether the neighbour lies along a line, and has just been written in this pass."""
        steps = {counter: step for loop in self.store.loops for counter, step in loop.counters.items()}
        headings = [
            distance * sum(count * steps.get(each, 0) for each, count in linear(index)[1].items())
            for index, distance in zip(indices(self.store.target), self._distances(cell), strict=False)
            if distance
        ]
        is_line = len(headings) == 1 or (items == 1 and not self.store.is_conditional)
        return not headings or (is_line and headings[0] == 1)

    def _is_adjacent(self, cell: Term) -> bool:
        return _table(cell) == self.table and all(each in (-1, 0, 1) for each in self._distances(cell))

    def _is_routine(self, value: Term) -> bool:
        """Elimination, diffusion, joined text, a running minimum, a factorial or a hash: no subproblems combine."""
        addends = linear(value)[1]
        if value[0] == "+" and all(count < 0 for term, count in addends.items() if mentions_any(term, self.earlier)):
            return True
        if any(term[0] == "const" and isinstance(term[1], str) for term in addends):
            return True
        scaled = [linear(factor)[1] for term in addends if term[0] == "*" for factor in operands(term)]
        if any(
            len(factor) > 1 and factor.get(cell, 0) < 0
            for factor in scaled
            for cell in (*self.earlier, self.store.target)
        ):
            return True
        [last, *others] = self.earlier
        if any(_reduces(term) or (is_extreme(term) and last in term) for term in addends if value[0] == "+"):
            return False
        if others or not self._is_adjacent(last) or len(indices(self.store.target)) != 1:
            return False
        if is_extreme(value):
            return last in value and all(each[0] != "+" for each in operands(value))
        return bool(value[0] == "*" or (value[0] == "+" and addends.get(last) != 1) or lets_go(value))


def recurrences(facts: Facts, _: File) -> list[Recurrence]:
    written = [each for each in (*facts.stores, *facts.puts) if each.loop and each.end in ("", "back", "keyed")]
    stacks = [take.target for take in facts.takes if take.end != "inside"]
    computed = [
        each
        for each in written
        if (each.value[0] == "^" or _combines(without_modulus(each.value))) and _table(each.target) not in stacks
    ]
    return [Recurrence(store, earlier) for store in computed if (earlier := _earlier(store))]


def _combines(value: Term) -> bool:
    return value[0] in _COMBINING or is_extreme(value) or _reduces(value)


def _reduces(value: Term) -> bool:
    """Whether a value sums up, or picks from, a comprehension or a slice."""
    if is_call(value, *QUANTIFIERS):
        return True
    return is_call(value, "min", "max", "sum", "any", "all") and value[3:4] != () and value[3][0] in ("new", "slice")


def _cells(term: Term) -> list[Term]:
    """The whole subscripts in a term: `f[i][j]`, but not its row."""
    found = [part for part in parts(term) if part[0] in ("at", "end")]
    found += [part[3] for part in parts(term) if _reduces(part) and part[3][0] == "slice"]
    rows = [part[1] for part in found]
    return [part for part in found if part not in rows]


def _table(cell: Term) -> Term:
    while cell[0] in ("at", "end", "slice"):
        cell = cell[1]
    return cell


def _earlier(store: Event) -> list[Term]:
    """The other cells of a table that a write is computed from, directly or through a running best."""
    whole, table = store.loops[-1], _table(store.target)
    if store.value[0] == "const":
        # A table of truth values is filled under a test of its cells.
        sources = [
            atom
            for atom in store.guards
            if len(atom) == 2 and store.value[1] is True and (atom[0] == "true" or _steps_back(store, atom[1]))
        ]
    else:
        carried = [part for part in parts(store.value) if part[0] == "var" and part not in whole.steps]
        if any(each[0] == "new" for each in whole.values(store.value)):
            return []  # an entry that is made on demand
        sources = [
            store.value,
            *(each for part in carried for each in whole.values(part) if _combines(each) or each[0] == "at"),
        ]
    cells = dict.fromkeys(cell for source in sources for cell in _cells(source) if cell != store.target)
    is_copy = store.value[0] in ("var", "either") and not any(
        part[0] in ("+", "or", "and") or is_extreme(part) for source in sources for part in parts(source)
    )
    if not cells or is_copy:
        return []
    # Two rows that take turns are one table, and so are two tables that feed each other.
    rows = [table, *(each.target for each in (*whole.writes, *whole.puts) if _is_copy(each.value, table))]
    rows += [
        other
        for call in whole.calls
        if call.name in _COPYING and table in call.target
        for other in operands(call.target)
    ]
    fed = [
        _table(each.target)
        for each in whole.stores
        if (each.value[0] != "at" or offset(each.value[2], each.target[2])) and table in map(_table, _cells(each.value))
    ]
    return [
        cell
        for cell in cells
        if _table(cell) in rows or (_table(cell) in fed and indices(cell) != indices(store.target))
    ]


def _steps_back(store: Event, cell: Term) -> bool:
    """Whether a cell lies before the one written, as the position after a move in a game does."""
    if cell[:2] != store.target[:2] or store.end:
        return False
    constant, addends = linear(add(store.target[2], cell[2], -1))
    return store.target[2][0] == "var" and constant >= 0 and all(count > 0 for count in addends.values())


def lets_go(change: Term) -> bool:
    """Whether a total gives up one item of a sequence as it takes in another, as a window's does."""
    return any(
        first[0] == "at" and first[:2] == second[:2] and count * other < 0
        for (first, count), (second, other) in combinations(linear(change)[1].items(), 2)
    )


def _is_copy(value: Term, table: Term) -> bool:
    """Whether a value is the table, a copy of it, or another set with its items added."""
    wraps = value[0] in ("new", "list", "slice", "|") or is_call(value, *_COPYING)
    return value == table or (wraps and any(_is_copy(each, table) for each in operands(value)))


def _is_worklist(loop: Loop) -> bool:
    """Whether a loop runs until it has used up what it adds to."""
    tails = [
        store.target[2]
        for store in loop.stores
        if store.target[2] in loop.steps and store.target[2] not in loop.counters
    ]
    if not loop.counters and any(take.target == put.target for take, put in product(loop.takes, loop.puts)):
        return True
    grown = [each.target for each in (*loop.puts, *loop.takes)] + tails
    return (
        bool(loop.loops or loop.takes)
        and loop.over in (None, *grown)
        and any(mentions_any(atom, grown) for atom in loop.test)
    )
