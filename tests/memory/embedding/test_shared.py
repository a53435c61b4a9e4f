import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import numpy as np
import pytest
import uvicorn

from memory.embedding import ModelUnavailable, load_embedder, queueing
from memory.embedding.hashed import HashEmbedder
from memory.embedding.queueing import EmbeddingQueue
from memory.embedding.service import application
from tests.support.server import eventually

KEY = "not-a-real-key"


@pytest.fixture(scope="module")
def url(default_embedder):
    config = uvicorn.Config(application(default_embedder, key=KEY), log_config=None)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_it_gives_what_the_model_gives_under_the_same_name(url, default_embedder):
    shared = load_embedder("default", model_dir=Path("/nowhere"), url=url, key=KEY)
    texts = ["", "渡轮七点出发", "half a pair \ud83d", *(f"Ferry {'no. ' * n}" for n in range(35))]

    assert shared.name == default_embedder.name
    for far, near in zip(shared.embed(texts), default_embedder.embed(texts), strict=True):
        assert far.vector @ near.vector > 0.999
        assert far.tokens.shape == near.tokens.shape
        assert np.array_equal(far.offsets, near.offsets)


@pytest.mark.parametrize(
    ("spec", "key", "cause"),
    [("default", "wrong", "check the key"), ("intfloat/e5-small-v2", KEY, "It runs int8:")],
)
def test_a_wrong_key_or_model_is_named(url, spec, key, cause):
    with pytest.raises(ModelUnavailable, match=cause):
        load_embedder(spec, model_dir=Path(), url=url, key=key).embed(["ferry"])


@pytest.mark.parametrize("body", [b"", b"[]", b'{"model": "m", "texts": []}'])
def test_a_malformed_call_is_refused(url, body):
    headers = {"Authorization": f"Bearer {KEY}"}
    reply = httpx2.post(
        f"{url}/v1/token-embeddings", content=body, headers=headers, trust_env=False
    )
    assert reply.status_code == 400


class Gated(HashEmbedder):
    def __init__(self):
        super().__init__(16)
        self.batches, self.gate = [], threading.Event()

    def embed(self, texts, *, query=False):
        self.batches.append(list(texts))
        self.gate.wait()
        if "fail" in texts:
            raise ModelUnavailable("It failed.")
        return super().embed(texts)


@pytest.fixture
def busy():
    """A queue whose one thread is held up."""
    model = Gated()
    queue = EmbeddingQueue(model, threads=1)
    queue.submit(["first"], query=False)
    eventually(lambda: model.batches)
    yield model, queue
    model.gate.set()


def test_questions_go_first_and_together_and_large_calls_take_turns(busy, monkeypatch):
    model, queue = busy
    monkeypatch.setattr(queueing, "BATCH_CHARS", 4)
    asked = [(["a11", "a2", "a3"], False), (["b1"], False), (["q1"], True), (["q2"], True)]
    futures = [queue.submit(texts, query=query) for texts, query in asked]

    model.gate.set()

    for future, (texts, _) in zip(futures, asked, strict=True):
        expected = HashEmbedder(16).embed(texts)
        assert [list(e.vector) for e in future.result(10)] == [list(e.vector) for e in expected]
    assert model.batches[1:] == [["q1", "q2"], ["a2", "a3"], ["b1"], ["a11"]]


def test_a_failure_reaches_its_callers_and_the_queue_goes_on(busy):
    model, queue = busy
    failing = queue.submit(["fail"], query=True)
    model.gate.set()

    with pytest.raises(ModelUnavailable, match="It failed"):
        failing.result(10)
    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(queue.ask, "abcdefgh"))) == 8


def test_a_full_queue_refuses_at_once(busy, monkeypatch):
    monkeypatch.setattr(queueing, "MOST_WAITING_CALLS", 1)
    busy[1].submit(["a"], query=False)
    with pytest.raises(ModelUnavailable, match="too many"):
        busy[1].submit(["b"], query=False)
