"""The chat protocol, over real sockets to two web applications."""

import re
import subprocess
import sys
import threading
from pathlib import Path

import httpx2
import pytest
from channels.layers import channel_layers
from django.db import connection
from django.utils import timezone

from agents_app.models import Turn
from core import limits
from gateway import pool
from gateway.sockets import chat as consumer
from gateway.sockets import layer
from tests.fakes.llm import Pause, Use
from tests.fakes.relay import RedisRelay
from tests.support.agents import make_agent
from tests.support.chat import wire
from tests.support.server import clean_environment, eventually

GATE = "The north gate's code is 4417."


@pytest.fixture
def bot(transactional_db, owner):
    return make_agent(owner, "scout")


def over_mcp(web_app, key, tool, **arguments):
    call = {"name": tool, "arguments": arguments}
    reply = httpx2.post(
        f"{web_app.url}/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"X-API-Key": key, "Accept": "application/json, text/event-stream"},
        timeout=30,
    )
    return reply.json()["result"]["structuredContent"]


def written(frames):
    """The reply's text as a client assembles it, checking that nothing is skipped or repeated."""
    seq, text = None, ""
    for frame in frames:
        if frame["type"] == "conversation":
            seq = frame["seq"]
            text = "".join(part["text"] for turn in frame["turns"][-1:] for part in turn["parts"])
        elif "seq" in frame:
            assert frame["seq"] == (seq := seq + 1)
            if frame["type"] == "delta":
                assert frame["offset"] == len(text)
                text += frame["text"]
            elif frame["type"] == "part":
                text = frame["part"]["text"]
    return text


def hear(client, words):
    while words not in written(client.frames):
        client.receive()


def test_chat_and_mcp_share_the_agents_memory(web_app, chat, llm, bot, owner):
    client = chat(web_app, "scout", key=owner.key)
    client.start()
    llm.say(Use("memory_add", {"text": GATE}), "Noted.")
    assert client.ask("Keep the gate's code.")["status"] == "done"
    assert over_mcp(web_app, bot.key, "memory_recall", query="gate code")["hits"][0]["text"] == GATE
    assert owner.call("memory_list")["items"] == []

    added = over_mcp(web_app, bot.key, "memory_add", text="The ferry leaves at seven.")
    llm.say(Use("memory_recall", {"query": "ferry leaves"}), lambda call: call.results[-1])
    call, answer = client.ask("When is the ferry?")["parts"]
    assert call["memories"][0]["id"] == added["id"]
    assert "leaves at seven" in answer["text"]


def test_a_reply_outlives_its_socket_and_resumes_elsewhere(new_web_app, chat, llm, bot):
    here, there = new_web_app(), new_web_app()
    llm.say(["One two ", pause := Pause(), "three four."])
    first = chat(here, "scout", key=bot.key)
    conversation = first.start()
    first.say("Count.", "once")
    hear(first, "One two")
    first.close()

    second = chat(there, "scout", key=bot.key)
    assert second.open(conversation)["turns"][0]["status"] == "running"
    second.say("Count.", "once")
    assert second.until("accepted")["client_id"] == "once"
    second.say("Too soon.", "twice")
    refusal = second.until("error")
    assert (refusal["code"], refusal["client_id"]) == ("conflict", "twice")
    pause.release()
    second.ended()
    assert written(second.frames) == "One two three four."
    assert len(llm.calls) == 1

    llm.say(["Five ", Pause(), "six."])
    third = chat(here, "scout", key=bot.key)
    third.open(conversation)
    second.say("Go on.")
    hear(third, "Five")
    third.send("stop")
    assert second.ended()["status"] == third.ended()["status"] == "stopped"

    third.send("list")
    assert [each["title"] for each in third.until("conversations")["items"]] == ["Count."]
    third.send("delete", conversation=conversation)
    assert second.until("deleted")["conversation"] == conversation


def test_nothing_is_lost_while_redis_is_down(settings, monkeypatch, new_web_app, chat, llm, bot):
    monkeypatch.setattr(layer, "RETRY_SECONDS", 0.05)
    with RedisRelay(settings.REDIS_URL) as redis:
        relayed = layer.Layer(hosts=[{"address": redis.url}], prefix="fernery")
        monkeypatch.setitem(channel_layers.backends, "default", relayed)
        here, there = new_web_app(), new_web_app()
        llm.say(["One ", before := Pause(), "two ", during := Pause(), "three."])
        speaker, listener = chat(here, "scout", key=bot.key), chat(there, "scout", key=bot.key)
        conversation = speaker.start()
        listener.open(conversation)
        speaker.say("Count.")
        hear(listener, "One")

        redis.down = True
        latecomer = chat(there, "scout", key=bot.key)
        latecomer.open(conversation)
        before.release()
        clients = speaker, listener, latecomer
        for each in clients:
            hear(each, "One two")

        redis.down = False
        eventually(lambda: all(each._shards[0].hearing for each in relayed._layers.values()))
        during.release()
        for each in clients:
            assert each.ended()["status"] == "done"
            assert written(each.frames) == "One two three."

        monkeypatch.setattr(consumer.ChatSocket, "_is_behind", lambda _: False)
        speaker.say("Again, with no polling.")
        while "no polling" not in str(latecomer.receive()):
            pass


def test_waiting_replies_hold_no_connection_and_end_with_the_server(
    web_app, chat, llm, bot, monkeypatch
):
    crowd = pool.shares().turns + 4
    monkeypatch.setattr(limits, "CHAT_ACCOUNT_REPLIES", crowd)
    llm.default = ["Wait ", Pause()]
    *clients, extra = (chat(web_app, "scout", key=bot.key) for _ in range(crowd + 1))
    for each in clients:
        each.start()
        each.say("Hello.")
    for each in clients:
        hear(each, "Wait")
    extra.start()
    extra.say("Hello.")
    assert extra.until("error")["code"] == "rate_limited"
    assert wire() == [("chat", "rate_limited")]

    def taken():
        figures = connection.pool.get_stats()
        return figures["pool_size"] - figures["pool_available"]

    eventually(lambda: taken() == 1)  # The test's own.
    web_app.stop()
    assert clients[0].closing()[0] == 1012
    assert list(Turn.objects.values_list("status", flat=True)) == ["interrupted"] * crowd
    eventually(lambda: "turn" not in {thread.name for thread in threading.enumerate()})


def test_the_reply_of_a_dead_process_is_seen_to_end(web_app, chat, bot, monkeypatch):
    monkeypatch.setattr(consumer, "SILENCE_SECONDS", 0.05)
    monkeypatch.setattr(consumer.replies, "run_turn", lambda *_, **__: None)
    client = chat(web_app, "scout", key=bot.key)
    client.start()
    client.say("Hello.")
    client.until("accepted")
    Turn.objects.update(leased_until=timezone.now())
    assert client.ended()["status"] == "interrupted"


def test_the_manuals_example_runs(web_app, llm, bot):
    manual = (Path(__file__).parents[2] / "docs" / "chat.md").read_text()
    (example,) = (code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if "ws" in code)
    llm.say(Use("memory_recall", {"query": "ferry"}), "It leaves at seven.")
    environment = clean_environment(FERNERY_URL=web_app.url, FERNERY_API_KEY=bot.key)
    ran = subprocess.run(
        [sys.executable, "-c", example], env=environment, capture_output=True, text=True, timeout=60
    )
    assert (ran.stdout.split(), ran.stderr) == (
        ["[memory_recall]", "It", "leaves", "at", "seven."],
        "",
    )
