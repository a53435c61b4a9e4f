import io
import json
from dataclasses import replace
from zipfile import ZipFile

import pytest

from core.errors import NotFound
from memory.bundles.results import find_result
from memory.models import Job
from tests.support.bundles import (
    add,
    attached,
    bundle_of,
    counts,
    export,
    exported,
    import_,
    texts_in,
)
from tests.support.memory import work

pytestmark = pytest.mark.usefixtures("hashed")

OWN, THEIRS = "The gate is green", "The gate code is 4417"


@pytest.fixture
def reader(owner, teammate, shared_reach):
    add(owner, OWN, key="gate")
    add(teammate, THEIRS, key="gate", attachments=attached(b"4417", "code.txt"))
    return shared_reach.grant(owner, teammate)


def download(url):
    return find_result(url.split("/")[-2])


def test_an_export_holds_what_the_caller_reads_in_the_spaces_asked_for(reader, teammate, outsider):
    def lines(**arguments):
        rows = map(json.loads, exported(reader, format="jsonl", **arguments).splitlines())
        return [(row["text"], row["owner"]) for row in rows]

    assert lines() == [(OWN, None), (THEIRS, "Sales")]
    assert lines(spaces=[reader.caller.space.uid]) == [(OWN, None)]
    assert lines(spaces=[teammate.caller.space.uid]) == [(THEIRS, "Sales")]
    vault = ZipFile(io.BytesIO(exported(reader, format="markdown", media=True)))
    assert THEIRS in vault.read("Fernery/Sales - default/gate.md").decode()
    assert vault.read("Fernery/attachments/code.txt") == b"4417"
    with pytest.raises(NotFound):
        reader.call("memory_export", spaces=[outsider.caller.space.uid])


def test_a_bundle_keeps_spaces_apart_and_holds_no_decision_of_anothers(reader, teammate, outsider):
    teammate.call("decision_record", scenario="Zephyr", choice="Sell")
    bundle = bundle_of(reader, media=True)

    assert counts(import_(outsider, bundle)) == (2, 0, 0)
    assert "Zephyr" not in json.dumps(bundle)
    items = outsider.call("memory_list")["items"]
    assert [(each["collection"], each["origin"], each["key"]) for each in items] == [
        ("Sales - default", "Sales", "gate"),
        ("default", None, "gate"),
    ]


def test_a_queued_export_goes_by_the_reach_at_the_time_it_runs(
    reader, teammate, outsider, shared_reach
):
    add(outsider, "Joined later")
    whole = reader.call("memory_export")["job_id"]
    named = reader.call("memory_export", spaces=[teammate.caller.space.uid])["job_id"]
    shared_reach.granted.clear()
    shared_reach.grant(reader, outsider)

    work()

    report = reader.call("memory_job", id=whole)["report"]
    assert (report["count"], download(report["url"]).uid) == (1, whole)
    assert reader.call("memory_job", id=named)["status"] == "failed"


def test_a_download_ends_with_the_reach(reader, shared_reach):
    whole, own = export(reader), export(reader, spaces=[reader.caller.space.uid])
    assert download(whole["url"]).uid == whole["job_id"]

    shared_reach.granted.clear()

    with pytest.raises(NotFound):
        download(whole["url"])
    assert Job.objects.get(uid=whole["job_id"]).files == []
    assert "no longer read" in reader.call("memory_job", id=whole["job_id"])["error"]
    assert download(own["url"]).uid == own["job_id"]


def test_erasing_a_shared_memory_drops_the_exports_that_hold_it(reader, teammate):
    whole, own = export(reader), export(reader, spaces=[reader.caller.space.uid])

    teammate.call("memory_delete", id=teammate.call("memory_get", key="gate")["id"])

    with pytest.raises(NotFound):
        download(whole["url"])
    assert download(own["url"]).uid == own["job_id"]
    assert texts_in(bundle_of(reader)) == [OWN]


def test_a_confined_key_does_not_find_an_export_of_spaces_that_it_lacks(reader):
    job = export(reader, collection="default")["job_id"]
    confined = replace(reader, caller=replace(reader.caller, shared=(), collection="default"))

    with pytest.raises(NotFound):
        confined.call("memory_job", id=job)
