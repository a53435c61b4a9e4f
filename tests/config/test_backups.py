"""`backup`, `restore`, `doctor` and `reindex`, on real folders and servers."""

import base64
import threading
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import httpx2
import psycopg
import pytest

from config.backups.archive import Archive, Writer
from config.folder import DataFolder
from config.server.console import StartError
from fernery import Client
from tests.support.server import eventually, run_fernery
from tests.support.thorough import thorough

QUICK = {"FERNERY_EMBEDDER": "hash"}
SEALED = QUICK | {"FERNERY_BACKUP_PASSPHRASE": "fiddlehead unfurling"}
FACTS = ["The ferry leaves at 07:10", "The mill grinds rye on Fridays", "Plot 4 is fenced"]


def attach(client, text, **fields):
    file = {"filename": "note.txt", "data": base64.b64encode(text.encode()).decode()}
    return client.add(text, attachments=[file], **fields).data["id"]


def found(client):
    hits = client.recall("When does the ferry leave?", collection="kept", min_relevance=0).data[
        "hits"
    ]
    return [(hit["id"], hit["text"], hit["relevance"]) for hit in hits]


def churn(url, key, ended, acknowledged):
    """Adds memories with files, and erases every other one."""
    with Client(url, key) as client:
        for number in count():
            uid = attach(client, f"Crate {number} arrived", collection="load", type="episodic")
            if number % 2:
                client.delete(id=uid)
            else:
                acknowledged.append(uid)
            if ended.is_set():
                return


@thorough
def test_a_backup_under_load_restores_elsewhere_and_the_doctor_and_reindex_mend_it(new_server):
    first, second = new_server(SEALED).start(), new_server(SEALED)
    key, ended, acknowledged = first.key("backup@example.com"), threading.Event(), []
    with Client(first.url, key) as client:
        for fact in FACTS:
            attach(client, fact, collection="kept")
        load = threading.Thread(target=churn, args=(first.url, key, ended, acknowledged))
        load.start()
        try:
            old = Path(first.command("backup"))
            before = eventually(lambda: list(acknowledged))
            backup = Path(first.command("backup", "--keep", "1"))
        finally:
            ended.set()
            load.join()
        recalled = found(client)
    assert (old.exists(), backup.stat().st_mode & 0o777) == (False, 0o600)
    assert not any(word in backup.read_bytes() for word in (b"ferry", b"PGDMP", b"blobs/"))
    refused = run_fernery("restore", backup, "--yes", "--data-dir", first.data_dir, env=SEALED)
    assert (refused.returncode, "Stop it first" in refused.stderr) == (1, True)
    first.stop()

    second.command("restore", backup)
    assert (second.data_dir / "secret").read_text() == (first.data_dir / "secret").read_text()
    with Client(second.start().url, key) as client:
        assert found(client) == recalled
        memories = list(client.memories())
        assert set(before) <= {each["id"] for each in memories}
        for memory in memories:
            address = httpx2.URL(second.url).join(memory["attachments"][0]["url"])
            sent = httpx2.get(address, headers={"Authorization": f"Bearer {key}"}, trust_env=False)
            assert sent.text == memory["text"]

        with psycopg.connect(**DataFolder(second.data_dir).database) as session:
            session.execute("DELETE FROM memory_posting; DELETE FROM memory_sketch")
            session.execute("DELETE FROM memory_passage WHERE memory_id = 1")
            session.execute("UPDATE memory_encoding SET memory_id = 0 WHERE memory_id = 2")
        next(
            each for each in (second.data_dir / "files/blobs").rglob("*") if each.is_file()
        ).unlink()
        told = run_fernery("doctor", "--data-dir", second.data_dir, env=SEALED)
        faults = ("lack passages", "lack keywords", "lack vectors", "no memory", "miscounted")
        assert all(each in told.stdout for each in (*faults, "fernery reindex", "1 of ")), told
        assert told.returncode == 1
        second.command("reindex")
        assert found(client) == recalled
        late = attach(client, "Added after the backup")
    second.stop()
    told = run_fernery("doctor", "--data-dir", second.data_dir, env=SEALED).stdout
    assert "ok      Indexes" in told

    second.command("restore", backup, "--yes")
    assert "failing" not in second.command("doctor")
    stored = [
        each.read_bytes() for each in (second.data_dir / "files").rglob("*") if each.is_file()
    ]
    assert b"Added after the backup" not in stored
    second.command(
        "restore",
        next((second.data_dir / "backups").glob("incomplete-before-restoring-*")),
        "--yes",
    )
    with Client(second.start().url, key) as client:
        assert client.get(id=late).data["text"] == "Added after the backup"


@pytest.mark.parametrize("passphrase", ["", "fiddlehead"])
def test_a_damaged_or_foreign_file_is_refused_with_its_cause(tmp_path, monkeypatch, passphrase):
    monkeypatch.setenv("FERNERY_BACKUP_PASSPHRASE", passphrase)
    path, part = tmp_path / "backup.zip", tmp_path / "part"
    part.write_bytes(bytes(range(256)) * 1000)
    with ZipFile(path, "w") as zipped, part.open("rb") as file:
        (writer := Writer(zipped)).add("database", file)
        writer.finish()
    whole = path.read_bytes()
    with Archive(path).open("database") as file:
        assert file.read() == part.read_bytes()
    flipped = whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:]
    for content, cause in [
        (flipped, "database is damaged"),
        (whole[:-99], "cut short"),
        (b"", "no backup"),
    ]:
        path.write_bytes(content)
        with pytest.raises(StartError, match=cause):
            Archive(path).check()
    path.write_bytes(whole)
    for other, cause in [("other", "does not open"), ("", "is encrypted")] * bool(passphrase):
        monkeypatch.setenv("FERNERY_BACKUP_PASSPHRASE", other)
        with pytest.raises(StartError, match=cause):
            Archive(path)
