import pytest

from benchmarks.changes import Pair, Shares, check_pairs, measure_pairs, read_pairs
from benchmarks.errors import BenchmarkError
from benchmarks.report import pairs_tables

LINE = '{"old": "Tea is hot.", "new": "Tea is cold.", "relation": "replaces"}\n'


class Scripted:
    """A text names what its add does."""

    def new_store(self, language):
        self.collections = {}

    def tell(self, text, collection):
        self.collections.setdefault(collection, []).append(text)
        return {
            "status": "duplicate" if text == "merge" else "created",
            "superseded": ["id"] * ("supersede" in text),
            "conflicts": [{}] * ("raise" in text),
        }


def test_blank_lines_are_skipped(tmp_path):
    (tmp_path / "pairs").write_text(f"{LINE}\n{LINE}")
    assert read_pairs(tmp_path / "pairs") == 2 * [Pair("Tea is hot.", "Tea is cold.", "replaces")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "holds no pairs"),
        (LINE + "{", "line 2: not a JSON object"),
        ("[1]", "line 1: not a JSON object"),
        (LINE.replace('"Tea is hot."', "3"), "must be texts"),
        (LINE.replace("replaces", "same"), "replaces or both_hold"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "pairs").write_text(content)
    with pytest.raises(BenchmarkError, match=message):
        read_pairs(tmp_path / "pairs")


def test_each_pair_is_added_apart_and_its_second_reply_is_scored():
    news = ["supersede", "supersede and raise", "raise", "merge"]
    pairs = [Pair("old", new, "replaces") for new in news] + [Pair("old", "new", "both_hold")]
    system = Scripted()
    shares = measure_pairs(system, pairs)
    assert list(system.collections.values()) == [[pair.old, pair.new] for pair in pairs]
    assert shares == {"replaces": Shares(4, 50, 50, 75, 25), "both_hold": Shares(1, 0, 0, 0, 0)}
    checks = check_pairs("file", shares)
    assert {check.name: check.value for check in checks if not check.holds} == {
        "file: replaces superseded or raised, %": 75,
        "file: merged, %": 20,
    }
    assert pairs_tables({"file": shares}, checks).count(" yes |") == 3


def test_one_retired_fact_that_still_holds_misses_the_target():
    checks = check_pairs("file", {"both_hold": Shares(500, 0.2, 40, 40.2, 0)})
    assert [check.holds for check in checks] == [False, True, True]
