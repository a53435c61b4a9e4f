"""Chromium chats through a real socket, with a fake model behind it."""

import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from agents_app.models import Agent, Turn
from tests.fakes.llm import Failure, Pause, Use
from tests.support.agents import make_agent

FERRY = "The ferry leaves at 07:10 from the north quay."


@pytest.fixture(scope="module", autouse=True)
def _database_beside_playwright():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


@pytest.fixture
def server(web_app):
    return web_app


@pytest.fixture
def bot(web_app, owner, web, page):
    """An agent whose chat the page shows."""
    made = make_agent(owner, "scout")
    cookie = {"name": "fernery_session", "value": web.session.session_key, "url": web_app.url}
    page.context.add_cookies([cookie])
    return made


def box(page):
    return page.get_by_role("textbox", name="Message")


def say(page, text):
    """The turn that it begins."""
    box(page).fill(text)
    box(page).press("Enter")
    return page.locator(".turn", has=page.locator(".said", has_text=text))


def ask(page, text, status="done"):
    turn = say(page, text)
    expect(turn).to_have_attribute("data-status", status)
    return turn


def test_tool_calls_memories_and_markdown_then_a_model_that_misbehaves(llm, page, bot):
    memory = bot.call("memory_add", text=FERRY)["id"]
    page.goto("/app/chat/scout")
    unsafe = "<img src=x onerror=alert(1)> [this](javascript:alert(1)) ![p](http://127.0.0.1:1/p)"
    llm.say(Use("memory_recall", {"query": "ferry leaves"}), f"At **07:10**.\n\n{unsafe}")
    turn = ask(page, "When is the <b>ferry</b>?")
    expect(turn.locator(".markdown strong")).to_have_text("07:10")
    expect(turn.locator("img, b, .markdown a")).to_have_count(0)
    turn.locator(".call summary").click()
    expect(turn.locator("[data-arguments]")).to_contain_text('"query": "ferry leaves"')
    address = f"/in/{bot.agent.space.uid}/app/.*{memory}"
    expect(turn.get_by_role("link", name=FERRY)).to_have_attribute("href", re.compile(address))
    expect(page.locator("[data-announce]")).to_contain_text("At 07:10.")

    llm.say(Use("memory_recall", '{"query": "fer'), "My mistake.")
    expect(ask(page, "Break it.").locator(".call")).to_have_attribute("data-status", "failed")

    llm.default = Use("memory_stats")
    expect(ask(page, "Loop.", "failed")).to_contain_text("kept calling tools")

    llm.say(["Let me think ", Pause()])
    turn = say(page, "Stall.")
    expect(turn).to_contain_text("Let me think")
    page.get_by_role("button", name="Stop").click()
    expect(turn.get_by_text("Stopped")).to_be_visible()
    expect(box(page)).to_be_focused()

    llm.say(["Half of ", Failure(500)], "All of it.")
    turn = ask(page, "Fail.", "failed")
    expect(turn.locator(".notice")).to_contain_text("language model")
    turn.get_by_role("button", name="Send again").click()
    expect(page.locator(".turn").last).to_contain_text("All of it.")

    page.get_by_role("link", name="Delete: When is the <b>ferry</b>?").click()
    page.get_by_role("button", name="Delete conversation").click()
    expect(page.get_by_role("heading", name="Talk to scout")).to_be_visible()
    assert not Turn.objects.exists()


def test_a_reply_and_unsent_text_survive_a_reload_and_a_dropped_socket(llm, web_app, page, bot):
    llm.say(["One two ", first := Pause(), "three\n\nfour ", second := Pause(), "five."], "Six.")
    page.goto("/app/chat/scout")
    reply = say(page, "Count.").locator(".parts")
    expect(reply).to_have_text("One two")
    box(page).fill("Half a thought")
    page.reload()
    expect(reply).to_have_text("One two")
    expect(box(page)).to_have_value("Half a thought")
    first.release()
    expect(reply).to_have_text("One two three four")
    web_app.cut_sockets()
    second.release()
    expect(page.locator(".turn")).to_have_attribute("data-status", "done")
    expect(reply).to_have_text("One two three four five.")

    web_app.cut_sockets()
    expect(ask(page, "And then?").locator(".parts")).to_have_text("Six.")
    expect(page.locator(".turn")).to_have_count(2)
    assert len(llm.calls) == Turn.objects.count() == 2


def test_with_no_model_it_remembers_and_a_pause_gives_the_text_back(page, bot):
    page.goto("/app/chat/scout")
    ask(page, f"Remember that {FERRY}")
    expect(ask(page, "When does the ferry leave?").locator(".parts")).to_contain_text("07:10")

    Agent.objects.update(paused_at=timezone.now())
    say(page, "Still there?")
    expect(page.get_by_role("alert")).to_contain_text("paused")
    expect(box(page)).to_have_value("Still there?")
    expect(page.get_by_role("button", name="Send", exact=True)).to_be_disabled()
    Agent.objects.update(paused_at=None)
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator('.turn[data-status="done"]')).to_have_count(3)
