"""Compares derived bounds with counted operations: `python -m tests.oracle --programs 1000`."""

import argparse
import sys
from collections import Counter

from tqdm import tqdm

from .comparison import compare

parser = argparse.ArgumentParser("python -m tests.oracle", description=__doc__)
parser.add_argument("--programs", type=int, default=1000)
parser.add_argument("--first-seed", type=int, default=0)
parser.add_argument("--show", type=int, default=5, help="print this many disagreements, shortest first")
options = parser.parse_args()

seeds = range(options.first_seed, options.first_seed + options.programs)
results = [compare(seed) for seed in tqdm(seeds, unit="program", disable=None)]
wrong = sorted((each for each in results if each.outcome == "disagrees"), key=lambda each: len(each.source))
for each in wrong[: options.show]:
    print(each, end="\n\n")
outcomes = Counter(each.outcome for each in results)
derived = outcomes["agrees"] + outcomes["disagrees"]
print(f"{derived} of {len(results)} bounds are derived; {outcomes['agrees']} of those agree with the counts.")
print("Seeds that disagree:", *(each.seed for each in wrong))
sys.exit(outcomes["agrees"] < 0.99 * derived)
