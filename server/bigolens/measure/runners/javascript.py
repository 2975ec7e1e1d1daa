"""Runs JavaScript and TypeScript in the user's Node.js."""

import json
from pathlib import Path
from typing import Any

from bigolens import ir
from bigolens.languages.javascript.commonjs import as_commonjs
from bigolens.measure.inputs.kinds import Signature
from bigolens.measure.process import Process
from bigolens.measure.runners.base import DRIVERS, Runner, program
from bigolens.measure.runners.state import keeps_state

_STACK_KILOBYTES = 7000
"""Just under the 8 MB that a process starts with."""


class NodeRunner(Runner):
    warm_up = 0.15

    def prepare(self, signature: Signature) -> list[str]:
        node = program("measuring JavaScript or TypeScript needs Node.js", "node", "nodejs")
        subject = self.subject
        self.keeps_state = keeps_state(subject)
        self._modules = {each.module.path: each.module for each in (subject.function, subject.generator) if each}
        task = {
            "allowsIo": self.options.allow_io,
            "function": _place(subject.function) | {"isConstructor": subject.is_constructor},
            "generator": _place(subject.generator) if subject.generator else None,
            "needsReceiver": subject.needs_receiver,
        }
        file = self.folder / "task.json"
        file.write_text(json.dumps(task), "utf-8")
        limits = (f"--stack-size={_STACK_KILOBYTES}", f"--max-old-space-size={self.options.memory_limit}")
        # A large nursery keeps collections out of most calls, and one thread keeps compiling out of later ones.
        return [
            node,
            *limits,
            "--single-threaded",
            "--min-semi-space-size=64",
            "--max-semi-space-size=64",
            str(DRIVERS / "node" / "main.cjs"),
            str(file),
        ]

    def serve(self, answer: dict[str, Any], process: Process) -> bool:
        """The driver asks for each file of the project as it is imported, and leaves any other to Node.js."""
        if "import" not in answer:
            return False
        source, importer = answer["import"], self._modules.get(answer["from"])
        module = self.subject.workspace.imported(importer, source) if importer else self._modules[source]
        if module is None or "node_modules" in Path(module.path).parts or module.path.endswith(".d.ts"):
            process.send(None)
        else:
            self._modules[module.path] = module
            process.send({"path": module.path, "code": as_commonjs(module)})
        return True


def _place(function: ir.Function) -> dict[str, Any]:
    return {"path": function.module.path, "name": function.qualified_name}
