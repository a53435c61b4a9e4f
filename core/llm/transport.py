"""Asking the endpoint: within one deadline, again after what is passing, in its own dialect."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import cache
from threading import Semaphore
from time import monotonic, sleep, time
from typing import Any

from django.conf import settings

from core.endpoint import Endpoint, Reply
from core.llm.errors import ModelDown, ModelSlow, PromptRefused
from core.llm.replies import Completion, read_completion

ATTEMPTS = 3
SEAT_SECONDS = 0.2
CONNECT_SECONDS = 5.0
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 10.0
"""A server that asks for a longer wait is left alone, and the call fails."""

_ABOUT_THE_PROMPT = re.compile(
    r"context[ _](?:length|size|window)|too long|content[ _](?:filter|policy)", re.IGNORECASE
)
_NEWER_LIMIT = "max_completion_tokens"
_DISPENSABLE = ("response_format", "stream_options")

_seats = cache(Semaphore)
_quirks: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
"""The parameters that each server and model has complained about."""


Post = Callable[[dict[str, Any], float], Reply]
"""Sends a body, and has so many seconds for it."""


def configured_endpoint() -> Endpoint:
    endpoint = Endpoint(url=settings.LLM_URL, route="/chat/completions", key=settings.LLM_KEY)
    try:
        endpoint.headers()
    except ValueError as error:
        raise ModelDown(failure(endpoint, f"cannot be called: {error}")) from None
    return endpoint


def ask(request: dict[str, Any]) -> Completion:
    endpoint = configured_endpoint()

    def post(body: dict[str, Any], seconds: float) -> Reply:
        return endpoint.post(client, body, seconds=seconds, connect=min(CONNECT_SECONDS, seconds))

    with _seat(endpoint), endpoint.connect() as client:
        reply = exchange(endpoint, request, post=post, pause=sleep)
    if not (completion := read_completion(reply.content)):
        raise ModelDown(failure(endpoint, "did not answer with a chat completion"))
    return completion


@contextmanager
def _seat(endpoint: Endpoint) -> Iterator[None]:
    """A model that hangs must leave threads for the calls that do not need it."""
    seats = _seats(max(1, settings.DATABASE_POOL * 2 // 5))
    if not seats.acquire(timeout=SEAT_SECONDS):
        raise ModelDown(failure(endpoint, "is busy with earlier calls"))
    try:
        yield
    finally:
        seats.release()


def exchange(
    endpoint: Endpoint, request: dict[str, Any], *, post: Post, pause: Callable[[float], None]
) -> Reply:
    """A reply with status 200, or `ModelDown`."""
    reply = _persist(endpoint, request, post, pause)
    if reply.status != 200:
        kind = PromptRefused if _blames_prompt(reply) else ModelDown
        raise kind(failure(endpoint, f"answered {reply.status}: {endpoint.quote(reply.complaint)}"))
    return reply


def _persist(
    endpoint: Endpoint, request: dict[str, Any], post: Post, pause: Callable[[float], None]
) -> Reply:
    deadline = monotonic() + settings.LLM_TIMEOUT
    failures = 0

    def waited(seconds: float | None) -> bool:
        if seconds is None:
            seconds = FIRST_WAIT_SECONDS * 2 ** (failures - 1) * random.uniform(1, 1.5)
        if failures == ATTEMPTS or seconds > min(LONGEST_WAIT_SECONDS, deadline - monotonic()):
            return False
        pause(seconds)
        return True

    while True:
        failures += 1
        try:
            reply = _send(post, request, deadline)
        except TimeoutError:
            cause = f"did not answer within {settings.LLM_TIMEOUT:g} s"
            raise ModelSlow(failure(endpoint, cause)) from None
        except ConnectionError as error:
            if not waited(None):
                raise ModelDown(failure(endpoint, f"could not be reached ({error})")) from None
        else:
            if not (_is_passing(reply) and waited(_retry_after(reply))):
                return reply


def _send(post: Post, request: dict[str, Any], deadline: float) -> Reply:
    # OpenAI's reasoning models refuse `max_tokens`, but Ollama silently ignores its successor.
    # So the older name is sent until a server objects. LM Studio objects to `json_object`.
    quirks = _quirks[settings.LLM_URL, settings.LLM_MODEL]
    while (seconds := deadline - monotonic()) > 0:
        body = {"model": settings.LLM_MODEL, **request}
        known = set(quirks)
        if _NEWER_LIMIT in known:
            body[_NEWER_LIMIT] = body.pop("max_tokens")
        for name in known.intersection(_DISPENSABLE):
            body.pop(name, None)
        reply = post(body, seconds)
        if reply.status not in (400, 422) or _blames_prompt(reply):
            return reply
        named = {name for name in (_NEWER_LIMIT, *_DISPENSABLE) if name in reply.complaint}
        if named <= known:
            return reply
        quirks |= named
    raise TimeoutError


def _is_passing(reply: Reply) -> bool:
    # OpenAI also answers 429 when the credit has run out.
    if reply.status == 429:
        return b"insufficient_quota" not in reply.content
    return reply.status == 408 or (reply.status >= 500 and reply.status != 501)


def _blames_prompt(reply: Reply) -> bool:
    is_invalid = reply.status in (400, 422)
    return reply.status == 413 or (is_invalid and is_about_prompt(reply.complaint))


def is_about_prompt(complaint: str) -> bool:
    return bool(_ABOUT_THE_PROMPT.search(complaint))


def _retry_after(reply: Reply) -> float | None:
    value = reply.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time(), 0)
    except (OverflowError, ValueError):
        return None


def failure(endpoint: Endpoint, cause: str) -> str:
    return f"The language model at {endpoint.address} {' '.join(cause.split())}"
