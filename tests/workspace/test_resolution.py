import os

import pytest

from bigolens import ir

DEF, FUNCTION, BODY = "def f(): pass", "export function f() {}", "int f() { return 1; }"
TSCONFIG = '{ // shared\n "compilerOptions": {"baseUrl": "..", "paths": {"@/*": ["gone/*", "src/*"],}}}'

# The first file is the importer; then what it names, and the file that must define it.
RESOLVED = [
    ({"a.py": "from b import f as g", "b.py": DEF}, "g", "b.py"),
    ({"a.py": "import p.q", "p/__init__.py": "", "p/q.py": DEF}, "p.q.f", "p/q.py"),
    ({"p/r/a.py": "from .. import q", "p/q.py": DEF}, "q.f", "p/q.py"),
    ({"a.py": "from p import f", "p/__init__.py": "from .q import *", "p/q.py": DEF}, "f", "p/q.py"),
    ({"p/__init__.py": "from . import q", "p/q.py": DEF}, "q.f", "p/q.py"),
    ({"tests/a.py": "from p.q import f", "src/p/__init__.py": "", "src/p/q.py": DEF}, "f", "src/p/q.py"),
    ({"tests/a.py": "from p import f", "server/p/__init__.py": DEF}, "f", "server/p/__init__.py"),
    ({"a.py": "import m\nx: m.Order", "m.py": "class Order: pass"}, "Order", "m.py"),
    ({"a.py": "from b import *\n" + DEF, "b.py": DEF}, "f", "a.py"),
    ({"A.java": "class A {}", "B.java": "class B {}"}, "B", "B.java"),
    ({"s/p/A.java": "package p; import q.*;", "s/q/B.java": "package q; public class B {}"}, "B", "s/q/B.java"),
    ({"test/p/A.java": "package p;", "main/p/B.java": "package p; class B {}"}, "B", "main/p/B.java"),
    ({"A.java": "import static q.B.f;", "q/B.java": "package q; class B { static void f() {} }"}, "f", "q/B.java"),
    ({"A.java": "class A extends B {}", "B.java": "class B { class Node {} }"}, "Node", "B.java"),
    ({"a.ts": "import {f} from './b.js'", "b.ts": FUNCTION}, "f", "b.ts"),
    ({"a.ts": "import * as b from './b'", "b/index.ts": "export * from './c'", "b/c.ts": FUNCTION}, "b.f", "b/c.ts"),
    ({"a.js": "import g from './b'", "b.js": "export {f as default} from './c'", "c.js": FUNCTION}, "g", "c.js"),
    ({"a.js": "const g = require('./b')", "b.js": "module.exports = function () {}"}, "g", "b.js"),
    ({"a.js": "const {f} = require('./b')", "b.js": "exports.f = () => 1"}, "f", "b.js"),
    (
        {"a.ts": "import {f} from '@/b'", "src/b.ts": FUNCTION}
        | {"tsconfig.json": '{"extends": "./config/base"}', "config/base.json": TSCONFIG},
        "f",
        "src/b.ts",
    ),
    ({"a.h": "class B;", "a.cc": '#include "a.h"\n#include "b.h"', "b.h": "class B {};"}, "B", "b.h"),
    ({"a.js": "const {f} = /* cast */ (require('./b'))", "b.js": FUNCTION}, "f", "b.js"),
    ({"a.cpp": '#include "b.h"', "b.h": '#include "c.h"', "c.h": BODY}, "f", "c.h"),
    ({"src/a.cpp": '#include "b.h"', "include/b.h": "int f();", "x.cpp": f'#include "b.h"\n{BODY}'}, "f", "x.cpp"),
    (
        {
            "a.cpp": f'#include "b.h"\n{BODY}',
            "b.h": "namespace u { int f(); }",
            "b.cc": '#include "b.h"\nint u::f() {}',
        },
        "u.f",
        "b.cc",
    ),
]

UNRESOLVED = [
    ({"a.py": "", "b.py": DEF}, "f", None),
    ({"a.py": "from gone import f", "b.py": DEF}, "f", "gone.f"),
    ({"a.py": "from heapq import f", "heapq.py": DEF}, "f", "heapq.f"),
    ({"a.py": "from b import f", "b.py": "from a import f"}, "f", "a.f"),
    ({"a.py": "from b import *", "b.py": f"__all__ = ['g']\n{DEF}"}, "f", None),
    ({"a.py": "from b import f", "b.py": "\0"}, "f", "b.f"),
    ({"A.java": "class A {}", "B.java": "class B {} class Node {}"}, "Node", None),
    ({"p/A.java": "package p;", "q/B.java": "package q; class B {}"}, "B", None),
    ({"a.ts": "export * from './b'", "b.ts": FUNCTION}, "f", None),
    ({"a.ts": "import {f} from 'b'", "b.ts": FUNCTION, "tsconfig.json": "{ broken"}, "f", "b.f"),
    ({"a.cpp": '#include "b.h"', "b.h": "int f();", "x.cpp": BODY}, "f", None),
    ({"one/a.cpp": '#include "util.h"', "two/util.h": BODY}, "f", None),
]


def resolve(project, files, dotted):
    return project.write(files).lookup(next(iter(files)), dotted)


@pytest.mark.parametrize(("files", "dotted", "home"), RESOLVED)
def test_resolved(project, files, dotted, home):
    found = resolve(project, files, dotted)
    assert (found[0] if isinstance(found, list) else found).module.path == project.path(home)


@pytest.mark.parametrize(("files", "name", "external"), UNRESOLVED)
def test_unresolved(project, files, name, external):
    assert resolve(project, files, name) == (external and ir.External(external))


def test_nothing_outside_the_root_is_read(project):
    project.write({"secret.js": FUNCTION})
    project.root /= "inside"
    assert resolve(project.fresh(), {"a.js": "import {f} from '../secret'"}, "f") == ir.External("../secret.f")


def test_a_loop_of_links_ends(project):
    os.symlink(project.root, project.root / "loop")
    assert resolve(project, {"a.py": "from gone import f"}, "f") == ir.External("gone.f")


HIERARCHIES = {
    "python": {
        "store.py": "class Store:\n def has(self, x): raise NotImplementedError",
        "use.py": "from store import Store\ndef count(s: Store, xs):\n for x in xs: s.has(x)",
        "middle.py": "from store import Store as S\nclass Middle(S): pass",
        "slow.py": "import middle\nclass Slow(middle.Middle):\n def has(self, x):\n  for y in self.items: print(y)",
        "other.py": "class Store: pass\nclass Own(Store):\n def has(self, x): pass",
    },
    "java": {
        "Store.java": "interface Store { void has(int x); }",
        "Use.java": "class Use { void count(Store s, int[] xs) { for (int x : xs) s.has(x); } }",
        "Middle.java": "abstract class Middle implements Store {}",
        "Slow.java": "class Slow extends Middle { int[] ys; public void has(int x) { for (int y : ys) x++; } }",
    },
    "typescript": {
        "store.ts": "export default abstract class Store { abstract has(x: number): void }",
        "use.ts": "import Store from './store'; function count(s: Store, xs: T[]) { for (x of xs) s.has(x) }",
        "slow.ts": "import Base from './store'; class Slow extends Base { ys: T[]; has(x) { for (x of this.ys); } }",
    },
    "cpp": {
        "store.h": "struct Store { virtual void has(int x) = 0; };",
        "use.cpp": '#include "store.h"\nvoid count(Store& s, vector<int>& xs) { for (int x : xs) s.has(x); }',
        "slow.h": '#include "store.h"\nstruct Slow : public Store { void has(int x); vector<int> ys; };',
        "slow.cpp": '#include "slow.h"\nvoid Slow::has(int x) { for (int y : ys) x++; }',
    },
}


@pytest.mark.parametrize("language", HIERARCHIES)
def test_a_call_through_a_base_costs_what_its_implementations_share(project, language):
    base, user, *_ = HIERARCHIES[language]
    store = project.write(HIERARCHIES[language]).load(base).definitions["Store"]
    assert [heir.name for heir in project.workspace.overriding(store, "has")] == ["Slow"]
    assert project.growth(user, "count") == "n^2"


def test_a_base_may_share_its_heirs_name(project):
    project.write({"base.py": "class Model: pass", "a.py": "import base\nclass Model(base.Model):\n def f(self): pass"})
    (heir,) = project.workspace.overriding(project.load("base.py").definitions["Model"], "f")
    assert heir.module.path == project.path("a.py")


def test_recursion_across_files_ends(project):
    shape = "from {0} import {0}\ndef {1}(n):\n    return n == 0 or {0}(n - 1)\n"
    project.write({"even.py": shape.format("odd", "even"), "odd.py": shape.format("even", "odd")})
    assert project.growth("even.py", "even") == "n"


def test_a_field_that_another_file_may_write_is_no_constant(project):
    project.write({"a.h": "struct A { int size = 0; const int most = 9; void grow(); };"})
    fields = project.load("a.h").classes[0].fields
    assert (fields["size"].is_reassigned, fields["most"].is_reassigned) == (True, False)
