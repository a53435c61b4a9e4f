"""A route of a model server that the operator named: its address, its key, a timed request."""

import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import ssl

    import httpx2

_QUOTED_CHARACTERS = 200
_COMPLAINT_BYTES = 64 * 1024


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes

    @property
    def complaint(self) -> str:
        # A server may repeat part of the key that it refuses.
        if self.status in (401, 403):
            return "check the key"
        return self.content.decode(errors="replace")


class Endpoint:
    """`url` may be a bare host, a base such as `/v1`, or the whole route."""

    def __init__(self, *, url: str, route: str, key: str) -> None:
        parts = urlsplit(url.strip())
        path = parts.path.rstrip("/")
        if not path.endswith(route):
            path = (path or "/v1") + route
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
        """Safe to show."""
        self._url = parts._replace(path=path).geturl()
        self._key = key.strip()
        self._secrets = [secret for secret in (self._key, parts.password, parts.query) if secret]

    def connect(self) -> "httpx2.Client":
        import httpx2

        return httpx2.Client(headers=self.headers())

    def headers(self) -> dict[str, str]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise ValueError("its key has characters that a header cannot hold")
        return {"Authorization": f"Bearer {self._key}"} if self._key else {}

    def post(self, client: "httpx2.Client", body: Any, *, seconds: float, connect: float) -> Reply:
        """Raises `TimeoutError` for a late answer, and `ConnectionError` for none."""
        import httpx2

        # httpx2 times each read, so a reply that trickles needs a deadline of its own.
        deadline = time.monotonic() + seconds
        timeout = httpx2.Timeout(seconds, connect=connect)
        chunks = []
        try:
            with client.stream("POST", self._url, json=body, timeout=timeout) as response:
                for chunk in response.iter_bytes():
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    chunks.append(chunk)
        except httpx2.ReadTimeout:
            raise TimeoutError from None
        except httpx2.HTTPError as error:
            raise ConnectionError(self.quote(str(error))) from None
        return Reply(response.status_code, response.headers, b"".join(chunks))

    async def stream(self, body: Any, take: Callable[[bytes], bool], *, connect: float) -> Reply:
        """Give a 200's body to `take`, piece by piece, while that asks for more. No deadline."""
        import httpx2

        timeout = httpx2.Timeout(None, connect=connect)
        complaint = b""
        try:
            async with (
                httpx2.AsyncClient(headers=self.headers(), verify=_trust()) as client,
                client.stream("POST", self._url, json=body, timeout=timeout) as response,
            ):
                async for chunk in response.aiter_bytes():
                    if response.status_code != 200:
                        complaint += chunk
                        if len(complaint) > _COMPLAINT_BYTES:
                            break
                    elif not take(chunk):
                        break
        except httpx2.HTTPError as error:
            raise ConnectionError(self.quote(str(error))) from None
        return Reply(response.status_code, response.headers, complaint)

    def quote(self, text: str) -> str:
        """The start of what a server said, without the key or the URL's secrets."""
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text[:_QUOTED_CHARACTERS]


@cache
def _trust() -> "ssl.SSLContext":
    """Loading the certificates would cost each step of a chat more than the rest of it."""
    import httpx2

    return httpx2.create_ssl_context()
