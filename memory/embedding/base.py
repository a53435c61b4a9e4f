"""What every embedder and reranker offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from core.errors import Unavailable


class ModelUnavailable(Unavailable):
    """A model could not be loaded or reached. The message names the model and the cause."""


@dataclass(frozen=True, slots=True)
class Embedding:
    vector: NDArray[np.float32]
    """The whole text, with length 1."""
    tokens: NDArray[np.float32] | None = None
    """A row for each token of the text, less special and prefix tokens; None if not offered."""
    offsets: NDArray[np.int32] | None = None
    """For each row of `tokens`, its start and end in the text, in characters."""


class Embedder(Protocol):
    name: str
    """Names the vector space: two embedders with one name give vectors that can be compared."""
    is_remote: bool

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Embedding]:
        """One embedding a text, in order. Thread-safe. Raises `ModelUnavailable`."""


class Reranker(Protocol):
    name: str

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the query, from 0 to 1. Raises `ModelUnavailable`."""
