"""Which real commits that lowered a function's growth had a warning before them.

python -m benchmarks.real_fixes data/real-fixes.jsonl ../fixes

The folder holds each commit's parent in `COMMIT/before` and the commit in `COMMIT/after`.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from bigolens.cli.changes import Change, keep_what_is_new
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings


def report_of(root, row):
    return Pipeline([root], Settings()).analyze_file(str(root / row["path"])).report


def findings_about(report, name):
    """Those in the function, and those of its file's other functions whose work it does."""
    spans = [function.span for function in report.functions if function.name == name]
    for function in report.program_and_functions:
        for finding in function.findings:
            places = [finding.span, *(note.span for note in finding.related if note.path is None)]
            if finding.priority and any(span.line <= at.line <= span.end_line for span in spans for at in places):
                yield finding


def fails_base(before, after):
    """Takes the old findings out of the later report."""
    keep_what_is_new([Change(after, after.path, before.path)], {before.path: before}, "the parent")
    return [one for function in after.program_and_functions for one in function.findings if one.severity == "warning"]


def outcome(before, after):
    for severity in ("warning", "information"):
        rules = [Counter(one.rule for one in side if one.severity == severity) for side in (before, after)]
        if rules[0] - rules[1]:
            return f"{severity} gone" + ", others stay" * bool(rules[1])
    return "stays" if before else "missed"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.real_fixes", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--show", action="store_true", help="print each training row with its findings")
    options = parser.parse_args()
    tallies = {}
    for row in map(json.loads, options.file.read_text("utf-8").splitlines()):
        folder = options.checkouts.resolve() / row["fix_commit"]
        reports = [report_of(folder / side, row) for side in ("before", "after")]
        before, after = (list(findings_about(report, row["function"])) for report in reports)
        found = [outcome(before, after), *["fails --base"] * bool(fails_base(*reports))]
        tallies.setdefault(row.get("split", "train"), Counter()).update(found)
        if options.show and row.get("split") != "dev":
            print(f"{row['repo']} {row['function']}: {', '.join(found)}")
            for side, findings in (("before", before), ("after", after)):
                print(
                    *(f"    {side} {one.span.line}: {one.severity}: {one.message}\n" for one in findings),
                    sep="",
                    end="",
                )
    for split, tally in tallies.items():
        print(f"{split}: " + "; ".join(f"{count} {found}" for found, count in tally.most_common()))


if __name__ == "__main__":
    main()
