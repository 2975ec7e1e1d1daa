"""Two pointers and monotonic stacks."""

from itertools import permutations, product

from bigolens.algorithms.detectors.windows import has_trailing_start
from bigolens.algorithms.events.arithmetic import offset, subtract
from bigolens.algorithms.events.conditions import comparisons, sides
from bigolens.algorithms.events.file import File
from bigolens.algorithms.events.queries import any_mentions, elements, in_one_array, indices, mentions, mentions_any
from bigolens.algorithms.events.terms import (
    CONTINUE,
    ONE,
    Call,
    Const,
    Equal,
    Field,
    Item,
    Less,
    Sum,
    Term,
    Unequal,
    Var,
)
from bigolens.algorithms.events.trace import End, Event, Loop, Trace


def two_pointers(trace: Trace, _: File) -> bool:
    """Two cursors in one loop or recursion, in any of the forms below."""
    return any(
        _chases(loop) or _laps(loop) or _steps_two_cursors(loop) or _skips_runs(loop) for loop in trace.loops
    ) or _converges_by_recursion(trace)


def monotonic_stack(trace: Trace, _: File) -> bool:
    """`while stack and stack[-1] < x: stack.pop()`, before `x` is pushed."""
    return any(
        mentions(side, top) and type(other) is not Const and (not pop.loops[0].puts or not mentions(other, top))
        for top, pop in (*_pops(trace), *_pops_from_array(trace))
        for side, other in comparisons(pop.guards if pop.loops[0].over else pop.conditions)
    )


def _steps_two_cursors(loop: Loop) -> bool:
    return len(loop.steps) >= 2 and (_converges(loop) or _opposes(loop) or _run_apart(loop) or has_trailing_start(loop))


def _converges(loop: Loop) -> bool:
    """`while low < high: ... low += 1 ... high -= 1`."""
    return any(
        rise.size > 0 > fall.size and rise.write.origin is fall.write.origin and _is_used(high, loop)
        for atom in loop.test
        if type(atom) in (Less, Unequal)
        for low, high in sides(atom)
        if all(step.size > 0 for step in loop.steps.get(low, ()))
        for rise, fall in product(loop.steps.get(low, ()), loop.steps.get(high, ()))
    )


def _is_used(cursor: Term, loop: Loop) -> bool:
    values = [each.value for each in (*loop.writes, *loop.calls, *loop.puts) if each.target != cursor]
    return any_mentions((*loop.subscripts, *values, *loop.body_tests), cursor)


def _opposes(loop: Loop) -> bool:
    """One cursor rises and one falls, as a comparison of what they point at decides."""
    rising = [cursor for cursor in loop.one_way if loop.counters.get(cursor, 0) > 0]
    falling = [cursor for cursor in loop.one_way if loop.counters.get(cursor, 0) < 0]
    return any(_are_moved_by_comparison(up, down, loop) for up, down in product(rising, falling))


def _are_moved_by_comparison(up: Term, down: Term, loop: Loop) -> bool:
    """Either cursor moves by a test of both, or both spread while their items are equal."""
    rise, fall = loop.steps[up][0].write, loop.steps[down][0].write
    if rise.excludes(fall):
        return any(mentions(atom, up) and mentions(atom, down) for atom in rise.guards)
    return any(
        type(atom) is Equal and set(atom.operands) == {Item(items, up), Item(items, down)}
        for items in loop.read_by(up)
        for atom in rise.conditions
    )


def _converges_by_recursion(trace: Trace) -> bool:
    """`f(a, low + 1, high - 1)`."""
    if trace.branching or trace.loops or len(trace.recursions) > 2:
        return False
    moves = {(param, offset(value, param)) for param, value in trace.updates}
    read = {item.index for item in trace.subscripts}
    return any((low, 1) in moves and (high, -1) in moves and {low, high} <= read for low, high in trace.compared)


def _laps(loop: Loop) -> bool:
    """`slow = f(slow); fast = f(f(fast))`, where `f` is a table or a function."""
    writes = [write for write in loop.writes if type(write.target) is Var and type(write.value) in (Item, Call)]
    return any(
        _argument(slow.value, slow.value) == slow.target
        and _argument(_argument(fast.value, slow.value), slow.value) == fast.target
        for slow, fast in permutations(writes, 2)
    )


def _argument(term: Term | None, like: Term) -> Term | None:
    """`x` from `f(x)` or `f[x]`, where `like` applies the same `f`."""
    if type(term) is Call and type(like) is Call and term.callee == like.callee and term.operands:
        return term.operands[-1]
    return term.index if type(term) is Item and in_one_array(term, like) else None


def _run_apart(loop: Loop) -> bool:
    """Two cursors that are never set back, of which one moves only when a comparison of items allows."""
    restarted = [counter for inner in loop.loops for counter in inner.counters if inner.over in inner.read_by(counter)]
    cursors = [cursor for cursor in loop.one_way if loop.read_by(cursor) and cursor not in restarted]
    return any(
        loop.may_skip(step.write) and _is_decided(step.write, lead, loop) and not _is_sweep(step.write.loops[0], loop)
        for lead, lag in permutations(cursors, 2)
        if lead in loop.counters and not _index_one_cell(lead, lag, loop) and not _in_lockstep(lead, lag, loop)
        for step in loop.steps[lag]
    )


def _in_lockstep(first: Term, second: Term, loop: Loop) -> bool:
    """Cursors that move together until the loop is left are one position in two sequences."""
    moves = [step.write for cursor in (first, second) for step in loop.steps[cursor]]
    if len(moves) > 2 or any(move.loop is not loop for move in moves):
        return False
    ways_out = [way for way in loop.exits if way.target is not CONTINUE]
    is_only_left = len(ways_out) == len(loop.exits) and all(
        any(-branch in way.branches for way in ways_out)
        for move in moves
        for branch in move.branches[len(loop.branches) :]
    )
    return is_only_left or moves[0].branches == moves[1].branches


def _index_one_cell(row: Term, column: Term, loop: Loop) -> bool:
    return any({row, column} <= set(indices(item)) for item in loop.subscripts)


def _is_sweep(inner: Loop, loop: Loop) -> bool:
    """An inner loop that feeds another structure is a sweep over events."""
    return inner is not loop and bool(inner.puts or inner.takes or any(call.callee for call in inner.calls))


def _is_decided(move: Event, lead: Term, loop: Loop) -> bool:
    """Whether the lagging cursor's move depends on the items at both cursors, or keeps the item at the leading one."""
    lag, inner = move.target, move.loops[0]
    positions = [item.index for atom in move.conditions for item in elements(atom)]
    if any_mentions(positions, lag):
        return any_mentions(positions, lead) or (inner is not loop and any_mentions(inner.test, lead))
    return any_mentions(positions, lead) and any(
        store.target.index == lag and store.value == Item(store.target.owner, lead) for store in loop.stores
    )


def _skips_runs(loop: Loop) -> bool:
    """A second cursor runs ahead over like items, and the first then jumps to it."""
    return any(
        _reads_two_items(atom, (ahead, jump.target))
        for inner in loop.loops
        for ahead in inner.counters
        for jump in loop.direct(loop.writes)
        if jump.target != ahead and jump.order > inner.order and offset(jump.value, ahead) is not None
        if ahead in loop.starts or offset(inner.starts.get(ahead, ONE), jump.target) is not None
        for atom in inner.test
    )


def _reads_two_items(test: Term, cursors: tuple[Term, Term]) -> bool:
    """Looking one item up in a table, as in `kinds[text[i]]`, compares nothing."""
    items = {item for item in elements(test) if mentions_any(item.index, cursors) and not elements(item.index)}
    return len(items) > 1


def _chases(loop: Loop) -> bool:
    """Two cursors along the same links, one ahead or one faster: `fast = fast.next.next`."""
    links = [advance.value.name for advance in loop.advances]
    if len(links) == len(loop.writes) == 2 and links[0] == links[1] and not loop.advances[0].is_conditional:
        return not loop.calls and sum(any_mentions(loop.tested, advance.target) for advance in loop.advances) == 1
    return any(
        fast.value == Field(Field(fast.target, slow.value.name), slow.value.name)
        for slow in loop.direct(loop.advances)
        for fast in loop.direct(loop.writes)
        if fast.target != slow.target
    )


def _pops(trace: Trace) -> list[tuple[Term, Event]]:
    """Each stack's top with its pop, where that repeats until the current item can be pushed."""
    return [
        (take.value, take)
        for take in trace.takes
        if take.loop and take.end in (End.BACK, End.FRONT) and _is_pushed_back(take, trace)
        if all(put.excludes(take) and _waits(put, take) for put in take.loop.puts if put.target == take.target)
    ]


def _is_pushed_back(pop: Event, trace: Trace) -> bool:
    """Whether the container grows at the end where it is popped. A last loop of pops only trims a finished list."""
    pushes = [put for put in trace.puts if put.order > pop.order or len(pop.loops) > 1 or put.loop is pop.loop]
    return any(put.target == pop.target and put.end is pop.end for put in pushes) or any(
        type(value) is Sum and pop.target in value.operands for value in trace.values(pop.target)
    )


def _waits(push: Event, pop: Event) -> bool:
    """Whether a single loop moves on to the next item only when it pushes."""
    moves = [step for cursor, steps in push.loops[0].steps.items() if mentions(push.value, cursor) for step in steps]
    return bool(moves) and all(move.write.excludes(pop) for move in moves)


def _pops_from_array(trace: Trace) -> list[tuple[Term, Event]]:
    """The same for a stack that is kept in an array, with a cursor for its top."""
    return [
        (Item(push.target.owner, index), pop)
        for top, steps in trace.steps.items()
        for size, pop in steps
        if size == -1 and len(pop.loops) > 1 and top in pop.loops[1].counters and not trace.swaps
        for push in pop.loops[1].stores
        if push.target.index == top and not any(in_one_array(each.target, push.target) for each in pop.loops[0].stores)
        for index in (top, subtract(top, ONE))
    ]
