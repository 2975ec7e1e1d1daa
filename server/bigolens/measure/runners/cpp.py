"""Compiles and runs C and C++ with the user's compiler."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from bigolens import ir
from bigolens.languages.cpp.declarations import Declaration, declaration_of
from bigolens.measure.inputs.kinds import Form, Kind, Signature
from bigolens.measure.runners.base import DRIVERS, Runner, program
from bigolens.measure.runners.outside import refuse_io
from bigolens.measure.runners.state import keeps_state

_OUTSIDE = """fopen freopen ifstream ofstream fstream filebuf filesystem tmpfile mkstemp open openat creat unlink rename
mkdir rmdir opendir chmod symlink system popen fork vfork execl execlp execv execvp execve posix_spawn kill dlopen
socket getaddrinfo gethostbyname CreateFileA CreateFileW CreateProcessA CreateProcessW ShellExecuteA WinExec"""
_JUDGES_CLASSES = {
    "ListNode": """struct ListNode { int val; ListNode* next;
        ListNode(int val = 0, ListNode* next = nullptr) : val(val), next(next) {} };""",
    "TreeNode": """struct TreeNode { int val; TreeNode *left, *right;
        TreeNode(int val = 0, TreeNode* left = nullptr, TreeNode* right = nullptr)
            : val(val), left(left), right(right) {} };""",
}
_EXPLICIT_THIS = re.compile(r"(\[[&=\w, ]*\] *\() *this +")
_FLAGS = ("-O2", "-w", "-fno-finite-loops", "-pthread", "-fpermissive", "-fno-access-control", "-D_GLIBCXX_ASSERTIONS")
"""An endless loop stays one, private methods can be measured, and a subscript out of range is reported."""
_STEADY_MALLOC = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
"""Freed memory is kept, so that only the first call pays for its pages."""


class CppRunner(Runner):
    def prepare(self, signature: Signature) -> list[str]:
        subject = self.subject
        chosen = shlex.split(os.environ.get("CXX", ""))
        compiler = program("measuring C or C++ needs a C++ compiler", *(chosen[:1] or ("g++", "clang++", "c++")))
        if not self.options.allow_io:
            refuse_io(subject, _OUTSIDE)
        self.keeps_state = keeps_state(subject)
        source, binary = self.folder / "driver.cpp", self.folder / "driver.exe"
        source.write_text("\n".join(self._driver(signature)), "utf-8")
        others = self._other_sources()
        folders = dict.fromkeys(
            [DRIVERS / "cpp", Path(subject.module.path).parent, subject.root, subject.root / "include"]
        )
        self.compile(
            [
                *(compiler, *chosen[1:], "-std=gnu++2b", *_FLAGS, *(f"-I{folder}" for folder in folders)),
                f"-DBIGOLENS_ALLOWS_IO={int(self.options.allow_io)}",
                *(str(source), str(DRIVERS / "cpp" / "system.cpp"), *others, "-o", str(binary)),
                *shlex.split(os.environ.get("CXXFLAGS", "")),
                *(("-ffunction-sections", "-Wl,--gc-sections") if others else ()),
            ],
            "Give the include folders, sources and libraries that it needs in the environment variable CXXFLAGS.",
        )
        self.environment = _STEADY_MALLOC
        return [str(binary)]

    def _other_sources(self) -> list[str]:
        """The project's files that hold the bodies of what it calls."""
        store, functions = self.subject.store, [self.subject.function]
        for function in functions:
            functions += [
                each for each in dict.fromkeys(store.summary(function).callees.values()) if each not in functions
            ]
        paths = {each.module.path for each in functions} - {self.subject.module.path}
        return sorted(path for path in paths if Path(path).suffix in (".cpp", ".cc", ".cxx", ".c"))

    def _driver(self, signature: Signature) -> Iterator[str]:
        subject, module = self.subject, self.subject.module
        yield '#include "driver.hpp"'
        text = module.source.decode(errors="replace")
        if not re.search(r"^\s*#\s*include", text, re.MULTILINE) and module.dialect != "c":
            yield '#include "judge.hpp"'
        for name, definition in _JUDGES_CLASSES.items():
            if re.search(rf"\b{name}\b", text) and subject.store.lookup(module, name) is None:
                yield definition
        yield "#define main users_main\n#define restrict __restrict"
        for each in dict.fromkeys(function.module for function in (subject.function, subject.generator) if function):
            name = Path(each.path).name.replace("\\", "").replace('"', "")
            yield f'#line 1 "{name}"\n{_text_of(each)}\n'
        yield '#line 1 "driver.cpp"\n#undef main'
        yield from self._caller(declaration_of(subject.function), signature)
        yield "#undef int\nint main() { return bigolens::serve<bigolens_scope>(); }"

    def _caller(self, declaration: Declaration, signature: Signature) -> Iterator[str]:
        """A scope that sees the same names as the function does, with its parameters' types and a call of it."""
        subject, function = self.subject, self.subject.function
        owner = function.owner.qualified_name.replace(".", "::") if function.owner else ""
        yield from (f"using namespace {name};" for name in declaration.namespaces)
        kinds = (kind for parameter in signature for kind in parameter.kind.within())
        records = {kind.name: kind for kind in kinds if kind.form in (Form.RECORD, Form.NODES)}
        yield from map(_fields_of, records.values())
        yield "struct bigolens_scope {"
        yield from (f"using {name} = int;" for name in declaration.type_parameters)
        inner = (each for each in subject.module.classes if function.owner and each.outer is function.owner)
        yield from (f"using {each.name} = {owner}::{each.name};" for each in inner)
        if declaration.is_in_template:
            owner += "<int>"
        yield f"using Parameters = void({', '.join(declaration.parameters)});"
        made_from = (
            declaration_of(subject.constructor).parameters if subject.constructor and not subject.generator else []
        )
        yield f"using ReceiverParameters = void({', '.join(made_from)});"
        yield f"using Receiver = {owner if subject.needs_receiver else 'bigolens::Nothing'};"
        callee = (
            f"receiver.{function.name}"
            if subject.needs_receiver
            else f"{owner}::{function.name}"
            if owner
            else function.name
        )
        callee = owner if subject.is_constructor else callee
        yield "template <class... A> static decltype(auto) bigolens_call(Receiver& receiver, A&&... given) {"
        yield f"return {callee}(std::forward<A>(given)...); }}"
        if generator := subject.generator:
            sizes = ", ".join(f"sizes[{at}]" for at in range(len(generator.params)))
            yield "static auto bigolens_generate(const std::vector<long>& sizes) {"
            yield f"return {_qualified(generator)}({sizes}); }}"
        yield "};"


def _text_of(module: ir.Module) -> str:
    """A lambda that takes `this` needs a compiler of 2024 or later, but a wrapper does the same in any."""
    return _EXPLICIT_THIS.sub(r"bigolens::Recursion{} % \1", module.source.decode(errors="replace"))


def _qualified(function: ir.Function) -> str:
    return "::".join(["", *declaration_of(function).namespaces[-1:], *function.qualified_name.split(".")])


def _fields_of(record: Kind) -> str:
    name, visits = record.name.replace(".", "::"), " ".join(f"visit(record.{field});" for field in record.fields)
    return f"""template <> struct bigolens::Fields<{name}> {{
        static constexpr bool has_links = {int(record.form is Form.NODES)};
        static void each({name}& record, auto visit) {{ {visits} }} }};"""
