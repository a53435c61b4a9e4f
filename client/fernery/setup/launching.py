"""The command by which a host reaches the memory. It names a profile, and never holds a key."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fernery import running
from fernery.client import Client
from fernery.connection import Connection
from fernery.errors import NotConfigured, Unavailable
from fernery.files import config_folder
from fernery.profiles import Profile, Profiles, chosen

_PROGRAM = [sys.executable, "-P", "-m", "fernery"]


@dataclass(frozen=True, slots=True)
class Launch:
    name: str | None = None
    """The profile's; None for a local memory."""
    unsaved: Profile | None = None

    @classmethod
    def find(cls, url: str | None, api_key: str | None) -> Self:
        """A server's key is tried now, so that nothing is written for one that does not work."""
        if not any(chosen(url, api_key, None)) and running.has_server():
            return cls()
        connection = Connection.find(url, api_key)
        with Client(connection.url, connection.api_key) as client:
            client.resource("GET", "me")
        wanted, saved = Profile(connection.url, connection.api_key), Profiles.load().saved
        for name in [os.environ.get("FERNERY_PROFILE", ""), *saved]:
            if saved.get(name) == wanted:
                return cls(name)
        names = ("default", *(f"server-{number}" for number in range(2, len(saved) + 3)))
        return cls(next(name for name in names if name not in saved), wanted)

    def save(self) -> None:
        if self.name and self.unsaved:
            profiles = Profiles.load()
            profiles.saved[self.name], profiles.default = (
                self.unsaved,
                profiles.default or self.name,
            )
            profiles.save()

    def command(self, *words: str, shared: bool = False) -> list[str]:
        """A `shared` one is for a project's files, and so holds nothing of this machine."""
        if shared:
            return ["fernery", *words]
        start = list(_PROGRAM)
        # A host that is started from the desktop has none of the shell's variables.
        if (folder := config_folder().absolute()) != Path.home() / ".config/fernery":
            start += ["--config-dir", str(folder)]
        if self.name:
            return [*start, "--profile", self.name, *words]
        place = os.environ.get("FERNERY_DATA_DIR")
        return [
            *start,
            *words,
            *(["--data-dir", str(Path(place).absolute())] if place else ["--local"]),
        ]

    def count_tools(self) -> int:
        """Asks as a host would: through the command itself, on its stdin."""
        asked = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
        ran = subprocess.run(self.command("mcp"), input=asked, capture_output=True, text=True)
        try:
            return len(json.loads(ran.stdout)["result"]["tools"])
        except (ValueError, LookupError):
            kind = NotConfigured if ran.returncode == NotConfigured.exit_status else Unavailable
            cause = ran.stderr.strip().removeprefix("fernery: ") or ran.stdout[:200]
            raise kind(f"The settings are written, but the connection failed: {cause}") from None
