"""The requests about a document: hovers, lenses, inlay hints, diagnostics and code actions."""

from collections.abc import Iterator
from functools import partial

from lsprotocol import types

from bigolens import findings, wording
from bigolens.labels.outline import Definition
from bigolens.labels.placement import Placed, State
from bigolens.lsp import commands, diagnostics, entries, labelling, legacy_actions, markdown
from bigolens.lsp.entries import Entry, Key, View
from bigolens.lsp.project import Answer
from bigolens.lsp.server import Server
from bigolens.lsp.source import Source
from bigolens.report import LEARNED_ALGORITHMS, Fix, Span

_OWN_ACTIONS = "source.bigolens"
_FUNCTION_COMMANDS = {
    "estimate": "Estimate complexity",
    "correctEstimate": "Correct this estimate",
    "labelAlgorithm": "Label algorithm",
}
_LABEL_COMMANDS = {"keepLabel": "Keep label", "removeLabel": "Remove label"}


def register(server: Server) -> None:
    pulled = types.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)
    kinds = [types.CodeActionKind.QuickFix, _OWN_ACTIONS]
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(inlay_hints)
    server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, pulled)(pulled_diagnostics)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(kinds))(code_actions)
    legacy_actions.register(server.protocol)


async def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    uri = params.text_document.uri
    if (reply := await ls.session.at(ls.path_of(uri), uri, params.position)) is None or not reply[1]:
        return None
    source, found = reply
    document = ls.session.documents.get(source.path)
    view = document.view if document else None
    point = source.point(uri, params.position)
    if isinstance(found, list):
        if view and _warning_says_it(ls, view, source, point):
            return None
        text = markdown.notes(source, found, point[0])
    else:
        placed = ls.session.labels.of(view).of(found) if view else None
        text = markdown.function(source, found, placed, has_bounds=not _hint_says_it(ls, found, placed, point))
    return types.Hover(_content(ls, text))


def _hint_says_it(ls: Server, entry: Entry, placed: Placed | None, point: tuple[int, int]) -> bool:
    """Whether the client's hover already gives the function's bounds, in the hint on its name."""
    if not ls.options.diagnostics_in_hover or entries.overruling_class(entry, placed):
        return False
    span = diagnostics.hint_span(entry, placed, ls.options)
    return span is not None and span[:2] <= point < span[2:]


def _warning_says_it(ls: Server, view: View, source: Source, point: tuple[int, int]) -> bool:
    """Whether the client's hover already gives the cost of the code there, in a warning about that cost."""
    if not ls.options.diagnostics_in_hover or ls.options.diagnostics == "off" or view.source is not source:
        return False
    return any(finding.rule in findings.RULES for finding in diagnostics.findings_at(view, Span(*point, *point)))


def _content(ls: Server, text: str) -> types.MarkupContent:
    if ls.protocol.prefers_markdown():
        return types.MarkupContent(types.MarkupKind.Markdown, text)
    return types.MarkupContent(types.MarkupKind.PlainText, markdown.as_plain_text(text))


async def code_lenses(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri
    if not ls.session.client_shows_lenses:
        ls.session.client_shows_lenses = True
        if ls.options.inlay_hints:
            ls.refresh()  # The hints that it got before would double the lenses.
    if ls.options.code_lens == "off" or (view := await ls.view_of(uri)) is None:
        return []
    label_of = ls.session.labels.of(view).of
    lenses: list[types.CodeLens] = []

    def add(span: Span, titles: dict[str, str]) -> None:
        place = view.source.range(span)
        lenses.extend(types.CodeLens(place, commands.at(uri, place.start, *each)) for each in titles.items())

    for key, entry in view.within(uri):
        placed = label_of(entry)
        if _lens_has_bounds(ls, view, key):
            add(entry.shown.name_span, {"estimate": entries.title(entry, placed), **_choices(placed)})
        else:
            add(entry.shown.name_span, {"reveal": _FUNCTION_COMMANDS["estimate"]})
    for span, title, placed in _class_titles(ls, view, uri):
        add(Span(*span[:2], *span[:2]), {"labelAlgorithm": title, **_choices(placed)})
    return lenses


def _lens_has_bounds(ls: Server, view: View, key: Key) -> bool:
    return ls.options.code_lens == "automatic" or key in ls.session.revealed(view)


def _choices(placed: Placed | None) -> dict[str, str]:
    return _LABEL_COMMANDS if placed and placed.state is State.OUT_OF_DATE else {}


def _class_titles(ls: Server, view: View, uri: str) -> Iterator[tuple[Span, str, Placed | None]]:
    """A class shows its label, or else the learned and taught names that the model finds in it as a whole."""
    labelled = ls.session.labels.of(view).placed
    taught = {name for row in ls.session.labels.rows(view.source.path) for name in row.algorithms or ()}
    taught.update(LEARNED_ALGORITHMS)
    for owner in view.report.classes:
        placed = labelled.get(Definition(owner.name, owner.span, True))
        found = [wording.algorithm(name) for name in view.class_algorithms.get(owner.name, ()) if name in taught]
        if (placed or found) and view.source.holds(uri, owner.span):
            yield owner.span, entries.remark(placed) if placed else ", ".join(found), placed


async def inlay_hints(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    uri = params.text_document.uri
    if not ls.options.inlay_hints or (view := await ls.view_of(uri)) is None:
        return []
    label_of, hints = ls.session.labels.of(view).of, []

    def place(line: int) -> types.Position | None:
        end = len(view.source.lines[line - 1].rstrip())
        position = view.source.range(Span(line, end, line, end)).end
        return position if params.range.start.line <= position.line <= params.range.end.line else None

    has_lenses = ls.session.client_shows_lenses and ls.options.code_lens != "off"
    for key, entry in view.within(uri):
        if not (has_lenses and _lens_has_bounds(ls, view, key)) and (position := place(entry.shown.name_span.line)):
            tooltip = _content(ls, markdown.function(view.source, entry, label_of(entry)))
            label = entries.hint(entry, label_of(entry))
            hints.append(types.InlayHint(position, label, tooltip=tooltip, padding_left=True))
    for span, title, _ in _class_titles(ls, view, uri):
        if not has_lenses and (position := place(span.line)):
            hints.append(types.InlayHint(position, entries.shortened(title), tooltip=title, padding_left=True))
    return hints


async def pulled_diagnostics(
    ls: Server, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    uri = params.text_document.uri
    view = await ls.view_of(uri)
    return types.RelatedFullDocumentDiagnosticReport(ls.diagnostics_of(view, uri) if view else [])


async def code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction] | list[types.Command]:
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
    if wanted(_OWN_ACTIONS) and not is_automatic and (found := labelling.target_at(view, *asked[:2])):
        definition, key = found
        titles = {name: title for name, title in _FUNCTION_COMMANDS.items() if key or name == "labelAlgorithm"}
        if placed := ls.session.labels.of(view).placed.get(definition):
            titles |= _choices(placed) or {"removeLabel": _LABEL_COMMANDS["removeLabel"]}
        if key and not only:  # It runs the code, and an editor that asks for one kind may apply all that it gets.
            titles["measure"] = "Measure function (runs it)"
        for name, title in titles.items():
            command = commands.at(uri, params.range.start, name, title)
            actions.append(types.CodeAction(title, _OWN_ACTIONS, command=command))
        if key and (reply := await ls.session.ask(view.source.path, partial(_statement, key))) and reply[1]:
            actions.append(diagnostics.action(reply[0].source, reply[1], _OWN_ACTIONS))
    return actions if ls.protocol.takes_code_actions() else legacy_actions.as_commands(ls.protocol, actions)


def _statement(key: Key, answer: Answer) -> Fix | None:
    from bigolens.contracts.documented import write_fix

    index = entries.index_of(key, answer.result.report)
    return write_fix(answer.result.analysis, index) if answer.result.analysis and index is not None else None
