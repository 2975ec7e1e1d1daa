"""How to supply inputs where the guessed ones do not fit."""

from bigolens.measure.subject import Subject

_EXAMPLES = {
    "python": "def make(n): return ({},)",
    "javascript": "function make(n) {{ return [{}]; }}",
    "typescript": "function make(n: number) {{ return [{}]; }}",
    "java": "static Object[] make(int n) {{ return new Object[] {{{}}}; }}",
    "cpp": "auto make(int n) {{ return std::make_tuple({}); }}",
}


def generator_advice(subject: Subject) -> str:
    names = [param.name for param in subject.function.params if not param.name.startswith("<")]
    example = _EXAMPLES[subject.module.language].format(", ".join(["receiver"] * subject.needs_receiver + names))
    return (
        f"To supply inputs, write a function that gives the arguments for a size, as in `{example}`,"
        " and add `--generator make`, or `--generator FILE:make` if it is in another file."
    )
