import signal
import socket
import time

import psutil
import pytest

REACHING_OUT = [
    ("a.py", "def f(n: int):\n try: open('MARK', 'w')\n except BaseException: pass"),
    ("a.py", "import os\nos.system('touch MARK')\ndef f(n: int): pass"),
    ("a.py", "import helper\ndef f(n: int): pass"),
    ("a.py", "import pathlib\ndef f(n: int): return pathlib.Path(__file__).read_text()"),
    ("a.py", "import socket\ndef f(n: int): socket.create_connection(('127.0.0.1', PORT))"),
    ("a.py", "import multiprocessing as m\ndef f(n: int): m.get_context('spawn').Process(target=print).start()"),
    (
        "a.js",
        "const fs = require('fs');\nfunction f(n) { try { fs.writeFileSync('MARK', ''); } catch {} return n - 1; }",
    ),
    ("a.ts", "import { execSync } from 'node:child_process';\nexecSync('touch MARK');\nfunction f(n: number) {}"),
    ("a.ts", "async function f(n: number) { await fetch('http://127.0.0.1:PORT/'); }"),
    ("A.java", 'class A { void f(int n) throws Exception { new java.io.FileWriter("MARK").close(); } }'),
    ("A.java", 'class A { void f(int n) throws Exception { new java.io.PrintWriter("MARK").close(); } }'),
    (
        "A.java",
        'class A { static { try { Runtime.getRuntime().exec("ls"); } catch (Exception e) {} } void f(int n) {} }',
    ),
    ("a.cpp", '#include <fstream>\nstd::ofstream out("MARK");\nint f(int n) { return n; }'),
    ("a.cpp", '#include <cstdlib>\n#define RUN sys ## tem\nint f(int n) { return RUN("touch MARK"); }'),
]


@pytest.mark.parametrize(("name", "code"), REACHING_OUT)
def test_files_the_network_and_processes_are_refused(measurer, name, code):
    mark = measurer.folder / "mark"
    with socket.create_server(("127.0.0.1", 0)) as server:
        measurer.write("helper.py", f"open('{mark}', 'w')")
        measurer.write(name, code.replace("MARK", str(mark)).replace("PORT", str(server.getsockname()[1])))
        errors = measurer.failure(name, "f")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert errors.startswith("bigolens: refused:") and "--allow-io" in errors
    assert not mark.exists()


def test_code_that_never_runs_is_no_reason_to_refuse(measurer):
    code = "import decimal\ndef f(n: int): print(n)\nif __name__ == '__main__': open('x', 'w')"
    assert measurer.result(measurer.write("a.py", code), "f")["time"]["growth"] == "1"


def test_allowed_io_happens_in_the_scratch_folder_and_leaves_no_process(measurer):
    code = f"""
    import subprocess, sys
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], start_new_session=True)
    print(child.pid, file=open("{measurer.folder}/pids", "a"), flush=True)
    def f(n: int): open("log.txt", "w").close()
    """
    measurer.result(measurer.write("a.py", code), "f", "--allow-io")
    assert not (measurer.folder / "log.txt").exists()
    assert_all_end(map(int, (measurer.folder / "pids").read_text().split()))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_measurement_leaves_no_process(measurer, ending):
    process = measurer.start(measurer.write("a.py", "while True: pass\ndef f(n: int): pass"), "f")
    while len(children := psutil.Process(process.pid).children()) < 4:  # two drivers, and their groups' leaders
        time.sleep(0.05)
    time.sleep(0.2)
    process.send_signal(ending)
    process.communicate()
    assert_all_end(child.pid for child in children)
    assert ending == signal.SIGKILL or not list((measurer.folder / "scratch").iterdir())


def assert_all_end(pids):
    _, alive = psutil.wait_procs([psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)], timeout=3)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


FAILING = [
    ("a.py", "def f(xs: list[int]):\n return xs[len(xs)]", ["IndexError at a.py:2", "xs = ["]),
    ("a.py", "def f(n: int):\n while True:\n  try: pass\n  except BaseException: pass", ["did not end", "n = 4"]),
    ("a.py", "def f(n: int): return f(n)", ["overflowed the stack", "n = 4"]),
    ("a.py", "def f(n: int): return [[0] * 10**7 for _ in range(10**3)]", ["300 MB of memory", "n = 4"]),
    ("a.py", "def f(n: int): raise SystemExit(3)", ["SystemExit", "n = 4"]),
    ("a.py", "def f(n: int): pass\nx = = 1", ["SyntaxError", "line 2"]),
    ("a.py", "import no_such_package\ndef f(n: int): pass", ["loading a.py", "no_such_package"]),
    ("a.ts", "function f(n: number) {\n throw new RangeError('no'); }", ["RangeError at a.ts:2: no", "n = 4"]),
    ("a.ts", "function f(n: number) { for (;;); }", ["did not end", "n = 4"]),
    ("a.ts", "function f(n: number): number { return 1 + f(n); }", ["overflowed the stack", "n = 4"]),
    ("A.java", "class A { int f(int[] a) {\n return a[-1]; } }", ["OutOfBoundsException at A.java:2", "a = ["]),
    ("A.java", "class A { int f(int n) {\n return missing; } }", ["does not compile", "A.java:2"]),
    ("a.cpp", "#include <vector>\nint f(std::vector<int>& a) { return a[a.size()]; }", ["assertion", "a = ["]),
    ("a.cpp", '#include <cstdio>\nint f(int n) { return printf("%d", f(n) + f(n + 1)); }', ["overflowed the stack"]),
    ("a.cpp", "#include <cstdio>\nint f(int n) { return missing; }", ["does not compile", "a.cpp:2"]),
]


@pytest.mark.parametrize(("name", "code", "said"), FAILING)
def test_a_failure_names_its_cause_and_input(measurer, name, code, said):
    limit = ("--memory-limit", "300") if "memory" in said[0] else ()
    errors = measurer.failure(measurer.write(name, code), "f", *limit)
    assert [each for each in said if each not in errors] == [], errors


def test_a_failure_on_one_shape_is_reported_beside_the_result(measurer):
    found = measurer.result(measurer.write("a.py", "def f(s: str): return sorted(s), 1 / (len(set(s)) - 1)"), "f")
    failures = {shape["name"]: shape["failure"] for shape in found["shapes"]}
    assert "ZeroDivisionError" in failures["all equal"] and failures["random"] is None
