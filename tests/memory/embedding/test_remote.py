import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from memory.embedding import ModelUnavailable, load_embedder, load_reranker, remote
from tests.fakes.embeddings import FakeModelServer
from tests.support.server import eventually

KEY = "not-a-real-key"


@pytest.fixture
def server():
    with FakeModelServer(dimensions=48, key=KEY) as server:
        yield server


@pytest.fixture
def embedder(server):
    return load_embedder("openai:small", model_dir=Path(), url=server.url, key=KEY)


@pytest.fixture
def reranker(server):
    return load_reranker("server:ranker", model_dir=Path(), url=server.url, key=KEY)


@pytest.mark.parametrize(
    ("given", "called"),
    [
        ("", "/v1/embeddings"),
        ("/v1/", "/v1/embeddings"),
        ("/v1/embeddings", "/v1/embeddings"),
        ("/embeddings", "/embeddings"),
        ("/v1?api-version=1", "/v1/embeddings?api-version=1"),
    ],
)
def test_the_address_may_stop_anywhere(server, given, called):
    url = server.url.removesuffix("/v1") + given
    load_embedder("openai:small", model_dir=Path(), url=url, key=KEY).embed(["a"])
    assert [(call.path, call.body["model"]) for call in server.calls] == [(called, "small")]


def test_texts_go_in_batches_and_come_back_in_order_with_length_one(server, embedder):
    def shuffled_and_scaled(status, body):
        data = [item | {"embedding": [3 * x for x in item["embedding"]]} for item in body["data"]]
        return status, {"data": data[::-1]}

    server.reply = shuffled_and_scaled
    texts = [f"room {i}" for i in range(40)]
    embeddings = embedder.embed(texts)
    assert [len(call.texts) for call in server.calls] == [32, 8]
    assert np.allclose([each.vector for each in embeddings], [server.vector(t) for t in texts])
    assert embeddings[0].tokens is None


def test_an_empty_or_malformed_text_does_not_fail_its_batch(embedder):
    assert len(embedder.embed(["", "a\ud800"])) == 2


def vectors(*rows, indexes=(0, 1, 2)):
    return {"data": [{"index": i, "embedding": row} for i, row in zip(indexes, rows, strict=False)]}


@pytest.mark.parametrize(
    "body",
    [
        b"<html>",
        None,
        {"data": [1, 2]},
        vectors([1]),
        vectors([1], [1], [1]),
        vectors([1], [1], indexes=(0, 0)),
        vectors([1], [1, 2]),
        vectors([1], [float("nan")]),
        vectors([1], [None]),
        vectors([1], [10**400]),
        vectors([1], [0]),
        vectors([], []),
        vectors([[1]], [[1]]),
        vectors("AAAA", "AAAA"),
    ],
)
def test_a_wrong_reply_is_an_error(server, embedder, body):
    server.reply = lambda *_: (200, body)
    with pytest.raises(ModelUnavailable, match="openai:small is unavailable"):
        embedder.embed(["a", "b"])


def test_a_change_of_dimensions_is_an_error(server, embedder):
    embedder.embed(["a"])
    server.dimensions = 96
    with pytest.raises(ModelUnavailable, match="from 48 dimensions to 96"):
        embedder.embed(["a"])


def test_one_failed_text_does_not_stop_the_next(server, embedder):
    server.fail_on_text = 2
    embedder.embed(["a"])
    with pytest.raises(ModelUnavailable, match=r"answered 500.*The model failed"):
        embedder.embed(["b"])
    assert len(embedder.embed(["c"])) == 1


def test_a_server_that_is_down_is_left_alone_for_a_while(server, embedder, monkeypatch):
    server.down = True
    for _ in range(3):
        with pytest.raises(ModelUnavailable, match="could not be reached"):
            embedder.embed(["a"])
    assert len(server.calls) == 1

    server.down = False
    monkeypatch.setattr(remote, "PAUSE_SECONDS", 0)
    assert len(embedder.embed(["a"])) == 1


def test_a_server_that_never_answers_is_given_up_on(server, embedder, monkeypatch):
    monkeypatch.setattr(remote, "REPLY_SECONDS", 0.05)
    monkeypatch.setattr(remote, "REPLY_SECONDS_PER_TEXT", 0)
    server.stalled = True
    with pytest.raises(ModelUnavailable, match="did not answer within"):
        embedder.embed(["a"])


@pytest.mark.parametrize("status", [400, 401, 503])
@pytest.mark.parametrize("key", ["hush-hush", "hush\nhush"])
def test_no_error_repeats_the_key(server, status, key):
    server.reply = lambda _, body: (status, body)
    embedder = load_embedder("openai:small", model_dir=Path(), url=server.url, key=key)
    with pytest.raises(ModelUnavailable) as caught:
        embedder.embed(["a"])
    assert "hush" not in "".join(traceback.format_exception(caught.value))


def test_no_error_repeats_a_secret_in_the_address(server):
    url = server.url.replace("//", "//me:hush@") + "?token=hush"
    with pytest.raises(ModelUnavailable, match="401: check the key") as caught:
        load_embedder("openai:small", model_dir=Path(), url=url).embed(["a"])
    assert "hush" not in caught.value.message


@pytest.mark.parametrize("tei", [False, True])
def test_a_server_scores_texts_in_the_order_given(server, reranker, tei):
    server.tei = tei
    texts = ["the kiln", "a ferry", "ferry times"] * 12
    assert reranker.score("ferry times", texts) == [0, 0.5, 1] * 12
    assert reranker.score("ferry times", []) == []


def test_logits_become_scores_from_zero_to_one(server, reranker):
    results = [{"index": i, "relevance_score": logit} for i, logit in enumerate([-900, 0, 9])]
    server.reply = lambda *_: (200, {"results": results})
    assert reranker.score("q", ["a", "b", "c"]) == pytest.approx([0, 0.5, 1], abs=1e-3)


def test_a_missing_score_is_an_error(server, reranker):
    server.reply = lambda status, body: (status, {"results": body["results"][:1]})
    with pytest.raises(ModelUnavailable, match=r"server:ranker .* score for each text"):
        reranker.score("q", ["a", "b"])


def test_only_one_call_waits_to_see_whether_a_server_is_back(server, embedder, monkeypatch):
    monkeypatch.setattr(remote, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(remote, "REPLY_SECONDS", 0.5)
    server.down = True
    with pytest.raises(ModelUnavailable):
        embedder.embed(["a"])
    server.down, server.stalled = False, True

    with ThreadPoolExecutor(1) as pool:
        pool.submit(embedder.embed, ["b"])
        eventually(lambda: len(server.calls) == 2)
        with pytest.raises(ModelUnavailable):
            embedder.embed(["c"])
    assert len(server.calls) == 2
