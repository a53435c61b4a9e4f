"""What must hold on every page."""

import re
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client

from accounts.services import create_key
from memory.models import Memory
from tests.pages.markup import words

MARKUP = "<img src=x onerror=\"alert('ferry')\">"
LISTS = ["/app/", "/app/memories/", "/app/search/?q=ferry", "/app/keys/", "/app/keys/new/"]
LISTS += ["/app/conflicts/", "/app/timeline/?entity=ferry", "/app/settings/"]
READS = ["", "edit/", "correct/", "delete/"]
WRITES = ["edit/", "correct/", "dismiss/", "pin/", "feedback/", "delete/"]
POSTED = {"text": "Changed", "pinned": "true", "helpful": "true"}


@pytest.fixture
def home(owner):
    """The page of one of the owner's memories."""
    return f"/app/memories/{owner.call('memory_add', text='The ferry is blue.')['id']}/"


def test_a_visitor_is_sent_to_sign_in(client, home):
    replies = [client.get(address) for address in LISTS + [home + each for each in READS]]
    replies += [client.post(home + each, POSTED) for each in WRITES]
    assert all(reply.url.startswith("/accounts/login/?next=") for reply in replies)


def test_anothers_memory_looks_like_a_missing_one(outsiders_web, home):
    before = list(Memory.objects.values())
    missing = outsiders_web.get("/app/memories/aaaaaaaaaaaaaaaa/")
    replies = [outsiders_web.get(home + each) for each in READS]
    replies += [outsiders_web.post(home + each, POSTED) for each in WRITES]
    assert {(reply.status_code, reply.text) for reply in replies} == {(404, missing.text)}
    assert list(Memory.objects.values()) == before
    assert not any("is blue" in words(outsiders_web.get(address)) for address in LISTS)


def test_a_post_without_the_csrf_token_changes_nothing(owner, home):
    web = Client(enforce_csrf_checks=True)
    web.force_login(owner.user)
    key = f"/app/keys/{owner.user.keys.get().uid}/revoke/"
    for address in [
        "/app/",
        "/app/settings/",
        "/app/keys/new/",
        key,
        *(home + each for each in WRITES),
    ]:
        reply = web.post(address, POSTED)
        assert reply.status_code == 403
        assert "This form has expired" in words(reply)


def test_users_text_stays_text(web, owner):
    names = ["text", "title", "kind", "author", "thread", "source", "url", "collection", "key"]
    uid = owner.call(
        "memory_add",
        **dict.fromkeys(names, MARKUP),
        tags=[MARKUP],
        entities=[MARKUP],
        metadata={MARKUP: f"</textarea>{MARKUP}"},
    )["id"]
    key, _ = create_key(caller=owner.caller, name=MARKUP, capabilities=["read"], collection=MARKUP)
    asked = dict.fromkeys(["q", "collection", "author", "tags"], MARKUP)
    replies = [
        *(web.get(address) for address in LISTS[:4]),
        *(web.get(f"/app/memories/{uid}/{each}") for each in READS),
        web.get("/app/search/", asked),
        web.get("/app/search/", {"type": MARKUP}),
        web.get("/app/memories/", asked),
        web.get("/app/timeline/", {"entity": MARKUP}),
        web.get(f"/app/keys/{key.uid}/revoke/"),
        web.post(f"/app/keys/{key.uid}/revoke/", follow=True),
        web.post("/app/keys/new/", {"name": MARKUP, "capabilities": ["read"]}),
    ]
    for reply in replies:
        assert "&lt;img" in reply.text, reply.request
        assert "<img src=x" not in reply.text, reply.request


@pytest.mark.parametrize(
    ("url", "is_link"),
    [
        ("https://example.com/a?b=1", True),
        ("HTTP://example.com", True),
        ("javascript:alert(1)//https://example.com", False),
        ("data:text/html,hello", False),
        ("//example.com", False),
        ("https://[", False),
    ],
)
def test_only_a_web_address_becomes_a_link(web, owner, url, is_link):
    uid = owner.call("memory_add", text="See the page.", url=url)["id"]
    reply = web.get(f"/app/memories/{uid}/")
    assert url in words(reply)
    assert (f'href="{url}"' in reply.text) == is_link


def test_pages_forbid_inline_code_frames_and_caches(web):
    reply = web.get("/app/")
    policy = reply["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert "no-store" in reply["Cache-Control"]


def test_no_template_has_inline_script_or_style():
    templates = list(Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html"))
    inline = re.compile(r"<style|<script(?![^>]* src=)|\s(style|on[a-z]+|hx-on[^=]*)=\"")
    assert templates
    # No policy applies to a mail, and mail programs read only inline styles.
    templates = [path for path in templates if path.parent.name != "mail"]
    assert [path.name for path in templates if inline.search(path.read_text())] == []


def test_every_link_and_asset_leads_somewhere(web, home):
    waiting, seen = {"/app/", home}, set()
    while waiting:
        seen.add(address := waiting.pop())
        reply = web.get(address, follow=True)
        assert reply.status_code == 200, address
        if "text/html" in reply["Content-Type"]:
            waiting |= set(re.findall(r'(?:href|src)="(/[^"#]*)', reply.text)) - seen
    assert {"/api/docs/", "/app/keys/new/", "/static/fernery/app.js"} <= seen
    assert "/admin/" not in seen
