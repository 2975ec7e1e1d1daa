"""C, which is read as C++ once the forms that C++ lacks are out of the parser's sight."""

import re

from bigolens.languages.cpp.lowering import Cpp
from bigolens.languages.cpp.parsing import parse_cpp
from bigolens.languages.grammars import Parsed, Syntax, blanked

_NOT_KEYWORDS = (
    b"new|delete|class|this|template|typename|namespace|using|operator|private|protected|public|friend|virtual|try|"
    b"catch|throw|explicit|export|import|module|mutable|concept|requires|decltype|noexcept"
)
_ONLY_IN_CPP = re.compile(
    rb"#include *<(?:[a-z_]+|bits/stdc\+\+\.h)>|^(?:using namespace \w+;|template *<|(?:class|namespace) \w+\s*[:{])",
    re.M,
)
_NAMES = re.compile(rb"\b(?:%b)\b" % _NOT_KEYWORDS)
_OPERATOR_NAMES = re.compile(rb"\b(?:and|or|not|xor|compl)\b")
# `int f(a, b) int a; char *b; {`
_OLD_PARAMETERS = rb"\w\s*\(\w+(?:,\s*\w+)*\)((?:\s*\w+[ \t*]+\w[\w\s*,\[\]]*;)+)(?=\s*\{)"
_ONLY_IN_C = re.compile(rb"%b|\b(_Complex|_Thread_local)\b|\[(static) |\[\w+( *\.\.\. *\w+)\] *=" % _OLD_PARAMETERS)


class C(Cpp):
    @classmethod
    def first_parse(cls, grammar_name: str, source: bytes, like: Parsed | None) -> Parsed:
        if _ONLY_IN_CPP.search(source):  # `.C` is also a suffix of C++.
            return parse_cpp(grammar_name, source, like)
        text = _NAMES.sub(_respelled, source)
        text = text if b"iso646.h" in text else _OPERATOR_NAMES.sub(_respelled, text)
        return parse_cpp(grammar_name, blanked(_ONLY_IN_C, text), like)._replace(source=source)

    def _parameter(self, node: Syntax) -> None:
        """A definition names every parameter, so a lone word is an old-style name and not a type."""
        if node.child_count == 1 and node.child(0).type == "type_identifier":
            self.parameter(node)
        else:
            super()._parameter(node)


def _respelled(keyword: re.Match[bytes]) -> bytes:
    return b"_" + keyword[0][1:]
