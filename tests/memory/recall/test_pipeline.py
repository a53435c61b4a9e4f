"""What holds of recall with any embedder."""

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import Unavailable
from memory.index import graph, upkeep
from memory.models import FrequentTerm, Space
from memory.ranking.weights import LABELS
from tests.fakes.embeddings import FakeModelServer
from tests.support.memory import add_all, recalled, work

pytestmark = pytest.mark.usefixtures("hashed")

CROWD = [f"Ferry timetable entry {n}" for n in range(700)]
FEW = [
    f"Somebody once mentioned a ferry timetable, among a great many other things, on page {n}"
    for n in range(12)
]


def test_explain_gives_each_stage_and_each_score_by_part(owner):
    ids = add_all(owner, ["The ferries leave at 07:10", "Hens lay eggs"])

    reply = owner.call("memory_recall", query="ferry", explain=True)

    stages = {stage["name"]: stage for stage in reply["explain"]["stages"]}
    assert stages["keywords"]["candidates"] == ids[:1]
    assert stages["meaning"]["candidates"] == stages["word by word"]["candidates"] == ids
    assert all(stage["ms"] >= 0 for stage in stages.values())
    for hit in reply["hits"]:
        assert sum(hit["explain"]["parts"].values()) == pytest.approx(hit["score"], abs=0.002)
        assert hit["explain"]["parts"].keys() <= LABELS.keys()
    assert reply["hits"][0]["explain"]["highlights"] == [[4, 11]]


def test_equal_input_gives_equal_order(owner, teammate):
    add_all(owner, CROWD[:300])
    add_all(teammate, CROWD[:300])

    orders = [recalled(person, "ferry timetable", k=50) for person in (owner, owner, teammate)]

    assert orders[0] == orders[1] == orders[2]


def test_neither_a_large_neighbour_nor_a_filter_shortens_the_answer(owner, teammate):
    add_all(owner, CROWD)
    add_all(owner, FEW, tags=["few"])
    add_all(owner, FEW, collection="few")
    add_all(teammate, FEW)

    assert len(recalled(teammate, "ferry timetable", k=10)) == 10
    for filters in ({"tags": ["few"]}, {"collection": "few"}):
        assert sorted(recalled(owner, "ferry timetable", k=100, **filters)) == sorted(FEW)


@pytest.mark.parametrize("embedder", ["hash", "none"])
def test_history_and_long_texts_do_not_crowd_out_the_answer(owner, settings, embedder):
    settings.EMBEDDER = embedder
    add_all(owner, CROWD[:300], key="timetable")
    add_all(owner, ["The ferry timetable is here. " * 6000, *FEW])

    assert len(recalled(owner, "ferry timetable", k=100)) == 14


@pytest.mark.django_db(transaction=True)
def test_a_large_space_gets_its_own_graph_and_answers_as_before(owner, teammate, monkeypatch):
    def graphs():
        with connection.cursor() as cursor:
            cursor.execute("SELECT indexname FROM pg_indexes WHERE indexname LIKE 'sketch_graph%'")
            return cursor.fetchall()

    monkeypatch.setattr(graph, "GRAPH_FROM_PASSAGES", 500)
    monkeypatch.setattr(upkeep, "_FIRST_TUNING", 500)
    add_all(owner, [*CROWD, "Pip eats carrots"])
    add_all(owner, FEW, tags=["few"])
    add_all(teammate, FEW)

    work()

    assert len(graphs()) == 1
    assert Space.objects.get(pk=owner.caller.space.pk).graph_tag is not None
    assert FrequentTerm.objects.exists()
    assert recalled(owner, "carots", min_relevance=0)[0] == "Pip eats carrots"
    assert len(recalled(owner, "ferry timetable", k=100)) == 100
    assert len(recalled(owner, "ferry timetable", k=100, tags=["few"])) == 12
    assert len(recalled(teammate, "ferry timetable", k=10)) == 10
    owner.user.delete()
    assert graphs() == []


def test_a_shared_rare_name_links_a_memory_below_its_source(owner, settings):
    settings.EMBEDDER = "none"
    texts = ["The surveyor is Ines Okafor", "Ines Okafor cycles to town", "Hens lay eggs"]
    add_all(owner, texts)

    assert recalled(owner, "surveyor") == texts[:2]


def test_a_rerank_server_reorders_and_its_failure_is_said(owner, settings):
    add_all(owner, ["The ferry leaves at seven", "Hens lay eggs"])
    with FakeModelServer() as server:
        settings.RERANKER, settings.RERANKER_URL = "server:any", server.url

        assert recalled(owner, "ferry", rerank=True, k=1) == ["The ferry leaves at seven"]
        assert len(server.calls[0].texts) == 2
        server.down = True
        with pytest.raises(Unavailable):
            recalled(owner, "ferry", rerank=True)


def test_context_keeps_the_best_sentences_within_its_budget(owner):
    text = "It rained all week. The ferry leaves at 07:10.\nNobody packed a coat or any boots."
    [uid] = add_all(owner, [text], author="Ines", at="2024-03-01", source="diary", page=2)
    add_all(owner, ["Hens lay eggs"])

    reply = owner.call("memory_context", query="ferry leaves", chars=70)

    assert reply["context"] == "[2024-03-01, Ines, diary p. 2] The ferry leaves at 07:10."
    assert reply["ids"] == [uid]
    for chars in (1, 40, 56, 90, 500):
        assert len(owner.call("memory_context", query="ferry", chars=chars)["context"]) <= chars


def test_context_gives_titles_and_answers_from_both_ends_of_a_long_text(owner):
    filler = "The committee discussed the parish budget again. " * 60
    add_all(owner, [f"The boiler code is 77. {filler}The spare fuse is in the tin."], title="House")

    context = owner.call("memory_context", query="boiler code and spare fuse")["context"]

    assert all(part in context for part in ("House: ", "is 77", "in the tin"))


@pytest.mark.parametrize("embedder", ["hash", "default"])
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    text=st.text(min_size=1, max_size=60)
    | st.sampled_from(["?", "the", "in 9999", "on 0001-01-01", "%s {a}"])
)
def test_any_text_is_stored_and_can_be_asked_for(owner, settings, embedder, text):
    settings.EMBEDDER = embedder
    if text.replace("\x00", "").strip():
        uid = owner.call("memory_add", text=text, author=text[:20])["id"]
        hits = owner.call("memory_recall", query=text, k=100, min_relevance=0, explain=True)["hits"]
        assert uid in [hit["id"] for hit in hits]
