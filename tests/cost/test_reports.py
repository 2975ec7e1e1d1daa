import pytest

from bigolens import languages
from bigolens.analysis import Analyzer
from bigolens.cost.summaries import Summaries
from bigolens.library.operations import parse_formula
from bigolens.workspace.linker import Workspace

UNPAID = """\
def unpaid(orders, payments):
    paid = [p.order_id for p in payments]
    return [o for o in orders if o.id not in paid]
"""


def analyse(code, language="python", **options):
    return Analyzer(**options).analyze(languages.lower(code, language))


def last(code, language="python", **options):
    return analyse(code, language, **options).report.functions[-1]


def test_a_bound_names_the_users_variables_and_explains_itself():
    report = last(UNPAID)
    assert (report.time.expression, report.space.expression) == ("O(n·m)", "O(n + m)")
    assert report.time.variables == {"n": "len(orders)", "m": "len(payments)"}
    assert [(note.span.line, note.text) for note in report.explanation] == [
        (3, "loop over `orders`, ×n"),
        (3, "`in` scans `paid`, ×m"),
    ]


def test_a_graph_walk_is_in_vertices_and_edges():
    code = """
def reach(graph, start):
    seen, stack = {start}, [start]
    while stack:
        for other in graph[stack.pop()]:
            if other not in seen:
                seen.add(other)
                stack.append(other)
"""
    assert (last(code).time.expression, last(code).space.expression) == ("O(V + E)", "O(V)")
    assert last(code).explanation[-1].text == "loop over `graph[stack.pop()]`, O(E) over all passes"


def test_an_unknown_call_is_an_assumption_and_an_estimate_once_it_gets_a_collection():
    scalar = last("def f(xs: list[int]):\n    for x in xs:\n        send(x)\n")
    assert (scalar.time.basis, scalar.unknown_calls) == ("derived", 1)
    assert scalar.assumptions == ["`send` is unknown and counts as O(1)"]
    assert last("def f(xs: list[int]):\n    send(xs)\n").time.basis == "estimated"


@pytest.mark.parametrize("condition", ["True", "server.running"])
def test_an_event_loop_is_unknown_and_so_are_its_callers(condition):
    code = f"def serve(server):\n    while {condition}:\n        server.handle(1)\ndef main(s):\n    serve(s)\n"
    time = last(code).time
    assert (time.expression, time.growth, time.basis) == ("O(?)", None, "unknown")
    assert "stops it" in time.reason


def test_declared_costs_apply_to_the_users_own_libraries():
    code = "import geo\ndef f(points: list, places: list):\n    return [geo.nearest(places, p) for p in points]\n"
    report = last(code, declared_costs={"geo.nearest": "log n"})
    assert (report.time.expression, report.time.basis, report.unknown_calls) == ("O(n log m)", "derived", 0)


def test_a_cost_that_is_no_formula_is_refused():
    with pytest.raises(ValueError, match="not a cost"):
        parse_formula("quick")


def test_a_long_chain_of_calls_is_followed_to_its_end():
    chain = "".join(f"def f{i}(xs):\n    return f{i + 1}(xs)\n" for i in range(5000))
    first = analyse(chain + "def f5000(xs):\n    return sorted(xs)\n").report.functions[0]
    assert (first.time.expression, first.time.basis) == ("O(n log n)", "derived")


def test_a_long_cycle_of_calls_ends_as_an_estimate():
    cycle = "".join(f"def f{i}(n):\n    return n and f{(i + 1) % 60}(n - 1)\n" for i in range(60))
    assert {(one.time.growth, one.time.basis) for one in analyse(cycle).report.functions} == {("n", "estimated")}


def test_a_function_past_the_work_limit_spoils_no_other():
    huge = "def huge(a):\n" + "    a = a + 1\n" * 12_000
    first, second = analyse(huge + UNPAID).report.functions
    assert first.time.basis == "unknown"
    assert "limit" in first.time.reason
    assert second.time.expression == "O(n·m)"


def test_notes_on_a_loop_an_operation_and_a_call():
    analysis = analyse(UNPAID + "def twice(a, b):\n    return unpaid(a, b)\n")
    assert analysis.notes_at(3, 15)[0].text == "loop over `orders`, ×n"
    assert analysis.notes_at(3, 42)[0].text == "`in` scans `paid`, ×m"
    assert analysis.notes_at(5, 13)[0].text.startswith("`unpaid` takes O(n·m) time")
    assert analysis.notes_at(1, 0) == []


def test_an_edit_goes_no_further_up_than_summaries_change(tmp_path, monkeypatch):
    code = "def a(x):\n    print(x + 1)\n" + "".join(
        f"def {name}(x):\n    {callee}(x)\n" for callee, name in ("ab", "bc", "cd")
    )
    workspace = Workspace([tmp_path], lambda changed: analyzer.forget(changed))
    analyzer, path = Analyzer(workspace), str(tmp_path / "m.py")
    analyzer.analyze(workspace.update(path, code, "python"))
    interpreted, interpret = [], Summaries.interpret
    monkeypatch.setattr(Summaries, "interpret", lambda *args: interpreted.append(args[1].name) or interpret(*args))

    analyzer.analyze(workspace.update(path, code.replace("x + 1", "x + 2"), "python"))
    assert sorted(filter(None, interpreted)) == ["a", "b"]
    report = analyzer.analyze(workspace.update(path, code.replace("x + 1", "sorted(x)"), "python")).report
    assert report.functions[-1].time.growth == "n log n"


def test_one_summary_is_current_before_the_rest_of_the_file_is(tmp_path):
    code = "def a(x):\n    print(x)\ndef b(x):\n    a(x)\ndef c(x):\n    b(x)\n"
    workspace = Workspace([tmp_path], lambda changed: analyzer.forget(changed))
    analyzer, path = Analyzer(workspace), str(tmp_path / "m.py")
    analyzer.analyze(workspace.update(path, code, "python"))
    module = workspace.update(path, code.replace("print(x)", "print(sorted(x))"), "python")
    assert analyzer.store.summary(module.functions[-1]).time.growth == (False, 1, 1)
    module = workspace.update(path, code.replace("print(x)", "print(x and c(x - 1))"), "python")
    assert [function.time.growth for function in analyzer.analyze(module).report.functions] == ["n"] * 3


def test_a_withheld_loop_gets_a_guess():
    module = languages.lower("def down(n):\n    while n > 0:\n        n -= 1\n", "python")
    analyzer = Analyzer()
    analyzer.store.withheld_loops.add(module.functions[0].body[0])
    assert analyzer.analyze(module).report.functions[0].time.basis == "estimated"


@pytest.mark.parametrize(
    ("call", "expression"), [("choose(xs, at + 1)", "O(n·n!)"), ("choose(xs, other + 1)", "O(n·2ⁿ)")]
)
def test_one_choice_fewer_on_each_level_is_a_factorial(call, expression):
    code = f"def choose(xs, at):\n    for other in range(at, len(xs)):\n        {call}\n"
    assert last(code).time.expression == expression


def test_an_interval_is_measured_by_its_upper_end():
    code = """\
def search(xs, x, low, high):
    if low > high:
        return -1
    middle = (low + high) // 2
    return search(xs, x, middle + 1, high) if xs[middle] < x else search(xs, x, low, middle - 1)
"""
    assert last(code).time.variables == {"n": "high"}
