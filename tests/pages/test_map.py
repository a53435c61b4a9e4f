"""What the map reads, and what its panel does."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from memory.models import Job, Memory
from memory.pages.map_topics import CHILDREN_AT_A_TIME
from tests.pages.garden import FACTS, FERRY, ITEMS, RULES
from tests.pages.markup import untouched_form, words
from tests.pages.test_safety import MARKUP
from tests.support.memory import add_all, work

pytestmark = pytest.mark.usefixtures("hashed")
ACTS = ["edit/", "pin/", "delete/", "nest/", "attach/"]


@pytest.fixture
def ferry(owner):
    """The id of one memory of an organised store."""
    results = owner.call("memory_add_many", items=ITEMS)["results"]
    work()
    return results[0]["id"]


def panel(uid, act=""):
    return f"/app/map/panel/{uid}/{act}"


def first_topic(web):
    return web.get("/app/map/top/").json()["children"][0]["children"][0]


def change_of(reply):
    return json.loads(reply["HX-Trigger"])["map:changed"]["change"]


def test_the_first_sight_is_the_types_and_one_level_below(web, ferry):
    facts, events, rules = web.get("/app/map/top/").json()["children"]
    assert [each["label"] for each in (facts, events, rules)] == ["Facts", "Events", "Rules"]
    assert {each["kind"] for each in facts["children"]} == {"topic"}
    assert sum(each["size"] for each in facts["children"]) == facts["size"] == len(FACTS)
    assert events["children"] == []
    assert {each["label"] for each in rules["children"]} == set(RULES)


def test_opening_takes_as_many_queries_however_much_is_stored(web, owner, ferry):
    def queries():
        with CaptureQueriesContext(connection) as made:
            web.get("/app/map/")
            web.get("/app/map/top/")
        return len(made)

    before = queries()
    add_all(owner, [f"{text} Noted in week {week}." for text in FACTS for week in range(3)])
    work()
    assert queries() == before


def test_walking_every_branch_meets_each_memory_once(web, ferry):
    def below(uid, cursor=""):
        branch = web.get(f"/app/map/branch/{uid}/", {"cursor": cursor}).json()
        assert len(branch["children"]) <= CHILDREN_AT_A_TIME
        for child in branch["children"]:
            yield from [child["label"]] if child["kind"] == "memory" else below(child["id"])
        if branch["cursor"]:
            yield from below(uid, branch["cursor"])

    assert sorted(below("root")) == sorted(FACTS + RULES)


def test_a_search_gives_the_trail_to_each_hit(web, ferry):
    trail = web.get("/app/map/search/", {"q": "ferry"}).json()["trails"][0]
    assert [step["id"] for step in (*trail[:2], trail[-1])] == ["root", "semantic", ferry]
    assert {step["kind"] for step in trail[2:-1]} == {"topic"}
    assert web.get(f"/app/map/trail/{ferry}/").json()["trail"] == trail


def test_a_memory_is_counted_and_found_before_it_is_placed(web, owner):
    uid = owner.call("memory_add", text=FERRY)["id"]
    assert web.get("/app/map/top/").json()["pending"] == 1
    [trail] = web.get("/app/map/search/", {"q": "ferry"}).json()["trails"]
    assert [step["id"] for step in trail] == ["root", "semantic", uid]


def test_the_map_keeps_to_the_chosen_collection(web, owner):
    add_all(owner, [FERRY], collection="travel")
    add_all(owner, ["The ferry model is on the shelf."], collection="home")
    work()
    every = web.get("/app/map/top/").json()["children"][0]["children"]
    one = web.get("/app/map/top/", {"collection": "travel"}).json()["children"][0]["children"]
    found = web.get("/app/map/search/", {"q": "ferry", "collection": "travel"}).json()["trails"]
    assert {each["label"] for each in every} == {"home", "travel"}
    assert [each["label"] for each in one] == [trail[-1]["label"] for trail in found] == [FERRY]


@pytest.mark.parametrize(
    ("address", "cause"),
    [("search/?q=", "query"), ("branch/semantic/?cursor=x", "cursor")],
)
def test_bad_input_is_refused_in_words(web, address, cause):
    reply = web.get(f"/app/map/{address}")
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


def test_a_topics_card_shows_what_it_holds(web, owner, ferry):
    card = owner.call("memory_describe", id=first_topic(web)["id"])
    shown = words(web.get(panel(card["id"])))
    for expected in (card["label"], card["medoid"]["text"], *card["themes"], *card["entities"]):
        assert expected in shown


def test_an_edit_leaves_alone_what_changed_meanwhile(web, owner):
    uid = owner.call("memory_add", text=FERRY)["id"]
    form = untouched_form(web.get(panel(uid, "edit/")))
    owner.call("memory_update", id=uid, text="The ferry leaves at noon.")
    assert change_of(web.post(panel(uid, "edit/"), form | {"tags": "sea, boats"})) == "edited"
    memory = owner.call("memory_get", id=uid)
    assert (memory["text"], set(memory["tags"])) == ("The ferry leaves at noon.", {"sea", "boats"})


def test_a_refused_change_says_why_and_announces_nothing(web, owner):
    outer, inner = add_all(owner, [FERRY, "Bicycles travel free."])
    owner.call("memory_nest", id=inner, parent=outer)
    replies = [
        web.post(panel(outer, "nest/"), {"parent": inner}),
        web.post(panel(outer, "attach/"), {"file": SimpleUploadedFile("empty.txt", b"")}),
        web.post(panel(outer, "attach/")),
        web.post(panel(outer, "edit/"), {"text": " "}),
        web.post("/app/map/export/"),
    ]
    for reply in replies:
        assert 'role="alert"' in reply.text or "errorlist" in reply.text, reply.request
        assert "HX-Trigger" not in reply
    assert not Job.objects.exists()


def test_a_nested_memory_can_be_taken_out(web, owner):
    outer, inner = add_all(owner, [FERRY, "Bicycles travel free."])
    assert FERRY in words(web.post(panel(inner, "nest/"), {"parent": outer}))
    assert "Bicycles" in words(web.get(panel(outer)))
    web.post(panel(inner, "nest/"))
    assert owner.call("memory_open", id=inner)["inside"] is None


def test_an_outsider_gets_404_from_every_route(web, outsiders_web, outsider, ferry):
    topic = first_topic(web)["id"]
    web.post("/app/map/export/", {"topic": topic})
    own = outsider.call("memory_add", text="Ivy climbs.")["id"]
    before = list(Memory.objects.values())
    reads = [
        *(f"{each}/{uid}/" for each in ("branch", "trail", "panel") for uid in (topic, ferry)),
        *(f"panel/{ferry}/{act}" for act in ("edit/", "delete/", "nest/")),
        f"panel/{own}/nest/?parent={ferry}",
        f"export/{Job.objects.get().uid}/",
    ]
    posted = {"text": "Changed", "pinned": "true", "parent": own}
    replies = [
        *(outsiders_web.get(f"/app/map/{address}") for address in reads),
        *(outsiders_web.post(panel(ferry, act), posted) for act in ACTS),
        outsiders_web.post(panel(own, "nest/"), {"parent": ferry}),
        outsiders_web.post("/app/map/export/", {"topic": topic}),
    ]
    assert [reply.request for reply in replies if reply.status_code != 404] == []
    assert list(Memory.objects.values()) == before
    assert outsiders_web.get("/app/map/top/").json()["size"] == 0
    assert ferry not in outsiders_web.get("/app/map/search/", {"q": FERRY}).text


def test_a_visitor_signs_in_and_a_change_needs_the_csrf_token(client, owner):
    uid = owner.call("memory_add", text=FERRY)["id"]
    for address in ("/app/map/", "/app/map/top/", "/app/map/search/?q=ferry", panel(uid)):
        assert client.get(address).url.startswith("/accounts/login/")
    web = Client(enforce_csrf_checks=True)
    web.force_login(owner.user)
    for address in ("/app/map/export/", *(panel(uid, act) for act in ACTS)):
        assert web.post(address).status_code == 403


def test_users_text_stays_text(web, owner):
    fields = dict.fromkeys(["title", "author", "source", "collection"], MARKUP)
    uid, other = add_all(owner, [MARKUP, f"{MARKUP} again"], tags=[MARKUP], **fields)
    work()
    replies = [
        web.get("/app/map/", {"q": MARKUP, "collection": MARKUP}),
        web.get(panel("semantic")),
        *(web.get(panel(uid, act)) for act in ("", "edit/", "delete/", "nest/")),
        web.get(panel(uid, "nest/"), {"parent": other}),
        web.post(panel(uid, "attach/"), {"file": SimpleUploadedFile(MARKUP, b"fern")}),
    ]
    for reply in replies:
        assert "&lt;img" in reply.text, reply.request
        assert "<img src=x" not in reply.text, reply.request
