import gzip
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
import redis
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client

from accounts.models import User
from accounts.privacy import erasing
from accounts.privacy.closing import close_account
from accounts.privacy.console import delete_by_address
from accounts.privacy.models import Deletion
from accounts.privacy.tasks import erase_accounts
from accounts.services import login_link
from billing.models import Plan
from config.celery import PERIODS_SECONDS, app
from core import hooks
from core.errors import Conflict, NotFound, Unauthenticated, Unavailable
from gateway.callers import key_caller
from memory.files.storage import DiskStorage
from memory.models import Memory
from orgs.models import Organisation
from tests.pages.markup import words
from tests.privacy.filling import EMAIL, HANDLE, MARK, PUBLISHED, SHARED, fill
from tests.support.bundles import attached
from tests.support.connectors import App
from tests.support.ingest import send
from tests.support.orgs import make_org

DELETE = "/accounts/privacy/delete/"


def places_holding(text, disk, redis_url):
    """Every table, session, file and Redis key that has the text, as it is or as bytes."""
    found, needle = set(), text.encode()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            query = f'SELECT 1 FROM "{table}" t WHERE t::text ILIKE ANY(%s) LIMIT 1'
            cursor.execute(query, [[f"%{text}%", f"%{needle.hex()}%"]])
            if cursor.fetchone():
                found.add(table)
    if any(text in repr(each.get_decoded()) for each in Session.objects.all()):
        found.add("a session")
    for path in filter(lambda each: each.is_file(), disk.rglob("*")):
        data = path.read_bytes()
        with suppress(gzip.BadGzipFile):
            data = gzip.decompress(data)
        if needle in data:
            found.add(f"files/{path.relative_to(disk).parts[0]}")
    with redis.Redis.from_url(redis_url) as store:
        read = {b"string": "GET", b"hash": "HGETALL", b"set": "SMEMBERS"}
        ranged = {b"list": "LRANGE", b"zset": "ZRANGE"}
        for key in store.scan_iter():
            if (kind := store.type(key)) != b"none":
                command = (read[kind], key) if kind in read else (ranged[kind], key, 0, -1)
                if text in repr((key, store.execute_command(*command))):
                    found.add(f"redis {key}")
    return found


def files_in(disk):
    return [path for path in disk.rglob("*") if path.is_file()]


def test_nothing_of_a_deleted_account_is_left_but_its_anonymous_copies(
    teammate, signed_in, disk, settings, committed
):
    with committed():
        filled = fill(teammate)
        tokens = App(filled.person).connect()
    stranger = Client()
    stranger.post("/accounts/login/", {"login": EMAIL, "password": "not the password"})
    elsewhere = Client(headers={"User-Agent": MARK})
    elsewhere.post(login_link(email=EMAIL))
    assert elsewhere.get("/app/").status_code == 200
    browser = signed_in(filled.person)
    export = urlsplit(filled.export_url).path
    assert stranger.get(export).status_code == 200
    before = places_holding(MARK, disk, settings.REDIS_URL)
    assert len(before) > 20
    assert {"files/blobs", "files/jobs", "skills_skillblob", "django_admin_log"} <= before
    assert {"webhooks_webhook", "webhooks_delivery"} <= before

    told = words(browser.get(DELETE))
    for named in ("2 agents", "1 conversation", "1 skill", "1 listing", f"{MARK} Ltd", "Acme"):
        assert named in told
    assert "1 memory that you shared" in told
    assert "1 copy that others installed" in told
    assert browser.post(DELETE, {"email": EMAIL.upper()}).url == "/accounts/deleted/"

    # No worker has run, and access has already ended.
    assert elsewhere.get("/app/").url.startswith("/accounts/login/")
    assert stranger.get(export).status_code == 404
    for key in (filled.person.key, filled.agent_key, tokens["access_token"]):
        with pytest.raises(Unauthenticated):
            key_caller(key)

    # Nothing that waits for a commit is run here, as if each process had died just after it.
    erase_accounts()

    for text in (MARK, EMAIL, HANDLE):
        assert places_holding(text, disk, settings.REDIS_URL) == set(), text
    assert files_in(disk) == []
    assert not any(model.objects.exists() for model in (Deletion, Plan))
    kept = dict(Memory.objects.filter(text__in=[SHARED, PUBLISHED]).values_list("text", "origin"))
    assert kept.keys() == {SHARED, PUBLISHED}
    assert all(origin.endswith("anonymous") for origin in kept.values())
    assert set(Organisation.objects.values_list("name", flat=True)) == {"Acme", "Hosts"}
    assert PUBLISHED in [each["text"] for each in teammate.call("memory_list")["items"]]


def test_an_erasure_that_breaks_off_is_finished_by_beat(owner, outsider, disk, monkeypatch):
    owner.call("memory_add", text="The ferry", attachments=attached(b"timetable", "ferry.txt"))
    outsider.call("memory_add", text="The shed", attachments=attached(b"plan", "shed.txt"))
    send(owner, "Not read yet.", "waiting.txt")
    deletion = close_account(user=owner.user)
    assert close_account(user=owner.user) == deletion
    assert erasing.step(deletion.pk)

    def down(*_):
        raise Unavailable("The disk is away.")

    with monkeypatch.context() as outage:
        outage.setattr(DiskStorage, "delete", down)
        erase_accounts()
    deletion.refresh_from_db()
    assert (deletion.user, deletion.failures, deletion.error) == (None, 1, "The disk is away.")
    assert len(files_in(disk)) == 3

    assert erase_accounts.name in PERIODS_SECONDS.keys() & app.tasks.keys()
    erase_accounts()
    assert [path.read_bytes() for path in files_in(disk)] == [b"plan"]
    assert not Deletion.objects.exists()


def test_deleting_asks_for_the_password_and_then_the_address(owner, signed_in):
    owner.user.set_password("a long pass phrase")
    owner.user.save()
    browser = signed_in(owner, seconds_ago=3600)
    assert browser.post(DELETE, {"email": "x"}).url.startswith("/accounts/reauthenticate/")
    asked = browser.get(DELETE).url
    assert browser.post(asked, {"password": "wrong"}).status_code == 200
    assert browser.get(DELETE).status_code == 302
    browser.post(asked, {"password": "a long pass phrase"})
    assert "not this account's address" in words(browser.post(DELETE, {"email": "a@example.com"}))
    assert not Deletion.objects.exists()
    assert "is deleted" in words(browser.post(DELETE, {"email": owner.user.email}, follow=True))
    assert Deletion.objects.get().user == owner.user


def test_with_no_password_only_a_fresh_sign_in_will_do(owner, signed_in):
    answer = signed_in(owner, seconds_ago=3600).post(DELETE, {"email": owner.user.email})
    assert "sign in again" in words(answer)
    assert not Deletion.objects.exists()


def test_a_last_owner_is_told_what_to_do(owner, teammate, signed_in):
    acme = make_org(owner)
    acme.join(teammate)
    browser = signed_in(owner)
    refused = browser.post(DELETE, {"email": owner.user.email})
    assert "Acme has other members and no other owner" in words(refused)
    assert f"/app/orgs/{acme.uid}/members/" in refused.text
    assert not Deletion.objects.exists()

    acme.join(teammate, role="owner")
    close_account(user=owner.user)
    with pytest.raises(Conflict, match="no other owner"):
        close_account(user=teammate.user)


def test_the_only_superuser_cannot_leave_others_without_one(owner):
    root = User.objects.create_superuser("root@example.com")
    with pytest.raises(Conflict, match="only superuser"):
        close_account(user=root)


def test_an_app_may_refuse_at_each_door(owner, signed_in, monkeypatch):
    def refuse(user_id):
        raise Unavailable("The subscription could not be ended.")

    monkeypatch.setattr(hooks.account_deleting, "_functions", [refuse])
    assert "could not be ended" in words(signed_in(owner).post(DELETE, {"email": owner.user.email}))
    staff = Client()
    staff.force_login(User.objects.create_superuser("root@example.com"))
    answer = staff.post(f"/admin/accounts/user/{owner.user.pk}/delete/", {"post": "y"}, follow=True)
    assert "could not be ended" in answer.text
    assert key_caller(owner.key).user_id == owner.user.pk


def test_the_command_line_asks_first_and_can_pass_an_obstacle(owner, teammate, capsys):
    acme = make_org(owner)
    acme.join(teammate)
    email = owner.user.email
    with pytest.raises(NotFound):
        delete_by_address("nobody@example.com", force=True, confirm=bool)
    with pytest.raises(Conflict, match="--force"):
        delete_by_address(email, force=False, confirm=bool)
    with pytest.raises(Conflict, match="Nothing was deleted"):
        delete_by_address(email, force=True, confirm=lambda _: False)
    delete_by_address(email, force=True, confirm=bool)
    assert capsys.readouterr().out.endswith(f"Deleted {email}.\n")
    assert not User.objects.filter(email=email).exists()
    assert acme.membership(teammate).role == "owner"
