"""What a run makes with no language model."""

import pytest

from core.errors import Conflict
from memory.consolidation import running
from memory.models import Conflict as ConflictRow
from memory.models import Posting
from tests.support.memory import add_all, listed, recalled
from tests.support.upkeep import KILN, PEANUTS, made, maintain, repeat, talk, texts

pytestmark = pytest.mark.usefixtures("hashed")

ODILE = ["Odile keeps bees.", "Odile lives in Turin.", "Odile plays the cello.", "Odile rows."]


def test_an_episode_is_its_telling_sentences_attributed(owner):
    ids = talk(owner, KILN)
    maintain(owner)
    [episode] = made(owner, "episode")
    assert episode["text"].splitlines() == [
        "Tomas: I repaired the kiln in the old boathouse.",
        "Mira: I glazed twelve stoneware bowls for the harbour market.",
    ]
    assert (episode["evidence"], episode["thread"]) == ("system", "chat")
    origins = owner.call("memory_open", id=episode["id"])["derived_from"]
    assert {origin["id"] for origin in origins} == set(ids)
    with pytest.raises(Conflict, match="made from other memories"):
        owner.call("memory_update", id=episode["id"], text="Something else.")


def test_a_conversation_that_goes_on_stays_one_episode_until_a_pause(owner):
    talk(owner, KILN[:3])
    maintain(owner)
    talk(owner, [("Tomas", "I ordered cobalt oxide from Ghent.")], at="2024-03-01T10:20:00Z")
    maintain(owner)
    [episode] = texts(owner, "episode")
    assert "cobalt" in episode
    assert "kiln" in episode
    later = [("Mira", "I sold my bicycle."), ("Tomas", "I bought a canoe.")]
    talk(owner, later, at="2024-03-01T15:00:00Z")
    maintain(owner)
    assert texts(owner, "episode")[1:] == [episode]


def test_a_change_of_subject_starts_another_episode(owner):
    kiln = [("Mira", f"The kiln fires stoneware glaze batch {n}.") for n in range(6)]
    tax = [("Mira", f"My accountant filed quarterly invoices under {n}.") for n in range(10, 15)]
    talk(owner, kiln + tax)
    maintain(owner)
    told = [("kiln" in text, "invoices" in text) for text in texts(owner, "episode")]
    assert sorted(told) == [(False, True), (True, False)]


def test_what_recurs_becomes_a_fact_even_across_runs(owner):
    repeat(owner, f"Good morning! {PEANUTS}", days=(1, 2))
    assert maintain(owner)["report"]["made"] == {}
    repeat(owner, "Remember, I'm allergic to peanuts!", days=(3,))
    maintain(owner)
    [fact] = made(owner, "fact")
    assert (fact["text"], fact["author"], fact["evidence"]) == (PEANUTS, "Mira", "inferred")
    assert PEANUTS in recalled(owner, "peanuts", types=["semantic"])
    repeat(owner, PEANUTS, days=(4,))
    maintain(owner)
    assert made(owner, "fact") == [fact]


def test_chat_machines_other_speakers_and_one_sitting_make_no_fact(owner):
    repeat(owner, "Thanks so much, that sounds really great!")
    repeat(owner, "Is the ferry running on schedule?")
    repeat(owner, "I recommend oat milk.", author="assistant")
    talk(owner, [("Mira", f"{PEANUTS} Take {n}.") for n in range(4)])
    for day, author in enumerate(["Ana", "Ben", "Cyd"], 1):
        repeat(owner, "I collect stamps.", author=author, days=[day])
        repeat(owner, f"My locker is number {day}.", days=[day])
    repeat(owner, "I drink espresso.", days=(1, 2))
    repeat(owner, "I never drink espresso.", days=(3,))
    maintain(owner)
    assert texts(owner, "fact") == []


def test_a_derived_fact_yields_to_what_is_said_later_and_contests_nothing(owner):
    [first, *_] = repeat(owner, "I live in Turin.")
    maintain(owner)
    assert texts(owner, "fact") == ["I live in Turin."]
    added = owner.call("memory_add", text="I live in Lyon.", author="Mira")
    assert (added["superseded"], added["conflicts"]) == ([], [])
    maintain(owner)
    assert texts(owner, "fact") == []
    owner.call("memory_pin", id=first)
    maintain(owner)
    assert texts(owner, "fact") == []
    assert not ConflictRow.objects.exists()


def test_what_is_stated_already_is_not_promoted(owner):
    owner.call("memory_add", text=PEANUTS, author="Mira")
    repeat(owner, PEANUTS)
    maintain(owner)
    assert texts(owner, "fact") == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_dismiss", {}),
        ("memory_update", {"text": "Odile lives in Lyon."}),
        ("memory_correct", {"text": "Odile lives in Lyon."}),
        ("memory_update", {"collection": "elsewhere"}),
    ],
)
def test_a_profile_drops_a_sentence_that_no_longer_stands(owner, tool, arguments):
    ids = add_all(owner, [*ODILE, "Odile teaches geometry."])
    maintain(owner)
    assert "Turin" in recalled(owner, "Who is Odile?")[0]
    owner.call(tool, id=ids[1], **arguments)
    assert not any("Turin" in text and "bees" in text for text in recalled(owner, "Who is Odile?"))
    maintain(owner)
    [profile] = made(owner, "profile")
    assert profile["title"] == "Odile"
    assert "bees" in profile["text"]
    assert "Turin" not in profile["text"]


def test_structure_stays_out_of_the_way_until_it_is_asked_for(owner, outsider):
    talk(owner, KILN)
    add_all(owner, ODILE)
    owner.call("memory_add", text="The backup ran.", kind="episode", evidence="system")

    def seen():
        hits = recalled(owner, "Which instrument does Odile play?")
        counts = owner.call("memory_stats")["statuses"]
        return hits, listed(owner, status="all"), counts, Posting.objects.count()

    before = seen()
    assert maintain(owner)["report"]["made"] == {"episode": 1, "profile": 1}
    assert seen() == before
    assert owner.call("memory_describe")["size"] == len(before[1])
    assert "The backup ran." in before[1]
    assert "Tomas: I repaired" in recalled(owner, "kiln boathouse", kinds=["episode"])[0]
    assert recalled(outsider, "Odile") == recalled(owner, "Odile", collection="other") == []


def test_sets_recalled_together_become_a_group_unless_pressure_is_low(owner, monkeypatch):
    trip = ["The Oslo ferry sails at nine.", "Oslo hotel: Bristol.", "Pack wool socks for Oslo."]
    add_all(owner, trip, tags=["trip"])
    add_all(owner, ["The shed is red."])
    for _ in range(3):
        assert len(recalled(owner, "Oslo", tags=["trip"], min_relevance=0)) == 3
    with monkeypatch.context() as patch:
        patch.setattr(running, "LEAST_PRESSURE", 1)
        assert "group" not in maintain(owner)["report"]["made"]
    maintain(owner)
    assert texts(owner, "group") == ["\n".join(trip)]
    assert maintain(owner)["report"]["changes"] == []
