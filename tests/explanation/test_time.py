import pytest

from explanation.explaining import breakdown, everything, part, reasons


def shape(parts):
    return [(each.place.span.line, each.count, each.cost, each.is_dominant, shape(each.parts)) for each in parts]


def test_nested_parts_multiply_and_neighbours_add():
    time = breakdown("""
        def unpaid(orders: list, payments: list):
            paid = [p.order_id for p in payments]
            for order in orders:
                if order in paid:
                    print(1)
    """).time
    assert shape(time.parts) == [
        (2, "m passes", "O(m)", False, []),
        (3, "n passes", "O(n·m)", True, [(4, "n times × O(m)", "O(n·m)", True, [])]),
    ]
    assert time.conclusion.endswith("O(m) + O(n·m) = O(n·m).")
    assert time.letters == {"n": "len(orders)", "m": "len(payments)"}
    assert time.parts[1].parts[0].place.text == "if order in paid:"


def test_a_callee_expands_in_the_callers_letters():
    time = breakdown("""
        def total(row: list[int]):
            count = 0
            for cell in row:
                count += cell
            return count
        def totals(times: int, cells: list[int]):
            for _ in range(times):
                total(cells)
    """).time
    call = part(time, "calls `total`")
    assert (call.count, call.callee.text, call.callee.span.line) == ("n times × O(m)", "total", 1)
    assert shape(call.parts) == [(3, "n times × m passes = n·m", "O(n·m)", True, [])]


WINDOW = """
    def f(xs: list[int], k: int):
        left = 0
        for right in range(len(xs)):
            {reset}
            while left < right and xs[right] - xs[left] > k:
                left += 1
"""
STACK = """
    def f(xs: list[int]):
        stack = []
        for x in xs:
            while stack and stack[-1] < x:
                stack.pop()
            stack.append(x)
"""
SEARCH = """
    def f(graph, start):
        seen, stack = {start}, [start]
        while stack:
            for other in graph[stack.pop()]:
                if other not in seen:
                    seen.add(other)
                    stack.append(other)
"""
MULTIPLES = """
    def f(n: int):
        for i in range(1, n):
            for j in range(i, n, i):
                print(j)
"""
DOUBLING = """
    def f(n: int):
        width = 1
        while width < n:
            for j in range(width):
                print(j)
            width *= 2
"""


@pytest.mark.parametrize(
    ("code", "count", "argument"),
    [
        (WINDOW.format(reset="pass"), "n passes in all, not n²", "`left` only moves one way"),
        (STACK, "n passes in all, not n²", "taken out of `stack` is gone"),
        (SEARCH, "E passes in all", "Each node is expanded only once"),
        (MULTIPLES, "n log n passes in all, not n²", "harmonic series"),
        (DOUBLING, "n passes in all, not n log n", "largest term"),
    ],
)
def test_an_amortised_loop_gives_its_total_and_the_argument(code, count, argument):
    inner = next(each for each in breakdown(code).time.parts[-1].parts if each.text.startswith("loop"))
    assert inner.count.startswith(count)
    assert argument in inner.reasons[0]


def test_a_position_that_is_set_back_is_a_plain_product():
    inner = part(breakdown(WINDOW.format(reset="left = 0")).time, "loop while")
    assert (inner.count, inner.reasons) == ("n times × n passes = n²", [])


def test_work_on_the_way_out_of_a_loop_says_why_it_is_not_multiplied():
    code = "def f(xs: list[int]):\n    for x in xs:\n        if x < 0:\n            {} sorted(xs)\n"
    assert "on the way out" in reasons(breakdown(code.format("return")).time)
    assert "on the way out" not in reasons(breakdown(code.format("y =")).time)


@pytest.mark.parametrize(
    ("language", "code", "is_hashed"),
    [
        ("python", "def f(s: set[int], x: int):\n    return x in s\n", True),
        ("python", "def f(s: list[int], x: int):\n    return x in s\n", False),
        ("java", "class A { boolean f(HashSet<Integer> s, int x) { return s.contains(x); } }", True),
        ("java", "class A { boolean f(TreeSet<Integer> s, int x) { return s.contains(x); } }", False),
        ("typescript", "function f(s: Set<number>, x: number) { return s.has(x); }", True),
        ("javascript", "function f(xs, x) { return [...xs].includes(x); }", False),
        ("cpp", "int f(unordered_map<int, int>& s, int x) { return s[x]; }", True),
        ("cpp", "int f(map<int, int>& s, int x) { return s[x]; }", False),
    ],
)
def test_only_a_hashed_look_up_is_said_to_be_constant(language, code, is_hashed):
    time = breakdown(code, language).time
    assert ("A hash table" in reasons(time)) == is_hashed == (time.bound == "O(1)")
    assert reasons(time)


@pytest.mark.parametrize(
    ("kind", "call", "argument"),
    [
        ("ArrayList", "remove(0)", "have to move"),
        ("LinkedList", "get(i)", "following the links"),
        ("TreeSet", "contains(i)", "balanced tree, whose height"),
        ("PriorityQueue", "add(i)", "A heap"),
        ("ArrayDeque", "addFirst(i)", "at its ends"),
    ],
)
def test_an_operations_argument_is_that_of_its_container(kind, call, argument):
    time = breakdown(f"class A {{ void f({kind}<Integer> s, int i) {{ s.{call}; }} }}", "java").time
    (only,) = time.parts[0].reasons
    assert argument in only


def test_a_loop_that_an_estimate_folds_away_is_not_called_fixed():
    code = """
        def f(reader, count: int):
            while reader.has_more(count):
                for step in {}:
                    while reader.skip(step) > 0:
                        count += 1
    """
    assert part(breakdown(code.format("(1, 2)")).time, "loop over").count == "a fixed number of passes"
    counts = [each.count for each in everything(breakdown(code.format("reader.steps()")).time.parts)]
    assert len(counts) == 3 and "a fixed number of passes" not in counts


def test_many_parts_are_cut_down_to_those_that_give_the_bound():
    code = "def f(xs: list[int]):\n" + "    sum(xs)\n" * 30 + "    sorted(xs)\n"
    *shown, rest = breakdown(code).time.parts
    assert (rest.text, rest.cost, rest.is_dominant) == ("21 more parts", "O(n)", False)
    assert [each.cost for each in shown if each.is_dominant] == ["O(n log n)"]


def test_an_unknown_bound_has_its_reason_and_no_tree():
    time = breakdown("def serve(server):\n    while True:\n        server.handle(1)\n").time
    assert (time.bound, time.parts) == ("O(?)", [])
    assert "something outside it stops it" in time.conclusion


def test_work_that_a_loop_does_not_multiply_still_stands_under_it():
    code = """
        def f(rows: list[int], xs: list[int]):
            for row in rows:
                for other in rows:
                    if row == -other:
                        {} sorted(xs)
            sum(xs)
    """
    once = [(5, "O(m log m) in all", "O(m log m)", True, [])]
    whole = "O(n² + m log m)"
    assert shape(breakdown(code.format("return")).time.parts) == [
        (2, "n passes", whole, True, [(3, "n times × n passes = n²", whole, True, once)]),
        (6, "", "O(m)", False, []),
    ]
    assert part(breakdown(code.format("y =")).time, "sorts").count == "n² times × O(m log m)"


def test_the_collection_that_a_loop_goes_over_is_made_beside_it():
    time = breakdown("def f(xs: list[int]):\n    for x in sorted(xs):\n        print(x)\n").time
    assert sorted((each.cost, each.parts) for each in time.parts) == [("O(n log n)", []), ("O(n)", [])]


def test_one_call_that_is_charged_twice_is_one_part():
    code = "class A { void f(StringBuilder to, char[] from, int size) { to.append(from, 0, size); %s } }"
    assert len(breakdown(code % "", "java").time.parts) == 1
    assert len(breakdown(code % "to.append(from, 0, size);", "java").time.parts) == 2


def test_a_general_fact_is_told_where_it_is_first_read():
    time = breakdown("""
        def has(seen: set[int], xs: list[int]):
            return [x in seen for x in xs]
        def f(xs: list[int], seen: set[int]):
            has(seen, xs)
            for x in xs:
                print(x in seen)
            for x in xs:
                seen.add(x)
    """).time
    assert [(each.place.span.line, bool(each.reasons)) for each in everything(time.parts) if not each.cost] == [
        (2, False),
        (6, True),
        (8, False),
    ]


def test_the_look_ups_of_a_chain_go_by_their_methods():
    code = "def f(groups: dict[str, list[int]], a_rather_long_key: str):\n"
    time = breakdown(code + "    groups.setdefault(a_rather_long_key, []).append(1)\n").time
    assert {each.text for each in time.parts} == {"`groups.setdefault(…)`", "`….append(…)`"}
