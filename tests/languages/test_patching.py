import dataclasses
import random

import pytest

from bigolens import ir
from bigolens.languages import lower
from bigolens.languages.document import Document
from sample_programs import DENSE, PROGRAMS, mutated


def plain(value, numbers):
    """The whole object graph as values; an object met again is its number, so sharing counts too."""
    if dataclasses.is_dataclass(value):
        if value in numbers:
            return numbers[value]
        numbers[value] = len(numbers)
        return {field.name: plain(getattr(value, field.name), numbers) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: plain(item, numbers) for key, item in value.items()}
    return [plain(item, numbers) for item in value] if isinstance(value, list | tuple) else value


def follow_edits(language, text, seed, count):
    """How many random edits were patched; each must give a fresh lowering's module."""
    generator, document, original, patched = random.Random(seed), Document(text, language), text, 0
    for step in range(count):
        text = original if step % 3 == 2 else mutated(text, generator)
        before = plain(document.module, {})
        if document.edit(text):
            patched += 1
            assert plain(document.module, {}) == plain(lower(text, language), {}), text
        else:
            assert plain(document.module, {}) == before
            document = Document(text, language)
    return patched


@pytest.mark.parametrize("language", DENSE)
def test_patched_equals_fresh_on_dense_syntax(language):
    assert follow_edits(language, DENSE[language], 1, 120) > 3


def test_patched_equals_fresh_on_the_cases():
    assert sum(follow_edits(*program, seed, 6) for seed, program in enumerate(PROGRAMS)) > 100


SOURCE = "class A:\n    def f(self, xs):\n        self.n = 1\n        return 0\n\n    def g(self):\n        return 2\n"


@pytest.mark.parametrize("new", ["return len(xs)", "return 0\n        print(xs)", "return max(xs,", "return 0  # é"])
def test_an_edit_inside_a_function_leaves_the_others_as_they_are(new):
    document = Document(SOURCE, "python")
    edited, other = document.module.functions
    (statement,) = other.body
    assert document.edit(SOURCE.replace("return 0", new)) is edited
    assert other.body == [statement]
    assert document.module.text(statement.start, statement.end) == "return 2"


@pytest.mark.parametrize("language", ["java", "cpp"])
def test_each_keystroke_of_a_statement_is_patched(language):
    before, after, typed = "void f() {\n  g();\n  ", "\n  g();\n}\nvoid h() {}\n", "count = max(count, 1);"
    document = Document(before + after, language)
    assert all(document.edit(before + typed[: length + 1] + after) for length in range(len(typed)))


def test_a_fields_assignment_follows_the_edit():
    document = Document(SOURCE, "python")
    assert document.edit(SOURCE.replace("n = 1", "n = []"))
    ((value, holder),) = document.module.classes[0].fields["n"].assignments
    assert isinstance(value, ir.Literal)
    assert holder is document.module.functions[0]


@pytest.mark.parametrize(
    ("old", "new"), [("xs)", "ys)"), ("self.n", "self.m"), ("return 0", "import os"), ("class A", "class B")]
)
def test_an_edit_that_others_can_see_is_not_patched(old, new):
    assert Document(SOURCE, "python").edit(SOURCE.replace(old, new)) is None
