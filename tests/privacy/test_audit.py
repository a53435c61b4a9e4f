from datetime import timedelta
from urllib.parse import urlsplit

from django.test import RequestFactory
from django.utils import timezone

from accounts.models import ApiKey
from accounts.privacy import retention
from accounts.privacy.auditing import events_of, present
from accounts.privacy.models import AuditEvent
from agents_app.holdings import drop_old_conversations
from agents_app.models import Conversation
from agents_app.services.grants import revoke_grant
from core import hooks
from core.audit import audit
from orgs.holdings import drop_old_activity
from orgs.models import Activity
from tests.pages.markup import words
from tests.support import claims
from tests.support.agents import grant, make_agent
from tests.support.chat import Chat
from tests.support.memory import tables_holding, work
from tests.support.orgs import make_org


def lines(person, area):
    events = map(present, events_of(person.user.pk, area=area).reverse())
    return [(each["what"], each["subject"], each["by"], each["times"]) for each in events]


def test_grants_and_agents_asks_are_logged_without_their_words(owner):
    scout, clerk = make_agent(owner, "scout"), make_agent(owner, "clerk")
    scout.call("memory_add", text="The quillwort grows by the quay.")
    made = grant(scout, clerk)
    clerk.call("memory_ask_agent", agent="scout", query="quillwort")
    clerk.call("memory_ask_agents", query="quillwort")
    owner.call("memory_ask_agent", agent="scout", query="quillwort")
    revoke_grant(caller=owner.caller, uid=made.uid)
    assert lines(owner, "reads") == [("An agent's memory was asked", "scout", "The agent clerk", 2)]
    assert lines(owner, "grants") == [
        ("Grant made", "clerk may ask scout", "", 1),
        ("Grant revoked", "clerk may ask scout", "", 1),
    ]
    assert AuditEvent._meta.db_table not in tables_holding("quillwort")


def test_a_sharer_hears_when_their_words_leave_the_department(owner, teammate):
    acme = make_org(owner, "Acme", {"Sales": None, "Legal": None})
    seller, asker = acme.join(teammate, "Sales"), acme.join(owner, "Legal", "owner")
    seller.share(claims.LAUNCH, "Sales", answerable=True)
    question = asker.call("memory_ask_depts", question=claims.WHEN)
    assert lines(teammate, "reads") == []
    claims.approve_all(seller, question)
    line = ("A department answered from what you shared", "Sales, Acme", "A colleague")
    assert lines(teammate, "reads") == [(*line, 1)]
    acme.set_answering("Sales", "open")
    asker.call("memory_ask_depts", question=claims.WHEN)
    assert lines(teammate, "reads") == [(*line, 2)]
    assert lines(owner, "reads") == []


def test_an_export_and_each_use_of_its_link_are_logged(owner, client):
    started = owner.call("memory_export")
    work()
    client.get(urlsplit(owner.call("memory_job", id=started["job_id"])["report"]["url"]).path)
    assert [each[0] for each in lines(owner, "exports")] == ["Export started", "Export downloaded"]
    assert events_of(owner.user.pk).first().address == "127.0.0.1"


def test_the_page_shows_ones_own_events_as_text(owner, outsider, signed_in):
    odd = RequestFactory().get("/", REMOTE_ADDR="no address", HTTP_USER_AGENT="\0Firefox/1" * 99)
    audit("key.created", user_id=owner.user.pk, subject="<b>Laptop</b>", request=odd)
    audit("key.created", user_id=outsider.user.pk, subject="Theirs")
    audit("read.opened_text", user_id=owner.user.pk, actor="Staff", actor_id=outsider.user.pk)
    browser = signed_in(owner)
    page = words(browser.get("/accounts/audit/?show=nonsense&page=x"))
    assert "<b>Laptop</b>" in page
    assert outsider.user.email in page
    assert "Theirs" not in page
    assert "Laptop" not in words(browser.get("/accounts/audit/?show=reads"))
    assert "Nothing of this kind" in words(browser.get("/accounts/audit/?show=grants"))
    outsider.user.delete()
    assert lines(owner, "reads") == [("Opened text", "", "Staff", 1)]


def test_housekeeping_purges_only_what_is_past_its_setting(owner, settings):
    acme = make_org(owner)
    scout = make_agent(owner, "scout")
    for word in ("old", "new"):
        audit("key.created", user_id=owner.user.pk)
        acme.owner.share(f"The {word} quay.", "company")
        Chat(scout).say(word)
    owner.new_key()
    ApiKey.objects.update(revoked_at=timezone.now())
    aged = {AuditEvent: "at", Activity: "at", Conversation: "updated_at", ApiKey: "revoked_at"}
    for model, field in aged.items():
        first = model.objects.filter(pk=model.objects.earliest("pk").pk)
        first.update(**{field: timezone.now() - timedelta(days=31)})
    before = [model.objects.count() for model in aged]
    for days, gone in ((0, 0), (10**17, 0), (32, 0), (30, 1)):
        settings.AUDIT_DAYS = settings.ACTIVITY_DAYS = settings.CHAT_DAYS = days
        for chore in (retention.purge, drop_old_activity, drop_old_conversations):
            assert chore in hooks.housekeeping
            chore()
        assert [model.objects.count() + gone for model in aged] == before
