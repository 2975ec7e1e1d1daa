"""The command that explains the function at the cursor, or what a selection covers."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bigolens import ir, wording
from bigolens.analysis import Analysis
from bigolens.explanation import building, selection
from bigolens.explanation.shown import as_shown
from bigolens.facts.syntax import holds
from bigolens.lsp import entries, explained
from bigolens.lsp.entries import Entry, Key, View
from bigolens.lsp.explained import Explained
from bigolens.lsp.project import Answer
from bigolens.lsp.protocol import Failure
from bigolens.lsp.request import Outcome, Request
from bigolens.pipeline import guarded
from bigolens.report import Breakdown, FileReport, FunctionReport, Span

Point = tuple[int, int]
_MOST_FUNCTIONS = 20


class _Statements(NamedTuple):
    report: FunctionReport
    breakdown: Breakdown
    holder: Key | None
    is_in_loop: bool


class _Found(NamedTuple):
    """What is read off the analysis, on its thread."""

    functions: dict[Key, Breakdown | None]
    """None where a syntax error hides the function."""
    statements: _Statements | None = None
    left_out: int = 0


async def estimate(request: Request) -> Outcome:
    view, start, end = await request.selection()
    question = partial(_of_function, await _reveal(request)) if start == end else partial(_of_selection, start, end)
    # A lens is corrected when the imports have been followed, but a message is not.
    await request.server.session.until_linked(view.source.path)
    reply = await request.server.session.ask(view.source.path, partial(_guarded, question))
    if reply is None:
        raise Failure("The file has been closed.")
    view, found = reply
    items = [_function(request, view, key, tree) for key, tree in found.functions.items() if key in view.entries]
    if found.statements:
        items.append(_statements(view, found.statements))
    if not items:
        raise Failure("The selection holds no function or statement.")
    return explained.outcome(view.source, items, "" if start == end else _covered(view, items, found))


async def reveal(request: Request) -> Outcome:
    await _reveal(request)
    return {}


async def _reveal(request: Request) -> Key:
    view, key = await request.function()
    revealed = request.server.session.revealed(view)
    if key not in revealed and request.server.options.code_lens == "onDemand":
        request.server.refresh()
    revealed.add(key)
    return key


def _guarded(question: partial[_Found], answer: Answer) -> _Found:
    faults = FileReport(answer.source.path, answer.source.language)
    if answer.result.analysis is None:
        raise Failure(f"This file is not analysed: {answer.result.report.error or 'the settings exclude it'}")
    with guarded(faults, "the explanation"):
        return question(answer.result.analysis)
    raise Failure(f"Big-O Lens had an {faults.internal_errors[0]}")


def _of_function(key: Key, analysis: Analysis) -> _Found:
    function = entries.keyed(analysis.module.functions).get(key)
    return _Found({key: building.explain(analysis, analysis.summaries[function]) if function else None})


def _of_selection(start: Point, end: Point, analysis: Analysis) -> _Found:
    covered = selection.widen(analysis.module, analysis.positions.offset(*start), analysis.positions.offset(*end))
    keys = {function: key for key, function in entries.keyed(analysis.module.functions).items()}
    shown = covered.functions[:_MOST_FUNCTIONS]
    functions: dict[Key, Breakdown | None] = {
        keys[function]: building.explain(analysis, analysis.summaries[function]) for function in shown
    }
    statements = None
    if covered.statements:
        part = covered.statements.as_function()
        report, breakdown = building.explain_made_up(analysis, part)
        statements = _Statements(report, breakdown, _key_around(part, keys), covered.statements.is_in_loop)
    return _Found(functions, statements, len(covered.functions) - len(shown))


def _key_around(part: ir.Function, keys: dict[ir.Function, Key]) -> Key | None:
    """Functions are in the order of the source, so the last that holds it is the innermost."""
    return next((key for function, key in reversed(keys.items()) if holds(function, part)), None)


def _function(request: Request, view: View, key: Key, breakdown: Breakdown | None) -> Explained:
    entry = view.entries[key]
    placed = request.server.session.labels.of(view).of(entry)
    label = entries.current(placed)
    labelled = label.label if label else None
    shown = as_shown(breakdown, entry.shown, labelled) if breakdown and not entry.is_stale else None
    return Explained(entry.shown.qualified_name, key, entry, placed, shown)


def _statements(view: View, found: _Statements) -> Explained:
    holder = view.entries.get(found.holder) if found.holder else None
    owner, span = holder.shown if holder else view.report.program, found.report.span
    findings = [each for each in (owner.findings if owner else ()) if _starts_in(each.span, span)]
    report = replace(found.report, findings=findings)
    entry = Entry(report, report, holder.half_typed if holder else None)
    return Explained("Selection", None, entry, None, None if entry.is_stale else found.breakdown)


def _starts_in(inner: Span, outer: Span) -> bool:
    return outer[:2] <= inner[:2] < outer[2:]


def _covered(view: View, items: list[Explained], found: _Found) -> str:
    """What the selection was widened to."""
    functions = [item for item in items if item.key]
    parts = []
    if len(functions) == 1:
        parts.append(f"all of `{functions[0].name}`")
    elif functions:
        parts.append(f"{len(functions)} whole functions, each costed by itself")
    if statements := found.statements:
        lines = view.source.range(statements.report.span)
        first, last = lines.start.line + 1, lines.end.line + (lines.end.character > 0)
        where = f"line {first}" if first >= last else f"lines {first} to {last}"
        where += f" of `{statements.holder[0]}`" if statements.holder else ", outside any function"
        parts.append(
            f"the whole statements on {where}" + ", for one pass of the loop around them" * statements.is_in_loop
        )
    rest = f" Left out: {wording.counted(found.left_out, 'more function')}." if found.left_out else ""
    return f"The selection covers {', and '.join(parts)}.{rest}"
