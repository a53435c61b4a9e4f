"""`fernery skills pull`, with an agent's key against the real server."""

import os
from uuid import uuid4

import pytest
import skills_ref

from fernery import Client, FerneryError
from fernery.skills import RECORD, _files_of
from tests.support.skills import files

EXTRAS = [{"path": "scripts/go", "text": "#!/bin/sh\n"}, {"path": "a.bin", "data": "AP8="}]


class Desk:
    """A new agent with one skill, and the folder that it pulls into."""

    def __init__(self, owner, fernery, folder):
        self.owner, self.fernery, self.name = owner, fernery, f"s{uuid4().hex}"
        self.skill = folder / ".claude/skills" / self.name
        owner.resource("POST", "agents", name=self.name, capabilities=["skills"])
        self.key = owner.resource("POST", f"agents/{self.name}/keys")["secret"]
        head = files(self.name).skill_md
        owner.resource("POST", "skills", skill_md=head, files=EXTRAS, agents=[self.name])

    def change(self, **changes):
        self.owner.resource("PATCH", f"skills/{self.name}", **changes)

    def pull(self, *options, status=0):
        return self.fernery("skills", "pull", "--api-key", self.key, *options, status=status)


@pytest.fixture
def desk(client_env, fernery, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Client(client_env["FERNERY_URL"], client_env["FERNERY_API_KEY"]) as owner:
        yield Desk(owner, fernery, tmp_path)


def test_pull_adds_updates_and_prunes(desk):
    assert desk.pull() == f"added     {desk.name}: version 1\n"
    assert skills_ref.validate(desk.skill) == []
    assert (desk.skill / "a.bin").read_bytes() == b"\0\xff"
    assert os.access(desk.skill / "scripts/go", os.X_OK)
    assert desk.pull("--json")["skills"][0]["status"] == "unchanged"
    desk.change(remove=["a.bin"])
    assert desk.pull().startswith("updated")
    assert not (desk.skill / "a.bin").exists()
    desk.owner.resource("POST", f"skills/{desk.name}/assign", agents=[])
    assert desk.pull().startswith("withdrawn")
    (desk.skill / "notes.md").write_text("Mine")
    assert "notes.md" in desk.pull("--prune", status=1)
    (desk.skill / "notes.md").unlink()
    desk.pull("--prune")
    assert [path.name for path in desk.skill.parent.iterdir()] == [RECORD]


def test_foreign_folders_and_local_edits_are_kept_unless_forced(desk):
    head = desk.skill / "SKILL.md"
    desk.skill.mkdir(parents=True)
    for reason in ("was not pulled", "changed here (SKILL.md)"):
        head.write_text("Mine")
        assert reason in desk.pull(status=1)
        assert head.read_text() == "Mine"
        desk.pull("--force")
        assert "Warm the pot" in head.read_text()


@pytest.mark.parametrize("link", [".claude", ".claude/skills", ".claude/skills/{}"])
def test_nothing_is_written_through_a_link(desk, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (place := tmp_path / link.format(desk.name)).parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(outside)
    if "{}" in link:
        assert "a link" in desk.pull("--force", status=1)
    else:
        with pytest.raises(FerneryError, match="is a link"):
            desk.pull("--force")
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("..", "a"),
        ("", "a"),
        ("a/b", "a"),
        ("a", "../a"),
        ("a", "/a"),
        ("a", "C:a"),
        ("a", "..\\a"),
    ],
)
def test_a_server_cannot_name_a_place_outside_the_folder(name, path):
    sent = [{"path": each, "data": ""} for each in ("SKILL.md", path)]
    with pytest.raises(FerneryError, match="The server sent"):
        _files_of({"name": name, "files": sent})
