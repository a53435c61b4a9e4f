"""The base of every consumer. It trusts nothing from one message to the next.

A subclass narrows the caller in `admit`, joins groups in `opened`, answers frames in `received`,
and has a method for each event of its groups: `{"type": "a.b"}` calls `a_b(event)`. Redis may
drop events, so `catch_up` must be able to find in Postgres whatever they would have told.
Pub/sub spans a Redis's databases, so a group's name should hold a random id, not a primary key.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from channels.consumer import AsyncConsumer, get_handler_name
from channels.exceptions import StopConsumer
from starlette.types import Message, Receive, Scope, Send
from uvicorn.protocols.utils import ClientDisconnected

from core.caller import Caller
from core.errors import FerneryError
from gateway import pool, rate_limit
from gateway.failures import translate
from gateway.sockets import allowance, frames
from gateway.sockets.credentials import read_credentials
from gateway.sockets.frames import Frame
from gateway.threads import Threads

T = TypeVar("T")

CHECK_SECONDS = 30.0
"""How often a quiet socket's caller is built again, and it catches up."""
DEAF_CHECK_SECONDS = 2.0
"""The same, while Redis is down."""
STREAM_TRUST_SECONDS = 1.0
CLOSE_CODE_BASE = 4000
"""Plus the HTTP status of the reason."""


@cache
def threads() -> Threads:
    return Threads(pool.shares().sockets, "socket")


class _Shut(Exception):
    """Its argument is why the socket must close."""


class Socket(AsyncConsumer):
    door = "page"
    streamed: frozenset[str] = frozenset()
    """Events so frequent that they rely on a caller built in the last second."""

    caller: Caller
    """As last built. It is built again before each frame and each event."""
    _timer: asyncio.TimerHandle | None = None

    def admit(self, caller: Caller) -> Caller:
        """Runs in a thread, whenever the caller is built. An error closes the socket."""
        return caller

    async def opened(self) -> None:
        """The socket is open and its caller known."""

    async def received(self, frame: Frame) -> None:
        """The client sent an object with a `type`. An error is sent back, and the socket stays."""

    async def catch_up(self) -> None:
        """Called at intervals, and whenever events may have been missed."""

    async def work(self, function: Callable[..., T], *args: Any) -> T:
        """Runs `function(*args)` in a thread, which gives its connection back afterwards."""
        return await threads().run(function, *args)

    async def tell(self, frame: Frame) -> None:
        await self.send(frames.written(frame))

    async def join(self, group: str) -> None:
        self._groups.add(group)
        await self.channel_layer.group_add(group, self.channel_name)

    async def leave(self, group: str) -> None:
        self._groups.discard(group)
        await self.channel_layer.group_discard(group, self.channel_name)

    def check_within(self, seconds: float) -> None:
        """Brings the next `catch_up` forward."""
        loop = asyncio.get_running_loop()
        if self._timer and self._timer.when() <= loop.time() + seconds:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = loop.call_later(seconds, self._ring)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._groups: set[str] = set()
        self._pace = allowance.Pace()
        self._seated = False
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self._timer:
                self._timer.cancel()
            if self._seated:
                allowance.leave_seat(self.caller.user_id)
            for group in list(self._groups):
                await self.leave(group)

    async def dispatch(self, message: Message) -> None:
        kind = message["type"]
        try:
            if not kind.startswith("websocket."):
                if kind == "socket.check":
                    self._plan_check()
                if kind not in self.streamed or time.monotonic() > self._trusted_until:
                    await self._identify()
            await getattr(self, get_handler_name(message))(message)
        except _Shut as shut:
            await self._close(*shut.args)
        except (StopConsumer, ClientDisconnected):
            raise StopConsumer from None
        except Exception as error:
            await self._close(translate(error))

    async def websocket_connect(self, _: Message) -> None:
        headers = {k.decode("latin-1"): v.decode("latin-1") for k, v in self.scope["headers"]}
        from_page = False
        try:
            self.credentials = read_credentials(headers, secure=self.scope["scheme"] == "wss")
            from_page = not self.credentials.key
            await self._identify(counted=True)
            allowance.take_seat(self.caller.user_id)
        except (_Shut, FerneryError) as error:
            failure = error if isinstance(error, FerneryError) else error.args[0]
            if not from_page:
                await frames.refuse(failure, self.base_send)
                raise StopConsumer from None
            # A page is not told why a handshake failed, so it is let in to hear the reason.
            await self.send({"type": "websocket.accept"})
            raise _Shut(failure) from None
        self._seated = True
        await self.send({"type": "websocket.accept"})
        self._plan_check()
        await self.opened()

    async def websocket_receive(self, message: Message) -> None:
        try:
            self._pace.count()
        except FerneryError as failure:
            raise _Shut(failure) from None
        await self._identify(counted=True)
        frame: Frame = {}
        try:
            frame = frames.read(message)
            await self.received(frame)
        except FerneryError as failure:
            await self.tell(self.refusal(failure, frame))

    def refusal(self, failure: FerneryError, frame: Frame) -> Frame:
        return frames.error(failure)

    async def websocket_disconnect(self, _: Message) -> None:
        raise StopConsumer

    async def socket_check(self, _: Message) -> None:
        await self.catch_up()

    async def _identify(self, *, counted: bool = False) -> None:
        try:
            self.caller = await self.work(self._build_caller, counted)
        except Exception as error:
            raise _Shut(translate(error)) from None
        self._trusted_until = time.monotonic() + STREAM_TRUST_SECONDS

    def _build_caller(self, counted: bool) -> Caller:
        caller = self.credentials.caller(self.door)
        if counted and caller.key_id:
            rate_limit.count_request(caller)
        return self.admit(replace(caller, door=self.door))

    def _plan_check(self) -> None:
        self.check_within(CHECK_SECONDS if self.channel_layer.hears() else DEAF_CHECK_SECONDS)

    def _ring(self) -> None:
        self._timer = None
        if queue := self.channel_layer.channels.get(self.channel_name):
            queue.put_nowait(self.channel_layer.serialize({"type": "socket.check"}))

    async def _close(self, failure: FerneryError) -> None:
        with suppress(OSError):
            await self.tell(frames.error(failure) | {"closing": True})
            await self.send({"type": "websocket.close", "code": CLOSE_CODE_BASE + failure.status})
        raise StopConsumer
