"""Chromium in the space of an agent."""

import re

from playwright.sync_api import expect

from fernery import Client
from tests.pages.test_browser import FERRY, button, link, sign_up
from tests.pages.test_browser_files import drop, tray
from tests.pages.test_map_browser import panel


def test_an_owner_searches_edits_maps_and_uploads_without_leaving(page, server, tmp_path):
    sign_up(page)
    email = page.get_by_title("Your account").inner_text()
    scout = Client(
        server.url, server.command("key", "create", "--email", email, "--agent", "scout")
    )
    added = scout.call("memory_add", text=FERRY).data["id"]
    prefix = f"{server.url}/in/{scout.call('memory_get', id=added).data['space']}/app/"
    bar = page.get_by_role("region", name="Whose space this is")

    page.get_by_title("Switch to another space").click()
    link(page.get_by_role("group", name="Spaces"), "scout").click()
    expect(bar).to_contain_text("The space of the agent scout")
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    link(page, "Search").click()
    page.get_by_role("searchbox").fill("ferry")
    expect(page).to_have_url(f"{prefix}search/?q=ferry")
    page.get_by_role("link", name="north quay").click()
    link(page, "Edit").click()
    page.get_by_label("Text", exact=True).fill("The ferry leaves at 08:25.")
    button(page, "Save").click()
    expect(page.locator("article")).to_contain_text("08:25")

    link(page, "Map").click()
    expect(page.get_by_role("treeitem", name="08:25")).to_be_attached()
    page.goto(f"{prefix}map/?node={added}")
    button(panel(page), "Pin").click()
    expect(button(panel(page), "Unpin")).to_be_visible()
    link(page, "Graph").click()
    expect(page.get_by_role("option", name="08:25")).to_be_attached()

    (tmp_path / "tides.txt").write_text("High water is at noon.")
    link(page, "Sources").click()
    drop(page, tmp_path / "tides.txt")
    link(tray(page), "View").click()
    expect(page.get_by_role("link", name="High water")).to_be_visible()

    assert [url for url in asked if not url.startswith(prefix) and "/static/" not in url] == []
    held = {each["text"]: each["pinned"] for each in scout.call("memory_list").data["items"]}
    assert held == {"The ferry leaves at 08:25.": True, "High water is at noon.": False}
    link(bar, "Your space").click()
    expect(page.get_by_text("Add a first memory")).to_be_visible()


def test_a_folded_section_stays_folded_unless_it_holds_the_page(page):
    sign_up(page)
    page.locator("summary", has_text=re.compile("^Manage")).click()
    link(page, "Timeline").click()
    expect(page.get_by_role("heading", name="Timeline")).to_be_visible()
    expect(link(page, "Settings")).to_be_hidden()
    page.set_viewport_size({"width": 1280, "height": 480})
    page.goto("/app/settings/")
    expect(link(page, "Settings")).to_be_in_viewport()
    expect(button(page, "Sign out")).to_be_in_viewport()
