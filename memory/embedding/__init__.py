"""Models that turn text into vectors, and that rerank. Importing this loads none of them."""

from memory.embedding.base import Embedder, Embedding, ModelUnavailable, Reranker
from memory.embedding.specs import (
    check_embedder_spec,
    check_reranker_spec,
    load_embedder,
    load_reranker,
    prepare_embedder,
    prepare_reranker,
)

__all__ = [
    "Embedder",
    "Embedding",
    "ModelUnavailable",
    "Reranker",
    "check_embedder_spec",
    "check_reranker_spec",
    "load_embedder",
    "load_reranker",
    "prepare_embedder",
    "prepare_reranker",
]
