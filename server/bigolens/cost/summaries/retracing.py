"""Interpreting a function once more, this time noting where its memory, its recursions and its doubts come from."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, TypeVar

from bigolens import ir
from bigolens.cost.derivation import Derivation, Site
from bigolens.cost.domain.policy import Policy
from bigolens.cost.domain.run import Run, name_node
from bigolens.cost.domain.values import Value
from bigolens.cost.evaluate.interpreter import HANDLERS, Interpreter
from bigolens.cost.reasons import Doubt
from bigolens.cost.summaries import running
from bigolens.cost.summaries.running import Mode
from bigolens.cost.summaries.store import Summaries
from bigolens.cost.summary import Summary
from bigolens.facts.syntax import always_raises

_Entry = TypeVar("_Entry")


def retrace(store: Summaries, function: ir.Function, mode: Mode = Mode.FUNCTION) -> tuple[Summary, Derivation]:
    """The store keeps nothing of the run, so the function may be one that is made up for a selection."""
    runs: list[_Recorder] = []

    def new_run() -> Run:
        runs.append(_Recorder(function, store, running.policy_for(mode, frozenset())))
        return runs[-1]

    with store.within_cycle_of(function):
        summary = running.summarise(new_run)
    return summary, runs[-1].derivation


class _Account(list[_Entry]):
    """One of the heap's lists. The many places that add to it need not know that someone is watching."""

    def __init__(self, entries: Iterable[_Entry], on_entry: Callable[[_Entry], None]) -> None:
        super().__init__(entries)
        self._on_entry = on_entry

    def append(self, entry: _Entry) -> None:
        self._on_entry(entry)
        super().append(entry)


class _Recorder(Interpreter):
    derivation: Derivation

    def __init__(self, function: ir.Function, store: Summaries, policy: Policy) -> None:
        super().__init__(function, store, store, policy)
        self.derivation = Derivation()
        self.handlers = dict.fromkeys(HANDLERS, _Recorder._handle)
        self._under_way = [Site(function, name_node(function))]
        self.heap.allocations = _Account(self.heap.allocations, self._note_site)
        self.heap.extra_space = _Account(self.heap.extra_space, self._note_site)

    def _handle(self, node: Any) -> Value | None:
        self._under_way.append(Site(self.frame.function, node))
        linked = len(self.heap.linked.sizes_seen or ())
        value = HANDLERS[type(node)](self, node)
        if len(self.heap.linked.sizes_seen or ()) > linked:
            self._note_site(self.heap.linked)
        self._under_way.pop()
        return value

    def _note_site(self, entry: object) -> None:
        # A recursion is solved after its last statement, while its frame is still the current one.
        sites = [*self._under_way, Site(self.frame.function, name_node(self.frame.function))]
        calls = [one for one, inner in pairwise(sites) if inner.function is not one.function and inner.function.name]
        own = sites[-2] if sites[-2].function is self.frame.function else sites[-1]
        self.derivation.sites.setdefault(entry, (*calls, own))

    def execute(self, block: list[ir.Node]) -> None:
        doubts = dict(self.derivation.doubts)
        super().execute(block)
        if always_raises(block):
            self.derivation.doubts = doubts

    def estimate(self, doubt: Doubt, space_too: bool = True) -> None:
        self.derivation.doubts.setdefault(doubt, self._under_way[-1] if len(self._under_way) > 1 else None)
        super().estimate(doubt, space_too)
