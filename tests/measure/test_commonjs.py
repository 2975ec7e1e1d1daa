"""Rewritten modules must behave as the originals do."""

import json
from subprocess import PIPE, Popen

import pytest

from bigolens.languages import lower
from bigolens.languages.javascript.commonjs import as_commonjs
from bigolens.measure.runners.base import DRIVERS

CASES = [
    ("enum E { A = 2, B, C = B << 1, D = 'd' }\nexport const value = [E.B, E.C, E[2], E.D];", [3, 6, "A", "d"]),
    ("function f(a: string): 1;\nfunction f(this: void, a?: any) { return a; }\nexport const value = f(<number>2);", 2),
    (
        "const f = (a: 1): {\n b: number } => ({ b: a } satisfies object);\nexport const { b: value } = f(1);",
        1,
    ),
    (
        """abstract class A { abstract x: number; abstract g(): void; declare y: 1; z!: 2;
        constructor(public a = 1) {} }
        class B extends A { constructor(readonly b: number) { super(5); } override g?<T>(): void {} }
        const value = new B(2)!; export { value, type A };""",
        {"a": 5, "b": 2},
    ),
    ("import d, { join as j, type T } from 'path';\nexport const value = j('a', 'b') + d.sep;", "a/b/"),
    ("export * as all from 'path';\nexport { sep as value } from 'path';", "/"),
    ("let a = 1\ninterface I {}\n[a] = [2]\ntype T = 1\nexport const value = a", 2),
]


def exported_value(module):
    script = f"""const {{ load }} = require({json.dumps(str(DRIVERS / "node" / "modules.cjs"))});
    process.stderr.write(JSON.stringify(load("/a.ts", "").exports.value));"""
    process = Popen(["node", "-e", script], stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True)
    for line in process.stdout:
        if line.strip():
            is_own = json.loads(line)["import"] == "/a.ts"
            print(
                json.dumps({"path": "/a.ts", "code": as_commonjs(module)} if is_own else None),
                file=process.stdin,
                flush=True,
            )
    return json.loads(process.communicate()[1])


@pytest.mark.parametrize(("source", "value"), CASES)
def test_typescript(source, value):
    assert exported_value(lower(source, "typescript")) == value


def test_markup_keeps_its_expressions_and_its_lines():
    module = lower(
        "const p = {};\nexport const value = <a b={1} {...p}>\n  text {[2].map((x) => <i>{x}</i>)}\n</a>;", "tsx"
    )
    assert exported_value(module) == [1, {}, [[2]]]
    assert as_commonjs(module).count("\n") == 3
