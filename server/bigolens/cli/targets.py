"""From the command's paths and options to the files to analyse, each with its project."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from bigolens import settings
from bigolens.cli import piped
from bigolens.function_names import Candidate, positions_of
from bigolens.languages import Refusal, is_foreign_notebook, is_source
from bigolens.report import FileReport
from bigolens.settings import Constraint, Settings
from bigolens.sources import Reason, Skipped, contents, root_of, source_files


class UsageError(Exception):
    pass


class Project(NamedTuple):
    root: str
    """Where imports are resolved."""
    settings: Settings


class Target(NamedTuple):
    path: str
    shown: str
    """The path as the user would type it."""
    project: Project
    content: piped.Piped | None = None
    """What stands in for the file's content."""
    explained: str | None = None
    """The function that is to get a breakdown, or nothing for all of them."""


@dataclass(slots=True)
class Selection:
    targets: dict[str, Target] = field(default_factory=dict)
    """A path that does not exist is among them, so that it is listed with its error."""
    skipped: dict[str, Skipped] = field(default_factory=dict)
    """Only when grading. Like `students`, it holds paths as they are shown."""
    students: dict[str, str] = field(default_factory=dict)
    """For each file, what holds it directly inside the folder that was given."""


def select(options: Namespace) -> Selection:
    here = Path.cwd()
    if options.command == "analyze":
        _check_analyze(options)
    if options.config and not (options.config.suffix.lower() == ".toml" and options.config.is_file()):
        raise UsageError(f"--config: {options.config} is not a .toml file")
    # Like an editor opened here. It also keeps a submission's own settings file from loosening the task's.
    own_settings = settings.find(here)

    @cache
    def settings_in(place: Path) -> Settings:
        return _with_options(settings.load(place), options)

    @cache
    def project_of(folder: Path) -> Project:
        is_here = own_settings is not None and folder.is_relative_to(own_settings.parent)
        file = options.config or (own_settings if is_here else settings.find(folder))
        root = root_of(folder)
        return Project(str(root), settings_in(file or (here if folder.is_relative_to(here) else root)))

    left_out = _left_out_of(here, project_of(here).settings, options) if options.force_exclude else set()
    found = Selection()
    for given in options.paths:
        path = os.path.abspath(given)
        if given == piped.ARGUMENT and options.command == "analyze":
            shown = options.stdin_filename or piped.SHOWN
            path = os.path.abspath(shown)
            if not (path in found.targets and found.targets[path].content):
                found.targets[path] = Target(path, shown, project_of(Path(path).parent), _piped(options))
        elif given and os.path.isdir(path):
            _add_folder(found, given, project_of(Path(path)), options)
        else:
            project = project_of(Path(path).parent)
            if not (options.force_exclude and (path in left_out or _is_left_out(path, project.settings))):
                found.targets.setdefault(path, Target(path, given, project))
                found.students.setdefault(legible(given), legible(given))
    found.skipped = {path: each for path, each in found.skipped.items() if path not in found.targets}
    return found


def _check_analyze(options: Namespace) -> None:
    if options.include_tests and not options.top:
        raise UsageError("--include-tests needs --top; without it, every file is shown")
    for option in ("explain", "function"):
        if options.top and getattr(options, option, None):
            raise UsageError(f"--top cannot go with --{option}")
    if (options.language or options.stdin_filename) and piped.ARGUMENT not in options.paths:
        raise UsageError("--language and --stdin-filename are for standard input; give - as the PATH")
    if options.function == "":
        raise UsageError("--function needs a name")


def _piped(options: Namespace) -> piped.Piped:
    try:
        return piped.read(options)
    except Refusal as refusal:
        raise UsageError(f"standard input: {refusal}") from None


def functions_named(wanted: str, report: FileReport) -> list[int]:
    """Their positions in the report."""
    functions = [Candidate(each.qualified_name, each.name_span.line, report.language) for each in report.functions]
    return positions_of(wanted, functions)


def _is_left_out(path: str, found: Settings) -> bool:
    return found.excludes(path) or not is_source(path) or is_foreign_notebook(path)


def _left_out_of(folder: Path, found: Settings, options: Namespace) -> set[str]:
    """The given paths that a run over the folder would skip. It is the same walk, but only along these paths."""
    ways = {path: {path, *map(str, Path(path).parents)} for path in map(os.path.abspath, options.paths)}
    only = set().union(*ways.values())
    walk = _graded(folder, found, options, only) if _is_grading(found, options) else contents(folder, found, only=only)
    skipped = {each.path for each in walk if isinstance(each, Skipped)}
    return {path for path, way in ways.items() if way & skipped}


def _is_grading(found: Settings, options: Namespace) -> bool:
    return options.command == "check" and options.base is None and bool(found.constraints)


def legible(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _add_folder(found: Selection, given: str, project: Project, options: Namespace) -> None:
    folder = Path(os.path.abspath(given))
    is_grading = _is_grading(project.settings, options)
    if getattr(options, "by_folder", False) and not is_grading:
        raise UsageError("--by-folder needs a constraint, such as --max-time, and cannot go with --base")
    for each in _graded(folder, project.settings, options) if is_grading else source_files(folder, project.settings):
        path = each if isinstance(each, str) else each.path
        if isinstance(each, str) and is_foreign_notebook(path):
            each = Skipped(path, Reason.OTHER_LANGUAGE)
        inside = path[len(str(folder)) :].lstrip(os.sep)
        shown = os.path.normpath(os.path.join(given, inside))
        found.students[legible(shown)] = legible(os.path.normpath(os.path.join(given, inside.partition(os.sep)[0])))
        if isinstance(each, str):
            found.targets.setdefault(path, Target(path, shown, project))
        elif is_grading and _is_worth_listing(path, project.settings, options):
            found.skipped.setdefault(path, each._replace(path=legible(shown)))


def _is_worth_listing(skipped: str, found: Settings, options: Namespace) -> bool:
    is_output = options.output and skipped == os.path.abspath(options.output)
    return not is_output and (_holds_for_all(found) or found.is_near_constraints(skipped))


def _holds_for_all(found: Settings) -> bool:
    return any(each.paths == ("*",) for each in found.constraints)


def _graded(folder: Path, found: Settings, options: Namespace, only: Set[str] | None = None) -> Iterator[str | Skipped]:
    """Only whoever set the constraints can hide a file from them with a `.gitignore`."""
    is_set_here = bool(_given_constraint(options))
    unignored = set() if _holds_for_all(found) else set(source_files(folder, found, only))
    for each in contents(folder, found, folder.parent if is_set_here else Path(found.root), only):
        if isinstance(each, str) and not (each in unignored or found.constraints_for(each)):
            each = Skipped(each, Reason.IGNORED)
        yield each


def _given_constraint(options: Namespace) -> dict[str, object]:
    if options.command != "check":
        return {}
    keys = ("max_time", "max_space", "require", "forbid", "forbid_calls", "function")
    return {key.replace("_", "-"): value for key in keys if (value := getattr(options, key, None)) not in (None, [])}


def _with_options(found: Settings, options: Namespace) -> Settings:
    try:
        if given := _given_constraint(options):
            constraint = msgspec.convert(given, Constraint)
            constraint.check_algorithms((*found.algorithms, *_known_to(options.model)))
            found = replace(found, constraints=(*found.constraints, constraint))
        return replace(found, exclude=(*found.exclude, *options.exclude), model=found.model or bool(options.model))
    except ValueError as error:
        raise UsageError(error) from None


def _known_to(model: Path | None) -> list[str]:
    from bigolens.inference.folder import read_config

    return list(read_config(model).thresholds) if model else []
