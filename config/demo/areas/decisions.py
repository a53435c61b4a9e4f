"""Decisions, and then a change of premise that puts one up for review."""

from config.demo.sample import item, read
from fernery import Client

_BUSIER = "The booking website takes about thirty bookings a day."


def fill(client: Client) -> None:
    ids: list[str] = []
    for each in read("decisions"):
        found = client.call("decision_recall", situation=each["scenario"], include_all=True)
        same = [one for one in found.data["precedents"] if one["scenario"] == each["scenario"]]
        if same:
            decision = same[0]
        else:
            decision = client.call(
                "decision_record",
                scenario=each["scenario"],
                choice=each["choice"],
                reasoning=each["reasoning"],
                premises=[
                    client.call("memory_get", key=key).data["id"] for key in each["premises"]
                ],
                caused_by=[ids[each["after"]]] if "after" in each else [],
            ).data
        if "held" in each and not decision["applied"]:
            client.call("decision_outcome", id=decision["id"], held=each["held"])
        ids.append(decision["id"])
    client.call("memory_add", **item(_BUSIER, days_ago=4, key="website/bookings"))
