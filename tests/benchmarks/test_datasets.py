import os
import shutil
from pathlib import Path

import pytest

from benchmarks.datasets import Question, everyday_questions, load_suites
from benchmarks.errors import BenchmarkError


def test_a_locomo_turn_keeps_its_author_session_time_and_caption(suites):
    items = suites["locomo"].corpora[0].items
    assert [item["external_id"].split("/")[1] for item in items] == ["D2:1", "D2:2", "D10:1"]
    assert items[1] == {
        "external_id": "locomo-a/D2:2",
        "type": "episodic",
        "text": "Look at this. I bought it cheaply. [image: a kayak]",
        "author": "Tomas",
        "thread": "locomo-a/session-2",
        "at": "2023-05-08T13:56:00+00:00",
    }


def test_locomo_evidence_is_normalised_and_unanswerable_questions_are_left_out(suites):
    assert [(q.category, q.evidence) for q in suites["locomo"].questions] == [
        ("single-hop", {"locomo-a/D2:1"}),
        ("multi-hop", {"locomo-a/D2:2", "locomo-a/D10:1"}),
    ]


def test_a_conversation_in_two_files_counts_once(benchmark_folder):
    shutil.copy(benchmark_folder / "locomo-tiny.json", benchmark_folder / "locomo10.json")
    assert len(load_suites(benchmark_folder)[0].corpora) == 1


def test_beam_messages_lose_their_markers_and_share_the_date_of_their_batch(suites):
    asked, answered = suites["beam"].corpora[0].items
    assert asked["text"] == "My kiln fires at 1220 degrees."
    assert (answered["author"], answered["thread"]) == ("assistant", "beam-1/batch-1")
    assert asked["at"] == answered["at"] == "2024-03-15T00:00:00+00:00"


@pytest.mark.parametrize("subfolder", [".", "probing_questions"])
def test_beam_keeps_the_questions_that_have_sources(benchmark_folder, subfolder):
    questions = benchmark_folder / "beam/1/probing_questions.json"
    (questions.parent / subfolder).mkdir(exist_ok=True)
    questions.rename(questions.parent / subfolder / questions.name)
    assert load_suites(benchmark_folder)[1].questions == [
        Question("How hot is my kiln?", frozenset({"beam-1/0", "beam-1/1"}), "knowledge_update")
    ]


def test_german_questions_point_at_the_english_paragraphs(suites):
    suite = suites["xquad-de-on-en"]
    [corpus] = suite.corpora
    question, paragraph = corpus.questions[1], corpus.items[1]
    assert (suite.k, corpus.language) == (1, "en")
    assert (question.text, paragraph["text"]) == (
        "Welches Metall leitet Wärme?",
        "Copper conducts heat.",
    )
    assert question.evidence == {paragraph["external_id"]}


def test_corpora_can_share_a_space(suites):
    corpora = [corpus for suite in suites.values() for corpus in suite.corpora]
    for field in ("external_id", "thread"):
        names = [name for c in corpora for name in {i[field] for i in c.items if field in i}]
        assert len(names) == len(set(names)) > 0


def test_each_kind_of_suite_borrows_the_other_kinds_questions_as_unrelated(suites):
    english = tuple(question.text for question in suites["xquad-en"].questions)
    assert suites["beam"].unrelated == english + everyday_questions()
    assert suites["xquad-zh"].unrelated == tuple(q.text for q in suites["locomo"].questions)


def test_an_empty_folder_says_what_it_should_hold(tmp_path):
    with pytest.raises(BenchmarkError, match="holds no locomo"):
        load_suites(tmp_path)


@pytest.mark.parametrize("content", ["{", "[{}]", "7"])
def test_a_broken_file_is_named(benchmark_folder, content):
    (benchmark_folder / "locomo-tiny.json").write_text(content)
    with pytest.raises(BenchmarkError, match=r"Cannot read .*locomo-tiny\.json"):
        load_suites(benchmark_folder)


def test_the_public_files_give_the_known_numbers_of_questions():
    if not (shared := os.environ.get("FERNERY_TEST_SHARED_DIR")):
        pytest.skip("FERNERY_TEST_SHARED_DIR is unset, so the public data is not at hand.")
    counts = {suite.name: len(suite.questions) for suite in load_suites(Path(shared, "data"))}
    paragraphs = {f"xquad-{name}": 632 for name in ("en", "de", "zh", "de-on-en")}
    assert counts == {"locomo": 582, "beam": 54} | paragraphs
