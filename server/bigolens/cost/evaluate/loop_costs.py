"""Closing a loop whose passes are counted: its cost, its ceilings and the state that follows it."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import ZERO, Poly, as_poly, constant
from bigolens.cost.domain import storing
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Count, Guard, InnerLoop, Scope
from bigolens.cost.domain.symbols import Local, Meaning
from bigolens.cost.domain.values import Value
from bigolens.cost.evaluate import rules
from bigolens.cost.idioms import merged_runs, prime_sieve, sliding_window
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve import ceilings, charging, leaving, marking, nesting, worklists
from bigolens.cost.solve.amortisation import Totals
from bigolens.cost.solve.worklists import Worklist
from bigolens.cost.summary import LoopFact, LoopRule, StepKind

_TEXTS = {
    LoopRule.EACH: "loop over `{}`",
    LoopRule.COUNTED: "loop while `{}`",
    LoopRule.GEOMETRIC: "loop while `{}`, scaling each time",
    LoopRule.ROOT: "loop while `{}`, up to a root",
    LoopRule.HALVING: "loop while `{}`, shrinking the interval by a factor",
    LoopRule.EUCLID: "loop while `{}`, taking remainders",
    LoopRule.BITS: "loop while `{}`, one bit at a time",
    LoopRule.LINKS: "loop while `{}`, following links",
    LoopRule.DRAINING: "loop while `{}`, emptying it",
    LoopRule.FLAG: "loop while `{}`, until nothing moves",
    LoopRule.WORKLIST: "worklist loop on `{}`, once for each state",
    LoopRule.LIMIT: "loop on `{}`, taken to run up to the limit of the input",
    LoopRule.GUESS: "loop while `{}`, which no rule bounds",
}
_MEANINGS = {LoopRule.GUESS: Meaning.GUESS, LoopRule.LINKS: Meaning.LINKS}


def close(run: Run, scope: Scope, count: Count, subject: ir.Node | None, collection: Value | None = None) -> None:
    """`subject` is the loop's condition, or the source of the collection that it goes through."""
    count, worklist = _final_count(run, scope, count, subject)
    stops = [guard for guard in scope.flow.guards if guard.is_stated]
    passes, fixed = _passes(run, scope, count, stops), _fixed_trips(count)
    scope.trips, scope.slacks = passes.poly if fixed is None else constant(max(fixed, 1)), count.slacks
    marking.note_graphs(run, scope)
    totals = Totals(run, scope, scope.trips.bound())
    if worklist is not None:
        worklists.share_states(totals, worklist, passes)
    elif count.rule in (LoopRule.DRAINING, LoopRule.COUNTED):
        merged_runs.add_up(totals)
    ceilings.bound_carried(totals, as_poly(count.trips))
    nesting.estimate_totals(totals, count.rule, rules.likely_total)
    scope.outer.inner_loops.append(InnerLoop(scope, count.rule, passes))

    rule = _rule_shown(count)
    run.summary.loops[scope.node] = LoopFact(rule, totals.passes)
    text = _TEXTS.get(count.rule, "loop") if subject is not None else "loop"
    charging.pass_on(totals, run.step(StepKind.LOOP, rule, scope.node, text, subject, totals.passes), collection)
    leaving.leave(totals, scope.trips)
    if passes.runs_out and count.rule is LoopRule.DRAINING:
        _note_drained(run, scope, stops[0])


def _final_count(run: Run, scope: Scope, count: Count, subject: ir.Node | None) -> tuple[Count, Worklist | None]:
    """A loop that no rule bounds may be a worklist, and the run's policy has the last word."""
    worklist = None
    if count.rule is LoopRule.GUESS and scope.node not in run.summaries.withheld_loops:
        worklist = worklists.find(run, scope, as_poly(count.trips).bound())
    elif count.rule is LoopRule.COUNTED:
        worklist = worklists.find_under_limit(run, scope)
        if worklist is not None and worklist.is_guessed and _fixed_trips(count) is not None:
            # A constant cap is known, and says more than a guess.
            worklist = None
        count = count if worklist is None else Count(LoopRule.GUESS, worklist.states)
    if worklist is not None and not worklist.is_guessed:
        count = Count(LoopRule.WORKLIST, worklist.states)
    count = run.policy.review_count(run, scope, count)
    if count.rule is LoopRule.ENDLESS:
        has_no_bound = run.summary.function.encloses(run.frame.function) or run.is_on_every_path
        (run.give_up if has_no_bound else run.estimate)(Doubt(Reason.ENDLESS_LOOP))
    elif count.rule is LoopRule.GUESS or (worklist is not None and not worklist.is_proved):
        run.estimate(Doubt(Reason.UNBOUNDED_LOOP, run.text(subject or scope.node)))
    return count, worklist


def _passes(run: Run, scope: Scope, count: Count, stops: list[Guard]) -> Local:
    """The number of passes stays a symbol, with all that an outer loop needs to amortise it."""
    passes = run.symbols.new(scope.born - 1, count.trips, _MEANINGS.get(count.rule))
    passes.slacks, passes.mark = count.slacks, count.mark
    passes.read_in = run.branches_in(scope.outer) or [scope.outer.flow.tail]
    if scope.divided is not None and count.rule is LoopRule.GEOMETRIC:
        passes.dividend = scope.divided.entry
    can_stop_early = len(stops) != 1 or scope.activity.lookups_in_test or scope.flow.can_exit
    passes.runs_out = isinstance(count.trips, Poly) and not can_stop_early
    if prime_sieve.runs_for_primes(run, scope, as_poly(count.trips)):
        passes.meaning = Meaning.SIEVE
    return passes


def _fixed_trips(count: Count) -> float | None:
    """A constant that is not known exactly counts as 2, since the loop may still repeat."""
    if isinstance(count.trips, Poly):
        return count.trips.constant
    return 2 if count.trips.is_constant else None


def _rule_shown(count: Count) -> LoopRule:
    if _fixed_trips(count) is not None and count.rule not in (LoopRule.CASES, LoopRule.ENDLESS):
        return LoopRule.CONSTANT
    return LoopRule.GUESS if count.rule is LoopRule.LIMIT else count.rule


def _note_drained(run: Run, scope: Scope, stop: Guard) -> None:
    for carried in scope.carried.values():
        if stop.slack == carried.local.poly and carried.subject.scope is not scope:
            storing.resize(run, carried.subject, ZERO)
    sliding_window.note_cut_by_loop(run, scope, stop)
