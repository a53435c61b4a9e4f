"""One's own pages, for a caller that also reads a shared space."""

from dataclasses import replace

import pytest

from core import hooks
from memory.models import Job, Memory
from memory.writing.copying import copy_memory
from tests.pages.markup import listed, words
from tests.pages.test_visits import POSTED, addresses, stored
from tests.support.memory import work
from tests.support.topics import place
from tests.support.visits import disagree, furnish

pytestmark = pytest.mark.usefixtures("hashed")

OWNER = "Acme / <i>Sales"


@pytest.fixture
def shared(owner, teammate, monkeypatch):
    """The teammate's space, which the owner reads."""
    space = teammate.caller.space

    def widen(caller):
        is_reader = caller.user_id == owner.user.pk
        return replace(caller, shared=(space,), owners={space.uid: OWNER}) if is_reader else caller

    monkeypatch.setattr(hooks.widen_caller, "_functions", [widen])
    return space


@pytest.fixture
def ferries(owner, teammate, shared):
    mine = owner.call("memory_add", text="The ferry is red.")["id"]
    theirs = teammate.call("memory_add", text="The ferry leaves at seven.")["id"]
    place()
    return mine, theirs


def test_no_route_fails_on_or_changes_what_is_shared(web, teammate, shared):
    made = furnish(teammate)
    before = stored()
    for name, address in addresses(made).items():
        assert web.get(address, {"q": "ferry"}).status_code in (200, 403, 404, 405), name
        if any(uid in address for uid in made.values()):
            reply = web.post(address, POSTED)
            assert reply.status_code in (403, 404, 405) or name == "memory", name
    assert stored() == before


def test_a_shared_memory_is_labelled_and_offers_no_change(web, shared, ferries):
    mine, theirs = ferries
    for address in ("/app/", "/app/memories/", "/app/search/?q=ferry", "/app/ask/?q=ferry+leaves"):
        reply = web.get(address)
        assert reply.text.count('class="badge shared"') == 1, address
        assert OWNER in words(reply)
        assert "<i>" not in reply.text
    for start in ("/app/memories/", "/app/map/panel/"):
        assert f"{start}{mine}/edit/" in web.get(f"{start}{mine}/").text
        reply = web.get(f"{start}{theirs}/")
        assert OWNER in words(reply)
        assert not any(f"{theirs}/{act}/" in reply.text for act in ("edit", "pin", "delete"))
        assert "may read but not change" in words(web.get(f"{start}{theirs}/edit/"))
    assert f"/in/{shared.uid}/app/memories/{theirs}/" in web.get(f"/app/memories/{theirs}/").text


def test_a_shared_conflict_is_shown_but_settled_elsewhere(web, teammate, shared):
    conflict = disagree(teammate)
    assert "Nothing to settle" in words(web.get("/app/conflicts/"))
    assert web.get("/app/").context["open_conflicts"] == 0
    uid = listed(listing := web.get("/app/memories/"))[0]
    assert words(listing).count("In conflict") == 2
    page = web.get(f"/app/memories/{uid}/").text
    assert f"/in/{shared.uid}/app/conflicts/#conflict-{conflict}" in page
    assert "/settle/" not in page


def test_an_export_can_keep_to_one_space(web, owner, shared, ferries):
    for space, count in (("", 2), (owner.caller.space.uid, 1)):
        web.post("/app/transfer/", {"format": "csv", "space": space})
        work()
        assert Job.objects.latest("pk").report["count"] == count


def test_the_map_and_the_graph_name_owners(web, ferries):
    mine, theirs = ferries
    ends = [trail[-1] for trail in web.get("/app/map/search/?q=ferry").json()["trails"]]
    for nodes in (ends, web.get("/app/map/graph/overview/").json()["nodes"]):
        assert {node["id"]: node.get("owner") for node in nodes} == {mine: None, theirs: OWNER}
    [facts] = [each for each in web.get("/app/map/top/").json()["children"] if each["size"]]
    tops = {each.get("owner"): each["id"] for each in facts["children"]}
    assert set(tops) == {None, OWNER}
    assert OWNER in words(web.get(f"/app/map/panel/{tops[OWNER]}/"))


def test_lists_filter_by_space(web, outsiders_web, owner, outsider, shared, ferries):
    for address in ("/app/memories/", "/app/search/"):
        assert f"Space All Yours {OWNER}" in " ".join(
            words(web.get(address)).replace("Space", "Space ").split()
        )
        for space, uid in zip((owner.caller.space, shared), ferries, strict=True):
            assert listed(web.get(address, {"q": "ferry", "space": space.uid})) == [uid]
        refused = web.get(address, {"q": "ferry", "space": outsider.caller.space.uid})
        assert "No space has the id" in words(refused)
        assert 'name="space"' not in outsiders_web.get(address).text
    nodes = web.get("/app/map/graph/overview/", {"space": shared.uid}).json()["nodes"]
    assert [node["id"] for node in nodes] == [ferries[1]]


def test_a_copy_names_its_origin_and_is_ones_own(web, owner, teammate):
    original = Memory.objects.get(uid=teammate.call("memory_add", text="Blue.")["id"])
    uid = copy_memory(original=original, into=owner.caller, origin="agent scout")["id"]
    assert "From agent scout" in words(web.get("/app/memories/"))
    assert f"{uid}/edit/" in web.get(f"/app/memories/{uid}/").text
