"""`fernery ingest`, `export` and `import`, against a real server."""

import csv
import json
import os
import signal
import subprocess
import zipfile
from contextlib import contextmanager

import pytest

from fernery import Client, FerneryError
from tests.support.folders import commit, run_git, write
from tests.support.server import FERNERY, clean_environment, eventually, run_fernery


@pytest.fixture
def client(client_env):
    with Client(*client_env.values()) as client:
        yield client


def texts(client, collection):
    return sorted(
        m["text"] for m in client.call("memory_list", collection=collection).data["items"]
    )


@contextmanager
def running(*arguments, env, log):
    with log.open("w") as output:
        command = [*FERNERY, *map(str, arguments)]
        process = subprocess.Popen(
            command,
            env=clean_environment(**env),
            stdout=output,
            stderr=output,
            # A test run that was started in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def test_a_bad_file_fails_alone_and_an_unchanged_one_is_not_sent(
    fernery, client, tmp_path, monkeypatch
):
    good = {'a "b".md': "Ferns like shade.", os.fsdecode(b"sub/caf\xe9.txt"): "Moss likes rain."}
    write(tmp_path, good | {"cut.pdf": b"%PDF-1.7\n", "tool": b"\x7fELF\0"})
    command = ["ingest", str(tmp_path), "--collection", "folder", "--tag", "plants"]
    output = fernery(*command, status=1)
    assert f"{tmp_path}/cut.pdf" in output
    assert "2 sources read: 2 added. 1 failed. 1 file skipped." in output
    [memory] = client.call("memory_list", source=str(tmp_path / 'a "b".md')).data["items"]
    assert (memory["text"], memory["tags"]) == ("Ferns like shade.", ["plants"])

    (tmp_path / "cut.pdf").unlink()
    monkeypatch.delattr(Client, "upload")
    assert [job["unchanged"] for job in fernery(*command, "--json")["results"]] == [1, 1]


def test_piped_texts_do_not_replace_each_other_and_a_preview_stores_nothing(fernery, client):
    command = ["ingest", "-", "--collection", "piped"]
    fernery(*command, stdin="The gate is green.")
    fernery(*command, stdin="The door is red.")
    assert "would give 1 memory" in fernery(*command, "--preview", stdin="The roof is flat.")
    assert texts(client, "piped") == ["The door is red.", "The gate is green."]


def test_a_link_is_the_servers_to_fetch(fernery, private_site):
    assert "FERNERY_FETCH_ALLOWED_HOSTS" in fernery("ingest", private_site.url, status=1)
    assert not private_site.visits


def test_a_history_again_adds_only_the_new_commits(fernery, client, tmp_path):
    command = ["ingest", "--git", str(tmp_path), "--collection", "git"]
    assert "not a Git repository" in fernery(*command, status=1)
    run_git(tmp_path, "init")
    commit(tmp_path, "Plant the ferns", {"bed.txt": "ferns"})
    fernery(*command)
    [memory] = client.call("memory_list", collection="git").data["items"]
    assert (memory["kind"], memory["type"], memory["author"]) == ("commit", "episodic", "Tester")
    assert memory["metadata"]["files"] == ["bed.txt"]
    commit(tmp_path, "Water the moss", {"bed.txt": "moss"})
    assert "1 added, 1 unchanged" in fernery(*command)


@pytest.mark.parametrize(
    "options", [["--delete"], ["--source", "one"], ["--poll-minutes", "5"], ["-", "--watch"], [""]]
)
def test_options_that_cannot_apply_are_refused(fernery, tmp_path, options):
    assert "Invalid value" in fernery("ingest", str(tmp_path), *options, status=2)


def test_no_server_is_said_once(fernery, tmp_path, dead_url):
    write(tmp_path, {"a.md": "One.", "b.md": "Two."})
    with pytest.raises(FerneryError, match="Cannot reach"):
        fernery("ingest", str(tmp_path), "--url", dead_url)


def test_a_server_that_goes_away_for_a_moment_is_waited_for(
    fernery, tmp_path, dead_url, monkeypatch
):
    write(tmp_path, {"a.md": "Back soon."})
    upload, attempts = Client.upload, []

    def failing_once(self, *arguments, **options):
        with Client(dead_url, "key") as nobody:
            attempts.append(self if attempts else nobody)
            return upload(attempts[-1], *arguments, **options)

    monkeypatch.setattr(Client, "upload", failing_once)
    output = fernery("ingest", str(tmp_path), "--collection", "patient")
    assert "Trying again" in output
    assert "1 added" in output


def test_watching_follows_edits_new_folders_and_deletions(client, client_env, tmp_path):
    vault, log = tmp_path / "vault", tmp_path / "log"
    write(vault, {"a.md": "First draft.", "b.md": "Soon gone."})
    command = ["ingest", vault, "--watch", "--delete", "--collection", "watched"]
    with running(*command, env=client_env, log=log) as process:
        eventually(lambda: "Watching" in log.read_text())
        write(vault, {"a.md": "Second draft.", "new/c.md": "Just made.", ".trash/d.md": "No."})
        (vault / "b.md").unlink()
        eventually(lambda: texts(client, "watched") == ["Just made.", "Second draft."])
        write(vault, {"new/c.md": "Made again."})
        eventually(lambda: texts(client, "watched") == ["Made again.", "Second draft."])
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert "Traceback" not in log.read_text()


def test_ctrl_c_cancels_the_job(fernery, client, tmp_path, monkeypatch):
    write(tmp_path, {"long.jsonl": "".join(f'{{"text": "Line {n}"}}\n' for n in range(20_000))})
    followed, call = [], Client.call

    def interrupting(self, tool, **arguments):
        if tool == "memory_job" and not followed:
            followed.append(arguments["id"])
            os.kill(os.getpid(), signal.SIGINT)
        return call(self, tool, **arguments)

    monkeypatch.setattr(Client, "call", interrupting)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        fernery("ingest", str(tmp_path), "--collection", "stopped", status=130)
    finally:
        signal.signal(signal.SIGINT, before)
    assert client.call("memory_job", id=followed[0], wait=60).data["status"] == "cancelled"
    assert texts(client, "stopped") == []


def test_an_export_is_written_in_the_format_that_its_name_asks_for(
    fernery, client_env, tmp_path, monkeypatch
):
    fernery("add", "The ferry leaves at 07:10", "--collection", "out")
    monkeypatch.chdir(tmp_path)
    export = ["export", "--collection", "out"]
    fernery(*export, "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["The ferry leaves at 07:10"]
    piped = run_fernery(*export, "-", "--format", "jsonl", env=client_env)
    assert (json.loads(piped.stdout)["collection"], piped.stderr) == ("out", "")
    fernery(*export, "a.zip")
    assert zipfile.is_zipfile("a.zip")
    fernery(*export, "notes", "--format", "markdown")
    assert any("07:10" in note.read_text() for note in (tmp_path / "notes").rglob("*.md"))
    with pytest.raises(FerneryError, match="new or empty folder"):
        fernery(*export, "notes", "--format", "markdown")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "a.zip", "notes"]


def test_a_key_that_cannot_follow_jobs_still_exports_and_imports(fernery, server, tmp_path):
    fernery("add", "The sloop leaves at dusk", "--collection", "moved")
    key = ["--api-key", server.key("client@example.com", ["transfer"])]
    fernery("export", bundle := str(tmp_path / "a.json.gz"), "--collection", "moved", *key)
    loaded = fernery("import", bundle, "--collection", "arrived", "--json", *key)
    assert [job["added"] for job in loaded["results"]] == [1]


def test_an_export_is_downloaded_from_its_link_whole_or_not_at_all(fernery, tmp_path, monkeypatch):
    fernery("add", "The bus leaves at noon", "--collection", "linked")
    call, download = Client.call, Client.download

    def without_waiting(self, tool, **arguments):
        return call(self, tool, **arguments | ({"wait": 0} if tool == "memory_export" else {}))

    def breaking(self, url, file):
        download(self, url, file)
        raise FerneryError("Cut off.", "unreachable")

    monkeypatch.setattr(Client, "call", without_waiting)
    command = [
        "export",
        str(path := tmp_path / "a.jsonl"),
        "--collection",
        "linked",
        "--status",
        "all",
    ]
    fernery(*command)
    fernery("add", "The tram leaves at one", "--collection", "linked")
    monkeypatch.setattr(Client, "download", breaking)
    with pytest.raises(FerneryError, match="Cut off"):
        fernery(*command)
    assert json.loads(path.read_text())["text"] == "The bus leaves at noon"
    assert list(tmp_path.iterdir()) == [path]


def test_a_bundle_moves_memories_to_another_account(fernery, server, tmp_path):
    fernery("add", "The key is under the pot", "--collection", "bundled")
    path = fernery("export", str(tmp_path), "--collection", "bundled", "--json")["path"]
    key = server.key("importer@example.com")
    runs = [fernery("import", path, "--api-key", key, "--json") for _ in range(2)]
    assert [run["results"][0]["added"] for run in runs] == [1, 0]
    with Client(server.url, key) as other:
        assert texts(other, "bundled") == ["The key is under the pot"]
