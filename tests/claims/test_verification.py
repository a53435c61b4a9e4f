import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from core import registry
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound
from orgs.claims.pages.waiting import matters
from orgs.models import Claim
from tests.pages.conftest import client_of
from tests.support.claims import LAUNCH, WHEN, claim_in, read


@pytest.fixture
def uid(sam):
    sam.share(LAUNCH, "Sales")
    return claim_in(sam, "Sales")["id"]


def verified(requester, uid, verifier, answer):
    asked = requester.call(
        "memory_claim_verify", id=uid, question=WHEN, verifier=verifier.user.email
    )
    reply = verifier.call("memory_claim_verify", id=asked["id"], answer=answer)
    assert reply["status"] == "answered"
    return asked["id"]


def test_the_best_verifier_stands_furthest_and_cannot_look_it_up(acme, uid, sam, sue, eve, head):
    acme.join(acme.owner, "Marketing", "owner")
    acme.join("vic@example.com", "Legal", "viewer")
    best = [(each["member"], each["adds"]) for each in read(sam, uid)["best_verifiers"]]
    assert best == [("eve@example.com", 1), ("head@example.com", 1), ("owner@example.com", 0.8)]
    with pytest.raises(InvalidArgument, match="roots"):
        sue.call("memory_claim_verify", id=uid, question=WHEN, verifier="sam@example.com")
    with pytest.raises(InvalidArgument, match="gives the claim away"):
        sue.call("memory_claim_verify", id=uid, question="Is the Heron launch on 14 March?")


def test_a_verifier_who_could_ask_or_read_it_elsewhere_is_not_called_blind(acme, uid, sam, eve):
    def is_blind():
        best = read(sam, uid)["best_verifiers"]
        return {each["member"]: each["is_blind"] for each in best}["eve@example.com"]

    sam.call("memory_share", id=read(sam, uid)["memories"][0], answerable=True)
    assert is_blind()
    acme.set_answering("Sales", "open")
    assert not is_blind()
    acme.set_answering("Sales", "closed")
    sam.call("memory_claim", rests_on=[uid], to="company")
    assert not is_blind()


def test_a_verifier_is_never_shown_the_claim(acme, uid, sam, eve, mailoutbox):
    request = sam.call("memory_claim_verify", id=uid, question=WHEN, verifier="eve@example.com")

    def all_she_sees():
        results = [
            registry.call(eve.caller, name, {})
            for name in ("memory_questions", "memory_claims", "memory_org_activity")
        ]
        page = client_of(eve).get(reverse("org_verification", args=[acme.uid])).text
        said = [result.text + json.dumps(result.data) for result in results]
        return " ".join([*said, page, repr(list(matters(eve.caller)))])

    assert all_she_sees().count(WHEN) == 4
    eve.call("memory_claim_verify", id=request["id"], answer="The Heron launch is on 21 March.")
    assert not any(word in all_she_sees() for word in ("14 March", uid, "disagrees"))
    assert not mailoutbox


def test_agreement_adds_a_root_which_its_verifier_can_retract(uid, sam, sue, eve):
    request = verified(sam, uid, eve, "14 March")
    verified(sam, uid, sue, LAUNCH)
    assert read(sam, uid)["support"] == 2.5
    with pytest.raises(Conflict):
        eve.call("memory_claim_verify", id=request, answer="14 March")
    with pytest.raises(NotFound):
        sue.call("memory_claim_verify", id=request, answer="14 March")
    eve.call("memory_claim_settle", id=request, outcome="retracted")
    assert read(sam, uid)["support"] == 1.5


def test_disagreement_keeps_both_sides_with_their_support(uid, sam, eve, head):
    for verifier in (eve, head):
        verified(sam, uid, verifier, "The Heron launch is on 21 March.")
    (dispute,) = sam.call("memory_claims", show="disagreements")["disagreements"]
    assert [(side["text"], side["support"]) for side in dispute["sides"]] == [
        (LAUNCH, 1),
        ("The Heron launch is on 21 March.", 2),
    ]
    sam.call("memory_claim_settle", id=uid, outcome="retracted")
    assert sam.call("memory_claims", show="disagreements")["disagreements"] == []


def test_a_person_judges_what_the_rules_cannot(uid, sam, sue, eve):
    first, second = verified(sam, uid, sue, "Pi day"), verified(sam, uid, eve, "After Easter")
    assert read(sam, uid)["support"] == 1
    assert len(sam.call("memory_questions")["to_judge"]) == 2
    with pytest.raises(NotFound):
        sue.call("memory_claim_verify", id=first, verdict="agrees")
    sam.call("memory_claim_verify", id=first, verdict="agrees")
    sam.call("memory_claim_verify", id=second, verdict="disagrees")
    claim = read(sam, uid)
    assert claim["support"] == 1.5
    assert claim["disagreements"][0]["sides"][1]["text"] == f"{WHEN} After Easter"


def test_a_prediction_falls_due_and_is_settled_once(acme, uid, sam):
    with pytest.raises(InvalidArgument, match="future"):
        sam.call("memory_claim", text="We will sign Voltaic.", due_at="2001-01-01")
    made = sam.call("memory_claim", text="We will sign Voltaic.", due_at="2999-01-01")
    top = sam.call("memory_claim", rests_on=[made["id"]], to="company")
    assert (made["kind"], top["kind"], top["support"]) == ("prediction", "hypothesis", 1)
    Claim.objects.filter(uid=made["id"]).update(due_at=timezone.now() - timedelta(hours=1))
    assert [each.title for each in matters(sam.caller) if each.count] == [
        "Predictions that are due"
    ]

    viewer = acme.join("vic@example.com", "Sales", "viewer")
    with pytest.raises(Forbidden):
        viewer.call("memory_claim_settle", id=made["id"], outcome="held")
    assert sam.call("memory_claim_settle", id=made["id"], outcome="failed")["status"] == "refuted"
    assert read(sam, top["id"])["support"] == 0
    assert not any(each.count for each in matters(sam.caller))
    with pytest.raises(Conflict):
        sam.call("memory_claim_settle", id=made["id"], outcome="held")
    with pytest.raises(InvalidArgument):
        sam.call("memory_claim_settle", id=uid, outcome="held")
