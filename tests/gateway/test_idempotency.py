from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import F

from accounts.models import ApiKey
from core import hooks
from gateway import idempotency
from gateway.models import StoredReply
from tests.support.orgs import make_org

FACT = "Quillon Bay freezes in January"


def count(person):
    return person.call("memory_stats")["memories"]


def test_a_repeat_gets_the_first_reply_however_its_json_is_ordered(api):
    first = api.post("memory_add", once="a", text=FACT, kind="note")
    again = api.post("memory_add", once="a", kind="note", text=FACT)
    assert again.content == first.content
    assert api.post("memory_add", text=FACT, kind="note").json()["data"]["status"] == "duplicate"


def test_another_body_or_tool_is_a_conflict(owner, api, failure):
    uid = api.post("memory_add", once="a", text=FACT).json()["data"]["id"]
    assert failure(api.post("memory_add", once="a", text="Other")) == (409, "conflict")
    api.post("memory_pin", once="b", id=uid)
    assert failure(api.post("memory_delete", once="b", id=uid)) == (409, "conflict")
    assert count(owner) == 1


def test_each_key_has_its_own_names(owner, api, api_with):
    api.post("memory_add", once="a", text=FACT)
    assert api_with(owner.new_key()).post("memory_add", once="a", text="Other").status_code == 200


def test_failures_and_reads_are_not_stored(api):
    assert api.post("memory_add", once="a", text=" ").status_code == 400
    assert api.post("memory_stats", once="a").status_code == 200
    assert api.post("memory_add", once="a", text=FACT).status_code == 200


@pytest.mark.parametrize("name", ["", "x" * 256])
def test_an_unusable_name_is_refused(api, failure, name):
    assert failure(api.post("memory_add", once=name, text=FACT)) == (400, "invalid_argument")


def test_a_write_whose_reply_cannot_be_stored_is_undone(owner, api, monkeypatch):
    monkeypatch.setattr(StoredReply, "save", None)
    assert api.post("memory_add", once="a", text=FACT).status_code == 500
    assert count(owner) == 0


def test_a_new_keys_secret_is_repeated_but_not_readable_in_the_database(api):
    first, again = (api.post("keys/", once="a", name="K", capabilities=["read"]) for _ in range(2))
    assert (again.status_code, again.json()) == (201, first.json())
    assert ApiKey.objects.filter(name="K").count() == 1
    assert first.json()["secret"].encode() not in bytes(StoredReply.objects.get().sealed)


def test_erasing_a_memory_scrubs_its_replies_and_a_repeat_does_not_bring_it_back(
    owner, api, failure
):
    uid = api.post("memory_add", once="add", text=FACT).json()["data"]["id"]
    assert FACT in api.post("memory_pin", once="pin", id=uid).text
    kept = api.post("memory_add", once="other", text="The hay is dry")
    deleted = api.post("memory_delete", once="delete", id=uid)

    assert StoredReply.objects.filter(sealed=None).count() == 2
    assert failure(api.post("memory_add", once="add", text=FACT)) == (409, "conflict")
    assert api.post("memory_add", once="other", text="The hay is dry").content == kept.content
    assert api.post("memory_delete", once="delete", id=uid).content == deleted.content
    assert count(owner) == 1


def test_after_a_day_a_name_is_free_and_its_reply_is_dropped(api):
    api.post("memory_add", once="a", text=FACT)
    api.post("memory_add", once="b", text=FACT)
    StoredReply.objects.update(created_at=F("created_at") - idempotency.KEPT)
    assert api.post("memory_add", once="a", text="Other").status_code == 200
    for chore in hooks.housekeeping:
        chore()
    assert StoredReply.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_parallel_repeats_run_once(api):
    def create(_):
        try:
            return api.post("keys/", once="a", name="K", capabilities=["read"]).json()["secret"]
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(create, range(6)))) == 1
    assert ApiKey.objects.filter(name="K").count() == 1


def test_a_repeat_does_not_show_what_its_caller_has_stopped_reading(
    owner, teammate, api_with, failure
):
    acme, api = make_org(owner, "Acme", {"Sales": None}), api_with(teammate.key)
    copy = acme.join(owner, "Sales", "owner").share(FACT, "Sales")["id"]
    acme.join(teammate, "Sales")
    decision = {"scenario": "A winter trip", "choice": "Fly", "premises": [copy]}
    assert FACT in api.post("decision_record", once="a", **decision).text
    assert FACT in api.post("decision_record", once="a", **decision).text
    own = api.post("memory_add", once="b", text="My boots leak.")

    acme.join(teammate, None)

    assert failure(api.post("decision_record", once="a", **decision)) == (409, "conflict")
    assert api.post("memory_add", once="b", text="My boots leak.").content == own.content
    recalled = api.post("decision_recall", situation="A winter trip")
    assert len(recalled.json()["data"]["precedents"]) == 1
    assert FACT not in recalled.text
