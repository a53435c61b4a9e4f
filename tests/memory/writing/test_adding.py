from datetime import datetime, timedelta

import pytest

from core import limits
from core.errors import Conflict, InvalidArgument, NotFound, TooLarge
from memory.models import Collection, Memory
from tests.support.memory import add_all, listed, recalled, tables_holding

pytestmark = pytest.mark.usefixtures("hashed")

EVERY_FIELD = {
    "text": "The loft ladder sticks in damp weather.",
    "type": "procedural",
    "kind": "lesson",
    "title": "Loft",
    "author": "Ines",
    "thread": "house",
    "source": "notes.md",
    "page": 3,
    "url": "https://example.com/loft",
    "collection": "home",
    "tags": ["loft", "repair"],
    "metadata": {"room": "attic", "floor": 3, "parts": [1, {"a": None}]},
    "external_id": "n-1",
    "key": "house/ladder",
    "evidence": "manual",
    "pinned": True,
    "importance": 0.7,
    "verified_at": "2024-05-02T00:00:00Z",
    "at": "2024-05-01T09:30:00Z",
    "valid_from": "2024-04-01T00:00:00Z",
    "valid_until": "2999-01-01T00:00:00Z",
}


def stored(person, **fields):
    return person.call("memory_get", id=person.call("memory_add", **fields)["id"])


def test_every_field_comes_back_as_given(owner):
    assert stored(owner, **EVERY_FIELD).items() >= EVERY_FIELD.items()


def test_unset_fields_are_present_with_their_defaults(owner):
    memory = stored(owner, text="Pip eats carrots.")

    assert memory.keys() >= EVERY_FIELD.keys() | {"space", "status", "recorded_at"}
    assert memory["at"] == memory["valid_from"] == memory["recorded_at"]
    assert memory["space"] == owner.caller.space.uid
    assert memory["entities"] == ["Pip"]
    assert (memory["type"], memory["evidence"], memory["status"], memory["collection"]) == (
        ("semantic", "direct", "current", "default")
    )
    assert memory["author"] is memory["key"] is memory["valid_until"] is None


def test_a_repeat_leaves_one_copy_and_loses_nothing(owner):
    first = owner.call("memory_add", text="The shed key hangs by the boiler", tags=["shed"])
    again = owner.call(
        "memory_add", text="  the shed KEY hangs\nby the boiler. ", tags=["keys"], title="Spare"
    )

    assert (again["id"], again["status"]) == (first["id"], "duplicate")
    [memory] = owner.call("memory_list")["items"]
    assert (memory["evidence_count"], memory["tags"]) == (2, ["shed", "keys"])
    assert recalled(owner, "spare") == ["The shed key hangs by the boiler"]


@pytest.mark.parametrize(
    "difference",
    [
        {"type": "procedural"},
        {"collection": "other"},
        {"source": "a.md"},
        {"author": "Ines"},
        {"key": "k"},
        {"external_id": "7"},
        {"metadata": {"a": 1}},
        {"text": "Invoice 312 is paid"},
    ],
)
def test_any_difference_in_identity_makes_a_second_memory(owner, difference):
    owner.call("memory_add", text="Invoice 311 is paid")

    assert (
        owner.call("memory_add", **{"text": "Invoice 311 is paid"} | difference)["status"]
        == "created"
    )
    assert len(listed(owner)) == 2


def test_an_event_repeats_only_in_the_same_thread_at_the_same_stated_time(owner):
    def status(**fields):
        return owner.call("memory_add", text="Fed the hens", type="episodic", **fields)["status"]

    assert [status(), status()] == ["created", "duplicate"]
    assert [status(at="2024-01-01"), status(at="2024-01-02")] == ["created", "created"]
    assert status(at="2024-01-02T01:00+01:00") == "duplicate"
    assert status(at="2024-01-02", thread="farm") == "created"


def test_a_used_key_supersedes_and_a_then_b_then_a_ends_at_a(owner):
    turin, lyon, again = (
        owner.call("memory_add", text=city, key="user/city") for city in ("Turin", "Lyon", "Turin")
    )

    assert (lyon["superseded"], again["superseded"]) == ([turin["id"]], [lyon["id"]])
    assert owner.call("memory_get", key="user/city")["id"] == again["id"] != turin["id"]
    old = owner.call("memory_get", id=turin["id"])
    assert old["status"] == "superseded"
    assert old["valid_until"] == owner.call("memory_get", id=lyon["id"])["valid_from"]
    assert recalled(owner, "Lyon", min_relevance=0) == ["Turin"]


def test_a_key_is_per_collection(owner):
    owner.call("memory_add", text="Turin", key="city", collection="a")
    assert owner.call("memory_add", text="Lyon", key="city", collection="b")["superseded"] == []

    assert owner.call("memory_get", key="city", collection="a")["text"] == "Turin"
    with pytest.raises(InvalidArgument, match="several collections"):
        owner.call("memory_get", key="city")


def test_a_change_dated_in_the_future_leaves_today_alone(owner):
    owner.call("memory_add", text="Turin", key="city")
    owner.call("memory_add", text="Lyon", key="city", valid_from="2999-01-01")

    assert (
        owner.call("memory_get", key="city").items()
        >= {"text": "Turin", "status": "current"}.items()
    )


def test_supersedes_ends_the_named_memory_once(owner):
    [old] = add_all(owner, ["The van is blue"])

    assert owner.call("memory_add", text="It was resprayed red", supersedes=old)["superseded"] == [
        old
    ]
    with pytest.raises(Conflict, match="already been superseded"):
        owner.call("memory_add", text="It was resprayed green", supersedes=[old])
    assert listed(owner) == ["It was resprayed red"]


def test_ttl_days_sets_the_end(owner):
    memory = stored(owner, text="The lift is out of order", ttl_days=2)
    start, end = (datetime.fromisoformat(memory[name]) for name in ("valid_from", "valid_until"))

    assert end - start == timedelta(days=2)


def test_an_expired_fact_can_be_said_again(owner):
    old = stored(owner, text="The lift is out", at="2020-01-01", valid_until="2020-02-01")
    assert (old["status"], listed(owner)) == ("expired", [])

    assert owner.call("memory_add", text="The lift is out")["status"] == "created"
    assert owner.call("memory_get", id=old["id"]) == old
    assert listed(owner) == ["The lift is out"]


def test_a_known_external_id_updates_in_place(owner):
    first = owner.call("memory_add", text="Opens at 8", external_id=7, title="Hours", source="shop")
    second = owner.call("memory_add", text="Opens at 9", external_id="7", source="shop")
    third = owner.call("memory_add", text="Opens at 9", external_id="7", source="shop")
    elsewhere = owner.call("memory_add", text="Shut", external_id="7", source="bank")

    assert [each["status"] for each in (second, third, elsewhere)] == [
        "updated",
        "duplicate",
        "created",
    ]
    assert second["id"] == first["id"]
    assert owner.call("memory_get", id=first["id"])["title"] == "Hours"
    assert recalled(owner, "opens", source="shop") == ["Opens at 9"]


def test_secrets_are_redacted_everywhere_unless_asked(owner):
    token = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
    fields = {"text": f"Deploy with {token}", "title": token, "metadata": {"note": [token]}}

    assert owner.call("memory_add", **fields)["redacted"]
    assert tables_holding(token) == []
    assert stored(owner, **fields, redact=False).items() >= fields.items()


def test_nul_and_lone_surrogates_are_cleaned_and_stored(owner):
    memory = stored(owner, text="ab\x00c \ud83d", metadata={"k\x00": "v\x00"}, tags=["t\x00"])

    assert (memory["text"], memory["metadata"], memory["tags"]) == ("abc \ufffd", {"k": "v"}, ["t"])


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"text": " \n"}, InvalidArgument, "text: must not be empty"),
        ({"text": "\x00"}, InvalidArgument, "text: must not be empty"),
        ({"text": 5}, InvalidArgument, "text"),
        ({"text": "x" * (limits.TEXT_CHARS + 1)}, TooLarge, "text"),
        ({"type": "dream"}, InvalidArgument, "type"),
        ({"at": "last Tuesday"}, InvalidArgument, "ISO 8601"),
        ({"valid_from": "2024-02-01", "valid_until": "2024-01-01"}, InvalidArgument, "later than"),
        ({"valid_until": "2999-01-01", "ttl_days": 1}, InvalidArgument, "not both"),
        ({"valid_from": "9998-01-01", "ttl_days": 9000}, InvalidArgument, "ttl_days"),
        ({"metadata": {"a": "x" * limits.METADATA_BYTES}}, TooLarge, "metadata"),
        ({"metadata": {"a": 10**30}}, InvalidArgument, "64 bits"),
        ({"tags": [str(n) for n in range(limits.TAGS + 1)]}, TooLarge, "tags"),
        ({"colection": "home"}, InvalidArgument, "colection"),
        ({"supersedes": ["nothing"]}, NotFound, "nothing"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(owner, fields, error, cause):
    with pytest.raises(error, match=cause):
        owner.call("memory_add", **{"text": "Fine"} | fields)

    assert not Memory.objects.exists()
    assert not Collection.objects.exists()


def test_the_longest_names_in_the_widest_characters_fit(owner):
    wide = "".join(chr(0x20000 + n * 97) for n in range(limits.NAME_CHARS))
    names = dict.fromkeys(["author", "thread", "key", "collection", "kind"], wide)
    fields = {"text": "Fine", "tags": [wide], "source": wide * 7, "external_id": wide * 7, **names}

    assert stored(owner, **fields).items() >= fields.items()


def test_a_batch_is_stored_whole_or_not_at_all(owner):
    items = [{"text": "One"}, {"text": "Two", "at": "2024-02-01", "valid_until": "2024-01-01"}]

    with pytest.raises(InvalidArgument, match=r"Item 1: .*Nothing was stored"):
        owner.call("memory_add_many", items=items)
    with pytest.raises(TooLarge):
        owner.call("memory_add_many", items=[{"text": "One"}] * (limits.BATCH_ITEMS + 1))
    assert not Memory.objects.exists()


def test_a_batch_ends_as_the_same_adds_would_one_by_one(owner, teammate):
    items = [
        {"text": "Turin", "key": "city"},
        {"text": "Hens"},
        {"text": "hens."},
        {"text": "Lyon", "key": "city"},
        {"text": "At 8", "external_id": "h"},
        {"text": "At 9", "external_id": "h"},
    ]
    together = owner.call("memory_add_many", items=items)["results"]
    apart = [teammate.call("memory_add", **item) for item in items]

    assert [each["status"] for each in together] == [each["status"] for each in apart]
    assert listed(owner) == listed(teammate) == ["At 9", "Lyon", "Hens"]
    assert owner.call("memory_stats") == teammate.call("memory_stats")


def test_a_start_in_the_future_is_pointed_out_and_can_be_mended(owner):
    added = owner.call("memory_add", text="Hens lay eggs", at="2999-01-01")
    assert "recalled only from then" in added["warnings"][0]

    owner.call("memory_update", id=added["id"], at="2020-01-01")
    assert listed(owner) == ["Hens lay eggs"]


def test_an_expired_external_id_holds_again_when_added_again(owner):
    owner.call("memory_add", text="At 8", external_id="x", at="2020", valid_until="2021")
    owner.call("memory_add", text="At 9", external_id="x")

    assert listed(owner) == ["At 9"]


def test_running_an_import_of_history_again_adds_nothing(owner):
    items = [
        {"text": city, "key": "city", "at": year, "external_id": city}
        for city, year in (("Lisbon", "2020"), ("Oslo", "2023"))
    ]
    first, again = (owner.call("memory_add_many", items=items)["results"] for _ in range(2))

    assert [each["id"] for each in again] == [each["id"] for each in first]
    assert listed(owner, status="all") == ["Oslo", "Lisbon"]


def test_a_fact_with_a_change_scheduled_can_still_be_repeated_and_edited(owner):
    uid = owner.call("memory_add", text="900", key="rent")["id"]
    owner.call("memory_add", text="950", key="rent", valid_from="2999")

    assert owner.call("memory_add", text="900", key="rent")["id"] == uid
    assert owner.call("memory_update", id=uid, text="910")["valid_until"] == "2999-01-01T00:00:00Z"


def test_a_huge_number_in_metadata_survives_an_edit(owner):
    uid = owner.call("memory_add", text="Stars", metadata={"count": 1e22})["id"]
    owner.call("memory_update", id=uid, text="More stars")

    assert owner.call("memory_add", text="More stars", metadata={"count": 1e22})["id"] == uid


def test_a_memory_is_found_by_its_key_and_by_a_source_that_held_a_secret(owner):
    source = "https://bob:Xk39dj2Lq@example.com/a"
    owner.call("memory_add", text="Lisbon", key="user/city", source=source, collection=42)

    assert recalled(owner, "city", collection=42, k=None, tags="") == ["Lisbon"]
    assert listed(owner, source=source) == ["Lisbon"]
    assert owner.call("memory_delete", source=source) == {"deleted": 1}
