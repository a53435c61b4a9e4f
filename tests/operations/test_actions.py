import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from accounts import services
from accounts.models import User
from accounts.privacy.models import AuditEvent, Deletion
from core.errors import InvalidArgument, Unauthenticated
from gateway.callers import key_caller
from memory import tasks
from memory.models import Job, Memory, Posting
from tests.pages.markup import words
from tests.support.agents import make_agent
from tests.support.ingest import finish, send
from tests.support.memory import work

FACT = "The ferry is blue."


def act(staff, model, action, *rows, **more):
    chosen = {"action": action, "_selected_action": [row.pk for row in rows], **more}
    return words(staff.post(f"/admin/{model}/", chosen, follow=True))


def done_by_operator(person):
    events = AuditEvent.objects.filter(user=person.user, actor="An operator").order_by("pk")
    return [f"{each.action} {each.subject}".strip() for each in events]


def signed_in(person):
    browser = Client()
    browser.force_login(person.user)
    return browser


def test_suspending_ends_every_way_in_and_restoring_revives_only_keys(
    staff, owner, outsider, web_app, chat
):
    scout, browser, others = make_agent(owner, "scout"), signed_in(owner), signed_in(outsider)
    services.login_link(email=owner.user.email)
    socket = chat(web_app, "scout", key=owner.key)
    socket.until("ready")
    root = User.objects.get(is_staff=True)

    said = act(staff, "accounts/user", "suspend", owner.user, root)
    assert "Suspended 1." in said
    assert "cannot suspend yourself" in said
    socket.send("start")
    assert socket.closing()[0] == 4401
    for key in (owner.key, scout.key):
        with pytest.raises(Unauthenticated):
            key_caller(key)

    act(staff, "accounts/user", "restore", owner.user)
    assert key_caller(owner.key).user_id == owner.user.pk
    assert [each.get("/app/keys/").status_code for each in (browser, others)] == [302, 200]
    assert not owner.user.links.exists()
    assert done_by_operator(owner)[-2:] == ["account.suspended", "account.restored"]


def test_an_account_being_erased_is_not_restored(staff, owner):
    act(staff, "accounts/user", "suspend", owner.user)
    Deletion.objects.create(user=owner.user)
    assert "Restored 0." in act(staff, "accounts/user", "restore", owner.user)


def test_taking_an_account_over_is_logged(staff, owner):
    page = f"/admin/accounts/user/{owner.user.pk}"
    staff.post(f"{page}/change/", {"email": "mine@example.com"})
    for second in ("mistyped", "a long new phrase"):
        given = {"password1": "a long new phrase", "password2": second, "usable_password": "true"}
        staff.post(f"{page}/password/", given)
    assert done_by_operator(owner) == ["account.address_changed", "account.password_changed"]


def test_a_failed_job_is_retried_and_a_finished_one_is_not(staff, owner, hashed, monkeypatch):
    def refuse(turn):
        raise InvalidArgument("Not today.")

    with monkeypatch.context() as patch:
        patch.setitem(tasks.JOB_HANDLERS, Job.Kind.INGEST, refuse)
        started = send(owner, FACT, "ferry.txt")
        assert finish(owner, started)["status"] == "failed"
    assert "Queued 1 again." in act(staff, "memory/job", "retry", Job.objects.get())
    assert finish(owner, started)["added"] == 1
    assert "Only a job that failed" in act(staff, "memory/job", "retry", Job.objects.get())


def test_reindexing_rebuilds_a_damaged_index_of_that_space_alone(staff, owner, outsider, hashed):
    for person in (owner, outsider):
        person.call("memory_add", text=FACT)
    whole = set(Posting.objects.filter(space=owner.user.space).values_list("term", "weight"))
    Posting.objects.all().delete()
    act(staff, "memory/space", "reindex", owner.user.space)
    assert owner.call("memory_recall", query="ferry")["hits"]
    work()
    assert set(Posting.objects.values_list("space", flat=True)) == {owner.user.space_id}
    assert sorted(Posting.objects.values_list("term", "weight")) == sorted(whole)


def test_text_opens_only_with_a_reason_and_the_right_to(staff, owner, teammate, outsider, hashed):
    uid = make_agent(owner, "scout").call("memory_add", text=f"<i>{FACT}</i>")["id"]
    outsider.call("memory_add", text="The kiln is hot.")
    memory = Memory.objects.get(uid=uid)
    address = f"/admin/memory/memory/{memory.pk}/open/"
    assert address in staff.get(f"/admin/memory/memory/{memory.pk}/change/").text
    for reply in (
        staff.get(address, {"reason": "In a link"}),
        staff.post(address, {"reason": " "}),
    ):
        assert FACT not in reply.text

    User.objects.filter(pk=teammate.user.pk).update(is_staff=True)
    teammate.user.user_permissions.add(Permission.objects.get(codename="view_memory"))
    viewer = signed_in(teammate)
    assert viewer.post(address, {"reason": "Curious"}).status_code == 403
    assert FACT not in act(viewer, "memory/memory", "open_text", memory, reason="Curious")
    assert done_by_operator(owner) == []

    assert f"<i>{FACT}</i>" in act(staff, "memory/memory", "open_text", memory, reason="Ticket 41")
    assert done_by_operator(owner) == [f"read.opened_by_an_operator Memory {uid}: Ticket 41"]
    assert done_by_operator(outsider) == []
    assert "Ticket 41" in words(signed_in(owner).get("/accounts/audit/"))
    assert FACT not in staff.get(address).text
