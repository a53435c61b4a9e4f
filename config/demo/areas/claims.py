"""Claims with several roots, a disagreement, and a question that three departments answer."""

from typing import Any

from config.demo.areas.organisation import address, colleagues, own_organisation
from config.demo.sample import ago, item, read
from fernery import Client
from orgs.models import Claim, Question


def fill(client: Client) -> None:
    story, org = read("claims"), own_organisation(client)
    # Only a start that was interrupted has left any, and these steps would add them again.
    Question.objects.filter(organisation__uid=org).delete()
    Claim.objects.filter(organisation__uid=org).exclude(made=Claim.Made.SHARED).delete()
    with colleagues(client) as people:
        for age, each in enumerate(story["shares"], 3):
            for sharer in map(people.__getitem__, each["by"]):
                uid = sharer.call("memory_add", **item(each["text"], days_ago=age)).data["id"]
                where = {"to": each["to"], "organisation": org}
                sharer.call("memory_share", id=uid, answerable=each.get("answerable"), **where)
        _roll_up(people, org, story["roll_up"], story["verified"])
        _request(people, org, story["to_verify"])
        due = ago(-story["prediction"]["days"])
        client.call("memory_claim", text=story["prediction"]["text"], due_at=due, organisation=org)
        _ask(people, org, story["asked"], story["waiting"])


def _claims(client: Client, org: str, text: str) -> list[str]:
    found = client.call("memory_claims", query=text, organisation=org)
    return [each["id"] for each in found.data["items"]]


def _roll_up(
    people: dict[str, Client], org: str, roll_up: dict[str, str], verified: dict[str, str]
) -> None:
    demo = people["demo"]
    bases = _claims(demo, org, roll_up["of"])
    made = demo.call("memory_claim", rests_on=bases, to=roll_up["to"], organisation=org)
    request = demo.call(
        "memory_claim_verify",
        id=made.data["id"],
        question=verified["question"],
        verifier=address(verified["by"]),
    )
    people[verified["by"]].call(
        "memory_claim_verify", id=request.data["id"], answer=verified["answer"]
    )


def _request(people: dict[str, Client], org: str, wanted: dict[str, str]) -> None:
    if not people["demo"].call("memory_questions", organisation=org).data["to_verify"]:
        requester = people[wanted["by"]]
        requester.call(
            "memory_claim_verify",
            id=_claims(requester, org, wanted["claim"])[0],
            question=wanted["question"],
            verifier=address("demo"),
        )


def _ask(
    people: dict[str, Client], org: str, asked: dict[str, str], waiting: dict[str, Any]
) -> None:
    terms = {"days": 90, "organisation": org}
    uid = people["demo"].call("memory_ask_depts", question=asked["question"], **terms).data["id"]
    approver = people[asked["approver"]]
    shown = approver.call("memory_questions", id=uid).data["incoming"]["would_leave"]
    approver.call("memory_question_reply", id=uid, approve=[claim["id"] for claim in shown])
    people[waiting["by"]].call(
        "memory_ask_depts",
        question=waiting["question"],
        departments=waiting["departments"],
        **terms,
    )
