"""Both versions of each program are run, and must print the same."""

import shutil
import subprocess
import sys

import pytest

from bigolens_training.augmentation.loops import convert_loops

PYTHON = '''
def numbers(n):
    for i in range(n):
        if i % 3 == 0:
            continue
        n += 1
        i *= 2
        yield i
    yield i

def search(rows, wanted):
    for number, (first, *rest) in enumerate(rows):
        for item in first, *rest:
            if item == wanted:
                break
        else:
            continue
        return number
    else:
        return """none
  found"""

def drain(stack):
    while stack:
        if (top := stack.pop()) % 2:
            continue
        if top == 4:
            break
    else:
        print("drained")
    while (size := len(stack)) > 1: stack.pop(); print(size)

for k in range(9, 0, -4): print(k)
for k in range(0):
\tprint("never")
print(k, list(numbers(6)), search([(1, 2), (3, 4)], 4), search([(1,)], 9), drain([1, 2, 3, 4, 5]), drain([1, 2]))
'''
JAVA = """
public class Main {
    static int first(int n) { for (int i = 0; ; i++) { if (i * i > n) return i; } }
    static int once(int n) { for (int i = 0; i < n; i++) { return i; } return -1; }
    public static void main(String[] args) {
        int sum = 0, k;
        outer:
        for (int i = 0, j = 9; i < j; i++, j--) {
            for (int m = 0; m < 5; m++) {
                try { if (m == i) continue outer; } finally { sum += m * j + i; }
            }
        }
        for (int i = 0; i < 3; i++) if (i > 0) sum += i; else sum *= 2;
        for (k = 0, sum++; k < 4; k++) { switch (k) { case 1: continue; case 2: break; default: sum += k; } }
        while (k > 0) { if (k-- == 2) continue; sum += k; } // trailing
        System.out.println(sum + " " + k + " " + first(20) + " " + once(3) + " " + once(0));
    }
}
"""
JAVASCRIPT = """
const later = [], seen = []
for (let i = 0; i < 3; i++) later.push(() => i)
rows: for (let i = 0; i < 4; i++) {
  for (var j = 0; j < 4; j++) {
    if (j > i) continue rows
    seen.push(i * j)
  }
}
for (let i = 0; i < 2; i++) { let i = 7; seen.push(i) }
for (let i = 0; i < 2; i++) seen.push(-i)
for (;;) { if (++j > 6) break }
while (j--) { if (j % 2) continue; seen.push(j) }
console.log(later.map((f) => f()), seen.join(), j)
"""
CPP = """
extern "C" int printf(const char*, ...);
int main() {
    int sum = 0, i = 40;
    for (int i = 0; i < 6; ++i) { if (i % 2) continue; for (int j = i; j; j /= 2) sum += j; }
    for (int k = 0; k < 3; k++) { int i = 5; sum += i; }
    while (int left = i--) { if (left % 3) continue; sum += left; }
    if (sum > 0) for (i = 0; i < 2; i++) sum++; else sum = -1;
    printf("%d %d", sum, i);
}
"""
PROGRAMS = {
    "python": (PYTHON, "main.py", [[sys.executable, "main.py"]]),
    "java": (JAVA, "Main.java", [["java", "-XX:TieredStopAtLevel=1", "Main.java"]]),
    "javascript": (JAVASCRIPT, "main.js", [["node", "main.js"]]),
    "typescript": (JAVASCRIPT, "main.js", [["node", "main.js"]]),
    "cpp": (CPP, "main.cpp", [["g++", "main.cpp", "-o", "main"], ["./main"]]),
}


@pytest.mark.parametrize("language", PROGRAMS)
def test_converted_program_prints_the_same(language, tmp_path):
    code, name, commands = PROGRAMS[language]
    if not shutil.which(commands[0][0]):
        pytest.skip(f"{commands[0][0]} is not installed")

    def output(text):
        (tmp_path / name).write_text(text)
        runs = [subprocess.run(each, cwd=tmp_path, capture_output=True, text=True, timeout=60) for each in commands]
        assert not any(run.returncode for run in runs), (text, runs)
        return runs[-1].stdout

    converted = convert_loops(code, language)
    assert converted.count("while ") >= code.count("for ") - 1
    assert output(converted) == output(code) != ""


def test_both_directions():
    assert convert_loops("while (a) b();", "javascript") == "for (; a; ) b();"
    assert "while cursor0 < last0:" in convert_loops("for i in range(n):\n    f(i)\n", "python")


@pytest.mark.parametrize(
    "code",
    ["x = 1\n", "for x in (:\n", "def f(next):\n    for x in next: pass\n", "class A:\n    for x in y: pass\n"],
)
def test_unsafe_or_absent_loops_are_left_alone(code):
    assert convert_loops(code, "python") is None
