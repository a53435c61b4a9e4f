"""A steady load on a default server for a long time, and what its processes hold meanwhile.

Old memories and files are deleted as new ones come, so that growth cannot be put down to data.
"""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from benchmarks import report
from benchmarks.faults.load import Load, new_code
from benchmarks.progress import say
from benchmarks.server import temporary_server
from benchmarks.targets import Check, at_most
from config.server import records

PARTS = ("web", "worker", "upkeep", "beat", "postgres", "valkey")
SAMPLES = 120
_KEPT_WRITES, _KEPT_FILES = 500, 20
_MCP = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-06-18"}


@dataclass(frozen=True)
class Soak:
    minutes: float
    calls: int
    errors: int
    restarts: int
    megabytes: dict[str, list[float]]
    """Evenly spaced samples for each part, with its children. Shared pages are divided up."""

    def held(self, part: str, start: float, stop: float) -> float:
        """The median between two shares of the run."""
        samples = self.megabytes[part]
        return median(samples[round(start * len(samples)) : round(stop * len(samples))])


def measure_soak(minutes: float) -> Soak:
    with temporary_server() as server, Load(server.url, server.create_key()) as load:
        load.repeat(load.write, every=0.5)
        load.repeat(load.read, every=0.4, callers=2)
        load.repeat(load.ingest, every=15)
        load.repeat(load.ask, every=5)
        load.repeat(lambda: _browse(load), every=1)
        load.repeat(lambda: _forget(load), every=20)
        run, began = Path(server.environment["FERNERY_DATA_DIR"], "run"), time.monotonic()
        megabytes, seen = defaultdict(list), set()
        for number in range(1, SAMPLES + 1):
            time.sleep(max(began + 60 * minutes * number / SAMPLES - time.monotonic(), 0))
            for part in PARTS:
                process = records.find(run / f"{part}.pid")
                seen |= {process} - {None}
                megabytes[part].append(_megabytes(process) if process else 0)
            if not number % 10:
                say(", ".join(f"{part} {each[-1]:.0f} MB" for part, each in megabytes.items()))
        load.stop()
    errors = sum(call.status != 200 for call in load.calls) + len(load.unfound)
    return Soak(minutes, len(load.calls), errors, len(seen) - len(PARTS), dict(megabytes))


def _browse(load: Load) -> None:
    """A call through MCP, with words that the server has never seen, and a page."""
    asked = {"name": "memory_context", "arguments": {"query": f"Who moved the {new_code()} kiln?"}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
    load.send("mcp", "POST", "/mcp", json=body, headers=_MCP)
    load.send("page", "GET", "/accounts/login/")


def _forget(load: Load) -> None:
    if old := [load.written.pop(code) for code in list(load.written)[:-_KEPT_WRITES]]:
        load.call("memory_delete", json={"ids": old})
    while len(load.uploads) > _KEPT_FILES:
        load.call("memory_delete", json={"source": load.uploads.pop(0).name})


def _megabytes(root: psutil.Process) -> float:
    held = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            held += process.memory_full_info().pss
    return held / 1e6


def check_soak(soak: Soak) -> list[Check]:
    """PostgreSQL is left out: it fills its buffers, up to a fixed size."""
    growth = [
        at_most(f"{part}: last quarter over second", soak.held(part, 0.75, 1) / before, 1.05)
        for part in PARTS
        if part != "postgres" and (before := soak.held(part, 0.25, 0.5))
    ]
    errors = at_most(f"Errors in {soak.calls:,} calls", soak.errors, 0)
    return [*growth, errors, at_most("Restarts", soak.restarts, 0)]


def soak_tables(soak: Soak) -> str:
    rows: list[list[report.Cell]] = [
        [part, *(soak.held(part, quarter / 4, (quarter + 1) / 4) for quarter in range(4))]
        for part in PARTS
    ]
    heads = ["Median, MB", "first quarter", "second", "third", "last"]
    return report.tables((heads, rows), report.verdicts(check_soak(soak)))
