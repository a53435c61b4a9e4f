import pytest

from agents_app.models import Agent, WireEvent
from core import limits
from tests.support.agents import grant, make_agent


def test_an_agents_life(api, api_with, failure):
    servers = ["calendar", {"name": "git", "url": "https://ines:hunter2secret@example.com/mcp"}]
    made = api.post(
        "agents/", name="scout v1.2", capabilities=["write", "read"], mcp_servers=servers
    )
    assert (made.status_code, made.json()["capabilities"]) == (201, ["read", "write"])
    assert [each["name"] for each in made.json()["mcp_servers"]] == ["calendar", "git"]
    assert "hunter2" not in made.text
    path = f"agents/{made.json()['id']}/"
    assert api.get("agents/").json()["results"] == [api.get("agents/scout v1.2/").json()]
    changed = api.send("PATCH", path, {"name": "scout", "role": "Look."}).json()
    assert changed == made.json() | {"name": "scout", "role": "Look."}

    key = api.post(f"{path}keys/").json()
    assert (key["capabilities"], key["agent"]) == (["read", "write"], "scout")
    scout = api_with(key.pop("secret"))
    assert api.get(f"{path}keys/").json()["results"] == [key]
    assert key in api.get("keys/").json()["results"]
    assert scout.post("memory_add", text="The hay is dry.").status_code == 200
    assert api.post("memory_list").json()["data"]["items"] == []
    assert failure(scout.get("agents/")) == failure(scout.get("keys/")) == (403, "forbidden")

    assert api.post(f"{path}pause/").json()["status"] == "paused"
    assert failure(scout.post("memory_list")) == (403, "forbidden")
    assert WireEvent.objects.values_list("door", "error").latest("pk") == ("rest", "forbidden")
    assert api.post(f"{path}resume/").json()["status"] == "active"
    assert api.send("DELETE", f"{path}keys/{key['id']}/").status_code == 204
    assert failure(scout.post("memory_list")) == (401, "unauthenticated")
    assert api.send("DELETE", path).json() == {"deleted": 1}
    assert failure(api.get(path)) == (404, "not_found")


def test_a_grant_is_made_by_names_once_and_revoked(api, owner, failure):
    make_agent(owner, "a"), make_agent(owner, "b")
    made = api.post("grants/", owner="a", grantee="b", permission="read")
    assert (made.status_code, made.json()["owner"], made.json()["grantee"]) == (201, "a", "b")
    again = api.post("grants/", owner="a", grantee="b", permission="read", expires_at="2999-01-01")
    assert again.json() == made.json() | {"expires_at": "2999-01-01T00:00:00Z"}
    assert api.get("grants/").json()["results"] == [again.json()]
    path = f"grants/{made.json()['id']}/"
    assert api.send("DELETE", path).status_code == 204
    assert failure(api.send("DELETE", path)) == (404, "not_found")


def test_another_account_sees_and_changes_nothing(api_with, owner, outsider, failure):
    a, b = make_agent(owner, "a"), make_agent(owner, "b")
    path, theirs = f"agents/{a.agent.uid}/", api_with(outsider.key)
    key = a.agent.space.keys.get().uid
    make_agent(outsider, "spy")
    for response in [
        theirs.get(path),
        theirs.send("DELETE", path),
        theirs.post(f"{path}pause/"),
        theirs.post(f"{path}keys/"),
        theirs.send("DELETE", f"keys/{key}/"),
        theirs.send("DELETE", f"agents/spy/keys/{key}/"),
        theirs.send("DELETE", f"grants/{grant(a, b).uid}/"),
        theirs.post("grants/", owner=a.agent.uid, grantee="spy", permission="read"),
    ]:
        assert failure(response) == (404, "not_found")


def test_bad_input_is_named(api, owner, failure):
    make_agent(owner, "a"), make_agent(owner, "b")
    pair = {"owner": "a", "grantee": "b", "permission": "read"}
    for path, body, status, cause in [
        ("agents/", {"name": " \x00\x1f"}, 400, "name"),
        ("agents/", {"name": "A"}, 409, "already"),
        ("agents/", {"name": "c", "capabilities": ["manage"]}, 400, "manage"),
        ("agents/", {"name": "c", "capabilities": []}, 400, "capabilities"),
        ("agents/", {"name": "c", "role": "x" * (limits.ROLE_CHARS + 1)}, 413, "role"),
        ("agents/", {"name": "c", "mcp_servers": [7]}, 400, "mcp_servers"),
        ("agents/a%00b/pause/", {}, 404, "no agent"),
        ("agents/a/keys/", {"capabilities": ["fly"]}, 400, "fly"),
        ("grants/", pair | {"grantee": "A"}, 400, "two agents"),
        ("grants/", pair | {"grantee": "\ud800"}, 404, "no agent"),
        ("grants/", pair | {"permission": "write"}, 400, "permission"),
        ("grants/", pair | {"expires_at": "2001-01-01"}, 400, "future"),
        ("memory_offers", {"cursor": "9" * 30}, 400, "cursor"),
        ("memory_offer_to_agent", {"agent": "a", "id": "x"}, 403, "agent's key"),
    ]:
        response = api.send("POST", path, body)
        assert (failure(response)[0], cause in response.text) == (status, True), body
    assert Agent.objects.count() == 2


@pytest.mark.parametrize("tool", ["memory_offer_to_agent", "memory_offer_resolve"])
def test_a_stored_reply_does_not_outlive_the_memory_offered(api_with, owner, failure, tool):
    a, b = make_agent(owner, "a"), make_agent(owner, "b")
    grant(b, a, "offer")
    uid = a.call("memory_add", text="The safe's code is in the barn.")["id"]
    arguments, key = {"agent": "b", "id": uid, "note": "Where the code is"}, a.key
    if tool == "memory_offer_resolve":
        offer = a.call("memory_offer_to_agent", **arguments)
        arguments, key = {"id": offer["id"], "action": "accept"}, b.key
    first, repeat = (api_with(key).post(tool, once="1", **arguments) for _ in range(2))
    assert (first.status_code, first.json()) == (200, repeat.json())
    a.call("memory_delete", id=uid)
    assert failure(api_with(key).post(tool, once="1", **arguments)) == (409, "conflict")
