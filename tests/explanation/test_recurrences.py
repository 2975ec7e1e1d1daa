import pytest

from explanation.explaining import breakdown, everything, part

MERGE_SORTS = {
    "python": """
        def sort(xs: list[int]):
            if len(xs) < 2:
                return xs
            left, right, merged = sort(xs[: len(xs) // 2]), sort(xs[len(xs) // 2 :]), []
            while left and right:
                merged.append(left.pop() if left[-1] > right[-1] else right.pop())
            return merged + left + right
    """,
    "java": """
        class A { void sort(int[] a, int[] spare, int lo, int hi) {
            if (lo >= hi) return;
            int mid = lo + (hi - lo) / 2, i = lo, j = mid + 1;
            sort(a, spare, lo, mid);
            sort(a, spare, mid + 1, hi);
            for (int k = lo; k <= hi; k++) spare[k] = j > hi || (i <= mid && a[i] <= a[j]) ? a[i++] : a[j++];
        } }
    """,
    "cpp": """
        void sort(vector<int>& a, int lo, int hi) {
            if (lo >= hi) return;
            int mid = (lo + hi) / 2;
            sort(a, lo, mid);
            sort(a, mid + 1, hi);
            for (int k = lo; k <= hi; k++) a[k]++;
        }
    """,
    "javascript": """
        function sort(xs) {
            if (xs.length < 2) return xs;
            const mid = xs.length >> 1, a = sort(xs.slice(0, mid)), b = sort(xs.slice(mid)), out = [];
            while (a.length && b.length) out.push(a.at(-1) > b.at(-1) ? a.pop() : b.pop());
            return out.concat(a, b);
        }
    """,
}
MERGE_SORTS["typescript"] = MERGE_SORTS["javascript"].replace("sort(xs)", "sort(xs: number[]): number[]")


def recursion(code, language="python"):
    return next(each for each in everything(breakdown(code, language).time.parts) if each.count.endswith("calls"))


@pytest.mark.parametrize("language", MERGE_SORTS)
def test_merge_sort_is_log_n_levels_of_n(language):
    found = recursion(MERGE_SORTS[language], language)
    assert found.equation == "T(n) = 2T(n/2) + n, so T(n) = O(n log n)"
    assert "log n levels of n" in found.reasons[0]
    assert [(row.calls, row.size, row.work, row.share) for row in found.levels[2:]] == [
        ("4", "n/4", "n", 1),
        ("n", "1", "n", 1),
    ]
    assert all(each.count.startswith("log n levels × ") for each in found.parts if each.is_dominant)


def dividing(calls, work):
    return f"def f(n: int):\n    if n < 2:\n        return\n    for i in range({work}):\n        pass\n    {calls}\n"


@pytest.mark.parametrize(
    ("calls", "work", "equation", "argument", "works"),
    [
        ("f(n // 2)", "1", "T(n/2) + 1, so T(n) = O(log n)", "one call of O(1) on each", "1 1 1 1"),
        ("f(n // 2)", "n", "T(n/2) + n, so T(n) = O(n)", "first call outweighs", "n n/2 n/4 1"),
        ("f(n // 2); f(n // 2)", "1", "2T(n/2) + 1, so T(n) = O(n)", "the last holds", "1 2 4 n"),
        ("f(n // 2); f(n // 2)", "n * n", "2T(n/2) + n², so T(n) = O(n²)", "first call", "n² n²/2 n²/4 n"),
        ("f(n // 2); " * 3, "n", "3T(n/2) + n, so T(n) = O(n^1.58)", "last level", "n 3n/2 9n/4 n^1.58"),
        ("f(n // 3); f(2 * n // 3)", "n", "T(n/3) + T(2n/3) + n, so T(n) = O(n log n)", "levels of n", ""),
        ("f(n - 1)", "n", "T(n − 1) + n, so T(n) = O(n²)", "n levels of up to n", ""),
        ("f(n - 1); f(n - 2)", "1", "T(n − 1) + T(n − 2) + 1, so T(n) = O(2ⁿ)", "multiply up to 2ⁿ", ""),
    ],
)
def test_each_case_of_the_master_theorem_and_of_counting_down(calls, work, equation, argument, works):
    found = recursion(dividing(calls, work))
    assert found.equation == f"T(n) = {equation}"
    assert argument in found.reasons[0]
    assert " ".join(row.work for row in found.levels) == works


def test_work_on_the_whole_input_is_not_written_as_work_on_the_part():
    code = """
        def halve(xs: list[int], size: int):
            if size > 1:
                sum({})
                halve(xs, size // 2)
                halve(xs, size // 2)
        def f(xs: list[int]):
            halve(xs, len(xs))
    """
    whole = recursion(code.format("xs"))
    assert whole.equation == "T(s) = 2T(s/2) + n, so T(n) = O(n²)"
    assert whole.reasons[0] == "Here s is the size of one call's problem, which starts as n."
    assert recursion(code.format("range(size)")).equation == "T(n) = 2T(n/2) + n, so T(n) = O(n log n)"


def test_a_memo_is_states_times_work():
    code = "{}\ndef f(n: int):\n    return n if n < 2 else f(n - 1) + f(n - 2)\n"
    assert (
        recursion(code.format("import functools\n@functools.cache")).equation == "T = n states × O(1) for each = O(n)"
    )
    assert "nothing remembers" in recursion(code.format("")).reasons[-1]


def test_quicksort_is_solved_for_its_worst_split():
    found = recursion("""
        def f(a: list[int], lo: int, hi: int):
            if lo >= hi:
                return
            place = lo
            for i in range(lo, hi):
                if a[i] < a[hi]:
                    a[i], a[place] = a[place], a[i]
                    place += 1
            f(a, lo, place - 1)
            f(a, place + 1, hi)
        def sort(a: list[int]):
            f(a, 0, len(a) - 1)
    """)
    assert found.equation == "T(n) = T(n − 1) + n, so T(n) = O(n²)"
    assert "Even splits would give" in found.reasons[1]


def test_only_calls_that_skip_ahead_are_written_as_subsets():
    code = """
        def f(xs: list[int], start: int):
            for i in range(start, len(xs)):
                xs[i], xs[start] = xs[start], xs[i]
                f(xs, {} + 1)
                xs[i], xs[start] = xs[start], xs[i]
    """
    assert "+ … + T(0)" in recursion(code.format("i")).equation
    assert "+ … + T(0)" not in recursion(code.format("start")).equation


def test_a_recursion_that_no_rule_bounds_has_no_equation():
    found = breakdown("def f(n: int):\n    return 0 if n == 1 else f(n // 2 if n % 2 == 0 else 3 * n + 1)\n")
    guess = part(found.time, "no rule bounds")
    assert (guess.is_guess, guess.equation) == (True, "")
    assert found.grounds[0].count == f"counted as {guess.count}"
