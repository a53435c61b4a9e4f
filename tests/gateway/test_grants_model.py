"""Random grants, expiries, revocations and pauses, held against a model of a few lines."""

import random
from itertools import permutations

import pytest
from django.utils import timezone

from agents_app.models import Grant
from tests.support.agents import make_agent

NAMES = ("a", "b", "c")
COLLECTIONS = ("barn", "house")


def expected(held, paused, grantee, owner, permission):
    """The status, and the collections covered."""
    between = [key[2:] for key in held if key[:2] == (owner, grantee)]
    if grantee not in paused and not between:
        return 404, set()
    covered = {collection for kind, collection in between if kind == permission}
    if not covered or paused & {grantee, owner}:
        return 403, set()
    return 200, set(COLLECTIONS) if None in covered else covered


def change(chance, api, held, paused):
    act = chance.choice(["grant"] * 5 + ["revoke", "expire", "pause"] + ["resume"] * 2)
    if act in ("pause", "resume"):
        name = chance.choice(sorted(paused) if act == "resume" and paused else NAMES)
        api.post(f"agents/{name}/{act}/")
        (paused.add if act == "pause" else paused.discard)(name)
    elif act == "grant":
        terms = chance.choice(["read", "offer"]), chance.choice([None, *COLLECTIONS])
        key = (*chance.sample(NAMES, 2), *terms)
        body = dict(zip(("owner", "grantee", "permission", "collection"), key, strict=True))
        held[key] = api.post("grants/", **body).json()["id"]
    elif held and act == "revoke":
        api.send("DELETE", f"grants/{held.pop(chance.choice(list(held)))}/")
    elif held:
        uid = held.pop(chance.choice(list(held)))
        Grant.objects.filter(uid=uid).update(expires_at=timezone.now())


@pytest.mark.parametrize("seed", [1, 2])
def test_asks_and_offers_agree_with_the_model(api, api_with, owner, seed):
    chance, held, paused, seen = random.Random(seed), {}, set(), set()
    bots = {name: make_agent(owner, name) for name in NAMES}
    items = [{"text": f"A {each} gate.", "collection": each} for each in COLLECTIONS]
    first = {n: bot.call("memory_add_many", items=items)["results"][0] for n, bot in bots.items()}
    question = {"query": "gate", "min_relevance": 0}

    def found(response):
        hits = response.json().get("data", {"hits": []})["hits"]
        return {(hit["agent"], hit["collection"]) for hit in hits}

    for _ in range(25):
        change(chance, api, held, paused)
        grantee, target = chance.choice(list(permutations(NAMES, 2)))
        door = api_with(bots[grantee].key)
        reach = {other: expected(held, paused, grantee, other, "read") for other in NAMES}
        asked = door.post("memory_ask_agent", agent=target, **question)
        status, covered = reach[target]
        assert (asked.status_code, found(asked)) == (status, {(target, c) for c in covered})
        everything = {(other, c) for other, (_, each) in reach.items() for c in each}
        assert found(door.post("memory_ask_agents", **question)) == everything

        into = chance.choice(COLLECTIONS)
        offered = door.post(
            "memory_offer_to_agent", agent=target, id=first[grantee]["id"], collection=into
        )
        allowed, covered = expected(held, paused, grantee, target, "offer")
        assert offered.status_code == (403 if covered and into not in covered else allowed)
        assert {each["id"] for each in api.get("grants/").json()["results"]} == set(held.values())
        seen |= {status, offered.status_code}
    assert seen == {200, 403, 404}
