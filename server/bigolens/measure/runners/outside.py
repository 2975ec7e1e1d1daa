"""Finds, before Java or C++ is compiled, a call that would reach files, the network or other processes."""

import os

from bigolens.contracts.forbidden import mentions
from bigolens.contracts.reach import GradedCode, Reach
from bigolens.contracts.self_tests import SelfTests
from bigolens.facts.references import References
from bigolens.measure.result import Refused
from bigolens.measure.subject import Subject, line_at


def refuse_io(subject: Subject, names: str) -> None:
    """Looks through what the function, its generator and their files' initialisers may run."""
    functions = [each for each in (subject.function, subject.generator) if each]
    module, references = subject.module, References(subject.store)
    code = GradedCode(module, subject.store, references, SelfTests(module, references, spared=module.functions))
    owners = [each.owner for each in functions if each.owner]
    reach = Reach(code, [*functions, *owners, *(each.module for each in functions)], is_generous=True)
    for name in names.split():
        for mention in mentions(name, code, reach):
            place = f"{os.path.basename(mention.module.path)}:{line_at(mention.module, mention.start)}"
            raise Refused(f"the code uses {mention.called} at {place}")
