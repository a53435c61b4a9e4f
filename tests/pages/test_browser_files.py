"""Files in Chromium, against a real server and its worker."""

import base64
import re

from playwright.sync_api import expect

from fernery import Client
from tests.pages.test_browser import FERRY, button, link, make_key, sign_up
from tests.support.exports import as_bytes, gpt_chat, gpt_message
from tests.support.media import picture, recorded, silence


def drop(page, *paths):
    """As the desktop does it, so that folders can be walked."""
    page.wait_for_load_state()
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    drag = {"x": 600, "y": 400, "data": data}
    for step in ("dragEnter", "dragOver"):
        browser.send("Input.dispatchDragEvent", drag | {"type": step})
    expect(page.get_by_text("Drop to bring it in")).to_be_visible()
    browser.send("Input.dispatchDragEvent", drag | {"type": "drop"})
    expect(page.get_by_text("Drop to bring it in")).to_be_hidden()


def tray(page):
    return page.get_by_role("region", name="Uploads")


def test_a_dropped_folder_loads_and_each_bad_file_fails_alone(page, tmp_path, console_errors):
    folder = tmp_path / "trips"
    (folder / "north").mkdir(parents=True)
    (folder / "north" / "ferry.txt").write_text(FERRY)
    (folder / ".hidden").write_text("Left alone.")
    (folder / "<b>empty.txt").touch()
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    sign_up(page)
    link(page, "Sources").click()
    drop(page, folder, tmp_path / "cut.pdf")

    expect(tray(page).get_by_role("status")).to_have_text("1 done, 2 failed")
    expect(tray(page)).to_contain_text("trips/<b>empty.txt cannot be read: it is empty")
    expect(tray(page)).to_contain_text("cut.pdf cannot be read")
    expect(page.locator("tbody tr")).to_have_text([re.compile("trips/north/ferry.txt")])
    expect(page.locator("#jobs")).to_have_attribute("hx-trigger", "jobs-changed from:body")
    link(tray(page), "View").click()
    expect(page.get_by_role("link", name="north quay")).to_be_visible()
    assert ["400" in each for each in console_errors] == [True]
    console_errors.clear()


def test_an_upload_shows_its_progress_and_can_be_stopped(page):
    sign_up(page)
    link(page, "Sources").click()
    page.wait_for_load_state()
    browser = page.context.new_cdp_session(page)
    browser.send("Network.enable")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    browser.send("Network.emulateNetworkConditions", slow)
    file = {"name": "long.txt", "mimeType": "text/plain", "buffer": b"fern " * 1_000_000}
    page.get_by_label("Choose files").set_input_files(file)
    expect(tray(page)).to_contain_text(re.compile(r"Sending, [1-9]\d?%"))
    button(page, "Stop sending").click()
    expect(tray(page)).to_contain_text("Not sent.")


def test_conversations_are_chosen_from_ten_thousand_and_then_loaded(page, tmp_path):
    chats = [
        gpt_chat(gpt_message("user", f"Plot {n} is sown."), id=f"c{n}", title=f"Plot {n}")
        for n in range(9_999)
    ]
    chats.append(gpt_chat(gpt_message("user", FERRY), id="ferry", title="Café <b>trip</b>"))
    (tmp_path / "export").write_bytes(as_bytes(chats))
    sign_up(page)
    drop(page, tmp_path / "export")
    link(tray(page), "Choose conversations").click()

    expect(page.locator("output")).to_contain_text("10,000 of 10,000 conversations")
    button(page, "Select none").click()
    expect(button(page, "Load")).to_be_disabled()
    page.get_by_label("Filter").fill("cafe")
    page.get_by_label("Café <b>trip</b>").check()
    expect(page.locator("output")).to_have_text("1 of 10,000 conversations, 1 memory")
    button(page, "Load").click()
    expect(page.locator("#jobs")).to_contain_text("1 memory added.")
    link(page.locator("tbody"), "1").click()
    expect(page.get_by_role("link", name="north quay")).to_be_visible()


def test_a_hit_shows_its_picture_and_plays_from_its_offset(page, server):
    sign_up(page)
    sound = {"filename": "talk.wav", "data": base64.b64encode(recorded(silence(90))).decode()}
    Client(server.url, make_key(page)).call(
        "memory_add", text=FERRY, kind="speech", metadata={"start": 75.5}, attachments=[sound]
    )
    link(page, "Memories").click()
    page.get_by_role("link", name="north quay").click()
    page.wait_for_load_state()
    image = {"name": "quay.png", "mimeType": "image/png", "buffer": picture(size=(1024, 400))}
    page.get_by_label("Attach files").set_input_files(image)
    expect(page.get_by_text("Attached.", exact=True)).to_be_visible()

    page.goto("/app/search/?q=ferry")
    expect(page.get_by_alt_text("quay.png")).to_have_js_property("naturalWidth", 512)
    button(page, "Play from 1:15").click()
    began = page.locator("audio").evaluate(
        """(audio) => new Promise((resolve) => {
            audio.ontimeupdate = () => audio.played.length && resolve(audio.played.start(0));
        })"""
    )
    assert round(began, 1) == 75.5
