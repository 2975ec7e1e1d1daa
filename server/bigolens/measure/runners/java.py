"""Compiles and runs Java with the user's JDK."""

import os
import re
from pathlib import Path

from bigolens import ir
from bigolens.measure.inputs.kinds import Signature
from bigolens.measure.runners.base import DRIVERS, Runner, program
from bigolens.measure.runners.outside import refuse_io
from bigolens.measure.runners.state import keeps_state

_OUTSIDE = """File Files FileReader FileWriter FileInputStream FileOutputStream RandomAccessFile FileChannel FileSystems
ZipFile JarFile FileHandler Preferences Socket ServerSocket DatagramSocket SocketChannel ServerSocketChannel InetAddress
HttpClient HttpServer openConnection openStream DriverManager ProcessBuilder ProcessHandle getRuntime.exec Desktop
System.load System.loadLibrary"""
_JUDGES_IMPORTS = "import java.util.*; import java.util.function.*; import java.util.stream.*; import java.math.*; "
_JUDGES_CLASSES = {
    "ListNode": """class ListNode { int val; ListNode next; ListNode() {} ListNode(int val) { this(val, null); }
        ListNode(int val, ListNode next) { this.val = val; this.next = next; } }""",
    "TreeNode": """class TreeNode { int val; TreeNode left, right; TreeNode() {} TreeNode(int val) { this.val = val; }
        TreeNode(int val, TreeNode left, TreeNode right) { this(val); this.left = left; this.right = right; } }""",
    "Pair": """class Pair<K, V> extends java.util.AbstractMap.SimpleImmutableEntry<K, V> {
        Pair(K key, V value) { super(key, value); } }""",
}
_QUICK_START = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto")


class JavaRunner(Runner):
    warm_up = 0.3

    def prepare(self, signature: Signature) -> list[str]:
        subject, home = self.subject, os.environ.get("JAVA_HOME")
        javac = program("measuring Java needs a JDK", "javac", *([os.path.join(home, "bin", "javac")] if home else ()))
        java = program("measuring Java needs a JDK", str(Path(javac).resolve().with_name("java")), "java")
        if not self.options.allow_io:
            refuse_io(subject, _OUTSIDE)
        self.keeps_state = keeps_state(subject)
        modules = dict.fromkeys(each.module for each in (subject.function, subject.generator) if each)
        classes = self.folder / "classes"
        inherited = filter(None, os.environ.get("CLASSPATH", "").split(os.pathsep))
        class_path = os.pathsep.join([str(classes), *map(os.path.abspath, inherited)])
        self.compile(
            [
                javac,
                *(f"-J{flag}" for flag in (*_QUICK_START, "-XX:TieredStopAtLevel=1")),
                *("-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", str(classes), "-cp", class_path),
                *("-sourcepath", os.pathsep.join(map(_source_root, modules))),
                *map(str, (DRIVERS / "java").glob("*.java")),
                *map(self._copied, modules),
            ],
            "Name the libraries that it needs in the environment variable CLASSPATH.",
        )
        # With the young generation's memory touched beforehand, no call pays for the first use of a page.
        heap = (f"-Xmx{self.options.memory_limit * 3 // 4}m", "-Xms128m", "-Xmn96m", "-XX:+AlwaysPreTouch")
        return [
            *(java, *_QUICK_START, *heap, "-XX:-OmitStackTraceInFastThrow", "-cp", class_path, "bigolens.Driver"),
            *_place(subject.function, "<init>" if subject.is_constructor else subject.function.name),
            *(_place(subject.generator, subject.generator.name) if subject.generator else ("", "", "")),
            str(self.options.allow_io),
        ]

    def _copied(self, module: ir.Module) -> str:
        """Under its public class's name, with what an online judge would add. Lines keep their numbers."""
        text = module.source.decode(errors="replace")
        if not module.package:
            missing = (name for name in _JUDGES_CLASSES if re.search(rf"\b{name}\b", text))
            added = [_JUDGES_CLASSES[name] for name in missing if self._is_undefined(module, name)]
            text = "\n".join([_JUDGES_IMPORTS + text, *added * (module is self.subject.module)])
        outermost = (each for each in module.classes if each.outer is None)
        public = (each.name for each in outermost if re.search(rf"\bpublic\s+(\w+\s+)+{re.escape(each.name)}\b", text))
        file = self.folder / f"{next(public, Path(module.path).stem)}.java"
        file.write_text(text, "utf-8")
        return str(file)

    def _is_undefined(self, module: ir.Module, name: str) -> bool:
        return self.subject.store.lookup(module, name) is None


def _source_root(module: ir.Module) -> str:
    folder, parts = Path(module.path).parent, tuple(module.package.split("."))
    return str(folder.parents[len(parts) - 1] if folder.parts[-len(parts) :] == parts else folder)


def _place(function: ir.Function, name: str) -> tuple[str, str, str]:
    """Its class, its name, and the names of its parameters' types, which tell overloads apart."""
    module = function.module
    owner = function.owner.qualified_name.replace(".", "$") if function.owner else Path(module.path).stem
    types = ",".join(_spelled(param.type) for param in function.params)
    return ".".join(filter(None, (module.package, owner))), name, types


def _spelled(written: ir.Type | None) -> str:
    if written is None:
        return "?"
    return f"{_spelled(written.args[0])}[]" if written.name == "[]" else written.name
