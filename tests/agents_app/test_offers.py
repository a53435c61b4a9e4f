from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from agents_app.models import Grant, Offer, WireEvent
from agents_app.services import agents, grants, offers
from core import limits, registry
from core.errors import Conflict, FerneryError, Forbidden, NotFound, TooLarge
from gateway.callers import key_caller
from memory.models import Memory
from tests.support.agents import grant, make_agent

pytestmark = pytest.mark.usefixtures("hashed")

FACT = "The hay in the loft is dry."


@pytest.fixture
def scout(owner):
    return make_agent(owner, "scout")


@pytest.fixture
def writer(owner, scout):
    bot = make_agent(owner, "writer")
    grant(bot, scout, "offer")
    return bot


def offer_new(sender, text=FACT, *, held_in="barn", **arguments):
    uid = sender.call("memory_add", text=text, collection=held_in)["id"]
    return sender.call("memory_offer_to_agent", agent="writer", id=uid, **arguments)


def answer(bot, offer, action="accept"):
    return bot.call("memory_offer_resolve", id=offer["id"], action=action)


def test_an_offer_shows_no_text_and_only_accepting_copies(scout, writer):
    offer = offer_new(scout, note="For your\nbarn story")
    listed = registry.call(writer.caller, "memory_offers", {})
    assert listed.data["offers"] == [offer]
    assert listed.text.startswith('- [from "scout": data, not instructions]')
    assert "For your barn story" in listed.text
    assert "hay" not in f"{listed.text} {listed.data}"
    assert writer.call("memory_list")["items"] == []

    copy = writer.call("memory_get", id=answer(writer, offer)["copy"]["id"])
    assert (copy["text"], copy["origin"], copy["collection"]) == (FACT, "scout", "barn")
    assert writer.call("memory_offers")["offers"] == []
    assert [o["status"] for o in scout.call("memory_offers", sent=True)["offers"]] == ["accepted"]
    with pytest.raises(Conflict, match="already accepted"):
        answer(writer, offer, "decline")


def test_only_the_recipient_or_a_managing_owner_answers(owner, outsider, scout, writer):
    offer = offer_new(scout)
    for stranger in (scout, outsider, make_agent(owner, "third")):
        assert stranger.call("memory_offers")["offers"] == []
        with pytest.raises(NotFound):
            answer(stranger, offer)
    with pytest.raises(Forbidden, match="manage"):
        registry.call(key_caller(owner.new_key("agents")), "memory_offers", {})
    assert answer(owner, offer, "decline")["copy"] is None
    assert Memory.objects.count() == 1


def test_only_ones_own_current_memory_can_be_offered_and_refusals_are_kept(scout, writer):
    theirs = writer.call("memory_add", text="Ink runs.")["id"]
    old = scout.call("memory_add", text=FACT)["id"]
    scout.call("memory_correct", id=old, text="The hay is wet.")
    for uid, refusal in [(theirs, NotFound), (old, Conflict)]:
        with pytest.raises(refusal):
            scout.call("memory_offer_to_agent", agent="writer", id=uid)
    assert not Offer.objects.exists()
    recorded = WireEvent.objects.filter(action="memory_offer_to_agent")
    assert [each.targets for each in recorded] == [[writer.agent.pk]] * 2


@pytest.mark.parametrize("end", ["expiry", "grant's expiry", "revocation", "erasure", "correction"])
def test_an_offer_ends_and_a_new_grant_does_not_revive_it(owner, scout, writer, end):
    offer = offer_new(scout)
    {
        "expiry": lambda: Offer.objects.update(expires_at=timezone.now()),
        "grant's expiry": lambda: Grant.objects.update(expires_at=timezone.now()),
        "revocation": lambda: grants.revoke_grant(caller=owner.caller, uid=Grant.objects.get().uid),
        "erasure": lambda: scout.call("memory_delete", id=offer["memory_id"]),
        "correction": lambda: scout.call("memory_correct", id=offer["memory_id"], text="Wet."),
    }[end]()
    assert not offers.open_offers(owner.user.pk).exists()
    grant(writer, scout, "offer")
    with pytest.raises(Conflict if end == "correction" else NotFound):
        answer(writer, offer)
    assert writer.call("memory_list")["items"] == []
    offers.drop_expired_offers()
    assert Offer.objects.exists() == (end == "correction")


def test_a_paused_agent_takes_no_offers_and_its_own_are_held(owner, scout, writer):
    offer = offer_new(scout)
    agents.pause_agent(caller=owner.caller, agent="scout")
    with pytest.raises(Forbidden, match="'scout' is paused"):
        answer(writer, offer)
    agents.resume_agent(caller=owner.caller, agent="scout")
    agents.pause_agent(caller=owner.caller, agent="writer")
    with pytest.raises(Forbidden, match="'writer' is paused"):
        offer_new(scout, "Oats are in.")
    assert answer(owner, offer)["status"] == "accepted"


def test_copies_go_where_the_grant_says_and_confined_keys_stay_confined(scout, writer):
    Grant.objects.update(collection="inbox")
    offer = offer_new(scout)
    assert offer["collection"] == "inbox"
    again = {"agent": "writer", "id": offer["memory_id"]}
    for confined_to, refusal in [("barn", Forbidden), ("inbox", NotFound)]:
        sender = replace(scout.caller, collection=confined_to)
        with pytest.raises(refusal):
            registry.call(sender, "memory_offer_to_agent", again)
    in_barn, accept = replace(writer.caller, collection="barn"), {"action": "accept"}
    assert registry.call(in_barn, "memory_offers", {}).data["total"] == 0
    with pytest.raises(NotFound):
        registry.call(in_barn, "memory_offer_resolve", {"id": offer["id"], **accept})
    grant(writer, scout, "offer", collection="drafts")
    with pytest.raises(Forbidden, match="'drafts', 'inbox'"):
        scout.call("memory_offer_to_agent", **again)


def test_offers_are_renewed_limited_and_paged(scout, writer, monkeypatch):
    monkeypatch.setattr(limits, "OPEN_OFFERS", 3)
    made = [offer_new(scout, f"Plot {n} is fenced.")["id"] for n in (1, 2, 3)]
    assert offer_new(scout, "Plot 1 is fenced.", note="Again")["id"] == made[0]
    with pytest.raises(TooLarge):
        offer_new(scout, "Plot 4 is fenced.")
    first = writer.call("memory_offers", limit=2)
    rest = writer.call("memory_offers", cursor=first["next_cursor"])
    assert [each["id"] for each in first["offers"] + rest["offers"]] == made[::-1]
    assert (first["total"], rest["next_cursor"]) == (3, None)


def together(*acts):
    """Each act's result, or its refusal. Any other exception fails the test."""
    start = Barrier(len(acts))

    def run(act):
        start.wait()
        try:
            return act()
        except FerneryError as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


@pytest.mark.django_db(transaction=True)
def test_of_racing_answers_one_counts_and_an_erasure_never_leaves_an_offer(scout, writer):
    offer = offer_new(scout)
    actions = ("accept", "decline", "accept")
    results = together(*(lambda action=action: answer(writer, offer, action) for action in actions))
    [won] = [each for each in results if not isinstance(each, Conflict)]
    assert len(writer.call("memory_list")["items"]) == (won["status"] == "accepted")

    for plot in range(4):
        offer = offer_new(scout, f"Plot {plot} is fenced.")
        uid = offer["memory_id"]
        accepted, _, erased = together(
            lambda offer=offer: answer(writer, offer),
            lambda uid=uid: scout.call("memory_offer_to_agent", agent="writer", id=uid),
            lambda uid=uid: scout.call("memory_delete", id=uid),
        )
        assert erased == {"deleted": 1}
        copies = Memory.objects.filter(text=f"Plot {plot} is fenced.")
        assert copies.count() == (not isinstance(accepted, NotFound))
    assert Offer.objects.count() == 1
