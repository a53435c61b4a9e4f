"""Models behind an HTTP server: OpenAI's `/embeddings`, and the common `/rerank`."""

import json
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.endpoint import Endpoint
from memory.embedding.base import Embedding, ModelUnavailable
from memory.embedding.lazy import Lazy, unavailable
from memory.embedding.vectors import sigmoid, unit, well_formed

BATCH_SIZE = 32
"""The most that text-embeddings-inference takes by default."""
CONNECT_SECONDS = 2.0
REPLY_SECONDS = 5.0
REPLY_SECONDS_PER_TEXT = 0.5
PAUSE_SECONDS = 5.0
"""How long calls fail at once after the server was unreachable, slow or overloaded."""

_WELL = (float("-inf"), "")
_BUSY_STATUSES = (429, 502, 503, 504)
_MALFORMED = (LookupError, OverflowError, TypeError, ValueError)


class ModelRoute:
    def __init__(self, name: str, *, url: str, route: str, key: str) -> None:
        self._name = name
        self._server = Endpoint(url=url, route=route, key=key)
        self._client = Lazy(name, self._server.connect)
        self._outage = _WELL

    def post(self, body: dict[str, Any], *, texts: int) -> Any:
        try:
            return json.loads(self.exchange(body, texts=texts))
        except ValueError:
            raise self.error("did not answer in JSON") from None

    def exchange(self, body: dict[str, Any], *, texts: int) -> bytes:
        since, cause = self._outage
        if time.monotonic() < since + PAUSE_SECONDS:
            raise self.error(cause)
        seconds = REPLY_SECONDS + REPLY_SECONDS_PER_TEXT * texts
        client = self._client.get()
        if cause:
            # This call finds out whether the server is back. The others need not wait with it.
            self._outage = (time.monotonic() + seconds, cause)
        try:
            reply = self._server.post(client, body, seconds=seconds, connect=CONNECT_SECONDS)
        except TimeoutError:
            raise self._pause(f"did not answer within {seconds:g} s") from None
        except ConnectionError as error:
            raise self._pause(f"could not be reached ({error})") from None
        self._outage = _WELL
        if reply.status != 200:
            cause = f"answered {reply.status}: {self._server.quote(reply.complaint)}"
            raise self._pause(cause) if reply.status in _BUSY_STATUSES else self.error(cause)
        return reply.content

    def error(self, cause: str) -> ModelUnavailable:
        return unavailable(self._name, f"{self._server.address} {cause}")

    def _pause(self, cause: str) -> ModelUnavailable:
        self._outage = (time.monotonic(), cause)
        return self.error(cause)


class OpenAIEmbedder:
    is_remote = True

    def __init__(self, model: str, *, url: str, key: str) -> None:
        self.name = f"openai:{model}"
        self._model = model
        self._endpoint = ModelRoute(self.name, url=url, route="/embeddings", key=key)
        self._dimensions = 0

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Embedding]:
        return [Embedding(unit(row)) for batch in _batches(texts) for row in self._vectors(batch)]

    def _vectors(self, texts: list[str]) -> NDArray[np.float64]:
        body = {"model": self._model, "input": texts, "encoding_format": "float"}
        reply = self._endpoint.post(body, texts=len(texts))
        try:
            vectors = _in_order(reply["data"], "embedding", count=len(texts), axes=2)
        except _MALFORMED:
            cause = f"did not answer with {len(texts)} finite vectors of one length"
            raise self._endpoint.error(cause) from None
        if not vectors.any(axis=1).all():
            raise self._endpoint.error("answered with an empty vector")
        self._dimensions = self._dimensions or vectors.shape[1]
        if vectors.shape[1] != self._dimensions:
            cause = f"changed from {self._dimensions} dimensions to {vectors.shape[1]}"
            raise self._endpoint.error(cause)
        return vectors


class ServerReranker:
    def __init__(self, model: str, *, url: str, key: str) -> None:
        self.name = f"server:{model}"
        self._model = model
        self._endpoint = ModelRoute(self.name, url=url, route="/rerank", key=key)
        self._wants_texts = False

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        try:
            scores = self._scores(well_formed(query), [_sendable(text) for text in texts])
        except _MALFORMED:
            raise self._endpoint.error("did not answer with a finite score for each text") from None
        # llama.cpp answers with logits.
        return (sigmoid(scores) if scores.min() < 0 or scores.max() > 1 else scores).tolist()

    def _scores(self, query: str, texts: list[str]) -> NDArray[np.float64]:
        if not self._wants_texts:
            try:
                return self._ask_as_cohere(query, texts)
            except ModelUnavailable as error:
                # This is how text-embeddings-inference, which has its own shape, refuses.
                if "missing field `texts`" not in error.message:
                    raise
                self._wants_texts = True
        return np.concatenate([self._ask_as_tei(query, batch) for batch in _batches(texts)])

    def _ask_as_cohere(self, query: str, texts: list[str]) -> NDArray[np.float64]:
        body = {"model": self._model, "query": query, "documents": texts, "top_n": len(texts)}
        reply = self._endpoint.post(body, texts=min(len(texts), BATCH_SIZE))
        return _in_order(reply["results"], "relevance_score", count=len(texts), axes=1)

    def _ask_as_tei(self, query: str, texts: list[str]) -> NDArray[np.float64]:
        body = {"query": query, "texts": texts, "truncate": True}
        reply = self._endpoint.post(body, texts=len(texts))
        return _in_order(reply, "score", count=len(texts), axes=1)


def _sendable(text: str) -> str:
    # Servers refuse an empty text, and with it the whole batch.
    return well_formed(text) or " "


def _batches(texts: Sequence[str]) -> list[list[str]]:
    sendable = [_sendable(text) for text in texts]
    return [sendable[i : i + BATCH_SIZE] for i in range(0, len(sendable), BATCH_SIZE)]


def _in_order(items: Any, field: str, *, count: int, axes: int) -> NDArray[np.float64]:
    """One finite value for each input, in the inputs' order."""
    by_index = {item["index"]: item[field] for item in items}
    values = np.array([by_index[i] for i in range(count)], np.float64)
    if len(items) != count or values.ndim != axes or not np.isfinite(values).all():
        raise ValueError
    return values
