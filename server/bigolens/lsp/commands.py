"""The server's commands. Each takes one object and gives one, with a `message` for the user."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
from lsprotocol import types

from bigolens import labels, wording
from bigolens.lsp import entries, labelling, listing, markdown, measuring, permission, tasks
from bigolens.lsp.entries import Entry, Key, View
from bigolens.lsp.project import Answer
from bigolens.lsp.protocol import Failure
from bigolens.lsp.request import Argument, Outcome, Request
from bigolens.lsp.server import Server
from bigolens.report import FunctionReport
from bigolens.settings import SettingsError

PREFIX = "bigolens.lsp."


def at(uri: str, position: types.Position, name: str, title: str) -> types.Command:
    point = {"line": position.line, "character": position.character}
    return types.Command(title, PREFIX + name, arguments=[{"uri": uri, "range": {"start": point, "end": point}}])


def register(server: Server) -> None:
    for name, method in _COMMANDS.items():
        server.protocol.fm.commands[PREFIX + name] = partial(_run, server, method)


async def _run(
    server: Server, method: Callable[[Request], Awaitable[Outcome]], params: types.ExecuteCommandParams
) -> Outcome:
    try:
        argument = msgspec.convert(next(iter(params.arguments or ()), None) or {}, Argument)
        outcome = await method(Request(server, argument, params.work_done_token))
    except msgspec.ValidationError as error:
        raise Failure(f"{params.command} got a wrong argument: {error}") from None
    except (labels.LabelsError, SettingsError, OSError) as error:
        raise Failure(str(error)) from None
    if outcome.setdefault("message", "") and not argument.quiet:
        server.tell(outcome["message"])
    return outcome


async def _estimate(request: Request) -> Outcome:
    view, start, end = await request.selection()
    placed, key = None, None
    if start == end:
        view, key = await _revealed(request)
        entry = view.entries[key]
        placed = request.server.session.labels.of(view).of(entry)
        name, span = entry.shown.qualified_name, entry.shown.name_span
    else:
        last_line = end[0] - (end[1] == 0)
        reply = await request.server.session.ask(view.source.path, partial(_cost_of_lines, start[0], last_line))
        if reply is None or reply[1] is None:
            raise Failure("The selection holds no whole statement.")
        view, entry = reply[0], Entry(reply[1], reply[1])
        name, span = "Selection", entry.shown.span
    function, title, label = entry.shown, entries.title(entry, placed), entries.current(placed)
    algorithms = label.algorithms if label else None
    sizes = ", ".join(wording.variables(function))
    return {
        "title": title,
        "markdown": f"### {markdown.escaped(name)}\n\n{markdown.function(view.source, entry, placed, in_full=True)}",
        "range": view.source.range(span),
        "function": key,
        "class": (label and label.label) or function.time.growth_class,
        "algorithms": [each.name for each in function.algorithms] if algorithms is None else algorithms,
        "message": "\n".join(
            [f"{name}: {title}" + (f", where {sizes}" if sizes else "")]
            + [f"line {view.source.place(note).range.start.line + 1}: {note.text}" for note in function.explanation]
        ),
    }


async def _reveal(request: Request) -> Outcome:
    await _revealed(request)
    return {}


async def _analyze_workspace(request: Request) -> Outcome:
    request.folder()
    survey, functions = request.server.survey, listing.Functions()
    run = partial(survey.run, functions)
    finished = await tasks.with_progress(request.server.protocol, request.token, "Analysing the workspace", run)
    return listing.outcome(await survey.hotspots(), functions, cancelled=not finished)


async def _hotspots(request: Request) -> Outcome:
    return await request.server.survey.hotspots()


async def _retrain(request: Request) -> Outcome:
    training = partial(request.server.models.retrain, request.folder())
    try:
        last = await tasks.with_progress(request.server.protocol, request.token, "Retraining the model", training)
    finally:
        request.server.session.model_changed()
    if last is None:
        return {"activated": False, "cancelled": True, "message": "Retraining was cancelled."}
    return {"cancelled": False, **last}


async def _reset_model(request: Request) -> Outcome:
    had_one = request.server.models.reset(request.folder())
    request.server.session.model_changed()
    return {"message": "The retrained model is deleted." if had_one else "This folder has no retrained model."}


async def _reload_model(request: Request) -> Outcome:
    request.server.forget_warnings()
    request.server.models.reload()
    request.server.session.model_changed()
    return {}


async def _clear_cache(request: Request) -> Outcome:
    await asyncio.to_thread(request.server.models.cache.clear)
    request.server.session.reset(request.server.session.folders)
    return {"message": "The cache is cleared."}


async def _revealed(request: Request) -> tuple[View, Key]:
    view, key = await request.function()
    request.server.session.revealed(view).add(key)
    if request.server.options.code_lens == "onDemand":
        request.server.refresh()
    return view, key


def _cost_of_lines(first: int, last: int, answer: Answer) -> FunctionReport | None:
    return answer.result.analysis.selection(first, last) if answer.result.analysis else None


_COMMANDS = {
    "estimate": _estimate,
    "reveal": _reveal,
    "correctEstimate": labelling.correct_estimate,
    "labelAlgorithm": labelling.label_algorithm,
    "keepLabel": labelling.keep_label,
    "reviewLabels": labelling.review_labels,
    "removeLabel": labelling.remove_label,
    "labelChoices": labelling.label_choices,
    "measure": measuring.measure,
    "measureChoices": measuring.measure_choices,
    "measurePermission": permission.measure_permission,
    "allowMeasuring": permission.allow_measuring,
    "analyzeWorkspace": _analyze_workspace,
    "hotspots": _hotspots,
    "retrain": _retrain,
    "resetModel": _reset_model,
    "reloadModel": _reload_model,
    "clearCache": _clear_cache,
}
