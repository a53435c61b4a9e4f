import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.readers import text
from tests.support.texts import SAVED, Files, damage, quick, sentences


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path, text.read)


NOTES = """Garden
======

The ferns by the north wall were divided in the spring, and every one
of them has taken, even those that Zoë planted in the gravel behind
the shed.

Tools
-----
- spade
- fork
"""


def test_wrapped_prose_is_joined_under_its_headings(files):
    prose, tools = files.records(NOTES, name="Plan.txt")
    assert (prose.title, tools.title) == ("Garden", "Garden › Tools")
    assert "every one of them" in prose.text
    assert "\n" not in prose.text
    assert tools.text == "- spade\n- fork"


@pytest.mark.parametrize(
    "lines",
    [
        "Mar  3 10:00:01 shed pump: started by the timer after a long and dry night\n"
        "Mar  3 10:20:01 shed pump: stopped by the timer when the north bed was wet",
        "def water(bed, litres_per_plant, when_the_soil_is_dry):\n    return bed.size * litres",
        "Remember to order more of the coarse bark for the north bed.\nCall the nursery.",
    ],
)
def test_logs_code_and_separate_lines_stay_as_they_are(files, lines):
    assert files.texts(lines) == [lines]


def test_an_endless_line_is_cut_between_words(files):
    words = [f"frond{number}" for number in range(12_000)]
    assert files.words(" ".join(words)) == words


@quick
@given(st.lists(st.tuples(sentences, st.sampled_from(["\n", "\n\n", ". "]))))
def test_no_word_is_lost(files, pieces):
    written = "".join(words + end for words, end in pieces)
    assert files.words(written) == written.split()


@pytest.mark.parametrize("saved", SAVED)
def test_it_reads_the_same_however_it_was_saved(files, saved):
    assert files.records(SAVED[saved](NOTES)) == files.records(NOTES)


@quick
@given(damage)
def test_a_damaged_file_gives_records_or_a_refusal(files, harm):
    assert files.survives(NOTES, harm)
