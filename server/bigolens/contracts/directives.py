"""`bigolens:` comments, which ignore findings or set constraints."""

import re
from dataclasses import dataclass, field

import msgspec

from bigolens.analysis import Analysis
from bigolens.contracts import rules
from bigolens.contracts.comments import Comments
from bigolens.report import Finding, Span
from bigolens.rules import ignorable_rules
from bigolens.settings import Constraint, Settings, check_names

_DIRECTIVE = re.compile(rb"bigolens:[ \t]*([^\r\n]*)", re.IGNORECASE)
_OPENS_COMMENT = re.compile(rb"""(?:^|[#/*"'])\s*$""")
_REMARK_OR_END = re.compile(r"\s--\s.*|\s#.*|\*/.*|\"\"\".*|'''.*")
_LIMITS = ("max-time", "max-space")
_LISTS = ("require", "forbid-calls", "forbid")
_NEXT_CLAUSE = re.compile(rf";|[,\s]\s*(?=(?:{'|'.join(_LIMITS + _LISTS)})[\s=:])")
_CLAUSE = re.compile(r"\s*([\w-]*)\s*[=:]?(.*)", re.DOTALL)


@dataclass(slots=True)
class Directives:
    ignored_everywhere: tuple[str, ...]
    constraints: list[tuple[int | None, Constraint]] = field(default_factory=list)
    """With the function's position in the module, or None for the whole file."""
    ignored: list[tuple[range, list[str]]] = field(default_factory=list)
    """Lines, and the rules ignored there; none stands for all."""
    problems: list[tuple[int | None, Finding]] = field(default_factory=list)

    def ignores(self, rule: str, place: Span) -> bool:
        return rule in self.ignored_everywhere or any(
            place.line in lines and (not names or rule in names) for lines, names in self.ignored
        )


def read_directives(analysis: Analysis, comments: Comments, settings: Settings) -> Directives:
    found = Directives(settings.ignore)
    source = analysis.module.source
    for match in _DIRECTIVE.finditer(source) if b"bigolens:" in source.lower() else ():
        block = comments.at(match.start())
        if block is None or not _OPENS_COMMENT.search(comments.before(match.start())):
            continue
        described = comments.described(block)
        owner = comments.around(block.start) if described is None else described
        span = analysis.positions.span(match.start(), min(match.end(), block.end))
        text = _REMARK_OR_END.sub("", analysis.module.text(match.start(1), min(match.end(), block.end)))
        for clause in [clause for clause in _NEXT_CLAUSE.split(text) if clause.strip()] or [""]:
            key, value = _CLAUSE.findall(clause)[0]
            key = key.lower().replace("_", "-")
            try:
                check_names("directive", [key], ("ignore", "ignore-file", *_LIMITS, *_LISTS))
                names = [name for part in value.strip(" \t[]").split(",") if (name := part.strip(" \t\"'`"))]
                if key.startswith("ignore"):
                    check_names("rule", names, ignorable_rules())
                    lines = _ignored_lines(analysis, analysis.positions.span(*block), described, comments, block.start)
                    found.ignored.append((range(len(source) + 2) if key == "ignore-file" else lines, names))
                else:
                    constraint = msgspec.convert({key: value.strip(" \t\"'") if key in _LIMITS else names}, Constraint)
                    constraint.check_algorithms(settings.algorithms)
                    found.constraints.append((owner, constraint))
            except ValueError as error:
                message = f"This comment has no effect: {error}"
                found.problems.append((owner, Finding(rules.BAD_DIRECTIVE, "warning", span, message)))
    return found


def _ignored_lines(analysis: Analysis, block: Span, described: int | None, comments: Comments, start: int) -> range:
    """A function from above it or from its first line; else the comment's own line, and the next if it stands alone."""
    stands_alone = not comments.before(start).strip()
    if described is not None:
        function = analysis.report.functions[described]
        if block.line <= function.name_span.line or not stands_alone:
            return range(min(block.line, function.span.line), function.span.end_line + 1)
    return range(block.line, block.end_line + 1 + stands_alone)
