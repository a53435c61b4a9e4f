"""Guarded requests. An error names only the host: any other part of a URL may be a secret."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from http.cookiejar import CookieJar
from typing import Self

import httpx2
from django.conf import settings

from core import limits
from core.errors import FerneryError, InvalidArgument, TooLarge, Unavailable
from core.fetching.addresses import checked_addresses, resolve
from core.fetching.connections import Clock, Transport

_PORTS = {"http": 80, "https": 443}
_PASSING = (408, 425, 429)
_AGENT = "Mozilla/5.0 (compatible; Fernery)"


class Fetcher:
    """The requests of one piece of work. They share its limits on bytes and time.

    `tick` is called several times a second while it waits, and may raise to stop it.
    `guarded=False` is for an address that the operator configured.
    """

    def __init__(
        self,
        *,
        tick: Callable[[], None] = lambda: None,
        max_bytes: int | None = None,
        seconds: float | None = None,
        allowed: Collection[str] | None = None,
        guarded: bool = True,
        cookies: CookieJar | None = None,
    ) -> None:
        hosts = settings.FETCH_ALLOWED_HOSTS if allowed is None else allowed
        resolver = partial(checked_addresses, allowed=hosts) if guarded else resolve
        self._max_bytes = max_bytes or limits.UPLOAD_BYTES
        self._received = 0
        self._clock = Clock(seconds=seconds or limits.FETCH_SECONDS, tick=tick)
        self._client = httpx2.Client(
            transport=Transport(resolver=resolver, clock=self._clock),
            trust_env=False,
            cookies=cookies,
            headers={"User-Agent": _AGENT},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def send(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        follow: bool = True,
    ) -> httpx2.Response:
        """The answer at the end of the redirects, whatever its status. Read it with `chunks`."""
        first = _parse(url)
        request = self._client.build_request(method, first, headers=headers, content=content)
        # Followed here because httpx2 would read each redirect's body, however large.
        for _ in range(limits.FETCH_REDIRECTS + 1):
            self._clock.wind()
            with _translating(_parse(request.url)):
                response = self._client.send(request, stream=True)
            if response.next_request is None or not follow:
                return response
            response.close()
            request = response.next_request
        raise InvalidArgument(
            f"{first.host} redirects more than {limits.FETCH_REDIRECTS} times. "
            "Give the address where the redirects end."
        )

    def chunks(self, response: httpx2.Response) -> Iterator[bytes]:
        """The body, decompressed a little at a time."""
        declared = response.headers.get("Content-Length", "")
        if declared.isdecimal() and response.request.method != "HEAD":
            self._check_size(int(declared), response.url)
        with _translating(response.url):
            for chunk in response.iter_bytes():
                self._received += len(chunk)
                self._check_size(self._received, response.url)
                yield chunk

    def _check_size(self, size: int, url: httpx2.URL) -> None:
        if size > self._max_bytes:
            raise TooLarge(
                f"The download from {url.host} is larger than {self._max_bytes // 1024**2:,} MB. "
                "Download it yourself and send it in parts."
            )


def check_url(url: str) -> None:
    """Refuses at once what a fetch would refuse first. It makes no connection."""
    parsed = _parse(url)
    with suppress(Unavailable):
        port = parsed.port or _PORTS[parsed.scheme]
        checked_addresses(parsed.raw_host.decode(), port, settings.FETCH_ALLOWED_HOSTS)


def status_error(response: httpx2.Response) -> FerneryError:
    """What to raise for an answer that is no success."""
    status = response.status_code
    said = f"{response.url.host} answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()
    if status >= 500 or status in _PASSING:
        return Unavailable(f"{said}. Try again later.")
    if status in (401, 403):
        return InvalidArgument(f"{said}. If it needs a sign-in, save it and send the file.")
    return InvalidArgument(f"{said}. Check the address.")


def without_credentials(url: str | httpx2.URL) -> str:
    return str(httpx2.URL(url).copy_with(userinfo=b""))


def _parse(url: str | httpx2.URL) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL(url.strip() if isinstance(url, str) else url)
        has_host = parsed.host and "%" not in parsed.host
        if parsed.scheme in _PORTS and has_host and 0 <= (parsed.port or 0) < 2**16:
            return parsed
    raise InvalidArgument("Only a well-formed http:// or https:// address can be fetched.")


@contextmanager
def _translating(url: httpx2.URL) -> Iterator[None]:
    try:
        yield
    except httpx2.TimeoutException:
        raise Unavailable(f"{url.host} took too long to answer. Try again later.") from None
    except httpx2.DecodingError:
        raise InvalidArgument(f"{url.host} sent data that cannot be decompressed.") from None
    except httpx2.ConnectError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise InvalidArgument(
                f"The certificate of {url.host} is not trusted. "
                "The operator can name a private authority in SSL_CERT_FILE."
            ) from None
        raise Unavailable(f"{url.host} cannot be reached ({error}). Try again later.") from None
    except httpx2.HTTPError:
        raise Unavailable(f"The answer from {url.host} broke off. Try again later.") from None
