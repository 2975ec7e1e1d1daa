"""Where each rule is explained. The pages are installed with the package, so the links work offline."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_PAGES = ("contracts.md", "rules.md")
_HEADING = re.compile(r"#+ `?([a-z-]+)\b")


def page_of(rule: str) -> str | None:
    return _links().get(rule)


@cache
def _links() -> dict[str, str]:
    installed, checked_out = _PACKAGE / "docs", _PACKAGE.parents[1] / "docs"
    pages = ((installed if installed.is_dir() else checked_out) / name for name in _PAGES)
    return {
        heading[1]: f"{page.as_uri()}#L{number}"
        for page in filter(Path.is_file, pages)
        for number, line in enumerate(page.read_text("utf-8").split("\n"), 1)
        if (heading := _HEADING.match(line))
    }
