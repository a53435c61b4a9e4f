"""A model server on loopback: OpenAI's `/v1/embeddings`, and `/v1/rerank` as Cohere shapes it.

    with FakeModelServer(dimensions=768) as server:
        embedder = load_embedder("openai:any", url=server.url, model_dir=...)

Texts are as near each other as the words they share.
"""

import hashlib
import re
import threading

import numpy as np

from tests.fakes.serving import HANG_UP, FakeServer, Raw, Request


class Call(Request):
    @property
    def texts(self):
        texts = self.body.get("input") or self.body.get("documents") or self.body.get("texts")
        return [texts] if isinstance(texts, str) else texts or []


class FakeModelServer(FakeServer):
    """Every attribute may be changed while it runs.

    dimensions: the length of its vectors.
    key: the bearer key it demands, if any.
    fail_on_text: answers 500 to the one request that holds the Nth text received, counting from 1.
    fail_on_word: answers 500 to every request with a text that holds this word.
    down: closes each connection without an answer. The embedder then pauses its calls for
        `memory.embedding.remote.PAUSE_SECONDS`, which a test of recovery sets to 0.
    stalled: holds each request, unanswered, until the server stops.
    reply: a function from the right (status, body) to the one that is sent.
    tei: reranks in the shape of text-embeddings-inference.
    calls: every request it received, also while down.
    """

    call_type = Call

    def __init__(self, dimensions=64, *, key="", fail_on_text=None, fail_on_word=None):
        self.dimensions = dimensions
        self.key = key
        self.fail_on_text = fail_on_text
        self.fail_on_word = fail_on_word
        self.down = False
        self.stalled = False
        self.reply = lambda status, body: (status, body)
        self.tei = False
        self.calls = []
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def __exit__(self, *_):
        self._stopped.set()
        super().__exit__()

    @property
    def texts(self):
        """Every text it received, in order."""
        return [text for call in self.calls for text in call.texts]

    def vector(self, text):
        total = np.zeros(self.dimensions)
        for word in _words(text) or {text}:
            seed = int.from_bytes(hashlib.sha256(word.encode()).digest()[:8])
            total += np.random.default_rng(seed).standard_normal(self.dimensions)
        return total / np.linalg.norm(total)

    def answer(self, call):
        with self._lock:
            before = len(self.texts)
            self.calls.append(call)
        if self.stalled:
            self._stopped.wait()
        if self.down or self._stopped.is_set():
            return HANG_UP
        status, body = self.reply(*self._route(call, before))
        return Raw(body, status)

    def _route(self, call, texts_before):
        if self.key and call.authorization != f"Bearer {self.key}":
            return _error(401, f"Incorrect API key provided: {call.authorization}")
        nth = (self.fail_on_text or 0) - texts_before
        if 0 < nth <= len(call.texts) or any(self.fail_on_word in _words(t) for t in call.texts):
            return _error(500, "The model failed.")
        match call.path.partition("?")[0].removeprefix("/v1"):
            case "/embeddings":
                return self._embeddings(call)
            case "/rerank":
                return self._rerank(call)
        return _error(404, "No such route.")

    def _embeddings(self, call):
        if not call.texts or not all(call.texts):
            return _error(400, "The input cannot be empty.")
        data = [
            {"object": "embedding", "index": i, "embedding": self.vector(text).tolist()}
            for i, text in enumerate(call.texts)
        ]
        tokens = sum(len(text.split()) for text in call.texts)
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return 200, {"object": "list", "model": call.body["model"], "data": data, "usage": usage}

    def _rerank(self, call):
        asked = _words(call.body["query"])
        scores = [len(asked & _words(text)) / max(len(asked), 1) for text in call.texts]
        ranked = sorted(enumerate(scores), key=lambda pair: -pair[1])
        if not self.tei:
            best = ranked[: call.body.get("top_n")]
            return 200, {"results": [{"index": i, "relevance_score": score} for i, score in best]}
        if "texts" not in call.body:
            return 422, b"Failed to deserialize the JSON body: missing field `texts`"
        if len(scores) > 32:
            return _error(413, "The batch is larger than 32.")
        return 200, [{"index": i, "score": score} for i, score in ranked]


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def _error(status, message):
    return status, {"error": {"message": message}}
