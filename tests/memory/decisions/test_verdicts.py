import json
from datetime import timedelta

import pytest
from django.utils import timezone

from core import registry
from memory.decisions.changing import dismiss_decision
from memory.decisions.links import premise_pks, resting_on
from memory.models import Conflict, Memory, Premise
from tests.memory.decisions.cases import (
    FACT,
    NEW_FACT,
    SITUATION,
    decide,
    judged,
    offered,
    precedents,
    restate,
)
from tests.support.memory import tables_holding

pytestmark = pytest.mark.usefixtures("hashed")
APPLICABLE = ("applicable", [])
REVIEW = ("review", [(FACT, NEW_FACT)])


def pk(uid):
    return Memory.objects.get(uid=uid).pk


def whole_reply(person, **more):
    arguments = {"situation": SITUATION, "include_all": True, **more}
    result = registry.call(person.caller, "decision_recall", arguments)
    return result.text + json.dumps(result.data)


def test_a_decision_whose_premises_hold_is_applicable(owner, fact, decision):
    owner.call("memory_pin", id=fact)
    owner.call("memory_update", id=fact, tags=["load"], text=FACT.upper() + ".")
    assert judged(owner) == APPLICABLE


@pytest.mark.parametrize(
    ("state", "change"),
    [
        ("superseded", lambda owner, uid: restate(owner, NEW_FACT)),
        ("updated", lambda owner, uid: owner.call("memory_update", id=uid, text=NEW_FACT)),
        ("corrected", lambda owner, uid: owner.call("memory_correct", id=uid, text=NEW_FACT)),
    ],
)
def test_a_changed_premise_asks_for_review(owner, fact, decision, state, change):
    before = timezone.now().isoformat()
    change(owner, fact)
    assert judged(owner) == REVIEW
    assert precedents(owner)[0]["changed"][0]["state"] == state
    assert f'was "{FACT}", now "{NEW_FACT}"' in whole_reply(owner)
    assert judged(owner, as_known_then=True) == APPLICABLE
    assert judged(owner, known_at=before) == APPLICABLE
    assert judged(owner, as_of=before) == (APPLICABLE if state == "superseded" else REVIEW)


def test_successors_are_followed_and_a_return_is_no_change(owner, decision):
    restate(owner, "Atlas takes 5,000 orders a day")
    restate(owner, NEW_FACT)
    assert judged(owner) == REVIEW
    restate(owner, FACT)
    assert judged(owner) == APPLICABLE


def test_the_text_relied_on_is_the_one_at_the_time_of_the_decision(owner, fact):
    owner.call("memory_update", id=fact, text="Atlas takes 300 orders a day")
    decide(owner, premises=[fact])
    owner.call("memory_update", id=fact, text="Atlas takes 400 orders a day")
    owner.call("memory_update", id=fact, text=NEW_FACT)
    assert judged(owner) == ("review", [("Atlas takes 300 orders a day", NEW_FACT)])


def test_undoing_an_automatic_supersession_restores_the_verdict(owner):
    home = owner.call("memory_add", text="Mira lives in Leeds")["id"]
    decision = decide(owner, premises=[home])
    moved = owner.call("memory_add", text="Mira moved to Bristol")
    assert moved["flagged"] == [decision]
    review = ("review", [("Mira lives in Leeds", "Mira moved to Bristol")])
    assert judged(owner) == review
    meanwhile = timezone.now().isoformat()
    owner.call("memory_resolve", id=Conflict.objects.get().uid, keep="both")
    assert judged(owner) == APPLICABLE
    assert judged(owner, known_at=meanwhile) == review


def test_it_is_obsolete_only_once_every_premise_has_fallen(owner, fact):
    brief = owner.call("memory_add", text="The trial licence is free", ttl_days=1)["id"]
    decide(owner, premises=[fact, brief])
    later = (timezone.now() + timedelta(days=2)).isoformat()
    assert judged(owner) == APPLICABLE
    assert judged(owner, as_of=later) == ("review", [("The trial licence is free", None)])
    owner.call("memory_delete", id=fact)
    assert judged(owner, as_of=later)[0] == "obsolete"
    assert offered(owner, as_of=later) == []


def test_a_dismissed_premise_is_never_shown_and_can_come_back(owner, fact, decision):
    owner.call("memory_dismiss", id=fact)
    assert judged(owner) == ("obsolete", [(None, None)])
    assert judged(owner, as_known_then=True) == APPLICABLE
    assert "200 orders" not in whole_reply(owner) + whole_reply(owner, as_known_then=True)
    owner.call("memory_dismiss", id=fact, restore=True)
    assert judged(owner) == APPLICABLE


def test_a_dismissed_successor_is_no_replacement(owner, decision):
    owner.call("memory_dismiss", id=restate(owner, NEW_FACT)["id"])
    assert judged(owner) == ("obsolete", [(FACT, None)])
    assert NEW_FACT not in whole_reply(owner)


def test_an_erased_premise_leaves_nothing_behind(owner):
    fact = owner.call("memory_add", text="Our auditor is Quillfeather")["id"]
    decide(owner, premises=[fact])
    assert offered(owner, "What do we send to quillfeather?")
    owner.call("memory_delete", id=fact)
    assert judged(owner) == ("obsolete", [(None, None)])
    assert tables_holding("Quillfeather") == []
    assert Premise.objects.get().terms == []


def test_a_dismissed_decision_is_obsolete_until_restored(owner, fact, decision):
    assert dismiss_decision(owner.caller, decision, False)["status"] == "dismissed"
    assert (offered(owner), judged(owner)[0], resting_on([pk(fact)])) == ([], "obsolete", [])
    dismiss_decision(owner.caller, decision, True)
    assert offered(owner) == [decision]


def test_a_decision_is_unknown_before_it_was_made(owner, decision):
    assert offered(owner, known_at="2020-01-01", include_all=True) == []


def test_later_versions_lead_back_to_the_decision_and_are_spared(owner, fact, decision):
    second = restate(owner, "Atlas takes 5,000 orders a day")["id"]
    third = restate(owner, NEW_FACT)["id"]
    other = owner.call("memory_add", text="The ferry is blue")["id"]
    assert resting_on([pk(second), pk(third)]) == [decision]
    assert resting_on([pk(other)]) == resting_on([pk(fact)], collection="other") == []
    assert set(premise_pks()) == {pk(fact), pk(second), pk(third)}
