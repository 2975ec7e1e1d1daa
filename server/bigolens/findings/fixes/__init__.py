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

__all__ = ["Repair", "Unproven", "proven_repair"]


def proven_repair(code: FunctionCode, make: Callable[[Fixes], Repair | None]) -> Repair | None:
    """None where the language has no fix for this form. Raises `Unproven` where it has one that may be unsafe."""
    kind = _fixes_for(LANGUAGES[code.module.language].folder)
    if kind is None:
        return None
    fixes = kind(code)
    repair = make(fixes)
    return repair and fixes.editor.checked(repair)


@cache
def _fixes_for(language: str) -> type[Fixes] | None:
    name = f"{__name__}.{language}"
    return import_module(name).FIXES if find_spec(name) else None
