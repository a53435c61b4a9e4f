"""Chromium takes an organisation from its founding to its first leaver."""

import re
import uuid

from playwright.sync_api import expect

from tests.pages.test_browser import PASSWORD, button, link, sign_up
from tests.support.server import eventually

FACT = "Oslo customers pay in kroner."


def test_from_founding_through_an_invitation_and_a_share_to_leaving(page, server):
    guest = f"{uuid.uuid4().hex}@example.com"
    sign_up(page)
    link(page, "Organisations").click()
    link(page, "New organisation").click()
    page.get_by_label("Name").fill("Acme")
    button(page, "Create organisation").click()
    for name in ("Sales", "Legal"):
        link(page, "New department").click()
        page.get_by_label("Name").fill(name)
        button(page, "Add department").click()
    chart = page.url
    link(page, "Invite").click()
    page.get_by_label("E-mail address").fill(guest)
    page.get_by_label("Department", exact=True).select_option(label="Sales")
    button(page, "Send invitation").click()
    expect(page.get_by_text("only printed for its operator")).to_be_visible()
    mailed = eventually(lambda: re.search(rf"To: {guest}.*?(http\S+)", server.output, re.S))[1]
    assert mailed != page.locator("#link").inner_text()
    founders = page.context.cookies()

    page.context.clear_cookies()
    page.goto(mailed)
    page.get_by_label("Choose a password").fill(PASSWORD)
    button(page, "Create account and join").click()
    expect(page.get_by_role("link", name="Within reach")).to_have_text(re.compile("Sales"))
    page.goto("/app/")
    page.get_by_label("A new memory").fill(FACT)
    button(page, "Remember").click()
    page.get_by_role("link", name=FACT).click()
    link(page, "Share").click()
    page.get_by_role("radio", name="Sales").check()
    button(page, "Share").click()
    expect(page.get_by_text("Shared with Sales.")).to_be_visible()
    guests = page.context.cookies()

    page.context.add_cookies(founders)
    page.goto(chart)
    page.get_by_role("link", name="Sales").click()
    expect(page.get_by_text("You do not read this space")).to_be_visible()
    link(page, "Remove").click()
    page.get_by_label("Move its people to").select_option(label="Legal")
    expect(page.get_by_text("will start to read Legal")).to_be_visible()
    button(page, "Remove department").click()
    expect(page.get_by_text("is in the project Sales (former department)")).to_be_visible()

    page.context.add_cookies(guests)
    page.goto(f"{chart}projects/")
    link(page, "Sales (former department)").click()
    expect(page.get_by_text(FACT)).to_be_visible()
    page.goto(f"{chart}settings/")
    link(page, "Leave organisation").click()
    button(page, "Leave organisation").click()
    expect(page.get_by_text("You are in no organisation")).to_be_visible()
