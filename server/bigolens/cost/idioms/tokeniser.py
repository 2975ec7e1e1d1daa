"""A reader of the program's own, whose buffering is part of reading one token.

    class Tokens:
        def word(self) -> str:
            while not self.words:
                self.words = input().split()
            return self.words.pop()

    def first(tokens: Tokens):  # O(1), derived
        return tokens.word()

Proves nothing: it takes a method that reads, has no parameters and returns a scalar to read one token.
Near misses: a function outside a class; a method that counts or prints, unless its class is mostly such methods;
a call from the reader's own class, unless it is part of a whole program.
"""

from __future__ import annotations

from bigolens import ir
from bigolens.cost.domain.run import Run
from bigolens.cost.summary import LoopRule, Summary
from bigolens.library import SCALARS

_TOKENS = SCALARS | {"string"}


def token_read_by(run: Run, callee: Summary) -> str | None:
    """The kind of the token, if reading it is all that the callee does."""
    function = callee.function
    if not callee.reads_input or function.owner is None or not (kind := _token_kind(run, function)):
        return None
    if run.policy.folds_inner_sizes and run.summary.function.owner is function.owner:
        return None
    counts = any(
        fact.rule in (LoopRule.EACH, LoopRule.COUNTED) and (not isinstance(loop, ir.Loop) or loop.update)
        for loop, fact in callee.loops.items()
    )
    return kind if not (counts or callee.prints) or _is_tokeniser(run, function.owner) else None


def _token_kind(run: Run, function: ir.Function) -> str | None:
    if function.params or function.returns is None:
        return None
    kind = run.definitions.meaning_of_type(function.module, function.returns).kind
    return kind if kind in _TOKENS else None


def _is_tokeniser(run: Run, cls: ir.Class) -> bool:
    """Whether a class holds a stream, and most of what it does is to hand out tokens."""
    written = [*cls.bases, *(one.type for one in run.definitions.fields(cls).values() if one.type)]
    methods = [one for name, overloads in cls.methods.items() if name != ir.CONSTRUCTOR for one in overloads]
    return (
        any(run.definitions.meaning_of_type(cls.module, one).kind == "reader" for one in written)
        and not any(name in cls.methods for name in (run.library.entry_point, run.library.operators.get("run")))
        and 2 * sum(bool(_token_kind(run, one)) for one in methods) >= len(methods) > 1
    )
