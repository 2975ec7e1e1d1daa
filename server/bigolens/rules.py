"""Every rule's name and title."""

from bigolens.contracts import rules as contracts


def rule_titles() -> dict[str, str]:
    return contracts.RULES


def ignorable_rules() -> list[str]:
    """Whoever is graded must not be able to switch a constraint off."""
    return [name for name in rule_titles() if name not in (contracts.BROKEN, contracts.UNCERTAIN)]
