"""What the command finds on this machine. None of it needs a server."""

import io
import json
import os
import shutil
from pathlib import Path

import pytest

from fernery.ingest import git
from fernery.ingest.inputs import survey
from fernery.ingest.watching import is_deleted
from tests.support.folders import commit, run_git, write


def found_in(folder):
    return sorted(str(Path(place).relative_to(folder)) for place in survey([str(folder)]).inputs)


def test_a_folder_gives_what_git_would_keep(tmp_path):
    run_git(tmp_path, "init")
    names = "a.md a.log keep.log top.txt build/b.md docs/top.txt docs/c.log docs/d.tmp docs/e.md"
    names += " docs/deep/e.md docs/deep/f.log docs/build/g.md other/d.tmp other/local.md"
    write(tmp_path, dict.fromkeys(names.split(), "text"))
    rules = {
        ".gitignore": "\ufeff*.log\r\n!keep.log\r\n/top.txt\r\nbuild/\r\n!build/b.md\r\nodd\\\r\n",
        "docs/.gitignore": "!c.log\n*.tmp\n/e.md\n!deep/\n",
        ".git/info/exclude": "local.md",
    }
    write(tmp_path, rules)
    kept = run_git(tmp_path, "ls-files", "--others", "--exclude-standard").split()
    assert found_in(tmp_path) == [name for name in kept if ".gitignore" not in name]
    assert found_in(tmp_path / "docs") == ["c.log", "deep/e.md", "top.txt"]
    assert found_in(tmp_path / "build") == ["b.md"]


def test_a_vault_gives_its_notes_and_attachments(tmp_path):
    readable = {
        "Note.md": "text",
        "scan": b"%PDF-1.7\0",
        "wide": "Some wide text".encode("utf-16-le"),
        "damaged.docx": bytes(9),
    }
    hidden = dict.fromkeys([".obsidian/app.json", ".trash/Old.md", ".env", "~$plan.docx"], "x")
    write(tmp_path, readable | hidden | {"tool": b"\x7fELF\0", "a.jar": b"PK\3\4", "New.md": ""})
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    assert found_in(tmp_path) == sorted(readable)
    skipped = {Path(place).name: why for place, why in survey([str(tmp_path)]).skipped.items()}
    binaries = dict.fromkeys(["tool", "a.jar", "pipe"], "binary")
    assert skipped == binaries | {"New.md": "empty", "loop": "a link"}


def test_a_file_has_one_source_however_it_is_reached(tmp_path, monkeypatch):
    write(tmp_path, {"notes/a.md": "text"})
    (tmp_path / "link").symlink_to("notes")
    monkeypatch.chdir(tmp_path)
    found = survey(["notes", "link", "link/a.md", "notes/../notes/a.md", "missing.md"])
    assert list(found.inputs) == [str(tmp_path / "notes/a.md")]
    assert found.failures == {"missing.md": "No such file or directory."}


def test_a_history_has_each_commit_with_its_files(tmp_path):
    run_git(tmp_path, "init")
    commit(tmp_path, 'Start\n\nWith a "body".', {"a.txt": "1", "docs/é b.txt": "2"})
    commit(tmp_path, "", {})
    commit(tmp_path, "End", {"a.txt": "3"})

    def history(folder):
        git.write_history(folder, file := io.BytesIO())
        return [json.loads(line) for line in file.getvalue().splitlines()]

    first, silent, last = history(tmp_path)
    assert (first["title"], first["text"]) == ("Start", 'Start\n\nWith a "body".')
    files = [each["metadata"]["files"] for each in (first, silent, last)]
    assert files == [["a.txt", "docs/é b.txt"], [], ["a.txt"]]
    assert (last["external_id"], last["author"]) == (git.head(tmp_path), "Tester")
    assert [each["title"] for each in history(tmp_path / "docs")] == ["Start"]


@pytest.mark.parametrize(("removed", "expected"), [("vault/notes", True), ("vault", False)])
def test_a_file_is_not_deleted_when_its_whole_folder_is_away(tmp_path, removed, expected):
    write(tmp_path, {"vault/notes/a.md": "text"})
    place, roots = str(tmp_path / "vault/notes/a.md"), [tmp_path / "vault"]
    assert not is_deleted(place, roots)
    shutil.rmtree(tmp_path / removed)
    assert is_deleted(place, roots) is expected
