"""package.json: which package a name means, and which files a package offers."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bigolens.workspace.configuration import MANIFEST, json_in, matches_glob, strings_in, typed
from bigolens.workspace.inquiry import Inquiry, agreed, joined

_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_LINK = re.compile(r"(?:file:|link:|portal:|(?:workspace:)?(?=\.\.?/))(.+)")
_NAME = re.compile(r"((?:@[^/]*/)?[^/]*)(.*)", re.S)
_RANGE = re.compile(r"(\^|~|>=|)(\d{1,9})\.(\d{1,9})\.(\d{1,9})")
_DEEPEST_CONDITION = 20


class Conditions(NamedTuple):
    """Any other condition, such as `browser`, may hold or not."""

    true: frozenset[str]
    false: frozenset[str]


class Package(NamedTuple):
    folder: str
    fields: dict[str, Any]
    is_broken: bool

    @property
    def has_exports(self) -> bool:
        return self.fields.get("exports") is not None

    @property
    def workspaces(self) -> list[str]:
        listed = self.fields.get("workspaces")
        return strings_in(listed.get("packages") if isinstance(listed, dict) else listed)

    def has_member(self, manifest: str) -> bool:
        """The last pattern that matches decides, and `!` leaves a package out."""
        for pattern in reversed(self.workspaces):
            if matches_glob(manifest, os.path.join(pattern.removeprefix("!"), MANIFEST), self.folder):
                return not pattern.startswith("!")
        return False

    def exported(self, subpath: str, conditions: Conditions) -> list[str]:
        """What `exports` may give for `.` or `./name`."""
        table = self.fields["exports"]
        has_subpaths = isinstance(table, dict) and any(key.startswith(".") for key in table)
        return _targets(table if has_subpaths else {".": table}, subpath, conditions)

    def imported(self, name: str, conditions: Conditions) -> list[str]:
        """What `imports` may give for `#name`."""
        return _targets(typed(dict, self.fields.get("imports")), name, conditions)

    def version_of(self, dependency: str) -> str | None:
        tables = (typed(dict, self.fields.get(key)) for key in _DEPENDENCIES)
        return next((typed(str, table[dependency]) for table in tables if dependency in table), None)


class Packages:
    def __init__(self, files: Inquiry) -> None:
        self._files = files

    def at(self, folder: str) -> Package | None:
        path = os.path.join(folder, MANIFEST)
        if not self._files.is_file(path):
            return None
        fields = self._files.configuration(path, json_in)
        return Package(folder, typed(dict, fields), is_broken=not isinstance(fields, dict))

    def above(self, path: str) -> Iterator[Package]:
        return filter(None, map(self.at, self._files.folders_above(path)))

    def around(self, path: str) -> Package | None:
        return next(self.above(path), None)

    def dependent(self, importer: str, name: str) -> Package | None:
        """The nearest package that declares a dependency of this name."""
        return next((package for package in self.above(importer) if package.version_of(name) is not None), None)

    def named(self, importer: str, name: str) -> Package | None:
        """The importer's own package, or the one that installing would link under this name."""
        own = self.around(importer)
        if own is None or own.is_broken or not name:
            return None
        if own.fields.get("name") == name and own.has_exports:
            return own
        dependent = self.dependent(importer, name)
        wanted = dependent.version_of(name) or "*" if dependent else "*"
        if dependent and (link := _LINK.fullmatch(wanted)):
            return self.at(joined(dependent.folder, link[1]))
        member = agreed(self._members(importer, name, is_surely_linked=wanted.startswith("workspace:")))
        return member if member and _accepts(wanted, typed(str, member.fields.get("version"))) else None

    def _members(self, importer: str, name: str, is_surely_linked: bool) -> list[Package]:
        """The packages of this name in the nearest workspace. pnpm lists none here, and links only when asked to."""
        workspace = next((each for each in self.above(importer) if each.workspaces), None)
        manifests = self._files.search("package", name) if workspace or is_surely_linked else []
        members = [path for path in manifests if workspace is None or workspace.has_member(path)]
        return list(filter(None, (self.at(os.path.dirname(path)) for path in members)))


def split_name(source: str) -> tuple[str, str]:
    """`@scope/name/part` is the package `@scope/name` and the subpath `./part`."""
    match = _NAME.fullmatch(source)
    assert match
    return match[1], "." + match[2]


def star_matches(patterns: Iterable[str], name: str) -> dict[str, str]:
    """Each pattern with one `*` that matches, and what the star stands for."""
    found = {}
    for pattern in patterns:
        prefix, _, suffix = pattern.partition("*")
        if pattern.count("*") == 1 and name.startswith(prefix) and name[len(prefix) :].endswith(suffix):
            found[pattern] = name[len(prefix) : len(name) - len(suffix)]
    return found


def _accepts(wanted: str, version: str) -> bool:
    """Whether a range surely takes in the version; a package that it leaves out comes from the registry."""
    if wanted == "*" or (version and wanted.lstrip("^~") == version):
        return True
    if wanted.startswith("workspace:"):
        return "@" not in wanted  # `workspace:other@*` is another package.
    lowest, given = _RANGE.fullmatch(wanted), _RANGE.fullmatch(version)
    if not (lowest and given):
        return False
    low, actual = ([int(number) for number in match.groups()[1:]] for match in (lowest, given))
    fixed = {"": 3, "~": 2, ">=": 0, "^": 1 if low[0] else 2 if low[1] else 3}[lowest[1]]
    return actual >= low and actual[:fixed] == low[:fixed]


def _targets(table: dict[str, Any], name: str, conditions: Conditions) -> list[str]:
    """Those of the exact key, or else of the most specific pattern. An empty one stands for a refusal."""
    if name in table:
        return _choices(table[name], conditions)[0]
    stars = {pattern: star for pattern, star in star_matches(table, name).items() if star}
    if not stars:
        return []
    best = max(stars, key=lambda pattern: (pattern.index("*"), len(pattern)))
    return [target.replace("*", stars[best]) for target in _choices(table[best], conditions)[0]]


def _choices(target: object, conditions: Conditions, depth: int = 0) -> tuple[list[str], bool]:
    """The targets that some environment would take, and whether every environment takes one."""
    if depth > _DEEPEST_CONDITION or not isinstance(target, dict | list):
        return [typed(str, target)], True
    choices = []
    for condition, inner in target.items() if isinstance(target, dict) else (("default", each) for each in target):
        if condition.partition("@")[0] not in conditions.false:
            found, is_complete = _choices(inner, conditions, depth + 1)
            choices += found
            if is_complete and (condition == "default" or condition in conditions.true):
                return choices, True
    return choices, False
