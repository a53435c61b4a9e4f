"""mem0 as a library, timed inside the process that holds it."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from benchmarks.datasets import Item
from benchmarks.errors import BenchmarkError
from benchmarks.systems.base import Added, Found, attributed
from benchmarks.systems.mem0_environment import EMBEDDER, NO_TELEMETRY, ensure_python


class Mem0:
    def __init__(self, name: str, worker: subprocess.Popen[str], log: Path) -> None:
        self.name, self._worker, self._log = name, worker, log
        self.description: str = self._call("describe")

    def new_store(self, language: str) -> None:
        self._call("new_store")

    def use_store(self, number: int) -> None:
        self._call("use_store", number)

    def load(self, items: list[Item]) -> None:
        self._call("load", [(attributed(item), item["external_id"]) for item in items])

    def settle(self) -> None:
        """mem0 does nothing in the background."""

    def search(self, query: str, k: int) -> Found:
        return Found(*self._call("search", query, k))

    def add(self, item: Item) -> Added:
        return Added(*self._call("add", attributed(item), item.get("external_id", "")))

    def delete(self, ids: list[str]) -> None:
        self._call("delete", ids)

    def resident_bytes(self) -> int:
        return psutil.Process(self._worker.pid).memory_info().rss

    def _call(self, *request: Any) -> Any:
        assert self._worker.stdin is not None
        assert self._worker.stdout is not None
        try:
            print(json.dumps(request), file=self._worker.stdin, flush=True)
            return json.loads(self._worker.stdout.readline())
        except (OSError, ValueError):
            raise BenchmarkError(f"mem0 stopped:\n{self._log.read_text()[-2000:]}") from None


@contextmanager
def running_mem0(name: str, *, hybrid: bool) -> Iterator[Mem0]:
    """`hybrid` adds mem0's optional keyword search, which finds more and takes longer."""
    python, script = ensure_python(), Path(__file__).with_name("mem0_worker.py")
    with tempfile.TemporaryDirectory(prefix="mem0-") as folder:
        log = Path(folder, "log")
        with (
            log.open("w") as errors,
            subprocess.Popen(
                # -I keeps this folder, which has a mem0.py of its own, off the import path.
                [python, "-I", script, EMBEDDER, folder, "hybrid" if hybrid else "plain"],
                env=os.environ | NO_TELEMETRY | {"MEM0_DIR": folder, "HF_HUB_OFFLINE": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            ) as worker,
        ):
            try:
                yield Mem0(name, worker, log)
            finally:
                worker.kill()
