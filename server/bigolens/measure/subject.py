"""The function to measure, with what the analysis knows of it."""

import os
from dataclasses import dataclass
from pathlib import Path

from bigolens import ir, languages
from bigolens.analysis import Analyzer
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.function_names import Candidate, positions_of, suggestions
from bigolens.measure.result import CannotMeasure
from bigolens.report import FunctionReport
from bigolens.reporting import Reporter
from bigolens.settings import Settings
from bigolens.sources import root_of
from bigolens.workspace.linker import Workspace


@dataclass(slots=True)
class Subject:
    function: ir.Function
    store: Summaries
    workspace: Workspace
    root: Path
    generator: ir.Function | None = None

    @property
    def module(self) -> ir.Module:
        return self.function.module

    @property
    def summary(self) -> Summary:
        return self.store.summary(self.function)

    @property
    def report(self) -> FunctionReport:
        return Reporter(self.module).function_report(self.summary)

    @property
    def is_constructor(self) -> bool:
        owner = self.function.owner
        return owner is not None and self.function in owner.methods.get(ir.CONSTRUCTOR, ())

    @property
    def needs_receiver(self) -> bool:
        return self.function.owner is not None and not self.function.is_static and not self.is_constructor

    @property
    def constructor(self) -> ir.Function | None:
        """That with the fewest parameters, where the function needs a receiver and the class has one."""
        if not self.needs_receiver or self.function.owner is None:
            return None
        constructors = self.store.methods(self.function.owner, ir.CONSTRUCTOR)
        return min(constructors, key=lambda each: len(each.params), default=None)

    def reached(self) -> list[ir.Function]:
        """The function, and those of its file that it is known to call."""
        found = [self.function]
        for function in found:
            callees = self.store.summary(function).callees.values()
            named = (each for each in dict.fromkeys(callees) if each.module is self.module and each.outer is None)
            found += [each for each in named if each not in found]
        return found


def subject_at(path: Path, name: str, generator: str | None, settings: Settings) -> Subject:
    """`generator` is `NAME` or `FILE:NAME`."""
    path = Path(os.path.abspath(path))
    root = root_of(path.parent)
    workspace = Workspace([root], lambda changed: None)
    module = _load(workspace, path)
    function = _named(module, name)
    subject = Subject(function, Analyzer(workspace, settings.costs).store, workspace, root)
    if generator:
        file, _, maker = generator.rpartition(":")
        subject.generator = _named(_load(workspace, Path(file)) if file else module, maker)
        if subject.generator.module.language != module.language:
            raise CannotMeasure("the generator must be in the same language as the function")
        if not subject.generator.params:
            raise CannotMeasure(f"the generator `{maker}` must take the size as its parameter")
    return subject


def _load(workspace: Workspace, path: Path) -> ir.Module:
    if not path.is_file():
        raise CannotMeasure(f"no such file: {path}")
    if languages.is_notebook(path):
        raise CannotMeasure("a notebook cannot be measured; copy the function into a source file")
    try:
        return workspace.load(str(path))
    except languages.Refusal as refusal:
        raise CannotMeasure(f"{path.name} cannot be read: {refusal}") from None


def _named(module: ir.Module, wanted: str) -> ir.Function:
    """`NAME@LINE` picks one of several that share a name."""
    candidates = [Candidate(each.qualified_name, line_of(each), module.language) for each in module.functions]
    found = [module.functions[position] for position in positions_of(wanted, candidates)]
    if not found:
        hint = suggestions(wanted, candidates)
        if mistakes := module.syntax_errors:
            hint += f"; there is a syntax error on line {line_at(module, mistakes[0].start)}"
        raise CannotMeasure(f"no function `{wanted}` in {os.path.basename(module.path)}{hint}")
    if len(found) > 1:
        choices = ", ".join(f"{each.qualified_name}@{line_of(each)}" for each in found)
        raise CannotMeasure(f"`{wanted}` names {len(found)} functions; give one of {choices}")
    if found[0].outer is not None and found[0].outer is not module.top_level:
        raise CannotMeasure(f"`{wanted}` exists only inside another function; measure that one")
    return found[0]


def line_at(module: ir.Module, offset: int) -> int:
    return len(module.source[: offset + 1].splitlines())


def line_of(function: ir.Function) -> int:
    return line_at(function.module, function.name_start)
