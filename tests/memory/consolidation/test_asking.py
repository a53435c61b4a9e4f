"""What a language model adds, and what happens when it fails."""

import pytest

from memory.consolidation import asking
from memory.consolidation.summaries import summary_of
from memory.models import Edge, Memory, Rejection, Topic
from tests.fakes.llm import Failure
from tests.support.memory import add_all, listed, tables_holding, work
from tests.support.upkeep import KILN, made, maintain, state, talk, texts

pytestmark = pytest.mark.usefixtures("hashed")

SUMMARY = "Tomas mended the kiln, and Mira made crockery."
TOPIC = "Talk of pottery."


def note(kind, text, *messages):
    return {"kind": kind, "text": text, "messages": messages}


def answers(*notes, merge=None):
    def answer(call):
        if "sample of one topic" in call.prompt:
            return {"summary": TOPIC}
        return merge if "the same thing" in call.prompt else {"summary": SUMMARY, "notes": notes}

    return answer


def test_notes_are_typed_dated_linked_and_guarded(owner, llm):
    ids = talk(owner, [*KILN, ("assistant", "I suggest porcelain instead.")])
    llm.default = answers(
        note("fact", "Mira sells crockery at the harbour market.", 3),
        note("preference", "Mira likes stoneware.", 3),
        note("procedure", "Bowls are glazed before the market.", 3),
        note("observation", "Tomas repaired the kiln on 1 March 2024.", 2),
        note("preference", "Mira prefers porcelain.", 5),
        note("fact", "Mira glazed 40 bowls.", 3),
        note("fact", "The kiln is old.", 99),
    )
    work()
    before = state()
    assert maintain(owner, dry_run=True)["report"]["model_calls"]["readings"] == 1
    assert llm.calls == []
    run = maintain(owner)
    kinds = {"fact": "semantic", "preference": "semantic", "procedure": "procedural"}
    for kind, memory_type in (kinds | {"observation": "episodic"}).items():
        [memory] = made(owner, kind)
        assert (memory["type"], memory["evidence"]) == (memory_type, "inferred")
    assert (memory["at"][:10], memory["author"]) == ("2024-03-01", "Tomas")
    assert [each["id"] for each in owner.call("memory_open", id=memory["id"])["derived_from"]] == [
        ids[1]
    ]
    assert [rejection.invented for rejection in Rejection.objects.all()] == [["40"]]
    assert sorted(texts(owner, "summary")) == sorted([SUMMARY, TOPIC])
    calls = len(llm.calls)
    assert maintain(owner)["report"]["changes"] == []
    maintain(owner, undo=run["job_id"])
    assert maintain(owner)["report"]["changes"] == []
    assert (state(), len(llm.calls)) == (before, calls)


def test_deleting_a_message_erases_what_the_model_wrote_of_it(owner, llm):
    ids = talk(owner, KILN)
    llm.default = answers(note("fact", "Mira sells crockery.", 3))
    maintain(owner)
    assert owner.call("memory_describe", id="episodic")["summary"] == TOPIC
    owner.call("memory_delete", id=ids[2])
    assert tables_holding("crockery") == tables_holding(TOPIC) == []


@pytest.mark.parametrize(
    "failure", ["not JSON", {"summary": 3}, Failure(503), {"summary": "By Zoltan."}]
)
def test_a_failing_model_loses_nothing_and_is_asked_again(owner, llm, failure):
    talk(owner, KILN)
    llm.default = failure
    report = maintain(owner)["report"]
    assert report["made"] == {"episode": 1}
    assert report["left_over"] == {"readings": 1, "summaries": 1}
    llm.default = answers()
    assert maintain(owner)["report"]["made"] == {"summary": 2}


def test_the_calls_are_bounded(owner, llm, monkeypatch):
    monkeypatch.setitem(asking.CALLS_A_RUN, "readings", 1)
    talk(owner, KILN)
    talk(owner, KILN, thread="again")
    llm.default = "Never JSON."
    assert maintain(owner)["report"]["model_calls"] == {"readings": 1, "summaries": 1}
    for _ in range(6):
        last = maintain(owner)["report"]
    assert (len(llm.calls), last["left_over"]) == (9, {})


def test_every_level_of_the_tree_is_summarised(owner, llm):
    subjects = ["kiln glaze stoneware", "ferry harbour timetable", "cello sonata rehearsal"]
    add_all(owner, [f"{subject} {n}" for subject in subjects for n in range(30)], kind="passage")
    llm.default = answers()
    maintain(owner)
    topics = Topic.objects.filter(size__gte=3)
    assert {topic.is_leaf for topic in topics} == {True, False}
    assert {summary_of(topic.pk) for topic in topics} == {TOPIC}


@pytest.mark.parametrize("same", [True, False])
def test_a_merge_is_judged_once_and_the_originals_stay(owner, llm, same):
    stated = ["The ferry serves hot coffee.", "The ferry serves coffee on deck."]
    add_all(owner, stated)
    work()
    older, newer = Memory.objects.order_by("pk")
    Edge.objects.get_or_create(source=newer, target=older, kind=Edge.Kind.DUPLICATE)
    Memory.objects.update(contested=False)
    merged = "The ferry serves hot coffee on deck."
    llm.default = answers(merge={"same": same, "text": merged})
    maintain(owner)
    maintain(owner)
    assert sorted(listed(owner)) == sorted(stated + [merged] * same)
    assert len(llm.calls) == 1
