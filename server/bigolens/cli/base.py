"""`check --base`: keeps only what is new or worse since a git revision."""

import os
import subprocess
from filecmp import cmp
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from bigolens.cli.changes import Change, keep_what_is_new
from bigolens.cli.runner import Runner
from bigolens.cli.targets import Project, Target, UsageError
from bigolens.languages import may_be_source
from bigolens.report import FileReport

_CONFIGURATION = (
    *(".json", ".toml", ".cfg", ".xml", ".gradle", ".gradle.kts", "CMakeLists.txt", "Makefile", "makefile"),
    *("Makefile.am", "meson.build", "MODULE.bazel", "WORKSPACE"),
)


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
            changes = [Change(report, target.path, former.path) for target, report, former in pairs]
            keep_what_is_new(changes, before, self.name)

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
