import json

import pytest

from core import registry
from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound
from gateway.callers import key_caller
from orgs.models import Claim, Evidence, Root
from orgs.services.organisations import erase_organisation
from orgs.services.withdrawing import withdraw
from tests.support.agents import make_agent
from tests.support.claims import LAUNCH, WHEN, claim_in, read
from tests.support.ingest import ingest
from tests.support.memory import tables_holding


def test_ten_reshares_have_support_one(acme, sam):
    uid, to = sam.share(LAUNCH, "company")["id"], None
    for number in range(10):
        to = acme.department(f"Desk {number}").name
        member = acme.join(f"desk{number}@example.com", to)
        there = member.call("memory_share", id=uid, to=to)["id"]
        member.call("memory_share", id=there, to="company")
    assert claim_in(member, to)["support"] == 1
    claim = claim_in(sam, "Acme")
    assert (claim["support"], claim["could_lose"], len(claim["roots"])) == (1, 0, 1)

    sam.call("memory_claim_settle", id=claim["id"], outcome="retracted")
    assert claim_in(member, to)["status"] == "retracted"


def test_each_root_adds_by_how_far_it_stands_from_the_others(acme, sam, sue, eve):
    marketer = acme.join("mia@example.com", "Marketing")
    found = []
    for member in (sam, sue, marketer, eve, acme.owner):
        member.share(LAUNCH, "company")
        found.append(claim_in(sam, "Acme")["support"])
    assert found == [1, 1.5, 2.3, 3.3, 4.3]
    claim = claim_in(sam, "Acme")
    assert (claim["could_lose"], claim["after_losing"]) == (4, [3.3, 2.3, 1.5, 1, 0])

    # Roots stay where they were given.
    acme.join(sue, "Legal")
    acme.membership(eve).delete()
    acme["Sales"].delete()
    assert claim_in(sue, "Acme")["support"] == 4.3


def test_one_person_is_one_root_whatever_they_vary(acme, sam):
    sam.share(LAUNCH, "company", author="Ann")
    sam.share(LAUNCH, "company", author="Bob", source="plan.pdf")
    bot = make_agent(sam, "scout")
    acme.assign(bot, "Engineering")
    acme.join(sam, "Legal")
    sam.share(LAUNCH.upper(), "company", url="https://example.com/plan")
    uid = bot.call("memory_add", text=LAUNCH)["id"]
    registry.call(key_caller(bot.key), "memory_share", {"id": uid, "to": "company"})
    assert Root.objects.count() == 4
    assert claim_in(sam, "Acme")["support"] == 1


def test_citing_other_peoples_documents_neither_lowers_support_nor_raises_it_later(acme, sam, eve):
    sam.share(LAUNCH, "company", source="plan.pdf")
    eve.share(LAUNCH, "company", source="minutes.pdf")
    lee = acme.join("lee@example.com", "Legal")
    for source in ("plan.pdf", "minutes.pdf"):
        lee.share(LAUNCH, "company", source=source)
    claim = claim_in(sam, "Acme")
    lee.call("memory_claim_settle", id=claim["id"], outcome="retracted")
    assert (claim["support"], claim_in(sam, "Acme")["support"]) == (2, 2)


def test_saying_it_again_from_another_department_adds_nothing(acme, sam, sue):
    sue.share(LAUNCH, "company")
    sam.share(LAUNCH, "company")
    acme.join(sam, "Legal").share(LAUNCH, "company", author="Again")
    assert claim_in(sue, "Acme")["support"] == 1.5


def test_the_same_document_from_two_people_is_one_root(sam, eve):
    for member, name in ((sam, "plan.txt"), (eve, "copy of plan.txt")):
        ingest(member, LAUNCH, name)
        (memory,) = member.call("memory_list", source=name)["items"]
        member.call("memory_share", id=memory["id"], to="company")
    claim = claim_in(sam, "Acme")
    assert claim["support"] == 1
    assert [(root["is_document"], root["who"]) for root in claim["roots"]] == [
        (True, "sam@example.com, eve@example.com")
    ]


@pytest.mark.parametrize("how", ["retracted", "withdrawn", "corrected", "dismissed", "edited"])
def test_a_fallen_root_lowers_all_that_rests_on_it(acme, sam, sue, head, how):
    original = sam.call("memory_add", text=LAUNCH)["id"]
    sam.call("memory_share", id=original, to="Sales")
    sue.share(LAUNCH, "Sales")
    base = claim_in(head, "Sales")["id"]
    middle = head.call("memory_claim", rests_on=[base], to="Commercial")["id"]
    top = head.call("memory_claim", rests_on=[middle], to="company")
    assert top["support"] == 1.5

    {
        "retracted": lambda: sam.call("memory_claim_settle", id=base, outcome="retracted"),
        "withdrawn": lambda: withdraw(caller=sam.caller, uid=original),
        "corrected": lambda: sam.call("memory_correct", id=original, text="It is off."),
        "dismissed": lambda: sam.call("memory_dismiss", id=original),
        "edited": lambda: sam.call("memory_update", id=original, text="It is off."),
    }[how]()
    assert [read(head, uid)["support"] for uid in (base, middle, top["id"])] == [1, 1, 1]
    fallen = read(head, top["id"])["roots"][-1]
    assert fallen["fell"] == how.replace("edited", "corrected")

    sam.call("memory_delete", id=original)
    assert read(head, base)["support"] == 1


def test_erasing_an_original_keeps_its_root_without_a_name(sam, sue):
    original = sam.call("memory_add", text=LAUNCH)["id"]
    sam.call("memory_share", id=original, to="Sales")
    sam.call("memory_delete", id=original)
    claim = claim_in(sue, "Sales")
    assert (claim["support"], claim["roots"][0]["who"]) == (1, None)
    sam.share(LAUNCH, "Sales")
    assert claim_in(sue, "Sales")["support"] == 1


def test_erasing_a_copy_erases_the_words_wherever_they_went(acme, sam, sue, eve, head):
    acme.set_answering("Sales", "open")
    original = sam.call("memory_add", text="The Zanzibar launch is on 14 March.")["id"]
    sam.call("memory_share", id=original, to="Sales", answerable=True)
    sue.share("The stand is booked.", "Sales")
    uids = [each["id"] for each in head.call("memory_claims")["items"]]
    top = head.call("memory_claim", rests_on=uids, text="Zanzibar is ready.", to="company")
    head.call("memory_claim", rests_on=[top["id"]], to="company")
    assert eve.call("memory_ask_depts", question="When is the launch in March?")["claims"]
    request = sue.call(
        "memory_claim_verify",
        id=uids[1],
        question="When is Zanzibar launched?",
        verifier="eve@example.com",
    )
    eve.call("memory_claim_verify", id=request["id"], answer="The Zanzibar launch is on 2 May.")

    withdraw(caller=sam.caller, uid=original)
    sam.call("memory_delete", id=original)
    assert tables_holding("Zanzibar") == []
    assert read(head, top["id"])["support"] == 1


def test_an_outsider_sees_a_roll_up_without_names_or_words_beneath(acme, sam, eve, head):
    sam.share("The Heron launch is on 14 March, under protest.", "Sales")
    (base,) = head.call("memory_claims")["items"]
    top = head.call("memory_claim", rests_on=[base["id"]], text=LAUNCH, to="company")
    seen = read(eve, top["id"])
    suggested = seen.pop("best_verifiers")
    assert seen["support"] == 1
    assert not any(word in json.dumps(seen) for word in ("sam@", "protest", base["id"]))
    assert "sam@example.com" in [each["member"] for each in suggested]
    assert read(sam, seen["evidence"][0])["id"] == base["id"]
    for uid in (seen["evidence"][0], base["id"]):
        with pytest.raises(NotFound) as refusal:
            read(eve, uid)
        assert uid in refusal.value.message


def test_a_roll_up_goes_up_adds_nothing_and_merges_no_disagreement(acme, sam, sue, head):
    sam.share(LAUNCH, "Sales")
    uid = claim_in(head, "Sales")["id"]
    with pytest.raises(InvalidArgument, match="above"):
        head.call("memory_claim", rests_on=[uid], to="Marketing")
    with pytest.raises(InvalidArgument, match="Osprey"):
        head.call("memory_claim", rests_on=[uid], text="Heron and Osprey launch on 14 March.")
    with pytest.raises(NotFound):
        acme.owner.call("memory_claim", rests_on=[uid])
    with pytest.raises(Forbidden):
        head.call("memory_claim_settle", id=uid, outcome="retracted")

    sue.share("The Heron launch is on 21 March.", "Sales")
    (dispute,) = head.call("memory_claims", show="disagreements")["disagreements"]
    uids = [side["id"] for side in dispute["sides"]]
    with pytest.raises(Conflict, match="disagree"):
        head.call("memory_claim", rests_on=uids, text="Heron launches in March.")
    head.call("memory_claim_settle", id=dispute["id"], outcome="both_hold")
    top = head.call("memory_claim", rests_on=uids, text="Heron launches in March.")
    head.call("memory_claim_settle", id=top["id"], outcome="retracted")
    assert read(head, top["id"])["support"] == 0


def test_a_copy_that_its_readers_reword_borrows_no_witnesses(acme, sam, sue):
    copy = sam.share(LAUNCH, "Sales")["id"]
    sue.share(LAUNCH, "Sales")
    space = Caller(acme["Sales"].space.ref)
    registry.call(space, "memory_correct", {"id": copy, "text": "Heron is cancelled."})
    assert claim_in(sam, "Sales")["status"] == "retracted"
    assert claim_in(sam, "Sales", "Heron is cancelled.")["support"] == 1
    sam.share("Heron is cancelled.", "Sales")
    assert claim_in(sam, "Sales", "Heron is cancelled.")["support"] == 1


def test_bridges_and_disagreements_need_a_reader_of_both_sides(acme, sam, head):
    sam.share(LAUNCH, "Sales")
    acme.join("mia@example.com", "Marketing").share("The Heron launch is on 2 May.", "Marketing")
    assert head.call("memory_claims", show="bridges")["bridges"] == [
        {"entity": "Heron", "owners": ["Marketing", "Sales"], "claims": 2}
    ]
    assert claim_in(head, "Sales")["disputed"]
    assert sam.call("memory_claims", show="bridges")["bridges"] == []
    assert sam.call("memory_claims", show="disagreements")["disagreements"] == []
    assert not claim_in(sam, "Sales")["disputed"]


def test_people_and_organisations_can_be_deleted(acme, sam, sue, eve):
    sam.share(LAUNCH, "Sales")
    uid = claim_in(sam, "Sales")["id"]
    sam.call("memory_claim", text="Heron will slip.")
    sam.call("memory_claim_verify", id=uid, question=WHEN, verifier="eve@example.com")
    sam.call("memory_ask_depts", question=WHEN)
    sam.user.delete()
    assert read(sue, uid)["support"] == 1
    assert tables_holding("sam@example.com") == []
    erase_organisation(acme.organisation)
    assert not (Claim.objects.exists())
    assert not (Root.objects.exists())
    assert not (Evidence.objects.exists())
