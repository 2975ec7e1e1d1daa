"""Short programs in files named LANGUAGE[-TOPIC].txt, each under a line `=== title: every algorithm in it`."""

import re
from collections.abc import Iterator
from pathlib import Path

from bigolens.languages import LANGUAGES
from bigolens.report import ALGORITHMS
from bigolens.settings import algorithm_name
from bigolens_training.corpora.rows import Row, text_of

_PROGRAM = re.compile(r"^=== (.*?):(.*?)\n(.*?)(?=^===|\Z)", re.MULTILINE | re.DOTALL)


def read_programs(folder: Path) -> Iterator[Row]:
    for language in LANGUAGES:
        for path in sorted([*folder.glob(f"{language}.txt"), *folder.glob(f"{language}-*.txt")]):
            for title, names, code in _PROGRAM.findall(text_of(path)):
                present = frozenset(map(algorithm_name, names.split()))
                absent = frozenset(ALGORITHMS) - present
                yield Row("programs", f"{path.stem}: {title}", language, code, algorithms=present, absent=absent)
