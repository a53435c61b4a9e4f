"""Waiting for the job that a call started, without holding a thread or a connection."""

import asyncio
import time
from functools import partial
from typing import Any

from core import registry
from gateway.callers import Admitted, key_caller
from gateway.calls import Answer
from gateway.threads import Threads

_FIRST_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE_SECONDS = 0.5


async def settle(threads: Threads, admitted: Admitted, arguments: Any, answer: Answer) -> Answer:
    """The answer when its job has ended, or when the call's `wait` has run out."""
    tool = registry.get_tool(answer["tool"])
    if not (follow := tool.follow):
        return answer
    asked = arguments.get("wait")
    seconds = float(tool.arguments.model_fields["wait"].default if asked is None else asked)
    started, pause, call_ms = time.monotonic(), _FIRST_PAUSE_SECONDS, answer["ms"]
    # The key is read again each time, so that one revoked meanwhile learns nothing more.
    caller = partial(key_caller, admitted.secret, admitted.caller.door)
    while reply := await threads.run(lambda: follow(caller(), answer["data"])):
        waited = time.monotonic() - started
        ms = round(call_ms + waited * 1000, 2)
        answer.update({"ms": ms, "text": reply.text, "data": reply.data})
        if waited >= seconds:
            break
        if reply.data.get("finished_at") is None:
            await asyncio.sleep(min(pause, seconds - waited))
        pause = min(pause * 1.3, _LONGEST_PAUSE_SECONDS)
    return answer
