"""Fernery through its HTTP API, with default options, on one kept-alive connection."""

import json
import time
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

import psutil

from benchmarks.crowd import Throughput, measure_crowd
from benchmarks.datasets import Item
from benchmarks.errors import BenchmarkError
from benchmarks.server import Server
from benchmarks.systems.base import Added, Found

BATCH_ITEMS = 500
CALL_SECONDS = 600
IDLE_SECONDS = 120
POLL_SECONDS = 0.5
STALL_SECONDS = 1_800


class Fernery:
    name = "fernery"

    def __init__(self, server: Server) -> None:
        address = urlsplit(server.url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise BenchmarkError(f"--url must look like http://127.0.0.1:8700, not {server.url}.")
        connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
        self._server, self._prefix = server, address.path.rstrip("/")
        self._connection = connect(address.netloc, timeout=CALL_SECONDS)
        self._keys: list[str] = []
        self._last_call = time.monotonic()
        embedder = server.environment.get("FERNERY_EMBEDDER", "the default embedder")
        self.description = "over HTTP, default options; " + (
            f"a fresh server with {embedder}" if server.web_pid else f"the server at {server.url}"
        )

    def close(self) -> None:
        self._connection.close()

    def new_store(self, language: str) -> None:
        # Making a key can outlast the server's patience with an idle connection.
        self.close()
        self._key = self._server.create_key()
        self._keys.append(self._key)

    def use_store(self, number: int) -> None:
        self._key = self._keys[number]

    def load(self, items: list[Item]) -> None:
        self.load_named(items)

    def load_named(self, items: list[Item]) -> dict[str, str]:
        """Gives each memory's external id, by its own."""
        ids = []
        for start in range(0, len(items), BATCH_ITEMS):
            data, _ = self._call("memory_add_many", {"items": items[start : start + BATCH_ITEMS]})
            for result in data["results"]:
                _require_created(result)
                ids.append(result["id"])
        return {uid: item.get("external_id", "") for uid, item in zip(ids, items, strict=True)}

    def settle(self) -> None:
        last, deadline = None, 0.0
        while pending := self._call("memory_stats", {})[0]["pending_jobs"]:
            if pending != last:
                last, deadline = pending, time.monotonic() + STALL_SECONDS
            elif time.monotonic() > deadline:
                raise BenchmarkError(f"{pending} background jobs are stuck. Is a worker running?")
            time.sleep(POLL_SECONDS)

    def maintain(self) -> dict[str, Any]:
        """Consolidate, and return the run's report."""
        run = self._call("memory_maintain", {})[0]
        while run["status"] in ("queued", "running"):
            run = self._call("memory_maintain", {"id": run["job_id"]})[0]
        if run["status"] != "done":
            raise BenchmarkError(f"Consolidation {run['status']}: {run['error']}")
        return dict(run["report"])

    def search(self, query: str, k: int) -> Found:
        data, seconds = self._call("memory_recall", {"query": query, "k": k})
        return Found([hit["external_id"] for hit in data["hits"]], seconds)

    def timed_recall(self, key: str, arguments: dict[str, Any]) -> float:
        self._key = key
        return self._call("memory_recall", {"k": 10} | arguments)[1]

    def crowd(self, queries: list[str], seconds: float) -> Throughput:
        return measure_crowd(self._server.url, self._key, queries, seconds)

    def hits(self, tool: str, arguments: dict[str, Any]) -> list[dict[str, Any]]:
        return self._call(tool, arguments)[0]["hits"]

    def explained(self, query: str, k: int) -> dict[str, Any]:
        """With the floor off."""
        arguments = {"query": query, "k": k, "min_relevance": 0, "explain": True}
        return self._call("memory_recall", arguments)[0]

    def add(self, item: Item) -> Added:
        data, seconds = self._call("memory_add", item)
        # A fact may rightly repeat an earlier one.
        if item["type"] != "semantic":
            _require_created(data)
        return Added(data["id"], seconds, created=data["status"] == "created")

    def tell(self, text: str, collection: str) -> dict[str, Any]:
        """Add a fact, and return the whole reply."""
        return self._call("memory_add", {"text": text, "collection": collection})[0]

    def delete(self, ids: list[str]) -> None:
        # The count is not checked: it includes other versions, and an unknown id is an error.
        self._call("memory_delete", {"ids": ids})

    def resident_bytes(self) -> int | None:
        pid = self._server.web_pid
        return psutil.Process(pid).memory_info().rss if pid else None

    def _call(self, tool: str, arguments: dict[str, Any]) -> tuple[Any, float]:
        """The reply's data, and the seconds from encoding the request to decoding the reply."""
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        # While other systems load, the server may close an idle connection.
        if time.monotonic() - self._last_call > IDLE_SECONDS:
            self._connection.close()
        self._last_call = time.monotonic()
        started = time.perf_counter()
        try:
            body = json.dumps(arguments).encode()
            self._connection.request("POST", f"{self._prefix}/api/v1/{tool}", body, headers)
            response = self._connection.getresponse()
            reply = response.read()
        except (OSError, HTTPException) as error:
            raise BenchmarkError(f"{tool} got no answer from {self._server.url}: {error}") from None
        if response.status != 200:
            shown = reply[:500].decode(errors="replace")
            raise BenchmarkError(f"{tool} answered {response.status}: {shown}")
        return json.loads(reply)["data"], time.perf_counter() - started


def _require_created(result: dict[str, Any]) -> None:
    """A duplicate or an update would leave the space smaller than the report says."""
    if result["status"] != "created":
        raise BenchmarkError(f"A new memory came back as {result['status']}, not as created.")
