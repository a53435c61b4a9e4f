"""One call of a hook: what the host said, and what is to be said back."""

import json
import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from fernery.companion.destination import Destination
from fernery.companion.repository import Repository, digest
from fernery.companion.session import Session
from fernery.companion.settings import Settings

SERVER_SECONDS = 0.6
_TRANSCRIPT_TAIL = 256 * 1024
_IN_CONTEXT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Moment:
    def __init__(
        self,
        said: dict[str, Any],
        settings: Settings,
        repository: Repository,
        session: Session,
        destination: Destination,
    ) -> None:
        self.said, self.settings, self.repository = said, settings, repository
        self.session, self.destination = session, destination
        self.tool: str = said.get("tool_name", "")
        self.given: dict[str, Any] = said.get("tool_input") or {}
        self.context: list[str] = []
        self.output: dict[str, Any] = {}
        """What goes in `hookSpecificOutput` beside the context."""
        self._window = said.get("context_window") or {}
        session.window = self._window.get("context_window_size") or session.window

    @cached_property
    def fill(self) -> float:
        """How full the context is, from 0 to 1."""
        used = self._window.get("used_tokens")
        return min(
            float(self._used_in_transcript() if used is None else used) / self.session.window, 1
        )

    def remark(self, what: str, text: str) -> None:
        self.context.append(f'<fernery what="{what}">\n{text}\n</fernery>')

    def ask(self, **arguments: Any) -> Any:
        """`companion_context`, or None if the server gave no answer."""
        from fernery.companion.asking import ask

        seen = [*self.session.seen, *self.session.receipts]
        usual = {"repository": self.repository.collection, "fill": self.fill, "seen": seen}
        return ask(self.destination, "companion_context", usual | arguments, SERVER_SECONDS)

    def report(self, kind: str, **fields: Any) -> None:
        """Leaves it for the worker."""
        at = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now := time.time()))
        event = {"id": os.urandom(12).hex(), "kind": kind, "at": f"{at}.{int(now % 1 * 1e6):06}Z"}
        event["session"] = digest(self.said["session_id"])
        where = {"root": str(self.repository.root), "repository": self.repository.collection}
        self.destination.capture(where | {"event": event | fields})

    def _used_in_transcript(self) -> int:
        # A subagent's use is not in its parent's transcript.
        path = "" if self.said.get("agent_id") else self.said.get("transcript_path") or ""
        with suppress(OSError), Path(path).open("rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _TRANSCRIPT_TAIL, 0))
            for line in reversed(file.read().split(b"\n")):
                if b'"subtype":"compact_boundary"' in line:
                    break
                with suppress(ValueError, LookupError, TypeError, AttributeError):
                    usage = json.loads(line)["message"]["usage"] if b'"usage"' in line else {}
                    if used := sum(usage.get(name) or 0 for name in _IN_CONTEXT):
                        return used
        return 0
