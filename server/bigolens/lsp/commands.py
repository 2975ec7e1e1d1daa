"""The server's commands. Each takes one object and gives one, with a `message` for the user."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
from lsprotocol import types

from bigolens import labels
from bigolens.lsp import estimate, labelling, listing, measuring, permission, tasks
from bigolens.lsp.protocol import Failure
from bigolens.lsp.request import Argument, Outcome, Request
from bigolens.lsp.server import Server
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


async def _analyze_workspace(request: Request) -> Outcome:
    request.folder()
    survey, functions = request.server.survey, listing.Functions()
    run = partial(survey.run, functions, request.argument.include_tests)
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


_COMMANDS = {
    "estimate": estimate.estimate,
    "reveal": estimate.reveal,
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
