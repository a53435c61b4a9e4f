import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.models import User
from agents_app.models import Agent, Grant, Offer
from core.errors import Forbidden, Unauthenticated
from gateway.callers import key_caller
from memory.models import Memory
from tests.pages.markup import untouched_form, words
from tests.support.agents import grant, make_agent

pytestmark = pytest.mark.usefixtures("hashed")


def at(route, *arguments):
    return reverse(route, args=arguments)


def offering(owner, name="scout", to=None):
    scout, writer = make_agent(owner, name), to or make_agent(owner, "writer")
    grant(writer, scout, "offer")
    uid = scout.call("memory_add", text="The <b>hay</b> is dry.")["id"]
    return scout, writer, scout.call("memory_offer_to_agent", agent="writer", id=uid, note="<i>Hi")


def test_an_agent_is_made_edited_given_a_key_and_paused(web):
    assert "No agents yet" in words(web.get(at("agents")))
    form = {
        "name": "<scout>",
        "role": "Look.\r\nTell.",
        "capabilities": ["read"],
        "mcp_servers": "calendar\r\n\r\ngit = https://example.com/mcp?a=b",
    }
    shown = web.post(at("agent_new"), form, follow=True)
    assert "<scout>" not in shown.text
    assert "https://example.com/mcp?a=b" in words(shown)
    assert "already an agent" in words(web.post(at("agent_new"), form))
    before = Agent.objects.values().get()
    uid = before["uid"]
    web.post(
        at("agent_edit", uid),
        untouched_form(web.get(at("agent_edit", uid))) | {"capabilities": ["read"]},
    )
    assert Agent.objects.values().get() == before

    made = web.post(at("agent_key_new", uid), {"name": "Laptop", "capabilities": ["read"]})
    secret = re.search(r"fr_[\w-]{20,}", made.text)[0]
    web.post(at("agent_edit", uid), form | {"capabilities": ["read", "write"]})
    assert key_caller(secret).capabilities == {"read", "write"}
    assert "Agent: <scout>" in words(web.get(at("keys")))
    assert web.get(at("agent_pause", uid)).status_code == 405
    assert "Resume" in words(web.post(at("agent_pause", uid), follow=True))
    with pytest.raises(Forbidden):
        key_caller(secret)
    web.post(at("agent_pause", uid), {"resume": ""})
    revoke = at("agent_key_revoke", uid, Agent.objects.get().space.keys.get().uid)
    assert "Laptop" in words(web.get(revoke))
    key_caller(secret)
    web.post(revoke)
    with pytest.raises(Unauthenticated):
        key_caller(secret)


def test_a_grant_is_made_and_revoked_naming_its_offers(web, owner):
    scout, writer, _ = offering(owner)
    form = {"grantee": writer.agent.uid, "owner": scout.agent.uid, "permission": "read", "days": 7}
    new = at("agent_grant_new", scout.agent.uid)
    assert "joins two agents" in words(web.post(new, form | {"owner": writer.agent.uid}))
    shown = words(web.post(new, form, follow=True))
    assert "writer may ask it Every collection Until" in shown
    assert "May offer to writer" in shown
    revoke = at("agent_grant_revoke", scout.agent.uid, Grant.objects.get(permission="offer").uid)
    assert "with it 1 open offer." in words(web.get(revoke))
    web.post(revoke)
    assert "No offers are waiting" in words(web.get(at("offers")))


def test_the_owner_reads_an_offer_and_accepts_for_the_agent(web, owner):
    _, writer, offer = offering(owner)
    shown = web.get(at("offers"))
    assert "The <b>hay</b> is dry." in words(shown)
    assert "<b>hay" not in shown.text
    assert "<i>Hi" not in shown.text
    answer = at("offer_answer", offer["id"])
    assert "has its own copy" in words(web.post(answer, {"action": "accept"}, follow=True))
    assert "already accepted" in words(web.post(answer, {"action": "decline"}, follow=True))
    assert [each["origin"] for each in writer.call("memory_list")["items"]] == ["scout"]


def test_deleting_names_what_it_destroys(web, owner):
    address = at("agent_delete", offering(owner)[0].agent.uid)
    assert re.search("1 memory with .* 1 key, and 1 grant with", words(web.get(address)))
    assert "Deleted “scout” and 1 memory." in words(web.post(address, follow=True))
    assert Agent.objects.get().name == "writer"


def test_an_outsider_finds_nothing(outsiders_web, owner):
    scout, _, offer = offering(owner)
    routes = ("agent", "agent_edit", "agent_pause", "agent_delete", "agent_key_new")
    addresses = [at(route, scout.agent.uid) for route in (*routes, "agent_grant_new")]
    for address in [*addresses, at("offer_answer", offer["id"])]:
        assert outsiders_web.post(address, {"action": "accept"}).status_code == 404, address
    assert (
        "scout" not in outsiders_web.get(at("agents")).text + outsiders_web.get(at("offers")).text
    )


def test_more_agents_cost_no_more_queries(web, owner):
    _, writer, _ = offering(owner)

    def cost():
        with CaptureQueriesContext(connection) as queries:
            for address in (at("agents"), at("offers"), at("keys"), at("agent", writer.agent.uid)):
                assert web.get(address).status_code == 200
        return len(queries)

    few = cost()
    for name in ("b", "c"):
        offering(owner, name, writer)
    assert cost() == few


def test_the_admin_pauses_revokes_and_erases(client, owner):
    scout, writer, _ = offering(owner)
    client.force_login(User.objects.create_superuser("root@example.com"))
    for model in (Agent, Grant, Offer):
        name = f"admin:agents_app_{model._meta.model_name}"
        assert client.get(at(f"{name}_changelist"), {"q": "scout"}).status_code == 200
        assert client.get(at(f"{name}_change", model.objects.first().pk)).status_code == 200
    chosen = {"action": "pause", "_selected_action": [scout.agent.pk]}
    client.post(at("admin:agents_app_agent_changelist"), chosen)
    assert Agent.objects.get(name="scout").status == "paused"
    client.post(at("admin:agents_app_grant_delete", Grant.objects.get().pk), {"post": "yes"})
    assert not Offer.objects.exists()
    client.post(at("admin:agents_app_agent_delete", scout.agent.pk), {"post": "yes"})
    assert (Agent.objects.get(), Memory.objects.count()) == (writer.agent, 0)
