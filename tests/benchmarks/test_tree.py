import pytest

from benchmarks.tree import Cost, Descent, check_tree, tree_tables
from benchmarks.tree_trials import measure_cost, measure_descent


@pytest.mark.usefixtures("db", "hashed")
def test_a_tree_of_one_leaf_is_read_whole_and_timed(suites):
    descents = measure_descent(list(suites.values()), 8)
    assert [(each.memories, each.found, each.read) for each in descents] == [(8, 100, 100)] * 2
    cost = measure_cost(list(suites.values()), 5)
    assert (cost.memories, cost.topics) == (5, 1)
    assert min(cost.build_seconds, cost.root_ms, cost.topic_ms) > 0


def test_a_missed_target_is_shown():
    descents = [Descent("grown", 5000, 85.0, 7.0)]
    costs = [Cost(1000, 50, 1, 4, 8, 8), Cost(10_000, 500, 100, 4, 8, 9)]
    checks = check_tree(descents, costs)
    assert [check.holds for check in checks] == [False, False, True]
    assert tree_tables(descents, costs, checks).count("NO") == 2
