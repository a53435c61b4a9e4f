"""Calls a server's tools over HTTP."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from secrets import token_hex
from typing import IO, Any, Self
from urllib.parse import quote

import httpx2

from fernery.connection import REPLY_SECONDS, Connection
from fernery.errors import refusal, unreachable


@dataclass(frozen=True, slots=True)
class Result:
    tool: str
    ms: float
    text: str
    """What a model reads."""
    data: dict[str, Any]


class Client:
    """Keeps its connections open, and may be shared between threads.

    `url` and `api_key` default to FERNERY_URL and FERNERY_API_KEY.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float = REPLY_SECONDS
    ) -> None:
        connection = Connection.find(url, api_key)
        self.url = connection.url
        self._http = httpx2.Client(**connection.http_options(timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def call(self, tool: str, /, **arguments: Any) -> Result:
        """Run a tool, or raise `FerneryError`. Dates and times are sent as ISO 8601."""
        return self._post(tool, content=json.dumps(arguments, default=_as_json))

    def upload(self, tool: str, file: IO[bytes], /, *, filename: str, **arguments: Any) -> Result:
        """Run a tool that takes a file. The file is streamed, from its start."""
        fields = {
            name: value if isinstance(value, str) else json.dumps(value, default=_as_json)
            for name, value in {"filename": filename, **arguments}.items()
            if value is not None
        }
        headers = {"Content-Type": f"multipart/form-data; boundary={token_hex(16)}"}
        return self._post(tool, data=fields, files={"file": (filename, file)}, headers=headers)

    def resource(self, method: str, path: str, /, **body: Any) -> Any:
        """Call a resource such as `agents` or `grants/<id>`: its JSON, or None if it has none."""
        content = None if method in ("GET", "DELETE") else json.dumps(body, default=_as_json)
        try:
            response = self._http.request(
                method,
                f"/api/v1/{quote(path.strip('/'))}/",
                content=content,
                params=None if content else body,
            )
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error
        with suppress(ValueError):
            if response.is_success:
                return response.json() if response.content else None
        raise refusal(self.url, response)

    def report(self, *events: dict[str, Any]) -> int:
        """Put calls made elsewhere on the wire, and say how many of them were new."""
        try:
            body = json.dumps({"events": events}, default=_as_json)
            response = self._http.post("/api/trace", content=body)
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error
        try:
            return int(response.json()["stored"])
        except (ValueError, LookupError, TypeError):
            raise refusal(self.url, response) from None

    def download(self, url: str, file: IO[bytes]) -> None:
        """Write out a link that a tool gave, such as an export's."""
        # The server may know itself by another name, and the key goes to no other host.
        link = httpx2.URL(url).raw_path.decode()
        path = link.removeprefix(self._http.base_url.path.rstrip("/") + "/")
        try:
            with self._http.stream("GET", path) as response:
                if not response.is_success:
                    response.read()
                    raise refusal(self.url, response)
                file.writelines(response.iter_bytes())
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error

    def _post(self, tool: str, **request: Any) -> Result:
        try:
            response = self._http.post(f"/api/v1/{quote(tool, safe='')}", **request)
        except httpx2.HTTPError as error:
            raise unreachable(self.url, error) from error
        try:
            reply = response.json()
            return Result(reply["tool"], reply["ms"], reply["text"], reply["data"])
        except (ValueError, LookupError, TypeError):
            raise refusal(self.url, response) from None


def _as_json(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
