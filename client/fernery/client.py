"""Calls a server's tools over HTTP."""

import time
from collections.abc import Iterator, Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import IO, Any, Self, TypeVar, Unpack

import httpx2

from fernery import exchanges
from fernery.connection import REPLY_SECONDS, RETRIES, Connection
from fernery.errors import FerneryError, refusal, unreachable
from fernery.results import Result, Tool
from fernery.tools import options, replies
from fernery.tools.blocking import Tools
from fernery.uploads import Progress, named_for, watched

T = TypeVar("T")


class Client(Tools):
    """Keeps its connections open, and may be shared between threads.

    `url` and `api_key` default to FERNERY_URL and FERNERY_API_KEY, or to a saved profile.
    A failure that may pass is retried `retries` times, and a write is never done twice.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        profile: str | None = None,
        timeout: float = REPLY_SECONDS,
        retries: int = RETRIES,
    ) -> None:
        self.connection = Connection.find(url, api_key, profile)
        self.url, self.timeout, self.retries = self.connection.url, timeout, retries
        self._http = httpx2.Client(**self.connection.http_options(timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def call(self, tool: str, /, **arguments: Any) -> Result[Any]:
        """Run a tool, or raise `FerneryError`. Dates and times are sent as ISO 8601."""
        return self._send(exchanges.call(tool, arguments))

    def tools(self) -> Sequence[Tool]:
        """Those that this key may call."""
        return self._send(exchanges.tools())

    def memories(self, **filters: Unpack[options.ListOptions]) -> Iterator[replies.MemoryData]:
        """Every memory that `list` would give, fetched a page at a time."""
        while True:
            page = self.list(**filters).data
            yield from page["items"]
            if not page["next_cursor"]:
                return
            filters["cursor"] = page["next_cursor"]

    def upload(
        self,
        tool: str,
        file: IO[bytes],
        /,
        *,
        filename: str,
        progress: Progress | None = None,
        **arguments: Any,
    ) -> Result[Any]:
        """Run a tool that takes a file. The file is streamed, from its start."""
        arguments["filename"] = filename
        return self._send(exchanges.upload(tool, watched(file, progress), arguments))

    def ingest_file(
        self,
        path: str | PathLike[str],
        /,
        *,
        progress: Progress | None = None,
        **more: Unpack[options.IngestOptions],
    ) -> Result[replies.JobData]:
        """Upload a file, whose path is its source, and wait for its job as `ingest` does."""
        arguments = named_for(Path(path), dict(more))
        with Path(path).open("rb") as file:
            return self.upload("memory_ingest", file, progress=progress, **arguments)

    def resource(self, method: str, path: str, /, **body: Any) -> Any:
        """Call a resource such as `agents` or `grants/<id>`: its JSON, or None if it has none."""
        return self._send(exchanges.resource(method, path, body))

    def resources(self, path: str, /, **query: Any) -> Iterator[dict[str, Any]]:
        """Every item of a listed resource, fetched a page at a time."""
        for number in count(1):
            page = self.resource("GET", path, **query, page=number)
            yield from page["results"]
            if not page["next"]:
                return

    def report(self, *events: dict[str, Any]) -> int:
        """Put calls made elsewhere on the wire, and say how many of them were new."""
        return self._send(exchanges.report(events))

    def download(self, url: str, file: IO[bytes]) -> None:
        """Write out a link that a tool gave, such as an export's."""
        path = exchanges.download_path(self._http.base_url, url)
        try:
            with self._http.stream("GET", path) as response:
                if not response.is_success:
                    response.read()
                    raise refusal(self.url, response)
                file.writelines(response.iter_bytes())
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error

    def _send(self, exchange: exchanges.Exchange[T]) -> T:
        request = exchange.request(will_retry=self.retries > 0)
        for retried in range(self.retries):
            try:
                return self._try(exchange, request)
            except FerneryError as error:
                if (pause := exchange.pause_after(error, retried)) is None:
                    raise
            time.sleep(pause)
        return self._try(exchange, request)

    def _try(self, exchange: exchanges.Exchange[T], request: dict[str, Any]) -> T:
        try:
            return exchange.read(self.url, self._http.request(**request))
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error
