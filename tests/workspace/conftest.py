import json
import os

import msgspec
import pytest

from bigolens import ir
from bigolens.analysis import Analyzer
from bigolens.workspace.disk import Disk
from bigolens.workspace.linker import Workspace


class Project:
    """A folder of files with a workspace and an analyzer over it."""

    def __init__(self, root):
        self.root, self.stale = root, []
        self.workspace = Workspace([root], self.forget)
        self.analyzer = Analyzer(self.workspace)

    def forget(self, changed):
        self.stale.append(changed)
        self.analyzer.forget(changed)

    @staticmethod
    def is_current(records):
        """Whether the files still give the answers, once those have been stored and read again."""
        disk, stored = Disk(), msgspec.msgpack.decode(msgspec.msgpack.encode([each.answers for each in records]))
        return all(disk.ask(tuple(asked.split("\0"))) == was for answers in stored for asked, was in answers.items())

    def path(self, name):
        return str(self.root / name)

    def write(self, files):
        """What is not text is written as JSON, and `ROOT` in that stands for the project's folder."""
        for name, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content).replace("ROOT", self.root.as_posix())
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, "utf-8")
        return self

    def load(self, name):
        return self.workspace.load(self.path(name))

    def analysis(self, name):
        return self.analyzer.analyze(self.load(name))

    def growth(self, name, function):
        return next(it for it in self.analysis(name).report.functions if it.name == function).time.growth

    def lookup(self, name, dotted):
        importer = self.load(name)
        first, *rest = dotted.split(".")
        found = self.workspace.lookup(importer, first)
        for part in rest:
            found = self.workspace.member(importer, found, part)
        return found

    def home(self, name, dotted="f"):
        """The files that define what a name means in a file; None if it is unresolved."""
        found = self.lookup(name, dotted)
        if found is None or isinstance(found, ir.External):
            return None
        paths = {each.module.path for each in (found if isinstance(found, list) else [found])}
        return " ".join(sorted(os.path.relpath(path, self.root).replace(os.sep, "/") for path in paths))

    def fresh(self):
        return Project(self.root)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
