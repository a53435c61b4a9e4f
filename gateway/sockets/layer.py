"""channels-redis's pub/sub layer, made to outlive Redis.

The stock connection raises while Redis is down, so no socket could open, and its reader ends at
the first timeout. This one never raises: it delivers within the process until Redis is back.
Events can still be lost, so they are only hints, and consumers catch up from Postgres.
"""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer, RedisPubSubLoopLayer
from redis import RedisError
from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 2
RETRY_SECONDS = 1
QUIET_SECONDS = 15
"""After this long Redis is pinged, since a host that vanished closes nothing."""

_FAILURES = (RedisError, OSError)


class Layer(RedisPubSubChannelLayer):
    def _get_layer(self) -> RedisPubSubLoopLayer:
        layer = super()._get_layer()
        if not isinstance(layer._shards[0], _Link):
            layer._shards = [_Link(shard.host["address"], layer) for shard in layer._shards]
        return layer

    def hears(self) -> bool:
        """Whether events from other processes are arriving."""
        return all(link.hearing for link in self._get_layer()._shards)


class _Link:
    """Subscribes to groups only: nothing here sends to one socket of another process."""

    def __init__(self, address: str, layer: RedisPubSubLoopLayer) -> None:
        self.hearing = self._has_failed = False
        self._layer = layer
        self._redis = Redis.from_url(
            address,
            socket_timeout=PATIENCE_SECONDS,
            socket_connect_timeout=PATIENCE_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
        self._in_order = asyncio.Lock()
        self._paused_until = 0.0
        self._pubsub: PubSub | None = None
        self._reader: asyncio.Task[None] | None = None
        self._confirmed: dict[str, asyncio.Event] = {}

    async def publish(self, name: str, message: bytes) -> None:
        if name in self._layer.channels:
            self._layer.channels[name].put_nowait(message)
        elif not (await self._published(name, message) and self.hearing):
            self._deliver(name, message)

    async def _published(self, name: str, message: bytes) -> bool:
        async with self._in_order:
            if time.monotonic() < self._paused_until:
                return False
            # The first failure may only be of a connection that outlived a restart.
            for _ in range(2):
                with suppress(*_FAILURES):
                    await self._redis.publish(name, message)
                    return True
            self._paused_until = time.monotonic() + RETRY_SECONDS
            return False

    async def subscribe(self, name: str) -> None:
        """Returns once Redis has confirmed, so that what is read next leaves no gap."""
        if name in self._layer.channels:
            return
        self._reader = self._reader or asyncio.create_task(self._keep_reading())
        is_new = name not in self._confirmed
        confirmed = self._confirmed.setdefault(name, asyncio.Event())
        if self._pubsub:
            with suppress(*_FAILURES):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    if is_new:
                        await self._pubsub.subscribe(name)
                    await confirmed.wait()

    async def unsubscribe(self, name: str) -> None:
        if self._confirmed.pop(name, None) and self._pubsub:
            with suppress(*_FAILURES):
                await self._pubsub.unsubscribe(name)

    async def flush(self) -> None:
        if self._reader:
            self._reader.cancel()
            await asyncio.wait([self._reader])
            self._reader = None
        self._confirmed.clear()
        await self._redis.aclose()

    async def _keep_reading(self) -> None:
        while True:
            pubsub = self._redis.pubsub()
            try:
                await self._read(pubsub)
            except _FAILURES as error:
                self._has_failed = True
                if self.hearing:
                    logger.warning("Sockets poll the database until Redis answers: %s", error)
                    self._announce(hearing=False)
            finally:
                self._pubsub = None
                with suppress(*_FAILURES):
                    await pubsub.aclose()
            await asyncio.sleep(RETRY_SECONDS)

    async def _read(self, pubsub: PubSub) -> None:
        # A name of no use keeps the connection in subscriber mode when no group is joined.
        await pubsub.subscribe(self._layer.prefix)
        self._pubsub = pubsub
        if self._confirmed:
            await pubsub.subscribe(*self._confirmed)
        await pubsub.ping()
        owed_pong = True
        while True:
            wait = PATIENCE_SECONDS if owed_pong else QUIET_SECONDS
            if message := await pubsub.get_message(timeout=wait):
                owed_pong = False
                self._take(message)
            elif owed_pong:
                raise TimeoutError("no answer to a ping")
            else:
                await pubsub.ping()
                owed_pong = True

    def _take(self, message: dict[str, Any]) -> None:
        if message["type"] == "message":
            self._deliver(message["channel"].decode(), message["data"])
        elif message["type"] == "subscribe":
            if confirmed := self._confirmed.get(message["channel"].decode()):
                confirmed.set()
        elif message["type"] == "pong" and not self.hearing:
            self._announce(hearing=True)
            # A publisher that failed just before Redis came back is paused a little longer.
            if self._has_failed:
                asyncio.get_running_loop().call_later(2 * RETRY_SECONDS, self._ask_for_checks)

    def _deliver(self, group: str, message: bytes) -> None:
        for channel in self._layer.groups.get(group, ()):
            if queue := self._layer.channels.get(channel):
                queue.put_nowait(message)

    def _announce(self, *, hearing: bool) -> None:
        """Either way, events may have been missed."""
        self.hearing = hearing
        self._ask_for_checks()

    def _ask_for_checks(self) -> None:
        check = self._layer.channel_layer.serialize({"type": "socket.check"})
        for queue in self._layer.channels.values():
            queue.put_nowait(check)
