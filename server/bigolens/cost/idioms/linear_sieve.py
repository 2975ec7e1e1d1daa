"""The linear sieve: marking the products of each number with the primes so far, up to its least factor.

    def sieve(n: int):  # O(n), estimated
        composite, primes = [False] * n, []
        for i in range(2, n):
            if not composite[i]:
                primes.append(i)
            for p in primes:
                if i * p >= n:
                    break
                composite[i * p] = True
                if i % p == 0:
                    break

Estimates that each multiple is struck out once, since it does not check where the inner loop stops.
Near misses: factors from a list that the outer loop does not fill, a table that the outer loop does not test.
"""

from __future__ import annotations

from bigolens.bounds.exact import Poly
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.reasons import Reason
from bigolens.cost.solve.nesting import Likely, Nest


def likely_total(nest: Nest) -> Likely | None:
    outer, inner = nest.outer.activity, nest.inner.scope
    if not inner.flow.can_exit:
        return None
    places = [write.key for mark, writes in inner.activity.writes.items() if mark in outer.tested for write in writes]
    products = [term for place in places if place and place.number for term in place.number.terms if len(term) == 2]
    factors = [factor for term in products for factor in nest.totals.symbols.within(Poly({term: 1}))]
    is_by_primes = any(one.meaning is Meaning.ELEMENT and one.row and one.row.base in outer.writes for one in factors)
    return Likely(Reason.LINEAR_SIEVE, nest.totals.passes) if is_by_primes else None
