"""The slow part of every hook, in a process of its own: redacting, the graph, and sending."""

import fcntl
import json
import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from fernery import errors
from fernery.client import Client
from fernery.companion import faults, settings
from fernery.companion.anchors import Code
from fernery.companion.destination import Destination, from_arguments, is_locked
from fernery.companion.repository import Repository, digest
from fernery.compression import originals
from fernery.files import state_folder, swap_in
from fernery.secrets import redact

WAITING_EVENTS = 5_000
"""Beyond this the oldest lines of the feed go. Lessons and notes are always kept."""
UPLOADED_CHARS = 100_000
IDLE_DAYS = 30
_LINGER_SECONDS = 3
_BATCH = 20
_REFUSED = (errors.InvalidArgument, errors.TooLarge, errors.Conflict)
_LEARNED = ("lesson", "work")


def work(destination: Destination) -> None:
    chosen = settings.load()
    for path in destination.waiting("captured"):
        with _noting_errors():
            item = _prepared(json.loads(path.read_bytes()), chosen)
            kind = item["event"]["kind"]
            # A check is made of the code as it is when it is sent, so one will do.
            name = f"z-{digest(item['root'])}" if kind == "checked" else f"{path.name}-{kind}"
            if kind != "checked" or chosen.anchors:
                swap_in(destination.folder / "ready" / name, json.dumps(item).encode())
        path.unlink()
    feed = [each for each in destination.waiting("ready") if not each.name.endswith(_LEARNED)]
    for path in feed[:-WAITING_EVENTS]:
        path.unlink()
    if (
        not destination.is_resting
        and (server := destination.server)
        and destination.waiting("ready")
    ):
        try:
            with Client(server.url, server.api_key, timeout=30, retries=0) as client:
                _adopt_earlier_keys(client, destination)
                _send_all(client, destination.waiting("ready"))
        except errors.FerneryError as error:
            destination.note_trouble(error.message)


@contextmanager
def _noting_errors() -> Iterator[None]:
    """A fault that would recur with one event must not hold up those behind it."""
    try:
        yield
    except Exception as error:
        faults.note(repr(error))


def _prepared(item: dict[str, Any], chosen: settings.Settings) -> dict[str, Any]:
    repository, event = Repository(Path(item["root"]), item["repository"]), item["event"]
    if event["kind"] == "checked" and chosen.graph and repository.is_git:
        with _noting_errors():
            _refresh_graph(repository)
    edits = event.pop("edits", None) or dict.fromkeys(event.get("files", ()), ())
    event["files"] = [path for path in edits if len(path) <= 500]
    if chosen.anchors and edits:
        with _noting_errors():
            code = Code(repository)
            event["anchors"] = code.anchors_of(edits) + code.head()
            # The turn goes on after a lesson, so its code is taken at the turn's end.
            event["digests"] = code.digests(event["anchors"]) if event["kind"] == "work" else {}
    for name in ("subject", "outcome", "instead"):
        event[name] = _sendable(event.get(name, ""), 500)
    for name in ("before", "after"):
        event[name] = _sendable(event.get(name, "") * chosen.upload_output, UPLOADED_CHARS)
    event["steps"] = [_sendable(each, 500) for each in event.get("steps", ())]
    return item


def _sendable(text: str, most: int) -> str:
    return redact(text.encode(errors="replace").decode().replace("\0", ""))[0][:most]


def _refresh_graph(repository: Repository) -> None:
    with suppress(ImportError, sqlite3.Error):
        from fernery.code import building, store

        with closing(store.open_for_writing(repository.graph_file)) as database:
            building.refresh(database, repository.root)
        repository.graph_file.touch()


def _adopt_earlier_keys(client: Client, destination: Destination) -> None:
    """After a key is rotated, what waited under the old one goes with the new."""
    if not (own := destination.folder / "reach").exists():
        me = client.resource("GET", "me")
        swap_in(own, json.dumps([client.url, me["space"], me["collection"]]).encode())
        for other in own.parent.parent.glob("*/reach"):
            is_alike = other != own and other.read_bytes() == own.read_bytes()
            if is_alike and not is_locked(other.with_name("worker.lock")):
                for path in other.parent.glob("ready/[!.]*"):
                    path.replace(destination.folder / "ready" / path.name)


def _send_all(client: Client, paths: list[Path]) -> None:
    items = {}
    for path in paths:
        try:
            items[path] = json.loads(path.read_bytes())
        except ValueError:
            path.unlink()
    for repository, group in groupby(items, lambda path: items[path]["repository"]):
        every = list(group)
        for item in (items[path] for path in every if items[path]["event"]["kind"] == "checked"):
            names = client.call("companion_anchors", repository=repository).data["anchors"]
            root, item["event"]["digests"] = Path(item["root"]), {}
            with _noting_errors():
                if root.is_dir():
                    item["event"]["digests"] = Code(Repository(root, repository)).digests(names)
        for first in range(0, len(every), _BATCH):
            _send(client, repository, {p: items[p]["event"] for p in every[first : first + _BATCH]})


def _send(client: Client, repository: str, events: dict[Path, Any]) -> None:
    """One that is refused holds up no other. One that may be taken later is kept."""
    try:
        if told := [e for e in events.values() if e["kind"] != "checked" or e["digests"]]:
            client.call("companion_report", repository=repository, events=told)
    except errors.FerneryError as error:
        may_wait = isinstance(error, errors.OverQuota) or error.status == 500
        if not (may_wait or isinstance(error, _REFUSED)):
            raise
        if len(events) > 1:
            for path, event in events.items():
                _send(client, repository, {path: event})
            return
        faults.note(error.message)
        if may_wait:
            return
    for path in events:
        path.unlink()


def _tidy() -> None:
    originals.prune()
    for folder in ("sessions", "graphs"):
        for path in (state_folder() / folder).glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - IDLE_DAYS * 86_400:
                    path.unlink()


def main(destination: Destination) -> None:
    """It stays a little, since hooks come in runs. It looks once more after letting go."""
    os.nice(10)
    while True:
        with (destination.folder / "worker.lock").open("wb") as lock:
            for wait in (0.05, None):
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if wait is None:
                        return
                    time.sleep(wait)  # A hook may only be looking at the lock.
            work(destination)
            _tidy()
            idle_since = time.monotonic()
            while time.monotonic() < idle_since + _LINGER_SECONDS:
                time.sleep(0.1)
                if destination.waiting("captured"):
                    work(destination)
                    idle_since = time.monotonic()
        if not destination.waiting("captured"):
            return


if __name__ == "__main__":
    main(from_arguments(sys.argv[1:]))
