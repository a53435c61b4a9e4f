"""`Client`, for asyncio."""

import asyncio
from collections.abc import AsyncIterator, Sequence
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
from fernery.tools.awaiting import AsyncTools
from fernery.uploads import Progress, named_for, watched

T = TypeVar("T")


class AsyncClient(AsyncTools):
    """Has the methods of `Client`, to be awaited. Use it within one event loop."""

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
        self._http = httpx2.AsyncClient(**self.connection.http_options(timeout))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def call(self, tool: str, /, **arguments: Any) -> Result[Any]:
        return await self._send(exchanges.call(tool, arguments))

    async def tools(self) -> Sequence[Tool]:
        return await self._send(exchanges.tools())

    async def memories(
        self, **filters: Unpack[options.ListOptions]
    ) -> AsyncIterator[replies.MemoryData]:
        while True:
            page = (await self.list(**filters)).data
            for memory in page["items"]:
                yield memory
            if not page["next_cursor"]:
                return
            filters["cursor"] = page["next_cursor"]

    async def upload(
        self,
        tool: str,
        file: IO[bytes],
        /,
        *,
        filename: str,
        progress: Progress | None = None,
        **arguments: Any,
    ) -> Result[Any]:
        arguments["filename"] = filename
        return await self._send(exchanges.upload(tool, watched(file, progress), arguments))

    async def ingest_file(
        self,
        path: str | PathLike[str],
        /,
        *,
        progress: Progress | None = None,
        **more: Unpack[options.IngestOptions],
    ) -> Result[replies.JobData]:
        arguments = named_for(Path(path), dict(more))
        with Path(path).open("rb") as file:
            return await self.upload("memory_ingest", file, progress=progress, **arguments)

    async def resource(self, method: str, path: str, /, **body: Any) -> Any:
        return await self._send(exchanges.resource(method, path, body))

    async def resources(self, path: str, /, **query: Any) -> AsyncIterator[dict[str, Any]]:
        for number in count(1):
            page = await self.resource("GET", path, **query, page=number)
            for item in page["results"]:
                yield item
            if not page["next"]:
                return

    async def report(self, *events: dict[str, Any]) -> int:
        return await self._send(exchanges.report(events))

    async def download(self, url: str, file: IO[bytes]) -> None:
        path = exchanges.download_path(self._http.base_url, url)
        try:
            async with self._http.stream("GET", path) as response:
                if not response.is_success:
                    await response.aread()
                    raise refusal(self.url, response)
                async for block in response.aiter_bytes():
                    file.write(block)
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error

    async def _send(self, exchange: exchanges.Exchange[T]) -> T:
        request = exchange.request(will_retry=self.retries > 0)
        for retried in range(self.retries):
            try:
                return await self._try(exchange, request)
            except FerneryError as error:
                if (pause := exchange.pause_after(error, retried)) is None:
                    raise
            await asyncio.sleep(pause)
        return await self._try(exchange, request)

    async def _try(self, exchange: exchanges.Exchange[T], request: dict[str, Any]) -> T:
        try:
            return exchange.read(self.url, await self._http.request(**request))
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error
