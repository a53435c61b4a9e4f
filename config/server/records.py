"""Records of started processes, from which a later start can end what a crash left behind.

Process ids are reused, so a record also holds the boot and the moment after it at which the
process began. A process that does not match on all three is somebody else's.
"""

import json
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_POLL_SECONDS = 0.02


def _identity(process: psutil.Process) -> dict[str, object]:
    booted = psutil.boot_time()
    return {
        "pid": process.pid,
        "boot": _BOOT_ID.read_text().strip() if _BOOT_ID.exists() else round(booted),
        # Counted from the boot, so that setting the clock does not change it.
        "began": round(process.create_time() - booted, 2),
    }


def is_alive(process: psutil.Process) -> bool:
    """A zombie keeps its ports and files until its last thread has gone."""
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


def write(record: Path, pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        record.write_text(json.dumps(_identity(psutil.Process(pid))))


def find(record: Path) -> psutil.Process | None:
    """The recorded process, if it still runs."""
    try:
        recorded = json.loads(record.read_text())
        process = psutil.Process(recorded["pid"])
        if _identity(process) == recorded and is_alive(process):
            return process
    except (OSError, ValueError, LookupError, TypeError, psutil.Error):
        pass
    return None


def end(record: Path, *, stop_signal: int, grace_seconds: float) -> None:
    """Ask the recorded process to stop, and kill its group if it does not."""
    if process := find(record):
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            process.send_signal(stop_signal)
            deadline = time.monotonic() + grace_seconds
            while find(record):
                if time.monotonic() > deadline:
                    os.killpg(process.pid, signal.SIGKILL)
                time.sleep(_POLL_SECONDS)
    record.unlink(missing_ok=True)
