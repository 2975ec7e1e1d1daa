"""Runs many small programs of one language in one process, and gives what each prints."""

import re
import subprocess
import sys
from pathlib import Path

ESBUILD = str(Path(__file__).parents[3] / "node_modules" / ".bin" / "esbuild")
TOOLS = {"python": [], "javascript": ["node"], "typescript": ["node", ESBUILD], "java": ["javac"], "cpp": ["g++"]}
_END = "<end of program>"
_PROGRAMS_IN_UNIT = 100


def _run(folder, *command):
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600, check=False)
    assert run.returncode == 0, f"{folder}: after {run.stdout.count(_END)} programs: {run.stderr[:3000]}"
    return run.stdout.split(_END)[:-1]


def _written(programs, folder, suffix):
    names = [f"p{number}.{suffix}" for number in range(len(programs))]
    for name, program in zip(names, programs, strict=True):
        (folder / name).write_text(program, "utf-8")
    return names


def python(programs, folder):
    driver = f"import runpy, sys\nfor name in sys.argv[1:]:\n    runpy.run_path(name)\n    print({_END!r}, end='')"
    return _run(folder, sys.executable, "-c", driver, *_written(programs, folder, "py"))


def _node(names, folder):
    driver = f"""for (const name of process.argv.slice(1)) {{
        const log = (line) => fs.writeSync(1, line + "\\n");
        vm.runInNewContext(fs.readFileSync(name, "utf8"), {{ console: {{ log }} }}, name);
        fs.writeSync(1, {_END!r});
    }}"""
    return _run(folder, "node", "-e", driver, *names)


def javascript(programs, folder):
    return _node(_written(programs, folder, "js"), folder)


def typescript(programs, folder):
    names = _written(programs, folder, "ts")
    _run(folder, ESBUILD, *names, "--outdir=.", "--log-level=error")
    return _node([name.replace(".ts", ".js") for name in names], folder)


def java(programs, folder):
    names = _written([f"package p{number}; {program}" for number, program in enumerate(programs)], folder, "java")
    (folder / "Driver.java").write_text(f"""class Driver {{ public static void main(String[] args) throws Exception {{
        for (int number = 0; number < {len(programs)}; number++) {{
            var main = Class.forName("p" + number + ".Main").getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) args);
            System.out.print("{_END}");
        }} }} }}""")
    _run(folder, "javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-d", "classes", "Driver.java", *names)
    return _run(folder, "java", "-XX:TieredStopAtLevel=1", "-cp", "classes", "Driver")


def cpp(programs, folder):
    """Each program becomes a namespace, below the includes of all."""
    outputs = []
    for first in range(0, len(programs), _PROGRAMS_IN_UNIT):
        unit = dict(enumerate(programs[first : first + _PROGRAMS_IN_UNIT]))
        includes = sorted({line for program in unit.values() for line in re.findall("#include.*", program)})
        spaces = [
            f"namespace p{number} {{\n{re.sub('#include.*', '', program)}\n}}" for number, program in unit.items()
        ]
        calls = "".join(f'p{number}::main(); std::cout << "{_END}";' for number in unit)
        (folder / "unit.cpp").write_text("\n".join([*includes, *spaces, f"int main() {{ {calls} }}"]), "utf-8")
        _run(folder, "g++", "-std=c++17", "-w", "unit.cpp", "-o", "unit")
        outputs += _run(folder, "./unit")
    return outputs


RUNNERS = {runner.__name__: runner for runner in (python, javascript, typescript, java, cpp)}
