"""The repositories of TheAlgorithms, whose paths name what each file implements."""

import re
from collections.abc import Iterator
from pathlib import Path

from bigolens import languages
from bigolens.report import LEARNED_ALGORITHMS
from bigolens_training.corpora.rows import Row
from bigolens_training.corpora.techniques import techniques, words_in

# A folder's name describes its files only for these; `sorts` or `heaps` also hold users of the thing.
_TOPICAL_FOLDERS = re.compile("dynamic ?programming|backtracking|sliding ?windows?|prefix ?sum")


def read_textbook(root: Path) -> Iterator[Row]:
    for path in sorted(root.rglob("*")):
        *folders, title = (words_in(part) for part in path.relative_to(root).with_suffix("").parts)
        language = languages.language_of(str(path))
        if not language or not folders or re.search(r"\btests?\b|\binit\b", " ".join([*folders, title])):
            continue
        folder = re.sub("(?<=dynamic|sliding)(?=[pw])|(?<=prefix)(?=sum)", " ", folders[-1])
        titles = [title, folder] if _TOPICAL_FOLDERS.fullmatch(folder) else [title]
        code = path.read_text(encoding="utf-8", errors="replace")
        present, absent = techniques(titles, " ".join(folders), code)
        if present:
            # A path names one algorithm of a file, and says nothing about the plain tools that it uses.
            absent -= {"hash_lookup", "two_pointers"}
        else:
            absent &= set(LEARNED_ALGORITHMS)
        yield Row("textbooks", f"textbooks:{title}", language, code, algorithms=present, absent=absent)
