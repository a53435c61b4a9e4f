"""Brings the database to this release's schema, safely."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from config.folder import DataFolder
from config.server import records
from config.server.clients import connect, run_client
from config.server.console import StartError, say

MIGRATION_LOCK = int.from_bytes(b"fernery")
LOCK_POLL_SECONDS = 0.1
OLDEST_PGVECTOR = (0, 8)


def upgrade(folder: DataFolder) -> None:
    with connect(folder) as session:
        # Polled: a session blocked on the lock would deadlock with CREATE INDEX CONCURRENTLY.
        while not _value(session, f"SELECT pg_try_advisory_lock({MIGRATION_LOCK})"):
            time.sleep(LOCK_POLL_SECONDS)
        check_fit(session)
        executor = MigrationExecutor(connection)
        refuse_newer(executor.loader, executor.loader.applied_migrations)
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


def check_fit(session: psycopg.Connection) -> None:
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


def refuse_newer(loader: MigrationLoader, applied: Iterable[tuple[str, str]]) -> None:
    shipped = loader.disk_migrations
    known = {*shipped, *(key for migration in shipped.values() for key in migration.replaces)}
    # Its tables stay when Stripe is switched off, and nothing of ours refers to them.
    dormant = {"djstripe"} - loader.migrated_apps
    if unknown := sorted({key for key in applied if key[0] not in dormant} - known):
        raise StartError(
            f"This data was written by a newer release (it has the migration {'.'.join(unknown[0])}"
            "). Upgrade Fernery, or restore a backup."
        )


def _back_up(folder: DataFolder) -> None:
    folder.backups.mkdir(mode=0o700, exist_ok=True)
    dump = folder.backups / f"before-migrating-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.dump"
    draft = folder.backups / ".unfinished.dump"
    say(f"Backing up the database to {dump}.")
    if failure := run_client("pg_dump", "--format=custom", f"--file={draft}", on=folder):
        with suppress(OSError):
            draft.unlink()
        raise StartError(
            f"Nothing was migrated, because the backup failed: {failure}. "
            "To migrate without one, set FERNERY_BACKUP_BEFORE_MIGRATING=off."
        )
    draft.replace(dump)
    for old in sorted(folder.backups.glob("before-migrating-*.dump"))[: -settings.BACKUPS_KEPT]:
        old.unlink()
