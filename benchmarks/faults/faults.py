"""Each fault returns once its cause is gone. What follows is the server's to do."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import NamedTuple

import psutil
import psycopg

from benchmarks import server
from benchmarks.errors import BenchmarkError
from benchmarks.faults.load import NO_CONNECTION, Load
from benchmarks.faults.stage import Stage, kill
from config.server.services import embedded_services

STALL_SECONDS = 20
_LONG_ROWS = 600
_ASKERS = 24
_FLOOD_FILES, _FLOOD_ROWS, _FLOOD_SECONDS = 4, 50_000, 60
_WAIT_SECONDS = 120
_LAST_BUT_ONE = (
    "SELECT name FROM django_migrations WHERE app = 'memory' ORDER BY name DESC OFFSET 1"
)
_USE_UP_LOG = "SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal()"
_IS_HELD_UP = "SELECT FROM pg_locks WHERE relation = 'django_migrations'::regclass AND NOT granted"


class Fault(NamedTuple):
    title: str
    strike: Callable[[Stage, Load], None]
    excuses: tuple[int, ...] = ()
    """The statuses other than 200 that a call may get."""
    call_seconds: float = 10
    """The longest that an add or a recall may take. A stall lasts longer."""
    job_seconds: float = 120


def until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise BenchmarkError(f"Waited {_WAIT_SECONDS} s in vain for {what}.")
        time.sleep(0.1)


def _in_mid_ingest(load: Load) -> None:
    upload = load.ingest(_LONG_ROWS)
    assert upload

    def has_begun() -> bool:
        stats = load.call("memory_stats", json={"source": upload.name, "diagnostics": False})
        return bool(stats and stats["memories"])

    until(has_begun, "an ingest to store its first rows")


def _killing(*names: str) -> Callable[[Stage, Load], None]:
    def strike(stage: Stage, load: Load) -> None:
        _in_mid_ingest(load)
        kill(*map(stage.process, names))

    return strike


def _fill_disk(stage: Stage, load: Load) -> None:
    """At first only writes fail. Then PostgreSQL's log is used up too, and it cannot run."""
    _in_mid_ingest(load)
    ballast = stage.disk / "ballast"

    def fill() -> None:
        with suppress(OSError), ballast.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))

    with closing(_connect(stage)) as session:
        session.autocommit = True
        fill()
        halfway = time.monotonic() + STALL_SECONDS
        while time.monotonic() < halfway + STALL_SECONDS:
            # Whatever the server frees is taken too.
            fill()
            if time.monotonic() > halfway:
                with suppress(psycopg.OperationalError):
                    session.execute(_USE_UP_LOG)
            time.sleep(0.05)
    ballast.unlink()


def _stall_embedder(stage: Stage, load: Load) -> None:
    _in_mid_ingest(load)
    embedder = psutil.Process(stage.embedder.pid)
    embedder.suspend()
    try:
        time.sleep(STALL_SECONDS)
    finally:
        embedder.resume()


def _stall_model(stage: Stage, load: Load) -> None:
    """More callers wait for it than the server has threads."""
    stage.model.answering.clear()
    with ThreadPoolExecutor(_ASKERS) as askers:
        for _ in range(_ASKERS):
            askers.submit(load.ask)
        time.sleep(STALL_SECONDS)
        stage.model.answering.set()


def _stop_in_mid_migration(stage: Stage, load: Load) -> None:
    """The last migration is undone, and then killed between its changes and its commit."""
    _in_mid_ingest(load)
    with embedded_services(stage.folder), closing(_connect(stage)) as session:
        server.stop(stage.server)
        [(earlier,), *_] = session.execute(_LAST_BUT_ONE)
        session.commit()
        if stage.start("manage", "migrate", "memory", earlier).wait():
            raise BenchmarkError(f"Could not undo a migration:\n{stage.log.read_text()[-2000:]}")
        session.execute("LOCK django_migrations IN SHARE MODE")
        stage.launch()
        until(lambda: session.execute(_IS_HELD_UP).rowcount, "the migration")
        kill(psutil.Process(stage.server.pid), stage.process("postgres"))
        stage.server.wait()
    # As systemd or Docker would.
    stage.launch()


def _flood(stage: Stage, load: Load) -> None:
    """Another account has more large files loading than there are workers."""
    with Load(stage.url, stage.create_key()) as other:
        uploads = [other.ingest(_FLOOD_ROWS) for _ in range(_FLOOD_FILES)]
        time.sleep(_FLOOD_SECONDS)
        for upload in filter(None, uploads):
            other.insist("memory_delete", json={"source": upload.name})


def _connect(stage: Stage) -> psycopg.Connection:
    return psycopg.connect(psycopg.conninfo.make_conninfo(**stage.folder.database))


FAULTS = {
    "web": Fault("Kill the web process", _killing("web"), (NO_CONNECTION,), call_seconds=30),
    "workers": Fault("Kill the workers and beat", _killing("worker", "upkeep", "beat")),
    "redis": Fault("Kill Redis", _killing("valkey")),
    "postgres": Fault("Kill PostgreSQL", _killing("postgres"), (503,)),
    "disk": Fault("Fill the disk", _fill_disk, (503,)),
    "embedder": Fault("Stall the embedder", _stall_embedder),
    "model": Fault("Stall the language model", _stall_model),
    "migration": Fault(
        "Kill all in a migration", _stop_in_mid_migration, (503, NO_CONNECTION), call_seconds=30
    ),
    "flood": Fault("Another account imports", _flood, job_seconds=_FLOOD_SECONDS / 2),
}
