"""Taking a backup while the server runs.

A file is written before the row that names it, and erased after. So if every file that a snapshot
names can be copied, the two agree. If one has just been erased, a later snapshot is taken.
"""

import os
import shutil
import tempfile
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import psycopg
from django.conf import settings

from config import environment
from config.backups.archive import DATABASE, FILES, SECRET, Writer, digest_of
from config.folder import DataFolder
from config.server.clients import connect, run_client
from config.server.console import StartError, say
from config.server.locks import Lock
from fernery import __version__
from memory.files.named import NAMED_FILES
from memory.files.storage import file_storage, sync_folder

REGULAR = "fernery"
_SNAPSHOTS = 20
_DRAFT = ".unfinished-backup-"
UNPACKED = ".unfinished-restore-"


def has_data(session: psycopg.Connection) -> bool:
    return session.execute("SELECT to_regclass('memory_job')").fetchall() != [(None,)]


def secret_mark() -> str:
    return digest_of(BytesIO(f"fernery backup {settings.SECRET_KEY}".encode()))[1][:8]


def make_backup(
    folder: DataFolder, to: Path, *, keep: int, name: str = REGULAR, sparing: Path | None = None
) -> Path:
    """It appears whole or not at all, and only then do older ones of its kind go."""
    try:
        to.mkdir(mode=0o700, parents=True, exist_ok=True)
        with Lock(folder.run / "backup.lock") as turn:
            turn.acquire()
            drop_unpacked(folder)
            made = _write(folder, to.absolute(), name)
            kind = made.name.rpartition("-")[0]
            older = sorted(set(made.parent.glob(f"{kind}-????????T*Z.zip")) - {made})
            for old in older[: max(len(older) - keep + 1, 0)]:
                if not (sparing and old.samefile(sparing)):
                    old.unlink()
    except OSError as error:
        raise StartError(f"The backup to {to} stopped: {error.strerror or error}.") from None
    return made


def drop_unpacked(folder: DataFolder) -> None:
    """A restore that was killed leaves every memory in the clear. Hold the backups' lock."""
    for abandoned in folder.run.glob(f"{UNPACKED}*"):
        shutil.rmtree(abandoned)


def _write(folder: DataFolder, to: Path, name: str) -> Path:
    for abandoned in {*to.glob(f"{_DRAFT}*"), *folder.run.glob(f"{_DRAFT}*")}:
        abandoned.unlink()
    descriptor, draft = tempfile.mkstemp(prefix=_DRAFT, dir=to)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with ZipFile(file, "w") as zipped:
                is_complete = _fill(Writer(zipped), folder)
            file.flush()
            os.fsync(descriptor)
        # Or a disk that is not mounted would, night by night, push out every backup of its files.
        kind = name if is_complete else f"incomplete-{name}"
        target = Path(draft).replace(to / f"{kind}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.zip")
        sync_folder(to)
        return target
    finally:
        Path(draft).unlink(missing_ok=True)


def _fill(writer: Writer, folder: DataFolder) -> bool:
    """Whether storage had every file."""
    with connect(folder) as session:
        if not has_data(session):
            raise StartError(f"There is nothing to back up in {folder.path}. Is --data-dir right?")
        session.execute("SET idle_in_transaction_session_timeout = 0")
        lost: set[str] = set()
        for _ in range(_SNAPSHOTS):
            with session.transaction():
                session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                named = {name for (name,) in session.execute(NAMED_FILES)}
                missing = {name for name in sorted(named - lost) if not _copied(writer, name)}
                if not missing:
                    _finish(writer, folder, session, named, lost & named)
                    return not lost & named
                # If the next snapshot names them too, they were not erased but lost.
                lost |= missing
    raise StartError("No backup was made: files were being erased too quickly. Try again.")


def _copied(writer: Writer, name: str) -> bool:
    try:
        if FILES + name not in writer.parts:
            with file_storage().open_as_stored(name) as file:
                writer.add(FILES + name, file)
    except FileNotFoundError:
        return False
    return True


def _finish(
    writer: Writer, folder: DataFolder, session: psycopg.Connection, named: set[str], lost: set[str]
) -> None:
    writer.parts = {FILES + name: writer.parts[FILES + name] for name in sorted(named - lost)}
    if lost:
        say(f"It lacks {len(lost)} files that are missing from storage. Run `fernery doctor`.")
    [(snapshot, made_at)] = session.execute("SELECT pg_export_snapshot(), now()")
    [(memories,)] = session.execute("SELECT count(*) FROM memory_memory")
    about: dict[str, Any] = {"version": __version__, "made_at": made_at.isoformat()}
    about["migrations"] = session.execute("SELECT app, name FROM django_migrations").fetchall()
    # The dump is not yet encrypted, so it waits beside the database and not at the destination.
    with tempfile.NamedTemporaryFile(prefix=_DRAFT, dir=folder.run) as dump:
        options = ["--format=custom", "--exclude-extension=vector", f"--snapshot={snapshot}"]
        if failure := run_client("pg_dump", *options, f"--file={dump.name}", on=folder):
            raise StartError(f"No backup was made: {failure}")
        writer.add(DATABASE, dump)
    if not environment.text("SECRET_KEY"):
        writer.add(SECRET, BytesIO(folder.secret().encode()))
    writer.finish(**about, memories=memories, secret_mark=secret_mark())
