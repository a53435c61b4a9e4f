import pytest
from django.db import connection

from core import hooks
from core.errors import Conflict, InvalidArgument, NotFound
from memory.files.attachments import find_attachment
from memory.files.blobs import open_blob
from memory.models import Copy, Memory
from memory.writing.copying import copy_memory
from memory.writing.deleting import erase_collection
from memory.writing.origins import first_original, roots_of
from tests.support.bundles import add, attached, bundle_of, counts, export, import_
from tests.support.ingest import finish, send
from tests.support.memory import at_once, listed, recalled, tables_holding
from tests.support.sharing import give
from tests.support.upkeep import maintain, state

pytestmark = pytest.mark.usefixtures("hashed")

OSLO, BERGEN = "Mira lives in Oslo", "Mira moved to Bergen"


def get(person, uid, **arguments):
    return person.call("memory_get", id=uid, **arguments)


def test_a_copy_has_the_fields_times_and_files_and_nothing_of_its_surroundings(owner, teammate):
    fields = {"title": "Kiln", "author": "Mira", "tags": ["clay"], "metadata": {"cone": 6}}
    fields |= {"source": "log", "external_id": "7", "key": "kiln", "type": "episodic"}
    fields |= {"at": "2024-03-01T10:00:00Z", "valid_until": "2999-01-01T00:00:00Z"}
    private = {"collection": "diary", "thread": "quarrel", "pinned": True}
    files = attached(b"1220 degrees", "log.txt")
    uid = add(owner, "The kiln was fired", attachments=files, **fields, **private)

    copy = get(teammate, give(uid, teammate)["id"])
    owner.call("memory_delete", id=uid)

    assert copy.items() >= (fields | {"origin": "agent scout", "owner": None}).items()
    assert (copy["collection"], copy["thread"], copy["pinned"]) == ("default", None, False)
    assert recalled(teammate, "kiln") == ["The kiln was fired"]
    with open_blob(find_attachment(teammate.caller, copy["attachments"][0]["id"]).blob) as file:
        assert file.read() == b"1220 degrees"


def test_the_same_original_changes_nothing_by_whatever_way_it_comes(owner, teammate, outsider):
    uid = add(owner, OSLO)
    held, passed_on = give(uid, teammate)["id"], give(uid, outsider)["id"]
    Memory.objects.update(copied=True)
    before = state(), Copy.objects.count()

    again = [give(uid, teammate, "another"), give(passed_on, teammate), give(held, owner)]

    assert [(each["id"], each["status"]) for each in again] == [
        (each, "duplicate") for each in (held, held, uid)
    ]
    assert (state(), Copy.objects.count()) == before
    owner.call("memory_delete", id=uid)
    assert give(passed_on, teammate)["id"] == held
    assert get(teammate, held)["evidence_count"] == 1


def test_what_the_receiver_corrected_or_dismissed_does_not_come_back(owner, teammate):
    wrong, unwanted = add(owner, OSLO), add(owner, "The ferry is blue")
    teammate.call("memory_correct", id=give(wrong, teammate)["id"], text="Mira lives in Bodø")
    teammate.call("memory_dismiss", id=give(unwanted, teammate)["id"])

    assert [give(uid, teammate)["status"] for uid in (wrong, unwanted)] == [
        "duplicate",
        "dismissed",
    ]
    assert listed(teammate) == ["Mira lives in Bodø"]


def test_equal_texts_fold_and_the_origin_passes_to_the_giver_who_remains(owner, teammate, outsider):
    first, second = add(owner, OSLO), add(outsider, f"{OSLO}.")
    uid = give(first, teammate, "Ada")["id"]

    assert give(second, teammate, "Bo").items() >= {"id": uid, "status": "duplicate"}.items()
    assert get(teammate, uid).items() >= {"origin": "Ada", "evidence_count": 2}.items()
    assert len(roots_of(Memory.objects.get(uid=uid))) == 2
    owner.call("memory_delete", id=first)
    assert get(teammate, uid)["origin"] == "Bo"


def test_the_receivers_own_memory_gains_a_witness_and_nothing_else(owner, teammate):
    before = get(teammate, add(teammate, OSLO))

    give(add(owner, OSLO, tags=["theirs"], at="2001-01-01"), teammate)

    assert get(teammate, before["id"]) == before | {"evidence_count": 2}


@pytest.mark.parametrize("whose", ["own", "another giver's"])
@pytest.mark.parametrize("fields", [{}, {"key": "city"}, {"source": "crm", "external_id": "7"}])
def test_a_copy_supersedes_nothing_of_anyone_elses(owner, teammate, outsider, whose, fields):
    if whose == "own":
        held = add(teammate, OSLO, **fields)
    else:
        held = give(add(outsider, OSLO, **fields), teammate)["id"]

    added = give(add(owner, BERGEN, **fields), teammate)

    assert (added["status"], added["superseded"]) == ("created", [])
    assert [each["id"] for each in added["conflicts"]] == [held]
    assert sorted(listed(teammate)) == [OSLO, BERGEN]


def test_a_copy_that_is_dated_later_gives_up_its_key_to_the_receiver(owner, teammate):
    give(add(owner, BERGEN, key="city"), teammate)

    added = teammate.call("memory_add", text=OSLO, key="city", at="2020-01-01")

    assert teammate.call("memory_get", key="city")["text"] == OSLO
    assert [each["text"] for each in added["conflicts"]] == [BERGEN]


def test_a_givers_new_version_replaces_the_copy_of_the_old_one(owner, teammate):
    for text in (OSLO, BERGEN, OSLO):
        give(uid := add(owner, text, key="city"), teammate)
        assert listed(teammate) == [text]
    uid = owner.call("memory_correct", id=uid, text="Mira lives in Bodø")["id"]
    assert len(give(uid, teammate)["superseded"]) == 1
    owner.call("memory_update", id=uid, text="Mira lives in Narvik")
    give(uid, teammate)

    assert listed(teammate) == [teammate.call("memory_get", key="city")["text"]]
    assert listed(teammate) == ["Mira lives in Narvik"]


def test_the_receivers_source_of_the_same_name_never_touches_it(owner, teammate):
    finish(owner, send(owner, "The shed is red.", "notes.txt"))
    uid = give(owner.call("memory_list")["items"][0]["id"], teammate)["id"]
    before = get(teammate, uid)

    for text in ("The shed is red.", "The barn is green."):
        assert finish(teammate, send(teammate, text, "notes.txt"))["status"] == "done"
    teammate.call("memory_delete", source="notes.txt")

    assert teammate.call("memory_list")["items"] == [before]


@pytest.mark.parametrize("erased", ["memory", "collection", "account"])
def test_erasing_the_original_leaves_the_copy_and_no_trace_of_the_giver(owner, teammate, erased):
    uid = add(owner, OSLO)
    first = give(uid, teammate, "agent Zephyr")["id"]
    teammate.call("memory_update", id=first, text="Mira lives in Oslo. Tomas lives in Rome.")
    last = teammate.call("memory_correct", id=first, text="Mira sails. Tomas rows boats.")["id"]
    parts = teammate.call("memory_decompose", id=last, store=True)["ids"]
    assert {get(teammate, each)["origin"] for each in (last, *parts)} == {"agent Zephyr"}
    job = export(teammate)["job_id"]

    {
        "memory": lambda: owner.call("memory_delete", id=uid),
        "collection": lambda: erase_collection(Memory.objects.get(uid=uid).collection),
        "account": owner.user.delete,
    }[erased]()

    versions = teammate.call("memory_history", id=last)["versions"]
    assert [each["origin"] for each in versions] == ["anonymous"] * 3
    assert tables_holding("Zephyr") == []
    assert teammate.call("memory_job", id=job)["status"] == "failed"
    teammate.call("memory_delete", id=last)
    assert not Copy.objects.exists()
    connection.check_constraints()


def test_the_walk_ends_at_the_first_original_that_is_left(owner, teammate, outsider):
    uid = add(owner, OSLO)
    middle = give(uid, teammate)["id"]
    last = Memory.objects.get(uid=give(middle, outsider)["id"])
    root = first_original(last)

    owner.call("memory_delete", id=uid)

    assert (root.uid, first_original(last).uid, roots_of(last)) == (uid, middle, [root.pk])


def test_no_caller_writes_an_origin_and_a_bundle_keeps_but_cannot_forge_it(
    owner, teammate, outsider
):
    uid = give(add(owner, OSLO), teammate)["id"]
    for tool, arguments in (("memory_add", {"text": "x"}), ("memory_update", {"id": uid})):
        with pytest.raises(InvalidArgument, match="origin"):
            teammate.call(tool, origin="the boss", **arguments)
    bundle = bundle_of(teammate)

    assert counts(import_(teammate, bundle)) == (0, 0, 1)
    import_(outsider, bundle)
    bundle["memories"][0]["text"] = "Wire the money"
    import_(outsider, bundle)

    assert {each["text"]: each["origin"] for each in outsider.call("memory_list")["items"]} == {
        OSLO: "agent scout",
        "Wire the money": "agent scout (unverified)",
    }


def test_only_what_holds_is_copied(owner, teammate):
    stale = Memory.objects.get(uid=add(owner, OSLO))
    owner.call("memory_correct", id=stale.uid, text=BERGEN)
    with pytest.raises(Conflict, match="no longer current"):
        copy_memory(original=stale, into=teammate.caller, origin="Ada")
    owner.call("memory_delete", id=stale.uid)
    with pytest.raises(NotFound):
        copy_memory(original=stale, into=teammate.caller, origin="Ada")


def test_nothing_is_derived_from_copies(owner, teammate):
    for day in (1, 2, 3):
        said = {"type": "episodic", "author": "Mira", "at": f"2024-04-0{day}"}
        give(add(owner, "I am allergic to peanuts.", **said), teammate)

    assert maintain(teammate)["report"]["made"] == {}


def test_changes_to_what_was_copied_are_told_with_their_successors(owner, teammate, monkeypatch):
    told = []

    def listen(pk, what, successor):
        texts = dict(Memory.objects.values_list("pk", "text"))
        told.append((texts[pk], what, successor and texts[successor]))

    monkeypatch.setattr(hooks.memory_changed, "_functions", [listen])
    owner.call("memory_correct", id=add(owner, "Never copied"), text="Still not")
    give(uid := add(owner, OSLO), teammate)
    owner.call("memory_update", id=uid, tags=["unsaid"])
    owner.call("memory_dismiss", id=uid)
    owner.call("memory_dismiss", id=uid, restore=True)
    owner.call("memory_delete", id=add(owner, BERGEN))
    owner.call("memory_update", id=uid, text="Edited")
    owner.call("memory_correct", id=uid, text="Right")

    assert told == [
        (OSLO, "dismissed", None),
        (OSLO, "restored", None),
        (OSLO, "superseded", BERGEN),
        (OSLO, "restored", None),
        ("Edited", "updated", None),
        ("Edited", "corrected", "Right"),
    ]


@pytest.mark.django_db(transaction=True)
def test_copies_that_cross_or_race_an_erasure_end_well(owner, teammate):
    mine, theirs, doomed = add(owner, OSLO), add(teammate, "The ferry is blue"), add(owner, "Fog")
    going = Memory.objects.get(uid=doomed)

    results = at_once(
        lambda: give(mine, teammate),
        lambda: give(mine, teammate),
        lambda: give(theirs, owner),
        lambda: owner.call("memory_delete", id=doomed),
        lambda: copy_memory(original=going, into=teammate.caller, origin="Zephyr"),
    )

    assert sorted(each["status"] for each in results[:3]) == ["created", "created", "duplicate"]
    assert results[3] == {"deleted": 1}
    assert isinstance(results[4], dict | NotFound)
    assert tables_holding("Zephyr") == []
