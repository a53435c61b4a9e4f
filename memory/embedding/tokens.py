"""From text to token ids, each with its place in the text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from memory.embedding.vectors import well_formed

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Span = tuple[int, int]
Splitter = Callable[[str], tuple[list[int], list[Span]]]
"""Gives a text's ids and their spans. A special token's span is (0, 0)."""

_SPACE = re.compile(r"\s*")


@dataclass(frozen=True, slots=True)
class Tokens:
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


def tokenize(split: Splitter, text: str, *, prefix: str = "") -> Tokens:
    ids, spans = split(prefix + well_formed(text))
    if not ids:  # Only with a model that has no special tokens; it still needs something to read.
        ids, spans = [0], [(0, 0)]
    skip = len(prefix)
    own = [i for i, (_, end) in enumerate(spans) if end > skip]
    first, last = (own[0], own[-1] + 1) if own else (len(ids), len(ids))
    offsets = [_visible(text, start - skip, end - skip) for start, end in spans[first:last]]
    return Tokens(
        ids[:first], ids[first:last], ids[last:], np.array(offsets, np.int32).reshape(-1, 2)
    )


def _visible(text: str, start: int, end: int) -> Span:
    """A token owns no space before it, and one that only marks a word's start joins that word."""
    space = _SPACE.match(text, max(start, 0))
    start = min(space.end() if space else start, len(text) - 1)
    return start, max(end, start + 1)


def plain(tokenizer: "Tokenizer") -> "Tokenizer":
    """The tokenizer, set to cut nothing, pad nothing, and read "[SEP]" in a text as text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def tokenizer_splitter(tokenizer: "Tokenizer") -> Splitter:
    plain(tokenizer)

    def split(text: str) -> tuple[list[int], list[Span]]:
        encoding = tokenizer.encode(text)
        return encoding.ids, encoding.offsets

    return split


def sentencepiece_splitter(path: Path) -> Splitter:
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_file=str(path))
    first, last = processor.bos_id(), processor.eos_id()

    def split(text: str) -> tuple[list[int], list[Span]]:
        pieces = processor.encode(text, return_type="offset_mapping")
        spans = [(start, max(end, start + 1)) for start, end in pieces["offsets"]]
        return [first, *pieces["ids"], last], [(0, 0), *spans, (0, 0)]

    return split
