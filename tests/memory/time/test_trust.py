"""Evidence, dismissal and retention."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from core import hooks, registry
from core.errors import InvalidArgument
from memory import retention
from tests.support.memory import add_all, listed, recalled, tables_holding

pytestmark = pytest.mark.usefixtures("hashed")


@pytest.fixture
def days_later(monkeypatch):
    """Runs beat's housekeeping as if that many days had passed."""

    def run(days):
        later = timezone.now() + timedelta(days)
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: later)
            for chore in hooks.housekeeping:
                chore()

    return run


def test_inferred_weighs_less_and_shows(owner):
    owner.call("memory_add", text="Pip eats carrots", collection="a")
    owner.call("memory_add", text="Pip eats carrots", collection="b", evidence="inferred")

    reply = registry.call(owner.caller, "memory_recall", {"query": "carrots"})

    direct, inferred = reply.data["hits"]
    assert inferred["relevance"] == pytest.approx(0.85 * direct["relevance"], abs=0.001)
    assert ["~inferred" in line for line in reply.text.splitlines()] == [False, True]


def test_a_repeat_promotes_and_never_demotes(owner):
    def repeat(evidence):
        uid = owner.call("memory_add", text="Pip eats carrots", evidence=evidence)["id"]
        memory = owner.call("memory_get", id=uid)
        return memory["evidence"], memory["evidence_count"]

    assert [repeat(each) for each in ("inferred", "inferred", "direct", "inferred")] == [
        ("inferred", 1),
        ("inferred", 2),
        ("direct", 3),
        ("direct", 4),
    ]


def test_a_dismissed_memory_is_in_no_result_until_restored(owner):
    old, new = add_all(owner, ["Ines works at Quillon.", "Ines works at Eastgate Labs."])
    before = timezone.now().isoformat()
    reads = [
        ("memory_recall", {"query": "Where does Ines work?", "explain": True}),
        ("memory_recall", {"query": "Where did Ines work before?"}),
        ("memory_recall", {"query": "Ines", "known_at": before}),
        ("memory_context", {"query": "Ines"}),
        ("memory_list", {}),
        ("memory_asof", {"as_of": before}),
        ("memory_history", {"entity": "Ines"}),
        ("memory_conflicts", {}),
    ]

    def showing():
        return [old in json.dumps(owner.call(tool, **arguments)) for tool, arguments in reads]

    assert owner.call("memory_dismiss", id=old)["status"] == "dismissed"
    assert not any(showing())
    assert listed(owner, status="dismissed") == ["Ines works at Quillon."]
    assert owner.call("memory_dismiss", id=old, restore=True)["status"] == "current"
    assert all(showing())
    assert owner.call("memory_get", id=new)["status"] == "current"


def test_a_dismissed_text_is_not_inferred_again_but_can_be_stated(owner):
    [uid] = add_all(owner, ["Pip likes pottery"], evidence="inferred")
    owner.call("memory_dismiss", id=uid)

    again = owner.call("memory_add", text="pip likes pottery!", evidence="inferred", source="chat")
    assert (again["status"], again["id"], listed(owner)) == ("dismissed", uid, [])

    assert owner.call("memory_add", text="Pip likes pottery")["status"] == "created"
    assert recalled(owner, "pottery") == ["Pip likes pottery"]


def test_corrected_text_goes_after_fourteen_days_and_history_stays(owner, days_later):
    _, wrong = add_all(owner, ["Turin", "Quillon"], key="city")
    owner.call("memory_correct", id=wrong, text="Lyon")
    [due] = retention.due_for_purging(owner.caller, limit=10)

    assert (due.memory["id"], due.reason, due.spared) == (wrong, "corrected", False)
    assert (due.purge_at - timezone.now()).days == 13
    days_later(13)
    assert tables_holding("Quillon")
    days_later(15)
    assert tables_holding("Quillon") == []
    assert [
        each["text"]
        for each in owner.call("memory_history", id=owner.call("memory_get", key="city")["id"])[
            "versions"
        ]
    ] == ["Turin", "Lyon"]


def test_a_text_that_a_decision_rests_on_is_spared(owner, days_later):
    [uid] = add_all(owner, ["The Quillon ferry is free"])
    owner.call("decision_record", scenario="Crossing", choice="Take the ferry", premises=[uid])

    assert owner.call("memory_correct", id=uid, text="The ferry costs 4 euros")["flagged"]
    days_later(99)

    assert owner.call("memory_get", id=uid)["status"] == "superseded"
    assert [due.spared for due in retention.due_for_purging(owner.caller, limit=10)] == [True]


def test_each_space_sets_its_own_retention(owner, teammate, days_later):
    retention.set_policy(caller=owner.caller, policy=retention.Policy(None, 30))
    for person in (owner, teammate):
        *_, wrong = add_all(person, ["Turin", "Lyon", "Osol"], key="city")
        person.call("memory_correct", id=wrong, text="Oslo")
    owner.call("memory_pin", id=owner.call("memory_list", status="all")["items"][-1]["id"])

    days_later(31)

    assert listed(owner, status="all") == ["Oslo", "Osol", "Turin"]
    assert listed(teammate, status="all") == ["Oslo", "Lyon", "Turin"]
    assert listed(owner) == ["Oslo"]
    with pytest.raises(InvalidArgument):
        retention.set_policy(caller=owner.caller, policy=retention.Policy(-1, None))


def test_a_repeat_with_an_end_does_not_end_a_lasting_fact(owner):
    [uid] = add_all(owner, ["The gate code is 1111"])

    owner.call("memory_add", text="The gate code is 1111", ttl_days=1)

    assert owner.call("memory_get", id=uid)["valid_until"] is None


def test_an_inference_neither_demotes_a_record_nor_undoes_its_correction(owner):
    figs = {"text": "Hugo likes figs", "external_id": "e"}
    uid = owner.call("memory_add", **figs)["id"]

    owner.call("memory_add", **figs, evidence="inferred")
    assert owner.call("memory_get", id=uid)["evidence"] == "direct"
    owner.call("memory_correct", id=uid, text="Hugo likes plums")
    assert owner.call("memory_add", **figs, evidence="inferred")["warnings"]
    assert listed(owner) == ["Hugo likes plums"]


def test_a_corrected_text_returns_only_when_stated_anew(owner):
    [uid] = add_all(owner, ["Hugo likes figs"], at="2020")
    owner.call("memory_correct", id=uid, text="Hugo likes plums")

    add_all(owner, ["Hugo likes figs"], at="2020")
    add_all(owner, ["Hugo likes figs"], evidence="inferred")
    assert listed(owner) == ["Hugo likes plums"]
    add_all(owner, ["Hugo likes figs"])
    assert len(listed(owner)) == 2


def test_a_correction_into_a_known_fact_lends_it_the_interval_and_not_its_fate(owner):
    [figs] = add_all(owner, ["Hugo likes figs"], at="2020")
    add_all(owner, ["Hugo likes dates"], at="2024")

    owner.call("memory_correct", id=figs, text="Hugo likes dates")
    owner.call("memory_delete", id=figs)

    assert listed(owner, as_of="2022") == ["Hugo likes dates"]
