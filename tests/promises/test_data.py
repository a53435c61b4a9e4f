"""What each version stored still opens whole. `FERNERY_TEST_PROMISE=1` keeps this version's."""

import base64
import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

import fernery
from config.backups.archive import Archive
from tests.support.companion import SHOP

KEPT = Path(__file__).with_name("data")
EMAIL = "keeper@example.com"
SETTINGS = {"FERNERY_EMBEDDER": "hash", "FERNERY_SECRET_KEY": "only for the kept test data " * 2}
NOTE = b"High water is at noon."
READINGS = [
    ("memory_list", {"status": "all", "limit": 100}),
    ("memory_conflicts", {}),
    ("memory_history", {"entity": "Ines"}),
    ("skill_get", {"name": "brew-tea"}),
]


def fill(client):
    file = {"filename": "tides.txt", "data": base64.b64encode(NOTE).decode()}
    client.add(
        "The tide table is attached", attachments=[file], metadata={"floor": 3}, tags=["sea"]
    )
    client.add("Ines lives in Porto", key="ines/city", at="2023-01-01")
    client.add("Ines lives in Leeds", key="ines/city", at="2024-01-01")
    wrong = client.add("The ferry leaves at 07:00", collection="trip").data["id"]
    right = client.call("memory_correct", id=wrong, text="The ferry leaves at 07:10").data["id"]
    client.call("decision_record", scenario="Crossing", choice="The ferry", premises=[right])
    client.call(
        "memory_add_conversation", messages=[{"role": "user", "content": "Ich rudere gern"}]
    )
    client.call(
        "memory_ingest", data=base64.b64encode(b"# Mill\nIt grinds rye.").decode(), filename="a.md"
    )
    client.resource("POST", "agents", name="ferry-desk")
    client.resource(
        "POST", "skills", skill_md="---\nname: brew-tea\ndescription: Brew.\n---\nWarm the pot."
    )
    lesson = {"signature": "1", "subject": "pytest", "steps": ["make db"], "at": "2026-01-01"}
    client.call(
        "companion_report", repository=SHOP, events=[lesson | {"id": "1", "kind": "lesson"}]
    )


def read(client, tool, arguments):
    """Without the server's address, which differs each time."""
    return json.loads(json.dumps(client.call(tool, **arguments).data).replace(client.url, ""))


def is_within(old, new):
    """A later release may say more, and never less or otherwise."""
    if isinstance(old, dict):
        return all(name in new and is_within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.skipif(not os.environ.get("FERNERY_TEST_PROMISE"), reason="It writes the kept data.")
def test_this_version_has_data_kept(new_server):
    if not (folder := KEPT / fernery.__version__).exists():
        server = new_server(SETTINGS).start()
        with server.client(EMAIL) as client:
            fill(client)
            readings = [[*each, read(client, *each)] for each in READINGS]
            bundle = client.call("memory_export", media=True).data["data"]
        folder.mkdir(parents=True)
        shutil.move(server.command("backup"), folder / "backup.zip")
        (folder / "bundle").write_bytes(base64.b64decode(bundle))
        (folder / "readings.json").write_text(json.dumps(readings, indent=1) + "\n")
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("folder", sorted(KEPT.glob("*")), ids=lambda each: each.name)
def test_an_installation_and_a_bundle_open_whole(new_server, folder):
    server, readings = new_server(SETTINGS), json.loads((folder / "readings.json").read_text())
    server.seed = None
    server.command("restore", folder / "backup.zip")
    with server.start().client(EMAIL) as client:
        for tool, arguments, told in readings:
            assert is_within(told, read(client, tool, arguments)), tool
        [hit] = client.recall("tide table", k=1).data["hits"]
        address = httpx2.URL(server.url).join(hit["attachments"][0]["url"])
        signed = {"Authorization": f"Bearer {client.connection.api_key}"}
        assert httpx2.get(address, headers=signed, trust_env=False).content == NOTE

    def essence(memories):
        return sorted((m["text"], m["collection"], m["status"], m["valid_from"]) for m in memories)

    with server.client("other@example.com") as other:
        data = base64.b64encode((folder / "bundle").read_bytes()).decode()
        other.call("memory_import", data=data, filename="bundle")
        assert essence(other.memories(status="all")) == essence(readings[0][2]["items"])
    assert "ok      Indexes" in server.command("doctor")
    with closing(Archive(Path(server.command("backup")))) as again:
        again.check()
        assert again.about["memories"] >= 2 * len(readings[0][2]["items"])
