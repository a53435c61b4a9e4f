import pytest

from benchmarks.report import speed_tables
from benchmarks.speed import SizeResult, Timing, check_targets


def result(recall, add, resident_mb=None):
    return SizeResult(Timing(recall, 99.0, 1.0), Timing(add, 99.0, 1.0), 0, 1, 0, resident_mb, 0)


def test_a_timing_is_in_milliseconds():
    timing = Timing.of([number / 1000 for number in range(101, 0, -1)])
    assert (timing.median_ms, timing.p95_ms, timing.min_ms) == pytest.approx((51, 96, 1))


def test_targets_are_checked_only_where_both_sides_were_measured():
    results = {
        "fernery": {600: result(10, 10, 400), 6_000: result(15, 14, 750), 1_000: result(9, 9)},
        "mem0": {600: result(30, 19)},
    }
    checks = check_targets(results)
    assert [(check.name, check.value, check.holds) for check in checks] == [
        ("recall at 600: times as fast as mem0", 3, True),
        ("add at 600: times as fast as mem0", 1.9, False),
        ("recall: cost at 6,000 over 600", 1.5, True),
        ("add: cost at 6,000 over 600", 1.4, False),
        ("web process, MB", 750, False),
    ]
    assert speed_tables(results, checks).count(" NO |") == 3


def test_a_peer_alone_decides_no_target():
    assert check_targets({"mem0": {600: result(30, 19, 1500)}}) == []
