import os
import subprocess
import sys

# Each bound below once followed the order of a set, which differs from one process to the next.
SCRIPT = """
from bigolens.bounds.algebra import Size, minimum, of
from bigolens.bounds.exact import from_bound
from bigolens.bounds.notation import Naming

a, b, c, d, e = (of(Size("len", name)) for name in "abcde")
naming = Naming([a + b + c + d + e], list("abcde"), "self")
tied = minimum(a, b).substitute({Size("len", "a"): a + c, Size("len", "b"): d + e}.get)
asked = []
(a + b + c + d).substitute(asked.append)
print(naming.expression(tied), asked, from_bound(a + b + c + d).sizes())
"""


def test_the_algebra_does_not_follow_the_hash_seed():
    def output(seed):
        environment = {**os.environ, "PYTHONHASHSEED": str(seed)}
        return subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, check=True).stdout

    assert len({output(seed) for seed in range(6)}) == 1
