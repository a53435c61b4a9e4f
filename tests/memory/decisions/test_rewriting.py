"""The strategies and situations are model-labelled."""

import pytest
from django.db import connection

from memory.models import Chore, Decision, Rejection
from tests.fakes.llm import Failure
from tests.memory.decisions.cases import FACT, decide, offered, precedents
from tests.support.memory import tables_holding, work

STRATEGY = "When a service has little traffic, choose the simplest database that will do."
LESSONS = [
    (STRATEGY, "Picking a data store for Zephyr, a small app with few users"),
    (
        "When a supplier keeps delivering late, line up a second one before the contract renews.",
        "Norvik missed three shipments and their agreement ends soon",
    ),
    (
        "When a release causes errors for customers, roll it back and then look for the cause.",
        "The new Kestrel version is crashing for users, should we revert?",
    ),
]


def test_a_strategy_is_written_in_the_background_and_marked_derived(owner, fact, llm, hashed):
    llm.say(STRATEGY)
    reply = owner.call("decision_record", scenario="Atlas", choice="A", premises=fact, rewrite=True)
    assert (reply["rewrite"], llm.calls) == ("pending", [])
    work()
    assert precedents(owner)[0]["strategy"] == {"text": STRATEGY, "derived": True}
    assert FACT in llm.calls[0].prompt


def test_only_generalize_matches_a_strategy_without_shared_entities(owner, llm):
    llm.say(*(strategy for strategy, _ in LESSONS))
    uids = [decide(owner, rewrite=True) for _ in LESSONS]
    work()
    for uid, (_, situation) in zip(uids, LESSONS, strict=True):
        assert offered(owner, situation) == []
        found = precedents(owner, situation, generalize=True)
        assert [(each["id"], each["matched_by"]) for each in found] == [(uid, "strategy")]
    assert offered(owner, "What should Ravi cook on Friday?", generalize=True) == []


def test_with_no_model_the_reply_says_so(owner, hashed):
    reply = owner.call("decision_record", scenario="Atlas", choice="A", rewrite=True)
    assert reply["rewrite"] is None
    assert "no language model" in reply["warnings"][0]
    assert not Chore.objects.filter(kind=Chore.Kind.REWRITE).exists()


def test_an_invention_is_kept_for_review_and_goes_with_the_decision(owner, llm, hashed):
    llm.say("Use Oracle above 500 orders.")
    uid = decide(owner, rewrite=True)
    work()
    [found] = precedents(owner)
    assert (found["strategy"], found["rewrite"]) == (None, "rejected")
    assert Rejection.objects.get().subject == uid
    owner.call("memory_delete", id=uid)
    assert tables_holding("Oracle") == []


def test_it_waits_out_a_model_that_is_down(owner, llm, hashed):
    llm.down, llm.default = True, STRATEGY
    decide(owner, rewrite=True)
    work()
    assert precedents(owner)[0]["rewrite"] == "pending"
    llm.down = False
    work()
    assert precedents(owner)[0]["rewrite"] == "done"


def test_a_refused_prompt_does_not_hold_up_the_others(owner, llm, hashed):
    llm.say(Failure(400, "Too long.", "context_length_exceeded"), STRATEGY)
    decide(owner, rewrite=True)
    decide(owner, rewrite=True)
    work()
    assert [each.rewrite for each in Decision.objects.order_by("pk")] == ["rejected", "done"]


def test_a_strategy_is_hidden_and_erased_with_a_premise(owner, fact, llm, hashed):
    llm.say(f"Since {FACT}, keep it simple.")
    decide(owner, premises=[fact], rewrite=True)
    work()
    assert precedents(owner)[0]["strategy"]
    owner.call("memory_dismiss", id=fact)
    assert precedents(owner, include_all=True)[0]["strategy"] is None
    owner.call("memory_delete", id=fact)
    assert tables_holding("200 orders") == []
    assert Decision.objects.get().strategy_vector is None


@pytest.mark.django_db(transaction=True)
def test_nothing_is_kept_of_a_premise_erased_while_the_model_wrote(owner, llm, hashed):
    fact = owner.call("memory_add", text=FACT)["id"]

    def erase_and_answer(call):
        owner.call("memory_delete", id=fact)
        connection.close()
        return f"Since {FACT}, keep it simple."

    llm.say(erase_and_answer, STRATEGY)
    decide(owner, premises=[fact], rewrite=True)
    work()
    assert Decision.objects.get().strategy == STRATEGY
    assert tables_holding("200 orders") == []
