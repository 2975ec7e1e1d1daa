"""How much of a real project is lowered and resolved: `python -m benchmarks.projects LANGUAGE FOLDER`."""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bigolens import ir, languages
from bigolens.analysis import Analyzer
from bigolens.facts.syntax import last_name
from bigolens.settings import Settings
from bigolens.sources import source_files
from bigolens.workspace.linker import Workspace


def lower_all(paths: list[str], language: str) -> set[str]:
    """Prints the lowering's figures, and gives the names of the project's functions."""
    names: set[str] = set()
    counts: Counter[str] = Counter()
    seconds = 0.0
    for path in paths:
        with suppress(languages.Refusal):
            text, started = languages.read_source(path), time.process_time()
            module = languages.lower(text, language, path)
            seconds += time.process_time() - started
            names.update(function.name for function in module.functions)
            outermost = [function for function in (module.top_level, *module.functions) if not function.outer]
            nodes = [node for function in outermost for node in ir.walk(function.body, into_functions=True)]
            counts.update(files=1, lines=text.count("\n"), nodes=len(nodes))
            counts.update(opaque=sum(isinstance(node, ir.Opaque) for node in nodes))
    lines = counts["lines"]
    print(f"{counts['files']} of {len(paths)} files, {lines:,} lines, {lines / seconds:,.0f} a second")
    print(f"opaque: {counts['opaque'] / counts['nodes']:.2%} of {counts['nodes']:,} nodes")
    return names


def own_calls(root: Path, paths: list[str], names: set[str]) -> Iterator[tuple[str, ir.Function | None]]:
    """Calls by the name of one of the project's functions, unless they were recognised as the library's."""
    workspace = Workspace([root], lambda changed: analyzer.forget(changed))
    analyzer: Analyzer = Analyzer(workspace)
    for path in paths:
        with suppress(languages.Refusal):
            module = workspace.load(path)
            for function, summary in analyzer.analyze(module).summaries.items():
                for node in ir.walk(function.body):
                    if isinstance(node, ir.Call) and last_name(node.callee) in names and node not in summary.operations:
                        written = module.text(node.callee.start, node.end).partition("\n")[0][:70]
                        yield f"{Path(path).name} {function.qualified_name}: {written}", summary.callees.get(node)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=languages.LANGUAGES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=200, help="how many files' calls to resolve")
    parser.add_argument("--show", type=int, default=0, help="how many resolved and unresolved calls to print")
    arguments = parser.parse_args()
    root, generator = arguments.folder.resolve(), random.Random(0)
    paths = [path for path in source_files(root, Settings()) if languages.language_of(path) == arguments.language]
    names = lower_all(paths, arguments.language)
    sample = generator.sample(paths, min(arguments.files, len(paths)))
    resolved, unresolved = [], []
    for call, callee in own_calls(root, sample, names):
        if callee:
            resolved.append(f"{call} -> {Path(callee.module.path).name} {callee.qualified_name}")
        else:
            unresolved.append(f"{call} -> ?")
    total = len(resolved) + len(unresolved)
    print(f"resolved: {len(resolved) / total:.1%} of {total:,} calls in {len(sample)} files")
    for calls in (resolved, unresolved):
        print(*generator.sample(calls, min(arguments.show, len(calls))), sep="\n")


if __name__ == "__main__":
    main()
