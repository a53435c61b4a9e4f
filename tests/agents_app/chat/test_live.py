"""A turn under way, seen from another connection."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue

import pytest
from django.db import connections, transaction

from agents_app.chat import conversations, recorder, sources
from core import registry
from tests.fakes.llm import Pause, Use
from tests.support.chat import followed, reply_of, wire
from tests.support.memory import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)

RECALL = Use("memory_recall", {"query": "gate code"})


@contextmanager
def running(chat, **given):
    """Gives a function that waits until an event has the text."""
    posted, arrived = chat.post("Go."), SimpleQueue()

    def emit(event):
        chat.events.append(event)
        arrived.put(event)

    def until(text):
        while (
            not (event := arrived.get(timeout=30)).get("part", event).get("text", "").endswith(text)
        ):
            pass

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(chat.run, posted, emit=emit, **given)
        yield until
        future.result(timeout=30)


def test_a_reader_joins_a_reply_anywhere_without_gap_or_repeat(chat, llm):
    pauses = [Pause(), Pause(), Pause()]
    llm.say(RECALL, ["One 🌿", pauses[0], " two", pauses[1], " three", pauses[2], " four."])
    snapshots, held = [chat.read()], []

    def note_connection():
        held.append(connections["default"].connection)

    with running(
        chat, should_stop=lambda: pauses[0].reached.is_set() and note_connection()
    ) as until:
        for pause, text in zip(pauses, ("🌿", "two", "three"), strict=True):
            until(text)
            snapshots.append(chat.read())
            pause.release()

    assert [reply_of(each["turns"][0]) for each in snapshots[1:3]] == ["One 🌿", "One 🌿 two"]
    assert held
    assert not any(held)
    for snapshot in snapshots:
        assert followed(snapshot, chat.events) == chat.read()["turns"]
        seq = snapshots[-1]["seq"]
        so_far = [event for event in chat.events if event["seq"] <= seq]
        assert followed(snapshot, so_far) == snapshots[-1]["turns"]


def test_a_stop_ends_a_stalled_reply_and_keeps_its_start(chat, llm, monkeypatch):
    monkeypatch.setattr(recorder, "HEARTBEAT_SECONDS", 0)
    llm.say(["Half", Pause(), " never sent"])

    with running(chat) as until:
        until("Half")
        assert chat.stop()

    (turn,) = chat.read()["turns"]
    assert (turn["status"], reply_of(turn)) == ("stopped", "Half")
    assert chat.events[-1]["turn"] == turn
    assert not chat.stop()
    assert wire() == [("chat_stopped", "")]
    assert chat.say("Again.")["status"] == "done"


def test_a_process_that_shuts_down_leaves_its_turn_interrupted(chat, llm):
    llm.stalled = True

    chat.run(chat.post("Go."), should_stop=llm.asked.is_set)

    assert chat.read()["turns"][0]["status"] == "interrupted"
    assert wire() == [("chat", "unavailable")]


@pytest.mark.parametrize("deleted", ["memory", "conversation"])
def test_a_deletion_ends_the_reply_under_way(chat, bot, llm, deleted):
    uid = bot.call("memory_add", text="The gate code is zq4471.")["id"]
    llm.say(RECALL, ["It is zq4471", pause := Pause(), ", yes, zq4471."])

    with running(chat) as until:
        until("It is zq4471")
        if deleted == "conversation":
            conversations.delete_conversation(caller=chat.caller(), uid=chat.uid)
        else:
            bot.call("memory_delete", id=uid)
        pause.release()

    assert "agents_app_part" not in tables_holding("zq4471")
    assert "yes," not in str(chat.events)
    assert wire() == [("memory_recall", ""), ("chat_stopped", "")]


def test_a_call_that_overlaps_an_uncommitted_deletion_keeps_nothing(chat, bot, llm, monkeypatch):
    uid = bot.call("memory_add", text="The gate code is zq4471.")["id"]
    llm.say(RECALL, "It is zq4471.")
    checking, vanished = threading.Event(), sources._vanished
    monkeypatch.setattr(sources, "_vanished", lambda uids: checking.set() or vanished(uids))
    posted, caller = chat.post("Go."), bot.caller

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        registry.call(caller, "memory_delete", {"id": uid})
        pool.submit(chat.run, posted)
        assert checking.wait(30)

    assert chat.read()["turns"][0]["code"] == "erased"
    assert tables_holding("zq4471") == []
    assert len(llm.calls) == 1
