"""BERT-shaped models, run as 8-bit integers by CTranslate2."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from memory.embedding import cpu, store
from memory.embedding.batching import Batcher
from memory.embedding.lazy import Lazy, unavailable
from memory.embedding.local import Encoder, States
from memory.embedding.tokens import plain, sentencepiece_splitter, tokenizer_splitter
from memory.embedding.usage import Usage, read_json
from memory.embedding.vectors import sigmoid, well_formed

if TYPE_CHECKING:
    from tokenizers import Encoding

RERANK_QUERY_TOKENS = 128
"""A cross-encoder reads the question again with every text, and must have room for the text."""


class _Bert:
    def __init__(self, folder: Path) -> None:
        cpu.tune()
        import ctranslate2

        self.usage = Usage(**read_json(folder / store.USAGE_FILE))
        self.batcher = Batcher(workers=cpu.workers())
        self._encoder = ctranslate2.Encoder(
            str(folder),
            compute_type="int8",
            intra_threads=cpu.THREADS_PER_BATCH,
            inter_threads=self.batcher.workers,
        )

    def forward(self, ids: list[list[int]], types: list[list[int]] | None = None) -> States:
        return np.array(self._encoder.forward_batch(ids, token_type_ids=types).last_hidden_state)


def load_encoder(model: str, model_dir: Path) -> Encoder:
    folder = store.converted(model, model_dir)
    if (folder / store.PIECES_FILE).exists():
        split = sentencepiece_splitter(folder / store.PIECES_FILE)
    else:
        from tokenizers import Tokenizer

        split = tokenizer_splitter(Tokenizer.from_file(str(folder / store.TOKENIZER_FILE)))
    bert = _Bert(folder)
    return Encoder(split, bert.forward, bert.usage, bert.batcher)


class _CrossEncoder:
    def __init__(self, model: str, model_dir: Path) -> None:
        from tokenizers import Tokenizer

        folder = store.converted(model, model_dir)
        if not (folder / store.HEAD_FILE).exists():
            raise ValueError("it is not a cross-encoder that gives one score")
        with np.load(folder / store.HEAD_FILE) as head:
            self._head = dict(head)
        self._bert = _Bert(folder)
        self._tokenizer = plain(Tokenizer.from_file(str(folder / store.TOKENIZER_FILE)))
        self._tokenizer.enable_truncation(self._bert.usage.max_tokens)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        query = well_formed(query)
        spans = self._tokenizer.encode(query, add_special_tokens=False).offsets
        if len(spans) > RERANK_QUERY_TOKENS:
            query = query[: spans[RERANK_QUERY_TOKENS][0]]
        pairs = [self._tokenizer.encode(query, well_formed(text)) for text in texts]
        return self._bert.batcher.map(self._score_batch, pairs)

    def _score_batch(self, pairs: list["Encoding"]) -> list[float]:
        head = self._head
        states = self._bert.forward([pair.ids for pair in pairs], [pair.type_ids for pair in pairs])
        # Unlike `@`, einsum wakes none of BLAS's threads, which would spin on the model's cores.
        dense = np.einsum("ri,oi->ro", states[:, 0], head["dense_weight"]) + head["dense_bias"]
        logits = np.einsum("ri,i->r", np.tanh(dense), head["score_weight"][0]) + head["score_bias"]
        return sigmoid(logits.astype(np.float64)).tolist()


class Int8Reranker:
    def __init__(self, model: str, model_dir: Path) -> None:
        self.name = f"int8:{model}"
        self._model = Lazy(self.name, partial(_CrossEncoder, model, model_dir))

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        model = self._model.get()
        try:
            return model.score(query, texts)
        except (RuntimeError, MemoryError) as error:
            raise unavailable(self.name, error) from error
