"""The file that an import names, by the rules of Node.js and TypeScript. Where tools would differ, there is none."""

import os
import re
from collections.abc import Callable

from bigolens import ir
from bigolens.languages import language_of
from bigolens.languages.javascript.packages import Conditions, Package, Packages, split_name
from bigolens.languages.javascript.tsconfig import Projects
from bigolens.workspace.configuration import strings_in, typed
from bigolens.workspace.inquiry import Inquiry, agreed, joined

_SUFFIXES = {
    "typescript": (".ts", ".tsx", ".js", ".jsx", ".json"),
    "javascript": (".js", ".json", ".node", ".jsx", ".ts", ".tsx"),
}
_KNOWN_TO_NODE = (".js", ".json", ".node")
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_DISPUTED = "?"
"""Where tools would differ. Like a file that is no code, it ends a search without a module."""
_RELATIVE = re.compile(r"\.\.?(/|$)")
_FOLDER = re.compile(r"(^|[/\\])\.{0,2}$")
_BUILT_IN = re.compile(
    r"node:.*|(assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|diagnostics_channel|dns"
    r"|domain|events|fs|http|http2|https|inspector|module|net|os|path|perf_hooks|process|punycode|querystring|readline"
    r"|repl|stream|string_decoder|sys|timers|tls|trace_events|tty|url|util|v8|vm|wasi|worker_threads|zlib)"
    r"|(dns|fs|inspector|readline|stream|timers)/promises|assert/strict|path/(posix|win32)|stream/(consumers|web)"
    r"|util/types"
)


class Locator:
    def __init__(self, files: Inquiry) -> None:
        self._files = files
        self._packages = Packages(files)
        self._projects = Projects(files, self._packages)

    def locate(self, importer: ir.Module, source: str) -> ir.Module | None:
        path = _Search(self._files, self._packages, self._projects, importer, source).find()
        if path is None or language_of(path) not in _SUFFIXES:
            return None
        is_installed = "node_modules" in set(path.split(os.sep)) - set(importer.path.split(os.sep))
        return None if is_installed else self._files.module(path)


class _Search:
    """For one import. A file that is no code, such as JSON, still hides the later choices."""

    def __init__(
        self, files: Inquiry, packages: Packages, projects: Projects, importer: ir.Module, source: str
    ) -> None:
        self._files, self._packages, self._projects = files, packages, projects
        self._importer, self._source = importer, source
        self._project = projects.of(importer.path)
        self._is_typescript = importer.language == "typescript"

    def find(self) -> str | None:
        path, source = self._importer.path, self._source
        if _RELATIVE.match(source):
            return self._file_or_folder(os.path.join(os.path.dirname(path), source))
        if not source or source.startswith("/") or _BUILT_IN.fullmatch(source):
            return None
        configured = self._configured()
        if configured and not configured.endswith(_DECLARATIONS):
            return configured
        # A declaration says nothing of which code runs, and a package does.
        if source.startswith("#"):
            package = self._packages.around(path)
            targets = package.imported(source, self._conditions()) if package else []
            return self._among(package, targets, may_be_packages=True) if package and targets else configured
        package = self._packages.named(path, split_name(source)[0])
        return self._in_package(package, source) if package else configured

    def _configured(self) -> str | None:
        if (targets := self._project.aliased(self._source)) is not None:
            return next(filter(None, map(self._alias_target, targets)), None)
        base = self._project.place("baseUrl")
        found = self._file_or_folder(os.path.join(base, self._source)) if base else None
        # For `redux` beside a folder of that name, TypeScript takes the folder and Node.js the dependency.
        is_disputed = found and self._packages.dependent(self._importer.path, split_name(self._source)[0])
        return _DISPUTED if is_disputed else found

    def _alias_target(self, target: str) -> str | None:
        """A suffix that the configuration itself gives is meant as it stands."""
        suffix = os.path.splitext(target)[1]
        exact = self._first([joined(target)]) if suffix and not self._source.endswith(suffix) else None
        return exact or self._file_or_folder(target)

    # Packages

    def _in_package(self, package: Package, source: str) -> str | None:
        subpath = split_name(source)[1]
        if package.has_exports:
            return self._among(package, package.exported(subpath, self._conditions()))
        written = os.path.join(package.folder, subpath)
        return None if package.is_broken else self._built_from(package, written) or self._file_or_folder(written)

    def _among(self, package: Package, targets: list[str], may_be_packages: bool = False) -> str | None:
        """The file that every environment gets."""
        return agreed(self._target(package, target, may_be_packages) for target in targets)

    def _target(self, package: Package, target: str, may_be_package: bool) -> str | None:
        if target.startswith("./") and ".." not in target.split("/"):
            path = joined(package.folder, target)
            return self._built_from(package, path) or self._first(self._spellings(path))
        if may_be_package and not _BUILT_IN.fullmatch(target):
            other = self._packages.named(self._importer.path, split_name(target)[0])
            return other and self._in_package(other, target)
        return None

    def _built_from(self, package: Package, output: str) -> str | None:
        """The source of a compiled file, so that a package gives one result whether or not it has been built."""
        places = filter(
            None, (project.source_of(joined(output)) for project in self._projects.building(package.folder))
        )
        return agreed(filter(None, (self._first(_sources_of(place) or _sources_of(f"{place}.js")) for place in places)))

    def _conditions(self) -> Conditions:
        true = {"source", *strings_in(self._project.option("customConditions"))}
        false = {"types", "typings"}
        if (is_required := self._is_required()) is not None:
            true.add("require" if is_required else "import")
            false.add("import" if is_required else "require")
        return Conditions(frozenset(true), frozenset(false))

    def _is_required(self) -> bool | None:
        """None where the file both imports and requires it, or TypeScript may compile the `import` to either."""
        path, quoted = self._importer.path, rb"\s*['\"`]%b['\"`]" % re.escape(self._source.encode())
        if re.search(rb"require\(" + quoted, self._importer.source):
            return None if re.search(rb"(?:from|await import\()" + quoted, self._importer.source) else True
        if not self._is_typescript or path.endswith(".mts"):
            return False
        package, emitted = self._packages.around(path), typed(str, self._project.option("module")).lower()
        if path.endswith(".cts") or emitted == "commonjs":
            return None
        is_module = emitted.startswith(("es", "preserve")) or (package and package.fields.get("type") == "module")
        return False if is_module else None

    # Files and folders

    def _file_or_folder(self, written: str) -> str | None:
        """`.`, `..` and `lib/` name a folder, whatever file is called like it."""
        path = joined(written)
        if _FOLDER.search(written):
            return self._folder(path)
        found = self._undisputed(self._file(path), path, lambda: self._folder(path))
        return found or self._declaration(path)

    def _undisputed(self, file: str | None, written: str, later: Callable[[], str | None]) -> str | None:
        """Node.js passes over `lib.ts` for a later choice such as `lib/index.js`, and a bundler does not."""
        if file and (self._is_typescript or file.endswith(_KNOWN_TO_NODE) or file == written):
            return file
        rival = later()
        return _DISPUTED if file and rival and rival.endswith((*_KNOWN_TO_NODE, _DISPUTED)) else file or rival

    def _folder(self, folder: str) -> str | None:
        if not self._files.is_folder(folder):
            return None
        package = self._packages.at(folder)
        if package and package.is_broken:
            return _DISPUTED
        if package and (main := typed(str, package.fields.get("main"))):
            entries = {self._entry(package, each) for each in [main, *strings_in(package.fields.get("browser"))]}
            return entries.pop() if len(entries) == 1 else _DISPUTED
        return self._index(folder)

    def _entry(self, package: Package, written: str) -> str | None:
        path = joined(package.folder, written)
        if source := self._built_from(package, path):
            return source
        file, index = self._file(path), self._index(path)
        if file and _FOLDER.search(written):  # Here `require` alone overlooks the slash.
            return _DISPUTED
        fallback = self._index(package.folder)
        return self._undisputed(file, path, lambda: self._undisputed(index, path, lambda: fallback))

    def _index(self, folder: str) -> str | None:
        stem = os.path.join(folder, "index")
        return self._first(self._with_suffixes(stem)) or self._declaration(stem)

    def _file(self, path: str) -> str | None:
        is_exact = bool(os.path.splitext(path)[1]) or not self._is_typescript
        return self._first((self._spellings(path) if is_exact else []) + self._with_suffixes(path))

    def _declaration(self, path: str) -> str | None:
        return self._first([path.removesuffix(".js") + ".d.ts"]) if self._is_typescript else None

    def _spellings(self, path: str) -> list[str]:
        """`lib.js` may be written for `lib.ts`."""
        return [*_sources_of(path), path] if self._is_typescript else [path, *_sources_of(path)]

    def _with_suffixes(self, stem: str) -> list[str]:
        return [stem + suffix for suffix in _SUFFIXES[self._importer.language]]

    def _first(self, paths: list[str]) -> str | None:
        """`moduleSuffixes` puts `lib.ios.ts` before `lib.ts`."""
        if platforms := strings_in(self._project.option("moduleSuffixes")):
            paths = [stem + each + suffix for stem, suffix in map(os.path.splitext, paths) for each in platforms]
        return next(filter(self._files.is_file, paths), None)


def _sources_of(path: str) -> list[str]:
    stem, suffix = os.path.splitext(path)
    return [stem + original for original in _COMPILED_FROM.get(suffix, ())]
