"""The number of passes of a `while` loop: each rule in turn, and a guess where none holds."""

from __future__ import annotations

from itertools import permutations

from bigolens import ir
from bigolens.bounds.algebra import ONE, Bound, Size, of, total
from bigolens.bounds.exact import UNITY, ZERO, Poly
from bigolens.cost import memory, traversal
from bigolens.cost.progress import SAME, Count, Progress, exponents_against
from bigolens.cost.state import Carried, Guard, Run, Scope
from bigolens.cost.symbols import Local
from bigolens.cost.values import NUMBER, Value
from bigolens.facts.syntax import last_name
from bigolens.library import HASHED


def count_while(run: Run, progress: Progress, flags: list[Value]) -> Count:
    scope = progress.scope
    waits = all(
        flag.kind in ("truth", None) and flag.role == "input" and not (flag.is_piece or flag.is_read) for flag in flags
    )
    if not scope.can_exit and ((waits and not scope.writes) or all(flag.literal for flag in flags)):
        return Count("endless", of(Size("guess", "passes")))
    drained = [Guard(one.local.poly, "index") for one in scope.carried.values() if one.measure != NUMBER]
    stated = progress.moving([guard for guard in scope.guards if guard.strength != "index"])
    implied = progress.moving([guard for guard in scope.guards if guard.strength == "index"] + drained)
    found = by_progress(scope, progress, stated + implied, flags) or _by_marks(run, scope) or _by_table(run, scope)
    found = found or _by_last_item(run, scope) or (None if stated else _by_placing(run, scope))
    found = found or by_division(progress) or _by_entry(run, scope) or _by_flag(run, scope, flags)
    if found is not None and scope.node not in run.summaries.withheld_loops:
        return found
    spans = [progress.symbols.bound(progress.span(guard.slack)) for guard in stated if not guard.is_equality]
    walked = [memory.cells_of(run, one) for one in _consulted(scope)[:1]]
    unknown = of(Size("guess", f"passes of the loop on `{run.text(scope.node, 24)}`"))
    likely = total(spans) if total(spans).sizes else total(walked)
    guess = memory.settled(run, lambda: or_else(run, likely, unknown)).bound
    return Count("guess", guess.log() if progress.scales_a_number() or _raises_a_power(progress, stated) else guess)


def or_else(run: Run, likely: Bound, unknown: Bound) -> Bound:
    return likely if run.symbols.resolve(likely).sizes else unknown


def _consulted(scope: Scope) -> list[Value]:
    return [collection.base for collection, _ in scope.lookups if collection.base.born < scope.born]


def by_progress(scope: Scope, progress: Progress, guards: list[Guard], flags: list[Value]) -> Count | None:
    if not guards:
        return None
    following = {size: one.next for size, one in progress.carried.items()}
    for chosen in ([guard for guard in guards if guard.strength == "must"], guards):
        if not chosen:
            continue
        table = progress.moves([guard.slack for guard in chosen], following)
        # A path that changes nothing would repeat for ever, and one that sets the loop's flag is its last.
        sets_flag = any(flag.role == "head" and flag.kind == "truth" for flag in flags)
        moving = [row for row in table if any(move is not SAME for move in row)]
        if 0 < len(moving) < len(table) and (sets_flag or not _can_change_course(progress, chosen)):
            table = moving
        if len(chosen) < len(guards) and any(progress.is_by_data(move) for row in table for move in row):
            continue
        if (found := progress.best(chosen, table)) is not None:
            if len(chosen) < len(guards) and found.rule != "constant" and scope.parent and scope.parent.parent:
                wider = progress.best(guards, progress.moves([guard.slack for guard in guards], following))
                found = found._replace(slacks=[*found.slacks, *(wider.slacks if wider else ())])
            return found
    return None


def _can_change_course(progress: Progress, guards: list[Guard]) -> bool:
    """Whether a pass that moves no guard can still change what the next one's branches do."""
    if progress.scope.writes or progress.scope.calls_unknown:
        return True
    guarded = {one for guard in guards if guard.strength != "index" for one in progress.heads_in(guard.slack)}
    others = {one.subject.name for one in progress.carried.values() if one not in guarded}
    tests = [node.test for node in ir.walk([progress.scope.node]) if isinstance(node, ir.If)] if others else []
    return any(last_name(node) in others for node in ir.walk(tests))


def by_division(progress: Progress) -> Count | None:
    """A number or an interval that every pass divides runs out, whatever the condition asks of it."""
    numbers = [one for one in progress.carried.values() if one.measure == NUMBER][:5]
    following = {one.local.size: one.next for one in numbers}
    amounts = [one.local.poly - other.local.poly for one, other in permutations(numbers, 2)]
    for amount in [one.local.poly for one in numbers if progress.scope.tests_remainder] + amounts:
        moves = [move for (move,) in progress.moves([amount], following) if move is not SAME]
        if moves and all(move.rule == "shrinks" for move in moves):
            return progress.count(amount, moves)
    return None


def _by_flag(run: Run, scope: Scope, flags: list[Value]) -> Count | None:
    """Passes that swap neighbours until nothing moves: each takes one more item to its place."""
    for table, writes in scope.writes.items():
        places = [write.key.number for write in writes if write.key and write.key.number and write.value]
        swaps = len(places) > 1 and (places[0] - places[1]).constant in (1, -1) and traversal.is_undone(table, writes)
        if swaps and table in scope.tested and (not flags or any(flag.kind in ("truth", "number") for flag in flags)):
            # Without a sweep inside it, a pass is one swap.
            return Count("flag", memory.cells_of(run, table) ** (1 if scope.inner_loops else 2))
    return None


def _raises_a_power(progress: Progress, guards: list[Guard]) -> bool:
    return any(not exponents_against(guard.slack).isdisjoint(progress.carried) for guard in guards)


def _entries_in(run: Run, amount: Poly, table: Value) -> list[Local]:
    return [one for one in run.symbols.within(amount) if one.role == "element" and one.row and one.row.base is table]


def _by_last_item(run: Run, scope: Scope) -> Count | None:
    """A list that gets a multiple of its last item, or a sum of its last few, until that reaches a limit."""
    for sequence, value in scope.pushes:
        added = value.number or ZERO
        sources = _entries_in(run, added, sequence.base)
        ratio = sum(added.coefficient(one.size) for one in sources)
        is_from_end = all(one.row and isinstance(one.row.step, Value) and _is_from_end(one.row.step) for one in sources)
        for guard in scope.guards if ratio > 1 and is_from_end else ():
            last = _entries_in(run, guard.slack, sequence.base)
            is_fixed = all(one in last or one.born < scope.born for one in run.symbols.within(guard.slack))
            if guard.strength == "must" and is_fixed and last and guard.slack.coefficient(last[0].size) < 0:
                return Count("geometric", guard.slack.bound().log())
    return None


def _is_from_end(position: Value) -> bool:
    return position.number is not None and position.number.offset < 0


def _by_placing(run: Run, scope: Scope) -> Count | None:
    """Cyclic sort: each pass swaps an item into the place that its own value names, where it stays."""
    for table, writes in scope.writes.items():
        places = [write.key.number for write in writes if write.key and write.key.number]
        is_named_by_item = any(_entries_in(run, place, table) for place in places)
        is_one_swap = len({write.key for write in writes}) == 2 and traversal.swaps_entries(table, writes)
        if is_named_by_item and is_one_swap and table in scope.tested:
            return Count("counted", memory.cells_of(run, table), mark=table)
    return None


def _by_entry(run: Run, scope: Scope) -> Count | None:
    """A table's entry that the loop counts down."""
    for guard in scope.guards:
        for local in run.symbols.within(guard.slack) if guard.strength == "must" else ():
            entry = local.row if local.role == "element" and guard.slack.coefficient(local.size) > 0 else None
            writes = scope.writes.get(entry.base, ()) if entry is not None and entry.born < scope.born else ()
            if any(entry and write.value is None and write.key is entry.step for write in writes):
                return Count("counted", local.poly)
    return None


def _by_marks(run: Run, scope: Scope) -> Count | None:
    """Each pass needs a place of its own: one that it marks, or the next key of a set."""
    marks = traversal.lasting_marks(scope)
    for collection, key in scope.lookups[: scope.lookups_in_test]:
        if key.role != "head" and not any(
            local.born == scope.born for local in run.symbols.within(key.number or UNITY)
        ):
            continue
        if collection.base in marks and collection.kind in ("list", "array"):
            return Count("links", memory.cells_of(run, collection), mark=collection.base)
        carried = scope.carried.get((key, NUMBER))
        steps_on = carried is not None and (carried.next - carried.local.poly).constant
        if steps_on and collection.kind in HASHED and collection.base not in scope.writes:
            # Where only the start of a run begins the walk, no two walks share a key.
            starts_run = any(collection.base in taken.tested for taken in run.branches)
            return Count("counted", memory.cells_of(run, collection), mark=collection.base if starts_run else None)
    return None


def _by_table(run: Run, scope: Scope) -> Count | None:
    """Following links that are kept in a table: `x = parent[x]`."""
    for head in scope.heads.values():
        table = link_table(run, head.members[-1], head) if len(head.members) > 1 else None
        if table is None:
            continue
        depth = chain_length(run, scope, table)
        carried = scope.carried.get((head, NUMBER))
        is_failure_table = head.members[0].role == "head" and table.base not in scope.writes
        if carried is not None and is_failure_table and _stays_positive(scope, carried):
            # It leads to a shorter prefix, so each link gives back at least one step.
            carried.next = carried.local.poly - UNITY
            return Count("links", depth, [carried.entry])
        return Count("links", depth)
    return None


def _stays_positive(scope: Scope, carried: Carried) -> bool:
    return any(guard.slack.coefficient(carried.local.size) > 0 for guard in scope.guards if guard.subject is None)


def link_table(run: Run, value: Value, start: Value) -> Value | None:
    """The table through which `value` was looked up from `start`."""
    index = value.step
    if value.parent is None or not isinstance(index, Value):
        return None
    is_near = index.number is not None and start.number is not None and index.number.varying == start.number
    return value.parent if index is start or is_near or link_table(run, index, start) else None


def chain_length(run: Run, scope: Scope, table: Value) -> Bound:
    """The links followed in a disjoint-set forest, amortised where it compresses paths or joins by rank."""
    entries = memory.settled(run, lambda: memory.peak(run, table)).bound
    function = run.frame.function
    compresses = table.base in scope.writes or any(
        isinstance(node, ir.Assign) and isinstance(node.target, ir.Index) and isinstance(node.value, ir.Name)
        for loop in run.summaries.outline(function).nodes
        if isinstance(loop, ir.Loop) and loop.start > scope.node.start
        for node in ir.walk(loop.body)
    )
    relatives = [other for other in function.module.functions if other.owner is function.owner]
    is_ranked = joins_by_rank([function.outer] if function.outer is not None else relatives)
    run.summaries.note_use(*relatives)
    if compresses and is_ranked:
        run.assume("union-find with path compression and ranks counts as O(1), amortised")
        return ONE
    return entries.log() if (compresses or is_ranked) and table.base in scope.tested else entries


def joins_by_rank(functions: list[ir.Function]) -> bool:
    """Whether one of these compares two entries of one table and then links one index to the other."""
    for function in functions:
        nodes = list(ir.walk(function.body, into_functions=True))
        links = {
            frozenset((last_name(node.target.index), last_name(node.value)))
            for node in nodes
            if isinstance(node, ir.Assign) and isinstance(node.target, ir.Index) and isinstance(node.value, ir.Name)
        }
        for node in nodes:
            if isinstance(node, ir.Op) and node.op in ("<", ">", "<=", ">="):
                compared = frozenset(last_name(side.index) for side in node.args if isinstance(side, ir.Index))
                if len(compared) == 2 and compared in links:
                    return True
    return False
