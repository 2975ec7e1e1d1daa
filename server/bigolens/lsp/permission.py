"""Whether measuring may run a folder's code, and with which Python. No file in the folder has a say in that."""

import sys
from pathlib import Path

import msgspec

from bigolens import labels
from bigolens.files import replace_file
from bigolens.lsp.engine import folder_of
from bigolens.lsp.protocol import Failure
from bigolens.lsp.request import Outcome, Request

WHAT_RUNS = (
    "Measuring runs the function, the top-level code of its file and what that imports, with your rights. "
    "Code that uses files, the network or other processes is stopped, but that check is no sandbox."
)
_ENVIRONMENTS = (".venv", "venv", "env", ".conda")
_PROGRAMS = ("bin/python", "Scripts/python.exe", "python.exe")
_ALLOW, _FORBID = "allow", "forbid"


class Permission(msgspec.Struct):
    python: str | None = None
    """Asked for when Python code is first measured."""


def folder_for(request: Request) -> Path:
    """The workspace folder, or the folder of a file that is in none."""
    uri = request.argument.uri or ""
    if not uri.startswith("file:"):
        return request.folder()
    path = request.server.path_of(uri)
    return folder_of(path, request.server.session.folders) or Path(path).parent


def given(folder: Path) -> Permission | None:
    try:
        found = msgspec.json.decode(_file(folder).read_bytes(), type=Permission)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return found if found.python and Path(found.python).is_file() else Permission()


def interpreters(folder: Path) -> dict[str, str]:
    """Titles by path. They are only looked for: nothing runs before the user has chosen."""
    programs = ((name, folder / name / program) for name in _ENVIRONMENTS for program in _PROGRAMS)
    found = {str(path): f"The folder's {name}" for name, path in programs if path.is_file()}
    found.setdefault(sys.executable, "Big-O Lens's own Python")
    return found


async def required(request: Request, needs_python: bool) -> Permission | None:
    """The remembered answer, else the one that the user gives now. None if that is no."""
    folder = folder_for(request)
    found = given(folder)
    if found and (found.python or not needs_python):
        return found
    if request.argument.quiet:
        raise Failure(f"Measuring needs your permission to run code in {folder.name}, and for Python an interpreter.")
    await _ask(request, folder, needs_python)
    found = given(folder)
    return found if found and (found.python or not needs_python) else None


async def measure_permission(request: Request) -> Outcome:
    folder = folder_for(request)
    found = given(folder)
    return {
        "folder": folder.name,
        "whatRuns": WHAT_RUNS,
        "allowed": found is not None,
        "python": found and found.python,
        "interpreters": [{"path": path, "title": title} for path, title in interpreters(folder).items()],
    }


async def allow_measuring(request: Request) -> Outcome:
    folder, argument = folder_for(request), request.argument
    if argument.allow is None:
        await _ask(request, folder, needs_python=True)
    else:
        _remember(folder, Permission(argument.python) if argument.allow else None)
    if (found := given(folder)) is None:
        return {"message": f"Measuring will ask before it runs any code in {folder.name}."}
    return {
        "message": f"Measuring may run code in {folder.name}" + (f", with {found.python}." if found.python else ".")
    }


async def _ask(request: Request, folder: Path, needs_python: bool) -> None:
    with_python = {path: f"Run with {path} ({title})" for path, title in interpreters(folder).items()}
    answers = (with_python if needs_python else {_ALLOW: "Run it"}) | {_FORBID: "Do not run code here"}
    answer = await request.choice(f"May Big-O Lens run code in {folder.name}? {WHAT_RUNS}", answers)
    if answer is not None:
        _remember(folder, None if answer == _FORBID else Permission(answer if needs_python else None))


def _remember(folder: Path, permission: Permission | None) -> None:
    if permission is None:
        _file(folder).unlink(missing_ok=True)
    elif permission.python and not (Path(permission.python).is_absolute() and Path(permission.python).is_file()):
        raise Failure(f"{permission.python} is not the absolute path of a Python interpreter.")
    else:
        replace_file(_file(folder), msgspec.json.encode(permission))


def _file(folder: Path) -> Path:
    return labels.private_folder(folder) / "measuring.json"
