import json
from datetime import timedelta
from functools import partial
from itertools import product

import pytest
from django.conf import settings as django_settings
from django.utils import timezone

from core import limits, registry
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound, RateLimited, TooLarge
from gateway.callers import key_caller
from orgs.claims import asking
from orgs.claims.rendering import AS_DATA
from orgs.models import Question, Release
from tests.support.agents import make_agent
from tests.support.claims import LAUNCH, WHEN, answer_of, approve_all, preview, read, texts
from tests.support.memory import at_once

SPLIT = {
    "Engineering": "Project Heron runs on the K7 cell.",
    "Purchasing": "We buy every K7 from Voltaic.",
    "Legal": "Voltaic has filed for insolvency.",
}
RISK = "What could delay Project Heron?"
EMBEDDER = django_settings.EMBEDDER


@pytest.fixture
def holders(acme):
    people = {name: acme.join(f"{name.lower()}@example.com", name) for name in SPLIT}
    for name, text in SPLIT.items():
        people[name].share(text, name, answerable=True)
    return people


def test_a_split_fact_is_put_together_only_when_all_three_allow_it(acme, sam, holders):
    for policies in product(["open", "closed"], repeat=3):
        for name, policy in zip(SPLIT, policies, strict=True):
            acme.set_answering(name, policy)
        answer = sam.call("memory_ask_depts", question=RISK, departments=list(SPLIT))
        reached = [*policies, "closed"].index("closed")
        assert texts(answer["claims"]) == list(SPLIT.values())[:reached]
        contributors = [chain["contributors"] for chain in answer["chains"]]
        assert contributors == ([list(SPLIT)[:reached]] if reached > 1 else [])
        if reached == 3:
            assert [step["via"] for step in answer["chains"][0]["steps"]] == [None, "K7", "Voltaic"]


def test_a_chain_is_found_among_distractors_and_other_spellings(acme, sam, settings):
    settings.EMBEDDER = EMBEDDER
    thread = {
        "Marketing": "Nordvik Hospital has ordered 400 Aurora pumps.",
        "Engineering": "The Aurora pump's flow sensor is the FS-220.",
        "Purchasing": "Müller Präzision GmbH is our only source of the FS 220.",
        "Legal": "A court closed muller prazision's factory.",
    }
    newer = ["Aurora's casing is grey.", "The Aurora team meets at nine.", "Aurora has a logo."]
    for name, text in thread.items():
        acme.set_answering(name, "open")
        member = acme.join(f"{name.lower()}@example.com", name)
        for each in [text, *newer * (name == "Engineering")]:
            member.share(each, name, answerable=True)
    asked = {"question": "Can we deliver to Nordvik on time?"}
    lines = registry.call(sam.caller, "memory_ask_depts", asked).text.splitlines()
    for depth, text in enumerate(thread.values()):
        assert lines[3 + depth].startswith("  " * depth + "- ")
        assert text in lines[3 + depth]


def test_direct_matches_leave_room_for_the_chain(acme, sam, holders):
    for name in [*SPLIT, "Marketing"]:
        acme.set_answering(name, "open")
    for name in ("Sales", "Marketing"):
        member = acme.join(f"{name.lower()}@example.com", name)
        for thing in ("logo", "stand", "leaflet"):
            member.share(f"Project Heron has a {thing} in {name.lower()}.", name, answerable=True)
    claims = sam.call("memory_ask_depts", question=RISK, budget=7)["claims"]
    assert len(claims) == 7
    assert set(SPLIT.values()) <= set(texts(claims))


def test_approvals_that_come_later_complete_the_chain_from_either_end(sam, holders):
    for order in (SPLIT, reversed(SPLIT)):
        question = sam.call("memory_ask_depts", question=RISK, departments=list(SPLIT))
        for name in order:
            seen = json.dumps(holders[name].call("memory_questions", id=question["id"]))
            assert not any(
                text in seen or other in seen for other, text in SPLIT.items() if other != name
            )
            approve_all(holders[name], question)
        for name in SPLIT:
            if preview(holders[name], question):
                # That a follow-up waits is not for the asker to know.
                answer = answer_of(sam, question)
                assert SPLIT[name] not in texts(answer["claims"])
                assert {"department": name, "status": "nothing"} in answer["targets"]
                approve_all(holders[name], question)
        (chain,) = answer_of(sam, question)["chains"]
        assert chain["contributors"] == list(SPLIT)


def test_closed_declined_unmarked_and_ignorant_departments_look_alike(acme, sam, holders):
    def asked(name):
        return sam.call("memory_ask_depts", question=RISK, departments=[name])

    def shape(answer):
        return answer["status"], answer["claims"], answer["targets"][0]["status"]

    declined = asked("Engineering")
    assert shape(declined) == shape(asked("Marketing")) == ("waiting", [], "waiting")
    holders["Engineering"].call("memory_question_reply", id=declined["id"], decline=True)
    acme.set_answering("Engineering", "closed")
    acme.set_answering("Legal", "open")
    acme.set_answering("Marketing", "open")
    holders["Legal"].share("Project Heron could be delayed by a lawsuit.", "Legal")
    closed = asked("Engineering")
    for answer in (answer_of(sam, declined), closed, asked("Legal"), asked("Marketing")):
        assert shape(answer) == ("nothing", [], "nothing")
    with pytest.raises(NotFound):
        preview(holders["Engineering"], closed)


def test_what_leaves_is_what_was_previewed_and_carries_nothing_raw(sam, eve):
    text = "The Heron launch is on 14 March, see https://wiki.example.com/heron."
    copy = eve.share(text, "Engineering", source="secret.pdf", author="Zed", metadata={"a": "Hid"})
    eve.share("The Heron launch is at risk.", "Engineering")
    question = sam.call("memory_ask_depts", question=WHEN, departments=["Engineering"])
    shown = {claim["text"]: claim for claim in preview(eve, question)}
    chosen = shown["The Heron launch is on 14 March, see [link]."]
    eve.call("memory_question_reply", id=question["id"], approve=[chosen["id"]])

    result = registry.call(sam.caller, "memory_questions", {"id": question["id"]})
    assert result.data["answer"]["claims"] == [chosen]
    assert (chosen["authorised_by"], chosen["owner"]) == ("eve@example.com", "Engineering")
    assert AS_DATA in result.text
    everything = json.dumps(result.data) + result.text
    assert not any(w in everything for w in (copy["id"], "secret", "Zed", "Hid", "wiki", "risk"))
    with pytest.raises(NotFound):
        read(sam, chosen["evidence"][0])
    assert read(eve, chosen["evidence"][0])["memories"] == [copy["id"]]
    assert preview(eve, question) == []

    eve.call("memory_claim_settle", id=chosen["id"], outcome="retracted")
    assert answer_of(sam, question)["claims"][0]["status"] == "retracted"


def test_a_question_is_seen_only_by_its_asker_and_targets(acme, sam, eve, head):
    question = eve.call(
        "memory_ask_depts", question=WHEN, scope="Commercial", departments=["Sales"]
    )
    assert [each["id"] for each in sam.call("memory_questions")["inbox"]] == [question["id"]]
    for other in (acme.owner, head, acme.join("ed@example.com", "Engineering")):
        assert WHEN not in json.dumps(
            [other.call("memory_questions"), other.call("memory_org_activity")]
        )
        with pytest.raises(NotFound):
            other.call("memory_questions", id=question["id"])
    acme.join(sam, "Legal")
    acme.membership(eve).delete()
    for former in (sam, eve):
        with pytest.raises(NotFound):
            former.call("memory_questions", id=question["id"])


def test_only_a_person_who_may_write_replies_and_only_in_time(acme, sam, eve):
    question = sam.call("memory_ask_depts", question=WHEN, departments=["Engineering"])
    eve.share(LAUNCH, "Engineering")
    assert texts(preview(eve, question)) == [LAUNCH]
    bot, reply = make_agent(eve, "clerk"), {"id": question["id"], "decline": True}
    acme.assign(bot, "Engineering")
    viewer = acme.join("vic@example.com", "Engineering", "viewer")
    for caller in (key_caller(bot.key), viewer.caller):
        with pytest.raises(Forbidden):
            registry.call(caller, "memory_question_reply", reply)
    with pytest.raises(Conflict, match="not among"):
        eve.call("memory_question_reply", id=question["id"], approve=["another"])

    Question.objects.update(expires_at=timezone.now())
    with pytest.raises(Conflict, match="expired"):
        eve.call("memory_question_reply", **reply)
    assert answer_of(sam, question)["status"] == "expired"
    asking.sweep()
    assert Question.objects.exists()
    assert not Release.objects.exists()
    Question.objects.update(expires_at=timezone.now() - timedelta(days=31))
    asking.sweep()
    assert not Question.objects.exists()


def test_ones_own_departments_answer_while_one_reads_them(acme, sam, sue):
    sue.share(LAUNCH, "Sales")
    sue.call("memory_claim", text="The Heron launch will slip.")
    acme.set_answering("Sales", "closed")
    question = sam.call("memory_ask_depts", question=WHEN, scope="Sales")
    assert {claim["kind"] for claim in question["claims"]} == {"fact", "hypothesis"}
    acme.join(sam, "Legal")
    assert answer_of(sam, question)["claims"] == []


def test_a_long_memory_answers_with_one_passage(acme, sam, eve):
    acme.set_answering("Engineering", "open")
    filler = "\n\n".join(
        f"Shelf {n} holds spare cables and old badges for visitors." for n in range(60)
    )
    eve.share(f"{filler}\n\n{LAUNCH}", "Engineering", answerable=True)
    (text,) = texts(sam.call("memory_ask_depts", question=WHEN)["claims"])
    assert LAUNCH in text
    assert "Shelf 1 " not in text


@pytest.mark.django_db(transaction=True)
def test_approvals_at_once_stay_within_the_budget(acme, sam, eve):
    lawyer = acme.join("lee@example.com", "Legal")
    eve.share(LAUNCH, "Engineering")
    lawyer.share("The Heron launch needs a permit.", "Legal")
    question = sam.call("memory_ask_depts", question=WHEN, budget=1)
    reply = {"id": question["id"]}
    replies = [
        partial(who.call, "memory_question_reply", **reply, approve=preview(who, question)[0]["id"])
        for who in (eve, lawyer)
    ]
    assert sorted(type(each).__name__ for each in at_once(*replies)) == ["Conflict", "dict"]
    assert len(answer_of(sam, question)["claims"]) == 1


def test_bad_questions_are_refused_by_name(acme, sam, outsider, monkeypatch):
    for error, given in [
        (InvalidArgument, {"question": " \0"}),
        (TooLarge, {"question": "x" * 1001}),
        (NotFound, {"departments": ["Sale"]}),
        (InvalidArgument, {"departments": ["Legal"], "scope": "Commercial"}),
        (InvalidArgument, {"budget": 10**30}),
    ]:
        with pytest.raises(error):
            sam.call("memory_ask_depts", **{"question": WHEN} | given)
    assert sam.call("memory_ask_depts", question="?\ud800")["claims"] == []
    sam.share("K7", "Sales")
    sam.share("K7 (C++)", "Sales")
    assert sam.call("memory_ask_depts", question="K7", budget=2)["claims"]
    monkeypatch.setattr(limits, "QUESTIONS_A_DAY", 2)
    with pytest.raises(RateLimited):
        sam.call("memory_ask_depts", question=WHEN)
    assert "memory_ask_depts" not in [each.name for each in registry.tools_for(outsider.caller)]


def test_a_rival_elsewhere_is_told_of_only_when_it_was_given_too(acme, sam, eve):
    eve.share(LAUNCH, "Engineering", answerable=True)
    lawyer = acme.join("lee@example.com", "Legal")
    lawyer.share("The Heron launch is on 2 May.", "Legal", answerable=True)
    for name, disputed in (("Engineering", [False]), ("Legal", [True, True])):
        acme.set_answering(name, "open")
        claims = sam.call("memory_ask_depts", question=WHEN)["claims"]
        assert [claim["disputed"] for claim in claims] == disputed
