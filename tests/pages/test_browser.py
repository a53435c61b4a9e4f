"""Chromium against a real server."""

import json
import re
import uuid

import pytest
from playwright.sync_api import expect

from fernery import Client

PASSWORD = "fiddlehead unfurling"
FERRY = "The ferry leaves at 07:10 from the north quay."


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def sign_up(page):
    page.goto("/")
    link(page, "Create an account").click()
    page.get_by_label("E-mail").fill(f"{uuid.uuid4().hex}@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Create account").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


def make_key(page):
    page.goto("/app/keys/")
    link(page, "New key").click()
    page.get_by_label("Name", exact=True).fill("Laptop")
    button(page, "Create key").click()
    return page.locator("#secret").inner_text()


@pytest.fixture
def agent(page, server):
    """A client of the account that the page is signed in to."""
    sign_up(page)
    return Client(server.url, make_key(page))


def test_from_sign_up_to_a_deleted_memory(page):
    sign_up(page)
    page.get_by_label("A new memory").fill(FERRY)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Remembered.")).to_be_visible()

    link(page, "Search").click()
    page.get_by_role("searchbox").press_sequentially("when does our ferry go")
    expect(page).to_have_url(re.compile(r"/app/search/\?q=when(%20|\+)does.*go$"))
    expect(page.locator("mark").first).to_have_text("ferry")
    page.get_by_text("Why it ranked").click()
    expect(page.get_by_text("Score")).to_be_visible()
    page.get_by_role("link", name="north quay").click()

    link(page, "Edit").click()
    page.get_by_label("Text", exact=True).fill("The ferry leaves at 08:25.")
    button(page, "Save").click()
    expect(page.locator("article")).to_contain_text("08:25")
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()

    link(page, "Delete").click()
    expect(page.locator("blockquote")).to_contain_text("08:25")
    button(page, "Delete for good").click()
    expect(page.get_by_text("No memories yet")).to_be_visible()
    button(page, "Sign out").click()
    expect(link(page, "Sign in")).to_be_visible()


def test_a_key_is_copied_works_and_is_revoked(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    sign_up(page)
    secret = make_key(page)
    page.get_by_role("tab", name="Claude Code").press("ArrowRight")
    button(page.get_by_role("tabpanel"), "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    copied = json.loads(page.evaluate("navigator.clipboard.readText()"))["mcpServers"]["fernery"]
    assert copied["headers"] == {"Authorization": f"Bearer {secret}"}

    def status():
        return page.request.post("/api/v1/memory_stats", headers=copied["headers"], data={}).status

    assert status() == 200
    page.reload()
    expect(page.locator("#secret")).to_have_count(0)
    link(page, "Cancel").click()
    link(page, "Revoke Laptop").click()  # It would match two if the reload had made another.
    button(page, "Revoke key").click()
    expect(page.get_by_text("Revoked “Laptop”.")).to_be_visible()
    assert status() == 401


def test_search_works_by_keyboard_and_survives_going_back(page, agent):
    agent.call("memory_add_many", items=[{"text": FERRY}, {"text": "The ferry is blue."}])
    box, results = page.get_by_role("searchbox"), page.locator("[data-result]")
    page.goto("/app/")
    page.keyboard.press("/")
    expect(box).to_be_focused()
    page.keyboard.type("ferry")
    expect(page).to_have_url(re.compile("q=ferry$"))
    expect(results).to_have_count(2)
    for key, focused in [("ArrowDown", 0), ("ArrowDown", 1), ("ArrowUp", 0)]:
        page.keyboard.press(key)
        expect(results.nth(focused)).to_be_focused()

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main details[open]")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("main details[open]")).to_have_count(0)

    results.first.press("Enter")
    expect(button(page, "Pin")).to_be_visible()
    page.go_back()
    expect(box).to_have_value("ferry")
    expect(results).to_have_count(2)
    page.get_by_label("Type").select_option("Rule")
    expect(page.get_by_text("Nothing answers this")).to_be_visible()
    box.press("Escape")
    expect(page.get_by_text("Ask in your own words")).to_be_visible()


def test_a_search_that_cannot_reach_the_server_says_so(page, console_errors):
    sign_up(page)
    page.goto("/app/search/")
    page.context.set_offline(True)
    page.get_by_role("searchbox").fill("ferry")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing answers this")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()
    assert any("DISCONNECTED" in error for error in console_errors)
    console_errors.clear()


def test_saving_an_untouched_form_changes_nothing(page, agent):
    uid = agent.call(
        "memory_add",
        text="\nOne\r\ntwo\rthree\n",
        title="Two\nlines",
        at="2025-03-14T09:30:00.123456Z",
        importance=0.1 + 0.2,
        metadata={"note": "a\r\nb"},
    ).data["id"]
    page.goto(f"/app/memories/{uid}/edit/")
    button(page, "Save").click()
    expect(page.get_by_text("Nothing was changed.")).to_be_visible()


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    body, white = page.locator("body"), "rgb(255, 255, 255)"
    sign_up(page)
    expect(body).to_have_css("background-color", white)
    page.emulate_media(color_scheme="dark")
    expect(body).not_to_have_css("background-color", white)
    button(page, "Light theme").click()
    page.reload()
    expect(body).to_have_css("background-color", white)


def test_every_page_fits_a_phone(page, agent):
    long = "x" * 200
    fields = dict.fromkeys(["text", "title", "author", "collection", "url"], f"ferry {long}")
    uid = agent.call("memory_add", **fields, tags=[long], metadata={long: long}).data["id"]
    for text, author in [("Mira lives in Lisbon.", long), ("Mira moved to Porto.", "Tomas")]:
        agent.call("memory_add", text=text, author=author)
    page.set_viewport_size({"width": 360, "height": 740})
    overflow = "document.documentElement.scrollWidth - innerWidth"
    assert page.evaluate(overflow) == 0, "the new key"
    for address in [
        *("", "search/?q=ferry", "memories/", "keys/", "keys/new/"),
        *("conflicts/", "timeline/?entity=Mira", "settings/"),
        *(f"memories/{uid}/{each}" for each in ("", "edit/", "correct/", "delete/")),
    ]:
        page.goto(f"/app/{address}")
        assert page.evaluate(overflow) == 0, address

    expect(link(page, "Overview")).to_be_hidden()
    button(page, "Menu").click()
    expect(link(page, "Overview")).to_be_visible()
    page.keyboard.press("Escape")
    expect(link(page, "Overview")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(button(page, "Pin")).to_be_visible()


def test_conflicts_are_settled_by_keyboard(page, agent):
    for collection in "abc":
        for author, text in [("Ines", "Mira lives in Lisbon."), ("Tomas", "Mira moved to Porto.")]:
            agent.call("memory_add", text=text, author=author, collection=collection)
    page.goto("/app/conflicts/")
    rows, verdicts = page.locator(".conflict"), page.locator(".verdict")
    expect(rows.first).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(rows.nth(1)).to_be_focused()

    page.keyboard.type("kelu")
    expect(verdicts).to_have_text(["Kept the earlier.", "Kept both."])
    expect(rows.nth(1)).to_be_focused()
    page.keyboard.type("jl")
    expect(verdicts).to_have_text(["Kept the earlier.", "Kept both.", "Kept the later."])
    expect(page.locator("#open-count")).to_have_text("0")
    button(rows.last, "Undo").click()
    expect(verdicts.last).to_have_text("Kept both.")
    page.goto("/app/memories/")
    expect(page.locator(".item")).to_have_count(5)


def test_a_search_of_the_past_leads_to_the_timeline_and_an_undo(page, agent):
    agent.call("memory_add", text="Mira lives in Lisbon.", at="2021-03-01")
    agent.call("memory_add", text="Mira moved to Porto.", at="2024-06-01")
    page.goto("/app/search/?q=Where+does+Mira+live")
    expect(page.locator(".item").first).to_contain_text("Porto")
    page.get_by_label("As of").fill("2022-01-01")
    expect(page.locator(".item")).to_have_text([re.compile("Lisbon")])
    page.get_by_role("link", name="Lisbon").click()
    link(page, "Mira").click()

    expect(page.get_by_role("heading", name="Timeline", level=1)).to_be_visible()
    expect(page.locator(".lane rect.ended")).to_have_count(2)
    button(page, "Undo").click()
    expect(page.locator(".lane rect.holds")).to_have_count(4)
