import pytest

from bigolens import languages
from ir_text import show_type


def type_of_parameter(written, language="javascript"):
    code = f"/**\n * Adds.\n * @param {{{written}}} [item=1] what to add\n */\nexport function add(item) {{}}"
    return languages.lower(code, language).functions[0].params[0].type


@pytest.mark.parametrize(
    ("written", "same_as"),
    [
        ("string[]", "string[]"),
        ("?Array.<number>=", "Array<number>"),
        ("Map<string, Set<Module>> | undefined", "Map<string, Set<Module>>"),
        ("Object<string, number[]>", "Record<string, number[]>"),
        ("readonly (Chunk | null)[]", "Chunk[]"),
        ("Promise<[string, number]>", "[string, number]"),
        ("(a: string, b: { c: number }) => void", "() => void"),
        ("{ rows: Row[] }", "{ rows: Row[] }"),
        ("'left' | 'right'", "string"),
    ],
)
def test_a_documented_type_reads_like_an_annotation(written, same_as):
    annotated = languages.lower(f"function add(item: {same_as}) {{}}", "typescript").functions[0].params[0].type
    assert show_type(type_of_parameter(written)) == show_type(annotated)


@pytest.mark.parametrize("written", ["*", "any", "", ">>]|,", "A<" * 500, "import('./a').B"])
def test_a_type_that_cannot_be_read_says_nothing(written):
    assert type_of_parameter(written) is None


def test_typescript_ignores_documented_types():
    assert type_of_parameter("string[]", "typescript") is None


def test_a_comment_describes_only_the_first_of_several_variables():
    first, second = languages.lower("function f() { /** @type {Set<A>} */ let a, b; }", "javascript").functions[0].body
    assert (first.type.name, second.type) == ("Set", None)
