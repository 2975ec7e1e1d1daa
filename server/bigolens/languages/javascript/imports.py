"""ES modules, `require` and the paths of tsconfig.json."""

import json
import os
import re
from functools import lru_cache
from typing import Any

from bigolens import ir
from bigolens.languages import Refusal, language_of
from bigolens.workspace.inquiry import Inquiry, joined
from bigolens.workspace.survey import Survey, stem_of

_SUFFIXES = {"typescript": (".ts", ".tsx", ".js", ".jsx", ".d.ts"), "javascript": (".js", ".jsx", ".ts", ".tsx")}
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.S)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')
_MOST_CONFIGS = 10
_DEFAULT_IMPORT = re.compile(
    r"""(?:import|const|let|var) ([\w$]+)(?:, \{[^}]*\})?(?: from |\s*=\s*require\()['"]([^'"]+)"""
)


class _Survey(Survey):
    """A default export goes by the name of its file."""

    renames_imports = True

    def renamed(self, text: str) -> list[tuple[str, str]]:
        return super().renamed(text) + [(stem_of(source), alias) for alias, source in _DEFAULT_IMPORT.findall(text)]

    def exported_names(self, path: str) -> set[str]:
        return {stem_of(path)}


class Resolver(Inquiry):
    survey = _Survey()

    def resolve(self, module: ir.Module, name: str) -> ir.Definition | None:
        if name.startswith("*"):  # A name that `export *` passes on, which the module itself does not see.
            sources = filter(None, (self._locate(module, source) for source in module.wildcard_imports))
            return next(filter(None, (self._named(source, name[1:]) for source in sources)), None)
        if (imported := module.imports.get(name)) is None:
            return None
        found = None
        if source := self._locate(module, imported.source):
            found = self.exported(source, imported.name) if imported.name else self._whole(source)
        return found or ir.External(".".join(filter(None, imported)))

    def exported(self, module: ir.Module, name: str) -> ir.Definition | None:
        if found := self._named(module, name):
            return found
        whole = self._whole(module)
        if name == "default":
            return whole
        return self._named(whole, name) if isinstance(whole, ir.Module) else self.inside(whole, name)

    def _named(self, module: ir.Module, name: str) -> ir.Definition | None:
        return self.lookup(module, name) or (self.lookup(module, f"*{name}") if name != "default" else None)

    def _whole(self, module: ir.Module) -> ir.Definition:
        return self.lookup(module, ir.WHOLE_EXPORT) or module

    def _locate(self, importer: ir.Module, source: str) -> ir.Module | None:
        stems = [joined(importer.path, "..", source)] if source.startswith(".") else self._mapped(importer.path, source)
        for stem in stems:
            bare, suffix = os.path.splitext(stem)
            suffixes = _SUFFIXES[importer.language]
            paths = [bare + original for original in _COMPILED_FROM.get(suffix, ())]
            if language_of(stem) in _SUFFIXES:
                paths.insert(0 if importer.language == "javascript" else len(paths), stem)
            paths += [stem + added for added in suffixes] + [joined(stem, f"index{added}") for added in suffixes]
            if path := next(filter(self.is_file, paths), None):
                return self.module(path)
        return None

    def _mapped(self, importer: str, source: str) -> list[str]:
        """Where the nearest configuration sends a name that is not relative."""
        names = ("tsconfig.json", "jsconfig.json")
        nearest = filter(
            self.is_file, (joined(folder, name) for folder in self.folders_above(importer) for name in names)
        )
        configs = list(filter(None, [next(nearest, None)]))
        base_url = paths_folder = None
        patterns: dict[str, Any] = {}
        for path in configs:
            config, folder = self._config(path), os.path.dirname(path)
            options = _as(dict, config.get("compilerOptions"))
            if base_url is None and isinstance(options.get("baseUrl"), str):
                base_url = joined(folder, options["baseUrl"])
            if paths_folder is None and "paths" in options:
                patterns, paths_folder = _as(dict, options["paths"]), folder
            referenced = [_as(dict, reference).get("path") for reference in _as(list, config.get("references"))]
            for parent in (config.get("extends"), *reversed(_as(list, config.get("extends"))), *referenced):
                if isinstance(parent, str) and parent.startswith(".") and len(configs) < _MOST_CONFIGS:
                    configs += filter(self.is_file, [joined(folder, parent.removesuffix(".json") + ".json")])
        stems = [joined(base_url or paths_folder or "", target) for target in _targets(patterns, source)]
        return stems + ([joined(base_url, source)] if base_url else [])

    def _config(self, path: str) -> dict[str, Any]:
        """One that cannot be read maps nothing."""
        try:
            return _parsed(self.text(path))
        except (Refusal, ValueError, RecursionError):
            return {}


@lru_cache(maxsize=16)
def _parsed(text: str) -> dict[str, Any]:
    return dict(_as(dict, json.loads(_LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", text)))))


def _as(kind: type, value: object) -> Any:
    return value if isinstance(value, kind) else kind()


def _targets(patterns: dict[str, Any], source: str) -> list[str]:
    """Those of the exact pattern, or else of the one with the longest prefix."""
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -pattern.find("*"))):
        if match := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), source):
            matched = "".join(match.groups())
            return [target.replace("*", matched) for target in _as(list, patterns[pattern]) if isinstance(target, str)]
    return []
