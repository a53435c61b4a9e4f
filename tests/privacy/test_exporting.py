import gzip
import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from accounts.privacy.exporting import exports_of, start_export
from core import limits
from core.errors import NotFound
from tests.pages.markup import words
from tests.privacy.filling import EMAIL, MARK, fill
from tests.support.agents import make_agent
from tests.support.bundles import attached, counts, import_, texts_in
from tests.support.memory import listed, work

TAB = "/accounts/privacy/"


def address(person):
    return f"{TAB}export/{exports_of(person.user).get().uid}/"


def download(browser, person):
    browser.post(f"{TAB}export/")
    assert "Waiting to start" in words(browser.get(TAB))
    work()
    assert address(person) in browser.get(TAB).text
    return ZipFile(BytesIO(b"".join(browser.get(address(person)).streaming_content)))


def test_an_export_holds_every_space_and_record_and_no_secret(teammate, outsider, signed_in):
    person = fill(teammate).person
    teammate.call("memory_add", text="The teammate keeps bees.")
    archive = download(signed_in(person), person)
    files = {name: archive.read(name) for name in archive.namelist()}
    bundles = {name: gzip.decompress(data) for name, data in files.items() if name.endswith(".gz")}
    spaces = ["account", f"agent-{MARK}-a", f"agent-{MARK}-b", f"organisation-{MARK}-ltd"]
    assert {f"spaces/{name}.json.gz" for name in spaces} <= bundles.keys()
    scouted = texts_in(json.loads(bundles[f"spaces/agent-{MARK}-a.json.gz"]))
    assert f"The scout saw a {MARK}." in scouted

    records = {name[:-5]: json.loads(data) for name, data in files.items() if name[-5:] == ".json"}
    assert records["account"][0]["email"] == EMAIL
    for name in (
        *("agents", "grants", "offers", "conversations", "keys", "audit-log", "skill-versions"),
        *("skill-drafts", "organisations/memberships", "organisations/questions"),
        *("marketplace/listings", "marketplace/reviews", "marketplace/reports"),
    ):
        assert MARK in json.dumps(records[name]), name
    assert MARK in json.dumps(records["webhook_deliveries"])
    assert all(records[name] for name in ("webhooks", "billing", "daily-use", "daily-size"))
    assert files[f"skills/grow-{MARK}/notes.txt"] == MARK.encode()

    everything = b"".join((files | bundles).values()).decode(errors="replace")
    digests = person.user.keys.values_list("digest", flat=True)
    for secret in (person.key, person.user.password, *digests, "keeps bees", f":9/{MARK}"):
        assert secret not in everything

    assert counts(import_(outsider, files["spaces/account.json.gz"]))[0] > 3
    (red,) = outsider.call("memory_list", collection=MARK)["items"]
    assert (red["text"], len(red["attachments"])) == (f"The {MARK} is red.", 1)
    assert f"Sow {MARK}." in listed(outsider)


def test_a_file_too_large_for_a_bundle_lies_beside_it(owner, signed_in, monkeypatch, settings):
    settings.FILE_KEYS = [bytes(32)]
    monkeypatch.setattr(limits, "BUNDLED_FILE_BYTES", 4)
    owner.call("memory_add", text="The ferry", attachments=attached(b"timetable", "ferry.txt"))
    archive = download(signed_in(owner), owner)
    (name,) = [each for each in archive.namelist() if each.endswith("/ferry.txt")]
    assert archive.read(name) == b"timetable"
    assert b"Warning" not in archive.read("README.txt")


def test_only_its_owner_fetches_it_and_no_key_sees_it(owner, outsider, signed_in, client):
    job = start_export(user=owner.user)
    assert start_export(user=owner.user) == job
    work()
    with pytest.raises(NotFound):
        owner.call("memory_job", id=job.uid)
    by_key = client.get(address(owner), headers={"Authorization": f"Bearer {owner.key}"})
    assert by_key.status_code == 302
    assert signed_in(outsider).get(address(owner)).status_code == 404


def test_erasing_an_agents_memory_deletes_the_export(owner, signed_in, committed, disk):
    scout = make_agent(owner, "scout")
    uid = scout.call("memory_add", text="The quay is closed.")["id"]
    browser = signed_in(owner)
    download(browser, owner)
    with committed():
        scout.call("memory_delete", id=uid)
    assert browser.get(address(owner)).status_code == 404
    assert "Something was erased" in words(browser.get(TAB))
    assert list((disk / "jobs").iterdir()) == []
