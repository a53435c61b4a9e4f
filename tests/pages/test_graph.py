"""What the graph view reads from the server."""

import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders

from memory.graph.links import KINDS
from memory.pages import graph_data
from memory.pages.graph import STROKES
from tests.support.memory import add_all

pytestmark = pytest.mark.usefixtures("hashed")

HOME = "/app/map/graph/"
TRIP = ["We packed the van.", "The ferry left at dawn.", "Rain met us on landing."]


@pytest.fixture
def trip(owner):
    return add_all(owner, TRIP, type="episodic", thread="trip", collection="travel", tags=["sea"])


def texts(reply):
    return [node["text"] for node in reply.json()["nodes"]]


def test_each_kind_of_edge_has_a_colour_and_a_dash_of_its_own():
    styles = Path(finders.find("fernery/graph/graph.css")).read_text()
    colours = dict(re.findall(r"--edge-(\w+): (.+);", styles))
    assert [stroke.name for stroke in STROKES] == list(colours) == list(KINDS)
    assert len({stroke.dash for stroke in STROKES}) == len(set(colours.values())) == len(KINDS)


@pytest.mark.parametrize("given", [{"collection": "travel"}, {"type": "episodic"}, {"tags": "sea"}])
def test_filters_narrow_the_overview_and_the_search(web, owner, trip, given):
    owner.call("memory_add", text="The ferry is blue.")
    assert sorted(texts(web.get(f"{HOME}overview/", given))) == sorted(TRIP)
    found = texts(web.get(f"{HOME}search/", given | {"q": "ferry"}))
    assert found[0] == TRIP[1]
    assert "The ferry is blue." not in found


def test_a_read_that_is_cut_short_says_so(web, trip, monkeypatch):
    monkeypatch.setattr(graph_data, "NODES", 2)
    graph = web.get(f"{HOME}overview/").json()
    assert (graph["truncated"], graph["why"]) == (True, "Only the newest 2 memories are shown.")


def test_a_path_keeps_to_the_kinds_that_are_shown(web, trip):
    address = f"{HOME}path/{trip[0]}/{trip[2]}/"
    assert texts(web.get(address)) == TRIP
    assert texts(web.get(address, {"hide": "time"})) == []
    assert "legend" in web.get(address, {"hide": ",".join(KINDS)}).json()["error"]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ({"type": "odd"}, "type"),
        ({"collection": "c" * 300}, "collection"),
        ({"tags": "\0"}, "tags"),
    ],
)
def test_a_bad_filter_is_named(web, given, name):
    reply = web.get(f"{HOME}overview/", given)
    assert reply.status_code == 400
    assert reply.json()["error"].startswith(name)
    assert web.get(HOME, given).status_code == 200


def test_an_outsider_reads_nothing(outsiders_web, outsider, client, trip):
    own = outsider.call("memory_add", text="Mine.")["id"]
    named = [f"around/{trip[0]}/", f"path/{trip[0]}/{own}/", f"path/{own}/{trip[0]}/"]
    lists = ["overview/?collection=travel", "search/?q=ferry&collection=travel"]
    assert {outsiders_web.get(HOME + each).status_code for each in named} == {404}
    assert [texts(outsiders_web.get(HOME + each)) for each in lists] == [[], []]
    assert "travel" not in outsiders_web.get(HOME).text
    for each in ["", *named, *lists]:
        assert client.get(HOME + each).url.startswith("/accounts/login/")
