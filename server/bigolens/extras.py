"""The optional packages: whether they are installed, and how to add them."""

import os
from importlib.util import find_spec
from typing import NamedTuple


class Extra(NamedTuple):
    name: str
    """As in `pyproject.toml`."""
    modules: tuple[str, ...]

    def lack(self, subject: str) -> str | None:
        """What to tell the user if a package is missing. None of them is imported."""
        if not (missing := next((each for each in self.modules if not find_spec(each)), None)):
            return None
        if os.environ.get("PRE_COMMIT"):
            remedy = f'give the hook additional_dependencies: [".[{self.name}]"]'
        else:
            remedy = f'run pip install ".[{self.name}]" in the folder of Big-O Lens\'s source'
        return f"{subject} needs {missing}, which is not installed. To add it, {remedy}"


MODEL = Extra("model", ("torch", "transformers", "safetensors"))
TRAINING = Extra("model", (*MODEL.modules, "sklearn"))
PLOT = Extra("plot", ("matplotlib",))
