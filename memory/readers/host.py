"""The process in which files are read: `python -m memory.readers.host`.

It takes one request a line on stdin, and answers with lines of progress and then an outcome.
Its parent kills it when it hangs, grows too large or is no longer wanted.
"""

import json
import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from memory.readers.base import Document, OverLimit, Reading, Record, Unreadable
from memory.readers.formats import detect, read_document
from memory.readers.spool import ATTACHED, RECORDS, Spool

IDLE_SECONDS = 60
_PROGRESS_SECONDS = 0.2


class Input(TypedDict):
    """A file, and what is known of it from outside. That fills in what its records lack."""

    path: str
    name: str
    url: NotRequired[str | None]
    encoding: NotRequired[str | None]
    title: NotRequired[str | None]
    author: NotRequired[str | None]
    at: NotRequired[str | None]
    scope: NotRequired[str | None]


class Request(TypedDict):
    folder: str
    inputs: list[Input]
    options: dict[str, Any]


class Outcome(TypedDict):
    format: str
    count: int
    has_messages: bool
    warnings: list[str]
    redacted: list[str]
    failed_parts: list[str]


def read_request(request: Request, on_progress: Callable[[float | None], None]) -> Outcome:
    folder, inputs = Path(request["folder"]), request["inputs"]
    (folder / "made").mkdir(exist_ok=True)
    reading = Reading(folder / "made", request["options"], on_progress)
    found = detect(_document(inputs[0])) if len(inputs) == 1 else "pages"
    if reading.options.get("only_image") and found != "image":
        raise Unreadable(f"it is {found}, not an image. Give the address of the image itself.")
    with (folder / RECORDS).open("wb") as rows, (folder / ATTACHED).open("wb") as attached:
        spool = Spool(rows, attached, reading)
        for record in _records(inputs[0], reading) if len(inputs) == 1 else _each(inputs, reading):
            spool.add(record)
            on_progress(None)
    return Outcome(
        format=found,
        count=spool.count,
        has_messages=spool.has_messages,
        warnings=reading.warnings,
        redacted=sorted(spool.redacted),
        failed_parts=reading.failed_parts,
    )


def _document(given: Input) -> Document:
    return Document(Path(given["path"]), given["name"], given.get("url"), given.get("encoding"))


def _records(given: Input, reading: Reading) -> Iterator[Record]:
    document, at = _document(given), given.get("at")
    for record in read_document(document, reading):
        is_untitled = record.title in (None, document.stem)
        yield replace(
            record,
            title=(given.get("title") if is_untitled else None) or record.title,
            author=record.author or given.get("author"),
            url=record.url or document.url,
            at=record.at or (datetime.fromisoformat(at) if at else None),
            scope=record.scope or given.get("scope"),
        )


def _each(inputs: list[Input], reading: Reading) -> Iterator[Record]:
    for given in inputs:
        try:
            yield from list(_records(given, reading))
        except OverLimit:
            raise
        except Unreadable as problem:
            reading.warn(f"{given.get('url') or given['name']} was not read: {problem}")


def _serve() -> None:
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    told_at, latest = 0.0, 0.0

    def tell(share: float | None) -> None:
        nonlocal told_at, latest
        latest = latest if share is None else share
        if time.monotonic() > told_at + _PROGRESS_SECONDS:
            told_at = time.monotonic()
            print(json.dumps({"progress": latest}), file=replies)

    while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
        latest = 0.0
        try:
            reply: dict[str, Any] = {"outcome": read_request(json.loads(line), tell)}
        except Unreadable as problem:
            reply = {"unreadable": str(problem)}
        except OSError as error:
            traceback.print_exc()
            reply = {"unavailable": error.strerror or str(error)}
        print(json.dumps(reply), file=replies)


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_die_with, args=[os.getppid()], daemon=True).start()
    _serve()
