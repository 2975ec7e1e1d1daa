"""Turning a finished run into a summary, in terms of the function's inputs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from bigolens.bounds.algebra import ONE, Bound, Size, of, product, tidy, total, without_guesses
from bigolens.bounds.notation import ELEMENT
from bigolens.cost import memory, program_loops, shapes, streams
from bigolens.cost.state import Due, Run
from bigolens.cost.summary import Charge, Operand, Summary
from bigolens.cost.values import Value
from bigolens.library import COLLECTIONS, LAZY

_HIGHEST_GUESS = 4
"""A higher degree that rests on guesses is their product, and says nothing."""


def finish(run: Run, result: Value) -> Summary:
    summary, fixed = run.summary, streams.lines_of_scalars(run) if run.unpacked else ()

    def spell_out(size: Size) -> Bound | None:
        if size.measure != "cells":
            return ONE if size in fixed else None
        if size[1:] in run.graphs:
            return of(size._replace(measure="edges"))
        return of(size._replace(measure="len")) * of(Size("len", size.root, (*size.path, ELEMENT)))

    @cache
    def resolve(bound: Bound) -> Bound:
        return tidy(run.symbols.resolve(bound).substitute(spell_out)) if bound.sizes else ONE

    for due in run.scope.charges:
        bound = resolve(due.bound)
        if bound.sizes:
            steps = tuple(step._replace(factor=resolve(step.factor)) for step in due.steps)
            if any(step.kind == "amortised" for step in steps):
                plain = tidy(product(step.factor for step in steps if step.kind != "call"))
                steps = tuple(s._replace(kind="loop") if s.kind == "amortised" and plain == bound else s for s in steps)
            summary.charges.append(Charge(*program_loops.pooled(run, bound, steps), _operand(due)))
    if run.mode == "program":
        summary.charges = streams.without_first_line(run, summary.charges)
    summary.time = tidy(total(charge.bound for charge in summary.charges))
    if run.mode == "program":
        program_loops.note_judgements(run, total(resolve(due.bound) for due in run.scope.charges))
    summary.loops = {node: fact._replace(trips=resolve(fact.trips)) for node, fact in summary.loops.items()}

    space = _space(run, resolve)
    # Memory takes time to fill, so the time caps a ceiling that was loose.
    summary.space = tidy(space) if space.growth <= summary.time.growth or run.mode == "program" else summary.time
    for value in dict.fromkeys(run.allocations):
        if value.path is None or not _is_resized_input(value):
            continue
        if not (memory.size(run, value) - memory.first_size(run, value)).is_negative:
            summary.growths.append((*value.path, _added(run, value, resolve)))

    if result.kind is not None or result.cls is not None:
        summary.result = shapes.of_value(run, result, resolve)
    if summary.time_basis == "estimated" and (summary.time.sizes or summary.space.sizes):
        run.symbols.forget_guesses()
        resolve.cache_clear()
        certain = without_guesses(total(resolve(due.bound) for due in run.scope.charges))
        summary.certain_time = min(certain, summary.time, key=lambda bound: bound.growth)
        summary.certain_space = without_guesses(_space(run, resolve))
        if summary.time.growth.degree > _HIGHEST_GUESS and summary.certain_time.growth < summary.time.growth:
            run.give_up(f"too much of it is guessed: {summary.reason}")
    summary.weight, summary.reads_input, summary.prints = run.steps, run.reads > 0, run.prints > 0
    is_passed_through = result.role != "new" and not (result.path and result.path[0].endswith("()"))
    varies = result.kind in ("number", "truth", *COLLECTIONS) and result.literal is None
    summary.depends_on_caller |= bool(
        summary.needs_caller or summary.time.sizes or run.reads or is_passed_through or varies or result.cls
    )
    return summary


def _space(run: Run, resolve: Callable[[Bound], Bound]) -> Bound:
    space = total(map(resolve, run.extra_space))
    for value in dict.fromkeys(run.allocations):
        if value.role == "new" and not (value.sizes_seen or value.held or memory.first_size(run, value).sizes()):
            continue
        if value.is_piece and value.role == "new" and value.kind == "string" and not value.is_sized:
            continue
        if value.role == "new" and value.kind not in LAZY and not value.is_read:
            space += resolve(memory.peak(run, value) * (value.copies or ONE))
            if value.held is not None:
                rows = resolve(memory.peak(run, value) * _row_bound(run, value))
                space += min(resolve(memory.peak(run, value.held)), rows, key=lambda bound: bound.growth)
        elif _is_resized_input(value):
            space += _added(run, value, resolve)
    return space


def _is_resized_input(value: Value) -> bool:
    return value.role in ("input", "head") and bool(value.sizes_seen) and value.kind not in LAZY


def _added(run: Run, value: Value, resolve: Callable[[Bound], Bound]) -> Bound:
    first = memory.first_size(run, value)
    added = resolve(total(run.symbols.bound(one - first) for one in value.sizes_seen or ()))
    return added.substitute(dict.fromkeys(first.sizes(), ONE).get)


def _row_bound(run: Run, collection: Value, depth: int = 3) -> Bound:
    """The most memory that one element takes."""
    row = memory.element(run, collection)
    parts = [part for member in row.members for part in member.items or ()]
    own = memory.peak(run, row) + total(memory.peak(run, part) for part in parts if part.kind in COLLECTIONS)
    has_rows = depth > 0 and row.kind in COLLECTIONS and memory.element(run, row).kind in COLLECTIONS
    return own * _row_bound(run, row, depth - 1) if has_rows else own


def _operand(due: Due) -> Operand | None:
    value = due.subject
    if value is None:
        return None
    is_certain = value.kind is not None and not value.kind_is_guess
    return Operand(value.kind, is_certain, value.name, due.same_in, due.changed_in)
