"""What `fernery doctor` looks at, once the database and Redis have answered."""

import shutil
import time
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import NamedTuple

import psycopg
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.template.defaultfilters import filesizeformat
from psycopg.conninfo import make_conninfo

from config import environment
from config.backups.making import REGULAR
from config.folder import DataFolder
from config.server.clients import connect
from config.server.console import StartError, one_line
from config.server.upgrade import refuse_newer
from core import llm
from core.errors import FerneryError
from core.ids import new_id
from core.llm import transport
from memory import runtime
from memory.embedding import store
from memory.embedding.whisper import is_prepared
from memory.files.named import NAMED_FILES
from memory.files.storage import DRAFTS, file_storage
from memory.index import mending
from operations import pulse, queues
from operations.status import LATE_SECONDS, LOW_DISK_BYTES

_BACKUP_DAYS = 7


class Finding(NamedTuple):
    name: str
    state: str
    """`ok`, `note` or `failing`."""
    detail: str
    remedy: str = ""


class _Amiss(Exception):
    def __init__(self, detail: str, remedy: str, state: str = "failing") -> None:
        self.told = (state, detail, remedy)


def examine(folder: DataFolder) -> Iterator[Finding]:
    yield Finding("Services", "ok", "PostgreSQL and Redis answer")
    yield (schema := _tried("Migrations", _migrations, folder))
    checks = {"Disk": _disk, "Embedder": _embedder, "Other models": _other_models}
    checks |= {"Language model": _language_model} if llm.is_configured() else {}
    checks |= {"PgBouncer": _pgbouncer} if environment.text("PGBOUNCER_URL") else {}
    checks |= {"Processes": _processes, "Backups": _backups}
    if schema.state == "ok":
        checks |= {"Queues": _queues, "Files": _files, "Indexes": _indexes}
    yield from (_tried(name, check, folder) for name, check in checks.items())


def _tried(name: str, check: Callable[[DataFolder], str], folder: DataFolder) -> Finding:
    try:
        return Finding(name, "ok", check(folder))
    except _Amiss as amiss:
        return Finding(name, *amiss.told)
    except (StartError, FerneryError) as error:
        return Finding(name, "failing", one_line(error))  # Its message holds the remedy.
    except DatabaseError as error:
        return Finding(
            name, "failing", one_line(error), "See the database's log, or restore a backup."
        )


def _migrations(folder: DataFolder) -> str:
    executor = MigrationExecutor(connection)
    refuse_newer(executor.loader, executor.loader.applied_migrations)
    if pending := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise _Amiss(f"{len(pending)} are not applied", "Start the server, which applies them.")
    return "All are applied"


def _disk(folder: DataFolder) -> str:
    room = shutil.disk_usage(folder.path)
    detail = one_line(f"{filesizeformat(room.free)} free of {filesizeformat(room.total)}")
    if room.free < LOW_DISK_BYTES:
        raise _Amiss(detail, f"Make room on the disk of {folder.path}. Old backups can be moved.")
    return detail


def _embedder(folder: DataFolder) -> str:
    try:
        return runtime.current_label() or "None, so recall is by keyword alone"
    except FerneryError as error:
        remedy = "Mend FERNERY_EMBEDDER or its server. Until then, recall is by keyword alone."
        raise _Amiss(error.message, remedy) from None


def _other_models(folder: DataFolder) -> str:
    """One that has not been fetched is left alone."""
    reranker = runtime.reranker()
    kind, _, model = reranker.name.partition(":")
    held = {
        "reranker": kind == "server" or store.place(kind, model, settings.MODEL_DIR).exists(),
        "whisper": is_prepared(settings.WHISPER, settings.MODEL_DIR),
    }
    try:
        if held["reranker"]:
            reranker.score("Is it ready?", ["It is ready."])
    except FerneryError as error:
        raise _Amiss(error.message, "Mend FERNERY_RERANKER or its server.") from None
    if missing := [name for name, is_held in held.items() if not is_held]:
        options = " ".join(f"--{name}" for name in missing)
        remedy = f"Each is fetched on first use, or now by `fernery download {options}`."
        raise _Amiss(f"Not yet fetched: {', '.join(missing)}", remedy, "note")
    return "The reranker answers, and Whisper is on disk"


def _language_model(folder: DataFolder) -> str:
    try:
        transport.ask({"messages": [{"role": "user", "content": "Say yes."}], "max_tokens": 16})
    except FerneryError as error:
        remedy = "Mend FERNERY_LLM_URL, its model or its key. Recall does not need it."
        raise _Amiss(error.message, remedy) from None
    return f"{settings.LLM_MODEL} answers"


def _pgbouncer(folder: DataFolder) -> str:
    """Two clients take turns with one statement, which a pooler must keep apart."""
    address = make_conninfo(**{"connect_timeout": "5"} | environment.database("PGBOUNCER_URL"))
    try:
        with (
            psycopg.connect(address, autocommit=True) as one,
            psycopg.connect(address, autocommit=True) as other,
        ):
            for session in (one, other, one, other):
                session.execute("SELECT 1", prepare=True)
    except psycopg.Error as error:
        remedy = "It must run, in version 1.21 or later, with max_prepared_statements above 0."
        raise _Amiss(one_line(error), remedy) from None
    return "It answers, and keeps prepared statements"


def _processes(folder: DataFolder) -> str:
    heard = {each.role for each in pulse.living()}
    if not heard:
        raise _Amiss("The server is not running", "Start it with `fernery serve`.", "note")
    if silent := [role for role in pulse.ROLES if role not in heard]:
        raise _Amiss(
            f"Nothing heard from {' or '.join(silent)}", "Restart the server, and read its log."
        )
    return "The web process, a worker, upkeep and beat are running"


def _backups(folder: DataFolder) -> str:
    times = [each.stat().st_mtime for each in folder.backups.glob(f"{REGULAR}-*.zip")]
    if (hours := (time.time() - max(times, default=0)) / 3600) > 24 * _BACKUP_DAYS:
        detail = f"None from the last {_BACKUP_DAYS} days is in the data folder"
        raise _Amiss(detail, "Run `fernery backup` daily, unless you keep them elsewhere.", "note")
    return f"The latest is {hours:.0f} hours old"


def _queues(folder: DataFolder) -> str:
    if late := [each for each in queues.queues() if each.lag_seconds > LATE_SECONDS]:
        detail = "Late: " + ", ".join(f"{each.waiting} {each.kind} {each.name}" for each in late)
        raise _Amiss(detail, "See that a worker runs, or add one with `fernery worker`.", "note")
    return "No work is late"


def _files(folder: DataFolder) -> str:
    storage = file_storage()
    storage.delete(storage.save(f"{DRAFTS}/{new_id()}", BytesIO(b"A trial.")))
    with connect(folder) as session:
        names = [name for (name,) in session.execute(NAMED_FILES)]
        missing = {name for name in names if not _opens(name)}
        # Some may have been erased meanwhile.
        missing &= {name for (name,) in session.execute(NAMED_FILES)}
    if missing:
        detail = f"{len(missing)} of {len(names)} are missing from storage, such as {min(missing)}"
        raise _Amiss(detail, "Check the folder or the bucket, or restore a backup.")
    return f"Storage takes writes, and holds all {len(names):,}"


def _opens(name: str) -> bool:
    try:
        file_storage().open(name).close()
    except FileNotFoundError:
        return False
    return True


def _indexes(folder: DataFolder) -> str:
    if found := mending.faults():
        detail = "; ".join(f"{count:,} {fault}" for fault, count in found.items())
        raise _Amiss(detail, "Run `fernery reindex`.")
    return "They agree with the memories"
