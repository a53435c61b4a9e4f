from itertools import count

import pytest

from benchmarks.report import speed_tables
from benchmarks.speed import SizeResult, Timing, check_targets, measure_speed
from benchmarks.systems.base import Added, Found
from benchmarks.workload import Round, Stage


def result(recall, add, resident_mb=None):
    timings = (Timing(median, 99.0, 1.0) for median in (recall, add, 5))
    return SizeResult(*timings, 0, 0, 1, 0, resident_mb, 0)


class Drifting:
    """Every call costs more than the one before, and a cold one far more."""

    def __init__(self, name, clock):
        self.name, self.clock, self.stores = name, clock, []

    def new_store(self, language):
        self.stores.append(set())
        self.use_store(-1)

    def use_store(self, number):
        self.texts = self.stores[number]

    def load(self, items):
        self.texts.update(item["text"] for item in items)

    def settle(self):
        pass

    def search(self, query, k):
        return Found([], self._seconds(query))

    def add(self, item):
        created = item["text"] not in self.texts
        self.texts.add(item["text"])
        return Added(item["text"], self._seconds(item["text"]), created)

    def delete(self, ids):
        self.texts.difference_update(ids)

    def resident_bytes(self):
        return None

    def _seconds(self, text):
        return 1e6 if text == "cold" else next(self.clock) / 1000


def stage(size):
    def items(*texts):
        return [{"text": text} for text in texts]

    rounds = [
        Round(["cold", "warm"], items("cold", f"message {n}"), items("cold", f"fact {n}", "0"), 1)
        for n in range(20)
    ]
    return Stage(items(*map(str, range(size))), rounds)


@pytest.fixture
def systems():
    clock = count(100)
    return [Drifting("fernery", clock), Drifting("mem0", clock)]


@pytest.mark.parametrize("operation", ["recall", "add", "add_fact"])
def test_drift_falls_on_every_store_alike_and_cold_calls_are_left_out(systems, operation):
    results = measure_speed([(system, [stage(2), stage(5)]) for system in systems])
    timings = [getattr(at, operation) for sizes in results.values() for at in sizes.values()]
    medians = [timing.median_ms for timing in timings]
    assert len(medians) == 4
    assert max(medians) / min(medians) < 1.05
    assert all(timing.p95_ms < 1000 for timing in timings)


def test_only_what_the_timed_adds_created_is_deleted(systems):
    results = measure_speed([(systems[0], [stage(1), stage(3)])])
    assert systems[0].stores == [{"0"}, {"0", "1", "2"}]
    assert (results["fernery"][3].duplicate_facts, results["fernery"][3].empty_recalls) == (20, 20)


def test_a_timing_is_in_milliseconds():
    timing = Timing.of([number / 1000 for number in range(101, 0, -1)])
    assert (timing.median_ms, timing.p95_ms, timing.min_ms) == pytest.approx((51, 96, 1))


def test_targets_are_checked_only_where_both_sides_were_measured():
    results = {
        "fernery": {600: result(10, 10, 400), 6_000: result(15, 14, 750), 1_000: result(9, 9)},
        "mem0": {600: result(40, 19)},
    }
    checks = check_targets(results)
    assert [(check.name, check.value, check.holds) for check in checks] == [
        ("recall at 600: times as fast as mem0", 4, True),
        ("add at 600: times as fast as mem0", 1.9, False),
        ("add_fact at 600: times as fast as mem0", 1, False),
        ("recall: cost at 6,000 over 600", 1.5, True),
        ("add: cost at 6,000 over 600", 1.4, False),
        ("add_fact: cost at 6,000 over 600", 1, True),
        ("web process, MB", 750, False),
    ]
    assert speed_tables(results, checks).count(" NO |") == 4


def test_a_peer_alone_decides_no_target():
    assert check_targets({"mem0": {600: result(30, 19, 1500)}}) == []
