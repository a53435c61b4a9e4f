"""The same source again changes only what changed."""

import hashlib
import io
import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core import registry
from core.errors import Forbidden, InvalidArgument, NotFound
from gateway.callers import key_caller
from memory.files.storage import file_storage
from memory.models import Collection, Job, Memory, Passage, Source
from tests.support.ingest import finish, ingest, send
from tests.support.memory import listed, recalled, tables_holding

pytestmark = pytest.mark.usefixtures("hashed")

HOURS = "# Shop\n\n## Hours\n\nThe shop opens at {}.\n\n## Parking\n\nPark behind the mill.\n"


def counts(job):
    assert job["status"] == "done", job["error"]
    return [job[name] for name in ("added", "updated", "removed", "unchanged")]


def lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def chat(uid, *texts):
    messages = [
        {
            "uuid": f"{uid}-{text}",
            "sender": "human",
            "text": text,
            "created_at": "2024-05-01T10:00:00Z",
        }
        for text in texts
    ]
    return {"uuid": uid, "name": f"About {uid}", "chat_messages": messages}


def test_an_edited_file_loses_its_old_text_and_keeps_the_rest(owner):
    assert counts(ingest(owner, HOURS.format(8), "hours.md")) == [2, 0, 0, 0]
    parking = Memory.objects.get(text__contains="mill").uid

    assert counts(ingest(owner, HOURS.format(9), "hours.md")) == [1, 0, 1, 1]

    assert recalled(owner, "When does the shop open?")[0] == "The shop opens at 9."
    assert tables_holding("opens at 8") == []
    assert Memory.objects.get(text__contains="mill").uid == parking
    collection = Collection.objects.get()
    assert (collection.memory_count, collection.passage_count) == (2, Passage.objects.count())


def test_unchanged_input_needs_no_worker_and_no_upload(owner):
    ingest(owner, HOURS.format(8), "hours.md")
    assert counts(send(owner, HOURS.format(8), "hours.md")) == [0, 0, 0, 2]

    def ask(hour):
        sha256 = hashlib.sha256(HOURS.format(hour).encode()).hexdigest()
        return owner.call("memory_ingest", source="hours.md", sha256=sha256)

    assert counts(ask(8)) == [0, 0, 0, 2]
    with pytest.raises(NotFound, match="Send the file"):
        ask(9)


def test_only_what_changed_is_embedded_and_only_once(owner, model_server):
    ingest(owner, HOURS.format(8), "hours.md")
    model_server.calls.clear()
    ingest(owner, HOURS.format(9), "hours.md", tags=["shop"])
    [embedded] = [text for text in model_server.texts if "Shop" in text]
    assert embedded.endswith("Hours\nThe shop opens at 9.")
    assert len(listed(owner, tags=["shop"])) == 2


def test_with_the_embedder_down_the_text_is_kept_and_found_by_keyword(owner, model_server):
    model_server.down = True
    job = ingest(owner, HOURS.format(8), "hours.md")
    assert "only by keyword" in job["warnings"][0]
    assert recalled(owner, "mill") == ["Park behind the mill."]


def test_a_record_with_its_own_id_is_updated_in_place(owner):
    ingest(owner, lines({"id": "a", "text": "The boat is red."}, {"id": "b", "text": "Oars."}), "n")
    uid = Memory.objects.get(text__contains="boat").uid
    again = lines({"id": "a", "text": "The boat is blue."}, {"id": "b", "text": "Oars."})
    assert counts(ingest(owner, again, "n")) == [0, 1, 0, 1]
    assert owner.call("memory_get", id=uid)["text"] == "The boat is blue."
    assert recalled(owner, "blue")[0] == "The boat is blue."


def test_the_owners_correction_outlasts_a_reload_and_goes_with_its_passage(owner):
    ingest(owner, HOURS.format(8), "hours.md")
    owner.call("memory_correct", id=Memory.objects.get(text__contains="8").uid, text="At 8:30.")
    ingest(owner, HOURS.format(8), "hours.md", tags=["shop"])
    assert sorted(listed(owner, tags=["shop"])) == ["At 8:30.", "Park behind the mill."]
    ingest(owner, HOURS.format(9), "hours.md")
    assert sorted(listed(owner)) == ["Park behind the mill.", "The shop opens at 9."]


def test_an_erased_passage_comes_back_when_the_file_is_sent_again(owner):
    first = ingest(owner, HOURS.format(8), "hours.md")
    owner.call("memory_delete", id=first["report"]["ids"][0])
    assert counts(ingest(owner, HOURS.format(8), "hours.md")) == [1, 0, 0, 1]


def test_a_memory_added_by_hand_under_the_source_stays(owner):
    owner.call("memory_add", text="Closed on Sundays.", source="hours.md")
    ingest(owner, HOURS.format(8), "hours.md")
    ingest(owner, HOURS.format(9), "hours.md")
    assert "Closed on Sundays." in listed(owner)


@pytest.mark.parametrize("bad", [b"%PDF-1.7\n1 0 obj", b" \n\n"])
def test_a_bad_new_version_leaves_the_source_as_it_was(owner, bad):
    ingest(owner, HOURS.format(8), "hours.md")
    job = ingest(owner, bad, "hours.md")
    assert job["status"] == "failed"
    assert job["error"].startswith("hours.md cannot be read: ")
    assert len(listed(owner)) == 2


def test_a_bad_file_in_a_zip_fails_alone_and_keeps_what_it_gave_before(owner):
    ingest(owner, zipped(a="The gate is green.", b="The shed is red.", c="Gone soon."), "all.zip")
    job = ingest(owner, zipped(a="The gate is blue.", b=b"%PDF-1.7\n1 0 obj"), "all.zip")
    assert len(job["warnings"]) == 1
    assert sorted(listed(owner)) == ["The gate is blue.", "The shed is red."]


def test_an_archive_in_a_zip_that_now_fails_keeps_what_its_files_gave(owner):
    inner = zipped(x="The shed is red.")
    ingest(owner, zipped(a="The gate is green.", b=inner, bb=zipped(x="Gone soon.")), "all.zip")
    job = ingest(owner, zipped(a="The gate is green.", b=inner[:-30]), "all.zip")
    assert counts(job) == [0, 0, 1, 1]
    assert sorted(listed(owner)) == ["The gate is green.", "The shed is red."]


def test_json_with_an_endless_number_fails_alone(owner):
    job = ingest(owner, zipped(a="The gate is green.", b=f'[{{"n": {"9" * 5000}}}]'), "all.zip")
    assert counts(job) == [1, 0, 0, 0]
    assert job["warnings"][0].startswith("b: it is not valid JSON at line 1")


def test_a_later_chat_export_adds_to_an_earlier_one(owner):
    ingest(owner, json.dumps([chat("boats", "one", "two"), chat("kilns", "three")]), "chats.json")
    job = ingest(owner, json.dumps([chat("boats", "one", "other")]), "chats.json")
    assert counts(job) == [1, 0, 1, 1]
    assert sorted(listed(owner)) == ["one", "other", "three"]


def test_a_preview_stores_nothing_until_conversations_are_chosen(owner):
    export = json.dumps([chat("boats", "one", "two"), chat("kilns", "three")])
    job = ingest(owner, export, "chats.json", preview=True)
    groups = job["report"]["preview"]["groups"]
    assert [(each["title"], each["memories"]) for each in groups] == [
        ("About boats", 2),
        ("About kilns", 1),
    ]
    assert not Memory.objects.exists()
    assert not Source.objects.exists()

    chosen = owner.call("memory_ingest", job_id=job["job_id"], threads=[groups[1]["thread"]])
    assert counts(finish(owner, chosen)) == [1, 0, 0, 0]
    assert listed(owner) == ["three"]
    assert tables_holding("About boats") == []


def test_deleting_a_source_leaves_no_trace(owner, django_capture_on_commit_callbacks):
    ingest(owner, "We sailed to Quillon Bay.", "Quillon.txt")
    ingest(owner, "We left Quillon Bay.", "Quillon.txt", preview=True)
    failed = ingest(owner, b"%PDF-1.7 Quillon", "Quillon.txt")
    kept = f"jobs/{failed['job_id']}.upload"
    assert file_storage().exists(kept)
    with django_capture_on_commit_callbacks(execute=True):
        assert owner.call("memory_delete", source="Quillon.txt") == {"deleted": 1}
    assert tables_holding("Quillon") == []
    assert not file_storage().exists(kept)


def test_secrets_and_nul_are_taken_out(owner):
    job = ingest(owner, "The key is ghp_" + "a1B2" * 9 + " for the gate\0 log.", "keys.txt")
    assert "redacted" in job["warnings"][0]
    assert tables_holding("a1B2a1B2") == []


def test_sources_are_per_collection_and_jobs_are_private(owner, outsider):
    job = ingest(owner, HOURS.format(8), "hours.md", collection="north")
    ingest(owner, HOURS.format(9), "hours.md", collection="south")
    assert len(listed(owner)) == 4
    confined = key_caller(owner.new_key(collection="south"))
    for caller in (outsider.caller, confined):
        with pytest.raises(NotFound):
            registry.call(caller, "memory_job", {"id": job["job_id"]})
    with pytest.raises(Forbidden):
        registry.call(
            confined, "memory_ingest", {"data": "eA", "filename": "x", "collection": "north"}
        )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "exactly one"),
        ({"data": "/etc/hosts.conf", "filename": "x"}, "a path is never read"),
        ({"data": "", "filename": "notes.txt"}, "notes.txt cannot be read: it is empty"),
        ({"data": "eA=="}, "Give filename"),
        ({"url": "file:///notes.txt"}, "http"),
        ({"search": "ferns"}, "FERNERY_SEARXNG_URL"),
        ({"data": "eA==", "filename": "x", "summarize": True}, "FERNERY_LLM_URL"),
    ],
)
def test_what_cannot_work_is_refused_at_once(owner, arguments, cause):
    with pytest.raises(InvalidArgument, match=cause):
        owner.call("memory_ingest", **arguments)
    assert not Job.objects.exists()


ROWS = st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("xy")), min_size=2, max_size=7)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ROWS, min_size=2, max_size=3), st.booleans())
@pytest.mark.usefixtures("small_steps")
def test_after_any_edits_a_source_holds_its_last_version(owner, versions, with_ids):
    for rows in versions:
        records = [
            {"text": f"Plot {a} has {b}.", **({"id": a} if with_ids else {})} for a, b in rows
        ]
        counts(ingest(owner, lines(*records), "plots.jsonl"))
        assert sorted(listed(owner)) == sorted({each["text"] for each in records})
        assert Collection.objects.get().memory_count == Memory.objects.count()
