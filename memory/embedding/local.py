"""Embedding with a transformer in this process: prefixes, windows and pooling."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from memory.embedding.base import Embedding
from memory.embedding.batching import Batcher
from memory.embedding.lazy import Lazy, unavailable
from memory.embedding.tokens import Splitter, tokenize
from memory.embedding.usage import Usage
from memory.embedding.vectors import unit

States = NDArray[np.float32]
Forward = Callable[[list[list[int]]], States]
"""From rows of token ids to the last layer's states: row, position, dimension."""

# Their mean token vector is the one that is subtracted. Changing them changes stored vectors.
_ORDINARY_TEXTS = (
    "I moved the meeting to Thursday afternoon because the train was late.",
    "What did she say about the house they wanted to buy last year?",
    "Water expands when it freezes, which slowly breaks rocks apart.",
    "Run the tests before you merge, and never commit a password.",
    "The company reported 12 percent growth and hired forty people in 2019.",
    "Thanks! We had a lovely time cooking dinner with your parents.",
    "The old king lost the war, and his city fell within a month.",
    "My doctor thinks that music, sleep and long walks would help.",
)


class Encoder:
    """A loaded model, whichever library runs it."""

    def __init__(self, split: Splitter, forward: Forward, usage: Usage, batcher: Batcher) -> None:
        self._split = split
        self._forward = forward
        self._usage = usage
        self._batcher = batcher

    def embed(self, texts: Sequence[str], *, query: bool) -> list[Embedding]:
        return [
            Embedding(vector, rows - self._centre if self._usage.centre_tokens else rows, offsets)
            for vector, rows, offsets in self._encode(texts, query=query)
        ]

    @cached_property
    def _centre(self) -> NDArray[np.float32]:
        both = [self._encode(_ORDINARY_TEXTS, query=query) for query in (False, True)]
        return np.concatenate([rows for _, rows, _ in chain(*both)]).mean(axis=0)

    def _encode(
        self, texts: Sequence[str], *, query: bool
    ) -> Iterator[tuple[NDArray[np.float32], States, NDArray[np.int32]]]:
        """For each text: its vector, its tokens' vectors and their offsets."""
        prefix = self._usage.query_prefix if query else self._usage.passage_prefix
        tokenized = [tokenize(self._split, text, prefix=prefix) for text in texts]
        windows = [tokens.windows(self._usage.max_tokens) for tokens in tokenized]
        # Taken from the front as they are used, so that a large call holds its states only once.
        states = deque(self._batcher.map(self._run, list(chain(*windows))))
        for tokens, group in zip(tokenized, windows, strict=True):
            own = [states.popleft() for _ in group]
            head, tail = len(tokens.head), len(tokens.tail)
            rows = np.concatenate([window[head : len(window) - tail] for window in own])
            yield unit(np.sum([self._pool(window) for window in own], axis=0)), rows, tokens.offsets

    def _run(self, batch: list[list[int]]) -> list[States]:
        padded = self._forward(batch)
        return [states[: len(ids)] for ids, states in zip(batch, padded, strict=True)]

    def _pool(self, states: States) -> NDArray[np.float32]:
        match self._usage.pooling:
            case "cls":
                return states[0]
            case "lasttoken":
                return states[-1]
            case "max":
                return states.max(axis=0)
        return states.sum(axis=0)  # The mean, but for a scale that normalising removes.


class LocalEmbedder:
    is_remote = False

    def __init__(self, name: str, load: Callable[[], Encoder]) -> None:
        self.name = name
        self._encoder = Lazy(name, load)

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Embedding]:
        if not texts:
            return []
        encoder = self._encoder.get()
        try:
            return encoder.embed(texts, query=query)
        except (RuntimeError, MemoryError) as error:
            raise unavailable(self.name, error) from error
