"""Chromium drives the graph view against a real server."""

import re

import pytest
from playwright.sync_api import expect

from fernery import Client
from tests.pages.test_browser import button, make_key, sign_up
from tests.support.server import eventually

HOME = "/app/map/graph/"
MARKUP = "<img src=x onerror=alert(1)>"
TRIP = ["We packed the van.", "The ferry left at dawn.", "Rain met us on landing.", MARKUP]
ONLY_TIME = "hide=similar,entity,together,derived"


@pytest.fixture(scope="module")
def cookies(server, chromium):
    """Of one account, whose memories the worker has linked and no test changes."""
    with chromium.new_context(base_url=server.url) as context:
        page = context.new_page()
        sign_up(page)
        agent = Client(server.url, make_key(page))
        for day, text in enumerate(TRIP, 1):
            place = {"collection": "trip", "thread": "trip", "tags": [f"day{day}"]}
            agent.call("memory_add", text=text, type="episodic", at=f"2024-05-0{day}", **place)
        for month, town in enumerate(["Bergen", "Oslo"], 1):
            text = f"Home is {town}."
            agent.call("memory_add", text=text, key="home", at=f"2024-0{month}-01", collection="me")
        agent.call("memory_add", text="digraph { quay -> ferry }", collection="plans")

        def is_linked():
            drawn = context.request.get(f"{HOME}overview/").json()["nodes"]
            return all(node["novelty"] is not None for node in drawn)

        eventually(is_linked)
        return context.cookies()


@pytest.fixture
def visit(page, cookies):
    page.context.add_cookies(cookies)
    page.emulate_media(reduced_motion="reduce")

    def go(query):
        page.goto(f"{HOME}?{query}")
        settle(page)

    return go


def settle(page):
    expect(page.locator('[aria-busy="false"] > canvas:not([data-moving])')).to_be_visible()


def nodes(page, name=None):
    if name in TRIP:  # Not an episode that quotes it.
        name = re.compile(rf"^{re.escape(name)} \(")
    return page.get_by_role("listbox", name="Memories").get_by_role("option", name=name)


def spot(page, name):
    settle(page)
    box = nodes(page, name).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def panel(page):
    return page.get_by_role("complementary", name="Details")


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_the_same_graph_settles_the_same_way_and_a_node_can_be_dragged(page, visit):
    visit("collection=trip")
    first = [spot(page, text) for text in TRIP]
    visit("collection=trip")
    assert [spot(page, text) for text in TRIP] == first
    assert len(set(first)) == len(TRIP)
    drag(page, first[0], (900, 150))
    assert spot(page, TRIP[0]) == pytest.approx((900, 150), abs=1)


def test_a_double_click_loads_neighbours_which_a_reload_keeps(page, visit):
    visit("tags=day1")
    expect(nodes(page)).to_have_count(1)
    page.mouse.dblclick(*spot(page, TRIP[0]))
    expect(nodes(page, TRIP[1])).to_have_count(1)
    expect(page).to_have_url(re.compile("around="))
    page.reload()
    expect(nodes(page, TRIP[1])).to_have_count(1)
    expect(panel(page)).to_contain_text(TRIP[0])


def test_the_legend_hides_a_kind_and_a_path_keeps_to_the_rest(page, visit):
    visit(f"collection=trip&{ONLY_TIME}")
    page.mouse.click(*spot(page, TRIP[0]))
    button(page, "Path to…").click()
    page.mouse.click(*spot(page, MARKUP))
    path = page.get_by_role("region", name="A path of 3 steps")
    expect(path.get_by_role("listitem").get_by_role("button")).to_have_text(TRIP)
    expect(nodes(page, "on the path")).to_have_count(4)
    expect(page.locator(".map img")).to_have_count(0)

    page.locator(".graph-legend").get_by_text("Next in time").click()
    expect(page.get_by_text("No path joins the two memories.")).to_be_visible()
    expect(nodes(page, "Next in time")).to_have_count(0)
    expect(page).to_have_url(re.compile("hide=time"))


def test_the_keyboard_searches_moves_opens_and_traces(page, visit):
    visit(f"collection=trip&{ONLY_TIME}")
    page.keyboard.press("/")
    page.keyboard.type("ferry")
    expect(nodes(page, TRIP[1])).to_contain_text("a match")
    page.keyboard.press("Escape")
    expect(nodes(page, "a match")).to_have_count(0)

    page.get_by_role("listbox").focus()
    for key in ["Home", "PageDown", "Space"]:
        page.keyboard.press(key)
    expect(panel(page)).to_contain_text(TRIP[1])
    for key in ["p", "End", "p"]:
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="A path of 2 steps")).to_be_visible()
    page.keyboard.press("Escape")
    expect(nodes(page, "on the path")).to_have_count(0)


def test_the_slider_shows_what_was_said_and_held_and_plays_to_now(page, visit):
    visit("collection=me")
    expect(nodes(page, "Bergen")).to_contain_text("does not hold")
    slider = page.get_by_role("slider", name="Time")
    slider.press("Home")
    expect(slider).to_have_attribute("aria-valuetext", "1 Jan 2024, 00:00 UTC")
    expect(nodes(page)).to_have_text([re.compile(r"^Home is Bergen\. \(Fact\)$")])
    expect(page).to_have_url(re.compile("at=2024-01-01"))
    button(page, "Play").click()
    expect(slider).to_have_attribute("aria-valuetext", "Now")
    expect(button(page, "Play")).to_have_attribute("aria-pressed", "false")
    expect(nodes(page)).to_have_count(2)


def test_in_three_dimensions_a_drag_turns_the_graph(page, visit):
    visit("collection=trip")
    button(page, "3D").click()
    expect(page).to_have_url(re.compile("view=3d"))
    before = [spot(page, text)[0] for text in TRIP]
    drag(page, (600, 90), (900, 90))
    moves = [spot(page, text)[0] - x for text, x in zip(TRIP, before, strict=True)]
    assert max(moves) - min(moves) > 5  # A pan would move them all alike.


def test_on_a_phone_a_touch_opens_a_memory_with_its_diagram(server, chromium, cookies):
    phone = {"viewport": {"width": 390, "height": 780}, "has_touch": True}
    with chromium.new_context(base_url=server.url, **phone) as context:
        context.add_cookies(cookies)
        page = context.new_page()
        page.goto(f"{HOME}?collection=plans")
        page.touchscreen.tap(*spot(page, "digraph"))
        picture = panel(page).get_by_role("img", name="Diagram 1")
        expect(picture).not_to_have_js_property("naturalWidth", 0)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_failed_read_can_be_tried_again_and_an_empty_one_says_so(page, visit, console_errors):
    page.route("**/overview/*", lambda route: route.abort(), times=1)
    visit("node=gone&collection=trip")
    expect(page.get_by_role("alert").filter(has_text="cannot be reached")).to_be_visible()
    button(page, "Try again").click()
    expect(nodes(page, TRIP[0])).to_have_count(1)
    page.get_by_label("Type").select_option("Rule")
    expect(page.get_by_text("No memory passes these filters")).to_be_visible()
    assert all("Failed to load resource" in error for error in console_errors)
    console_errors.clear()
