"""The magics, shell commands and help requests in the cells of IPython."""

import re
from collections.abc import Iterator

_STRING = r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|\\\n|[][(){{}}\n]", re.S)
_OPTIONS = r"(?: +-[nrpfslTD] *[\w.]+| +--?[\w-]+)*"
_RUNS_CODE = re.compile(rf"%%?(?:time|timeit|prun|lprun|mprun|memit){_OPTIONS} +(?=[^\s#-])")
_COMPOUND = re.compile(r"(?:for|while|if|with)\b")
_SHELL_WORDS = "pip|conda|cd|ls|cat|mkdir|rm|cp|mv|run|matplotlib|load_ext"
_COMMAND = re.compile(rf"(?:[%!?]|[\w.*]+\?\??[ \t]*$|(?:{_SHELL_WORDS}) +(?!i[fns]\b)[\w.~-]+(?<!-))(?:\\\n|.)*", re.M)
_ASSIGNED = re.compile(r"[\w., \t]+= *(?=[%!])")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*%%(.*)")
_HOLDS_CODE = re.compile(r"(?:time|timeit|capture|prun|memit|debug|python3?)\b|(?:write)?file .*\.py\b")
_INDENT = re.compile(r"[ \t]*")


def without_commands(source: str) -> str:
    if (magic := _CELL_MAGIC.match(source)) and not _HOLDS_CODE.match(magic[1]):
        return "\n" * source.count("\n")
    return "".join(_statements(source))


def _statements(source: str) -> Iterator[str]:
    """Only where a statement starts can `%` or `!` be a command."""
    position = 0
    while position < len(source):
        assigned = _ASSIGNED.match(source, position)
        lead = assigned or _INDENT.match(source, position)
        start = lead.end() if lead else position
        yield source[position:start]
        if timed := _RUNS_CODE.match(source, start):
            keyword = _COMPOUND.match(source, timed.end())
            start = (keyword or timed).end()
            yield (keyword[0] if keyword else "" if assigned else "0;").ljust(start - timed.start())
        elif command := _COMMAND.match(source, start):
            yield ("_" if assigned else "pass") + "\n" * command[0].count("\n")
            start = command.end()
        position = _statement_end(source, start)
        yield source[start:position]


def _statement_end(source: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(source, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(source)
