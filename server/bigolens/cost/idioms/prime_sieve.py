"""The sieve of Eratosthenes: a loop over multiples that runs only where the table that it writes is not yet marked.

    def sieve(n: int):  # O(n log log n), derived
        composite = [False] * n
        for i in range(2, n):
            if not composite[i]:
                for j in range(2 * i, n, i):
                    composite[j] = True

Proves a harmonic sum over the primes alone, given that the test picks the primes.
Near misses: a loop over the multiples of every number, a test of another table, a fixed stride.
"""

from __future__ import annotations

from bigolens.bounds.exact import Poly
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.scopes import Scope


def runs_for_primes(run: Run, scope: Scope, trips: Poly) -> bool:
    if not any(mark in scope.activity.writes for taken in run.branches for mark in taken.tested):
        return False
    most = run.symbols.at_most(trips, scope.outer.born, [one.local.size for one in scope.outer.carried.values()])
    return any(power < 0 for term in most.terms for _, power in term)
