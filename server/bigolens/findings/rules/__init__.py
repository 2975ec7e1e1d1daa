"""Each file here holds one rule, as `RULE`. Where two fit the same work, the first by file name reports it."""

from importlib import import_module
from pkgutil import iter_modules

from bigolens.findings.rule import Rule

RULES: dict[str, Rule] = {
    rule.name: rule for rule in (import_module(f"{__name__}.{file.name}").RULE for file in iter_modules(__path__))
}
