"""Joins many callers' texts into batches. Questions go first, and the rest take turns."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from memory.embedding.base import Embedder, Embedding, ModelUnavailable

BATCH_CHARS = 900
"""About what the model runs at once, and so the most that a question waits behind."""
MOST_WAITING_CALLS = 512


@dataclass
class _Call:
    waiting: deque[tuple[int, str]]
    left: int
    done: dict[int, Embedding] = field(default_factory=dict)
    future: Future[list[Embedding]] = field(default_factory=Future)


_Batch = list[tuple[_Call, int, str]]


class EmbeddingQueue:
    """No text waits for company: a batch is whatever gathered while the last one ran."""

    def __init__(self, model: Embedder, *, threads: int) -> None:
        self._model = model
        self._calls: dict[bool, deque[_Call]] = {True: deque(), False: deque()}
        self._changed = threading.Condition()
        self._asking = 0
        for _ in range(threads):
            threading.Thread(target=self._work, name="embedding", daemon=True).start()

    def ask(self, question: str) -> Embedding:
        """One that is alone, or would fill a batch, is embedded without changing threads."""
        with self._changed:
            self._asking += 1
            is_direct = self._asking == 1 or len(question) > BATCH_CHARS
        try:
            if is_direct:
                return self._model.embed([question], query=True)[0]
            return self.submit([question], query=True).result()[0]
        finally:
            with self._changed:
                self._asking -= 1

    def submit(self, texts: Sequence[str], *, query: bool) -> Future[list[Embedding]]:
        """There must be a text."""
        call = _Call(deque(sorted(enumerate(texts), key=lambda each: len(each[1]))), len(texts))
        call.future.set_running_or_notify_cancel()
        with self._changed:
            if len(self._calls[query]) >= MOST_WAITING_CALLS:
                raise ModelUnavailable("It has too many texts waiting.")
            self._calls[query].append(call)
            self._changed.notify_all()
        return call.future

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: any(self._calls.values()))
                query = bool(self._calls[True])
                batch = _take(self._calls[query])
            try:
                embeddings = self._model.embed([text for *_, text in batch], query=query)
            except Exception as error:
                self._fail(batch, error)
            else:
                self._deliver(batch, embeddings)

    def _deliver(self, batch: _Batch, embeddings: list[Embedding]) -> None:
        with self._changed:
            for (call, place, _), embedding in zip(batch, embeddings, strict=True):
                call.done[place], call.left = embedding, call.left - 1
                if not call.left:
                    call.future.set_result([call.done[number] for number in sorted(call.done)])

    def _fail(self, batch: _Batch, error: Exception) -> None:
        with self._changed:
            for call, *_ in batch:
                if not call.future.done():
                    call.future.set_exception(error)


def _take(calls: deque[_Call]) -> _Batch:
    """From the first call on. One with texts left then goes to the back."""
    batch: _Batch = []
    room = BATCH_CHARS
    while calls and (not batch or len(calls[0].waiting[0][1]) <= room):
        call = calls.popleft()
        while call.waiting and (not batch or len(call.waiting[0][1]) <= room):
            batch.append((call, *call.waiting.popleft()))
            room -= len(batch[-1][2])
        if call.waiting:
            calls.append(call)
            break
    return batch
