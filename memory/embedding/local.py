"""Embedding with a transformer in this process: tokens, windows, batches and pooling."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from memory.embedding.base import Embedding
from memory.embedding.lazy import Lazy, unavailable
from memory.embedding.usage import Usage
from memory.embedding.vectors import unit, well_formed

if TYPE_CHECKING:
    from tokenizers import Tokenizer

States = NDArray[np.float32]
Forward = Callable[[list[list[int]]], States]
"""From rows of token ids to the last layer's states: row, position, dimension."""

BATCH_TOKENS = 512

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


@dataclass(frozen=True, slots=True)
class _Tokens:
    """A text's tokens, and those that frame each window of it: special ones and the prefix."""

    head: list[int]
    body: list[int]
    tail: list[int]
    offsets: NDArray[np.int32]

    def windows(self, max_tokens: int) -> list[list[int]]:
        """As few as hold the text, and of even length, so that none is a scrap without context."""
        size = len(self.body)
        count = max(1, -(-size // (max_tokens - len(self.head) - len(self.tail))))
        cuts = [size * i // count for i in range(count + 1)]
        return [self.head + self.body[start:end] + self.tail for start, end in pairwise(cuts)]


class Encoder:
    """A loaded model, whichever library runs it."""

    def __init__(
        self,
        tokenizer: "Tokenizer",
        forward: Forward,
        usage: Usage,
        batch_tokens: int = BATCH_TOKENS,
    ) -> None:
        self._tokenizer = plain(tokenizer)
        self._forward = forward
        self._usage = usage
        self._batch_tokens = batch_tokens

    def embed(self, texts: Sequence[str], *, query: bool) -> list[Embedding]:
        embeddings = self._embed(texts, query=query)
        if self._usage.centre_tokens:
            for embedding in embeddings:
                np.subtract(embedding.tokens, self._centre, out=embedding.tokens)
        return embeddings

    @cached_property
    def _centre(self) -> NDArray[np.float32]:
        embeddings = self._embed(_ORDINARY_TEXTS, query=False)
        embeddings += self._embed(_ORDINARY_TEXTS, query=True)
        return np.concatenate([embedding.tokens for embedding in embeddings]).mean(axis=0)

    def _embed(self, texts: Sequence[str], *, query: bool) -> list[Embedding]:
        prefix = self._usage.query_prefix if query else self._usage.passage_prefix
        tokenized = [self._tokenize(prefix, text) for text in texts]
        windows = [tokens.windows(self._usage.max_tokens) for tokens in tokenized]
        states = iter(self._run([window for group in windows for window in group]))
        return [
            self._assemble(tokens, [next(states) for _ in group])
            for tokens, group in zip(tokenized, windows, strict=True)
        ]

    def _tokenize(self, prefix: str, text: str) -> _Tokens:
        encoding = self._tokenizer.encode(prefix + well_formed(text))
        ids, spans, added = encoding.ids, encoding.offsets, encoding.special_tokens_mask
        own = [i for i, span in enumerate(spans) if not added[i] and span[1] > len(prefix)]
        start, end = (own[0], own[-1] + 1) if own else (len(ids), len(ids))
        offsets = np.array(spans[start:end], np.int32).reshape(-1, 2)
        if prefix:
            offsets = np.maximum(offsets - len(prefix), 0)
        return _Tokens(ids[:start], ids[start:end], ids[end:], offsets)

    def _run(self, rows: list[list[int]]) -> list[States]:
        states: dict[int, States] = {}
        for batch in batches([len(row) for row in rows], self._batch_tokens):
            for i, padded in zip(batch, self._forward([rows[i] for i in batch]), strict=True):
                states[i] = padded[: len(rows[i])]
        return [states[i] for i in range(len(rows))]

    def _assemble(self, tokens: _Tokens, windows: list[States]) -> Embedding:
        head, tail = len(tokens.head), len(tokens.tail)
        rows = np.concatenate([states[head : len(states) - tail] for states in windows])
        pooled = np.sum([self._pool(states) for states in windows], axis=0)
        return Embedding(unit(pooled), rows, tokens.offsets)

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


def plain(tokenizer: "Tokenizer") -> "Tokenizer":
    """The tokenizer, set to cut nothing, pad nothing, and read "[SEP]" in a text as text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def batches(lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Indexes of rows of like length, in groups that hold at most `max_tokens` once padded."""
    batch: list[int] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[i] > max_tokens:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch
