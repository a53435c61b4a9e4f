from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from agents_app.models import WireEvent
from agents_app.services.agents import delete_agent
from agents_app.wire import recording
from agents_app.wire.recording import name_targets, recent_refusals, record
from core.errors import NotFound
from core.tasks import housekeeping
from tests.support.agents import grant, make_agent
from tests.support.wire import on_the_wire

SECRET = "the kiln code is marmalade"


def test_each_call_of_an_agent_is_one_row_that_holds_nothing_said(scout, send):
    send(scout, "/api/v1/memory_add", {"text": SECRET}, idempotency_key="one")
    send(scout, "/api/tool/memory_recall", {"query": SECRET})
    send(scout, "/api/v1/memory_get", {"id": SECRET})
    send(scout, f"/api/v1/{SECRET}", {})
    assert on_the_wire() == [
        ("scout", "memory_add", [], ""),
        ("scout", "memory_recall", [], ""),
        ("scout", "memory_get", [], "not_found"),
        ("scout", "unknown tool", [], "not_found"),
    ]
    rows = list(WireEvent.objects.values())
    assert "marmalade" not in str(rows)
    assert all(row["door"] == "rest" and row["ms"] >= 0 and not row["reported"] for row in rows)


def test_refusals_are_kept_wherever_they_arise(owner, hashed, send):
    reader = make_agent(owner, "reader", capabilities=["read"])
    writer = make_agent(owner, "writer")
    send(reader, "/api/v1/memory_add", {"text": "x"})
    send(reader, "/api/v1/memory_recall", {"querry": "x"})
    send(reader, "/api/v1/memory_recall", b"{not json")
    send(reader, "/api/v1/memory_guess", {})
    # Refused inside the transaction that makes a write safe to repeat, which is rolled back.
    send(writer, "/api/v1/memory_correct", {"id": "gone", "text": "x"}, idempotency_key="one")
    assert [(action, error) for _, action, _, error in on_the_wire()] == [
        ("memory_add", "forbidden"),
        ("memory_recall", "invalid_argument"),
        ("memory_recall", "invalid_argument"),
        ("memory_guess", "not_found"),
        ("memory_correct", "not_found"),
    ]
    assert [each.action for each in recent_refusals(owner.user.pk)] == ["memory_add"]


def test_asks_name_their_targets_whoever_asks(owner, scout, planner):
    with pytest.raises(NotFound):
        planner.call("memory_ask_agent", agent="scout", query="x")
    grant(scout, planner)
    planner.call("memory_ask_agent", agent="scout", query="x")
    owner.call("memory_ask_agents", query="x")
    assert on_the_wire() == [
        ("Planner", "memory_ask_agent", ["scout"], "not_found"),
        ("Planner", "memory_ask_agent", ["scout"], ""),
        ("account", "memory_ask_agents", ["Planner", "scout"], ""),
    ]
    assert recent_refusals(owner.user.pk).get().agent == planner.agent


def test_an_accounts_plain_calls_are_left_off(owner, scout):
    name_targets(scout.agent)  # Outside a call, so it must not cling to the next one.
    owner.call("memory_stats")
    assert on_the_wire() == []


def test_a_call_succeeds_when_its_row_cannot_be_written(scout, monkeypatch, caplog):
    monkeypatch.setattr(recording, "_INSERT", "SELECT 1 / 0")
    uid = scout.call("memory_add", text=SECRET)["id"]
    assert scout.call("memory_get", id=uid)["text"] == SECRET
    assert "could not be put on the wire" in caplog.text


@pytest.mark.django_db(transaction=True)
def test_only_the_wires_own_row_skips_waiting_for_the_disk(scout):
    def setting():
        with connection.cursor() as cursor:
            return cursor.execute("SHOW synchronous_commit").fetchone()

    before = setting()
    record(scout.caller, action="chat")
    with transaction.atomic():
        record(scout.caller, action="chat")
        assert setting() == before
    assert setting() == before
    assert len(on_the_wire()) == 2


@pytest.mark.parametrize("fields", [{"door": "otlp"}, {"door": "mcp", "reported": True}])
def test_the_database_keeps_reported_and_observed_apart(owner, fields):
    with pytest.raises(IntegrityError):
        WireEvent.objects.create(user=owner.user, action="x", **fields)


def test_housekeeping_drops_the_old_and_each_origins_surplus(owner, outsider, settings):
    settings.WIRE_DAYS, settings.WIRE_EVENTS = 2, 2

    def add(person, action, **fields):
        WireEvent.objects.create(user=person.user, action=action, **{"door": "rest"} | fields)

    add(outsider, "old", at=timezone.now() - timedelta(days=3))
    add(outsider, "theirs")
    add(owner, "seen")
    for number in "123":
        add(owner, f"told {number}", reported=True, door="trace", span_id=number)
    housekeeping()
    assert [row[1] for row in on_the_wire()] == ["theirs", "seen", "told 2", "told 3"]


def test_a_deleted_agent_or_account_leaves_nothing(owner, scout, planner):
    grant(scout, planner)
    gone = scout.caller
    scout.call("memory_stats")
    planner.call("memory_ask_agent", agent="scout", query="x")
    delete_agent(caller=owner.caller, agent="scout")
    record(gone, action="chat")  # A call that was under way.
    assert on_the_wire() == [("Planner", "memory_ask_agent", [], "")]
    owner.user.delete()
    assert on_the_wire() == []
