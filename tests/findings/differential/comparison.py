"""Composes programs from safe and unsafe forms, applies every fix that is offered, and compares what they print.

A family in LANGUAGE.toml is a program with slots, `«name»`, and the forms for each. The first form is the plain one.
"""

import difflib
import random
import re
import tomllib
from pathlib import Path

from findings.annotated import with_all_fixes
from findings.differential.runners import RUNNERS

_SLOT = re.compile(r"(?m)(^[ ]*)?«(\w+)»")
_TRIES_FOR_EACH = 20


def families(language):
    name = "javascript" if language == "typescript" else language
    table = tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))
    return [table["shared"] | family for family in table["family"] if family.get("only", language) == language]


def composed(family, language, generator):
    share_of_unusual = generator.choice([0.15, 0.3, 0.5])
    chosen = {}

    def filled(slot):
        indent, name = slot[1] or "", slot[2]
        if name not in chosen:
            forms = family[name]
            chosen[name] = generator.choice(forms) if generator.random() < share_of_unusual else forms[0]
        return indent + _SLOT.sub(filled, chosen[name]).replace("\n", "\n" + indent)

    # Type annotations stand between ‹ and ›, and JavaScript goes without.
    return re.sub("‹(.*?)›", r"\1" if language == "typescript" else "", _SLOT.sub(filled, family["program"]))


def fixed_programs(language, count, seed):
    """Distinct programs with their fixed versions, and how many were composed to find them."""
    generator, choices, seen, pairs = random.Random(seed), families(language), set(), []
    for attempt in range(count * _TRIES_FOR_EACH):
        program = composed(choices[attempt % len(choices)], language, generator)
        if program not in seen and (fixed := with_all_fixes(program, language)) != program:
            pairs.append((program, fixed))
        seen.add(program)
        if len(pairs) == count:
            break
    return pairs, len(seen)


def differences(language, pairs, folder):
    outputs = RUNNERS[language]([program for pair in pairs for program in pair], folder)
    found = []
    for (program, fixed), before, after in zip(pairs, outputs[::2], outputs[1::2], strict=True):
        if before != after or not before.strip():
            edits = difflib.unified_diff(program.splitlines(), fixed.splitlines(), n=99, lineterm="")
            found.append("\n".join([*edits, f"before: {before!r}", f"after:  {after!r}"]))
    return found
