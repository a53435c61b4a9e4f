"""Chromium on the topic map. The items of its ARIA tree lie over the nodes, and so locate them."""

import gzip
import re
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.pages.garden import FACTS, FERRY, ITEMS, RULES
from tests.pages.test_browser import button, sign_up
from tests.pages.test_safety import MARKUP

TOP_TOPICS = '[data-kind="topic"][aria-level="3"]'
# How far the canvas within a box is from the page's colour, summed over its pixels.
INK = """({ x, y, width, height }) => {
  const canvas = document.querySelector("canvas");
  const { left, top } = canvas.getBoundingClientRect();
  const { data } = canvas.getContext("2d").getImageData(x - left, y - top, width, height);
  const page = Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]);
  let ink = 0;
  for (let at = 0; at < data.length; at += 4) ink += Math.abs(data[at] - page) * data[at + 3];
  return ink;
}"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector("canvas").dispatchEvent(drop);
}"""


@pytest.fixture(scope="module")
def account(server, chromium):
    """Its cookies and its client. Tests leave "garden" as it is, and change other collections."""
    with chromium.new_context(base_url=server.url) as context:
        page = context.new_page()
        sign_up(page)
        agent = server.client(page.get_by_title("Your account").inner_text())
        agent.call("memory_add_many", items=[item | {"collection": "garden"} for item in ITEMS])
        agent.call("memory_maintain", wait=120)
        return context.cookies(), agent


@pytest.fixture
def agent(page, account):
    cookies, agent = account
    page.context.add_cookies(cookies)
    page.emulate_media(reduced_motion="reduce")
    return agent


@pytest.fixture
def garden(page, agent):
    page.goto("/app/map/?collection=garden")
    rest(page)


def rest(page):
    page.locator('.map-tree[aria-busy="false"]').wait_for(state="attached")
    page.locator("canvas:not([data-moving])").wait_for(state="attached")


def item(page, name):
    return page.get_by_role("treeitem", name=name)


def panel(page):
    return page.get_by_role("complementary", name="Details")


def box(page, node):
    node.wait_for()
    rest(page)
    return node.bounding_box()


def middle(page, node):
    at = box(page, node)
    return at["x"] + at["width"] / 2, at["y"] + at["height"] / 2


def click(page, node):
    page.mouse.click(*middle(page, node))
    rest(page)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    rest(page)


def focused(page):
    return page.locator("#" + page.get_by_role("tree").get_attribute("aria-activedescendant"))


def overlap(a, b):
    sides = (("x", "width"), ("y", "height"))
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in sides)


def test_clicks_expand_topics_to_memories_and_the_address_keeps_the_place(page, garden):
    page.emulate_media(reduced_motion="no-preference")
    expect(item(page, f"Facts, {len(FACTS)} memories")).to_have_attribute("aria-expanded", "true")
    click(page, page.locator(TOP_TOPICS).first)
    expect(panel(page).get_by_role("heading", name="Most typical")).to_be_visible()
    while focused(page).get_attribute("data-kind") != "memory":
        click(page, focused(page).locator("+ *"))
    text = focused(page).text_content()
    expect(panel(page).locator(".prose")).to_have_text(text)

    page.reload()
    expect(panel(page).locator(".prose")).to_have_text(text)
    assert focused(page).text_content() == text


def test_with_everything_open_nothing_overlaps(page, garden):
    closed = page.locator('[aria-expanded="false"], [data-kind="more"]')
    while closed.count():
        closed.first.dispatch_event("click")
        rest(page)
    expect(page.locator('[data-kind="memory"]')).to_have_count(len(FACTS + RULES))
    boxes = page.get_by_role("treeitem").evaluate_all(
        "items => items.map(item => item.getBoundingClientRect().toJSON())"
    )
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))


def test_the_mouse_pans_zooms_drags_and_fits(page, garden):
    root, topic = item(page, "Memory, "), page.locator(TOP_TOPICS).first
    first, topic_first = box(page, root), box(page, topic)
    drag(page, (300, 100), (360, 140))
    assert box(page, root)["x"] == pytest.approx(first["x"] + 60, abs=1)

    x, y = middle(page, topic)
    drag(page, (x, y), (x + 30, y - 80))
    assert middle(page, topic) == pytest.approx((x + 30, y - 80), abs=1)
    assert box(page, root)["x"] == pytest.approx(first["x"] + 60, abs=1)

    page.mouse.wheel(0, -200)
    page.wait_for_function(
        "([root, width]) => root.offsetWidth > width * 1.2",
        arg=[root.element_handle(), first["width"]],
    )
    assert middle(page, topic) == pytest.approx((x + 30, y - 80), abs=2)

    button(page, "Fit to view").click()
    assert box(page, topic) == pytest.approx(topic_first, abs=1)


def test_the_keyboard_walks_opens_zooms_and_searches(page, garden):
    press(page, "ArrowDown", "ArrowRight")
    topic = page.locator(TOP_TOPICS).first
    assert focused(page).get_attribute("id") == topic.get_attribute("id")
    press(page, "Enter")
    expect(topic).to_have_attribute("aria-expanded", "true")
    expect(panel(page)).to_be_visible()
    press(page, "Escape", "ArrowLeft")
    expect(panel(page)).to_be_hidden()
    expect(topic).to_have_attribute("aria-expanded", "false")

    width = box(page, topic)["width"]
    press(page, "+")
    assert box(page, topic)["width"] > width * 1.3
    press(page, "-")
    assert box(page, topic)["width"] == pytest.approx(width, abs=1)

    press(page, "/")
    page.keyboard.type("ferry")
    press(page, "Enter")
    expect(panel(page)).to_contain_text(FERRY)
    expect(page).to_have_url(re.compile(r"\?collection=garden&q=ferry&node=\w+$"))
    press(page, "Escape", "Escape", "Escape")
    expect(page).to_have_url(re.compile(r"\?collection=garden$"))


def test_fit_leaves_room_for_the_labels_on_both_sides(page, garden):
    page.set_viewport_size({"width": 1000, "height": 700})
    for topic in (page.locator(TOP_TOPICS).first, page.locator(TOP_TOPICS).last):
        topic.dispatch_event("click")
        rest(page)
    panel(page).get_by_role("button", name="Close").click()
    button(page, "Fit to view").click()
    whole = box(page, page.locator("canvas"))
    for x in (whole["x"], whole["x"] + whole["width"] - 30):
        assert page.evaluate(INK, whole | {"x": x, "width": 30}) == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_search_lights_its_path_and_dims_the_rest(page, garden, scheme):
    def ink(node):
        button(page, "Fit to view").click()
        at = box(page, node)
        return page.evaluate(INK, at) / (at["width"] * at["height"])

    page.emulate_media(color_scheme=scheme)
    facts, rules = item(page, "Facts, "), item(page, "Rules, ")
    facts_before, rules_before = ink(facts), ink(rules)
    page.get_by_role("searchbox").fill("what the telescope showed")
    expect(item(page, re.compile("^The telescope.*, match 1$"))).to_be_attached()
    assert ink(facts) > facts_before * 0.8
    assert 0 < ink(rules) < rules_before * 0.4

    page.get_by_role("searchbox").press("Escape")
    expect(item(page, "match 1")).to_have_count(0)
    assert ink(rules) == pytest.approx(rules_before, rel=0.05)


def test_fingers_tap_pan_and_pinch_on_a_phone(page, agent):
    def touch(*frames):
        for at, fingers in enumerate([*frames, []]):
            kind = "touchMove" if at and fingers else "touchStart" if fingers else "touchEnd"
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(fingers)]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/app/map/?collection=garden")
    topic = page.locator(TOP_TOPICS).first
    first = box(page, topic)
    assert 0 < first["x"] < first["x"] + first["width"] < 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    touch([(20, 200)], [(20, 230)], [(20, 260)])
    assert box(page, topic)["y"] == pytest.approx(first["y"] + 60, abs=1)
    touch([(60, 400), (260, 400)], [(85, 400), (235, 400)])
    assert box(page, topic)["width"] == pytest.approx(first["width"] * 0.75, rel=0.02)
    touch([middle(page, topic)])
    expect(topic).to_have_attribute("aria-expanded", "true")
    expect(panel(page)).to_be_hidden()


def test_the_panel_edits_pins_attaches_nests_and_deletes(page, agent):
    texts = ["The kettle is in the shed.", "The shed is behind the house.", MARKUP]
    items = [{"text": text, "collection": "house"} for text in texts]
    kettle, shed, markup = (
        each["id"] for each in agent.call("memory_add_many", items=items).data["results"]
    )
    agent.call("memory_maintain", wait=120)
    page.goto("/app/map/?collection=house")
    expect(item(page, MARKUP)).to_be_attached()

    drag(page, middle(page, item(page, MARKUP)), middle(page, item(page, texts[1])))
    expect(panel(page).locator("blockquote")).to_have_text([MARKUP, texts[1]])
    button(page, "Nest").click()
    expect(button(page, "Take it out")).to_be_visible()

    click(page, item(page, "The kettle"))
    expect(panel(page).locator(".prose")).to_have_text(texts[0])
    button(page, "Nest").click()
    page.get_by_label("Put it inside").fill("behind the house")
    button(page, texts[1]).click()
    expect(button(page, "Take it out")).to_be_visible()
    children = agent.call("memory_open", id=shed).data["children"]
    assert {each["id"] for each in children} == {kettle, markup}

    button(page, "Pin").click()
    expect(item(page, f"{texts[0]}, pinned")).to_be_attached()
    file = {"name": "manual.txt", "mimeType": "text/plain", "buffer": b"Descale it."}
    panel(page).get_by_label("Attach").set_input_files(file)
    expect(panel(page).get_by_role("link", name="manual.txt")).to_be_visible()
    button(page, "Edit").click()
    page.get_by_label("Text", exact=True).fill("The kettle is in the loft.")
    button(page, "Save").click()
    expect(item(page, "in the loft")).to_be_attached()

    button(page, "Delete").click()
    expect(panel(page).locator("blockquote")).to_have_text("The kettle is in the loft.")
    button(page, "Delete for good").click()
    expect(item(page, "The kettle")).to_have_count(0)
    expect(panel(page)).to_be_hidden()
    left = agent.call("memory_list", collection="house").data["items"]
    assert {each["id"] for each in left} == {shed, markup}


def test_selected_topics_are_exported_as_a_bundle(page, garden):
    topics = page.locator(TOP_TOPICS)
    page.keyboard.down("Shift")
    click(page, topics.nth(0))
    page.keyboard.up("Shift")
    press(page, "ArrowDown", "ArrowDown", "ArrowDown", "Space")
    expect(page.get_by_text("2 topics selected")).to_be_visible()
    press(page, "Enter")
    page.get_by_label("Select for export").uncheck()
    expect(page.locator('[aria-selected="true"]')).to_have_count(1)

    button(page, "Export as a bundle").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    bundle = gzip.decompress(Path(download.value.path()).read_bytes()).decode()
    size = int(re.search(r"(\d+) memories$", topics.first.text_content())[1])
    assert sum(text in bundle for text in FACTS + RULES) == size


def test_a_dropped_file_grows_an_empty_map(page, agent):
    page.goto("/app/map/?collection=dropped")
    expect(page.get_by_role("heading", name="Nothing to map yet")).to_be_visible()
    page.evaluate(DROP, ["ferry.txt", FERRY])
    expect(page.locator("#tray")).to_contain_text("1 memory added")
    agent.call("memory_maintain", wait=120)
    expect(item(page, FERRY)).to_be_visible()


def test_a_failed_load_can_be_retried_and_organising_is_shown(page, agent, console_errors):
    def still_pending(route):
        route.fulfill(json=route.fetch().json() | {"pending": 1200})

    page.route("**/top/*", lambda route: route.abort())
    page.goto("/app/map/?collection=garden")
    expect(page.get_by_role("alert").filter(has_text="cannot be reached")).to_be_visible()
    assert len(console_errors) == 1
    console_errors.clear()

    page.route("**/top/*", still_pending)
    button(page, "Try again").click()
    expect(page.get_by_text("Still organising 1,200 memories")).to_be_visible()
    page.unroute_all(behavior="wait")
    expect(page.get_by_text("Still organising")).to_be_hidden()
