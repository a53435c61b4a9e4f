"""The data folder: where each thing in it lives."""

import hashlib
import json
import os
import re
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import platformdirs

from config import environment

# A socket's whole path must fit in about 100 bytes, and survive inside a URL and libpq's host list.
_FIT_FOR_SOCKETS = re.compile(r"[\w./-]{1,75}", re.ASCII)
EVERY_INTERFACE = ("0.0.0.0", "::")


@dataclass(frozen=True, slots=True)
class Serving:
    """How `fernery serve` was last started on a folder, for the processes that work beside it."""

    host: str = "127.0.0.1"
    port: int = 8700
    public_url: str = ""
    external_database: bool = False

    @property
    def local_url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


@dataclass(frozen=True, slots=True)
class DataFolder:
    path: Path

    @classmethod
    def from_environment(cls) -> Self:
        return cls(environment.path("DATA_DIR", platformdirs.user_data_path("fernery")))

    @property
    def run(self) -> Path:
        """Locks, and records of running processes."""
        return self.path / "run"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def short_path(self) -> Path:
        """The name by which clients reach the sockets: the folder's own, or else a link to it."""
        if _FIT_FOR_SOCKETS.fullmatch(str(self.path)):
            return self.path
        digest = hashlib.sha256(bytes(self.path)).hexdigest()[:16]
        return Path(f"/tmp/fernery-{os.geteuid()}/{digest}")

    @property
    def database(self) -> dict[str, str]:
        """libpq's parameters for the embedded database. The port only names the socket."""
        host = str(self.short_path / "postgres")
        return {"host": host, "port": "5432", "user": "fernery", "dbname": "fernery"}

    @property
    def redis_url(self) -> str:
        return f"unix://{self.short_path}/valkey/valkey.sock?db=0"

    def create(self) -> None:
        try:
            for folder in (self.path, self.run, self.logs):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unusable(error) from None
        # Root could go on, and would leave files there that their owner cannot open.
        if (owner := self.run.stat().st_uid) != os.geteuid():
            raise environment.BadSetting(
                "DATA_DIR", f"({self.path}) is used by the user with id {owner}; run as that user"
            )

    def secret(self) -> str:
        """Made on first use. Of several processes that race to make it, all read the winner's."""
        file = self.path / "secret"
        try:
            if not file.exists():
                self.create()
                draft = _draft(file, secrets.token_urlsafe(48))
                try:
                    os.link(draft, file)
                except FileExistsError:
                    pass
                finally:
                    draft.unlink()
            return file.read_text().strip()
        except OSError as error:
            raise self._unusable(error) from None

    def serving(self) -> Serving:
        try:
            return Serving(**json.loads((self.run / "serving.json").read_text()))
        except (OSError, ValueError, TypeError):
            return Serving()

    def record_serving(self, serving: Serving) -> None:
        file = self.run / "serving.json"
        _draft(file, json.dumps(asdict(serving))).replace(file)

    def _unusable(self, error: OSError) -> environment.BadSetting:
        return environment.BadSetting(
            "DATA_DIR",
            f"(--data-dir) must be a writable folder: {self.path}: {error.strerror}",
        )


def _draft(file: Path, content: str) -> Path:
    """A private, durable sibling of `file`, to be moved into its place."""
    draft = file.with_name(f".{file.name}.{secrets.token_hex(4)}")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    return draft
