import pytest

from benchmarks.datasets import Corpus, Question, Suite
from benchmarks.spaces import Comparison, Trial, check_spaces, spaces_tables
from benchmarks.spaces_trials import compare_spaces
from memory.models import Memory

THINGS = ("kiln", "beehive", "sailboat", "violin")


def suite():
    items = [
        {"external_id": f"{thing}/{turn}", "thread": thing, "text": text}
        | {"type": "episodic", "author": "Mira", "at": "2024-03-01T10:00:00+00:00"}
        for thing in THINGS
        for turn, text in enumerate([f"I sold the {thing} today.", "That took a while."])
    ]
    asked = [Question(f"Who sold the {t}?", frozenset({f"{t}/0"}), "single-hop") for t in THINGS]
    return Suite("locomo", 10, [Corpus("talk", items, asked)])


@pytest.mark.usefixtures("hashed", "db")
def test_both_sides_hold_the_same_memories_in_whole_threads():
    bare, padded = compare_spaces(suite(), suite(), sizes=[1, 30], spaces=3, questions=None)

    assert (bare.memories, padded.memories, bare.questions) == (8, 30, 4)
    assert [(each.spaces, each.found) for each in (bare.one, bare.many)] == [(1, 100), (3, 100)]
    assert Memory.objects.count() == 2 * (8 + 30)
    assert Memory.objects.filter(thread="kiln").values("space").distinct().count() == 4


def test_a_slow_or_worse_side_misses_its_target():
    one = Trial(1, 10, 20, 85, 0)
    compared = [
        Comparison(2000, 500, one, Trial(50, median, 30, found, 0))
        for median, found in ((19, 84.5), (21, 83))
    ]

    assert [check.holds for check in check_spaces(compared)] == [True, True, False, False]
    assert "50 spaces against one, at 2,000" in spaces_tables(compared)
