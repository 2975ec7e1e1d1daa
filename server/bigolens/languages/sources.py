"""Which language a file is in, and its text."""

import codecs
import io
import os
import re
import stat
import tokenize
from contextlib import suppress

from bigolens.languages.limits import MAX_BYTES, MAX_NOTEBOOK_BYTES, Refusal, check_size
from bigolens.languages.notebooks import Notebook, OtherLanguage, read_notebook
from bigolens.languages.registry import BY_SUFFIX, LANGUAGES


def language_of(path: str | os.PathLike[str]) -> str | None:
    """By its suffix alone, as for the files that others import."""
    key = BY_SUFFIX.get(os.path.splitext(path)[1].lower())
    return key and LANGUAGES[key].name


def is_notebook(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(".ipynb")


def is_source(path: str | os.PathLike[str]) -> bool:
    return bool(language_of(path) or is_notebook(path) or _script_language(path))


def is_foreign_notebook(path: str) -> bool:
    """Whether it is a notebook in a language that is not supported."""
    try:
        return is_notebook(path) and not notebook_at(path)
    except Refusal as refusal:
        return isinstance(refusal, OtherLanguage)


def may_be_source(name: str) -> bool:
    """Where the file is not at hand to look into."""
    return bool(language_of(name)) or is_notebook(name) or not os.path.splitext(name)[1]


def language_in(path: str | os.PathLike[str]) -> str | None:
    """Also that of a notebook's kernel, or of the `#!` line of a script without a suffix."""
    return notebook_at(path).language if is_notebook(path) else language_of(path) or _script_language(path)


def _script_language(path: str | os.PathLike[str]) -> str | None:
    if os.path.splitext(path)[1] or not os.path.isfile(path):
        return None
    with suppress(OSError), open(path, "rb") as file:
        line = file.readline(200).removeprefix(codecs.BOM_UTF8)
        for language in LANGUAGES.values():
            if re.match(rb"#![^\r]*?[/ ](?:%b)(?!\S)" % language.interpreters.encode(), line):
                return language.name
    return None


def notebook_at(path: str | os.PathLike[str]) -> Notebook:
    return read_notebook(decode(read_bytes(path), ""))


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    limit = MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_BYTES
    try:
        if not stat.S_ISREG((status := os.stat(path)).st_mode):  # Opening a pipe would wait for ever.
            raise Refusal("not a regular file")
        check_size(status.st_size, limit)
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Refusal(f"cannot be read: {error.strerror}") from error
    check_size(len(data), limit)
    return data


def read_source(path: str | os.PathLike[str]) -> str:
    return notebook_at(path).text if is_notebook(path) else decode(read_bytes(path), language_in(path) or "")


def decode(data: bytes, language: str) -> str:
    """UTF-8, unless a byte-order mark or Python's coding line says otherwise. Stray bytes become U+FFFD."""
    try:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        elif language in LANGUAGES and LANGUAGES[language].has_coding_line:
            head = data[:1000].decode(errors="replace").encode()
            encoding = tokenize.detect_encoding(io.BytesIO(head).readline)[0]
        else:
            encoding = "utf-8-sig"
        text = data.decode(encoding, errors="replace")
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise Refusal(f"its coding line cannot be used ({error})") from error
    if "\0" in text[:8000]:
        raise Refusal("it holds NUL bytes: a binary file, or UTF-16 without a byte-order mark")
    return text
