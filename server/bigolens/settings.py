"""The settings that the editor and the command line share: `bigolens.toml`, or `[tool.bigolens]`."""

import os
import re
import tomllib
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from bigolens.report import ALGORITHMS

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

FILE_NAMES = ("bigolens.toml", "pyproject.toml")
_FACTOR = r"(?:1|(?:log |sqrt )?[nm]|[nm]\^[2-9])"
_DECLARED_COST = re.compile(rf"{_FACTOR}(?: {_FACTOR})*")
_UNIT = r"[mµμun]?s|sec\w*|(?:milli|micro|nano)\w*|m|min\w*|h|hrs?|hours?|[kmgt]i?b?|b|\w*bytes?|ops|steps"
_NUMBER = r"\.?\d(?:[\d.,:_*^× ⁰¹²³⁴⁵⁶⁷⁸⁹]|e\+?\d)*"
_AMOUNT = re.compile(rf"(?i)[<=≤~ ]*(?:(?>{_NUMBER})(?:{_UNIT})?\.? *)+|O\({_NUMBER}(?:m?s|sec\w*|[kmg]i?b)\)")


class SettingsError(Exception):
    """Its text names the file and the key."""


class Constraint(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """What a task demands of the files that match `paths`, or of one `function` in each."""

    paths: tuple[str, ...] = ("*",)
    function: str | None = None
    max_time: str | None = None
    max_space: str | None = None
    require: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    forbid_calls: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        from bigolens.contracts.stated import parse_bound  # A cached run seldom needs the algebra.

        for key, limit in (("max-time", self.max_time), ("max-space", self.max_space)):
            if limit is not None and _is_amount(limit):
                raise ValueError(
                    f"{key}: `{limit}` is an amount, but a limit says how the cost may grow with the input. "
                    "Write a bound such as `O(1)`, `O(n)` or `O(n log n)`"
                )
            bound = parse_bound("1" if limit is None else limit)
            # Any word reads as a variable, so a misspelt `quadratic` would be a linear limit.
            if bound is None or any(size.measure == "value" and len(size.root) > 1 for size in bound.sizes):
                raise ValueError(f"{key}: `{limit}` is not a bound in one-letter variables, such as `O(n log n)`")
        if spaced := [name for name in self.forbid_calls if " " in name.partition("(")[0]]:
            raise ValueError(f"forbid-calls: `{spaced[0]}` is not one name; separate names with commas")
        _check_globs("paths", self.paths)
        if not (self.max_time or self.max_space or self.require or self.forbid or self.forbid_calls):
            raise ValueError("a constraint needs max-time, max-space, require, forbid or forbid-calls")

    def check_algorithms(self, known: Collection[str]) -> None:
        check_names("algorithm", map(algorithm_name, self.require + self.forbid), known)


class Settings(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    """Rules that report nothing."""
    model: bool = True
    own_algorithms: tuple[str, ...] = ()
    """The names, beyond the built-in ones, that a retrained model knows."""
    costs: dict[str, str] = {}
    constraints: tuple[Constraint, ...] = ()
    root: str = ""
    """The folder that patterns are relative to. `load` sets it."""

    def __post_init__(self) -> None:
        _check_globs("exclude", self.exclude)
        for name, cost in self.costs.items():
            if not _DECLARED_COST.fullmatch(cost):
                raise ValueError(
                    f"costs: `{cost}` for `{name}` is not a product of 1, n, m, log n, n^2 and sqrt n, joined by spaces"
                )

    @property
    def algorithms(self) -> tuple[str, ...]:
        return (*ALGORITHMS, *map(algorithm_name, self.own_algorithms))

    def excludes(self, path: str | Path) -> bool:
        """A folder's path must end with a separator."""
        return bool(self.exclude) and self._matches(self.exclude, path)

    def constraints_for(self, path: str | Path) -> list[Constraint]:
        return [each for each in self.constraints if each.paths == ("*",) or self._matches(each.paths, path)]

    def is_near_constraints(self, path: str) -> bool:
        """Whether it lies in a folder that a constraint's patterns start from."""
        patterns = (pattern.removeprefix("./").lstrip("/") for each in self.constraints for pattern in each.paths)
        folders = {os.path.dirname(re.split(r"[*?[]", pattern)[0]) for pattern in patterns}
        starts = tuple(os.path.join(os.path.normpath(os.path.join(self.root, folder)), "") for folder in folders)
        return path.startswith(starts) or bool(self.constraints_for(path))

    def _matches(self, patterns: tuple[str, ...], path: str | Path) -> bool:
        prefix = os.path.join(self.root, "")
        return str(path).startswith(prefix) and _globs(patterns).match_file(str(path)[len(prefix) :])


def find(path: Path) -> Path | None:
    """The nearest settings file at or above `path`, within its repository."""
    start = Path(os.path.abspath(path))
    for folder in (start, *start.parents):
        if os.path.isfile(own := folder / "bigolens.toml"):
            return own
        if os.path.isfile(shared := folder / "pyproject.toml") and _table(shared) is not None:
            return shared
        if os.path.exists(folder / ".git"):
            break
    return None


def load(path: Path) -> Settings:
    """The settings for a file or folder, or those in a TOML file."""
    path = Path(os.path.abspath(path))
    file = path if path.suffix.lower() == ".toml" and not os.path.isdir(path) else find(path)
    root = file.parent if file else path.parent if os.path.isfile(path) else path
    table = _table(file) if file else {}
    if table is None:
        raise SettingsError(f"{file}: there is no [tool.bigolens] table")
    return msgspec.structs.replace(_validated(table, str(file)), root=str(root))


def check_names(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(name, known, 1)
            hint = f"did you mean `{close[0]}`?" if close else f"choose from {', '.join(known)}"
            raise ValueError(f"unknown {kind} `{name}`; {hint}")


def algorithm_name(written: str) -> str:
    """`Binary search` and `binary-search` are `binary_search`."""
    return re.sub(r"[\s-]+", "_", written.strip().lower())


def _is_amount(limit: str) -> bool:
    """`2 sec`, `256MB` or `1000`, which would read as O(s), O(M·B) and O(1)."""
    return limit.strip() != "1" and _AMOUNT.fullmatch(limit.strip()) is not None


def _table(file: Path) -> dict[str, Any] | None:
    try:
        text = file.read_bytes().decode("utf-8-sig")
        if file.name == "pyproject.toml" and "bigolens" not in text:
            return None
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise SettingsError(f"{file}: TOML must be saved as UTF-8 ({error})") from None
    except (OSError, ValueError, RecursionError) as error:
        raise SettingsError(f"{file}: {error}") from None
    tools = document.get("tool")
    table = tools.get("bigolens") if isinstance(tools, dict) else None
    if not isinstance(table, dict | None):
        raise SettingsError(f"{file}: tool.bigolens must be a table")
    return document if table is None and file.name != "pyproject.toml" else table


def _validated(table: dict[str, Any], origin: str) -> Settings:
    try:
        check_names("key", table, [key for key in Settings.__struct_encode_fields__ if key != "root"])
        if isinstance(costs := table.get("costs"), dict):
            table = {**table, "costs": dict(_flattened(costs))}
        found = msgspec.convert(table, Settings)
        for each in found.constraints:
            each.check_algorithms(found.algorithms)
        if found.ignore:
            from bigolens.rules import ignorable_rules

            check_names("rule", found.ignore, ignorable_rules())
    except ValueError as error:
        raise SettingsError(f"{origin}: {str(error).replace('`$.', '`')}") from None
    return found


def _flattened(costs: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    """TOML reads the unquoted key `geo.nearest` as a table."""
    for name, value in costs.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{rest}", cost) for rest, cost in _flattened(value))
        elif isinstance(value, str):
            yield name, value
        else:
            raise ValueError(f"costs: the cost of `{name}` must be in quotes")


def _check_globs(key: str, patterns: tuple[str, ...]) -> None:
    try:
        if patterns not in ((), ("*",)):
            _globs(patterns)
    except (ValueError, re.error) as error:
        raise ValueError(f"{key}: {error}") from None


@lru_cache(maxsize=256)
def _globs(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
