"""Checks the complexity that a function's comment states against the derived one."""

import re
from collections.abc import Iterator
from itertools import combinations

from bigolens import ir
from bigolens.analysis import Analysis
from bigolens.bounds.algebra import ONE, Bound, Size
from bigolens.bounds.notation import ELEMENT, growth_name
from bigolens.contracts import rules
from bigolens.contracts.comments import Comments
from bigolens.contracts.shortcuts import may_take_shortcut
from bigolens.contracts.statements import Measure, Statement, definition_of, statements_in
from bigolens.cost.summary import Summary
from bigolens.languages.registry import LANGUAGES
from bigolens.report import Complexity, Edit, Finding, Fix

_MENTIONS_BOUND = re.compile(r"(?:O|Θ|θ|𝑂|Theta|O\}) ?\(|omplexity|Time:".encode())
_USUAL_LETTERS = {"n", "m", "N", "M", "V", "E"}
_MEANS_INPUT_SIZE = re.compile(r"\b(?:input|array|list|string|elements|items|nodes|vertices|edges|rows|columns)\b")
_MEANS_SOMETHING_ELSE = re.compile(r"\b(?:total|sum|all|output|result|max\w*|largest|digits|bits|pairs|range)\b")
_MOST_SIZES = 10
_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵐᵏ·", "0123456789nmk*")
_Stated = tuple[ir.Comment, Statement]


def check_statements(analysis: Analysis, comments: Comments) -> None:
    for index, blocks in _stating_comments(comments).items():
        report = analysis.report.functions[index]
        for measure, complexity in _measures(analysis, index):
            stated = _worst_stated(analysis.module, blocks, measure)
            if stated and complexity.basis == "derived" and _is_worse(analysis, index, stated):
                block, statement = stated
                written = analysis.module.text(*block)[statement.start : statement.end]
                edit = _update(analysis, stated, complexity)
                verb = "takes" if measure == "time" else "needs"
                message = (
                    f"`{report.name}` {verb} {complexity.expression} {measure}{_where(complexity.variables)}, "
                    f"but its comment says {written}"
                )
                fix = Fix(f"Change the stated {measure} to {complexity.expression}", [edit])
                related = report.explanation[:3] if measure == "time" else []
                report.findings.append(Finding(rules.STATED, "warning", edit.span, message, related, [fix]))


def stated_times(analysis: Analysis) -> dict[int, Bound]:
    """The worst-case time that comments state, by the function's position."""
    return {
        index: stated[1].bound
        for index, blocks in _stating_comments(Comments(analysis.module)).items()
        if (stated := _worst_stated(analysis.module, blocks, "time")) and stated[1].bound
    }


def write_fix(analysis: Analysis, index: int) -> Fix | None:
    """Writes the derived bounds of `report.functions[index]` into its comment, or updates those it states."""
    comments, module = Comments(analysis.module), analysis.module
    derived = [(measure, each) for measure, each in _measures(analysis, index) if each.basis == "derived"]
    stating = _stating_comments(comments).get(index, [])
    if any(any(statements_in(module.text(*block))) for block in stating):
        edits = [
            _update(analysis, stated, each)
            for measure, each in derived
            if (stated := _worst_stated(module, stating, measure))
            and growth_name((stated[1].bound or ONE).growth) != each.growth
        ]
        return Fix("Update the stated complexity", edits) if edits else None
    variables = {letter: size for _, each in derived for letter, size in each.variables.items()}
    text = ", ".join(f"{measure}: {_ascii(each.expression)}" for measure, each in derived) + _where(variables)
    if not derived or not (place := _place_for_statement(comments, index)):
        return None
    offset, prefix = place
    newline = re.search(rb"\r\n?|\n", module.source)
    line = prefix + text[0].upper() + text[1:] + (newline[0].decode() if newline else "\n")
    return Fix("Write the complexity in a comment", [Edit(analysis.positions.span(offset, offset), line)])


def _measures(analysis: Analysis, index: int) -> list[tuple[Measure, Complexity]]:
    report = analysis.report.functions[index]
    return [] if report.has_syntax_error else [("time", report.time), ("space", report.space)]


def _stating_comments(comments: Comments) -> dict[int, list[ir.Comment]]:
    found: dict[int, list[ir.Comment]] = {}
    for block in dict.fromkeys(
        comments.at(match.start()) for match in _MENTIONS_BOUND.finditer(comments.module.source)
    ):
        if block and (index := comments.described(block)) is not None and not _labels_a_step(comments, block, index):
            found.setdefault(index, []).append(block)
    return found


def _labels_a_step(comments: Comments, block: ir.Comment, index: int) -> bool:
    """A bare `# O(1)` on a line of its own in the body is about the statement below it."""
    text = comments.module.source[block.start : block.end]
    is_in_body = block.start > comments.module.functions[index].name_end and not comments.before(block.start).strip()
    return is_in_body and text[0] in b"#/" and not re.search(rb"(?i)time|space|complexity", text)


def _worst_stated(module: ir.Module, blocks: list[ir.Comment], measure: Measure) -> _Stated | None:
    """The largest stated bound, if all can be read and one is about the worst case."""
    stated = [
        (block, each) for block in blocks for each in statements_in(module.text(*block)) if each.measure == measure
    ]
    if any(each.bound is None for _, each in stated) or not any(each.is_worst_case for _, each in stated):
        return None
    return max(stated, key=lambda pair: ((pair[1].bound or ONE).growth, pair[1].is_worst_case))


def _is_worse(analysis: Analysis, index: int, stated: _Stated) -> bool:
    """Whether the code grows faster under every reading of the statement's variables."""
    block, statement = stated
    function = analysis.module.functions[index]
    summary = analysis.summaries[function]
    assert statement.bound is not None
    if statement.measure == "space" and (summary.recursion or _gives_collection(summary)):
        return False  # authors often leave out the call stack and the result
    if statement.bound.growth.logs and may_take_shortcut(summary):
        return False
    derived = summary.time if statement.measure == "time" else summary.space
    readings = list(_readings(function, derived, statement.bound, analysis.module.text(*block)))
    limit = statement.bound.growth
    return bool(readings) and all(_only(derived, sizes).growth > limit for sizes in readings)


def _gives_collection(summary: Summary) -> bool:
    return bool(summary.growths or (summary.result and (isinstance(summary.result.size, Bound) or summary.result.cls)))


def _readings(function: ir.Function, derived: Bound, stated: Bound, comment: str) -> Iterator[frozenset[Size]]:
    """Each set of the code's sizes that the statement may be counting; none if a variable is unclear."""
    inputs = {param.name for param in function.params} | {_subject(size) for size in derived.sizes}
    named: set[str] = set()
    free = 0
    for variable in stated.sizes:
        meaning = definition_of(variable.root, comment) or ""
        mentioned = inputs.intersection(re.findall(r"\w+", meaning)) - {"a", variable.root}
        if _MEANS_SOMETHING_ELSE.search(meaning):
            return
        if variable.root in inputs or len(mentioned) == 1:
            named |= {variable.root} if variable.root in inputs else mentioned
        elif _MEANS_INPUT_SIZE.search(meaning) if meaning else variable.root in _USUAL_LETTERS:
            free += 1
        else:
            return
    # The size of an element counts only where the statement has a variable to spare for it.
    outer = frozenset(size for size in derived.sizes if ELEMENT not in size.path and size.measure != "cells")
    certain = frozenset(size for size in outer if _subject(size) in named)
    if not free:
        yield outer
    elif len(derived.sizes) <= _MOST_SIZES:
        others = (outer if len(outer - certain) >= free else derived.sizes) - certain
        yield from (certain.union(chosen) for chosen in combinations(others, free))


def _subject(size: Size) -> str:
    return size.path[0] if size.root == ir.THIS and size.path else size.root


def _only(bound: Bound, sizes: frozenset[Size]) -> Bound:
    return bound.substitute(lambda size: None if size in sizes else ONE)


def _update(analysis: Analysis, stated: _Stated, complexity: Complexity) -> Edit:
    block, statement = stated
    comment = analysis.module.text(*block)
    start, end = (block.start + len(comment[:at].encode()) for at in (statement.start, statement.end))
    text = _ascii(complexity.expression)
    theirs = (statement.bound or ONE).sizes
    if len(theirs) == len(complexity.variables) == 1:
        (variable,), (letter,) = theirs, complexity.variables
        name = f"len({variable.root})" if variable.measure == "len" else variable.root
        text = re.sub(rf"\b{letter}\b", name, text)
    elif _where(complexity.variables):
        text += f" ({_where(complexity.variables).removeprefix(', ')})"
    return Edit(analysis.positions.span(start, end), text)


def _place_for_statement(comments: Comments, index: int) -> tuple[int, str] | None:
    """The start of a line in the function's documentation, or else above it, and how a line there begins."""
    module = comments.module
    for block in (block for block in comments.blocks if comments.described(block) == index):
        text = module.source[block.start : block.end]
        if tag_or_end := re.search(rb"(?<=[\r\n])([ \t]*)\*(?: @|/)", text) if text.startswith(b"/**") else None:
            return block.start + tag_or_end.start(), tag_or_end[1].decode() + "* "
        # After a doctest, the line would count as expected output.
        if (closing := re.search(rb"""(?<=[\r\n])([ \t]*)(?:\"\"\"|''')$""", text)) and b">>>" not in text:
            return block.start + closing.start(), closing[1].decode()
    lead = comments.before(comments.start_of(index))
    start = comments.start_of(index) - len(lead)
    shares_line = re.search(rb"[;{}]|\*/", lead) or (start > 0 and module.source[start - 1] not in b"\r\n")
    indent = lead[: len(lead) - len(lead.lstrip())].decode()
    return None if shares_line else (start, f"{indent}{LANGUAGES[module.language].line_comment} ")


def _where(variables: dict[str, str]) -> str:
    defined = [f"{letter} = {size}" for letter, size in variables.items() if letter != size]
    return f", where {' and '.join(defined)}" if defined else ""


def _ascii(expression: str) -> str:
    """Not every source file's encoding has superscripts."""
    return re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵐᵏ]+", r"^\g<0>", expression).translate(_PLAIN).replace("√", " sqrt ").replace("( ", "(")
