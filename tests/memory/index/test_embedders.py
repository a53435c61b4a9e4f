"""Failing and changing embedders."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memory import chores, runtime
from memory.index import rebuild
from memory.models import Chore, Memory, Posting, Sketch, Space
from tests.support.memory import add_all, listed, recalled, work

FACTS = [
    "Pip eats carrots",
    "The ferry leaves early",
    "Hens lay eggs",
    "Ines surveys roads",
    "Bees swarm",
]


def state(person):
    stats = person.call("memory_stats")
    return stats["unembedded"], stats["pending_jobs"]


def test_a_failed_embedding_loses_nothing_says_so_and_is_made_up_later(owner, model_server):
    model_server.fail_on_word = "eggs"

    results = [owner.call("memory_add", text=text) for text in FACTS]

    assert [bool(result["warnings"]) for result in results] == [False, False, True, False, False]
    assert listed(owner) == FACTS[::-1]
    assert recalled(owner, "hens")[0] == "Hens lay eggs"
    work()
    assert state(owner) == (1, 1)
    assert "fake" in Chore.objects.get().error
    model_server.fail_on_word = None
    work()
    assert state(owner) == (0, 0)


def test_with_the_embedder_down_recall_answers_by_keyword_and_says_so(owner, model_server):
    add_all(owner, FACTS)
    model_server.down = True

    reply = owner.call("memory_recall", query="When does the ferry leave?")

    assert [hit["text"] for hit in reply["hits"]] == ["The ferry leaves early"]
    assert "keyword only" in reply["warnings"][0]


@pytest.mark.parametrize(("model", "dimensions"), [("fake", 768), ("other", 384), ("other", 100)])
def test_another_model_re_embeds_while_recall_keeps_answering(
    owner, model_server, settings, model, dimensions
):
    add_all(owner, FACTS)
    settings.EMBEDDER, model_server.dimensions = f"openai:{model}", dimensions
    runtime._embedder.cache_clear()  # as a restart would

    during = owner.call("memory_recall", query="When does the ferry leave?")
    work()
    after = owner.call("memory_recall", query="When does the ferry leave?")

    assert during["hits"][0]["text"] == after["hits"][0]["text"] == "The ferry leaves early"
    [warning] = during["warnings"]
    assert "fake (384 dimensions)" in warning
    assert f"{model} ({dimensions} dimensions)" in warning
    assert (after["warnings"], state(owner), len(after["hits"])) == ([], (0, 0), 5)
    assert Sketch.objects.count() == 5


def test_the_sweep_finds_a_changed_embedder_unasked(owner, settings):
    for name in ("hash:64", "none", "hash:64"):
        settings.EMBEDDER = name
        add_all(owner, [f"Note {len(listed(owner))}"])
    settings.EMBEDDER = "hash:128"

    work()

    assert "128" in Space.objects.get().embedder
    assert [len(bits) for bits in Sketch.objects.values_list("bits", flat=True)] == [128] * 3


def test_every_path_uses_the_configured_embedder(owner, model_server):
    uid = owner.call("memory_add", text="one")["id"]
    owner.call("memory_add_many", items=[{"text": "two"}])
    owner.call("memory_add_conversation", messages=[{"content": "three"}])
    owner.call("memory_update", id=uid, text="four")
    owner.call("memory_recall", query="five")
    owner.call("memory_context", query="six")

    assert set(model_server.texts) >= {"one", "two", "three", "four", "five", "six"}


@pytest.mark.usefixtures("hashed")
def test_the_index_is_rebuilt_from_the_rows_for_a_new_analyser(owner):
    add_all(owner, FACTS, author="Ines", thread="t", type="episodic")
    before = owner.call("memory_recall", query="What did Ines say of the ferry?")
    Posting.objects.all().delete()
    Memory.objects.update(analyser=99, words=0)
    Space.objects.update(analyser=99)

    work()

    assert owner.call("memory_recall", query="What did Ines say of the ferry?") == before
    assert owner.call("memory_stats")["passages"] == 5


def test_a_job_waits_for_its_lease_and_is_finished_in_turns(owner, settings, monkeypatch):
    settings.EMBEDDER = "hash:64"
    add_all(owner, FACTS)
    settings.EMBEDDER = "hash:128"
    recalled(owner, "ferry")
    monkeypatch.setattr(chores, "TURN_SECONDS", 0)
    monkeypatch.setattr(rebuild, "_MEMORIES_A_STEP", 2)

    Chore.objects.update(leased_until=timezone.now() + timedelta(minutes=1))
    work()
    assert state(owner) == (5, 1)
    Chore.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    work()
    assert state(owner) == (0, 0)
