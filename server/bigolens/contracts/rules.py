"""The rules that contracts report under. docs/contracts.md has a heading for each."""

STATED = "stated-complexity"
BAD_DIRECTIVE = "bad-directive"
WORSE = "complexity-regression"
BROKEN = "constraint-broken"
UNCERTAIN = "constraint-uncertain"

RULES = {
    STATED: "The code costs more than its comment says",
    BAD_DIRECTIVE: "A `bigolens:` comment cannot be read",
    WORSE: "A function costs more than at the base revision",
    BROKEN: "A constraint is broken",
    UNCERTAIN: "A constraint can be neither confirmed nor refuted",
}
