import random

import pytest

from bigolens.analysis import Analyzer
from bigolens.languages import lower
from bigolens.languages.offsets import spanned_in_module
from sample_programs import DENSE, PROGRAMS, mutated


def damaged(text, seed, count):
    generator = random.Random(seed)
    for _ in range(count):
        changed = text[: generator.randrange(len(text))] if generator.random() < 0.2 else text
        for _ in range(generator.randint(1, 4)):
            changed = mutated(changed, generator)
        yield changed


def check(text, language):
    module = lower(text, language)
    assert all(0 <= item.start <= item.end <= len(module.source) for item in spanned_in_module(module)), text
    assert not Analyzer().analyze(module).report.internal_errors, text


@pytest.mark.parametrize("language", DENSE)
def test_damaged_dense_syntax_is_analysed(language):
    for text in damaged(DENSE[language], 7, 80):
        check(text, language)


def test_damaged_cases_are_analysed():
    for seed, (language, code) in enumerate(PROGRAMS):
        for text in damaged(code, seed, 3):
            check(text, language)
