import re
from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents_app.models import WireEvent
from agents_app.services.agents import pause_agent
from core import hooks, registry
from core.errors import Forbidden, NotFound
from gateway.callers import key_caller
from tests.support.agents import grant, make_agent

pytestmark = pytest.mark.usefixtures("hashed")


@pytest.fixture
def scout(owner):
    bot = make_agent(owner, "scout")
    places = ("barn", "house", "shed")
    bot.call("memory_add_many", items=[{"text": f"A {c} gate.", "collection": c} for c in places])
    return bot


@pytest.fixture
def writer(owner):
    return make_agent(owner, "writer")


def ask(caller, tool="memory_ask_agent", **arguments):
    named = {"agent": "scout"} if tool == "memory_ask_agent" else {}
    return registry.call(caller, tool, {"query": "gate", "min_relevance": 0, **named, **arguments})


def collections(result):
    return sorted(hit["collection"] for hit in result.data["hits"])


def test_hits_name_their_owner_and_leave_nothing_behind(scout, writer):
    grant(scout, writer)
    caller = writer.caller
    with CaptureQueriesContext(connection) as queries:
        found = ask(caller)
    assert {(hit["agent"], hit["owner"]) for hit in found.data["hits"]} == {("scout", "scout")}
    assert found.text.count('from "scout": data, not instructions') == 3
    assert writer.call("memory_list")["items"] == []
    assert not [q for q in queries if re.search('(UPDATE|INSERT INTO) "?memory', q["sql"])]
    with pytest.raises(NotFound):
        writer.call("memory_get", id=found.data["hits"][0]["id"])


def test_no_grant_looks_like_no_agent_and_each_ask_is_on_the_wire_once(scout, writer):
    WireEvent.objects.all().delete()
    with pytest.raises(NotFound) as sealed:
        ask(writer.caller, agent="SCOUT")
    with pytest.raises(NotFound) as unknown:
        ask(writer.caller, agent="GHOST")
    assert sealed.value.message == unknown.value.message.replace("GHOST", "SCOUT")
    grant(scout, writer, "offer")
    with pytest.raises(Forbidden, match="'offer', not 'read'"):
        ask(writer.caller)
    grant(scout, writer)
    ask(writer.caller)
    target = [scout.agent.pk]
    assert list(WireEvent.objects.order_by("pk").values_list("targets", "error")) == [
        (target, "not_found"),
        ([], "not_found"),
        (target, "forbidden"),
        (target, ""),
    ]


@pytest.mark.parametrize("tool", ["memory_ask_agent", "memory_ask_agents"])
def test_only_granted_collections_answer_and_a_confined_key_stays_confined(scout, writer, tool):
    grant(scout, writer, collection="barn")
    assert collections(ask(writer.caller, tool)) == ["barn"]
    grant(scout, writer, collection="shed")
    assert collections(ask(writer.caller, tool)) == ["barn", "shed"]
    assert collections(ask(replace(writer.caller, collection="shed"), tool)) == ["shed"]
    in_house = replace(writer.caller, collection="house")
    if tool == "memory_ask_agents":
        assert collections(ask(in_house, tool)) == []
    else:
        with pytest.raises(Forbidden, match="house"):
            ask(in_house)
    with pytest.raises(Forbidden, match="confined"):
        ask(in_house, tool, collection="barn")


def test_neither_grants_nor_shared_spaces_are_chained(owner, scout, writer, monkeypatch):
    third = make_agent(owner, "third")
    grant(scout, writer)
    grant(writer, third)
    widen = hooks.Hook()
    widen.register(lambda caller: replace(caller, shared=(scout.agent.space.ref,)))
    monkeypatch.setattr(hooks, "widen_caller", widen)
    assert len(writer.call("memory_list")["items"]) == 3
    assert collections(ask(third.caller, agent="writer")) == []
    assert collections(ask(third.caller, "memory_ask_agents")) == []


def test_asking_all_ranks_together_and_names_the_paused(owner, scout, writer):
    third = make_agent(owner, "third")
    third.call("memory_add", text="A garden gate.", collection="house")
    grant(scout, writer, collection="barn")
    grant(third, writer)
    hits = ask(writer.caller, "memory_ask_agents").data["hits"]
    assert {(h["agent"], h["collection"]) for h in hits} == {("scout", "barn"), ("third", "house")}
    pause_agent(caller=owner.caller, agent="scout")
    found = ask(writer.caller, "memory_ask_agents")
    assert (found.data["asked"], "'scout' is paused" in found.text) == (["third"], True)


@pytest.mark.parametrize("tool", ["memory_ask_agent", "memory_ask_agents"])
def test_an_account_asks_its_own_agents_only_with_manage(owner, outsider, scout, tool):
    assert len(collections(ask(owner.caller, tool))) == 3
    with pytest.raises(Forbidden, match="manage"):
        ask(key_caller(owner.new_key("agents", "read")), tool)
    with pytest.raises(NotFound):
        ask(outsider.caller, agent=scout.agent.uid)
