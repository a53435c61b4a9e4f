"""Chromium takes six people in four departments through invite, share, ask, approve and leave."""

import re
import uuid

from playwright.sync_api import expect

from tests.pages.test_browser import PASSWORD, button, link, sign_up
from tests.support.server import eventually

DEPARTMENTS = {"Sales": None, "Nordics": "Sales", "Sales-ops": None, "Legal": None}
GUESTS = {
    "lead": ("Sales", "Member"),
    "rep": ("Nordics", "Member"),
    "planner": ("Sales-ops", "Member"),
    "counsel": ("Legal", "Member"),
    "clerk": ("Legal", "Viewer"),
}
KRONER = "Oslo customers pay in kroner."
CONTRACT = "The Halden contract ends in May."
PENALTY = "The Halden contract has a penalty of nine percent."
QUESTION = "When does the Halden contract end?"


class Office:
    """One browser, in which each person has their own cookies."""

    def __init__(self, page, server):
        self.page, self.server, self.cookies = page, server, {}
        self.addresses = {name: f"{name}.{uuid.uuid4().hex[:12]}@example.com" for name in GUESTS}

    def be(self, name, url):
        self.page.context.clear_cookies()
        self.page.context.add_cookies(self.cookies.get(name, []))
        return self.page.goto(url)

    def found(self):
        page = self.page
        sign_up(page)
        self.cookies["founder"] = page.context.cookies()
        link(page, "Organisations").click()
        link(page, "New organisation").click()
        page.get_by_label("Name").fill("Acme")
        button(page, "Create organisation").click()
        for name, parent in DEPARTMENTS.items():
            link(page, "New department").click()
            page.get_by_label("Name").fill(name)
            page.get_by_label("Under").select_option(label=parent or "The top")
            button(page, "Add department").click()
        expect(link(page, "Invite")).to_be_visible()
        return page.url

    def invite(self, name):
        """The link in the mail."""
        page, (department, role) = self.page, GUESTS[name]
        page.get_by_role("link", name=re.compile("^Invite( another)?$")).click()
        page.get_by_label("E-mail address").fill(self.addresses[name])
        option = page.get_by_role("option", name=department, exact=True)
        page.get_by_label("Department", exact=True).select_option(option.get_attribute("value"))
        page.get_by_role("radio", name=re.compile(f"^{role}")).check()
        button(page, "Send invitation").click()
        expect(page.get_by_text("only printed for its operator")).to_be_visible()
        mail = re.compile(rf"To: {self.addresses[name]}.*?(http\S+)", re.S)
        return eventually(lambda: mail.search(self.server.output))[1]

    def join(self, name, mailed):
        self.be(name, mailed)
        self.page.get_by_label("Choose a password").fill(PASSWORD)
        button(self.page, "Create account and join").click()
        within = self.page.get_by_role("link", name="Within reach")
        expect(within.first).to_contain_text(GUESTS[name][0])
        expect(within).to_have_count(2 if name == "lead" else 1)
        self.cookies[name] = self.page.context.cookies()

    def share(self, name, text):
        page, department = self.page, GUESTS[name][0]
        self.be(name, "/app/")
        page.get_by_label("A new memory").fill(text)
        button(page, "Remember").click()
        page.get_by_role("link", name=text).first.click()
        link(page, "Share").click()
        page.get_by_role("radio", name=department).check()
        button(page, "Share").click()
        expect(page.get_by_text(f"Shared with {department}.")).to_be_visible()

    def reads(self, name):
        self.be(name, "/app/memories/")
        shown = self.page.locator("main").inner_text()
        return {text for text in (KRONER, CONTRACT, PENALTY) if text in shown}


def test_six_people_in_four_departments(page, server, console_errors):
    office = Office(page, server)
    chart = office.found()
    for name, mailed in {name: office.invite(name) for name in GUESTS}.items():
        office.join(name, mailed)

    office.share("rep", KRONER)
    office.share("counsel", CONTRACT)
    office.share("counsel", PENALTY)
    assert {name: office.reads(name) for name in ("founder", "lead", "planner", "clerk")} == {
        "founder": set(),
        "lead": {KRONER},
        "planner": set(),
        "clerk": {CONTRACT, PENALTY},
    }

    office.be("planner", f"{chart}questions/")
    page.get_by_label("Your question").fill(QUESTION)
    page.locator("label", has=page.get_by_role("checkbox", name="Legal")).click()
    button(page, "Ask").click()
    expect(page.get_by_role("heading", name="Waiting for a person")).to_be_visible()
    question = page.url
    assert office.be("lead", question).status == 404
    office.be("clerk", question)
    expect(page.get_by_role("heading", name=QUESTION)).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)

    office.be("counsel", "/app/")
    page.get_by_role("link", name=QUESTION).click()
    page.get_by_role("checkbox", name=PENALTY).uncheck()
    button(page, "Approve").click()
    expect(page.get_by_text("Approved, and sent.")).to_be_visible()
    office.be("planner", question)
    expect(page.get_by_text(CONTRACT)).to_be_visible()
    expect(page.get_by_text(PENALTY)).to_have_count(0)
    assert office.reads("planner") == set()

    office.be("counsel", f"{chart}settings/")
    link(page, "Leave organisation").click()
    button(page, "Leave organisation").click()
    expect(page.get_by_text("You are in no organisation")).to_be_visible()
    assert office.be("counsel", question).status == 404
    assert office.reads("clerk") == {CONTRACT, PENALTY}

    office.be("founder", chart)
    page.get_by_role("link", name="Nordics").click()
    expect(page.get_by_text("You do not read this space")).to_be_visible()
    link(page, "Remove").click()
    page.get_by_label("Move its people to").select_option(label="Legal")
    expect(page.get_by_text("will start to read Legal")).to_be_visible()
    button(page, "Remove department").click()
    expect(page.get_by_text("is in the project Nordics (former department)")).to_be_visible()
    assert (office.reads("rep"), office.reads("lead")) == ({KRONER, CONTRACT, PENALTY}, {KRONER})

    assert ["404" in each for each in console_errors] == [True, True]
    console_errors.clear()
