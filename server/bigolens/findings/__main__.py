"""Prints the page of rules: `python -m bigolens.findings > docs/rules.md`."""

from bigolens.findings import RULES

_INTRODUCTION = """\
<!-- Made from the files in server/bigolens/findings/rules by `python -m bigolens.findings > docs/rules.md`. -->

# Rules for avoidable cost

[Avoidable cost](avoidable-cost.md) says when there is a finding, whether it is a warning, how to read it and how to
switch it off. The rules for stated bounds and constraints are in [Contracts](contracts.md).
"""


def page() -> str:
    entries = (f"\n## `{rule.name}`\n\n**{rule.title}.**\n{rule.docs}" for rule in RULES.values())
    return _INTRODUCTION + "".join(entries)


if __name__ == "__main__":
    print(page(), end="")
