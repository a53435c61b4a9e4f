"""An embedder with no model: it knows how words are spelt, and nothing of what they mean."""

import hashlib
import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from memory.embedding.base import Embedding
from memory.embedding.vectors import unit, well_formed

DEFAULT_DIMENSIONS = 384
DIMENSIONS = range(8, 4097)

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?V1)[[{_UNSPACED}]\p{{So}}]\p{{M}}*|[\w--[{_UNSPACED}]]+")
_GRAM_SIZES = (3, 4)
_LONGEST_WORD = 64
"""Of a longer word, only so many characters give n-grams; the whole word still counts."""


class HashEmbedder:
    is_remote = False

    def __init__(self, dimensions: int) -> None:
        self.name = f"hash:{dimensions}"
        self._dimensions = dimensions

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Embedding]:
        return [self._embed(well_formed(text)) for text in texts]

    def _embed(self, text: str) -> Embedding:
        words = list(_WORD.finditer(text))
        tokens = np.empty((len(words), self._dimensions), np.float32)
        for row, word in enumerate(words):
            tokens[row] = self._word_vector(word[0])
        whole = tokens.sum(axis=0)
        if not whole.any():
            whole = self._word_vector(text.strip())
        offsets = np.array([word.span() for word in words], np.int32).reshape(-1, 2)
        return Embedding(unit(whole), tokens, offsets)

    def _word_vector(self, word: str) -> NDArray[np.float32]:
        """The sum of one pattern of signs for each n-gram.

        Patterns are dense because only a vector's signs are indexed, and a sparse vector's
        signs say little. A longer word has more n-grams, and so more weight.
        """
        marked = f"<{unicodedata.normalize('NFKC', word).casefold()}>"
        head = marked[:_LONGEST_WORD]
        grams = {head[i : i + n] for n in _GRAM_SIZES for i in range(len(head) - n + 1)} | {marked}
        size = -(-self._dimensions // 8)
        digests = b"".join(hashlib.shake_128(gram.encode()).digest(size) for gram in grams)
        patterns = np.frombuffer(digests, np.uint8).reshape(len(grams), size)
        ones = np.unpackbits(patterns, axis=1, count=self._dimensions).sum(axis=0, dtype=np.int32)
        return (2 * ones - len(grams)).astype(np.float32)
