"""How to supply inputs where the guessed ones do not fit."""

from bigolens.measure.subject import Subject

_EXAMPLES = {
    "python": "def make(n): return (…)",
    "javascript": "function make(n) { return […]; }",
    "typescript": "function make(n: number) { return […]; }",
    "java": "static Object[] make(int n) { return new Object[] {…}; }",
    "cpp": "auto make(int n) { return std::make_tuple(…); }",
}


def generator_advice(subject: Subject) -> str:
    names = [f"`{param.name}`" if param.name.isidentifier() else "an object" for param in subject.function.params]
    wanted = ", ".join(["the receiver"] * subject.needs_receiver + names) or "nothing"
    return (
        f"To supply inputs, write a function that takes a size and returns {wanted},"
        f" as in `{_EXAMPLES[subject.module.language]}`,"
        " and add `--generator make`, or `--generator FILE:make` if it is in another file."
    )
