"""The memory pages of another space."""

import html
import re

import pytest
from django.apps import apps
from django.urls import get_script_prefix, resolve, reverse

from agents_app.models import WireEvent
from agents_app.services.agents import pause_agent
from core import pages
from core.pages import MemoryPanel, url_in
from core.visits import Level
from memory.pages.levels import NEEDS
from memory.pages.urls import at_home
from tests.pages.markup import words
from tests.support.agents import make_agent
from tests.support.orgs import make_org
from tests.support.visits import LISBON, disagree, furnish, let_in

pytestmark = pytest.mark.usefixtures("hashed")

POSTED = {
    **{"text": "Changed", "type": "semantic", "pinned": "true", "helpful": "true", "held": "true"},
    **{"keep": "later", "format": "csv", "minutes": "60", "history_days": "1", "confirmed": ""},
}
# Written out here, so that a change to the pages' own table has to be meant twice.
TENDED = {
    *("conflict_settle", "memory_pin", "memory_feedback", "memory_correct", "memory_dismiss"),
    *("memory_delete", "map_pin", "map_nest", "map_delete", "decision_dismiss", "decision_delete"),
    *("transfer", "map_export", "map_export_progress", "jobs", "job", "job_cancel"),
}
_SUBJECTS = {
    "job|map_export": "job",
    "source": "source",
    "attachment": "file",
    "conflict": "conflict",
    "decision": "decision",
    "upkeep": "run",
    "": "memory",
}


def addresses(made):
    """Of every memory route, by name."""
    found = {}
    for route in at_home:
        subject = next(kind for start, kind in _SUBJECTS.items() if re.match(start, route.name))
        given = {"uid": made[subject], "file_uid": made["file"], "number": 1}
        arguments = {name: given.get(name, made["memory"]) for name in route.pattern.converters}
        found[route.name] = reverse(route.name, kwargs=arguments)
    return found


def stored():
    """All that the engine holds, less the traces that reading leaves."""
    names = "Memory Revision Conflict Decision Outcome Job Source Space Attachment Collection"
    return [
        list(apps.get_model("memory", n).objects.order_by("pk").values()) for n in names.split()
    ]


def crawl(web, prefix):
    """Follows every link within the space. Gives those that leave it, and where forms are sent."""
    waiting, seen, leaving, sent = {f"{prefix}/app/"}, set(), set(), set()
    while waiting:
        address = waiting.pop()
        seen.add(address.partition("?")[0])
        reply = web.get(address)
        assert reply.status_code == 200, address
        if "text/html" not in reply["Content-Type"]:
            continue
        text = html.unescape(reply.text)
        links = set(re.findall(r'(?:href|src|hx-get|data-ask)="(/(?!static/)[^"#]*)', text))
        for uid in re.findall(r'/app/memories/(\w+)/"', text)[:1]:
            links.add(f"{prefix}/app/map/panel/{uid}/")
        leaving |= {each for each in links if not each.startswith(prefix)}
        waiting |= {each for each in links - leaving if each.partition("?")[0] not in seen}
        sent |= set(re.findall(r'(?:action|hx-post|data-send-to)="([^"]*)', text))
        if re.search(r'<form(?![^>]*action=)[^>]*method="post"', text):
            sent.add(address.partition("?")[0])
    return leaving, sent - {"/accounts/logout/"}


@pytest.fixture
def made(teammate):
    return furnish(teammate)


def test_every_route_keeps_out_outsiders_and_holds_visitors_to_their_level(
    web, client, outsiders_web, owner, teammate, made, monkeypatch
):
    prefix = let_in(monkeypatch, owner, teammate.caller.space, Level.READ)
    routes = addresses(made)
    assert set(NEEDS) <= set(routes)
    missing = outsiders_web.get("/in/aaaaaaaaaaaaaaaa/app/")
    before = stored()
    for name, address in routes.items():
        for reply in (outsiders_web.get(prefix + address), outsiders_web.post(prefix + address)):
            assert (reply.status_code, reply.text) == (404, missing.text), name
        assert client.get(prefix + address).url.startswith("/accounts/login/?next=/in/"), name
        for send in (web.post, web.put, web.delete):
            assert send(prefix + address, POSTED).status_code == 403, name
        is_read = name in NEEDS and name not in TENDED
        assert web.get(prefix + address, {"q": "ferry"}).status_code == (200 if is_read else 403)

    let_in(monkeypatch, owner, teammate.caller.space, Level.TEND)
    for name in routes.keys() - TENDED:
        reply = web.post(prefix + routes[name], POSTED)
        assert (reply.status_code, "not add to it" in words(reply)) == (403, True), name
    assert stored() == before
    assert get_script_prefix() == "/"


@pytest.mark.parametrize("level", list(Level))
def test_links_stay_inside_and_no_control_would_be_refused(
    web, owner, teammate, made, monkeypatch, level
):
    prefix = let_in(monkeypatch, owner, teammate.caller.space, level)
    leaving, sent = crawl(web, prefix)
    switcher = f"/app/spaces/?here={teammate.caller.space.uid}"
    assert leaving == {"/", "/app/", "/app/spaces/", "/accounts/security/", switcher}
    assert all(each.startswith(prefix) for each in sent)
    names = {resolve(each.removeprefix(prefix)).url_name for each in sent}
    if level == Level.OWN:
        assert {"dashboard", "upload", "settings", "memory_edit", "map_attach"} <= names
    elif level == Level.TEND:
        assert {"conflict_settle", "memory_correct", "memory_delete"} <= names <= TENDED
    else:
        assert names == set()


def test_a_tender_settles_corrects_and_deletes(web, owner, teammate, monkeypatch):
    prefix = let_in(monkeypatch, owner, teammate.caller.space, Level.TEND)
    settled = web.post(f"{prefix}/app/conflicts/{disagree(teammate)}/settle/", {"keep": "earlier"})
    assert settled.url == f"{prefix}/app/conflicts/"
    [kept] = teammate.call("memory_list")["items"]
    assert kept["text"] == LISBON
    page = web.post(
        f"{prefix}/app/memories/{kept['id']}/correct/", {"text": "Mira is in Faro."}
    ).url
    assert "Mira is in Faro." in words(web.get(page))
    assert web.post(f"{page}delete/").url == f"{prefix}/app/memories/"
    assert teammate.call("memory_list")["items"] == []


def test_a_departments_space_closes_on_the_request_after_one_leaves(web, owner, teammate):
    acme = make_org(teammate, "Acme", {"Sales": None, "Legal": None})
    shared = acme.join(owner, "Sales").share("The ferry is blue.", "Sales")["id"]
    page = url_in(acme["Sales"].space.uid, "memory", shared)
    assert "Acme / Sales Read only" in words(web.get(page))
    assert web.post(f"{page}dismiss/").status_code == 403
    acme.join(owner, "Legal")
    assert web.get(page).status_code == 404


def test_only_memory_pages_exist_under_the_prefix(web, owner):
    prefix = f"/in/{make_agent(owner, 'scout').agent.space.uid}"
    assert web.get(f"{prefix}/app").url == f"{prefix}/app/"
    for address in ("/app/keys/", "/app/keys/new/", "/app/agents/", "/app/spaces/", "/admin/"):
        assert web.get(prefix + address).status_code == 404
    for address in ("/accounts/logout/", "/api/v1/memory_list", f"{prefix}/app/"):
        assert web.post(prefix + address).status_code == 404
    for space in ("%00", "é", "x" * 5000, owner.caller.space.uid):
        assert web.get(f"/in/{space}/app/").status_code == 404


def test_an_owner_tends_a_paused_agent_off_the_wire(web, outsiders_web, owner):
    scout = make_agent(owner, "<b>scout", capabilities=["read"])
    pause_agent(caller=owner.caller, agent=scout.agent.uid)
    mine = owner.call("memory_add", text="My own note.")["id"]
    home = url_in(scout.agent.space.uid, "dashboard")
    reply = web.post(home, {"text": "The gate code is 4417.", "type": "semantic"}, follow=True)
    assert reply.redirect_chain == [(home, 302)]
    assert "The space of the agent <b>scout Paused" in words(reply)
    assert "<b>" not in reply.text
    assert "4417" in words(reply)
    assert not re.search("My own note|Keys|Waiting for you", words(reply))
    assert "4417" not in words(web.get("/app/"))
    assert web.get(url_in(scout.agent.space.uid, "memory", mine)).status_code == 404
    assert outsiders_web.get(home).status_code == 404
    assert not WireEvent.objects.exists()


def test_the_switcher_lists_ones_own_agents(web, outsiders_web, owner):
    space = make_agent(owner, "scout").agent.space.uid
    menu = web.get("/app/spaces/", {"here": space}, headers={"HX-Request": "true"})
    assert words(menu) == "Your space Agents scout"
    assert f'href="/in/{space}/app/" title="scout" aria-current' in menu.text
    assert "will be listed here" in words(outsiders_web.get("/app/spaces/"))


def test_a_memorys_panels_are_never_lent_a_visit(web, owner, monkeypatch):
    callers = []

    def context(caller, memory):
        callers.append(caller.space)
        return {"text": f"{memory['text']} See {reverse('keys')}"}

    template = "parts/snippet.html"
    added = {
        MemoryPanel(template=template, context=context, order=0, place="side"),
        MemoryPanel(template=template, context=context, order=1, on_visits=True),
    }
    monkeypatch.setattr(pages.memory_panels, "_items", added)
    scout = make_agent(owner, "scout")
    for space, person, count in ((None, owner, 2), (scout.agent.space.uid, scout, 1)):
        uid = person.call("memory_add", text="Blue.")["id"]
        assert words(web.get(url_in(space, "memory", uid))).count("Blue. See /app/keys/") == count
    assert callers == [owner.caller.space] * 3
