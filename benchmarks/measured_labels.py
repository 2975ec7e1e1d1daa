"""Labels Python solutions and their mutants by counting their operations, where the analysis only estimates.

python -m benchmarks.measured_labels ../leetcode ../LeetCode-Solutions > ../measured.jsonl

It runs the solutions. Held-out problems are left out.
"""

import argparse
import json
import random
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from benchmarks.refuting import counted, programs
from bigolens.bounds.notation import growth_class
from bigolens.measure.inputs.signatures import NoInput
from bigolens.measure.result import CannotMeasure
from bigolens_training import corpora


def measured_class(code, name):
    with suppress(CannotMeasure, NoInput):
        _, race, worst = counted(code, name, "estimated") or (None, None, None)
        # Made inputs often miss the slow path altogether, so a flat count says little.
        if worst and not race.is_particular and (growth := worst.fit(is_counted=True).growth) and any(growth):
            return growth_class(growth)
    return None


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.measured_labels", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=2000, help="how many solutions to try, each with one mutant")
    options = parser.parse_args()
    rows = [row for row in corpora.read_all(options.corpora) if row.language == "python" and row.function]
    rows, chance = [row for row in rows if not row.held_out], random.Random(0)
    chance.shuffle(rows)
    for row in tqdm(rows[: options.rows], disable=None):
        # A solution whose author states its time has a label already.
        for _, code, name in (*programs([row] * (not row.time), False, chance), *programs([row], True, chance)):
            if label := measured_class(code, name):
                fields = {"language": "python", "function": row.function, "label": label, "group": row.group}
                print(json.dumps({**fields, "code": code}), flush=True)


if __name__ == "__main__":
    main()
