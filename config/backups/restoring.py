"""Putting a backup in place. Files come first, then the database in one transaction, and only then
does anything go, so an interruption leaves the old data or the new."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
from django.core.cache import cache
from django.db.migrations.loader import MigrationLoader

from config import environment
from config.backups.archive import DATABASE, FILES, SECRET, Archive
from config.backups.making import UNPACKED, drop_unpacked, has_data, make_backup, secret_mark
from config.folder import DataFolder
from config.server.clients import connect, run_client
from config.server.console import StartError, say
from config.server.locks import Lock
from config.server.startup import opened
from config.server.upgrade import check_fit, refuse_newer, upgrade
from fernery.files import replace_file
from memory.files.blobs import BLOBS
from memory.files.storage import file_storage, walk_folder
from memory.jobs.files import FOLDER

_REPLACED_KEPT = 3
_OTHERS = """
SELECT count(*) FROM pg_stat_activity
WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = current_user
    AND backend_type = 'client backend'
"""
_TABLES = """
SELECT string_agg(quote_ident(tablename), ', ') FROM pg_tables WHERE schemaname = current_schema
"""


@contextmanager
def checked(path: Path) -> Iterator[Archive]:
    with closing(Archive(path)) as archive:
        refuse_newer(MigrationLoader(None), map(tuple, archive.about["migrations"]))
        archive.check()
        about, files = archive.about, sum(name.startswith(FILES) for name in archive.parts)
        when = about["made_at"][:19].replace("T", " ")
        say(f"The backup of {when} is whole. Memories: {about['memories']:,}. Files: {files:,}.")
        yield archive


def restore_backup(folder: DataFolder, archive: Archive, *, confirm: Callable[[str], bool]) -> None:
    with Lock(folder.run / "serve.lock") as serving:
        if not serving.acquire(wait=False):
            raise StartError(f"A server runs on {folder.path}. Stop it first.")
        with opened(folder, migrate=False), connect(folder) as session:
            if session.execute(_OTHERS).fetchall() != [(0,)]:
                raise StartError("The database is in use. Stop every server and worker first.")
            check_fit(session)
            _refuse_foreign_files(archive, session)
            if has_data(session):
                if not confirm("Replace all the data here? It is backed up first."):
                    raise StartError("Nothing was changed.")
                kept = make_backup(
                    folder,
                    folder.backups,
                    keep=_REPLACED_KEPT,
                    name="before-restoring",
                    sparing=archive.path,
                )
                say(f"What was here is kept in {kept}.")
            elif session.execute(_TABLES).fetchall() != [(None,)]:
                raise StartError(
                    "The database has tables that are not Fernery's. Use an empty one."
                )
            try:
                _replace(folder, archive, session)
            except OSError as error:
                raise StartError(
                    f"The restore stopped: {error.strerror or error}. Run it again."
                ) from None
            upgrade(folder)
    say("Restored. Start the server.")


def _names(archive: Archive) -> set[str]:
    return {name.removeprefix(FILES) for name in archive.parts if name.startswith(FILES)}


def _others(archive: Archive) -> set[str]:
    return {*walk_folder(BLOBS), *walk_folder(FOLDER)} - _names(archive)


def _refuse_foreign_files(archive: Archive, session: psycopg.Connection) -> None:
    """Beside an empty database they may be a live installation's, and no backup would keep them."""
    if has_data(session) and session.execute("SELECT FROM memory_space LIMIT 1").rowcount:
        return
    if others := _others(archive):
        raise StartError(
            f"The database is empty, but storage holds {len(others):,} files that the backup "
            "lacks, and they would be erased. Use an empty data folder and, with a bucket, "
            "another FERNERY_S3_PREFIX. Nothing was changed."
        )


def _replace(folder: DataFolder, archive: Archive, session: psycopg.Connection) -> None:
    storage = file_storage()
    for name in sorted(_names(archive)):
        with archive.open(FILES + name) as file:
            storage.save_as_stored(name, file)
    with Lock(folder.run / "backup.lock") as turn:
        turn.acquire()
        drop_unpacked(folder)
        _load(folder, archive, session)
    if SECRET in archive.parts and not environment.text("SECRET_KEY"):
        with archive.open(SECRET) as file:
            replace_file(folder.path / "secret", file.read(), private=True)
    elif archive.about["secret_mark"] != secret_mark():
        say("It was made under another FERNERY_SECRET_KEY. Set that one, or second factors fail.")
    for name in _others(archive):
        storage.delete(name)
    cache.clear()


def _load(folder: DataFolder, archive: Archive, session: psycopg.Connection) -> None:
    [(tables,)] = session.execute(_TABLES)
    dropping = [f"--command=DROP TABLE {tables} CASCADE"] if tables else []
    with tempfile.TemporaryDirectory(prefix=UNPACKED, dir=folder.run) as scratch:
        dump, script = Path(scratch, "dump"), Path(scratch, "script")
        with archive.open(DATABASE) as source, dump.open("wb") as target:
            shutil.copyfileobj(source, target)
        # Through a file: a pipe that broke would look like the end, and be committed.
        plainly = ["--no-owner", "--no-acl", "--no-comments", f"--file={script}"]
        wholly = [
            "--no-psqlrc",
            "--single-transaction",
            "--set=ON_ERROR_STOP=1",
            "--set=VERBOSITY=terse",
        ]
        failure = run_client("pg_restore", *plainly, str(dump)) or run_client(
            "psql", *wholly, *dropping, f"--file={script}", on=folder
        )
    if failure:
        raise StartError(f"The database is as it was, because the restore failed: {failure}")
    session.execute("VACUUM (ANALYZE)")
