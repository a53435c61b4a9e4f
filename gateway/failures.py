"""Turns whatever went wrong into an error that a caller may see."""

import logging
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpResponse

from core import limits
from core.errors import (
    FerneryError,
    InvalidArgument,
    RateLimited,
    TooLarge,
    Unauthenticated,
    trace,
)
from core.handling import note_failure, request_id
from core.outages import outage
from gateway.encoding import json_response

logger = logging.getLogger(__name__)


class MethodNotAllowed(FerneryError):
    status = 405
    code = "method_not_allowed"


def body_too_large() -> TooLarge:
    return TooLarge(
        f"A request may hold at most {limits.BODY_BYTES >> 20} MB, or a file of "
        f"{limits.UPLOAD_BYTES >> 30} GB as multipart. Send it in parts."
    )


def translate(error: Exception) -> FerneryError:
    failure = _as_failure(error)
    if failure.status >= 500:
        note_failure(error)
    return failure


def message_of(failure: FerneryError) -> str:
    """The server's own fault quotes the request's id, by which its operator finds it."""
    if failure.status >= 500 and (named := request_id()):
        return f"{failure.message} Request id: {named}"
    return failure.message


def _as_failure(error: Exception) -> FerneryError:
    if isinstance(error, FerneryError):
        return error
    if failure := outage(error):
        return failure
    if isinstance(error, SuspiciousOperation):
        return InvalidArgument("The request's address or headers are malformed.")
    logger.error("A request failed unexpectedly.\n%s", trace(error))
    return FerneryError("The server failed unexpectedly. Its log says where.")


def error_response(error: Exception, **more: Any) -> HttpResponse:
    failure = translate(error)
    message = message_of(failure)
    # mem0's client, like many others, looks for `detail`.
    body = {"ok": False, "error": {"code": failure.code, "message": message}, "detail": message}
    body |= more
    response = json_response(body, failure.status)
    if isinstance(failure, RateLimited):
        response["Retry-After"] = failure.retry_after
    if isinstance(failure, Unauthenticated):
        response["WWW-Authenticate"] = 'Bearer realm="Fernery"'
    return response
