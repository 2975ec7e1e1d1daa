"""From the command's paths and options to the files to analyse, each with its project."""

import os
from argparse import Namespace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from bigolens import settings
from bigolens.languages import is_source
from bigolens.settings import Constraint, Settings
from bigolens.sources import root_of, source_files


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


def targets_of(options: Namespace) -> list[Target]:
    """A path that does not exist is among them, so that it is listed with its error."""
    here = Path.cwd()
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

    found: dict[str, Target] = {}
    for given in options.paths:
        path = os.path.abspath(given)
        if given and os.path.isdir(path):
            project = project_of(Path(path))
            for file in source_files(Path(path), project.settings):
                shown = os.path.normpath(os.path.join(given, file[len(path) :].lstrip(os.sep)))
                found.setdefault(file, Target(file, shown, project))
        else:
            project = project_of(Path(path).parent)
            if not (options.force_exclude and (project.settings.excludes(path) or not is_source(path))):
                found.setdefault(path, Target(path, given, project))
    return list(found.values())


def _with_options(found: Settings, options: Namespace) -> Settings:
    keys = ("max_time", "max_space", "require", "forbid", "forbid_calls", "function")
    given = {key.replace("_", "-"): value for key in keys if (value := getattr(options, key, None)) not in (None, [])}
    try:
        if given:
            constraint = msgspec.convert(given, Constraint)
            constraint.check_algorithms((*found.algorithms, *_known_to(options.model)))
            found = replace(found, constraints=(*found.constraints, constraint))
        return replace(found, exclude=(*found.exclude, *options.exclude), model=found.model or bool(options.model))
    except ValueError as error:
        raise UsageError(error) from None


def _known_to(model: Path | None) -> list[str]:
    from bigolens.inference.folder import read_config

    return list(read_config(model).thresholds) if model else []
