"""LeetCode solutions with stated bounds, from doocs/leetcode and kamyu104/LeetCode-Solutions.

A stated bound is kept only if it speaks of input sizes alone. That is decided from the statement, never from our
answer: its letters are n, m, V, E or parameters of the solution, and the words around it introduce no other quantity.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from bigolens.bounds.notation import growth_name
from bigolens.contracts.stated import parse_bound
from bigolens.report import LEARNED_ALGORITHMS
from bigolens_training.corpora.rows import Row
from bigolens_training.corpora.techniques import techniques, words_in

_LEARNED = frozenset(LEARNED_ALGORITHMS)
_FENCES = {"python": "python", "java": "java", "cpp": "cpp", "ts": "typescript", "js": "javascript"}
_OTHER_QUANTITY = re.compile(
    r"\bmax(imum)? (value|length|element|number|of)|is (the )?max|average|total length|sum of|range of|number of"
    r" (digits|bits|distinct|different|unique)|(size|length) of the (answer|result)|amorti|expected|precompute|~",
    re.IGNORECASE,
)
_RESULT_IGNORED = re.compile(r"ignor|exclud|not count|not includ|apart from|aside from|except", re.IGNORECASE)
_PYTHON_SOLUTION = re.compile(r"^class Solution\w*.*\n(?:(?:[ \t].*)?\n)*", re.MULTILINE)
_CPP_SOLUTION = re.compile(r"^class Solution\w*.*?^};", re.MULTILINE | re.DOTALL)


def read_doocs(root: Path) -> Iterator[Row]:
    for page in sorted(root.glob("solution/*/*/README_EN.md")):
        text = page.read_text(encoding="utf-8")
        number = int(page.parent.name.partition(".")[0])
        tags = text.partition("<!-- problem:start -->")[0].partition("tags:")[2]
        for section in text.split("<!-- solution:start -->")[1:]:
            prose = section.partition("<!-- tabs:start -->")[0]
            sources = dict(re.findall(r"^```(\w+)\n(.*?)^```", section[len(prose) :], re.MULTILINE | re.DOTALL))
            function, parameters = _entry(sources.get("python", ""))
            heading = re.search(r"^### Solution \d+[:：] *(.+)", prose, re.MULTILINE)
            titles = [title.strip() for title in heading[1].split("+")] if heading else []
            stated, time, space = _doocs_bounds(prose, parameters) if function else ("", None, None)
            for fence, language in _FENCES.items():
                code = sources.get(fence, "")
                present, absent = techniques(titles, tags + prose, code)
                if not heading:
                    absent = absent & _LEARNED if present else frozenset()
                if code and (heading or present or time or space) and (not function or function in code):
                    yield Row(
                        *("doocs", f"leetcode:{number}", language, code, number % 5 == 0, function),
                        time=time,
                        space=space,
                        stated=stated,
                        algorithms=present,
                        absent=absent,
                    )


def read_kamyu(root: Path) -> Iterator[Row]:
    index = "".join(page.read_text(encoding="utf-8") for page in sorted(root.glob("*.md")))
    numbers = {name: int(number) for number, name in re.findall(r"^(\d+) *\|.*?\./Python/([\w-]+)\.py", index, re.M)}
    for name, number in numbers.items():
        python = list(_solutions(root / "Python" / f"{name}.py", _PYTHON_SOLUTION))
        function, parameters = _entry(python[0][1] if python else "")
        cpp = list(_solutions(root / "C++" / f"{name}.cpp", _CPP_SOLUTION))
        for language, solutions in (("python", python), ("cpp", cpp)):
            for header, code in solutions:
                stated = [re.findall(rf"{kind}: *(.*(?:\n(?:#|//) {{3,}}.*)*)", header) for kind in ("Time", "Space")]
                if not function or function not in code or not all(stated):
                    continue
                words = f"Time: {stated[0][-1]} Space: {stated[1][-1]}"
                time, space = (_kamyu_bound(found[-1], words, parameters) for found in stated)
                present, absent = techniques([], words_in(name), code)
                if time or space or present:
                    yield Row(
                        *("kamyu", f"leetcode:{number}", language, code, number % 5 == 0, function),
                        time=time,
                        space=space,
                        stated=words,
                        algorithms=present,
                        absent=absent & _LEARNED if present else frozenset(),
                    )


def _solutions(path: Path, pattern: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each solution class with the text since the last one, and as a file that holds no other solution."""
    text = path.read_text(encoding="utf-8", errors="replace") + "\n" if path.is_file() else ""
    shared, position = "", 0
    for match in pattern.finditer(text):
        header = text[position : match.start()]
        shared += header
        position = match.end()
        yield header, shared + match[0]


def _entry(python: str) -> tuple[str | None, set[str]]:
    """The one method of `Solution` that no other method calls, and its parameters. Every language uses its name."""
    solution = _PYTHON_SOLUTION.search(python + "\n")
    methods = re.split(r"^    def ", solution[0], flags=re.MULTILINE)[1:] if solution else []
    entries = [
        (name, set(re.findall(r"\w+", method.partition(")")[0])))
        for method in methods
        for name in [method.partition("(")[0].strip()]
        if not any(f"self.{name}" in other for other in methods if other is not method)
    ]
    return entries[0] if len(entries) == 1 and not entries[0][0].startswith("_") else (None, set())


def _doocs_bounds(prose: str, parameters: set[str]) -> tuple[str, str | None, str | None]:
    paragraphs = re.findall(r"^.*(?:time|space) complexity.*$", prose, re.MULTILINE | re.IGNORECASE)
    stated = " ".join(paragraphs)

    def bound(kind: str) -> str | None:
        found = re.findall(rf"{kind} complexity(?: is|:)? *\$(O\([^$]*\))\$(?! or)", stated, re.IGNORECASE)
        return _growth(found[0], stated, parameters) if len(found) == 1 else None

    return stated, bound("time"), None if _RESULT_IGNORED.search(stated) else bound("space")


def _kamyu_bound(statement: str, words: str, parameters: set[str]) -> str | None:
    found = re.fullmatch(r"(O\([^=]*?\))\s*(, *\w+ is .*)?", statement.strip(), re.DOTALL)
    return _growth(found[1], words, parameters) if found and statement.count("O(") == 1 else None


def _growth(formula: str, words: str, parameters: set[str]) -> str | None:
    bound = parse_bound(formula)
    if not bound or {size.root for size in bound.sizes} - {"n", "m", "V", "E"} - parameters:
        return None
    return None if bound.sizes and _OTHER_QUANTITY.search(words) else growth_name(bound.growth)
