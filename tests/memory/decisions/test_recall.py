"""Which decisions bear on a situation. The pairs are model-labelled."""

import copy

import pytest

from core.ids import new_id
from memory.decisions import candidates, recalling
from memory.decisions.matching import Words
from memory.models import Decision
from tests.memory.decisions.cases import SITUATION, decide, offered, precedents

NAMELESS = [
    ("the nightly build keeps running out of memory", "the build ran out of memory again"),
    ("a customer asks for a refund after the deadline", "someone wants a late refund"),
    ("choosing a queue for background jobs", "which queue should run our background work?"),
    (
        "whether to water the seedlings during a frost",
        "should seedlings be watered when it freezes",
    ),
    ("picking a hotel for the team retreat", "where should the team stay on the retreat?"),
]
MERELY_A_SHARED_WORD = [
    "we want to build a garden shed",
    "the deadline for the tax return is near",
    "choosing a colour for the kitchen",
    "the water bill is too high",
    "the football team needs a goalkeeper",
]


def test_meaning_ranks_and_entities_gate(owner):
    database = decide(owner)
    party = decide(owner, "Where to hold the Atlas launch party", "On the roof")
    elsewhere = decide(owner, "Choosing a database for Zephyr", "Use MariaDB")
    assert offered(owner) == [database, party]
    assert offered(owner, "A venue to celebrate shipping Atlas") == [party, database]
    last = precedents(owner, include_all=True)[-1]
    assert (last["id"], last["verdict"]) == (elsewhere, "unrelated")
    assert offered(owner, k=1) == [database]


@pytest.mark.usefixtures("hashed")
@pytest.mark.parametrize(
    ("scenario", "situation", "bears"),
    [
        ("Choosing a database for Atlas", "is postgres still right?", True),
        ("Choosing a database for Atlas", "Choosing a database for Zephyr", False),
        ("Choosing a database for Atlas", "choosing a database for atlases", False),
        ("Choosing a database for atlas", "Storage for Atlas", True),
        ("Renewing with Acme Freight", "A new quote from Acme", True),
        ("Booking Room 12", "Booking Room 14", False),
        ("choosing a database for billing", "choosing a database for billing", True),
        ("choosing a database for billing", "Choosing a database for Zephyr", False),
        ("为《星图》选择数据库", "星图的报表用哪个数据库", True),
    ],
)
def test_names_match_as_whole_words_in_any_case(owner, scenario, situation, bears):
    decide(owner, scenario, "Use Postgres")
    assert bool(offered(owner, situation)) == bears


def test_with_no_names_it_takes_a_shared_keyword_and_clear_likeness(owner):
    uids = [decide(owner, scenario, "ask first") for scenario, _ in NAMELESS]
    assert [offered(owner, situation) for _, situation in NAMELESS] == [[uid] for uid in uids]
    assert not any(offered(owner, situation) for situation in MERELY_A_SHARED_WORD)


def test_with_no_embedder_keywords_rank_and_vectors_are_made_later(owner, settings):
    settings.EMBEDDER = "none"
    database = decide(owner)
    party = decide(owner, "Where to hold the Atlas launch party", "On the roof")
    found = owner.call("decision_recall", situation=SITUATION)
    assert [precedent["id"] for precedent in found["precedents"]] == [database, party]
    assert "keyword only" in found["warnings"][0]
    settings.EMBEDDER = "hash"
    assert owner.call("decision_recall", situation=SITUATION)["warnings"] == []
    assert not Decision.objects.filter(vector=None).exists()


def test_a_change_of_embedder_is_caught_up_with_in_steps(owner, settings, monkeypatch):
    monkeypatch.setattr(candidates, "EMBEDDED_IN_ONE_RECALL", 1)
    uids = {decide(owner), decide(owner, "Hosting for Atlas")}
    settings.EMBEDDER = "hash"
    first, second = (owner.call("decision_recall", situation=SITUATION) for _ in range(2))
    assert {precedent["id"] for precedent in first["precedents"]} == uids
    assert (len(first["warnings"]), second["warnings"]) == (1, [])


def test_with_the_embedder_down_nothing_is_lost(owner, model_server):
    model_server.__exit__(None, None, None)
    recorded = owner.call("decision_record", scenario="Hosting for Atlas", choice="One machine")
    found = owner.call("decision_recall", situation=SITUATION)
    assert [precedent["id"] for precedent in found["precedents"]] == [recorded["id"]]
    assert "keyword" in recorded["warnings"][0]
    assert "keyword only" in found["warnings"][0]


@pytest.mark.usefixtures("hashed")
def test_thousands_of_closer_decisions_neither_hide_one_nor_are_all_read(
    owner, monkeypatch, django_assert_max_num_queries
):
    wanted = decide(owner, premises=[owner.call("memory_add", text="We use Borealis")["id"]])
    crowd = Decision.objects.get(uid=decide(owner, "Which database should Zephyr reports use?"))
    copies = [copy.copy(crowd) for _ in range(2000)]
    for each in copies:
        each.pk, each.uid = None, new_id()
    Decision.objects.bulk_create(copies)
    read = []
    monkeypatch.setattr(recalling, "Words", lambda text: read.append(text) or Words(text))
    with django_assert_max_num_queries(15):
        assert offered(owner, "Which database should Borealis reports use?") == [wanted]
    assert len(read) < 5 * candidates.LIST_LENGTH
