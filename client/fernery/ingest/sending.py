"""Sends inputs to the server, a few at a time."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

from fernery.errors import FerneryError
from fernery.ingest.inputs import Input, explain
from fernery.jobs import Job, Jobs

IN_FLIGHT = 4
_READ_BYTES = 1024 * 1024


def failure(source: str, error: str) -> Job:
    """Stands for the job of an input that never became one."""
    return {"job_id": None, "status": "failed", "source": source, "warnings": [], "error": error}


@dataclass(frozen=True)
class Sender:
    jobs: Jobs
    tool: str
    options: dict[str, Any]
    on_progress: Callable[[Input, str, float], None]

    def send_all(self, inputs: list[Input], on_end: Callable[[Input, Job], None]) -> None:
        """If it is interrupted, it cancels the jobs in flight."""
        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            try:
                # A pipe may block for ever, and only the main thread can be interrupted.
                for each in inputs:
                    if each.kind == "stream":
                        on_end(each, self._send(each))
                others = [each for each in inputs if each.kind != "stream"]
                sent = {pool.submit(self._send, each): each for each in others}
                for future in as_completed(sent):
                    on_end(sent[future], future.result())
            except BaseException:
                self.jobs.stopping.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _send(self, item: Input) -> Job:
        try:
            return self.jobs.follow(self._start(item), partial(self.on_progress, item))
        except (OSError, FerneryError) as error:
            if isinstance(error, FerneryError) and _stops_all(error):
                raise
            return failure(item.source, explain(error))

    def _start(self, item: Input) -> Job:
        if item.kind == "link":
            return self.jobs.call(self.tool, **{"url": item.place, "wait": 0} | self.options)
        with item.open() as file:
            digest = hashlib.sha256()
            while block := file.read(_READ_BYTES):
                self.jobs.check()
                digest.update(block)
            # What is piped in has no name, and must not replace what was piped in before.
            source = f"stdin-{digest.hexdigest()[:12]}" if item.kind == "stream" else item.source
            options: dict[str, Any] = {"source": source, "wait": 0} | self.options
            options.pop("poll_minutes", None)
            name = options["source"] if item.kind == "stream" else source
            options["filename"] = "commits.jsonl" if item.kind == "history" else PurePath(name).name
            if self.tool == "memory_import":  # a bundle's memories name their own sources
                del options["source"]
            elif loaded := self._loaded(digest.hexdigest(), options):
                return loaded

            def on_read(position: int, size: int) -> None:
                self.jobs.check()
                self.on_progress(item, "uploading", position / (size or 1))

            upload = partial(self.jobs.client.upload, self.tool, file, progress=on_read, **options)
            return self.jobs.insist(upload)

    def _loaded(self, sha256: str, options: dict[str, Any]) -> Job | None:
        """Asks whether the server has these bytes already, which saves the upload."""
        if options.get("preview"):
            return None
        try:
            return self.jobs.call(self.tool, sha256=sha256, **options)
        except FerneryError as error:
            if error.code != "not_found":
                raise
        return None


def _stops_all(error: FerneryError) -> bool:
    """Whether no other file would fare better. A proxy's 413 is about this one alone."""
    is_no_server = error.code in ("unreachable", "bad_reply") and error.status != 413
    return is_no_server or error.status in (401, 402, 403)
