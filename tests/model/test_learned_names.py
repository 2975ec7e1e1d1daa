"""The names that only the model gives: where they are shown, what they replace, and what constraints make of them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from bigolens import labels
from bigolens.inference.engine import Engine
from bigolens.inference.folder import SHIPPED
from bigolens.inference.join import join
from bigolens.inference.messages import Prediction
from bigolens.inference.units import units_of
from bigolens.pipeline import Pipeline
from bigolens.report import ALGORITHMS, LEARNED_ALGORITHMS
from bigolens.settings import Settings
from bigolens_training import corpora
from bigolens_training.analysed import analyse
from bigolens_training.corpora.techniques import techniques
from bigolens_training.encoders import new_network
from bigolens_training.examples import Example
from bigolens_training.generated import generated_rows
from bigolens_training.learned_names import learn_names, mistaken_names
from bigolens_training.preparation import examples_of

EXAMPLES = Path(__file__).parents[2] / "data" / "algorithms"
SEARCH = """
import heapq
def {name}(graph, start, goal, guess):
    best, waiting = {{start: 0}}, [(0, start)]
    while waiting:
        _, node = heapq.heappop(waiting)
        if node == goal:
            return best[node]
        for other, length in graph[node]:
            through = best[node] + length
            if other not in best or through < best[other]:
                best[other] = through
                heapq.heappush(waiting, ({priority}, other))
"""
GUIDED = SEARCH.format(name="guided", priority="through + guess(other, goal)")
PLAIN = SEARCH.format(name="plain", priority="through")
CALLERS = """
def route(graph, start, goal):
    if start not in graph:
        raise KeyError(start)
    return guided(graph, start, goal, min)
def route_home(graph, start):
    return route(graph, start, 0)
def show(graph):
    print(guided(graph, 0, 1, min))
def demonstrate():
    return guided({0: []}, 0, 1, min)
def total(graph, trips):
    length = 0
    for start, goal in trips:
        length += guided(graph, start, goal, min)
    return length
"""


@pytest.fixture(scope="module")
def engine():
    return Engine.load(SHIPPED, "cpu", pytest.fail)


def names(place):
    return {each.name for each in place.algorithms}


def with_model(code, engine):
    analysis = analyse(code, "python")
    units = units_of(analysis)
    return join(analysis.report, units, engine.predict(units))


def test_each_name_has_examples_in_every_language_and_the_shipped_model_knows_it(engine):
    found = {(row.language, name) for row in corpora.read(EXAMPLES) for name in row.algorithms}
    assert {name for _, name in found} <= set(ALGORITHMS)
    assert sum(name in LEARNED_ALGORITHMS for _, name in found) == 5 * len(LEARNED_ALGORITHMS)
    assert set(engine.network.config.profiled) == set(LEARNED_ALGORITHMS)


def test_a_specific_name_replaces_the_detectors_only_where_it_is_found(engine):
    assert names(analyse(GUIDED, "python").report) == {"dijkstra", "heap"}
    assert names(with_model(GUIDED, engine)) == {"a_star", "heap"}
    both = with_model(GUIDED + PLAIN, engine)
    assert [names(each) for each in both.functions] == [{"a_star", "heap"}, {"dijkstra", "heap"}]
    assert names(both) == {"a_star", "dijkstra", "heap"}


def test_an_entry_point_gets_the_name_and_a_mere_user_does_not(engine):
    report = with_model(GUIDED + CALLERS, engine)
    assert [each.name for each in report.functions if "a_star" in names(each)] == ["guided", "route", "route_home"]


@pytest.mark.parametrize(("own", "has_it"), [(["a_star"], True), ([], False)])
def test_a_caller_that_does_a_part_of_the_algorithm_shares_its_name(own, has_it):
    analysis = analyse(GUIDED + CALLERS, "python")
    units = [unit for unit in units_of(analysis) if unit.names_algorithms and unit.kind == "function"]
    report = join(analysis.report, units, [Prediction(algorithms={"a_star": 0.9}, own=own)] * len(units))
    assert ("a_star" in names(report.functions[-1])) == has_it


@pytest.mark.parametrize(
    ("code", "demand", "alone", "joined"),
    [
        (GUIDED, "require a_star", "uncertain", "met"),
        (GUIDED, "require dijkstra", "met", "broken"),
        (PLAIN, "require dijkstra", "met", "met"),
        (PLAIN, "require a_star", "uncertain", "broken"),
        (PLAIN, "forbid a_star", "uncertain", "met"),
    ],
)
def test_constraints_wait_for_the_model(engine, tmp_path, code, demand, alone, joined):
    known = code.replace("guess(other, goal)", "abs(other[0] - goal[0]) + abs(other[1] - goal[1])")
    result = Pipeline([tmp_path], Settings()).analyze_text(
        str(tmp_path / "a.py"), f"# bigolens: {demand}\n\n{known}", "python"
    )
    units = units_of(result.analysis)
    reports = result.report, result.with_model(units, engine.predict(units))
    assert [each.constraints[0].outcome for each in reports] == [alone, joined]


def test_a_new_name_takes_examples_and_no_code():
    rows = generated_rows(40)
    halving = "def f(n):\n    s = 0\n    while n > {}:\n        s ^= n & 1\n        n >>= 1\n    return s\n"
    rows = [replace(row, absent=frozenset(["parity"])) for row in rows]
    rows += [
        corpora.Row("", str(at), "python", halving.format(at), algorithms=frozenset(["parity"])) for at in range(9)
    ]
    examples = list(examples_of(rows, {}))
    network = new_network("ir", examples, ["parity"], seed=0)
    learn_names(network, examples, seed=0)
    assert names(with_model(halving.format("least"), Engine(network))) == {"parity"}
    assert "parity" not in names(with_model(PLAIN, Engine(network)))


def test_only_names_that_are_as_a_rule_wrong_are_replaced():
    def example(group, *present):
        labelled = {"present": frozenset(["prim", *present]), "absent": frozenset({"heap", "dijkstra"} - {*present})}
        return Example("", group, "", [], detected=frozenset(["heap", "dijkstra"]), **labelled)

    examples = [example("a"), example("b"), example("c", "heap"), example("d", "heap")]
    assert mistaken_names(["prim"], examples) == {"prim": ["dijkstra"]}


@pytest.mark.parametrize(
    ("code", "present", "is_absent"),
    [
        ("class BinaryIndexedTree:", {"fenwick_tree"}, False),
        ("i += lowbit(i)", set(), False),
        ("bit = 1", set(), False),
    ],
)
def test_a_corpus_names_an_algorithm_by_what_it_defines(code, present, is_absent):
    found, absent = techniques([], "", code)
    assert (found, "fenwick_tree" in absent, "kmp" in absent) == (present, is_absent, True)


@pytest.mark.parametrize(("choices", "is_denied"), [({}, False), ({"choices": len(ALGORITHMS)}, True)])
def test_a_label_denies_only_the_names_that_were_on_offer(tmp_path, choices, is_denied):
    row = {"version": 1, "language": "python", "code": PLAIN, "algorithms": ["dijkstra"], **choices}
    (path := tmp_path / labels.FILE_NAME).write_text(json.dumps(row))
    (read,) = corpora.read(path)
    assert ("bfs" in read.absent, "a_star" in read.absent) == (True, is_denied)
