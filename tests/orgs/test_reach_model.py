"""Every way of reading, against a model that is too small to be wrong in the same way."""

import json
import random
import re

import pytest

from core import registry
from core.errors import Forbidden, NotFound
from tests.fakes.llm import Use
from tests.orgs.world import World
from tests.support.bundles import exported
from tests.support.chat import Chat
from tests.support.memory import work

pytestmark = pytest.mark.usefixtures("hashed")

QUESTION = {"query": "ledger", "k": 100, "min_relevance": 0}


def marks(value):
    """Each text has a mark of its own, so one is seen in whatever field it leaks."""
    return set(re.findall(r"zq0\d+x", json.dumps(value).lower()))


def attempt(reader, tool, **arguments):
    try:
        return reader.call(tool, **arguments)
    except NotFound:
        return None


def topics(reader, uid=None):
    card = reader.call("memory_describe", id=uid)
    children = [each["id"] for each in card["children"] if each["size"]]
    return [card, *(below for child in children for below in topics(reader, child))]


def check_reads(world, reader):
    model = world.model
    held = {
        uid: mark
        for uid, (place, mark) in model.memories.items()
        if place in model.reads(reader.name)
    }
    wanted = set(held.values())
    listed = reader.call("memory_list", limit=1000)["items"]
    graph, cards = reader.call("memory_graph", limit=500), topics(reader)
    lines = exported(reader, format="jsonl").decode().splitlines()
    opened = [attempt(reader, "memory_get", id=uid) for uid in model.memories]

    for way, found in {
        "get": [each for each in opened if each],
        "list": listed,
        "graph": graph["nodes"],
        "topics": [memory for card in cards for memory in card["memories"]],
        "export": [json.loads(line) for line in lines],
    }.items():
        assert sorted(each["id"] for each in found) == sorted(held), (way, reader.name)
    assert {edge[end] for edge in graph["edges"] for end in ("source", "target")} <= set(held)
    assert marks(cards) == wanted
    # Recall gives a text and its copies one place.
    assert marks(reader.call("memory_recall", **QUESTION)) == wanted, reader.name
    assert reader.call("memory_stats")["memories"] == cards[0]["size"] == len(held)


def check_organisations(world, reader):
    model = world.model
    reads = model.reads(reader.name)
    shared = sorted(space.uid for space in reader.caller.shared)
    assert shared == sorted(reader.caller.owners)
    assert shared == sorted(world.spaces[place] for place in reads - {reader.name})
    offered = {tool.name for tool in registry.tools_for(reader.caller)}
    assert ("memory_org" in offered) == (len(reads) > 1)
    counts = {
        part["space"]: part["memories"]
        for org in (attempt(reader, "memory_org") or {"organisations": []})["organisations"]
        for part in (org, *org["departments"], *org["projects"])
        if part["memories"] is not None
    }
    held = [place for place, _ in model.memories.values()]
    assert counts == {world.spaces[place]: held.count(place) for place in reads - {reader.name}}
    for org, uid in world.orgs.items():
        log = attempt(reader, "memory_org_activity", organisation=uid, limit=1000)
        assert (log is not None) == ((org, "company") in reads)
        lines = log["items"] if log else []
        copies = {
            uid for uid, (place, _) in model.memories.items() if place[0] == org and place in reads
        }
        assert {each["about"] for each in lines if each["action"] == "shared"} == copies
        assert marks(lines) == set()
        claims = attempt(reader, "memory_claims", organisation=uid, limit=100)
        assert marks(claims) == {model.memories[copy][1] for copy in copies}
        manages = model.roles.get((org, reader.name)) in ("owner", "admin")
        assert any(each["action"] == "invited" for each in lines) == manages


def check_chat(world, chat, llm):
    """Earlier turns of the conversation may have read what the agent has since lost."""
    reads = world.model.reads(chat.bot.agent.name)
    wanted = {mark for place, mark in world.model.memories.values() if place in reads}
    llm.say(Use("memory_recall", QUESTION), lambda call: " ".join(marks(call.results)) or "None.")

    assert chat.say("What is in the ledger?")["status"] == "done"
    assert marks(llm.calls[-1].prompt) == wanted
    assert marks(chat.read()) == wanted


@pytest.mark.parametrize("seed", range(3))
def test_what_each_caller_sees_equals_the_model(db, llm, seed):
    world = World(random.Random(seed))
    chats = [Chat(bot) for bot in world.bots]
    world.share_at_random(24)
    for chat in chats:
        check_chat(world, chat, llm)

    world.reorganise()
    world.share_at_random(10)
    work()

    assert {NotFound, Forbidden, None} == set(world.outcomes)
    assert any(world.model.reads(name) < before for name, before in world.read_before.items())
    for reader in world.readers.values():
        check_reads(world, reader)
        check_organisations(world, reader)
    for chat in chats:
        check_chat(world, chat, llm)
