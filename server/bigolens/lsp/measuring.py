"""The command that measures a function. It alone runs the user's code, through `bigolens measure` as a child."""

import asyncio
import re
from functools import partial
from pathlib import Path

import msgspec

from bigolens import ir, languages, wording
from bigolens.bounds.algebra import Growth
from bigolens.bounds.notation import growth_class, growth_name
from bigolens.lsp import entries, labelling, permission, tasks
from bigolens.lsp.engine import folder_of
from bigolens.lsp.entries import Key, View
from bigolens.lsp.project import Answer
from bigolens.lsp.protocol import Failure
from bigolens.lsp.request import Outcome, Request
from bigolens.lsp.source import Source
from bigolens.measure.result import Measurement, Refused
from bigolens.workspace.disk import family_of

_FORECAST_SIZE = 100_000
_POLYNOMIALS = ((0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (3, 0))
_CLASS_GROWTHS = [*(Growth(False, degree, logs) for degree, logs in _POLYNOMIALS), Growth(True, 0, 0)]
_CLASSES = {growth_name(growth): growth_class(growth) for growth in _CLASS_GROWTHS}
"""Only the growths that are a class exactly: n√n would be mislabelled by its nearest."""
_REFUSAL = re.compile(re.escape(str(Refused("WHAT"))).replace("WHAT", "(.*)"))
_GENERATOR_FLAG = re.compile(r",? and add `--generator.*")
_GENERATOR_NAME = re.compile(r"make|gen|input|sample|random", re.IGNORECASE)


async def measure_choices(request: Request) -> Outcome:
    view, key = await _subject(request)
    return {"function": key, "language": view.source.language, "generators": await _generators(request, view, key)}


async def measure(request: Request) -> Outcome:
    view, key = await _subject(request)
    await _require_saved(view)
    granted = await permission.required(request, needs_python=view.source.language == "python")
    if granted is None:
        return {"state": "cancelled", "message": "Nothing was run."}
    argument = request.argument
    while True:
        outcome = await _run(request, view, key, granted.python)
        if argument.quiet:
            return outcome
        if outcome["state"] == "refused" and await _allows_io(request, outcome["message"]):
            argument.allow_io = True
        elif outcome.get("needsGenerator") and (generator := await _chosen_generator(request, view, key, outcome)):
            argument.generator = generator
        else:
            await _offer_label(request, key, outcome)
            return outcome


async def _subject(request: Request) -> tuple[View, Key]:
    uri = request.argument.uri or ""
    path = request.server.path_of(uri)
    if request.server.workspace.get_notebook_document(cell_uri=uri):
        raise Failure("A notebook's cell cannot be measured. Copy the function into a source file.")
    view, key = await request.function()
    if not Path(path).is_absolute():
        raise Failure("Save this document as a file first: measuring runs the code from the disk.")
    if view.entries[key].is_stale or view.entries[key].shown.has_syntax_error:
        raise Failure(f"Mend the syntax error in {view.entries[key].half_typed or key[0]} first.")
    return view, key


async def _require_saved(view: View) -> None:
    if not await asyncio.to_thread(_is_saved, view.source):
        raise Failure(f"Save {Path(view.source.path).name} first: measuring runs the code from the disk.")


def _is_saved(source: Source) -> bool:
    def lines(text: str) -> list[bytes]:
        """Editors differ in line ends, and in the encoding that they assume."""
        return text.encode("ascii", "ignore").rstrip().splitlines()

    try:
        return lines(languages.read_source(source.path)) == lines(source.text)
    except languages.Refusal:
        return False


async def _run(request: Request, view: View, key: Key, python: str | None) -> Outcome:
    server, name = request.server, key[0]
    await _require_saved(view)  # Again, since the file may have changed while a question was open.
    if server.measuring.locked():
        raise Failure("Another function is being measured. Wait for it, or cancel it.")
    work = partial(_measured, _arguments(request, view, key, python))
    try:
        async with server.measuring:
            found = await tasks.with_progress(server.protocol, request.token, f"Measuring {name}", work)
    except tasks.ChildFailed as failure:
        return _failed(name, failure.reason.removeprefix("bigolens: "))
    if found is None:
        return {"state": "cancelled", "message": "Measuring was cancelled."}
    found.notes += await _caveats(request, view, key)
    return {
        "state": "measured",
        "measurement": msgspec.to_builtins(found),
        **await asyncio.to_thread(_worded, found),
        "label": _label(request, view, key, found),
    }


def _arguments(request: Request, view: View, key: Key, python: str | None) -> list[str]:
    argument = request.argument
    options = ["--format=json", "--progress", f"--at={argument.at or _FORECAST_SIZE}"]
    if python:
        options.append(f"--python={python}")
    if argument.allow_io:
        options.append("--allow-io")
    if argument.generator:
        file, _, maker = argument.generator.rpartition(":")
        options.append(
            f"--generator={permission.folder_for(request) / file}:{maker}" if file else f"--generator={maker}"
        )
    return [*options, "--", view.source.path, f"{key[0]}@{view.entries[key].shown.name_span.line}"]


async def _measured(arguments: list[str], report: tasks.Report) -> Measurement:
    found = None
    async with tasks.child("Measuring", "bigolens", "measure", *arguments, cleans_up=True) as lines:
        async for line in lines:
            if "progress" in line:
                report(line["progress"], line["message"])
            else:
                found = msgspec.convert(line, Measurement)
    if found is None:
        raise Failure("Measuring ended without a result.")
    return found


def _worded(found: Measurement) -> Outcome:
    # These bring in all of measuring, which the server's start need not wait for.
    from bigolens.lsp import measured
    from bigolens.measure import drawing

    return {"message": "\n".join(drawing.lines(found)), "texts": measured.texts(found)}


def _failed(name: str, reason: str) -> Outcome:
    """The reason, less its advice on command-line flags."""
    if refusal := _REFUSAL.search(reason):
        return {"state": "refused", "reason": refusal[1], "message": f"`{name}` was stopped: {refusal[1]}."}
    reason, count = _GENERATOR_FLAG.subn(", and choose it as the generator.", reason)
    message = f"{name} could not be measured. {reason}"
    return {"state": "failed", "reason": reason, "needsGenerator": count > 0, "message": message}


async def _caveats(request: Request, view: View, key: Key) -> list[str]:
    """Where the measurement may not be about what the editor shows."""
    session, entry, notes = request.server.session, view.entries[key], []
    if entry.shown.time.growth != entry.analysed.time.growth:
        shown = wording.bound(entry.shown.time)
        notes.append(f"The lens shows the model's estimate, {shown}. The verdict is about the analysis's own bound.")
    others = [session.source(path) for path in session.documents if path != view.source.path]
    for other in filter(None, others):
        may_be_imported = family_of(other.language) == family_of(view.source.language) and Path(other.path).is_file()
        if may_be_imported and not languages.is_notebook(other.path) and not await asyncio.to_thread(_is_saved, other):
            notes.append(f"`{Path(other.path).name}` has unsaved changes. If the function uses it, the saved text ran.")
    return notes


def _label(request: Request, view: View, key: Key, found: Measurement) -> Outcome | None:
    """The class to offer as a label, where the points clearly contradict an estimate."""
    session, entry, time = request.server.session, view.entries[key], found.time
    measured = None if time.alternatives else _CLASSES.get(time.growth or "")
    contradicts_estimate = found.verdict in ("slower", "faster") and time.basis != "derived"
    # A class sets every size to n. On an n by n grid, say, the measurement's n is another.
    means_same_n = time.bound_growth == entry.analysed.time.growth
    label = entries.current(session.labels.of(view).of(entry))
    shown = (label and label.label) or entry.shown.time.growth_class
    if measured is None or measured == shown or not (contradicts_estimate and means_same_n):
        return None
    if folder_of(view.source.path, session.folders) is None:
        return None
    version = labelling.version_of(session.labels.of(view).outline, labelling.definition_of(entry))
    return {"name": measured, "title": wording.CLASS_BOUNDS[measured], "version": version}


async def _generators(request: Request, view: View, key: Key) -> list[str]:
    reply = await request.server.session.ask(view.source.path, _takers_of_a_size)
    names = [name for name in dict.fromkeys(reply[1] if reply else ()) if name != key[0]]
    return sorted(names, key=lambda name: not _GENERATOR_NAME.search(name))


def _takers_of_a_size(answer: Answer) -> list[str]:
    def could_generate(function: ir.Function) -> bool:
        stands_alone = function.outer in (None, function.module.top_level) and (
            not function.owner or function.is_static
        )
        return stands_alone and bool(function.name) and len(function.params) == 1

    analysis = answer.result.analysis
    return [each.qualified_name for each in analysis.module.functions if could_generate(each)] if analysis else []


async def _allows_io(request: Request, refusal: str) -> bool:
    question = f"{refusal} Let it use files, the network and other processes? It will be called many times."
    return await request.choice(question, {"no": "Do not run it", "yes": "Allow for this run"}) == "yes"


async def _chosen_generator(request: Request, view: View, key: Key, outcome: Outcome) -> str | None:
    names = await _generators(request, view, key)
    titles = {name: f"Use {name} as the generator" for name in names}
    return await request.choice(outcome["message"], titles) if names else None


async def _offer_label(request: Request, key: Key, outcome: Outcome) -> None:
    if not (label := outcome.get("label")):
        return
    question = f"{key[0]} measured as {label['title']}, against the estimate. Save that as its label?"
    if await request.choice(question, {"yes": "Save the label", "no": "Leave it"}) == "yes":
        argument = request.argument
        argument.function, argument.label, argument.version = key, label["name"], label["version"]
        outcome["message"] += "\n" + (await labelling.correct_estimate(request))["message"]
