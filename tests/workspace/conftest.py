import pytest

from bigolens.analysis import Analyzer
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

    def path(self, name):
        return str(self.root / name)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, "utf-8")
        return self

    def load(self, name):
        return self.workspace.load(self.path(name))

    def analysis(self, name):
        return self.analyzer.analyze(self.load(name))

    def growth(self, name, function):
        return next(it for it in self.analysis(name).report.functions if it.name == function).time.growth

    def fresh(self):
        return Project(self.root)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
