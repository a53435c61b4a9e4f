"""Recalls a second, from clients that each ask again as soon as they are answered."""

import asyncio
import json
import time
from dataclasses import dataclass
from itertools import cycle
from urllib.parse import urlsplit

import numpy as np
import uvloop

from benchmarks.progress import say
from benchmarks.targets import Check, at_least, at_most

CLIENTS = 16
WARM_UP_SECONDS = 2


@dataclass(frozen=True)
class Throughput:
    clients: int
    per_second: float
    median_ms: float
    p95_ms: float
    errors: int


def measure_crowd(url: str, key: str, queries: list[str], seconds: float) -> Throughput:
    """Over bare sockets, since the clients share the server's cores."""
    say(f"{CLIENTS} clients recall for {seconds:g} s")
    address, bodies = urlsplit(url), cycle(json.dumps({"query": q, "k": 10}) for q in queries)
    head = f"POST /api/v1/memory_recall HTTP/1.1\r\nHost: {address.netloc}\r\nX-API-Key: {key}\r\n"
    timed: list[float] = []
    errors, start = 0, time.perf_counter() + WARM_UP_SECONDS

    async def client() -> None:
        nonlocal errors
        is_tls = address.scheme == "https"
        port = address.port or (443 if is_tls else 80)
        reader, writer = await asyncio.open_connection(address.hostname, port, ssl=is_tls or None)
        while (began := time.perf_counter()) < start + seconds:
            body = next(bodies)
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            reply = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(reply.partition(b"content-length:")[2].split()[0]))
            if not reply.startswith(b"http/1.1 200"):
                errors += 1
            elif start <= (ended := time.perf_counter()) < start + seconds:
                timed.append(ended - began)
        writer.close()

    async def crowd() -> None:
        nonlocal errors
        ends = await asyncio.gather(*(client() for _ in range(CLIENTS)), return_exceptions=True)
        errors += sum(end is not None for end in ends)

    uvloop.run(crowd())
    median, p95 = 1000 * np.percentile(timed or [0], [50, 95])
    return Throughput(CLIENTS, len(timed) / seconds, float(median), float(p95), errors)


def check_crowd(crowd: Throughput) -> list[Check]:
    return [
        at_least(f"recalls a second, by {crowd.clients} clients", crowd.per_second, 100),
        at_most("errors among them", crowd.errors, 0),
    ]
