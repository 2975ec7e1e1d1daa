import os
import subprocess
import sys

import pytest

from bigolens.cli.workers import next_unclaimed
from bigolens.pipeline import Pipeline
from cli.samples import BINARY_SEARCH, CALLER, GUESSED, LINEAR, QUADRATIC


def test_json_shape(project):
    code = """
        class Ledger:
            def unpaid(self, orders, payments):
                paid = [p.order_id for p in payments]
                return [o for o in orders if o.id not in paid]
    """
    project.write("shop.py", code)
    run = project.analyze("shop.py")
    file, function = run.files["shop.py"], run.functions["Ledger.unpaid"]
    assert (run.status, run.err, file["language"], file["error"]) == (0, "", "python", None)
    assert (function["name"], function["line"], function["end_line"]) == ("unpaid", 2, 4)
    assert function["time"] == {
        "expression": "O(n·m)",
        "variables": {"n": "len(orders)", "m": "len(payments)"},
        "growth": "n^2",
        "class": "quadratic",
        "basis": "derived",
        "confidence": None,
        "reason": None,
    }
    assert function["space"].keys() == file["program"]["time"].keys() == function["time"].keys()
    assert 4 in [note["line"] for note in function["explanation"]]
    assert [(each["severity"], each["line"]) for each in function["findings"]] == [("warning", 4)]


def test_text(project):
    project.write("a.py", BINARY_SEARCH)
    out = project.run("analyze", "a.py", "--no-model", "--explain").out
    assert "solve: O(log n) time · O(1) space · binary search  (n = len(xs))" in out
    assert "line 3: " in out


def test_bad_files_spoil_nothing_else(project):
    project.write("good.py", LINEAR)
    project.write("binary.py", b"\0\1\2")
    project.write("half.py", QUADRATIC.replace("solve", "whole") + "\ndef half(xs):\n    for x in\n")
    project.write("notes.txt", "")
    project.write(os.fsdecode(b"caf\xe9.py"), "x = 1")
    os.mkfifo("pipe.py")
    run = project.analyze(".", "notes.txt", "missing.py")
    errors = {path for path, file in run.files.items() if file["error"]}
    assert errors == {"binary.py", "notes.txt", "missing.py", "pipe.py", "caf\ufffd.py"}
    assert [run.functions[name]["time"]["growth"] for name in ("solve", "whole")] == ["n", "n^2"]
    assert (run.status, run.err) == (2, "bigolens: no such file or folder: missing.py\n")
    assert (project.analyze("good.py", "binary.py").status, project.analyze("binary.py").status) == (0, 1)


def test_internal_error_is_reported_and_not_cached(project, monkeypatch):
    project.write("a.py", LINEAR)
    with monkeypatch.context() as patch:
        patch.setattr("bigolens.pipeline.check_statements", lambda *_: 1 / 0)
        run = project.analyze()
    assert (run.status, run.functions["solve"]["time"]["growth"]) == (1, "n")
    assert "ZeroDivisionError" in run.files["a.py"]["internal_errors"][0]
    assert "a.py: internal error" in run.err
    assert project.analyze().status == 0


def test_dying_worker_costs_one_file(project, monkeypatch):
    analyze = Pipeline.analyze_file
    monkeypatch.setattr(
        Pipeline, "analyze_file", lambda self, path: os._exit(9) if "3.py" in path else analyze(self, path)
    )
    for number in range(8):
        project.write(f"{number}.py", LINEAR)
    run = project.analyze()
    assert [path for path, file in run.files.items() if not file["functions"]] == ["3.py"]
    assert run.status == 1


def test_endless_analysis_costs_one_file(project, monkeypatch):
    def stage(analysis, _):
        while analysis.module.path.endswith("a.py"):
            pass

    monkeypatch.setattr("bigolens.pipeline.check_statements", stage)
    monkeypatch.setattr("bigolens.cli.drafting._SECONDS_PER_FILE", 1)
    project.write("a.py", LINEAR)
    project.write("b.py", LINEAR)
    run = project.analyze()
    assert [len(file["internal_errors"]) for file in run.files.values()] == [1, 0]
    assert "TimeoutError" in run.err


def test_cached_results_follow_dependencies(project):
    def growth():
        cached = project.analyze("caller.py")
        assert cached.out == project.analyze("caller.py", "--no-cache").out
        function = cached.functions["report"]
        return not function["unknown_calls"] and function["time"]["growth"]

    project.write("caller.py", CALLER)
    assert not growth()
    helper = project.write("helper.py", LINEAR)
    assert growth() == "n"
    stamp = helper.stat()
    project.write("helper.py", LINEAR.replace("in xs", "in ()"))
    os.utime(helper, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert growth() == "1"
    helper.unlink()
    assert not growth()


def test_cached_results_follow_overrides_in_files_never_consulted(project, monkeypatch):
    def basis():
        return project.analyze("base.py").functions["Store.report"]["time"]["basis"]

    monkeypatch.setattr("bigolens.workspace.surveyed._COARSEST_FILE_TIME_NS", 0)
    base = """
        class Store:
            def size(self, xs):
                return 0
            def report(self, xs):
                return self.size(xs)
    """
    heir = "from base import Store\nclass Slow({}):\n    def size(self, xs):\n        return sum(xs)\n"
    project.write("base.py", base)
    stamp = project.write("other.py", heir.format("Other")).stat()
    assert basis() == "derived"
    with monkeypatch.context() as patch:
        patch.setattr("bigolens.workspace.survey.Survey.heirs_in", None)
        assert basis() == "derived"
    os.utime(project.write("other.py", heir.format("Store")), ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert basis() == "estimated"


def test_one_changed_file_has_no_other_surveyed_again(project, monkeypatch):
    def survey(self, text):
        assert "Store" not in text
        return ()

    monkeypatch.setattr("bigolens.workspace.surveyed._COARSEST_FILE_TIME_NS", 0)
    code = "class Store:\n    def size(self): return 0\n    def report(self): return self.size()\n"
    project.write("base.py", code)
    project.write("heir.py", "from base import Store\nclass Slow(Store):\n    def size(self): return sum(self.xs)\n")
    before = project.analyze("base.py")
    project.write("other.py", LINEAR)
    monkeypatch.setattr("bigolens.workspace.survey.Survey.heirs_in", survey)
    assert project.analyze("base.py") == before
    assert before.functions["Store.report"]["time"]["basis"] == "estimated"


@pytest.mark.parametrize(
    ("claimed", "last", "expected"),
    [("........", None, 0), ("x.......", None, 4), ("x...x...", 0, 1), ("xxxxx...", 3, 6), ("x.xxxxxx", 7, 1)],
)
def test_a_worker_goes_on_or_halves_the_longest_free_stretch(claimed, last, expected):
    assert next_unclaimed(bytes(mark == "x" for mark in claimed), last) == expected


def test_explanations_link_into_other_files(project):
    project.write("caller.py", CALLER)
    project.write("helper.py", QUADRATIC)
    assert "helper.py" in [note.get("path") for note in project.analyze().functions["report"]["explanation"]]


def test_jobs_do_not_change_results(project):
    for number, code in enumerate([LINEAR, QUADRATIC, GUESSED, CALLER] * 5):
        project.write(f"{number}/helper.py" if code == LINEAR else f"{number}/a.py", code)
    assert project.analyze(".", "--no-cache", "--jobs", "1") == project.analyze(".", "--no-cache", "--jobs", "3")
    assert not (project.folder.parent / "cache").exists()


def test_cached_model_results_need_no_parser_and_no_process(project):
    project.write("a.py", GUESSED)
    first = project.run("analyze", "a.py", "--format", "json")
    assert first.functions["solve"]["time"]["confidence"] is not None
    code = """
import subprocess, sys
from bigolens.cli import main
subprocess.Popen = None
main(["analyze", "a.py", "--format", "json"])
sys.exit(sorted({"torch", "tree_sitter", "multiprocessing"} & sys.modules.keys()) or 0)
"""
    second = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (second.returncode, second.stderr, second.stdout) == (0, "", first.out)
    assert project.analyze().functions["solve"]["time"]["confidence"] is None


def test_results_without_a_failed_model_are_not_kept(project, monkeypatch):
    project.write("a.py", GUESSED)
    monkeypatch.setattr(sys, "executable", "false")
    for _ in range(2):
        run = project.run("analyze", "a.py")
        assert (run.status, run.err.count("model is unavailable")) == (0, 1)
        assert "solve: ~O(" in run.out


def test_broken_cache_is_mentioned_once(project):
    project.write("../cache/results/cache.db", b"no database" * 1000)
    project.write("a.py", LINEAR)
    project.write("b.py", LINEAR)
    run = project.analyze()
    assert (run.status, len(run.files), run.err.count("\n")) == (0, 2, 1)


@pytest.mark.parametrize(
    "options",
    [["--model", "nowhere"], ["--config", "none.toml"], ["--jobs", "0"], ["--output", "a.py"], ["--output", "x/y"]],
)
def test_wrong_use(project, options):
    source = project.write("a.py", "x = 1")
    run = project.run("analyze", "a.py", *options)
    assert (run.status, run.out, source.read_text()) == (2, "", "x = 1")
    assert run.err


@pytest.mark.parametrize(("is_terminal", "progress"), [(False, "Analysed 1 of 2 files\n"), (True, "1/2")])
def test_progress_goes_to_standard_error(project, monkeypatch, is_terminal, progress):
    monkeypatch.setattr("bigolens.cli.terminal._SECONDS_BEFORE_BAR", 0)
    monkeypatch.setattr("bigolens.cli.terminal._SECONDS_BETWEEN_LOG_LINES", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    project.write("a.py", LINEAR)
    project.write("b.py", LINEAR)
    run = project.analyze()
    assert progress in run.err
    assert run.files.keys() == {"a.py", "b.py"}
