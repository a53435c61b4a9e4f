import pytest

from orgs.services.joining import accept_invitation
from tests.support.agents import make_agent
from tests.support.orgs import make_org


@pytest.fixture
def acme(owner, teammate):
    company = make_org(owner, "Acme", {"Sales": None, "Legal": None})
    company.join(teammate, "Sales")
    return company


def test_an_organisation_from_founding_to_deletion(api, api_with, teammate):
    made = api.post("orgs/", name="Acme\n Ltd")
    org = f"orgs/{made.json()['id']}"
    assert (made.status_code, made.json()["name"], made.json()["role"]) == (
        201,
        "Acme Ltd",
        "owner",
    )
    sales = api.post(f"{org}/departments", name="Sales").json()
    nordics = api.post(f"{org}/departments/", name="Nordics", parent=sales["id"]).json()
    assert nordics["parent"] == sales["id"]

    sent = api.post(
        f"{org}/invitations/", email=teammate.user.email, department="nordics", once="1"
    )
    again = api.post(
        f"{org}/invitations/", email=teammate.user.email, department="nordics", once="1"
    )
    assert again.json()["link"] == sent.json()["link"]
    assert "link" not in api.get(f"{org}/invitations/").json()["results"][0]
    member = accept_invitation(user=teammate.user, token=sent.json()["link"].split("/")[-2]).uid

    changed = api.send("PATCH", f"{org}/members/{member}/", {"role": "admin"}).json()
    assert (changed["role"], changed["department"]) == ("admin", nordics["id"])
    project = api.post(f"{org}/projects/", name="Launch", members=[teammate.user.email]).json()
    assert project["members"] == [member]
    assert api.send("PATCH", f"{org}/projects/{project['id']}/", {"members": []}).json() == {
        **project,
        "members": [],
    }
    theirs = api_with(teammate.key)
    uid = theirs.post("memory_add", text="Oslo pays in kroner.").json()["data"]["id"]
    assert theirs.post("memory_share", id=uid, to="Nordics").status_code == 200
    removed = api.send("DELETE", f"{org}/departments/{nordics['id']}/?people_to=Sales").json()
    assert (removed["project"]["space"], removed["project"]["members"]) == (
        nordics["space"],
        [member],
    )
    assert theirs.get(f"{org}/").json()["department"] == sales["id"]

    assert theirs.send("DELETE", f"{org}/").status_code == 403
    assert theirs.send("DELETE", f"{org}/members/{member}/").status_code == 204
    assert theirs.get(f"{org}/").status_code == 404
    assert api.send("DELETE", f"{org}/").status_code == 204
    assert api.get("orgs/").json()["results"] == []


def test_members_are_refused_and_outsiders_see_nothing(acme, api_with, owner, teammate, outsider):
    org, boss = f"orgs/{acme.uid}", acme.membership(owner).uid
    project = acme.project("Launch", teammate).uid
    changes = [
        ("PATCH", "", {"name": "Mine"}),
        ("DELETE", "", {}),
        ("POST", "departments/", {"name": "New"}),
        ("PATCH", "departments/Legal/", {"parent": "Sales"}),
        ("PATCH", "departments/Legal/", {"answering": "open"}),
        ("DELETE", "departments/Legal/", {}),
        ("POST", "projects/", {"name": "New"}),
        ("PATCH", f"projects/{project}/", {"members": []}),
        ("DELETE", f"projects/{project}/", {}),
        ("PATCH", f"members/{acme.membership(teammate).uid}/", {"department": "Legal"}),
        ("DELETE", f"members/{boss}/", {}),
        ("GET", "invitations/", {}),
        ("POST", "invitations/", {"email": "a@example.com"}),
    ]
    confined = owner.new_key(collection="notes")
    for key, status in [(teammate.key, 403), (outsider.key, 404), (confined, 403)]:
        for method, path, body in changes:
            assert api_with(key).send(method, f"{org}/{path}", body).status_code == status, path
    own = api_with(teammate.key).send("PATCH", f"{org}/departments/Sales/", {"answering": "open"})
    assert own.json()["answering"] == "open"
    acme.join(teammate, role="admin")
    for member, body in [
        (boss, {"role": "member"}),
        (acme.membership(teammate).uid, {"role": "owner"}),
    ]:
        assert (
            api_with(teammate.key).send("PATCH", f"{org}/members/{member}/", body).status_code
            == 403
        )


def test_an_admin_assigns_only_agents_that_were_put_forward(acme, api, api_with, teammate):
    bot, agents = make_agent(teammate, "scout"), f"orgs/{acme.uid}/agents/"
    theirs = api_with(teammate.key)
    assert api.post(agents, agent=bot.agent.uid, department="Legal").status_code == 404
    assert theirs.post(agents, agent="scout", department="Legal").status_code == 403
    assert api.get(agents).json()["results"] == []

    one = f"{agents}{theirs.post(agents, agent='scout').json()['id']}/"
    assert bot.caller.shared == ()
    assert theirs.send("PATCH", one, {"department": "Legal"}).status_code == 403
    assert api.send("PATCH", one, {"department": "Legal"}).json()["department"] == acme["Legal"].uid
    assert acme["Legal"].space.ref in bot.caller.shared
    assert api_with(bot.key).get("orgs/").status_code == 403
    assert theirs.send("DELETE", one).status_code == 204
    assert bot.caller.shared == ()


def test_bad_input_names_its_cause(acme, api, owner):
    org = f"orgs/{acme.uid}"
    for method, path, body, status, cause in [
        ("POST", "orgs/", {"name": "\x00"}, 400, "name"),
        ("POST", "orgs/", {"name": "x" * 256}, 413, "name"),
        ("GET", "orgs/%00/", {}, 404, "no organisation"),
        ("DELETE", "orgs/%00/", {}, 404, "no organisation"),
        ("GET", f"{org}/members/%00/", {}, 404, "no member"),
        ("POST", f"{org}/departments/", {"name": "A", "parent": "\ud800"}, 404, "no department"),
        ("POST", f"{org}/departments/", {"name": "SALES"}, 409, "already"),
        ("DELETE", f"{org}/departments/Sales/?people_to=Sales", {}, 400, "people_to"),
        ("POST", f"{org}/projects/", {"name": "A", "members": ["nobody"]}, 404, "nobody"),
        ("POST", f"{org}/invitations/", {"email": "a@example.com", "role": "king"}, 400, "role"),
        ("DELETE", f"{org}/members/{acme.membership(owner).uid}/", {}, 409, "needs an owner"),
    ]:
        reply = api.send(method, path, body)
        assert (reply.status_code, cause in reply.json()["error"]["message"]) == (status, True), (
            path
        )


def test_the_document_describes_the_nested_resources(api):
    paths = api.get("/api/openapi.json").json()["paths"]
    for name in ("departments", "projects", "members", "invitations", "agents"):
        assert {"get", "delete"} <= set(paths[f"/api/v1/orgs/{{org}}/{name}/{{id}}/"])
