"""Every rule's name, title and explanation."""

from bigolens import findings
from bigolens.contracts import rules as contracts


def rule_titles() -> dict[str, str]:
    return {name: rule.title for name, rule in findings.RULES.items()} | contracts.RULES


def rule_help(name: str) -> str:
    """In Markdown. Its first paragraph stands alone."""
    return contracts.HELP[name] if name in contracts.HELP else findings.RULES[name].docs


def ignorable_rules() -> list[str]:
    """Whoever is graded must not be able to switch a constraint off."""
    return [name for name in rule_titles() if name not in (contracts.BROKEN, contracts.UNCERTAIN)]
