"""Writes that compute a table's cell from others: the common ground of dynamic programming and prefix sums."""

from itertools import combinations, product
from typing import NamedTuple

from bigolens.algorithms.detectors.graph_orders import frees_node
from bigolens.algorithms.events.arithmetic import addends, constant_of, offset, subtract, without_modulus
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import (
    any_mentions,
    callee_of,
    holder,
    in_one_array,
    indices,
    is_call,
    is_extreme,
    is_item_of,
    is_new,
    mentions,
    mentions_any,
    parts,
)
from bigolens.algorithms.events.terms import (
    And,
    BitOr,
    Call,
    Const,
    Either,
    Equal,
    In,
    Item,
    Less,
    ListOf,
    New,
    Or,
    Product,
    Slice,
    Sum,
    Term,
    Top,
    Truth,
    Truthy,
    Var,
    Xor,
)
from bigolens.algorithms.events.trace import End, Event, Loop, Store, Trace
from bigolens.facts import roles

_COMBINING = {Sum, Product, BitOr, Or, And, Either, Var, Const}
_REDUCTIONS = roles.EXTREME | roles.SUM | roles.ANY_OR_ALL
_MOST_TESTS = 40
"""A loop with more cases is a parser or a driver, and not the filling of a table."""


class Recurrence(NamedTuple):
    store: Event
    """A store or a put in a loop."""
    value: Term
    """What is stored, without a modulus."""
    table: Term
    earlier: list[Term]
    """The cells that it is computed from."""

    @property
    def accumulates(self) -> bool:
        """`sums[i] = sums[i - 1] + item`, in one or two dimensions."""
        value, cells = self.value, [each for each in self.earlier if _table(each) == self.table]
        if type(value) not in (Sum, Xor, Product) or not all(map(self._is_adjacent, cells)):
            return False
        terms = addends(value) if type(value) is Sum else dict.fromkeys(value.operands, 1)
        signs = sorted(terms.get(cell, 0) for cell in cells)
        if signs == [1]:
            return self._extends_neighbour(cells[0], list(terms))
        # In two dimensions: above + left - corner.
        return signs == [-1, 1, 1] or (type(value) is Xor and len(cells) == 3)

    def _extends_neighbour(self, neighbour: Term, terms: list[Term]) -> bool:
        """Whether the cell just written is taken on, with one more item."""
        is_in_place = self.store.target in terms and (self._is_row or self._has_corner())
        if (is_in_place and self._is_row and self._is_repeated()) or gives_up_item(self.value):
            return False
        items = self._items_added(terms)
        adds_item = items or is_in_place or any(map(self._is_item, terms)) or self._counts(neighbour)
        return bool(adds_item) and self._follows(neighbour, len(items))

    def _items_added(self, terms: list[Term]) -> list[Term]:
        """The cells of other tables that are added, directly or through a running total."""
        loop = self.store.loops[0]
        totals = [total for each in terms if type(each) is Var for total in loop.values(each) if each in addends(total)]
        return [cell for each in (*terms, *totals) for cell in _cells(each) if _table(cell) != self.table]

    @property
    def _is_row(self) -> bool:
        return len(indices(self.store.target)) == 1

    def _has_corner(self) -> bool:
        """Whether the cell that both neighbours hold is taken off again in a statement of its own."""
        writes = self.store.loops[0].assigned.get(self.store.target, ())
        return any(list(addends(write.change).values()) == [-1] for write in writes)

    def _is_item(self, term: Term) -> bool:
        """Whether an addend that is no cell still differs from item to item: a verdict, a call's result or input."""
        if type(term) is not Var:
            return type(term) in (Either, Equal, Less, In) or (type(term) is Call and not mentions(term, self.table))
        outermost, function = self.store.loops[-1], self.store.origin
        if values := outermost.values(term):
            return len(values) > 1 and not any_mentions(values, self.table) and term not in outermost.one_way
        return term.name in function.locals and all(param.name != term.name for param in function.params)

    def _counts(self, last: Term) -> bool:
        """One more than the last where the item counts, and otherwise the same."""
        values = self.store.loops[0].values(self.store.target)
        return offset(self.value, last) == 1 and set(values) == {self.value, last}

    def _is_repeated(self) -> bool:
        """Whether a row is summed in place over and over, as the rows of a table would be."""
        rounds = self.store.loops[0].outer
        return bool(rounds and self.table not in rounds.assigned and len(rounds.loops) == 1 and len(rounds.calls) < 2)

    def _distances(self, cell: Term) -> list[int | None]:
        return [offset(mine, its) for mine, its in zip(indices(self.store.target), indices(cell), strict=False)]

    def _follows(self, cell: Term, items: int) -> bool:
        """Whether the neighbour lies along a line, and has just been written in this pass."""
        steps = {counter: step for loop in self.store.loops for counter, step in loop.counters.items()}
        headings = [
            distance * sum(count * steps.get(each, 0) for each, count in addends(index).items())
            for index, distance in zip(indices(self.store.target), self._distances(cell), strict=False)
            if distance
        ]
        is_line = len(headings) == 1 or (items == 1 and not self.store.is_conditional)
        return not headings or (is_line and headings[0] == 1)

    def _is_adjacent(self, cell: Term) -> bool:
        return _table(cell) == self.table and all(each in (-1, 0, 1) for each in self._distances(cell))

    def is_table_step(self, trace: Trace) -> bool:
        """`best[i] = max(best[i - 1], best[i - 2] + item)`: the answers to subproblems are combined."""
        if not _combines(self.value) or self.accumulates or self._is_routine():
            return False
        if self._is_search_note(trace) or self._only_picks(trace) or self._is_record() or self._is_simulated():
            return False
        if len(self.store.loops[-1].tests) > _MOST_TESTS:
            return False
        if any(swap.event.loop is self.store.loop for swap in trace.swaps):
            return False
        return self._appends_answer(trace) if self.store.end else self._stores_answer(trace)

    def _is_record(self) -> bool:
        """Whether the cells are a record's fields: named by text, or fixed places in the one row that is written."""
        target, keys = self.store.target, indices(self.store.target)
        if any(type(key) is Const and isinstance(key.value, str) and len(key.value) > 1 for key in keys):
            return True
        is_fixed = len(keys) > 1 and type(keys[-1]) is Const
        return is_fixed and all(holder(cell) == holder(target) for cell in self.earlier)

    def _is_simulated(self) -> bool:
        """Whether rounds go on until the values settle, or throw entries away. An answer, once known, stands."""
        store, rounds = self.store, self.store.loops[1:]
        if not rounds:
            return False
        ends = [way for way in rounds[-1].exits if way.loop in rounds and way.order > store.order]
        stops = [atom for way in ends for atom in way.guards[-1:] if type(atom) is Less]
        return any(is_call(part, roles.ABS) for atom in stops for part in parts(atom)) or any(
            ListOf in map(type, parts(each.value)) and each.target.owner == self.table and each.target != store.target
            for each in rounds[-1].stores
            if each.order > store.order and not each.excludes(store) and not _cells(each.value)
        )

    def _is_search_note(self, trace: Trace) -> bool:
        """A search's distances, marks and low links are no table, but sums and maxima along a topological order are."""
        value = self.value
        is_weighed = is_extreme(value) or self.store.target in addends(value)
        worklists = filter(_is_worklist, self.store.loops)
        if any(not (is_weighed and any(map(frees_node, loop.writes))) for loop in worklists):
            return True
        is_low_link = is_extreme(value) and all(map(holder, value.operands))
        return bool(trace.recursions) and (type(value) is Const or is_low_link)

    def _only_picks(self, trace: Trace) -> bool:
        """Whether a row's cells only ever get the least or greatest of others, with nothing added."""
        is_plain = is_extreme(self.value) and all(type(each) is Item for each in self.value.operands)
        stores = (each for each in trace.stores if _table(each.target) == self.table and each.loop)
        return is_plain and self._is_row and all(type(each.value) is not Sum for each in stores)

    def _appends_answer(self, trace: Trace) -> bool:
        value = self.value
        if self.store.end is End.KEYED or _is_set_comprehension(self.table, trace):
            # The sums that can be reached, each item with all the earlier ones.
            items = [cell for cell in _cells(value) if cell not in self.earlier]
            return type(value) is Sum and any(mentions_any(item, self.store.loops[-1].counters) for item in items)
        joins_several = len(self.earlier) > 1 and (type(value) is Sum or is_extreme(value))
        return joins_several or any(map(_reduces, parts(value)))

    def _stores_answer(self, trace: Trace) -> bool:
        keys = indices(self.store.target)
        if any(callee_of(part) for key in keys for part in parts(key)):
            return False
        if len(self.earlier) > 1 or any(map(is_extreme, parts(self.value))):
            return True
        counters = [counter for loop in self.store.loops for counter in loop.counters]
        return self.table not in trace.params and any(mentions_any(key, counters) for key in keys)

    def _is_routine(self) -> bool:
        """Elimination, joined text, diffusion, or a running value: no subproblems combine."""
        terms = addends(self.value)
        counts = [count for term, count in terms.items() if mentions_any(term, self.earlier)]
        is_elimination = type(self.value) is Sum and all(count < 0 for count in counts)
        is_text = any(type(term) is Const and isinstance(term.value, str) for term in terms)
        return is_elimination or is_text or self._is_scaling() or self._is_diffusion() or self._is_running_value()

    def _is_scaling(self) -> bool:
        """`new[i] = old[i] * rate`: no other position has a say."""
        keys = indices(self.store.target)
        has_factor = any(type(term) is Product for term in addends(self.value))
        return bool(keys) and has_factor and all(indices(cell) == keys for cell in self.earlier)

    def _is_diffusion(self) -> bool:
        """`rate * (other - cell)`."""
        factors = [addends(each) for term in addends(self.value) if type(term) is Product for each in term.operands]
        cells = (*self.earlier, self.store.target)
        return any(len(factor) > 1 and factor.get(cell, 0) < 0 for factor in factors for cell in cells)

    def _is_running_value(self) -> bool:
        """A running minimum, a factorial, a hash or a window's total, from the one cell before."""
        value, last = self.value, self.earlier[0]
        if len(self.earlier) > 1 or not self._is_adjacent(last) or not self._is_row:
            return False
        if is_extreme(value):
            return last in value.operands and Sum not in map(type, value.operands)
        if type(value) is not Sum:
            return type(value) is Product
        terms = addends(value)
        has_choice = any(_reduces(term) or (is_extreme(term) and last in term.operands) for term in terms)
        return not has_choice and (terms.get(last) != 1 or gives_up_item(value))


def recurrences(trace: Trace, _: File) -> list[Recurrence]:
    stacks = [take.target for take in trace.takes if take.end is not End.INSIDE]
    found = []
    for store in (*trace.stores, *trace.puts):
        if store.loop and store.end in (None, End.BACK, End.KEYED):
            value, table = without_modulus(store.value), _table(store.target)
            is_computed = type(store.value) is Xor or _combines(value)
            if is_computed and table not in stacks and (earlier := _earlier(store, table)):
                found.append(Recurrence(store, value, table, earlier))
    return found


def _combines(value: Term) -> bool:
    return type(value) in _COMBINING or is_extreme(value) or _reduces(value)


def _reduces(value: Term) -> bool:
    """Whether a value sums up, or picks from, a comprehension or a slice."""
    if is_call(value, _REDUCTIONS) and value.operands:
        return type(value.operands[0]) in (New, Slice)
    return is_call(value, roles.QUANTIFIER)


def _is_set_comprehension(table: Term, trace: Trace) -> bool:
    built = (part for write in trace.writes for part in parts(write.value) if is_new(part, ("set",)))
    return any(each.operands[:1] == (table,) for each in built)


def _cells(term: Term) -> list[Term]:
    """The whole subscripts in a term, `f[i][j]` but not its row, and the slices that are reduced."""
    found: list[Item | Top | Slice] = [part for part in parts(term) if type(part) is Item or type(part) is Top]
    found += [each for part in parts(term) if _reduces(part) for each in part.operands[:1] if type(each) is Slice]
    rows = [cell.owner for cell in found]
    return [cell for cell in found if cell not in rows]


def _table(cell: Term) -> Term:
    while type(cell) is Item or type(cell) is Top or type(cell) is Slice:
        cell = cell.owner
    return cell


def _earlier(store: Event, table: Term) -> list[Term]:
    """The other cells of a table that a write is computed from. Two tables that feed each other are one."""
    # In `for key in table: table[key] *= 2` the key is read from the table too, but is no answer.
    read = [cell for source in _sources(store) for cell in _cells(source)]
    keys = {part for cell in (store.target, *read) for index in indices(cell) for part in parts(index)}
    cells = dict.fromkeys(cell for cell in read if cell != store.target and cell not in keys)
    if not cells:
        return []
    rows, fed = _rows(table, store.loops[-1]), _fed_by(table, store.loops[-1])
    position = indices(store.target)
    return [cell for cell in cells if _table(cell) in rows or (_table(cell) in fed and indices(cell) != position)]


def _sources(store: Event) -> list[Term]:
    """What a write computes its value from, directly or through a running best. Nothing for a mere copy."""
    loop, value = store.loops[-1], store.value
    if type(value) is Const:
        return _deciding_tests(store) if value.value is True else []
    if New in map(type, loop.values(value)):
        return []  # an entry that is made on demand
    carried = [part for part in parts(value) if type(part) is Var and part not in loop.steps]
    sources = [
        value,
        *(each for part in carried for each in loop.values(part) if _combines(each) or type(each) is Item),
    ]
    is_copy = type(value) in (Var, Either) and not any(map(_calculates, sources))
    return [] if is_copy else sources


def _calculates(value: Term) -> bool:
    """Arithmetic on a position leaves a copy a copy."""
    is_arithmetic = type(value) in (Sum, Or, And) or is_extreme(value)
    return is_arithmetic or (type(value) is not Item and any(map(_calculates, value.operands)))


def _deciding_tests(store: Event) -> list[Term]:
    """A table of truth values is filled under a test of its cells."""
    truths = (atom for atom in store.guards if isinstance(atom, Truth))
    return [atom for atom in truths if type(atom) is Truthy or _steps_back(store, atom.value)]


def _steps_back(store: Event, cell: Term) -> bool:
    """Whether a cell lies before the one written, as the position after a move in a game does."""
    if type(store) is not Store or type(store.target.index) is not Var or not is_item_of(cell, store.target.owner):
        return False
    distance = subtract(store.target.index, cell.index)
    return constant_of(distance) >= 0 and all(count > 0 for count in addends(distance).values())


def _rows(table: Term, loop: Loop) -> list[Term]:
    """A table and its copies: two rows that take turns are one table."""
    rows = [table, *(each.target for each in (*loop.writes, *loop.puts) if _is_copy(each.value, table))]
    for call in loop.calls:
        if call.name in roles.COPY and table in call.target.operands:
            rows += call.target.operands
    return rows


def _is_copy(value: Term, table: Term) -> bool:
    """Whether a value is the table, a copy of it, or another set with its items added."""
    wraps = type(value) in (New, ListOf, Slice, BitOr) or is_call(value, roles.COPY)
    return value == table or (wraps and any(_is_copy(each, table) for each in value.operands))


def _fed_by(table: Term, loop: Loop) -> list[Term]:
    """The tables that are computed from this one, other than by copying each cell to the same place."""
    return [
        _table(store.target)
        for store in loop.stores
        if type(store.value) is not Item or offset(store.value.index, store.target.index)
        if table in map(_table, _cells(store.value))
    ]


def gives_up_item(change: Term) -> bool:
    """Whether a total gives up one item of a sequence as it takes in another, as a window's does."""
    return any(
        in_one_array(first, second) and count * other < 0
        for (first, count), (second, other) in combinations(addends(change).items(), 2)
    )


def _is_worklist(loop: Loop) -> bool:
    """Whether a loop runs until it has used up what it adds to."""
    if not loop.counters and any(take.target == put.target for take, put in product(loop.takes, loop.puts)):
        return True
    positions = [store.target.index for store in loop.stores]
    tails = [each for each in positions if each in loop.steps and each not in loop.counters]
    grown = [each.target for each in (*loop.puts, *loop.takes)] + tails
    return (
        bool(loop.loops or loop.takes)
        and loop.over in (None, *grown)
        and any(mentions_any(atom, grown) for atom in loop.test)
    )
