"""A yt-dlp whose only way to the network is the guarded fetch."""

import io
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any

import httpx2
from yt_dlp import YoutubeDL
from yt_dlp.networking import Request, RequestDirector, RequestHandler, Response
from yt_dlp.networking.exceptions import HTTPError, RequestError, TransportError

from core.errors import FerneryError, Unavailable
from core.fetching import Fetcher, status_error, without_credentials


class GuardedYoutubeDL(YoutubeDL):
    def __init__(
        self, options: dict[str, Any], *, allowed: Collection[str], tick: Callable[[], None]
    ) -> None:
        super().__init__(options)
        self.fetcher = Fetcher(allowed=allowed, tick=tick, cookies=self.cookiejar)
        self.trouble: FerneryError | None = None
        """Why the last request failed, which yt-dlp would reword or swallow."""

    @cached_property
    def _request_director(self) -> RequestDirector:
        return self.build_request_director(())

    def build_request_director(self, *_: Any, **__: Any) -> RequestDirector:
        return super().build_request_director([lambda **options: GuardedRH(self, **options)])


class GuardedRH(RequestHandler):
    _SUPPORTED_URL_SCHEMES = ("http", "https")
    _SUPPORTED_PROXY_SCHEMES = ()

    def __init__(self, owner: GuardedYoutubeDL, **options: Any) -> None:
        super().__init__(**options)
        self._owner = owner

    def _check_extensions(self, extensions: dict[str, Any]) -> None:
        for harmless in ("timeout", "legacy_ssl", "keep_header_casing"):
            extensions.pop(harmless, None)

    def _send(self, request: Request) -> Response:
        headers = {name: str(value) for name, value in self._get_headers(request).items()}
        if "Referer" in headers:
            headers["Referer"] = without_credentials(headers["Referer"])
        self._owner.trouble = None
        with self._noting_trouble():
            answer = self._owner.fetcher.send(
                request.url, method=request.method, headers=headers, content=request.data
            )
        body = io.BufferedReader(_Body(self._chunks(answer)))
        response = Response(body, without_credentials(answer.url), {}, answer.status_code)
        for name, value in answer.headers.multi_items():
            response.headers.add_header(name, value)
        if not answer.is_success:
            self._owner.trouble = status_error(answer)
            raise HTTPError(response)
        return response

    def _chunks(self, answer: httpx2.Response) -> Iterator[bytes]:
        with closing(answer), self._noting_trouble():
            yield from self._owner.fetcher.chunks(answer)

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except FerneryError as error:
            self._owner.trouble = error
            kind = TransportError if isinstance(error, Unavailable) else RequestError
            raise kind(error.message) from None


class _Body(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
