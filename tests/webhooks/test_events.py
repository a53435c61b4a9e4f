"""Which events a write makes, and who hears of them."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from accounts.privacy.exporting import start_export
from core import limits
from tests.support.agents import grant, make_agent
from tests.support.ingest import ingest
from tests.support.memory import work
from tests.support.webhooks import subscribe
from webhooks.delivering import deliver_due
from webhooks.models import Delivery, Webhook
from webhooks.signing import secret_of

pytestmark = pytest.mark.usefixtures("hashed")


@pytest.fixture
def hear(owner, receiver):
    """The type and data of each event since it was last called, with its signature checked."""
    secret = secret_of(subscribe(owner, receiver))

    def heard():
        deliver_due()
        assert not any(b"ferry" in body for body, _ in receiver.requests)
        return [(each["type"], each["data"]) for each in receiver.verified(secret)]

    return heard


def ids(events):
    return sorted((name, sorted(data["ids"])) for name, data in events)


def test_the_life_of_a_memory(owner, outsider, hear):
    first = owner.call("memory_add", text="The ferry is blue.", collection="boats")["id"]
    where = {"space": owner.user.space.uid, "agent": None, "collection": "boats"}
    assert hear() == [("memory.created", where | {"ids": [first]})]

    owner.call("memory_add", text="The ferry is blue.", collection="boats")
    owner.call("memory_recall", query="ferry")
    outsider.call("memory_add", text="The ferry is late.")
    assert hear() == []

    owner.call("memory_update", id=first, text="The ferry is green.")
    assert ids(hear()) == [("memory.updated", [first])]
    second = owner.call("memory_correct", id=first, text="The ferry is red.")["id"]
    assert ids(hear()) == [("memory.created", [second]), ("memory.superseded", [first])]
    owner.call("memory_delete", collection="boats")
    ((name, data),) = hear()
    assert (name, data["collection"], set(data["ids"])) == (
        "memory.deleted",
        "boats",
        {first, second},
    )


def test_a_batch_shares_events_and_an_undone_write_makes_none(owner, hear, monkeypatch):
    monkeypatch.setattr(limits, "EVENT_IDS", 2)
    items = [{"text": f"The ferry left at {hour}.", "type": "episodic"} for hour in range(5)]
    with transaction.atomic():
        owner.call("memory_add_many", items=items)
        transaction.set_rollback(True)
    assert hear() == []
    made = [each["id"] for each in owner.call("memory_add_many", items=items)["results"]]
    assert [data["ids"] for _, data in hear()] == [made[:2], made[2:4], made[4:]]


def test_a_conflict_is_raised_and_settled(owner, hear):
    earlier = owner.call("memory_add", text="The ferry leaves at 07:10.", author="Mira")["id"]
    later = owner.call("memory_add", text="The ferry leaves at 07:40.", author="Tom")["id"]
    raised = dict(hear())["conflict.raised"]
    assert (raised["earlier"], raised["later"]) == (earlier, later)
    owner.call("memory_resolve", id=raised["id"], keep="later")
    after = dict(hear())
    assert after["conflict.settled"] == raised | {"kept": "later", "by": "caller"}
    assert after["memory.superseded"]["ids"] == [earlier]


def test_jobs_tell_how_they_ended(owner, hear):
    done = ingest(owner, "The ferry is blue.", "ferry.txt")
    events = dict(hear())
    assert (events["job.finished"]["id"], events["job.finished"]["added"]) == (done["job_id"], 1)
    assert events["memory.created"]["ids"] == [owner.call("memory_list")["items"][0]["id"]]
    again = ingest(owner, "The ferry is blue.", "ferry.txt")
    assert [(name, data["id"]) for name, data in hear()] == [("job.finished", again["job_id"])]
    failed = ingest(owner, b"%PDF-1.7 broken", "ferry.pdf")
    assert [(name, data["id"]) for name, data in hear()] == [("job.failed", failed["job_id"])]


def test_the_export_that_no_key_sees_is_not_told_of(owner, hear):
    job = start_export(user=owner.user)
    work()
    job.refresh_from_db()
    assert (job.status, hear()) == ("done", [])


def test_an_offer_is_told_of_in_its_recipients_space(owner, hear):
    scout, planner = make_agent(owner, "scout"), make_agent(owner, "planner")
    grant(planner, scout, "offer")
    uid = scout.call("memory_add", text="The ferry is blue.")["id"]
    assert [data["agent"] for _, data in hear()] == [scout.agent.uid]
    for _ in range(2):
        offer = scout.call("memory_offer_to_agent", agent="planner", id=uid, note="A ferry.")
    ((name, made),) = hear()
    assert (name, made["id"], made["status"]) == ("offer.made", offer["id"], "open")
    assert (made["agent"], made["sender"]) == (planner.agent.uid, scout.agent.uid)
    planner.call("memory_offer_resolve", id=offer["id"], action="accept")
    assert dict(hear())["offer.resolved"] == made | {"status": "accepted"}


def test_a_webhook_hears_only_what_it_asked_for(owner, receiver):
    boats = subscribe(owner, receiver, collection="boats")
    deletions = subscribe(owner, receiver, events=["memory.deleted"])
    expired, paused = subscribe(owner, receiver), subscribe(owner, receiver)
    Webhook.objects.filter(pk=expired.pk).update(expires_at=timezone.now() - timedelta(seconds=1))
    Webhook.objects.filter(pk=paused.pk).update(stopped="paused")
    owner.call("memory_add", text="The ferry is blue.", collection="boats")
    owner.call("memory_delete", id=owner.call("memory_add", text="The hay is dry.")["id"])
    assert list(Delivery.objects.order_by("pk").values_list("webhook", "type")) == [
        (boats.pk, "memory.created"),
        (deletions.pk, "memory.deleted"),
    ]
