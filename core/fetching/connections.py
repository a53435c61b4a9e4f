"""The sockets under a fetch: opened only to checked addresses, and read against a clock."""

import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import httpcore2
import httpx2

from core import limits

_CONNECT_SECONDS = 10
_TICK_SECONDS = 0.25

Resolver = Callable[[str, int], list[str]]


class Clock:
    """Gives a request a little time, and more for each byte, so that a drip runs out of it."""

    def __init__(self, *, seconds: float, tick: Callable[[], None]) -> None:
        self._end = time.monotonic() + seconds
        self._tick = tick
        self.wind()

    def wind(self) -> None:
        self._due = time.monotonic() + limits.FETCH_SILENT_SECONDS

    def credit(self, size: int) -> None:
        earned = self._due + size / limits.FETCH_BYTES_PER_SECOND
        self._due = min(earned, time.monotonic() + limits.FETCH_SILENT_SECONDS)

    def check(self) -> None:
        self._tick()
        if time.monotonic() > min(self._due, self._end):
            raise httpcore2.ReadTimeout


class Transport(httpx2.HTTPTransport):
    def __init__(self, *, resolver: Resolver, clock: Clock) -> None:
        # httpx2 takes no backend. Its own pool is never built, so none can be used by mistake.
        backend = _Backend(resolver, clock)
        self._pool = httpcore2.ConnectionPool(ssl_context=_tls(), network_backend=backend)


class _Backend(httpcore2.NetworkBackend):
    def __init__(self, resolver: Resolver, clock: Clock) -> None:
        self._resolver = resolver
        self._clock = clock

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        # Connecting by number leaves no second look-up that could answer differently.
        *first, last = self._resolver(host, port)
        for address in first:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return self._connect(address, port)
        return self._connect(last, port)

    def _connect(self, address: str, port: int) -> httpcore2.NetworkStream:
        self._clock.check()
        stream = httpcore2.SyncBackend().connect_tcp(address, port, _CONNECT_SECONDS)
        return _Stream(stream, self._clock)


class _Stream(httpcore2.NetworkStream):
    def __init__(self, inner: httpcore2.NetworkStream, clock: Clock) -> None:
        self._inner = inner
        self._clock = clock

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while True:
            self._clock.check()
            with suppress(httpcore2.ReadTimeout):
                data = self._inner.read(max_bytes, _TICK_SECONDS)
                self._clock.credit(len(data))
                return data

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._inner.write(buffer, limits.FETCH_SILENT_SECONDS)

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore2.NetworkStream:
        secured = self._inner.start_tls(ssl_context, server_hostname, _CONNECT_SECONDS)
        return _Stream(secured, self._clock)

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)

    def close(self) -> None:
        self._inner.close()


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
