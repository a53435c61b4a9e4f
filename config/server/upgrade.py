"""Brings the database to this release's schema, safely."""

import os
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from psycopg.conninfo import make_conninfo

from config import environment
from config.folder import DataFolder
from config.server import records
from config.server.binaries import binary
from config.server.console import StartError, one_line, say

MIGRATION_LOCK = int.from_bytes(b"fernery")
LOCK_POLL_SECONDS = 0.1
OLDEST_PGVECTOR = (0, 7)


def database_parameters(folder: DataFolder) -> dict[str, str]:
    return environment.database("DATABASE_URL") or folder.database


def connect(folder: DataFolder) -> psycopg.Connection:
    """A connection outside Django's pool, which would hide why it could not be made."""
    parameters = {"connect_timeout": "5"} | database_parameters(folder)
    try:
        return psycopg.connect(make_conninfo(**parameters), autocommit=True)
    except psycopg.Error as error:
        reason = one_line(str(error).partition("\n")[0])
        raise StartError(f"Cannot reach the database (FERNERY_DATABASE_URL): {reason}") from None


def upgrade(folder: DataFolder) -> None:
    with connect(folder) as session:
        # Polled: a session blocked on the lock would deadlock with CREATE INDEX CONCURRENTLY.
        while not _value(session, f"SELECT pg_try_advisory_lock({MIGRATION_LOCK})"):
            time.sleep(LOCK_POLL_SECONDS)
        _check_fit(session)
        executor = MigrationExecutor(connection)
        _refuse_newer(executor)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if records.find(folder.run / "web.pid"):
            raise StartError("An older release is serving this folder. Restart `fernery serve`.")
        if executor.loader.applied_migrations and settings.BACKUP_BEFORE_MIGRATING:
            _back_up(folder)
        say("Migrating the database.")
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _value(session: psycopg.Connection, query: str) -> str | None:
    row = session.execute(query.encode()).fetchone()
    return row[0] if row else None


def _check_fit(session: psycopg.Connection) -> None:
    if (encoding := session.info.parameter_status("server_encoding")) != "UTF8":
        raise StartError(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
    try:
        session.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.errors.InsufficientPrivilege:
        raise StartError(
            "pgvector is not enabled in the database. Have a superuser run CREATE EXTENSION vector."
        ) from None
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile):
        raise StartError("The database server lacks pgvector. Install it there.") from None
    version = _value(session, "SELECT extversion FROM pg_extension WHERE extname = 'vector'") or "0"
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST_PGVECTOR:
        oldest = ".".join(map(str, OLDEST_PGVECTOR))
        raise StartError(f"The database has pgvector {version}. Update it to {oldest} or later.")


def _refuse_newer(executor: MigrationExecutor) -> None:
    shipped = executor.loader.disk_migrations
    known = {*shipped, *(key for migration in shipped.values() for key in migration.replaces)}
    # Its tables stay when Stripe is switched off, and nothing of ours refers to them.
    dormant = {"djstripe"} - executor.loader.migrated_apps
    applied = {key for key in executor.loader.applied_migrations if key[0] not in dormant}
    if unknown := sorted(applied - known):
        raise StartError(
            f"This data was written by a newer release (it has the migration {'.'.join(unknown[0])}"
            "). Upgrade Fernery, or restore a backup."
        )


def _back_up(folder: DataFolder) -> None:
    folder.backups.mkdir(mode=0o700, exist_ok=True)
    dump = folder.backups / f"before-migrating-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.dump"
    draft = folder.backups / ".unfinished.dump"
    parameters = database_parameters(folder)
    # Out of the command line, which every account can read.
    password = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    command = [str(binary("pg_dump")), "--format=custom", "--no-password", f"--file={draft}"]
    say(f"Backing up the database to {dump}.")
    result = subprocess.run(
        [*command, f"--dbname={make_conninfo(**parameters)}"],
        env=os.environ | password,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        with suppress(OSError):
            draft.unlink()
        raise StartError(
            f"Nothing was migrated, because the backup failed: {one_line(result.stderr)}. "
            "To migrate without one, set FERNERY_BACKUP_BEFORE_MIGRATING=off."
        )
    draft.replace(dump)
    for old in sorted(folder.backups.glob("before-migrating-*.dump"))[: -settings.BACKUPS_KEPT]:
        old.unlink()
