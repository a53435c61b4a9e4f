"""Counts in memory, so that a request waits for nothing. The pulse adds them to hashes in Redis."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable

import redis

from operations import store

Field = tuple[object, ...]
SEPARATOR = "|"


class Tally:
    """Sums under fields, whose parts never hold the separator."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.forget()
        # A child would count its parent's sums again, and might inherit the lock held.
        os.register_at_fork(after_in_child=self.forget)

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._sums: defaultdict[Field, float] = defaultdict(float)

    def add(self, *field: object, amount: float = 1) -> None:
        with self._lock:
            self._sums[field] += amount

    def add_all(self, sums: Iterable[tuple[Field, float]]) -> None:
        for field, amount in sums:
            self.add(*field, amount=amount)

    def flush(self) -> None:
        """While Redis is down the sums stay here, and the error is raised."""
        with self._lock:
            sums, self._sums = self._sums, defaultdict(float)
        if not sums:
            return
        batch = store.client().pipeline()
        for field, amount in sums.items():
            batch.hincrbyfloat(store.key(self._name), _written(field), amount)
        try:
            batch.execute()
        except redis.RedisError:
            self.add_all(sums.items())
            raise

    def read(self) -> dict[tuple[str, ...], float]:
        """The sums of all processes."""
        return _parsed(store.client().hgetall(store.key(self._name)))

    def take(self) -> dict[tuple[str, ...], float]:
        """The same, and they start again from nothing."""
        name = store.key(self._name)
        return _parsed(store.client().pipeline().hgetall(name).delete(name).execute()[0])

    def drop(self, fields: Iterable[Field]) -> None:
        if names := [_written(field) for field in fields]:
            store.client().hdel(store.key(self._name), *names)


def _written(field: Field) -> str:
    return SEPARATOR.join(map(str, field))


def _parsed(sums: dict[str, str]) -> dict[tuple[str, ...], float]:
    return {tuple(field.split(SEPARATOR)): float(amount) for field, amount in sums.items()}
