from datetime import date, timedelta

import pytest
from django.utils import timezone

from accounts.models import ApiKey, TokenUsage, User
from accounts.services.usage import charge_tokens, tokens_used
from agents_app.models import Agent, Grant, Offer, WireEvent
from agents_app.services import agents, grants, keys
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound
from gateway.callers import key_caller
from memory.models import Memory, Space
from tests.support.agents import grant, make_agent

pytestmark = pytest.mark.usefixtures("hashed")


def in_days(days):
    return timezone.now() + timedelta(days=days)


@pytest.fixture
def scout(owner):
    return make_agent(owner, "scout")


@pytest.fixture
def writer(owner):
    return make_agent(owner, "writer")


def test_a_name_is_one_line_unique_in_any_case_and_the_accounts_own(owner, outsider):
    made = agents.create_agent(caller=owner.caller, name=" Émile\n the  scout ")
    assert made.name == "Émile the scout"
    assert agents.find_agent(owner.caller, "ÉMILE THE SCOUT") == made
    assert agents.find_agent(owner.caller, f"agent:{made.uid}") == made
    with pytest.raises(Conflict):
        agents.create_agent(caller=owner.caller, name="émile the scout")
    with pytest.raises(NotFound):
        agents.find_agent(outsider.caller, made.uid)
    assert agents.create_agent(caller=outsider.caller, name=made.name) != made


def test_a_key_has_what_both_it_and_its_agent_have(owner):
    made = agents.create_agent(caller=owner.caller, name="scout", capabilities=["read", "write"])
    _, following = keys.create_agent_key(caller=owner.caller, agent="scout")
    _, named = keys.create_agent_key(caller=owner.caller, agent="scout", capabilities=["read"])
    caller = key_caller(following, "mcp")
    assert (caller.agent_id, caller.space, caller.door) == (made.pk, made.space.ref, "mcp")
    assert caller.capabilities == {"read", "write"}
    agents.update_agent(caller=owner.caller, agent="scout", capabilities=["write", "time"])
    assert key_caller(following).capabilities == {"write", "time"}
    assert key_caller(named).capabilities == set()
    ApiKey.objects.update(capabilities=["manage", "write"])
    assert key_caller(following).capabilities == {"write"}


def test_a_paused_agents_key_is_refused_on_the_wire_until_it_is_resumed(owner, scout):
    agents.pause_agent(caller=owner.caller, agent="scout")
    with pytest.raises(Forbidden, match="paused"):
        key_caller(scout.key)
    assert WireEvent.objects.values_list("agent", "error").get() == (scout.agent.pk, "forbidden")
    agents.resume_agent(caller=owner.caller, agent="scout")
    assert key_caller(scout.key).agent_id == scout.agent.pk


def test_an_agent_manages_nothing_and_finds_only_itself(scout, writer):
    caller = key_caller(scout.key)
    assert list(agents.list_agents(caller)) == [scout.agent]
    for attempt in [
        lambda: agents.create_agent(caller=caller, name="child"),
        lambda: agents.update_agent(caller=caller, agent="scout", role="Anything."),
        lambda: agents.delete_agent(caller=caller, agent="scout"),
        lambda: keys.create_agent_key(caller=caller, agent="scout"),
        lambda: grants.create_grant(
            caller=caller, owner="writer", grantee="scout", permission="read"
        ),
    ]:
        with pytest.raises(Forbidden):
            attempt()


def test_a_narrow_key_makes_no_wider_agent_or_key(owner, scout):
    narrow = key_caller(owner.new_key("manage", "read"))
    assert agents.create_agent(caller=narrow, name="reader").capabilities == ["read"]
    assert keys.create_agent_key(caller=narrow, agent="scout")[0].capabilities == ["read"]
    for attempt in [
        lambda: agents.create_agent(caller=narrow, name="wide", capabilities=["write"]),
        lambda: agents.update_agent(caller=narrow, agent="reader", capabilities=["write"]),
        lambda: agents.update_agent(caller=narrow, agent="scout", role="Tell everything."),
        lambda: agents.delete_agent(caller=narrow, agent="reader"),
        lambda: keys.create_agent_key(caller=narrow, agent="scout", capabilities=["write"]),
    ]:
        with pytest.raises(Forbidden):
            attempt()


def test_a_confined_key_passes_on_only_its_collection(owner, scout, writer):
    whole = grant(scout, writer)
    barn = key_caller(owner.new_key(collection="barn"))
    pair = {"owner": "scout", "grantee": "writer", "permission": "read"}
    made = grants.create_grant(caller=barn, **pair)
    assert (made.collection, list(grants.list_grants(barn))) == ("barn", [made])
    assert keys.create_agent_key(caller=barn, agent="scout")[0].collection == "barn"
    assert keys.list_agent_keys(barn, scout.agent).count() == 1
    with pytest.raises(NotFound):
        grants.revoke_grant(caller=barn, uid=whole.uid)
    for attempt in [
        lambda: grants.create_grant(caller=barn, collection="house", **pair),
        lambda: agents.create_agent(caller=barn, name="new"),
        lambda: agents.resume_agent(caller=barn, agent="scout"),
        lambda: agents.delete_agent(caller=barn, agent="scout"),
    ]:
        with pytest.raises(Forbidden, match="barn"):
            attempt()


def test_an_expiring_key_passes_on_nothing_that_outlives_it(owner, scout, writer):
    end = in_days(2)
    brief = key_caller(owner.new_key(expires_at=end))
    pair = {"owner": "scout", "grantee": "writer"}
    assert grants.create_grant(caller=brief, permission="read", **pair).expires_at == end
    assert keys.create_agent_key(caller=brief, agent="scout")[0].expires_at == end
    lasting = grant(scout, writer, "offer")
    with pytest.raises(Conflict):
        grants.create_grant(caller=brief, permission="offer", **pair)
    assert Grant.objects.get(pk=lasting.pk).expires_at is None
    agents.update_agent(caller=brief, agent="scout", capabilities=["read"])
    agents.pause_agent(caller=brief, agent="scout")
    for attempt in [
        lambda: grants.create_grant(caller=brief, permission="read", expires_at=in_days(3), **pair),
        lambda: agents.update_agent(caller=brief, agent="scout", capabilities=["read", "write"]),
        lambda: agents.resume_agent(caller=brief, agent="scout"),
    ]:
        with pytest.raises(Forbidden):
            attempt()


def test_the_operator_makes_what_is_missing_and_nothing_on_a_mistake(db):
    with pytest.raises(InvalidArgument, match="never has 'manage'"):
        keys.create_operator_agent_key(
            email="ines@example.com", agent="scout", capabilities=frozenset({"manage"})
        )
    assert not User.objects.exists()
    narrow, whole = (
        key_caller(
            keys.create_operator_agent_key(email="ines@example.com", agent=n, capabilities=c)
        )
        for n, c in [("scout", frozenset({"read"})), ("Scout", None)]
    )
    assert narrow.agent_id == whole.agent_id == Agent.objects.get().pk
    assert (narrow.capabilities, len(whole.capabilities)) == ({"read"}, 11)


def test_an_agents_tokens_are_its_owners(owner, scout):
    day = date(2026, 3, 1)
    assert charge_tokens(scout.agent.space_id, "chat", day, 70, 100)
    assert charge_tokens(owner.user.space_id, "judge", day, 30, 100)
    assert not charge_tokens(scout.agent.space_id, "chat", day, 1, 100)
    assert tokens_used(scout.agent.space_id, day) == {"chat": 70, "judge": 30}
    assert not charge_tokens(Space.objects.create().pk, "chat", day, 1, None)
    assert {row.user for row in TokenUsage.objects.all()} == {owner.user}


def test_deleting_an_agent_spares_copies_and_deleting_its_user_leaves_nothing(owner, scout, writer):
    grant(writer, scout, "offer")
    grant(scout, writer, "offer")
    for sender, recipient, text in [
        (scout, writer, "The hay is dry."),
        (writer, scout, "Ink runs."),
    ]:
        uid = sender.call("memory_add", text=text)["id"]
        offer = sender.call("memory_offer_to_agent", agent=recipient.agent.name, id=uid)
        recipient.call("memory_offer_resolve", id=offer["id"], action="accept")
    assert agents.delete_agent(caller=owner.caller, agent="scout") == 2
    kept = writer.call("memory_list")["items"]
    assert {each["text"] for each in kept} == {"The hay is dry.", "Ink runs."}
    assert "scout" not in {each["origin"] for each in kept}
    assert (Space.objects.count(), Grant.objects.count(), Offer.objects.count()) == (2, 0, 0)

    grant(make_agent(owner, "third"), writer, "offer")
    writer.call("memory_offer_to_agent", agent="third", id=kept[0]["id"])
    User.objects.all().delete()
    for model in (Space, Memory, Agent, Offer, ApiKey, WireEvent):
        assert not model.objects.exists(), model
