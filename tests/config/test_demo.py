import json
import re

import httpx2
import lxml.html

from fernery import Client
from tests.support.server import eventually
from tests.support.thorough import thorough

SHOWN_EMPTY = "//main//*[@class='empty'][not(ancestor-or-self::*[@hidden] or ancestor::noscript)]"


def start(server):
    """The sign-in link and the key that it prints."""
    server.restart()
    printed = eventually(
        lambda: re.search(r"invented: (\S+)\nIts API key: (\S+)", server.output), 300
    )
    assert "stopped" not in server.output
    return printed.groups()


def contents(client):
    memories = client.call("memory_list", status="all", limit=1000).data["items"]
    decisions = client.call("decision_recall", situation="Tansy Holm", k=100, include_all=True)
    return (
        {memory["id"]: (memory["text"], memory["status"]) for memory in memories},
        {each["id"]: each["applied"] for each in decisions.data["precedents"]},
    )


def check_pages(server, link):
    with httpx2.Client(base_url=server.url, follow_redirects=True, trust_env=False) as browser:
        form = lxml.html.fromstring(browser.get(link).text).forms[0]
        home = lxml.html.fromstring(browser.post(link, data=dict(form.form_values())).text)
        pages = {path: path for path in home.xpath("//aside//nav//a/@href[starts-with(., '/app')]")}
        # The pages that wait for a question are opened with the one that the banner offers.
        pages |= {url.split("?")[0]: url for url in home.xpath("//*[@class='demo-banner']//@href")}
        del pages["/app/webhooks/"]  # The demo sends nothing anywhere.
        assert len(pages) >= 12
        for url in pages.values():
            page = browser.get(url, timeout=60).raise_for_status().text
            assert "these memories are invented" in page, url
            assert not lxml.html.fromstring(page).xpath(SHOWN_EMPTY), url
        assert not home.xpath("//a[@href='/admin/']")


@thorough
def test_the_demo_fills_every_page_once_and_keeps_the_visitors_edits(new_server, external):
    server = new_server(external | {"FERNERY_EMBEDDER": "hash"})
    server.options = ["--demo"]
    link, key = start(server)
    assert server.setup_link
    check_pages(server, link)

    with Client(server.url, key) as client:
        memories = client.call("memory_list", limit=1000).data["items"]
        assert len(memories) > 250
        written = [each for each in memories if "derived_as" not in each["metadata"]]
        assert all("invented" in each["tags"] for each in written if not each["origin"])
        installed = client.resource("GET", "listings/installed")["results"]
        assert [(each["memories"], each["rules_waiting"]) for each in installed] == [(7, 0), (7, 2)]
        assert client.call("memory_describe", id="semantic").data["children"]
        edges = {each["kind"] for each in client.call("memory_graph", limit=400).data["edges"]}
        assert edges >= {"cause", "nest", "wiki", "duplicate", "conflict", "time"}
        found = client.call("decision_recall", situation="A second server for Tansy Holm?")
        assert found.data["precedents"][0]["verdict"] == "review"

        bees = [each["id"] for each in written if "bees" in each["tags"]]
        client.call("memory_delete", id=bees[0])
        client.call("memory_update", id=bees[1], text="The bees have a visitor.")
        before = contents(client)

    # As if every later area had been interrupted just before it was recorded as filled.
    file = server.data_dir / "demo.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"filled": ["knowledge"]}))
    new_link, same_key = start(server)
    assert (same_key, new_link == link) == (key, False)
    assert "upkeep" in json.loads(file.read_text())["filled"]
    with Client(server.url, key) as client:
        assert contents(client) == before
