"""Running many rows of tokens through a network, with little padding."""

from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

BATCH_TOKENS = 256
"""Larger batches are no faster on a CPU, and a question may have to wait behind one."""

Row = TypeVar("Row", bound=Sized)
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Batcher:
    max_tokens: int = BATCH_TOKENS
    workers: int = 1

    def map(self, run: Callable[[list[Row]], Iterable[Result]], rows: list[Row]) -> list[Result]:
        """One result a row, in order, from a function that takes a batch of rows."""
        batches = list(self._batches([len(row) for row in rows]))
        inputs = [[rows[i] for i in batch] for batch in batches]
        if len(batches) < 2 or self.workers == 1:
            outputs = list(map(run, inputs))
        else:
            with ThreadPoolExecutor(self.workers) as pool:
                outputs = list(pool.map(run, inputs))
        results: dict[int, Result] = {}
        for batch, output in zip(batches, outputs, strict=True):
            results.update(zip(batch, output, strict=True))
        return [results[i] for i in range(len(rows))]

    def _batches(self, lengths: list[int]) -> Iterator[list[int]]:
        """Indexes of rows of like length, in groups that hold at most `max_tokens` once padded."""
        batch: list[int] = []
        for i in sorted(range(len(lengths)), key=lengths.__getitem__):
            if batch and (len(batch) + 1) * lengths[i] > self.max_tokens:
                yield batch
                batch = []
            batch.append(i)
        if batch:
            yield batch
