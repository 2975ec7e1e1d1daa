"""The languages. All else about one is in its folder, which is loaded only when a file needs it."""

from importlib import import_module
from typing import Any, NamedTuple


class Language(NamedTuple):
    name: str
    """As reports give it."""
    folder: str
    """Holds `imports.py` with its `Resolver`, and `library.toml`. The languages of one folder import each other."""
    suffixes: tuple[str, ...]
    editor_ids: tuple[str, ...]
    grammar: str
    """The package and function that give it."""
    lowering: str
    """The module in its folder, and the class."""
    interpreters: str = "(?!)"
    """A pattern of the programs that a `#!` line may name."""
    kernels: str = "(?!)"
    """A pattern of how notebooks' kernels name it."""
    cells: str = ""
    """The module in its folder and the function that take a notebook cell's commands out, if it has its own."""
    read_as: str = ""
    """The language that the analysis takes it for, if that is another."""
    line_comment: str = "//"
    receiver: str = "this"
    is_indented: bool = False
    """Whether indentation has meaning."""
    has_coding_line: bool = False
    has_annotations: bool = False
    """Whether types may be written, but need not be."""

    def load(self, place: str) -> Any:
        module, _, name = place.partition(":")
        return getattr(import_module(f"{__package__}.{self.folder}.{module}"), name)


CPP_HEADERS = (".h", ".hpp", ".hh", ".hxx", ".ipp", ".tpp", ".inl")
LANGUAGES = {
    "python": Language(
        name="python",
        folder="python",
        suffixes=(".py", ".pyw"),
        editor_ids=("python",),
        grammar="tree_sitter_python:language",
        lowering="lowering:Python",
        interpreters=r"(?:i?python|pypy)[\d.]*|uv|pipx",
        kernels="i?python|pypy|pyspark",
        cells="cells:without_commands",
        line_comment="#",
        receiver="self",
        is_indented=True,
        has_coding_line=True,
        has_annotations=True,
    ),
    "java": Language(
        name="java",
        folder="java",
        suffixes=(".java",),
        editor_ids=("java",),
        grammar="tree_sitter_java:language",
        lowering="lowering:Java",
        interpreters="java",
        kernels=r"i?java\b",
    ),
    "javascript": Language(
        name="javascript",
        folder="javascript",
        suffixes=(".js", ".jsx", ".mjs", ".cjs"),
        editor_ids=("javascript", "javascriptreact"),
        grammar="tree_sitter_javascript:language",
        lowering="lowering:JavaScript",
        interpreters="node|nodejs",
        kernels="javascript|node",
    ),
    "typescript": Language(
        name="typescript",
        folder="javascript",
        suffixes=(".ts", ".mts", ".cts"),
        editor_ids=("typescript",),
        grammar="tree_sitter_typescript:language_typescript",
        lowering="lowering:JavaScript",
        interpreters="ts-node|tsx|deno|bun",
        kernels="typescript|deno|tslab",
        has_annotations=True,
    ),
    "tsx": Language(
        name="typescript",
        folder="javascript",
        suffixes=(".tsx",),
        editor_ids=("typescriptreact",),
        grammar="tree_sitter_typescript:language_tsx",
        lowering="lowering:JavaScript",
    ),
    "cpp": Language(
        name="cpp",
        folder="cpp",
        suffixes=(".cpp", ".cc", ".cxx", ".c++", *CPP_HEADERS),
        editor_ids=("cpp",),
        grammar="tree_sitter_cpp:language",
        lowering="lowering:Cpp",
        kernels=r"c\+\+|x?cpp",
    ),
    "c": Language(
        name="c",
        folder="cpp",
        suffixes=(".c",),
        editor_ids=("c",),
        grammar="tree_sitter_cpp:language",
        lowering="c:C",
        kernels=r"c\d*$",
        read_as="cpp",
    ),
}
BY_SUFFIX = {suffix: key for key, language in LANGUAGES.items() for suffix in language.suffixes}
BY_EDITOR_ID = {editor_id: key for key, language in LANGUAGES.items() for editor_id in language.editor_ids}
