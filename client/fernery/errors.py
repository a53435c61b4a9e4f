"""What goes wrong between a program and its server."""

import httpx2


class FerneryError(Exception):
    """A failed call.

    `code` is the server's stable code, such as `not_found`; or `not_configured`, `unreachable` or
    `bad_reply` when the server gave none. `status` is the HTTP status, if there was a reply.
    """

    def __init__(
        self,
        message: str,
        code: str = "internal",
        *,
        status: int | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.status = status
        self.retry_after = retry_after


def unreachable(url: str, error: httpx2.HTTPError) -> FerneryError:
    cause = str(error) or type(error).__name__
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
        advice = "Is `fernery serve` running, and is FERNERY_URL right?"
        return FerneryError(f"Cannot reach Fernery at {url} ({cause}). {advice}", "unreachable")
    return FerneryError(
        f"Fernery at {url} did not answer ({cause}). The call may still have taken effect.",
        "unreachable",
    )


def refusal(url: str, response: httpx2.Response) -> FerneryError:
    """The error in a reply that is not a result."""
    try:
        error = response.json()["error"]
        message, code = str(error["message"]), str(error["code"])
    except (ValueError, LookupError, TypeError):
        message = (
            f"{url} answered HTTP {response.status_code}, and not as Fernery does. "
            "Check FERNERY_URL, and that the server allows this host name."
        )
        code = "bad_reply"
    wait = response.headers.get("Retry-After", "")
    return FerneryError(
        message,
        code,
        status=response.status_code,
        retry_after=int(wait) if wait.isdecimal() else None,
    )
