"""Chromium, pointed at the real server. A test fails if the console shows an error."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=PATIENCE_MS)


def launch_chromium(playwright, *switches):
    """The one on PATH, or else the one that `playwright install chromium` fetched."""
    on_path = next(filter(None, map(shutil.which, _NAMES)), None)
    return playwright.chromium.launch(executable_path=on_path, args=[*_OFFLINE, *switches])


@pytest.fixture(scope="module")
def chromium():
    # While Playwright runs, its event loop keeps Django from the database: hence not per session.
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def console_errors():
    """A test that causes some on purpose checks and clears them."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def page(server, chromium, console_errors):
    """A page with no cookies, whose relative addresses are the server's."""
    context = chromium.new_context(base_url=server.url, viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_MS)
    context.on("console", lambda line: line.type == "error" and console_errors.append(line.text))
    context.on("weberror", lambda thrown: console_errors.append(str(thrown.error)))
    yield context.new_page()
    context.close()
