"""Edits a project's files at random, and compares each result with a fresh one: `python -m incremental FOLDER`."""

import argparse
import difflib
import random
import sys
from pathlib import Path

from bigolens import languages
from bigolens.settings import Settings
from bigolens.sources import source_files
from incremental.following import Mismatch, follow_analysis, follow_lowering

parser = argparse.ArgumentParser("PYTHONPATH=tests python -m incremental", description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--files", type=int, default=10)
parser.add_argument("--edits", type=int, default=12)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--alone", action="store_true", help="follow no imports, which is much quicker")
options = parser.parse_args()

root, generator, failures = options.folder.resolve(), random.Random(options.seed), 0
paths = sorted(filter(languages.language_of, source_files(root, Settings())))
for path in generator.sample(paths, min(options.files, len(paths))):
    language, text = languages.language_of(path), languages.read_source(path)
    try:
        follow_lowering(language, text, generator, options.edits, path)
        follow_analysis(language, text, generator, options.edits, path, None if options.alone else root)
    except Mismatch as mismatch:
        failures += 1
        print(
            *difflib.unified_diff(*(each.split("\n") for each in mismatch.args[2:]), path, n=1, lineterm=""), sep="\n"
        )
print(f"{failures} files differed")
sys.exit(bool(failures))
