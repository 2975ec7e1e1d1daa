"""Compares composed programs before and after their quick fixes: `python -m findings.differential`, in tests/."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from findings.differential.comparison import differences, fixed_programs
from findings.differential.runners import RUNNERS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--programs", type=int, default=1000, help="how many that get a fix, in each language")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--language", choices=RUNNERS, action="append")
options = parser.parse_args()
failed = False
for language in options.language or RUNNERS:
    pairs, composed = fixed_programs(language, options.programs, options.seed)
    with TemporaryDirectory() as folder:
        found = differences(language, pairs, Path(folder))
    print(*found[:5], sep="\n")
    print(f"{language}: {composed} composed, {len(pairs)} fixed, {len(found)} differ", flush=True)
    failed |= bool(found)
sys.exit(failed)
