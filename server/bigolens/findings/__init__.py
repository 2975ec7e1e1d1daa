"""Avoidable cost: work that a loop repeats and a known change takes out of it."""

from bigolens.findings.rules import RULES
from bigolens.findings.search import attach

__all__ = ["RULES", "attach"]
