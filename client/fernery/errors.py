"""What goes wrong between a program and its server. Hooks load this, so httpx2 comes late."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import httpx2


class FerneryError(Exception):
    """A failed call.

    `code` is the server's stable code, such as `not_found`; or `not_configured`, `unreachable` or
    `bad_reply` when the server gave none. `status` is the HTTP status, if there was a reply.
    """

    code = "internal"
    exit_status = 1
    """What the `fernery` command ends with."""

    def __init__(
        self,
        message: str,
        code: str | None = None,
        *,
        status: int | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.status = status
        self.retry_after = retry_after


class NotConfigured(FerneryError):
    code, exit_status = "not_configured", 3


class Unauthenticated(FerneryError):
    code, exit_status = "unauthenticated", 3


class Forbidden(FerneryError):
    code, exit_status = "forbidden", 4


class OverQuota(FerneryError):
    code, exit_status = "over_quota", 4


class NotFound(FerneryError):
    code, exit_status = "not_found", 5


class InvalidArgument(FerneryError):
    code, exit_status = "invalid_argument", 6


class TooLarge(FerneryError):
    code, exit_status = "too_large", 6


class Conflict(FerneryError):
    code, exit_status = "conflict", 6


class RateLimited(FerneryError):
    code, exit_status = "rate_limited", 7


class Unavailable(FerneryError):
    code, exit_status = "unavailable", 7


class Unreachable(FerneryError):
    code, exit_status = "unreachable", 7


class TimedOut(Unreachable):
    """The server took the call, which may still take effect."""


_BY_STATUS = {
    400: InvalidArgument,
    401: Unauthenticated,
    402: OverQuota,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    413: TooLarge,
    429: RateLimited,
    503: Unavailable,
}


def error_for(code: str) -> type[FerneryError]:
    return next((kind for kind in _BY_STATUS.values() if kind.code == code), FerneryError)


def never_arrived(error: "httpx2.HTTPError") -> bool:
    import httpx2

    return isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)


def unreachable(url: str, error: "httpx2.HTTPError") -> FerneryError:
    import httpx2

    cause = str(error) or type(error).__name__
    if never_arrived(error):
        advice = "Is `fernery serve` running, and is FERNERY_URL right?"
        return Unreachable(f"Cannot reach Fernery at {url} ({cause}). {advice}")
    kind = TimedOut if isinstance(error, httpx2.TimeoutException) else Unreachable
    return kind(f"Fernery at {url} did not answer ({cause}). The call may still have taken effect.")


def refusal(url: str, response: "httpx2.Response") -> FerneryError:
    """The error in a reply that is not a result."""
    status, wait = response.status_code, response.headers.get("Retry-After", "")
    try:
        error = response.json()["error"]
        message, code = str(error["message"]), str(error["code"])
        kind = _BY_STATUS.get(status, FerneryError)
    except (ValueError, LookupError, TypeError):
        message = (
            f"{url} answered HTTP {status}, and not as Fernery does. "
            "Check FERNERY_URL, and that the server allows this host name."
        )
        code, kind = "bad_reply", Unavailable if status in (502, 503, 504) else FerneryError
    return kind(message, code, status=status, retry_after=int(wait) if wait.isdecimal() else None)
