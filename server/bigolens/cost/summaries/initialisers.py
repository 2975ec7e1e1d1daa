"""The cost of the code that runs outside functions, which is part of the program's."""

from dataclasses import replace

from bigolens import ir
from bigolens.cost.summaries.running import Mode
from bigolens.cost.summaries.store import Summaries
from bigolens.cost.summary import Summary
from bigolens.library import library_for

_WORK = (ir.Call, ir.New, ir.Loop, ir.ForEach)


def with_initialisers(store: Summaries, module: ir.Module, program: Summary) -> Summary:
    """The program, plus each initialiser that costs more. One that costs less would only add letters."""
    parts = [*module.initialisers, *([module.top_level] if program.function is not module.top_level else [])]
    # Nothing runs a library's file from its start, and reading one of its fields as a whole program is slow.
    is_runnable = library_for(module.language).entry_point in ("", *(each.name for each in module.functions))
    for part in parts:
        if program.time_basis != "unknown" and any(isinstance(node, _WORK) for node in store.overview(part).nodes):
            summary = store.summary(part)
            if summary.reads_input and is_runnable:
                summary = store.summary(part, Mode.PROGRAM)
            program = _added(program, summary)
    return program


def _added(program: Summary, part: Summary) -> Summary:
    if part.time_basis == "unknown":
        return replace(program, time_basis="unknown", space_basis="unknown", doubt=part.doubt)
    # Top-level code that is not the program only sets it up or shows it off.
    is_doubtful = part.time_basis == "estimated" and part.function is not part.function.module.top_level
    if part.time.growth > program.time.growth:
        program = replace(program, time=program.time + part.time, charges=[*program.charges, *part.charges])
        program.certain_time += part.certain_time
        is_doubtful = part.time_basis == "estimated"
    if is_doubtful and program.time_basis == "derived":
        program = replace(program, time_basis="estimated", doubt=part.doubt)
    if part.space.growth > program.space.growth:
        program = replace(program, space=program.space + part.space)
        program.certain_space += part.certain_space
        if part.space_basis != "derived":
            program.space_basis, program.doubt = part.space_basis, program.doubt or part.doubt
    return program
