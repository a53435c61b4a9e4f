"""Installing through the REST API and the pages."""

import pytest
from django.urls import reverse

from marketplace.installing import changes
from skills.format import SkillFiles
from skills.services import create_skill, save_version
from tests.support.agents import make_agent
from tests.support.installing import Shelf, install, publish
from tests.support.memory import listed, work

SPRAY = "Never spray during blossom."


@pytest.fixture
def api(client, owner):
    def call(method, path, key=owner.key, **body):
        send, headers = getattr(client, method), {"Authorization": f"Bearer {key}"}
        given = {"data": body, "content_type": "application/json"} if method == "post" else {}
        reply = send(f"/api/v1/listings/{path}/", headers=headers, **given)
        return reply.status_code, reply.json()

    return call


def test_the_api_goes_from_installing_to_uninstalling(api, owner, shelf):
    status, made = api("post", f"{shelf.listing.uid}/install", version=1)
    assert (status, made["status"], made["memories"], made["agent"]) == (201, "ready", 3, None)
    assert api("get", "installed")[1]["results"] == [made]
    one = f"installed/{made['id']}"
    rule = api("get", f"{one}/review")[1]["results"][1]
    assert (rule["text"], rule["replaces"]) == (SPRAY, None)
    accepted = api("post", f"{one}/review", action="accept", version=1, rules=[rule["id"]])
    assert accepted[1]["rules_waiting"] == 1
    shelf.change(SPRAY, "Spray at dusk.").publish()
    assert api("get", one)[1]["latest_version"] == 2
    [item] = api("get", f"{one}/update")[1]["items"]
    assert (item["before"]["text"], item["after"]["text"]) == (SPRAY, "Spray at dusk.")
    assert item["needs_review"]
    assert api("post", f"{one}/update", version=3)[0] == 409
    assert api("post", f"{one}/update", version=2)[1]["rules_waiting"] == 2
    removed = api("delete", one)[1]
    assert (removed["facts"], removed["rules"], listed(owner)) == (3, 1, [])


def test_the_api_refuses_by_name(api, owner, outsider, shelf):
    one, installing = (
        f"installed/{install(owner, shelf.listing).uid}",
        f"{shelf.listing.uid}/install",
    )
    bot, reader = make_agent(owner, "scout"), owner.new_key("manage", "read")
    for expected, method, path, given in [
        (403, "get", f"{one}/review", {"key": bot.key}),
        (403, "post", installing, {"key": reader}),
        (403, "post", installing, {"key": owner.new_key(collection="apples")}),
        (403, "delete", one, {"key": reader}),
        (404, "get", f"{one}/update", {"key": outsider.key}),
        (404, "get", "installed/a%00b", {}),
        (404, "post", "a%00b/install", {}),
        (404, "post", installing, {"agent": "nobody\0"}),
        (404, "post", f"{one}/review", {"action": "accept", "version": 1, "rules": ["a\0"]}),
        (400, "post", installing, {"version": 10**18}),
        (400, "post", f"{one}/update", {}),
        (400, "post", f"{one}/review", {"action": "accept", "version": 1, "rules": []}),
    ]:
        status, reply = api(method, path, **given)
        assert status == expected, reply


def test_markup_stays_text_and_hidden_characters_are_shown(client, owner, teammate, hashed):
    markup = "<img src=x onerror=alert(1)>"
    shelf = Shelf(teammate).add(
        f"Rule\u200b {markup}", type="procedural", title=markup, tags=[markup]
    )
    shelf.add(f"Fact {markup}").publish(title=markup)
    made = install(owner, shelf.listing)
    shelf.change(f"Fact {markup}", f"{markup} fact {markup}").publish(notes=markup)
    client.force_login(owner.user)
    routes = [
        "installation",
        "installation_update",
        "installation_uninstall",
        "installation_review",
    ]
    urls = [reverse("installations"), reverse("listing_install", args=[shelf.listing.uid])]
    for url in urls + [reverse(route, args=[made.uid]) for route in routes]:
        shown = client.get(url).text
        assert "&lt;img" in shown
        assert "<img src=x" not in shown
    assert "⟨U+200B⟩" in shown


def test_pages_show_progress_and_send_a_stale_form_back(
    client, owner, outsider, shelf, monkeypatch
):
    monkeypatch.setattr(changes, "AT_ONCE_ITEMS", 1)
    client.force_login(owner.user)
    choosing = reverse("listing_install", args=[shelf.listing.uid])
    assert "secateurs" not in client.get(choosing).text
    own_page = client.post(choosing, {"version": 1}).url
    assert "Waiting for a worker" in client.get(own_page).text
    work()
    assert client.get(own_page, headers={"HX-Request": "true"}).headers["HX-Refresh"] == "true"
    shelf.add("Pears ripen indoors.").publish().add("Quinces are cooked.").publish()
    stale = client.post(f"{own_page}update/", {"version": 2}, follow=True).text
    assert "now at version 3" in stale
    assert "Quinces are cooked." in stale
    client.force_login(outsider.user)
    assert client.get(f"{own_page}update/").status_code == 404


def test_the_list_takes_a_fixed_number_of_queries(
    client, owner, shelf, django_assert_max_num_queries
):
    for name in "abcdef":
        install(owner, shelf.listing, agent=make_agent(owner, name).agent.uid)
    client.force_login(owner.user)
    with django_assert_max_num_queries(10):
        assert client.get(reverse("installations")).text.count("Review 2 rules") == 6


def test_a_skill_goes_through_the_pages_and_the_api(api, client, owner, teammate):
    def files(body):
        return SkillFiles(name="grafting", description="Graft a tree.", body=body)

    skill = create_skill(caller=teammate.caller, files=files("Cut."))
    listing, bot = publish(teammate, skill="grafting"), make_agent(owner, "scout")
    client.force_login(owner.user)
    choosing = reverse("listing_install", args=[listing.uid])
    assert "You, and this agent" in client.get(choosing).text
    own_page = client.post(choosing, {"version": 1, "agent": bot.agent.uid}).url
    assert "Given to scout." in client.get(own_page).text
    assert "Review the skill" in client.get(reverse("installations")).text
    assert "Approve and activate" in client.get(f"{own_page}review/", follow=True).text
    one = own_page.removeprefix("/marketplace/").rstrip("/")
    assert api("post", f"{one}/review", action="accept", version=1)[1]["active"]
    save_version(caller=teammate.caller, skill=skill, files=files("Bind."))
    publish(teammate, listing.uid)
    assert "<ins>Bind.</ins>" in client.get(f"{own_page}update/").text
    [file] = api("get", f"{one}/update")[1]["files"]
    assert file["hunks"][0][-1] == {"kind": "added", "text": "Bind."}
    assert (
        "The skill is inactive"
        in client.post(f"{own_page}update/", {"version": 2}, follow=True).text
    )
    assert "deletes the skill" in client.get(f"{own_page}uninstall/").text
