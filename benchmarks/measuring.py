"""`bigolens measure` on LeetCode solutions with polynomial stated bounds, with `big_O` beside it in Python.

python -m benchmarks.measuring ../leetcode --rows 200
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tqdm import tqdm

from bigolens import languages
from bigolens.contracts.stated import parse_bound
from bigolens.languages.registry import LANGUAGES
from bigolens.measure.subject import line_of
from bigolens_training import corpora

_LANGUAGES = ("python", "javascript", "typescript", "java", "cpp")
_COLUMNS = (
    "language | rows | gives a growth | stated degree | `slower` of a right bound | `faster` | median | 90th percentile"
)


def degree(growth):
    parsed = parse_bound(f"O({growth})") if growth and growth != "exp" else None
    return parsed.growth.degree if parsed else None


def entry(row):
    """Of the functions of that name, the outermost."""
    named = [each for each in languages.lower(row.code, row.language).functions if each.name == row.function]
    found = min(named, key=lambda each: (each.outer is not None, each.qualified_name.count(".")), default=None)
    return f"{found.qualified_name}@{line_of(found)}" if found else row.function


def run(command):
    started = time.perf_counter()
    done = subprocess.run(["timeout", "60", sys.executable, "-m", *command], capture_output=True, text=True)
    result = json.loads(done.stdout) if done.stdout else {"error": done.stderr[-600:]}
    return result | {"seconds": result.get("own_seconds", time.perf_counter() - started)}


def measured(row, with_big_o):
    with TemporaryDirectory() as folder:
        file = Path(folder, "Solution" + LANGUAGES[row.language].suffixes[0])
        file.write_text(row.code, "utf-8")
        found = run(["bigolens", "measure", str(file), entry(row), "--format", "json"])
        if with_big_o and row.language == "python" and "error" not in found:
            found["big_o"] = run(["benchmarks.with_big_o", str(file), entry(row)])
    return found | {"language": row.language, "group": row.group, "stated": row.time, "code": row.code}


def share(part, whole):
    return f"{100 * len(part) / len(whole):.1f}% ({len(part)}/{len(whole)})" if whole else "none"


def line(name, results, has_verdicts=True):
    fitted = [each for each in results if each.get("time", {}).get("growth")]
    same = [each for each in fitted if degree(each["time"]["growth"]) == degree(each["stated"])]
    right = [each for each in results if has_verdicts and "time" in each and is_right(each)]
    verdicts = [share([each for each in right if each["verdict"] == said], right) for said in ("slower", "faster")]
    seconds = sorted(each["seconds"] for each in results)
    times = f"{median(seconds):.1f} s", f"{seconds[len(seconds) * 9 // 10]:.1f} s"
    return " | ".join([name, str(len(results)), share(fitted, results), share(same, fitted), *verdicts, *times])


def is_right(result):
    """The analysis agrees with the author."""
    shown = parse_bound(re.sub(r"^~| \+ \d+ unknown.*", "", result["time"]["bound"]))
    return shown is not None and shown.growth == parse_bound(f"O({result['stated']})").growth


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.measuring", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--split", choices=("held-out", "train"), default="held-out")
    parser.add_argument("--languages", nargs="+", choices=_LANGUAGES, default=_LANGUAGES)
    parser.add_argument("--rows", type=int, default=200, help="the most for each language")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--big-o", action="store_true", help="also run the big_O package on the Python rows")
    parser.add_argument("--output", type=Path, help="append each result to this file of JSON lines")
    options = parser.parse_args()
    rows = [row for folder in options.corpora for row in corpora.read(folder)]
    rows = [row for row in rows if row.held_out == (options.split == "held-out") and degree(row.time) is not None]
    print(_COLUMNS)
    for language in options.languages:
        own = [row for row in rows if row.language == language]
        random.Random(options.seed).shuffle(own)
        with ThreadPoolExecutor(options.jobs) as pool:
            work = pool.map(lambda row: measured(row, options.big_o), own[: options.rows])
            results = list(tqdm(work, language, total=len(own[: options.rows]), leave=False, disable=None))
        print(line(language, results), flush=True)
        if beside := [each | {"time": {}} | each["big_o"] for each in results if "big_o" in each]:
            print(line("big_O", beside, has_verdicts=False), flush=True)
        if options.output:
            with options.output.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(each) + "\n" for each in results)


if __name__ == "__main__":
    main()
