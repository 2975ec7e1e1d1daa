"""Findings and complexities as diagnostics, and fixes as code actions."""

from collections.abc import Callable

from lsprotocol import types

from bigolens import wording
from bigolens.labels.placement import Placed
from bigolens.lsp import entries
from bigolens.lsp.entries import Entry, View
from bigolens.lsp.options import Options
from bigolens.lsp.rule_pages import page_of
from bigolens.lsp.source import Source
from bigolens.report import Finding, Fix, Span

NAME = "Big-O Lens"
_SEVERITIES = {"warning": types.DiagnosticSeverity.Warning, "information": types.DiagnosticSeverity.Information}
_HINT_WIDTH = 2
"""VS Code cuts a hint down to this. Doing so here tells us which hovers will include it."""


def of(view: View, uri: str, options: Options, label_of: Callable[[Entry], Placed | None]) -> list[types.Diagnostic]:
    source = view.source
    if options.diagnostics == "off":
        return []
    if view.report.error:
        message = f"Not analysed: {wording.plain(view.report.error)}"
        top = types.Range(types.Position(0, 0), types.Position(0, 0))
        return [types.Diagnostic(top, message, types.DiagnosticSeverity.Information, source=NAME)]
    found = [diagnostic(source, finding) for finding in findings(view) if source.holds(uri, finding.span)]
    for _, entry in view.within(uri):
        if span := hint_span(entry, placed := label_of(entry), options):
            # A hint stays out of the list of problems, which is for what can be acted on.
            place, message = source.range(span), f"{entry.shown.name}: {entries.title(entry, placed)}"
            found.append(types.Diagnostic(place, message, types.DiagnosticSeverity.Hint, "complexity", None, NAME))
    return found


def hint_span(entry: Entry, placed: Placed | None, options: Options) -> Span | None:
    """Where a function's complexity is a diagnostic, if it is one."""
    growth = entries.overruling_class(entry, placed) or entry.shown.time.growth_class
    if options.diagnostics != "all" or growth == "constant":
        return None
    name = entry.shown.name_span
    if options.diagnostics_in_hover:
        return name._replace(end_line=name.line, end_column=name.column + _HINT_WIDTH)
    return name


def findings(view: View) -> list[Finding]:
    functions = [view.report.program, *(entry.shown for entry in view.entries.values())]
    return [finding for function in functions if function for finding in function.findings]


def findings_at(view: View, asked: Span) -> list[Finding]:
    return [each for each in findings(view) if each.span[:2] <= asked[2:] and asked[:2] <= each.span[2:]]


def diagnostic(source: Source, finding: Finding) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(source.place(note), wording.plain(note.text)) for note in finding.related
    ]
    page = page_of(finding.rule)
    return types.Diagnostic(
        range=source.range(finding.span),
        message=wording.plain(finding.message),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=types.CodeDescription(page) if page else None,
        source=NAME,
        related_information=related or None,
    )


def quick_fixes(view: View, asked: Span) -> list[types.CodeAction]:
    actions = []
    for finding in findings_at(view, asked):
        for fix in finding.fixes:
            actions.append(action(view.source, fix, types.CodeActionKind.QuickFix))
            actions[-1].diagnostics = [diagnostic(view.source, finding)]
            actions[-1].is_preferred = fix is finding.fixes[0]
    return actions


def action(source: Source, fix: Fix, kind: str) -> types.CodeAction:
    changes: dict[str, list[types.TextEdit]] = {}
    for edit in fix.edits:
        place = source.location(edit.span)
        changes.setdefault(place.uri, []).append(types.TextEdit(place.range, edit.text))
    return types.CodeAction(wording.plain(fix.title), kind, edit=types.WorkspaceEdit(changes))
