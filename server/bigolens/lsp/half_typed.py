"""Which results rest on a function that is being typed, and so would be too low if they were shown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bigolens import ir
from bigolens.cost.summaries import Summaries
from bigolens.cost.summary import Summary
from bigolens.lsp import entries
from bigolens.lsp.entries import View
from bigolens.lsp.source import Source


@dataclass(slots=True)
class HalfTyped:
    """The functions that parsed earlier and no longer do. One that never did, as for a C++ macro, is not among them."""

    flawed: set[ir.Function] = field(default_factory=set)
    hidden: dict[str, str] = field(default_factory=dict)
    """The qualified names of those that an error hides altogether, by each name that a call may use."""

    @classmethod
    def among(cls, flawed_documents: Mapping[Source, ir.Module], last_views: Mapping[str, View]) -> "HalfTyped":
        found = cls()
        for source, module in flawed_documents.items():
            if last := last_views.get(source.path):
                found._add(source, module, last)
        return found

    def _add(self, source: Source, module: ir.Module, last: View) -> None:
        functions = entries.keyed(module.functions)
        for key, entry in last.entries.items():
            if entry.analysed.has_syntax_error:
                continue
            if key in functions:
                if functions[key].has_syntax_error:
                    self.flawed.add(functions[key])
            elif entries.relocated(entry, last.source, source):
                self.hidden.update(dict.fromkeys(key[0].split("."), key[0]))

    def callers(self, store: Summaries, functions: Iterable[ir.Function]) -> dict[ir.Function, str]:
        """The name of a half-typed function for each of `functions` that calls one, at any remove."""
        if not self.flawed and not self.hidden:
            return {}
        found: dict[ir.Function, str] = {}
        callers: defaultdict[ir.Function, list[ir.Function]] = defaultdict(list)
        reached = list(functions)
        seen = set(reached)
        for function in reached:
            summary = store.summary(function)
            if name := function.qualified_name if function in self.flawed else self._hidden_callee(summary):
                found[function] = name
            # A caller's summary lists what its lambdas call too.
            for callee in (each for each in summary.callees.values() if each.name):
                callers[callee].append(function)
                if callee not in seen:
                    seen.add(callee)
                    reached.append(callee)
        affected = list(found)
        for function in affected:
            for caller in callers[function]:
                if caller not in found:
                    found[caller] = found[function]
                    affected.append(caller)
        return found

    def helper_of(self, store: Summaries, function: ir.Function) -> str | None:
        return self.callers(store, [function]).get(function)

    def _hidden_callee(self, summary: Summary) -> str | None:
        for call in summary.unknown_calls:
            imported = summary.function.module.imports.get(call)
            name = imported.name if imported and imported.name else re.split(r"\.|::|->", call)[-1]
            if name in self.hidden:
                return self.hidden[name]
        return None
