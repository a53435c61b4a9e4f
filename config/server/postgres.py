"""The embedded PostgreSQL: making its cluster, and its command line."""

import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
from psycopg.conninfo import make_conninfo

from config.folder import DataFolder
from config.server import account
from config.server.binaries import POSTGRES_MAJOR, binary
from config.server.console import StartError, one_line, say
from config.server.supervisor import Program

NAME = "postgres"
STOP_SIGNAL = signal.SIGINT  # "fast" shutdown: ends the sessions, then writes a checkpoint
GRACE_SECONDS = 120

MB = 1024 * 1024
_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")
_OWN_DIRECTORY = Path("/proc/self/cwd")


def tuning(memory_bytes: int) -> dict[str, str]:
    """The web process and the worker share this machine, so PostgreSQL takes a modest part."""

    def share(divisor: int, least: int, most: int) -> str:
        return f"{min(max(memory_bytes // divisor // MB, least), most)}MB"

    return {
        "shared_buffers": share(8, 128, 2048),
        "effective_cache_size": share(2, 256, 65536),
        "maintenance_work_mem": share(16, 64, 1024),
        "work_mem": share(512, 4, 32),
        "max_connections": "200",
        "max_wal_size": "2GB",
        "random_page_cost": "1.1",
        "jit": "off",
        # An acknowledged write survives a crash.
        "fsync": "on",
        "synchronous_commit": "on",
    }


_FIXED = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "timezone": "UTC",
    "log_checkpoints": "off",
    # Statements and error details hold users' text, which must not outlive its memory in a log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


def prepare(folder: DataFolder) -> Program:
    cluster = folder.path / NAME
    if not (cluster / "PG_VERSION").exists():
        _create(cluster)
    if (found := (cluster / "PG_VERSION").read_text().strip()) != POSTGRES_MAJOR:
        raise StartError(
            f"{cluster} holds data of PostgreSQL {found}, and this release runs {POSTGRES_MAJOR}. "
            "Use the release of Fernery that made it."
        )
    account.hand_over(cluster)
    _remove_stale_locks(cluster)
    settings = _FIXED | tuning(_memory_bytes())
    return _program("postgres", cluster, *(f"--{name}={value}" for name, value in settings.items()))


def answers(folder: DataFolder) -> bool:
    try:
        psycopg.connect(make_conninfo(connect_timeout=2, **folder.database)).close()
    except psycopg.OperationalError:
        return False
    return True


def _program(name: str, cluster: Path, *arguments: str, mode: str | None = None) -> Program:
    # PostgreSQL resolves its data folder from `/` down, which root's stand-in may not do under a
    # private home. The kernel's link to the working directory leads straight there.
    by_link = account.stand_in() and _OWN_DIRECTORY.exists()
    place = ["-D", str(_OWN_DIRECTORY if by_link else cluster)]
    return account.program(
        binary(name),
        [*([mode] if mode else []), *place, *arguments],
        directory=cluster,
        stop_signal=STOP_SIGNAL,
        grace=GRACE_SECONDS,
    )


def _create(cluster: Path) -> None:
    """Build aside and move into place, so that a cluster is either whole or absent."""
    binary("initdb")
    say(f"Creating a database in {cluster.parent}.")
    for abandoned in cluster.parent.glob(f".{NAME}-draft-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    draft = Path(tempfile.mkdtemp(prefix=f".{NAME}-draft-", dir=cluster.parent))
    account.hand_over(draft)
    options = ["--username=fernery", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8"]
    locale = ["--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    _run(_program("initdb", draft, *options, *locale))
    single = _program("postgres", draft, "--exit_on_error=on", "postgres", mode="--single")
    _run(single, feed=b"CREATE DATABASE fernery\n")
    draft.rename(cluster)


def _run(program: Program, *, feed: bytes = b"") -> None:
    try:
        process = program.open(output=subprocess.PIPE)
    except PermissionError:
        raise StartError(
            f"The services' account may not run {program.command[0]}. "
            "Set FERNERY_PROGRAM_DIR to a folder that every account can enter."
        ) from None
    output, _ = process.communicate(feed)
    if process.returncode:
        reason = one_line(output.decode(errors="replace"))[-300:]
        raise StartError(f"Could not create the database: {reason}")


def _remove_stale_locks(cluster: Path) -> None:
    """PostgreSQL takes any live process with the id in its lock files for a running server."""
    with suppress(OSError, ValueError, IndexError, psutil.Error):
        holder = psutil.Process(int((cluster / "postmaster.pid").read_text().split()[0]))
        if holder.name() == NAME and Path(holder.cwd()) == cluster:
            raise StartError(f"PostgreSQL (process {holder.pid}) already runs in {cluster}.")
    for file in (cluster / "postmaster.pid", *cluster.glob(".s.PGSQL.*.lock")):
        file.unlink(missing_ok=True)


def _memory_bytes() -> int:
    total = psutil.virtual_memory().total
    try:
        return min(total, int(_CGROUP_LIMIT.read_text()))
    except (OSError, ValueError):
        return total
