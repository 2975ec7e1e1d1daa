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
HELP = {
    STATED: "A comment or docstring states a lower time or space than the code takes. Mend the code or the comment.",
    BAD_DIRECTIVE: "A `bigolens:` comment has an unknown word or a value that cannot be read, and so has no effect. "
    "The message says which.",
    WORSE: "A function's time or space is above linear, and grows faster than at the revision given to `--base`. "
    "To accept it, write `bigolens: ignore[complexity-regression]` above the function.",
    BROKEN: "The code is over a limit on time or space, lacks a required algorithm, or uses a forbidden algorithm or "
    "call. The message gives the bound, the algorithm or the call.",
    UNCERTAIN: "The analysis cannot tell whether a constraint is met, and the message says why. "
    "`check` exits with 1 unless it is given `--allow-uncertain`.",
}
