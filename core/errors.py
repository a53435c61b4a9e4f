"""The errors a caller can be given. Each door translates them once."""

import traceback

from core.causes import aside, chain


class FerneryError(Exception):
    """A failure with a stable code, and a message that says what to do."""

    status = 500
    code = "internal"

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class InvalidArgument(FerneryError):
    status = 400
    code = "invalid_argument"


class Unauthenticated(FerneryError):
    status = 401
    code = "unauthenticated"


class OverQuota(FerneryError):
    status = 402
    code = "over_quota"


class Forbidden(FerneryError):
    status = 403
    code = "forbidden"


class NotFound(FerneryError):
    """Unknown, or not the caller's to see: the two must look alike."""

    status = 404
    code = "not_found"


class Conflict(FerneryError):
    status = 409
    code = "conflict"


class TooLarge(FerneryError):
    status = 413
    code = "too_large"


class RateLimited(FerneryError):
    status = 429
    code = "rate_limited"

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(FerneryError):
    """Something the call depends on is down; the same call may work later."""

    status = 503
    code = "unavailable"


def trace(error: BaseException | None) -> str:
    """A traceback without the exceptions' messages, which can quote a memory."""
    parts: list[str] = []
    for each in chain(error):
        frames = "".join(traceback.format_tb(each.__traceback__))
        parts.append(f"{type(each).__module__}.{type(each).__qualname__}{aside(each)} at\n{frames}")
    return "after ".join(parts).rstrip()
