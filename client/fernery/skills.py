"""Keeps a folder of Agent Skills in step with a server, touching only what it put there."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fernery.client import Client
from fernery.errors import FerneryError

RECORD = ".fernery-skills.json"
"""For each skill that was pulled: its server, its id, and the hash of each file as written."""

_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*\\]')
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"}


@dataclass(frozen=True, slots=True)
class Outcome:
    name: str
    status: str
    """added, updated, unchanged, removed, withdrawn, shadowed or refused."""
    detail: str = ""


class SkillFolder:
    def __init__(self, client: Client, folder: Path, *, force: bool = False) -> None:
        self._client, self._folder, self._force = client, folder, force
        self._records = _read_records(folder / RECORD)

    def pull(self, names: Sequence[str] = (), *, prune: bool = False) -> Iterator[Outcome]:
        """The skills of these names or ids; with none, all that the key may read."""
        taken: set[str] = set()
        for wanted in names or self._listed():
            skill = self._client.call("skill_get", name=wanted, download=True).data
            if skill["name"] in taken:
                yield Outcome(skill["name"], "shadowed", f"a second of this name: {skill['id']}")
            else:
                taken.add(skill["name"])
                yield self._place(skill)
        for name in [] if names else sorted(self._records.keys() - taken):
            if self._records[name]["server"] == self._client.url:
                yield self._withdraw(name, prune=prune)

    def _listed(self) -> list[str]:
        ids, page = [], {"next_cursor": "0"}
        while cursor := page["next_cursor"]:
            page = data = self._client.call("skill_list", limit=500, cursor=cursor).data
            ids += [skill["id"] for skill in data["skills"]]
        return ids

    def _place(self, skill: dict[str, Any]) -> Outcome:
        name, files = skill["name"], _files_of(skill)
        target = self._folder / name
        hashes = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
        status = "updated" if os.path.lexists(target) else "added"
        if status == "updated" and not target.is_symlink() and _hashes(target) == hashes:
            if name not in self._records:
                return Outcome(name, "unchanged", "it was not pulled, and stays yours")
            status = "unchanged"
        elif problem := self._obstacle(name):
            return Outcome(name, "refused", problem)
        else:
            self._swap(target, files)
        self._records[name] = {"server": self._client.url, "id": skill["id"], "files": hashes}
        self._save_records()
        return Outcome(name, status, f"version {skill['version']}")

    def _withdraw(self, name: str, *, prune: bool) -> Outcome:
        if os.path.lexists(self._folder / name):
            if not prune:
                return Outcome(name, "withdrawn", "no longer offered; --prune removes it")
            if problem := self._obstacle(name):
                return Outcome(name, "refused", problem)
            self._swap(self._folder / name, {})
        del self._records[name]
        self._save_records()
        return Outcome(name, "removed")

    def _obstacle(self, name: str) -> str | None:
        target, record = self._folder / name, self._records.get(name)
        if target.is_symlink() or (target.exists() and not target.is_dir()):
            return "a link or a file has its name; move that away"
        if self._force or not target.exists():
            return None
        if record is None or record["server"] != self._client.url:
            return "its folder was not pulled from this server; --force replaces it"
        if edited := sorted(
            {path for path, _ in _hashes(target).items() ^ record["files"].items()}
        ):
            return f"changed here ({', '.join(edited[:5])}); --force discards that"
        return None

    def _swap(self, target: Path, files: dict[str, bytes]) -> None:
        """Built aside and renamed in, so that nothing is written through what was there."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self._folder, prefix=".fernery-") as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            for path, data in files.items():
                (new / path).parent.mkdir(parents=True, exist_ok=True)
                (new / path).touch(0o777 if data.startswith(b"#!") else 0o666, exist_ok=False)
                (new / path).write_bytes(data)
            try:
                if target.exists():
                    target.rename(old)
                if files:
                    new.rename(target)
            except BaseException:
                if old.exists() and not target.exists():
                    old.rename(target)
                raise

    def _save_records(self) -> None:
        with TemporaryDirectory(dir=self._folder, prefix=".fernery-") as scratch:
            Path(scratch, RECORD).write_text(json.dumps(self._records, indent=2, sort_keys=True))
            Path(scratch, RECORD).replace(self._folder / RECORD)


def _is_name(name: str) -> bool:
    return all(word.isalnum() for word in name.split("-"))


def _files_of(skill: dict[str, Any]) -> dict[str, bytes]:
    """The server is not trusted to name places on this disk."""
    files = {each["path"]: base64.b64decode(each["data"]) for each in skill["files"]}
    if not _is_name(skill["name"]) or "SKILL.md" not in files:
        raise FerneryError(f"The server sent a malformed skill, {skill['name']!r}.", "bad_reply")
    for path in files:
        parts = path.lower().split("/")
        if _UNSAFE.search(path) or any(part.rstrip(". ") in ("", ".git") for part in parts):
            raise FerneryError(f"The server sent an unsafe path, {path!r}.", "bad_reply")
    return files


def _hashes(folder: Path, prefix: str = "") -> dict[str, str]:
    """Links are noted, and never followed."""
    found = {}
    for path in folder.iterdir() if folder.is_dir() else ():
        if path.name in _LITTER:
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            found[prefix + path.name] = "link"
        elif path.is_dir():
            found |= _hashes(path, f"{prefix}{path.name}/")
        else:
            found[prefix + path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def _read_records(path: Path) -> dict[str, dict[str, Any]]:
    if not path.exists():
        return {}
    try:
        records = json.loads(path.read_bytes())
        # It may have come with a repository, so its names are checked like a server's.
        if all(_is_name(n) and r["server"] and r["files"].keys() for n, r in records.items()):
            return dict(records)
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise FerneryError(f"{path} is damaged. Delete it, and pull with --force.", "bad_input")
