"""Drafting in Chromium, against a real server, its worker and Whisper."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.pages.test_browser import button, link, sign_up
from tests.support.browser import launch_chromium
from tests.support.drafts import RUNBOOK
from tests.support.media import RATE, recorded, say, silence

SPOKEN = "First, open the window. Then water the plants. Finally, close the door."


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    """Its microphone hears the speech once."""
    sound = tmp_path_factory.mktemp("microphone") / "speech.wav"
    sound.write_bytes(recorded(silence(1), say(SPOKEN), silence(1)))
    with sync_playwright() as playwright:
        yield launch_chromium(
            playwright,
            "--use-fake-ui-for-media-stream",
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-audio-capture={sound}%noloop",
        )


@pytest.fixture(autouse=True)
def _at_the_drafts(page):
    sign_up(page)
    link(page, "Skills").click()
    link(page, "Draft").click()


def test_a_document_is_drafted_edited_and_saved(page, tmp_path):
    (tmp_path / "runbook.md").write_text(RUNBOOK)
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "runbook.md")
    button(page, "Draft from the document").click()
    expect(page.get_by_role("region", name="The draft")).to_contain_text("3 steps")
    address = page.url
    link(page, "Edit and save").click()
    expect(page.get_by_label("This is a playbook")).to_be_checked()
    page.get_by_label("Name", exact=True).fill("restore")
    button(page, "Create skill").click()
    expect(page.get_by_text("Saved as version 1.")).to_be_visible()
    expect(page.get_by_text("Stop the booking service.").first).to_be_visible()

    page.goto(address)
    expect(link(page, "restore")).to_be_visible()
    link(page, "Discard").click()
    button(page, "Discard").click()
    expect(page.get_by_text("The draft was discarded.")).to_be_visible()


def test_a_recording_survives_a_lost_connection_and_becomes_steps(page, console_errors):
    button(page, "Record").click()
    seconds = len(say(SPOKEN)) // RATE + 2
    page.wait_for_function(
        "seconds => document.querySelector('[role=timer]').textContent.slice(2) >= seconds",
        arg=seconds,
    )
    button(page, "Stop").click()
    page.route("**/recording/", lambda route: route.abort(), times=1)
    button(page, "Draft from the recording").click()
    expect(page.get_by_text("The server did not take the recording")).to_be_visible()
    assert ["ERR_FAILED" in each for each in console_errors] == [True]
    console_errors.clear()

    button(page, "Draft from the recording").click()
    steps = page.get_by_role("region", name="The draft").get_by_role("listitem")
    expect(steps.last).to_contain_text("door", ignore_case=True, timeout=180_000)
    # Where Whisper ends a sentence depends on how evenly a busy machine recorded it.
    assert re.search(r"(?is)window.*\n.*plants.*door", "\n".join(steps.all_inner_texts()))
    with page.expect_download() as download:
        link(page, "Download").click()
    assert download.value.path().read_bytes().startswith(b"\x1aE\xdf\xa3")
