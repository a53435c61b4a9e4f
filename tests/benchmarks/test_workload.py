from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.datasets import Corpus, Question, Suite
from benchmarks.errors import BenchmarkError
from benchmarks.workload import invent_memories, plan_stages

TALK = Corpus(
    "talk",
    [
        {
            "text": f"I planted row {day}. Row {day} needs rain. I like bed {day}. "
            f"Is bed {day} dry?\nx = water({day})",
            "author": ("Ines", "Tomas")[day % 2],
            "at": f"2023-05-{day:02}T10:00:00+00:00",
        }
        for day in range(1, 21)
    ],
    [Question(f"What grows in row {row}?", frozenset(), "any") for row in range(60)],
)
SUITES = [Suite("talk", 10, [TALK])]


@settings(max_examples=20)
@given(seed=st.integers())
def test_invented_memories_are_distinct_prose_by_the_same_people_in_the_same_days(seed):
    items = list(islice(invent_memories([TALK], seed), 300))
    assert len({item["text"] for item in items}) == 300
    assert len({item["external_id"] for item in items}) == 300
    assert {item["author"] for item in items} == {"Ines", "Tomas"}
    assert all("2023-05-01" < item["at"] < "2023-05-21" for item in items)
    assert not any("water(" in item["text"] for item in items)
    assert len({item["thread"] for item in items}) > 5


def test_stages_hold_exactly_their_sizes_and_no_timed_call_repeats():
    stages = plan_stages(SUITES, [100, 30, 100, 45], samples=5)
    assert [stage.size for stage in stages] == [30, 45, 100]
    rounds = [turn for stage in stages for turn in stage.rounds]
    queries = [query for turn in rounds for query in turn.queries]
    facts = [item["text"] for turn in rounds for item in turn.facts]
    messages = [item for turn in rounds for item in turn.messages] + stages[-1].memories
    assert len(set(queries)) == len(queries) == len(set(facts)) == len(facts)
    assert len({item["text"] for item in messages}) == 100 + len(queries)


def test_rounds_record_just_the_samples_and_never_their_first_call():
    [stage] = plan_stages(SUITES, [30], samples=23)
    assert [len(turn.queries) - turn.unrecorded for turn in stage.rounds] == [0, 10, 10, 3]
    assert all(turn.unrecorded for turn in stage.rounds)


def test_a_fact_is_a_statement_with_no_author_or_thread():
    [stage] = plan_stages(SUITES, [30], samples=5)
    for fact in (fact for turn in stage.rounds for fact in turn.facts):
        assert fact == {"type": "semantic", "text": fact["text"].removesuffix(".") + "."}


def test_every_run_has_the_same_plan():
    assert plan_stages(SUITES, [30], samples=5) == plan_stages(SUITES, [30], samples=5)


def test_a_run_that_would_repeat_a_question_is_refused():
    with pytest.raises(BenchmarkError, match=r"needs 64 questions .* has 60"):
        plan_stages(SUITES, [10, 20], samples=20)


def test_running_out_of_sentences_is_an_error_not_a_hang():
    tiny = Corpus("tiny", [{"text": "Only this.", "author": "Ines"}], [])
    with pytest.raises(BenchmarkError, match="too few sentences"):
        list(invent_memories([tiny]))
