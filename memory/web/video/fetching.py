"""Runs yt-dlp in a process of its own, which is killed when the job is cancelled or overdue."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings

from core import limits
from core.errors import InvalidArgument, TooLarge, Unavailable
from core.fetching import without_credentials
from core.uploads import file_name
from memory.readers.base import Document
from memory.web.found import Found, Obtained

_TICK_SECONDS = 0.25
_INHERITED = ("SSL_CERT_FILE", "SSL_CERT_DIR", "LD_LIBRARY_PATH")
_ERRORS = {error.code: error for error in (InvalidArgument, TooLarge, Unavailable)}


class NoVideo(Exception):
    """Why yt-dlp found nothing to download."""


def fetch_video(url: str, *, folder: Path, keep: bool, tick: Callable[[], None]) -> Obtained:
    workshop = folder / uuid4().hex
    workshop.mkdir()
    try:
        order = {"url": url, "keep": keep, "allowed": list(settings.FETCH_ALLOWED_HOSTS)}
        answer = _run(order, workshop, tick)
        if "error" in answer:
            raise _ERRORS.get(answer["code"], NoVideo)(answer["error"])
        path = (workshop / answer["file"]).rename(folder / uuid4().hex)
    finally:
        shutil.rmtree(workshop)
    title, timestamp = answer["title"] or None, answer["timestamp"]
    name = file_name(f"{(title or 'video').replace('/', '-')}.{answer['extension']}")
    found = Found(
        Document(path=path, name=name, url=without_credentials(url)),
        title=title,
        author=answer["author"],
        at=datetime.fromtimestamp(timestamp, UTC) if timestamp else None,
    )
    return Obtained(documents=[found], warnings=answer["warnings"])


def _run(order: dict[str, Any], workshop: Path, tick: Callable[[], None]) -> dict[str, Any]:
    # The child is given none of the server's secrets, and no proxy.
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    paths = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
    environment |= {"PYTHONPATH": paths, "YTDLP_NO_PLUGINS": "1", "HOME": str(workshop)}
    (workshop / "order.json").write_text(json.dumps(order))
    command = [sys.executable, "-P", "-m", "memory.web.video.child"]
    deadline = time.monotonic() + limits.FETCH_SECONDS
    with subprocess.Popen(
        command, cwd=workshop, env=environment, stdin=subprocess.DEVNULL
    ) as child:
        try:
            while child.poll() is None:
                tick()
                if time.monotonic() > deadline:
                    raise Unavailable("The video took too long to download. Try again later.")
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_TICK_SECONDS)
        finally:
            child.kill()
    if child.returncode:
        raise Unavailable("The video's download stopped unexpectedly. Try again later.")
    return json.loads((workshop / "answer.json").read_text())
