"""Quick fixes. One is offered only when every use of its variable has a form that is known to be safe."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from bigolens.findings.code import FunctionCode
from bigolens.findings.fixes.base import Fixes
from bigolens.findings.fixes.editing import Repair
from bigolens.findings.fixes.proof import Unproven
from bigolens.languages.registry import LANGUAGES
from bigolens.positions import Positions
from bigolens.report import Edit, Finding, Fix


def offer(finding: Finding, code: FunctionCode, make: Callable[[Fixes], Repair | None], positions: Positions) -> None:
    """Adds the fix, or says what it lacks to be safe. Adds nothing where the language has none for this form."""
    kind = _fixes_for(LANGUAGES[code.module.language].folder)
    if kind is None:
        return
    fixes = kind(code)
    try:
        draft = make(fixes)
    except Unproven as lack:
        finding.message += f" A quick fix needs {lack}."
        return
    if repair := draft and fixes.editor.checked(draft):
        edits = [Edit(positions.span(start, end), text) for start, end, text in repair.changes]
        finding.fixes.append(Fix(repair.title, edits))


@cache
def _fixes_for(language: str) -> type[Fixes] | None:
    name = f"{__name__}.{language}"
    return import_module(name).FIXES if find_spec(name) else None
