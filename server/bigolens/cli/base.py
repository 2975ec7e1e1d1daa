"""`check --base`: keeps only what is new or worse since a git revision."""

import os
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from filecmp import cmp
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec

from bigolens import wording
from bigolens.cli.runner import Runner
from bigolens.cli.targets import Project, Target, UsageError
from bigolens.cli.terminal import findings_of, source_lines
from bigolens.contracts import rules
from bigolens.contracts.stated import parse_bound
from bigolens.contracts.verdicts import exceeds
from bigolens.languages import may_be_source
from bigolens.report import Complexity, FileReport, Finding, FunctionReport

_CONFIGURATION = (
    *(".json", ".toml", ".cfg", ".xml", ".gradle", ".gradle.kts", "CMakeLists.txt", "Makefile", "makefile"),
    *("Makefile.am", "meson.build", "MODULE.bazel", "WORKSPACE"),
)


class _Identity(NamedTuple):
    content: tuple[str, str]
    """A finding's rule and its code."""
    path: str
    function: str


class Revision:
    def __init__(self, name: str, targets: list[Target]) -> None:
        roots = {target.project.root for target in targets}
        if len(roots) != 1 or not os.path.exists(os.path.join(root := roots.pop(), ".git")):
            raise UsageError("--base needs all paths to lie in one git repository")
        self.name, self._root = name, root
        try:
            self._commit = self._git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()
        except UsageError as error:
            raise UsageError(f"{error}. `{name}` names no commit here; a shallow clone may have to fetch it") from None

    def keep_what_is_new(self, targets: list[Target], reports: list[FileReport], runner: Runner) -> None:
        """Changes the reports in place."""
        former_names, deleted = self._moves()
        with TemporaryDirectory(prefix="bigolens-") as folder:
            copy = os.path.realpath(folder)
            self._write_to(copy)
            pairs = [
                (target, report, self._moved(target, former_names.get(target.path, target.path), copy))
                for target, report in zip(targets, reports, strict=True)
            ]
            gone = [self._moved(targets[0], path, copy) for path in deleted if may_be_source(path)]
            # A file without costs or findings cannot have got worse, but its findings may have moved to another.
            old = [
                former
                for target, report, former in pairs
                if os.path.isfile(former.path)
                and not (_is_trivial(report) and cmp(target.path, former.path, shallow=False))
            ] + [each for each in gone if os.path.isfile(each.path)]
            before = dict(zip((each.path for each in old), runner.run(old, is_cached=False), strict=True))
            _drop_known_findings(pairs, before)
        for _, report, former in pairs:
            if former.path in before:
                self._add_regressions(report, before[former.path])

    def _moves(self) -> tuple[dict[str, str], list[str]]:
        """The former paths of renamed files, and the paths of deleted ones."""
        listing = self._git("diff", "--name-status", "-z", "-M", "--diff-filter=RD", self._commit, "--")
        fields = iter(os.fsdecode(listing).split("\0")[:-1])
        renamed, deleted = {}, []
        for status in fields:
            former = os.path.join(self._root, next(fields))
            if status == "D":
                deleted.append(former)
            else:
                renamed[os.path.normpath(os.path.join(self._root, next(fields)))] = former
        return renamed, deleted

    def _write_to(self, folder: str) -> None:
        """Reads the blobs themselves: a checkout or an archive would run filters and drop `export-ignore` files."""
        entries = [entry.split(b"\t", 1) for entry in self._git("ls-tree", "-rz", self._commit).split(b"\0")[:-1]]
        wanted = [
            (header.split()[2], name)
            for header, path in entries
            if header.startswith(b"100") and (may_be_source(name := os.fsdecode(path)) or name.endswith(_CONFIGURATION))
            if ".." not in name.split("/")
        ]
        blobs = self._git("cat-file", "--batch", feed=b"".join(digest + b"\n" for digest, _ in wanted))
        start = 0
        for _, name in wanted:
            content = blobs.index(b"\n", start) + 1
            if not (size := blobs[start:content].split()[-1]).isdigit():
                raise UsageError(f"--base: this clone lacks {name} at {self.name}")
            start = content + int(size) + 1
            (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(blobs[content : start - 1])
        Path(folder, ".git").mkdir(exist_ok=True)

    def _moved(self, target: Target, path: str, copy: str) -> Target:
        def inside(path: str) -> str:
            return os.path.normpath(os.path.join(copy, os.path.relpath(path, self._root)))

        settings = target.project.settings
        # Today's constraints for the file, whatever it was called then.
        everywhere = [msgspec.structs.replace(each, paths=("*",)) for each in settings.constraints_for(target.path)]
        return Target(
            inside(path), target.shown, Project(copy, msgspec.structs.replace(settings, constraints=tuple(everywhere)))
        )

    def _add_regressions(self, report: FileReport, before: FileReport) -> None:
        namesakes = defaultdict(list)
        for function in before.functions:
            namesakes[function.qualified_name].append(function)
        count = Counter(function.qualified_name for function in report.functions)
        seen: Counter[str] = Counter()
        for function in report.functions:
            name = function.qualified_name
            # Overloads pair off in order, unless one came or went.
            formers = namesakes[name][seen[name] :][:1] if len(namesakes[name]) == count[name] else namesakes[name]
            seen[name] += 1
            function.findings += self._regression(function, formers, f"`{name}`")
        if report.program and before.program and not report.functions and not before.functions:
            report.program.findings += self._regression(report.program, [before.program], "The program")

    def _regression(self, function: FunctionReport, formers: list[FunctionReport], subject: str) -> Iterator[Finding]:
        if not formers or function.may_get_worse:
            return
        former = formers[0]
        if all(_is_worse(function.time, each.time) for each in formers):
            measure, old, new = "time", former.time, function.time
        elif all(_is_worse(function.space, each.space) and not _is_worse(each.time, function.time) for each in formers):
            measure, old, new = "space", former.space, function.space
        else:
            return
        message = f"{subject} now takes {wording.bound(new)} {measure}; at {self.name} it took {wording.bound(old)}"
        finding = Finding(rules.WORSE, "warning", function.name_span, message, function.explanation[:])
        yield finding if old.basis == new.basis == "derived" else replace(finding, severity="information")

    def _git(self, *arguments: str, feed: bytes = b"") -> bytes:
        try:
            return subprocess.run(
                ["git", "-C", self._root, *arguments], input=feed, capture_output=True, check=True
            ).stdout
        except OSError as error:
            raise UsageError(f"--base needs git: {error}") from None
        except subprocess.CalledProcessError as error:
            raise UsageError(f"--base: git says: {error.stderr.decode(errors='replace').strip()}") from None


def _is_trivial(report: FileReport) -> bool:
    functions = report.program_and_functions
    return bool(functions) and all(
        each.time.growth == each.space.growth == "1" and not each.findings for each in functions
    )


def _is_worse(new: Complexity, old: Complexity) -> bool:
    if new.growth == old.growth != "exp" or old.growth is None:
        return False
    limit = (parse_bound(old.expression) if old.growth == "exp" else None) or parse_bound(old.growth)
    return limit is not None and exceeds(new, limit)


def _drop_known_findings(pairs: list[tuple[Target, FileReport, Target]], before: dict[str, FileReport]) -> None:
    """An old finding is looked for in the same function first, then wherever its code may have moved."""
    known = Counter(identity for path, report in before.items() for *_, identity in _identified(report, path, path))
    unmatched = []
    for target, report, former in pairs:
        for function, finding, identity in _identified(report, target.path, former.path):
            if known[identity]:
                known[identity] -= 1
                function.findings.remove(finding)
            else:
                unmatched.append((function, finding, identity.content))
    moved = Counter(identity.content for identity in known.elements())
    for function, finding, content in unmatched:
        if moved[content]:
            moved[content] -= 1
            function.findings.remove(finding)


def _identified(report: FileReport, path: str, former_path: str) -> Iterator[tuple[FunctionReport, Finding, _Identity]]:
    findings = findings_of(report)
    lines = source_lines(path) if findings else []
    for function, finding in findings:
        line, column, end_line, end_column = finding.span
        text = "".join(lines[line - 1 : end_line - 1]) + "".join(lines[end_line - 1 : end_line])[:end_column]
        # A constraint's finding points at a name; only its message tells it from another.
        code = finding.message if finding.rule in (rules.BROKEN, rules.UNCERTAIN) else "".join(text[column:].split())
        yield function, finding, _Identity((finding.rule, code), former_path, function.qualified_name)
