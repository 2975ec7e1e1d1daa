"""The requests about a document: hovers, lenses, inlay hints, diagnostics and code actions."""

from functools import partial

from lsprotocol import types

from bigolens.lsp import commands, diagnostics, entries, markdown
from bigolens.lsp.project import Answer
from bigolens.lsp.server import Server
from bigolens.report import Fix, Span

_OWN_ACTIONS = "source.bigolens"
_FUNCTION_COMMANDS = {
    "estimate": "Estimate complexity",
    "correctEstimate": "Correct this estimate",
    "labelAlgorithm": "Label algorithm",
}


def register(server: Server) -> None:
    pulled = types.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)
    kinds = [types.CodeActionKind.QuickFix, _OWN_ACTIONS]
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(inlay_hints)
    server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, pulled)(pulled_diagnostics)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(kinds))(code_actions)


async def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    uri = params.text_document.uri
    if (reply := await ls.session.at(ls.path_of(uri), uri, params.position)) is None or not reply[1]:
        return None
    source, found = reply
    if isinstance(found, list):
        text = markdown.notes(source, found, source.point(uri, params.position)[0])
    else:
        text = markdown.function(source, found, ls.session.labeller(source)(found))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text))


async def code_lenses(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri
    if ls.options.code_lens == "off" or (view := await ls.view_of(uri)) is None:
        return []
    label_of, revealed = ls.session.labeller(view.source), ls.session.revealed(view)
    lenses = []
    for key, entry in view.within(uri):
        name = view.source.range(entry.shown.name_span)
        if ls.options.code_lens == "automatic" or key in revealed:
            command = commands.at(uri, name.start, "estimate", entries.title(entry, label_of(entry)))
        else:
            command = commands.at(uri, name.start, "reveal", _FUNCTION_COMMANDS["estimate"])
        lenses.append(types.CodeLens(name, command))
    return lenses


async def inlay_hints(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    uri = params.text_document.uri
    if not ls.options.inlay_hints or (view := await ls.view_of(uri)) is None:
        return []
    label_of = ls.session.labeller(view.source)
    hints = []
    for _, entry in view.within(uri):
        line = entry.shown.name_span.line
        end = len(view.source.lines[line - 1].rstrip())
        position = view.source.range(Span(line, end, line, end)).end
        if params.range.start.line <= position.line <= params.range.end.line:
            hints.append(types.InlayHint(position, entries.title(entry, label_of(entry)), padding_left=True))
    return hints


async def pulled_diagnostics(
    ls: Server, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    uri = params.text_document.uri
    view = await ls.view_of(uri)
    return types.RelatedFullDocumentDiagnosticReport(ls.diagnostics_of(view, uri) if view else [])


async def code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    if (view := await ls.view_of(uri)) is None:
        return []
    asked = Span(*view.source.point(uri, params.range.start), *view.source.point(uri, params.range.end))
    only = params.context.only

    def wanted(kind: str) -> bool:
        return not only or any((kind + ".").startswith(each + ".") for each in only)

    actions = diagnostics.quick_fixes(view, asked) if wanted(types.CodeActionKind.QuickFix) else []
    # Editors run source actions on save, and ask for them at each move of the cursor: ours are for when a user asks.
    is_automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    if wanted(_OWN_ACTIONS) and not is_automatic and (key := view.innermost(asked.line)):
        for name, title in _FUNCTION_COMMANDS.items():
            command = commands.at(uri, params.range.start, name, title)
            actions.append(types.CodeAction(title, _OWN_ACTIONS, command=command))
        if (reply := await ls.session.ask(view.source.path, partial(_statement, key))) and reply[1]:
            actions.append(diagnostics.action(reply[0].source, reply[1], _OWN_ACTIONS))
    return actions


def _statement(key: entries.Key, answer: Answer) -> Fix | None:
    from bigolens.contracts.documented import write_fix

    index = entries.index_of(key, answer.result.report)
    return write_fix(answer.result.analysis, index) if answer.result.analysis and index is not None else None
