"""Reading a stream on the caller's thread, which gets its turn back even while nothing comes.

A blocking read cannot be interrupted before the headers arrive, so the request runs on a private
event loop, a tick at a time.
"""

import asyncio
from collections.abc import Callable
from contextlib import closing
from time import monotonic, sleep
from typing import Any

from django.conf import settings

from core.endpoint import Endpoint, Reply
from core.llm.chunks import Assembly, Malformed, Reported
from core.llm.errors import ModelDown, ModelSlow, PromptRefused
from core.llm.transport import CONNECT_SECONDS, failure, is_about_prompt

TICK_SECONDS = 0.1
_RESTING = 0.9
_UNHURRIED_STREAMS = 2
_LONGEST_TICKS = 3
_MOST_BYTES = 16 * 1024**2

_under_way: set["Receiver"] = set()


def flowing_tick() -> float:
    """A piece costs the same whatever its length, so a busy process passes on longer ones."""
    return TICK_SECONDS * min(1 + max(len(_under_way) - _UNHURRIED_STREAMS, 0), _LONGEST_TICKS)


class Receiver:
    """`tick` is called between ticks, and hangs up by raising."""

    def __init__(
        self, endpoint: Endpoint, *, seconds: float, most_chars: int, tick: Callable[[], None]
    ) -> None:
        self.assembly = Assembly()
        self._endpoint, self._most_chars, self._tick = endpoint, most_chars, tick
        self._deadline = monotonic() + seconds
        self._silent_by = 0.0
        self._bytes = 0

    def pause(self, seconds: float) -> None:
        until = monotonic() + seconds
        while (left := until - monotonic()) > 0:
            sleep(min(left, TICK_SECONDS))
            self._tick()

    def post(self, body: Any, seconds: float) -> Reply:
        """As `Endpoint.post`, but a 200's body goes to `assembly`."""
        self.assembly, self._bytes, self._silent_by = Assembly(), 0, monotonic() + seconds
        try:
            reply = self._run(body, min(CONNECT_SECONDS, seconds))
            if reply.status == 200:
                self.assembly.close()
                if not (self.assembly.is_done or self.assembly.finish):
                    raise ConnectionError("the stream ended early")
        except Malformed:
            raise ModelDown(self._failure("did not answer with a chat completion")) from None
        except Reported as error:
            is_prompt = is_about_prompt(str(error)) and not self.assembly.chars
            cause = self._failure(f"failed: {self._endpoint.quote(str(error))}")
            raise (PromptRefused if is_prompt else ModelDown)(cause) from None
        except ConnectionError:
            # Asking again would repeat what has been shown.
            if self.assembly.chars:
                raise ModelDown(self._failure("hung up in the middle of its answer")) from None
            raise
        return reply

    def _run(self, body: Any, connect: float) -> Reply:
        with closing(asyncio.new_event_loop()) as loop:
            task = loop.create_task(self._endpoint.stream(body, self._take, connect=connect))
            had = 0
            _under_way.add(self)
            try:
                while True:
                    # While words flow, reading a tick's worth at once spares a wake-up for each.
                    is_flowing = self._bytes > had
                    tick = flowing_tick() if is_flowing and self.assembly.text else TICK_SECONDS
                    rest = tick * _RESTING if is_flowing else 0
                    sleep(rest)
                    had = self._bytes
                    loop.run_until_complete(asyncio.wait([task], timeout=tick - rest))
                    if task.done():
                        return task.result()
                    self._tick()
                    self._check_time()
            finally:
                _under_way.discard(self)
                task.cancel()
                loop.run_until_complete(asyncio.gather(task, return_exceptions=True))
                loop.run_until_complete(loop.shutdown_asyncgens())

    def _take(self, content: bytes) -> bool:
        self._silent_by = monotonic() + settings.LLM_TIMEOUT
        self._bytes += len(content)
        if self._bytes > _MOST_BYTES:
            raise Malformed
        self.assembly.feed(content)
        if self.assembly.chars > self._most_chars:
            self.assembly.finish, self.assembly.is_done = "length", True
        return not self.assembly.is_done

    def _check_time(self) -> None:
        if monotonic() > self._deadline:
            raise ModelSlow(self._failure("did not finish in time"))
        if monotonic() > self._silent_by:
            raise ModelSlow(self._failure(f"sent nothing for {settings.LLM_TIMEOUT:g} s"))

    def _failure(self, cause: str) -> str:
        return failure(self._endpoint, cause)
