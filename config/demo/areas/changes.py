"""Facts that changed, facts that disagree, a settlement and a correction."""

from config.demo.sample import item, read
from fernery import Client

_KEY = "telescope/steps"
_WRONG = "The observatory on Tansy Holm has 211 steps up to the telescope."
_RIGHT = "The observatory on Tansy Holm has 112 steps up to the telescope."
_SETTLES_IT = "Wenna Thistlewood"


def fill(client: Client) -> None:
    stored = client.call("memory_list", status="all", limit=1000).data["items"]
    ids = {memory["text"]: memory["id"] for memory in stored}
    wanted = [*(item(**each) for each in read("changes")), item(_WRONG, days_ago=260, key=_KEY)]
    # Said again on a later day, an old version would count as one more change.
    if _WRONG not in ids:
        ids[_WRONG] = client.call("memory_add_many", items=wanted).data["results"][-1]["id"]
    if _RIGHT not in ids:
        client.call("memory_correct", id=ids[_WRONG], text=_RIGHT)
    for conflict in client.call("memory_conflicts").data["conflicts"]:
        if conflict["later"]["author"] == _SETTLES_IT:
            client.call("memory_resolve", id=conflict["id"], keep="later")
