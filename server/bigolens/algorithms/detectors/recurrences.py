"""Writes that compute a table's cell from others: the common ground of dynamic programming and prefix sums."""

from typing import NamedTuple

from bigolens.algorithms.facts import Event, Facts, Loop
from bigolens.algorithms.terms import (
    Term,
    callee_of,
    holder,
    indices,
    is_extreme,
    linear,
    mentions_any,
    offset,
    operands,
    parts,
    without_modulus,
)

_COMBINING = {"+", "*", "|", "or", "and", "either", "var", "const"}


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
        is_in_place = self.store.target in addends and len(indices(self.store.target)) == 1
        items = [cell for each in addends for cell in _cells(each) if _table(cell) != self.table]
        return bool(items or is_in_place) and self._follows(cells[0])

    def is_table_step(self, facts: Facts) -> bool:
        store, value = self.store, without_modulus(self.store.value)
        if not _combines(value) or self.accumulates or self._is_routine(value) or any(map(_is_worklist, store.loops)):
            return False
        if any(swap.event.loop is store.loop for swap in facts.swaps):
            return False
        # A search keeps marks, and the lowest number that it has reached.
        if facts.recursions and (value[0] == "const" or (is_extreme(value) and all(map(holder, operands(value))))):
            return False
        is_rich = len(self.earlier) > 1 or any(map(is_extreme, parts(value)))
        if store.end:
            return len(self.earlier) > 1 and (value[0] == "+" or is_extreme(value))
        keys, counters = indices(store.target), [counter for loop in store.loops for counter in loop.counters]
        if any(callee_of(part) for key in keys for part in parts(key)):
            return False
        return is_rich or (self.table not in facts.params and any(mentions_any(key, counters) for key in keys))

    def _distances(self, cell: Term) -> list[int | None]:
        return [offset(mine, its) for mine, its in zip(indices(self.store.target), indices(cell), strict=False)]

    def _follows(self, cell: Term) -> bool:
        """Whether the neighbour lies along one axis, and has already been written in this pass."""
        steps = {counter: step for loop in self.store.loops for counter, step in loop.counters.items()}
        headings = [
            distance * sum(count * steps.get(each, 0) for each, count in linear(index)[1].items())
            for index, distance in zip(indices(self.store.target), self._distances(cell), strict=False)
            if distance
        ]
        return len(headings) <= 1 and all(heading >= 0 for heading in headings)

    def _is_adjacent(self, cell: Term) -> bool:
        return _table(cell) == self.table and all(each in (-1, 0, 1) for each in self._distances(cell))

    def _is_routine(self, value: Term) -> bool:
        """Elimination, joined text, a running minimum, a factorial or a rolling hash: no subproblems are combined."""
        addends = linear(value)[1]
        if value[0] == "+" and all(count < 0 for term, count in addends.items() if mentions_any(term, self.earlier)):
            return True
        if any(term[0] == "const" and isinstance(term[1], str) for term in addends):
            return True
        [last, *others] = self.earlier
        if others or not self._is_adjacent(last) or len(indices(self.store.target)) != 1:
            return False
        if is_extreme(value):
            return last in value and all(each[0] != "+" for each in operands(value))
        return bool(value[0] == "*" or (value[0] == "+" and addends.get(last) != 1))


def recurrences(facts: Facts) -> list[Recurrence]:
    written = [each for each in (*facts.stores, *facts.puts) if each.loop and each.end in ("", "back")]
    computed = [each for each in written if each.value[0] == "^" or _combines(without_modulus(each.value))]
    return [Recurrence(store, earlier) for store in computed if (earlier := _earlier(store))]


def _combines(value: Term) -> bool:
    return value[0] in _COMBINING or is_extreme(value)


def _cells(term: Term) -> list[Term]:
    """The whole subscripts in a term: `f[i][j]`, but not its row."""
    found = [part for part in parts(term) if part[0] in ("at", "end")]
    rows = [part[1] for part in found]
    return [part for part in found if part not in rows]


def _table(cell: Term) -> Term:
    while cell[0] in ("at", "end"):
        cell = cell[1]
    return cell


def _earlier(store: Event) -> list[Term]:
    """The other cells of a table that a write is computed from, directly or through a running best."""
    whole, table = store.loops[-1], _table(store.target)
    if store.value[0] == "const":
        # A table of truth values is filled under a test of its cells.
        sources = [atom for atom in store.guards if atom[0] == "true" and store.value[1] is True]
    else:
        carried = [part for part in parts(store.value) if part[0] == "var" and part not in whole.steps]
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
    rows = [table, *(write.target for write in whole.writes if write.value == table)]
    fed = [
        _table(each.target)
        for each in whole.stores
        if each.value[0] != "at" and table in map(_table, _cells(each.value))
    ]
    return [
        cell
        for cell in cells
        if _table(cell) in rows or (_table(cell) in fed and indices(cell) != indices(store.target))
    ]


def _is_worklist(loop: Loop) -> bool:
    """Whether a loop runs until it has used up what it adds to."""
    tails = [
        store.target[2]
        for store in loop.stores
        if store.target[2] in loop.steps and store.target[2] not in loop.counters
    ]
    grown = [each.target for each in (*loop.puts, *loop.takes)] + tails
    return bool(loop.loops) and loop.over in (None, *grown) and any(mentions_any(atom, grown) for atom in loop.test)
