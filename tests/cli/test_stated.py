import random

import pytest

from bigolens.bounds.notation import growth_name
from bigolens.contracts.stated import parse_bound

SPELLINGS = {
    "1": ["O(1)", "constant", "O(26)", "O(10^5)", "O(α(n))", "O(log log n)", "O(log 2)"],
    "log n": ["O(log n)", "O(logN)", "O(lg n)", "O(log2(n))", r"O(\log_2 n)", "O(log(m*n))", "logn", "O(log n^2)"],
    "log^2 n": ["O(log^2 n)", "O(log² n)", "O(log(n)^2)", "O((logn)^2)", "O(logn * logm)"],
    "sqrt n": ["O(√n)", "O(sqrt(n))", r"$O(\sqrt{n})$", "O(n^(1/2))", "O(n**0.5)"],
    "n": [
        *("O(n)", "Θ(N)", "𝑂(𝑛)", "O(2n + 5)", "O(n/2)", "O(V + E)", "O(|V|+|E|)", "O(len(xs))", "O(s.length)"),
        *("linear", "O(min(m, n))", r"O(\max(m, n))", "O(n - k)", "O(n) + O(m)", r"\mathcal{O}(\textit{target})"),
    ],
    "n log n": ["O(n log n)", "O(nlogn)", "O(NlogN)", "O(n*log(n))", r"O(n \times \log n)", "nlogn", "O(n.logn)"],
    "n sqrt n": ["O(n√n)", "O(n^1.5)", "n sqrt n"],
    "n^2": ["O(n²)", "O(n**2)", "O(N^2)", "O(mn)", "O(m x n)", "O(n·m)", "O(n<sup>2</sup>)", "O(n squared)"],
    "n^2 log n": ["O(n^2logn)", "O(mnlog(mn))", "O(n² log n)"],
    "n^3": ["O(n^{3})", "cubic", "O(rows * cols * k)"],
    "exp": ["O(2^n)", "O(2ⁿ)", "O(n!)", "O(n * 2^n)", "O(k^n)", "exp", r"O(\frac{4^n}{\sqrt{n}})"],
}


@pytest.mark.parametrize(("text", "growth"), [(text, growth) for growth, texts in SPELLINGS.items() for text in texts])
def test_spelling(text, growth):
    assert growth_name(parse_bound(text).growth) == growth


def test_variables_keep_their_names():
    sizes = parse_bound("O(len(orders) * k + logs)").sizes
    assert {size[:2] for size in sizes} == {("len", "orders"), ("value", "k"), ("value", "logs")}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "O(",
        "O()",
        "O(n",
        "O(n))",
        "O(?)",
        "O(number of nodes)",
        "O(C(n, k))",
        "n^",
        "O(1/0)",
        "(" * 9999,
        "9^9^9^9",
    ],
)
def test_not_a_bound(text):
    assert parse_bound(text) is None


def test_mutated_text_never_raises():
    rng = random.Random(0)
    seeds = [text for texts in SPELLINGS.values() for text in texts]
    pieces = [*"()^*/+-!,|\\{}.0²√ \0\ud800٣", "log", "min(", "1e999", "^0", "^(0-1)", "(" * 70, *seeds]
    growths = set()
    for _ in range(5000):
        text = rng.choice(seeds)
        for _ in range(rng.randint(1, 4)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 2) :]
        if bound := parse_bound(text):
            growths.add(growth_name(bound.growth))
    assert growths >= SPELLINGS.keys()
