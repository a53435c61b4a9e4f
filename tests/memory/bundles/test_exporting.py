import base64
import csv
import gzip
import io
import json
import time
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
import yaml

from core import limits, registry
from core.errors import Forbidden
from memory.bundles import exporting, results
from memory.files.storage import file_storage
from memory.jobs.files import RESULT, name_of
from memory.models import Decision, Job
from tests.support.bundles import add, attached, bundle_of, export, exported, texts_in
from tests.support.ingest import finish, ingest
from tests.support.memory import add_all, at_once

pytestmark = pytest.mark.usefixtures("hashed")


def download(client, url):
    response = client.get(urlsplit(url).path)
    return response, response.getvalue()


def notes_of(person, **arguments):
    with ZipFile(io.BytesIO(exported(person, format="markdown", **arguments))) as archive:
        return {
            name.removeprefix("Fernery/"): archive.read(name) for name in archive.namelist()[1:]
        }


def test_a_bundle_names_its_format_first_and_holds_no_ids(owner):
    uid = add(owner, "The gate code is 4417")

    plain = gzip.decompress(exported(owner))

    assert plain.startswith(b'{"format":"fernery-bundle","version":1,')
    assert uid.encode() not in plain
    assert b"vector" not in plain


def test_the_url_needs_no_key_and_expires(owner, client, monkeypatch):
    add(owner, "The gate code is 4417")
    reply = export(owner)

    response, body = download(client, reply["url"])

    assert body == base64.b64decode(reply["data"])
    assert (reply["count"], reply["size"]) == (1, len(body))
    assert reply["filename"] in response["Content-Disposition"]
    assert owner.call("memory_job", id=reply["job_id"])["report"]["url"] == reply["url"]
    other = export(owner)["job_id"]
    assert download(client, reply["url"].replace(reply["job_id"], other))[0].status_code == 404
    monkeypatch.setattr(results, "RESULTS_KEPT", timedelta(seconds=-1))
    assert download(client, reply["url"])[0].status_code == 404


def test_a_model_reads_the_url_and_a_large_file_is_not_inlined(owner, monkeypatch):
    reply = export(owner)
    follow = registry.get_tool("memory_export").follow
    text = follow(owner.caller, reply | {"status": "queued"}).text
    assert reply["url"] in text
    assert reply["data"] not in text

    monkeypatch.setattr(limits, "INLINE_EXPORT_BYTES", 10)
    assert export(owner)["data"] is None


def test_filters_bring_history_and_the_decisions_that_rest_on_it_alone(owner):
    add(owner, "Atlas takes 200 orders", key="load")
    load = add(owner, "Atlas takes 900 orders", key="load", tags=["atlas"])
    other = add(owner, "The gate code is 4417")
    owner.call("decision_record", scenario="A database", choice="SQLite", premises=[load])
    owner.call("decision_record", scenario="A lock", choice="Keep it", premises=[load, other])

    bundle = bundle_of(owner, tags=["atlas"])

    assert texts_in(bundle) == ["Atlas takes 200 orders", "Atlas takes 900 orders"]
    assert [each["choice"] for each in bundle["decisions"]] == ["SQLite"]


def test_a_confined_key_exports_nothing_from_outside_its_collection(owner):
    secret = add(owner, "The gate code is 4417")
    add(owner, "Atlas takes 200 orders", collection="work")
    owner.call("decision_record", scenario="A", choice="B", premises=[secret], collection="work")
    Decision.objects.update(strategy="Mind the gate", rewrite="done")
    confined = replace(owner, caller=replace(owner.caller, collection="work"))

    bundle = bundle_of(confined)

    assert texts_in(bundle) == ["Atlas takes 200 orders"]
    assert "gate" not in json.dumps(bundle)
    assert [each["name"] for each in bundle["collections"]] == ["work"]
    with pytest.raises(Forbidden):
        confined.call("memory_export", collection="default")


@pytest.mark.parametrize("format", ["bundle", "jsonl", "csv", "markdown"])
def test_no_format_reveals_a_folder(owner, format):
    path = "/home/private/notes/plan.md"
    ingest(owner, "# Plan\n\nShip in May.", path, source=path, metadata={"in": "/home/private"})
    moved = add(owner, "Moved", source=r"C:\Users\private\plan.md", url="file:///private/a.md")
    owner.call("memory_update", id=moved, source="https://example.com/docs/plan.md", url=None)

    if format == "markdown":
        plain = repr(notes_of(owner)).encode()
    else:
        plain = exported(owner, format=format)
    plain = gzip.decompress(plain) if format == "bundle" else plain

    assert b"private" not in plain
    assert b"https://example.com/docs/plan.md" in plain


def test_a_file_over_the_limit_is_a_placeholder(owner, monkeypatch):
    add(owner, "Small", attachments=attached(b"tiny", "a.txt"))
    add(owner, "Small again", attachments=attached(b"tiny", "b.txt"))
    add(owner, "Large", attachments=attached(b"far too large", "c.txt"))
    monkeypatch.setattr(limits, "BUNDLED_FILE_BYTES", 5)

    files = bundle_of(owner, media=True)["files"]

    assert {each["size"]: each["data"] for each in files} == {4: "dGlueQ==", 13: None}
    assert len(files) == 2
    assert "placeholders" in export(owner, media=True)["warnings"][0]


def test_an_erasure_deletes_a_finished_export(
    owner, outsider, client, django_capture_on_commit_callbacks
):
    uid = add(owner, "The gate code is 4417")
    reply, others = export(owner), export(outsider)

    with django_capture_on_commit_callbacks(execute=True):
        owner.call("memory_delete", id=uid)

    assert download(client, reply["url"])[0].status_code == 404
    assert not file_storage().exists(name_of(Job(uid=reply["job_id"]), RESULT))
    assert "erased" in owner.call("memory_job", id=reply["job_id"])["error"]
    assert download(client, others["url"])[0].status_code == 200


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs an action on another connection once, after the export has taken its snapshot."""
    actions, file_names = [], exporting.file_names

    def interrupted(scope):
        while actions:
            assert not isinstance(at_once(actions.pop())[0], Exception)
        return file_names(scope)

    monkeypatch.setattr(exporting, "file_names", interrupted)
    return actions.append


@pytest.mark.django_db(transaction=True)
def test_an_export_is_one_snapshot_and_starts_again_after_an_erasure(owner, meanwhile):
    secret, other = add_all(owner, ["The gate code is 4417", "Atlas takes 200 orders"])

    meanwhile(lambda: owner.call("memory_update", id=other, text="Atlas takes 900 orders"))
    bundle = bundle_of(owner)
    assert (texts_in(bundle)[1], bundle["revisions"]) == ("Atlas takes 200 orders", [])

    meanwhile(lambda: owner.call("memory_delete", id=secret))
    assert texts_in(bundle_of(owner)) == ["Atlas takes 900 orders"]


@pytest.mark.django_db(transaction=True)
def test_a_running_export_can_be_cancelled(owner, meanwhile):
    add(owner, "The gate code is 4417")
    started = owner.call("memory_export")

    def cancel():
        owner.call("memory_job", id=started["job_id"], action="cancel")
        time.sleep(1)  # until the turn's pulse has noticed

    meanwhile(cancel)

    assert finish(owner, started)["status"] == "cancelled"
    assert Job.objects.get().files == []


def test_json_lines_hold_current_memories_as_the_tools_give_them(owner):
    add(owner, "Atlas takes 200 orders", key="load")
    uid = add(owner, "Atlas takes\n900 orders", key="load", metadata={"large": 1e22})

    [line] = exported(owner, format="jsonl").splitlines()

    assert json.loads(line) == owner.call("memory_get", id=uid)
    assert len(exported(owner, format="jsonl", status="all").splitlines()) == 2


def test_csv_opens_in_excel_and_runs_no_formula(owner):
    texts = ['Zoë said "no",\nthen yes', "=1+1", " +1", "-2 degrees", "@SUM(A1)", "\t=1"]
    add_all(owner, texts, tags=["=tag", "b"], metadata={"floor": -3}, page=0, type="episodic")

    data = exported(owner, format="csv")

    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert [row["text"] for row in rows] == [texts[0], *(f"'{text}" for text in texts[1:])]
    shown = [rows[0][name] for name in ("tags", "metadata", "page", "pinned", "title")]
    assert shown == ["'=tag, b", '{"floor":-3}', "0", "false", ""]


def test_markdown_has_a_safely_named_note_for_each_fact(owner):
    titles = ["../../Up: here?", "con", "Plan", "PLAN", "...", "é" * 300]
    for number, title in enumerate(titles):
        add(owner, f"Fact {number}", title=title, tags=["two words"], collection="../attachments")

    notes = notes_of(owner)

    names = ["Up here", "_con", "Plan", "PLAN (2)", "Untitled", "é" * 60]
    assert list(notes) == [f"attachments (2)/{name}.md" for name in names]
    _, front, body = notes["attachments (2)/Up here.md"].decode().split("---\n")
    assert yaml.safe_load(front).items() >= {"title": titles[0], "tags": ["two-words"]}.items()
    assert body.strip() == "Fact 0"


def test_markdown_keeps_a_thread_together_in_order_with_its_files(owner):
    chat = {"type": "episodic", "thread": "Lunch", "at": "2024-05-01T12:30"}
    first = add(owner, "Soup?", author="Ann", **chat)
    add(owner, "Unrelated")
    add(owner, "Gladly", author="Bo", attachments=attached(b"Leek", "the menu.txt"), **chat)
    owner.call("memory_correct", id=first, text="Stew?")

    notes = notes_of(owner, media=True)

    assert notes["default/Lunch.md"].decode().split("---\n")[2].split("\n\n") == [
        "\n**Ann** · 2024-05-01 12:30 UTC",
        "Stew?",
        "**Bo** · 2024-05-01 12:30 UTC",
        "Gladly",
        "[the menu.txt](../attachments/the%20menu.txt)\n",
    ]
    assert notes["attachments/the menu.txt"] == b"Leek"
    assert sorted(notes_of(owner)) == ["default/Lunch.md", "default/Unrelated.md"]


def test_the_password_in_a_sources_address_is_not_exported(owner, site):
    url = site.serve("/notes", "The pier is closed.", type="text/plain")
    locked = url.replace("//", "//ann:hunter2pass@")
    for address in (url, locked):
        finish(owner, owner.call("memory_ingest", url=address))
    bundle = bundle_of(owner)
    assert [source["url"] for source in bundle["sources"]] == [url, None]
    assert "hunter2pass" not in json.dumps(bundle)
