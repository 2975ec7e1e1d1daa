"""Findings as SARIF 2.1.0, in the form that GitHub's code scanning takes."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec

from bigolens import __version__
from bigolens.cli.changes import Change, known_findings
from bigolens.cli.formats import Json, in_file, place_of
from bigolens.cli.grades import Results
from bigolens.report import FileReport, Finding, Span
from bigolens.rules import rule_help, rule_titles

_MARKUP = re.compile(r"^```.*\n?|^\*\*(.*?)\*\*", re.MULTILINE)


def as_sarif(results: Results) -> Iterator[str]:
    reports = results.reports
    rules = [_rule(name, title) for name, title in rule_titles().items()]
    # An error here, like `executionSuccessful: false`, would say that the whole run failed, and void its findings.
    problems = [
        {"level": "warning", "message": _message(problem), "locations": [{"physicalLocation": _artifact(report.path)}]}
        for report in reports
        for problem in report.problems
    ]
    run = {
        "tool": {"driver": {"name": "Big-O Lens", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": problems}],
        "columnKind": "unicodeCodePoints",
        "results": [result for report in reports for result in _results(report)],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    yield msgspec.json.format(msgspec.json.encode(log)).decode()


def _rule(name: str, title: str) -> Json:
    markdown = rule_help(name).strip()
    text = _MARKUP.sub(r"\1", markdown)
    return {
        "id": name,
        "shortDescription": {"text": title},
        "fullDescription": {"text": " ".join(text.partition("\n\n")[0].split())},
        "help": {"text": text, "markdown": markdown},
    }


def _results(report: FileReport) -> Iterator[Json]:
    """A fingerprint has no line number in it, so an alert outlasts edits around its code."""
    seen: Counter[str] = Counter()
    for finding, holder, code, path in known_findings(Change(report, report.path, report.path)):
        owner = "" if holder is report.program else holder.qualified_name
        digest = hashlib.sha256(ascii((finding.rule, _uri(path), owner, code)).encode()).hexdigest()[:16]
        seen[digest] += 1
        # GitHub reads no other key.
        fingerprints = {"primaryLocationLineHash": f"{digest}:{seen[digest]}"}
        yield _result(path, in_file(report, finding)) | {"partialFingerprints": fingerprints}


def _result(path: str, finding: Finding) -> Json:
    fixes = [
        {
            "description": _message(fix.title),
            "artifactChanges": [
                {
                    **_artifact(path),
                    "replacements": [
                        {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.text}}
                        for edit in fix.edits
                    ],
                }
            ],
        }
        for fix in finding.fixes
    ]
    return {
        "ruleId": finding.rule,
        "level": "warning" if finding.severity == "warning" else "note",
        "message": _message(finding.message),
        "locations": [_location(path, finding.span)],
        "relatedLocations": [
            {"id": number, **_location(note.path or path, note.span), "message": _message(note.text)}
            for number, note in enumerate(finding.related)
        ],
        "fixes": fixes,
    }


def _message(text: str) -> Json:
    """In SARIF, `[text](target)` is a link."""
    return {"text": text.replace("](", "\\](")}


def _artifact(path: str) -> Json:
    return {"artifactLocation": {"uri": _uri(path)}}


def _uri(path: str) -> str:
    file = Path(path)
    return file.as_uri() if file.is_absolute() else quote(file.as_posix())


def _location(path: str, span: Span) -> Json:
    return {"physicalLocation": {**_artifact(path), "region": _region(span)}}


def _region(span: Span) -> Json:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), place_of(span).values(), strict=True))
