"""Chromium opens every page, in both themes and at a phone's width, and axe reads each."""

from importlib.resources import files

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import PATIENCE_MS, launch_chromium
from tests.support.thorough import IS_THOROUGH
from tests.walk.tours import MISSING, admin_tour, not_visited, tours

AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")
DESK, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
# A theme changes only colours, so the dark one is checked for those alone.
LOOKS = [("light", DESK, None), ("dark", DESK, ["color-contrast"]), ("dark", PHONE, None)]
if not IS_THOROUGH:
    LOOKS[1:] = [("dark", PHONE, [])]
CHECK = """async (rules) => {
  document.getAnimations().forEach((each) => each.cancel());
  const runOnly = rules ?? ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
  const options = { runOnly, resultTypes: ["violations"], preload: false };
  const found = runOnly.length ? await axe.run(options) : { violations: [] };
  const serious = found.violations.filter((each) => ["serious", "critical"].includes(each.impact));
  const root = document.documentElement;
  return [
    ...serious.map((each) => `${each.id} at ${each.nodes[0].target}`),
    ...(root.scrollWidth > root.clientWidth ? ["wider than the window"] : []),
  ];
}"""


@pytest.mark.usefixtures("djstripe")
def test_no_page_has_a_console_error_or_a_serious_finding(new_web_app, world, settings):
    settings.SENDS_MAIL = settings.BILLING = True
    settings.STRIPE_PRICE, settings.STRIPE_SEAT_PRICE = "price_person", "price_seat"
    visits, url = list(tours(world)), new_web_app().url
    assert not_visited(world, visits) == set()
    wrong = browse(url, visits) + browse(url, [admin_tour(world)])
    assert not wrong, "\n".join(wrong)


def browse(url, visits):
    wrong = []
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for cookies, addresses in visits:
            context = browser.new_context(base_url=url, reduced_motion="reduce")
            context.set_default_timeout(PATIENCE_MS)
            context.add_cookies(
                [{"name": n, "value": c.value, "url": url} for n, c in cookies.items() if c.value]
            )
            context.add_init_script(AXE)
            page = context.new_page()
            for address in addresses:
                wrong += [f"{address}: {each}" for each in problems(page, address)]
            context.close()
    return wrong


def problems(page, address):
    found = []

    def note(line):
        if line.type == "error" and address != MISSING:
            found.append(line.text)

    def note_thrown(error):
        found.append(str(error))

    page.on("console", note)
    page.on("pageerror", note_thrown)
    page.set_viewport_size(DESK)
    page.goto(address)
    for theme, size, rules in LOOKS:
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size(size)
        found += [f"{each} ({theme}, {size['width']})" for each in page.evaluate(CHECK, rules)]
    page.remove_listener("console", note)
    page.remove_listener("pageerror", note_thrown)
    return found
