"""Runs mem0 inside its own environment: one JSON request a line in, one reply a line out.

Usage: python mem0_worker.py EMBEDDER FOLDER hybrid|plain
"""

import json
import sys
import tempfile
import time
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

USER = "benchmark"
DIMENSIONS = 384
SPACY_MODEL = "en_core_web_sm"


def refuse_network(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise PermissionError("mem0 may not use the network during a benchmark.")


def hide(*modules: str) -> None:
    """mem0 then finds, once, that they are not installed, and tries no download."""
    sys.modules.update(dict.fromkeys(modules))  # type: ignore[arg-type]


class Worker:
    def __init__(self, embedder: str, folder: str, hybrid: bool) -> None:
        self.embedder, self.folder, self.keywords = embedder, folder, None
        self.stores: list[Any] = []
        self.vectors: dict[str, Any] = {}
        self.lemmas = hybrid and find_spec(SPACY_MODEL) is not None
        if hybrid:
            from fastembed import SparseTextEmbedding
            from spacy.lang.en.stop_words import STOP_WORDS

            # The download that mem0 would make here holds only lists of stop words.
            self.keywords = SparseTextEmbedding(
                "Qdrant/bm25", cache_dir=folder, specific_model_path=folder, stopwords=STOP_WORDS
            )
        else:
            hide("fastembed")
        if not self.lemmas:
            hide("spacy")

    def describe(self) -> str:
        import torch
        from mem0.utils.spacy_models import get_nlp_full, get_nlp_lemma

        parts = [
            f"mem0ai {version('mem0ai')} in process, infer=False, default threshold",
            f"local Qdrant (qdrant-client {version('qdrant-client')})",
            f"{self.embedder} by sentence-transformers {version('sentence-transformers')}",
            f"torch {torch.__version__} on {torch.get_num_threads()} CPU threads",
            f"BM25 by fastembed {version('fastembed')} with spaCy's English stop words"
            if self.keywords
            else "no keyword search",
            f"lemmas and query entities by spaCy {version('spacy')}, {SPACY_MODEL}"
            if get_nlp_lemma() and get_nlp_full()
            else "no spaCy",
        ]
        return "; ".join(parts)

    def new_store(self) -> None:
        from mem0 import Memory

        folder = tempfile.mkdtemp(dir=self.folder)
        model = {"model": self.embedder, "model_kwargs": {"device": "cpu"}}
        store = {"path": f"{folder}/qdrant", "embedding_model_dims": DIMENSIONS}
        self.memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": model},
                "vector_store": {"provider": "qdrant", "config": store},
                # mem0 always builds a client for a language model; infer=False never calls it.
                "llm": {"provider": "openai", "config": {"api_key": "unused"}},
                "history_db_path": f"{folder}/history.db",
            }
        )
        if self.keywords:
            self.memory.vector_store._bm25_encoder = self.keywords
        if self.stores:
            # One copy of the model serves every store, as in Fernery.
            self.memory.embedding_model = self.stores[0].embedding_model
        self.stores.append(self.memory)

    def use_store(self, number: int) -> None:
        self.memory = self.stores[number]

    def load(self, items: list[tuple[str, str]]) -> None:
        """mem0's own adds, one by one, but with each text embedded beforehand, in a batch."""
        embedder = self.memory.embedding_model
        if new := [text for text, _ in items if text not in self.vectors]:
            self.vectors.update(zip(new, embedder.model.encode(new), strict=True))
        with patch.object(embedder, "embed", lambda text, *_: self.vectors[text].tolist()):
            for text, external_id in items:
                self.add(text, external_id)

    def add(self, text: str, external_id: str) -> tuple[str, float]:
        metadata = {"external_id": external_id}
        started = time.perf_counter()
        reply = self.memory.add(text, user_id=USER, metadata=metadata, infer=False)
        return reply["results"][0]["id"], time.perf_counter() - started

    def search(self, query: str, k: int) -> tuple[list[str], float]:
        started = time.perf_counter()
        reply = self.memory.search(query, top_k=k, filters={"user_id": USER})
        seconds = time.perf_counter() - started
        return [hit["metadata"]["external_id"] for hit in reply["results"]], seconds

    def delete(self, ids: list[str]) -> None:
        for memory_id in ids:
            self.memory.delete(memory_id)


def main(embedder: str, folder: str, mode: str) -> None:
    sys.addaudithook(refuse_network)
    # Whatever a library prints must stay out of the replies.
    replies, sys.stdout = sys.stdout, sys.stderr
    worker = Worker(embedder, folder, hybrid=mode == "hybrid")
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), file=replies, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
