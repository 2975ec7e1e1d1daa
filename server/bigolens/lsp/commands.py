"""The server's commands. Each takes one object and gives one, with a `message` for the user."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from lsprotocol import types

from bigolens import labels, wording
from bigolens.lsp import entries, markdown, survey, tasks
from bigolens.lsp.engine import folder_of
from bigolens.lsp.entries import Entry, Key, View
from bigolens.lsp.excerpt import excerpt
from bigolens.lsp.project import Answer
from bigolens.lsp.protocol import Failure
from bigolens.lsp.server import Server
from bigolens.lsp.source import path_of
from bigolens.report import ALGORITHMS, FunctionReport
from bigolens.settings import algorithm_name

PREFIX = "bigolens.lsp."
Outcome = dict[str, Any]


class _Argument(msgspec.Struct):
    uri: str | None = None
    range: dict[str, dict[str, int]] | None = None
    label: str | None = None
    algorithms: list[str] | None = None
    quiet: bool = False


class _Target(NamedTuple):
    view: View
    key: Key
    entry: Entry


def at(uri: str, position: types.Position, name: str, title: str) -> types.Command:
    point = {"line": position.line, "character": position.character}
    return types.Command(title, PREFIX + name, arguments=[{"uri": uri, "range": {"start": point, "end": point}}])


def register(server: Server) -> None:
    for name, method in _COMMANDS.items():
        server.protocol.fm.commands[PREFIX + name] = partial(_run, server, method)


async def _run(
    server: Server, method: Callable[[_Request], Awaitable[Outcome]], params: types.ExecuteCommandParams
) -> Outcome:
    try:
        argument = msgspec.convert(next(iter(params.arguments or ()), None) or {}, _Argument)
        outcome = await method(_Request(server, argument, params.work_done_token))
    except msgspec.ValidationError as error:
        raise Failure(f"{params.command} got a wrong argument: {error}") from None
    except (labels.LabelsError, OSError) as error:
        raise Failure(str(error)) from None
    if outcome.setdefault("message", "") and not argument.quiet:
        server.tell(outcome["message"])
    return outcome


@dataclass
class _Request:
    server: Server
    argument: _Argument
    token: types.ProgressToken | None

    async def estimate(self) -> Outcome:
        view, start, end = await self._selection()
        label = None
        if start == end:
            view, _, entry = await self._revealed()
            label = self.server.session.labeller(view.source)(entry)
            name, span = entry.shown.qualified_name, entry.shown.name_span
        else:
            last_line = end[0] - (end[1] == 0)
            reply = await self.server.session.ask(view.source.path, partial(_cost_of_lines, start[0], last_line))
            if reply is None or reply[1] is None:
                raise Failure("The selection holds no whole statement.")
            view, entry = reply[0], Entry(reply[1], reply[1])
            name, span = "Selection", entry.shown.span
        function, title = entry.shown, entries.title(entry, label)
        algorithms = label.algorithms if label else None
        sizes = ", ".join(wording.variables(function))
        return {
            "title": title,
            "markdown": f"### {markdown.escaped(name)}\n\n{markdown.function(view.source, entry, label, in_full=True)}",
            "range": view.source.range(span),
            "class": (label and label.label) or function.time.growth_class,
            "algorithms": [each.name for each in function.algorithms] if algorithms is None else algorithms,
            "message": "\n".join(
                [f"{name}: {title}" + (f", where {sizes}" if sizes else "")]
                + [f"line {view.source.place(note).range.start.line + 1}: {note.text}" for note in function.explanation]
            ),
        }

    async def reveal(self) -> Outcome:
        await self._revealed()
        return {}

    async def correct_estimate(self) -> Outcome:
        target = await self._function()
        growth = self.argument.label or await self._choice(target, "What is the time of", wording.CLASS_BOUNDS)
        if growth is None:
            return {}
        if growth not in wording.CLASS_BOUNDS:
            raise Failure(f"{growth!r} is not one of the classes: {', '.join(wording.CLASS_BOUNDS)}.")
        await self._save(target, label=growth)
        return {"message": f"Labelled {target.entry.shown.name} as {wording.CLASS_BOUNDS[growth]}."}

    async def label_algorithm(self) -> Outcome:
        target = await self._function()
        if (titles := self.argument.algorithms) is None:
            chosen = await self._choice(target, "Which algorithm is", {"": "none", **self._algorithms()})
            if chosen is None:
                return {}
            titles = [chosen] if chosen else []
        names = [*dict.fromkeys(filter(None, map(algorithm_name, titles)))]
        await self._save(target, algorithms=names)
        said = ", ".join(map(wording.algorithm, names)) or "no algorithm"
        return {"message": f"Labelled {target.entry.shown.name} as {said}."}

    async def remove_label(self) -> Outcome:
        view, _, entry = await self._function()
        if self.server.session.labeller(view.source)(entry) is None:
            raise Failure(f"{entry.shown.name} has no label.")
        await asyncio.to_thread(
            labels.remove, self._folder() / labels.FILE_NAME, view.source.fingerprint(entry.shown.span)
        )
        self.server.session.labels_changed()
        return {"message": f"Removed the label of {entry.shown.name}."}

    async def label_choices(self) -> Outcome:
        kinds = {"classes": wording.CLASS_BOUNDS, "algorithms": self._algorithms()}
        return {kind: [{"name": name, "title": title} for name, title in own.items()] for kind, own in kinds.items()}

    async def analyze_workspace(self) -> Outcome:
        self._folder()
        found = survey.Survey(self.server.session, self.server.models)
        finished = await tasks.with_progress(self.server.protocol, self.token, "Analysing the workspace", found.run)
        return found.outcome(cancelled=not finished)

    async def retrain(self) -> Outcome:
        training = partial(self.server.models.retrain, self._folder())
        try:
            last = await tasks.with_progress(self.server.protocol, self.token, "Retraining the model", training)
        finally:
            self.server.session.model_changed()
        if last is None:
            return {"activated": False, "cancelled": True, "message": "Retraining was cancelled."}
        return {"activated": last["activated"], "cancelled": False, "message": last["message"]}

    async def reset_model(self) -> Outcome:
        had_one = self.server.models.reset(self._folder())
        self.server.session.model_changed()
        return {"message": "The retrained model is deleted." if had_one else "This folder has no retrained model."}

    async def reload_model(self) -> Outcome:
        self.server.forget_warnings()
        self.server.models.reload()
        self.server.session.model_changed()
        return {}

    async def clear_cache(self) -> Outcome:
        await asyncio.to_thread(self.server.models.cache.clear)
        self.server.session.reset(self.server.session.folders)
        return {"message": "The cache is cleared."}

    def _folder(self) -> Path:
        folders, uri = self.server.session.folders, self.argument.uri
        if folder := folder_of(self.server.path_of(uri), folders) if uri else next(iter(folders), None):
            return folder
        raise Failure(f"{Path(path_of(uri)).name} is not in a workspace folder." if uri else "Open a folder first.")

    async def _selection(self) -> tuple[View, tuple[int, int], tuple[int, int]]:
        uri = self.argument.uri or ""
        if (view := await self.server.view_of(uri)) is None:
            raise Failure("Open a Python, Java, JavaScript, TypeScript or C++ file first.")
        if view.report.error:
            raise Failure(f"This file is not analysed: {view.report.error}")
        try:
            start, end = (types.Position(**(self.argument.range or {})[side]) for side in ("start", "end"))
        except (KeyError, TypeError, ValueError):
            raise Failure("The command needs a `range` with a `start` and an `end` position.") from None
        return view, view.source.point(uri, start), view.source.point(uri, end)

    async def _function(self) -> _Target:
        view, start, _ = await self._selection()
        if (key := view.named_at(*start) or view.innermost(start[0])) is None:
            raise Failure("Put the cursor in a function first.")
        return _Target(view, key, view.entries[key])

    async def _revealed(self) -> _Target:
        target = await self._function()
        self.server.session.revealed(target.view).add(target.key)
        if self.server.options.code_lens == "onDemand":
            self.server.refresh()
        return target

    def _algorithms(self) -> dict[str, str]:
        session = self.server.session
        known = session.labels_in(folder_of(self.server.path_of(self.argument.uri or ""), session.folders))
        names = {*ALGORITHMS, *(name for label in known.values() for name in label.algorithms or ())}
        return {name: wording.algorithm(name) for name in sorted(names)}

    async def _choice(self, target: _Target, question: str, titles: dict[str, str]) -> str | None:
        actions = [types.MessageActionItem(title) for title in titles.values()]
        params = types.ShowMessageRequestParams(
            types.MessageType.Info, f"{question} {target.entry.shown.name}?", actions
        )
        chosen = await self.server.window_show_message_request_async(params)
        return next((name for name, title in titles.items() if chosen and title == chosen.title), None)

    async def _save(self, target: _Target, label: str | None = None, algorithms: list[str] | None = None) -> None:
        folder, source, function = self._folder(), target.view.source, target.entry.shown
        reply = await self.server.session.ask(source.path, partial(_excerpt, target.key))
        if target.entry.is_stale or reply is None or (code := reply[1]) is None:
            raise Failure(f"Mend the syntax error in {function.name} first.")
        view = reply[0]
        row = labels.Label(
            path=Path(source.path).relative_to(folder).as_posix(),
            function=function.qualified_name,
            label=label,
            algorithms=algorithms,
            language=source.language,
            fingerprint=view.source.fingerprint(view.entries[target.key].shown.span),
            code=code,
        )
        await asyncio.to_thread(labels.save, folder / labels.FILE_NAME, row)
        self.server.session.revealed(view).add(target.key)
        self.server.session.labels_changed()


def _cost_of_lines(first: int, last: int, answer: Answer) -> FunctionReport | None:
    return answer.result.analysis.selection(first, last) if answer.result.analysis else None


def _excerpt(key: Key, answer: Answer) -> str | None:
    analysis, index = answer.result.analysis, entries.index_of(key, answer.result.report)
    return excerpt(analysis, analysis.module.functions[index]) if analysis and index is not None else None


_COMMANDS = {
    "estimate": _Request.estimate,
    "reveal": _Request.reveal,
    "correctEstimate": _Request.correct_estimate,
    "labelAlgorithm": _Request.label_algorithm,
    "removeLabel": _Request.remove_label,
    "labelChoices": _Request.label_choices,
    "analyzeWorkspace": _Request.analyze_workspace,
    "retrain": _Request.retrain,
    "resetModel": _Request.reset_model,
    "reloadModel": _Request.reload_model,
    "clearCache": _Request.clear_cache,
}
