"""A system call that is made again if a signal interrupted it, or a wait that is repeated after a false wake-up.

    def fetch(pipe):  # O(1), estimated
        while True:
            if pipe.send(0) != EINTR:
                return

Estimates a constant number of passes, since the input has no part in them.
Near misses: a loop that also tests how much is left to do, a wait beside other work.
"""

from bigolens import ir
from bigolens.bounds.exact import UNITY
from bigolens.cost.domain.scopes import Count
from bigolens.cost.reasons import Doubt, Reason
from bigolens.cost.solve.trips import WhileLoop
from bigolens.cost.summary import LoopRule
from bigolens.facts import roles
from bigolens.facts.syntax import called, last_name


def count(loop: WhileLoop) -> Count | None:
    node = loop.scope.node
    if not isinstance(node, ir.Loop) or len(node.body) > 1 or loop.scope.activity.writes:
        return None
    is_retried = any(last_name(one) in roles.INTERRUPTIONS for one in ir.walk([node]))
    is_wait = any(isinstance(one, ir.Call) and last_name(called(one)) in roles.WAITS for one in node.body)
    if not is_retried and not is_wait:
        return None
    loop.run.estimate(Doubt(Reason.RETRIED), space_too=False)
    return Count(LoopRule.CONSTANT, UNITY)
