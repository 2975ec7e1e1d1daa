"""The editor's `bigolens` settings."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_CHOICES: dict[str, tuple[str, tuple[object, ...]]] = {
    "codeLens": ("code_lens", ("automatic", "onDemand", "off")),
    "inlayHints": ("inlay_hints", (True, False)),
    "diagnostics": ("diagnostics", ("all", "findings", "off")),
    "diagnosticsInHover": ("diagnostics_in_hover", (True, False)),
    "model.enabled": ("model_enabled", (True, False)),
    "model.device": ("model_device", ("auto", "cuda", "cpu")),
}


@dataclass(frozen=True, slots=True)
class Options:
    code_lens: str = "automatic"
    inlay_hints: bool = False
    diagnostics: str = "all"
    diagnostics_in_hover: bool = False
    model_enabled: bool = True
    model_device: str = "auto"
    model_path: Path | None = None


def parse(*sections: object) -> tuple[Options, list[str]]:
    """The options, later sections winning, and a message for each wrong value. Other keys are the client's own."""
    given = {key: value for section in sections for key, value in _flattened(section).items() if value is not None}
    fields: dict[str, Any] = {}
    problems = []
    for key, (name, choices) in _CHOICES.items():
        if key in given and given[key] in choices:
            fields[name] = given[key]
        elif key in given:
            problems.append(_problem(key, given[key], "one of " + ", ".join(map(json.dumps, choices))))
    if path := given.get("model.path"):
        # A relative path would let whichever workspace is open supply the model.
        if isinstance(path, str) and Path(path).is_absolute():
            fields["model_path"] = Path(path)
        else:
            problems.append(_problem("model.path", path, "an absolute path"))
    return Options(**fields), problems


def _flattened(section: object) -> dict[str, object]:
    if not isinstance(section, dict):
        return {}
    model = section.get("model")
    own = {f"model.{key}": value for key, value in model.items()} if isinstance(model, dict) else {}
    return section | own | _flattened(section.get("bigolens"))


def _problem(key: str, value: object, expected: str) -> str:
    return f"The setting bigolens.{key} is {json.dumps(value)}, not {expected}. Its default is used."
