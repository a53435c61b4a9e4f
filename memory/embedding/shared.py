"""Calling `fernery embedder`. Unlike OpenAI's route, it gives each token's vector too."""

from collections.abc import Sequence

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from memory.embedding.base import Embedding
from memory.embedding.remote import BATCH_SIZE, ModelRoute
from memory.embedding.vectors import well_formed

ROUTE = "/token-embeddings"


class SharedEmbedder:
    """It has the name of the model that it calls, so no memory is embedded again."""

    is_remote = True

    def __init__(self, name: str, *, url: str, key: str) -> None:
        self.name = name
        self._route = ModelRoute(name, url=url, route=ROUTE, key=key)

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Embedding]:
        embeddings = []
        for first in range(0, len(texts), BATCH_SIZE):
            batch = [well_formed(text) for text in texts[first : first + BATCH_SIZE]]
            body = {"model": self.name, "texts": batch, "query": query}
            try:
                embeddings += unpack(self._route.exchange(body, texts=len(batch)), len(batch))
            except (SafetensorError, LookupError):
                raise self._route.error("did not answer as `fernery embedder` does") from None
        return embeddings


def pack(embeddings: Sequence[Embedding]) -> bytes:
    return save(
        {
            f"{number}.{name}": np.ascontiguousarray(getattr(embedding, name))
            for number, embedding in enumerate(embeddings)
            for name in Embedding.__dataclass_fields__
        }
    )


def unpack(packed: bytes, count: int) -> list[Embedding]:
    arrays = load(packed)
    return [
        Embedding(**{name: arrays[f"{number}.{name}"] for name in Embedding.__dataclass_fields__})
        for number in range(count)
    ]
