from explanation.explaining import breakdown, part, reasons


def rows(account):
    return [(each.place.span.line, each.text, each.count, each.is_dominant) for each in account.parts]


def test_each_collection_is_named_at_the_line_that_makes_it():
    space = breakdown("""
        def f(a: list[int], b: list[int], log: list[int]):
            seen = set(a)
            pairs = [(x, y) for x in a for y in b]
            log.extend(b)
            few = [1, 2, 3]
    """).space
    assert rows(space) == [
        (2, "`seen`", "up to n items", False),
        (3, "`pairs`", "up to n·m items", True),
        (4, "what it adds to `log`", "up to m items", False),
    ]


def test_the_stack_is_as_deep_as_one_path_and_waiting_calls_keep_their_copies():
    code = "def f(xs: list[int], i: int):\n    return 0 if i >= len(xs) else f({})\n"
    assert rows(breakdown(code.format("xs, i + 1")).space) == [(1, "the call stack", "up to n calls deep", True)]
    copying = breakdown(code.format("xs[1:], i")).space
    assert part(copying, "xs[1:]").count == "n copies, up to n² items in all"
    assert not part(copying, "the call stack").is_dominant


def test_what_a_helper_holds_goes_under_its_call():
    space = breakdown("""
        def unique(xs: list[int]):
            seen = set(xs)
            return len(seen)
        def f(rows: list[int]):
            for _ in range(3):
                unique(rows)
    """).space
    (call,) = space.parts
    assert (call.text, call.place.span.line, rows(call)) == (
        "calls `unique`",
        6,
        [(2, "`seen`", "up to n items", True)],
    )


def test_a_sort_in_place_still_needs_room():
    space = breakdown("class A { void f(int[] xs) { Arrays.sort(xs); } }", "java").space
    assert [(each.text, each.cost) for each in space.parts] == [("the working memory of `Arrays.sort`", "O(log n)")]
    assert "sort needs" in reasons(space)


def test_memory_on_the_way_to_throwing_is_no_part():
    code = "def f(xs: list[int], n: int):\n    if n < 0:\n        {}(sorted(xs))\n    return [0] * n\n"
    assert [row[0] for row in rows(breakdown(code.format("raise ValueError")).space)] == [4]
    assert [row[0] for row in rows(breakdown(code.format("print")).space)] == [3, 4]


def test_a_table_has_fewer_rows_than_items():
    code = "def f(a: list[int], b: list[int]):\n    table = {}\n"
    (table,) = breakdown(code.format("[[0] * len(b) for _ in a]")).space.parts
    assert (table.count, table.cost) == ("up to n rows, with up to n·m items in them", "O(n·m)")
    (flat,) = breakdown(code.format("[0] * (len(a) * len(b))")).space.parts
    assert flat.count == "up to n·m items"


def test_the_sum_has_a_term_for_each_part_that_is_shown():
    space = breakdown("""
        def copies(xs: list[int]):
            unique, ordered = set(xs), sorted(xs)
            return len(unique) + len(ordered)
        def f(xs: list[int], ys: list[int]):
            kept = list(ys)
            for _ in range(3):
                copies(xs)
    """).space
    assert [len(each.parts) for each in space.parts] == [0, 2]
    assert space.conclusion.count(" + O(") == 1
