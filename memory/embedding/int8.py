"""BERT-shaped models, run as 8-bit integers by CTranslate2."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from memory.embedding import store
from memory.embedding.lazy import Lazy, unavailable
from memory.embedding.local import BATCH_TOKENS, Encoder, States, batches, plain
from memory.embedding.usage import Usage, read_json
from memory.embedding.vectors import sigmoid, well_formed


class _Bert:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self.usage = Usage(**read_json(folder / store.USAGE_FILE))
        self.tokenizer = plain(Tokenizer.from_file(str(folder / "tokenizer.json")))
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def forward(self, ids: list[list[int]], types: list[list[int]] | None = None) -> States:
        return np.array(self._encoder.forward_batch(ids, token_type_ids=types).last_hidden_state)


def load_encoder(model: str, model_dir: Path) -> Encoder:
    bert = _Bert(store.converted(model, model_dir))
    return Encoder(bert.tokenizer, bert.forward, bert.usage)


class _CrossEncoder:
    def __init__(self, model: str, model_dir: Path) -> None:
        folder = store.converted(model, model_dir)
        if not (folder / store.HEAD_FILE).exists():
            raise ValueError("it is not a cross-encoder that gives one score")
        with np.load(folder / store.HEAD_FILE) as head:
            self._head = dict(head)
        self._bert = _Bert(folder)
        self._bert.tokenizer.enable_truncation(self._bert.usage.max_tokens)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        query = well_formed(query)
        pairs = [self._bert.tokenizer.encode(query, well_formed(text)) for text in texts]
        scores = np.empty(len(pairs))
        for batch in batches([len(pair) for pair in pairs], BATCH_TOKENS):
            ids, types = [pairs[i].ids for i in batch], [pairs[i].type_ids for i in batch]
            scores[batch] = sigmoid(self._classify(self._bert.forward(ids, types)[:, 0]))
        return scores.tolist()

    def _classify(self, first_tokens: States) -> States:
        head = self._head
        pooled = np.tanh(first_tokens @ head["dense_weight"].T + head["dense_bias"])
        return pooled @ head["score_weight"][0] + head["score_bias"][0]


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
