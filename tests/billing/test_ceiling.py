"""The free plan's ceiling at every door. None of this needs Stripe's library."""

import json

import pytest
from django.db import connection
from django.urls import reverse

from accounts.models import User
from billing import ceiling
from billing.plans import plan_of, set_plan
from core.errors import InvalidArgument, OverQuota
from marketplace.installing import changes
from marketplace.models import Installation
from memory import sql
from memory.models import Job, Memory
from orgs.models import Share
from tests.fakes.llm_replies import Use
from tests.support.agents import grant, make_agent
from tests.support.bundles import add, bundle_of, counts, import_
from tests.support.chat import Chat, wire
from tests.support.ingest import finish, ingest, send
from tests.support.installing import Shelf, install, review, update
from tests.support.memory import add_all, at_once, listed, recalled, work
from tests.support.orgs import make_org
from tests.support.upkeep import PEANUTS, made, maintain, repeat

CEILING = 4


@pytest.fixture(autouse=True)
def _billing(settings, hashed):
    settings.BILLING, settings.FREE_MEMORIES = True, CEILING


def notes(count, about="Plot"):
    return [f"{about} {number} was weeded." for number in range(count)]


def rows(texts):
    return "\n".join(json.dumps({"text": text}) for text in texts)


def used(person):
    return ceiling.fill_of(person.user).used


def test_an_addition_past_the_ceiling_is_402_and_stores_nothing(client, owner, outsider):
    add_all(owner, notes(2))
    add(make_agent(owner, "scout"), "The gate sticks.")
    with pytest.raises(OverQuota, match="has 3, so 2 more were not stored"):
        add_all(owner, notes(2, "Bed"))
    with pytest.raises(OverQuota):
        owner.call("memory_add_conversation", messages=[{"content": "Hi"}, {"content": "Yes?"}])
    add(owner, "The last one fits.", key="last")
    headers = {"Authorization": f"Bearer {owner.key}"}
    for more in (
        {},
        {"collection": "other"},
        {"key": "last"},
        {"metadata": {"derived_as": "fact"}},
    ):
        body = {"text": "One too many."} | more
        reply = client.post("/api/v1/memory_add", body, "application/json", headers=headers)
        assert (reply.status_code, reply.json()["error"]["code"]) == (402, "over_quota")
    assert reverse("billing") in reply.json()["error"]["message"]
    assert Memory.objects.filter(status="current").count() == Memory.objects.count() == CEILING
    add_all(outsider, notes(CEILING))


def test_after_a_downgrade_nothing_is_lost_and_all_but_adding_works(owner):
    assert set_plan(owner.user, "complimentary") == "complimentary"
    ids = add_all(owner, notes(5))
    add(owner, "The shed is red.", external_id="shed")
    assert (set_plan(owner.user, "free"), plan_of(owner.user), used(owner)) == ("free", "free", 6)

    assert owner.call("memory_add", text=notes(1)[0])["status"] == "duplicate"
    assert owner.call("memory_add", text="It is blue.", external_id="shed")["status"] == "updated"
    owner.call("memory_update", id=ids[0], text="Plot 0 was dug.", collection="moved")
    for text in ("Plot 1 was sown.", "Plot 1 was mown."):
        ids[1] = owner.call("memory_correct", id=ids[1], text=text)["id"]
    assert recalled(owner, "mown")[0] == "Plot 1 was mown."
    assert counts(import_(owner, bundle_of(owner)))[0] == 0
    owner.call("memory_dismiss", id=ids[2])
    assert used(owner) == 6

    owner.call("memory_delete", ids=ids[:2])
    with pytest.raises(OverQuota):
        add(owner, "Still full.")
    owner.call("memory_delete", id=ids[2])
    add(owner, "Room again.")
    with pytest.raises(InvalidArgument):
        set_plan(owner.user, "paid")


def test_a_file_is_taken_whole_or_not_and_may_be_replaced_when_full(owner, settings):
    job = ingest(owner, rows(notes(5)), "plots.jsonl")
    assert (job["status"], job["added"], listed(owner)) == ("failed", 0, [])
    assert "has 0, so 5 more were not stored" in job["error"]
    assert counts(ingest(owner, rows(notes(4)), "plots.jsonl"))[0] == 4
    settings.FREE_MEMORIES = 2
    assert ingest(owner, rows(notes(5, "Bed")), "plots.jsonl")["status"] == "failed"
    assert sorted(listed(owner)) == notes(4)
    assert ingest(owner, rows(notes(4, "Bed")), "plots.jsonl")["status"] == "done"
    assert sorted(listed(owner)) == notes(4, "Bed")


@pytest.mark.parametrize("before", [[], notes(1, "Bed")], ids=["new", "changed"])
def test_an_ingest_whose_room_is_taken_meanwhile_is_undone(owner, monkeypatch, before):
    if before:
        ingest(owner, rows(before), "plots.jsonl")
    monkeypatch.setattr("memory.ingest.batches.BATCH_ROWS", 1)
    monkeypatch.setattr("memory.writing.room.expect", lambda *_: add_all(owner, notes(2, "Row")))
    job = finish(owner, send(owner, rows(notes(3)), "plots.jsonl"))
    assert (job["status"], job["added"]) == ("failed", 0)
    assert sorted(listed(owner)) == before + notes(2, "Row")


def test_an_import_is_refused_before_it_begins_and_cannot_hide_its_size(owner, outsider):
    ids = add_all(outsider, notes(4))
    outsider.call("memory_correct", id=ids[0], text="Plot 0 was dug.")
    bundle, own = bundle_of(outsider), add(owner, "Mine.")
    job = import_(owner, bundle)
    assert (job["status"], listed(owner)) == ("failed", ["Mine."])
    assert "4 more were not stored" in job["error"]
    for each in (edited := json.loads(json.dumps(bundle)))["memories"]:
        each |= {"corrected_at": "2200-01-01T00:00:00Z", "metadata": {"derived_as": "fact"}}
    assert (import_(owner, edited)["status"], listed(owner)) == ("failed", ["Mine."])
    owner.call("memory_delete", id=own)
    assert (counts(import_(owner, bundle))[0], used(owner)) == (5, 4)


def test_installs_count_and_an_update_that_replaces_passes(owner, outsider, monkeypatch):
    set_plan(outsider.user, "complimentary")
    shelf = Shelf(outsider).add(*notes(4)).add("Never spray.", type="procedural").publish()
    own = add(owner, "Mine.")
    with pytest.raises(OverQuota):
        install(owner, shelf.listing)
    assert (Installation.objects.count(), listed(owner)) == (0, ["Mine."])
    owner.call("memory_delete", id=own)
    installation = install(owner, shelf.listing)
    with pytest.raises(OverQuota):
        review(owner, installation)
    shelf.withdraw(notes(1)[0]).add("Prune in winter.").publish()
    update(owner, installation, 2)
    assert "Prune in winter." in listed(owner)

    monkeypatch.setattr(changes, "AT_ONCE_ITEMS", 0)
    shelf.add("Thin in June.").publish()
    update(owner, installation, 3)
    work()
    assert "free plan" in Job.objects.get(status="failed").error
    assert (Installation.objects.get().version, used(owner)) == (2, 4)


def test_an_offer_stays_open_and_chat_is_told(owner, llm):
    scout, clerk = make_agent(owner, "scout"), make_agent(owner, "clerk")
    grant(clerk, scout, "offer")
    offer = scout.call("memory_offer_to_agent", agent="clerk", id=add_all(scout, notes(4))[0])
    with pytest.raises(OverQuota):
        clerk.call("memory_offer_resolve", id=offer["id"], action="accept")
    llm.say(Use("memory_add", {"text": "The gate sticks."}), "There is no room.")
    Chat(clerk).say("Remember that the gate sticks.")
    assert ("memory_add", "over_quota") in wire()
    assert listed(clerk) == []
    set_plan(owner.user, "complimentary")
    clerk.call("memory_offer_resolve", id=offer["id"], action="accept")
    assert listed(clerk) == notes(1)


def test_an_organisation_has_one_ceiling_for_its_spaces(owner):
    set_plan(owner.user, "complimentary")
    acme = make_org(owner, "Acme", {"Sales": None})
    acme.project("Launch", owner)
    boss = acme.join(owner, "Sales", "owner")
    for text, place in zip(notes(4), ["company", "Sales", "Launch", "Sales"], strict=True):
        boss.share(text, place)
    with pytest.raises(OverQuota, match="this organisation has 4"):
        boss.share("One too many.", "Launch")
    assert Share.objects.count() == 4
    shared = Share.objects.order_by("pk").first()
    newer = boss.call("memory_correct", id=shared.original.uid, text="Plot 0 was dug.")
    assert boss.call("memory_share", id=newer["id"], to="company")["status"] == "created"
    set_plan(acme.organisation, "complimentary")
    boss.share("One too many.", "Launch")


def test_what_the_server_derives_is_not_blocked_and_has_its_own_bound(owner, llm, settings):
    add(owner, "The gate sticks.")
    llm.say("Calm crossings reach Skarra.")
    text = "Calm crossings reach Skarra. " * 25
    settings.FREE_MEMORIES = 2
    job = ingest(owner, rows([text]), "ferry.jsonl", summarize=True)
    assert (job["added"], job["warnings"], used(owner)) == (2, [], 2)

    settings.LLM_URL, settings.FREE_MEMORIES = "", 5
    repeat(owner, PEANUTS)
    maintain(owner)
    [fact] = Memory.objects.filter(derived=True, metadata__derived_as="fact")
    owner.call("memory_correct", id=fact.uid, text="Mira is allergic to nuts.")
    assert (len(made(owner, "summary")), used(owner)) == (1, 5)

    settings.FREE_MEMORIES = 20
    repeat(owner, "I live in Bergen.")
    spare = add_all(owner, notes(9))
    Memory.objects.filter(uid__in=spare).update(derived=True)
    settings.FREE_MEMORIES = 8
    assert "Nothing more was derived" in maintain(owner)["warnings"][0]


@pytest.mark.django_db(transaction=True)
def test_parallel_additions_fill_it_exactly(owner, settings):
    settings.FREE_MEMORIES = 13
    scout, clerk = make_agent(owner, "scout"), make_agent(owner, "clerk")
    grant(clerk, scout, "offer")
    offers = [
        scout.call("memory_offer_to_agent", agent="clerk", id=uid)["id"]
        for uid in add_all(scout, notes(2))
    ]

    def fill(who, number):
        def act():
            if who is clerk:
                who.call("memory_offer_resolve", id=offers[number % 2], action="accept")
            for turn in range(20):
                names = ["a", "b", f"own{number}"][:: -1 if number % 2 else 1]
                items = [{"text": f"Row {number}.{turn}", "collection": name} for name in names]
                who.call("memory_add_many", items=items[: 2 if turn == 0 and number < 3 else 1])

        return act

    crowd = [owner, owner, scout, scout, clerk, clerk, owner, scout]
    outcomes = at_once(*(fill(who, number) for number, who in enumerate(crowd)))
    assert {type(each) for each in outcomes} == {OverQuota}
    assert Memory.objects.count() == 13


def test_the_dashboard_gives_notice_near_the_ceiling(client, owner, settings):
    settings.FREE_MEMORIES = 10
    client.force_login(owner.user)
    add_all(owner, notes(8))
    assert "free memories" not in client.get("/app/").text
    make_org(owner).owner.share("The ninth.", "company")
    assert "9 of 10 free memories are used." in client.get("/app/").text
    add(owner, "The tenth.")
    refused = client.post("/app/", {"text": "Not lost.", "type": "semantic"}).text
    assert all(said in refused for said in ("Not lost.", "1 more was not stored", "plan is full"))


def test_the_operator_changes_plans_in_the_admin(client, owner):
    client.force_login(User.objects.create_superuser("root@example.com"))
    for holder in (owner.user, make_org(owner).organisation):
        url = reverse(f"admin:{holder._meta.app_label}_{holder._meta.model_name}_changelist")
        chosen = {"action": "change_plan", "_selected_action": holder.pk}
        assert f"{holder}: free" in client.post(url, chosen).text
        for name in ("complimentary", "free"):
            client.post(url, chosen | {"plan": name})
            assert plan_of(holder) == name


def test_without_stripe_there_is_no_ceiling_no_page_and_no_query(
    client, owner, settings, monkeypatch
):
    settings.BILLING = False
    client.force_login(owner.user)
    acme, statements, fetch = make_org(owner), [], sql.fetch
    monkeypatch.setattr(sql, "fetch", lambda s, *a, **k: statements.append(s) or fetch(s, *a, **k))
    with connection.execute_wrapper(lambda run, s, *rest: statements.append(s) or run(s, *rest)):
        add_all(owner, notes(CEILING + 1))
        for name, args in (("dashboard", []), ("account", []), ("org", [acme.uid])):
            assert "billing" not in client.get(reverse(name, args=args)).text.lower()
    assert statements
    assert [each for each in statements if "billing_" in each] == []
    assert client.get(reverse("billing")).status_code == 404
    assert client.post(reverse("org_billing_checkout", args=[acme.uid])).status_code == 404
    assert client.post(reverse("stripe_webhook")).status_code == 404
