"""Claims with several roots, a disagreement, and a question that three departments answer."""

from typing import Any

from config.demo.areas.organisation import address, colleagues
from config.demo.sample import ago, item, read
from fernery import Client
from orgs.models import Claim, Question


def fill(client: Client) -> None:
    story, name = read("claims"), read("organisation")["name"]
    # Only a start that was interrupted has left any, and these steps would add them again.
    Question.objects.filter(organisation__name=name).delete()
    Claim.objects.filter(organisation__name=name).exclude(made=Claim.Made.SHARED).delete()
    with colleagues(client) as people:
        for age, each in enumerate(story["shares"], 3):
            for sharer in map(people.__getitem__, each["by"]):
                uid = sharer.call("memory_add", **item(each["text"], days_ago=age)).data["id"]
                sharer.call(
                    "memory_share", id=uid, to=each["to"], answerable=each.get("answerable")
                )
        _roll_up(people, story["roll_up"], story["verified"])
        _request(people, story["to_verify"])
        due = ago(-story["prediction"]["days"])
        client.call("memory_claim", text=story["prediction"]["text"], due_at=due)
        _ask(people, story["asked"], story["waiting"])


def _claims(client: Client, text: str) -> list[str]:
    return [each["id"] for each in client.call("memory_claims", query=text).data["items"]]


def _roll_up(people: dict[str, Client], roll_up: dict[str, str], verified: dict[str, str]) -> None:
    demo = people["demo"]
    made = demo.call("memory_claim", rests_on=_claims(demo, roll_up["of"]), to=roll_up["to"])
    request = demo.call(
        "memory_claim_verify",
        id=made.data["id"],
        question=verified["question"],
        verifier=address(verified["by"]),
    )
    people[verified["by"]].call(
        "memory_claim_verify", id=request.data["id"], answer=verified["answer"]
    )


def _request(people: dict[str, Client], wanted: dict[str, str]) -> None:
    if not people["demo"].call("memory_questions").data["to_verify"]:
        requester = people[wanted["by"]]
        requester.call(
            "memory_claim_verify",
            id=_claims(requester, wanted["claim"])[0],
            question=wanted["question"],
            verifier=address("demo"),
        )


def _ask(people: dict[str, Client], asked: dict[str, str], waiting: dict[str, Any]) -> None:
    uid = people["demo"].call("memory_ask_depts", question=asked["question"], days=90).data["id"]
    approver = people[asked["approver"]]
    shown = approver.call("memory_questions", id=uid).data["incoming"]["would_leave"]
    approver.call("memory_question_reply", id=uid, approve=[claim["id"] for claim in shown])
    people[waiting["by"]].call(
        "memory_ask_depts",
        question=waiting["question"],
        departments=waiting["departments"],
        days=90,
    )
