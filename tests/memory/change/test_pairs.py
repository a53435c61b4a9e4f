"""The targets, on labelled pairs. No embeddings are used, so only the narrow keys find a rival."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from memory.change import compare, read_claim

PAIRS = Path(__file__).parents[3] / "benchmarks" / "pairs"


def read_pairs(*paths):
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]


def outcome(pair, likeness=None):
    earlier, later = read_claim(pair["old"]), read_claim(pair["new"])
    if not earlier or not later or set(earlier.keys).isdisjoint(later.keys):
        return "nothing"
    found = compare(earlier, later, likeness=likeness)
    return "nothing" if not found else "superseded" if found.certain else "raised"


def shares(pairs, relation):
    counts = Counter(outcome(pair) for pair in pairs if pair["relation"] == relation)
    return Counter({name: count / counts.total() for name, count in counts.items()})


def assert_targets(pairs):
    replaces, both_hold = shares(pairs, "replaces"), shares(pairs, "both_hold")
    assert both_hold["superseded"] == 0
    assert both_hold["raised"] <= 0.4
    assert replaces["superseded"] >= 0.5
    assert replaces["superseded"] + replaces["raised"] >= 0.85


def test_the_targets_hold_on_the_everyday_pairs():
    assert_targets(read_pairs(*PAIRS.glob("everyday-*.jsonl")))


def test_the_targets_hold_on_the_shared_pairs():
    if not (shared := os.environ.get("FERNERY_TEST_SHARED_DIR")):
        pytest.skip("FERNERY_TEST_SHARED_DIR is unset, so the shared pairs are not at hand.")
    assert_targets(read_pairs(Path(shared, "data", "fact-pairs.jsonl")))


def test_no_true_fact_is_retired_however_alike_the_two_are():
    pairs = [p for p in read_pairs(*PAIRS.glob("*.jsonl")) if p["relation"] == "both_hold"]
    assert pairs
    assert [pair for pair in pairs if outcome(pair, likeness=2.1) == "superseded"] == []
