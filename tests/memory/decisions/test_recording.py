from functools import partial

import pytest

from core.errors import Conflict, Forbidden, InvalidArgument, NotFound, TooLarge
from memory.decisions.changing import delete_decisions, dismiss_decision
from memory.models import Cause, Decision, Outcome, Premise, Space
from memory.writing.deleting import delete_space
from tests.memory.decisions.cases import (
    CHOICE,
    FACT,
    NEW_FACT,
    decide,
    judged,
    offered,
    precedents,
    restate,
    with_caller,
)
from tests.support.memory import at_once, tables_holding

pytestmark = pytest.mark.usefixtures("hashed")
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_confidence_counts_outcomes_and_not_recalls(owner, decision):
    assert [precedents(owner)[0]["confidence"] for _ in range(2)] == [0.5, 0.5]
    replies = [owner.call("decision_outcome", id=decision, held=h) for h in (True, True, False)]
    assert [reply["confidence"] for reply in replies] == [2 / 3, 3 / 4, 3 / 5]
    assert (replies[-1]["held"], replies[-1]["applied"]) == (2, 3)


def test_a_different_choice_is_a_new_decision_offered_first(owner, decision):
    restate(owner, NEW_FACT)
    reply = owner.call("decision_outcome", id=decision, held=False, actual_choice="Use Postgres")
    new, old = precedents(owner)
    assert (reply["id"], reply["instead"], old["replaced_by"]) == (decision, new["id"], [new["id"]])
    assert (new["choice"], new["replaces"], new["verdict"]) == (
        "Use Postgres",
        decision,
        "applicable",
    )
    assert [premise["was"] for premise in new["premises"]] == [NEW_FACT]
    assert offered(owner, "Is sqlite enough?") == [new["id"], decision]


def test_the_same_choice_makes_no_new_decision(owner, decision):
    same = owner.call("decision_outcome", id=decision, actual_choice=CHOICE.lower())
    assert (same["instead"], same["held"]) == (None, 1)
    other = partial(owner.call, "decision_outcome", id=decision, actual_choice="Use Postgres")
    assert other()["instead"] == other()["instead"]
    assert Decision.objects.count() == 2


def test_causal_links_are_shown_from_both_ends_unless_dismissed(owner, decision):
    habit = decide(owner, "Hosting for Zephyr", "One machine")
    later = decide(owner, "Backups for Borealis", "Copy", caused_by=decision, influenced_by=[habit])
    [found] = precedents(owner, "Borealis")
    assert (found["caused_by"], found["influenced_by"]) == ([decision], [habit])
    assert precedents(owner)[0]["led_to"] == [later]
    dismiss_decision(owner.caller, habit, False)
    assert precedents(owner, "Borealis")[0]["influenced_by"] == []


def test_secrets_are_redacted_unless_asked_otherwise(owner, decision):
    reply = owner.call("decision_record", scenario=TOKEN, choice=TOKEN, reasoning=f"Use {TOKEN}")
    outcome = owner.call("decision_outcome", id=decision, actual_choice=TOKEN, reasoning=TOKEN)
    assert reply["redacted"] == outcome["redacted"] != []
    assert tables_holding(TOKEN) == []
    assert (
        owner.call("decision_record", scenario="A", choice=TOKEN, redact=False)["choice"] == TOKEN
    )


def test_bad_input_is_refused_and_stores_nothing(owner, fact):
    restate(owner, NEW_FACT)
    with pytest.raises(InvalidArgument, match=f"{fact} no longer holds"):
        decide(owner, premises=[fact])
    with pytest.raises(NotFound, match="No decision"):
        decide(owner, caused_by=[fact])
    with pytest.raises(InvalidArgument, match="choice"):
        decide(owner, choice=" ")
    with pytest.raises(TooLarge):
        decide(owner, scenario="x" * 10_001)
    with pytest.raises(InvalidArgument, match="Say how it went"):
        owner.call("decision_outcome", id="any")
    assert not Decision.objects.exists()


def test_a_dismissed_decision_takes_no_outcome(owner, decision):
    dismiss_decision(owner.caller, decision, False)
    with pytest.raises(Conflict, match="dismissed"):
        owner.call("decision_outcome", id=decision, held=True)


def test_outsiders_and_confined_keys_see_nothing(owner, outsider, fact, decision):
    confined = with_caller(owner, collection="other")
    for person in (outsider, confined):
        assert offered(person, include_all=True) == []
        assert dismiss_decision(person.caller, decision, False) is None
        assert delete_decisions(person.caller, [decision]) == []
        for attempt in (
            partial(person.call, "decision_outcome", id=decision, held=True),
            partial(decide, person, premises=[fact]),
            partial(decide, person, influenced_by=[decision]),
        ):
            with pytest.raises(NotFound):
                attempt()
    with pytest.raises(Forbidden):
        decide(confined, collection="default")
    assert [decide(confined)] == offered(owner, collection="other")


def test_a_premise_is_shown_only_to_those_who_may_read_it(owner, teammate, fact):
    decide(owner, premises=[fact], collection="other")
    reader = with_caller(teammate, shared=(owner.caller.space,))
    decide(reader, premises=[fact])
    restate(owner, NEW_FACT)
    assert judged(reader) == ("review", [(FACT, NEW_FACT)])
    assert judged(teammate) == ("review", [(None, None)])
    assert judged(with_caller(owner, collection="other")) == ("review", [(None, None)])


@pytest.mark.parametrize(
    "erase",
    [
        lambda owner, uids: owner.call("memory_delete", ids=uids),
        lambda owner, uids: owner.call("memory_delete", collection="default"),
    ],
    ids=["by id", "by collection"],
)
def test_erasing_takes_premises_links_and_outcomes(owner, decision, erase):
    later = decide(owner, caused_by=[decision])
    instead = owner.call("decision_outcome", id=decision, actual_choice="Use files")["instead"]
    erase(owner, [decision, later, instead])
    assert not any(model.objects.exists() for model in (Decision, Premise, Cause, Outcome))


def test_erasing_a_space_takes_its_decisions(owner):
    space = Space.objects.create()
    decide(with_caller(owner, space=space.ref))
    delete_space(space)
    assert not Decision.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_recording_races_erasure_safely(owner):
    for number in range(8):
        fact = owner.call("memory_add", text=f"Plot {number} is fenced", collection="farm")["id"]
        recorded, erased = at_once(
            partial(decide, owner, premises=[fact]), partial(owner.call, "memory_delete", id=fact)
        )
        assert isinstance(recorded, str | NotFound)
        assert erased["deleted"] == 1
    assert not Premise.objects.exclude(memory=None).exists()
