"""A model server on loopback: OpenAI's `/v1/embeddings`, and `/v1/rerank` as Cohere shapes it.

    with FakeModelServer(dimensions=768) as server:
        embedder = load_embedder("openai:any", url=server.url, model_dir=...)

Texts are as near each other as the words they share.
"""

import hashlib
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


@dataclass(frozen=True)
class Call:
    path: str
    body: dict
    authorization: str | None

    @property
    def texts(self):
        texts = self.body.get("input") or self.body.get("documents") or self.body.get("texts")
        return [texts] if isinstance(texts, str) else texts or []


class FakeModelServer:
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

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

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
        """A status and a body, or None to hang up."""
        with self._lock:
            before = len(self.texts)
            self.calls.append(call)
        if self.stalled:
            self._stopped.wait()
        if self.down or self._stopped.is_set():
            return None
        return self.reply(*self._route(call, before))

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


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.fake.answer(Call(self.path, body, self.headers["Authorization"]))
        if answer is None:
            return
        status, reply = answer
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def _error(status, message):
    return status, {"error": {"message": message}}
