"""Which language a file is in, and its text."""

import codecs
import io
import os
import stat
import tokenize

from bigolens.languages.limits import MAX_BYTES, Refusal, check_size

_HEADERS = (".h", ".hpp", ".hh", ".hxx", ".ipp", ".tpp", ".inl")
LANGUAGES = {
    "python": (".py", ".pyw"),
    "java": (".java",),
    "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    "typescript": (".ts", ".tsx", ".mts", ".cts"),
    "cpp": (".cpp", ".cc", ".cxx", ".c++", *_HEADERS),
}
_BY_SUFFIX = {suffix: language for language, suffixes in LANGUAGES.items() for suffix in suffixes}


def language_of(path: str | os.PathLike[str]) -> str | None:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def is_header(path: str) -> bool:
    return path.lower().endswith(_HEADERS)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a pipe would wait for ever.
            raise Refusal("not a regular file")
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refusal(f"cannot be read: {error.strerror}") from error
    check_size(len(data))
    return data


def read_source(path: str | os.PathLike[str]) -> str:
    return decode(read_bytes(path), language_of(path) or "")


def decode(data: bytes, language: str) -> str:
    """UTF-8, unless a byte-order mark or Python's coding line says otherwise. Stray bytes become U+FFFD."""
    try:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        elif language == "python":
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
