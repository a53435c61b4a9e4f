import threading

import pytest

from gateway import health
from memory import runtime

pytestmark = pytest.mark.django_db


@pytest.fixture
def warm(monkeypatch):
    monkeypatch.setattr(health, "warm", threading.Event())
    monkeypatch.setattr(runtime, "embedder_problem", lambda: None)
    return health.warm


def report(client):
    reply = client.get("/healthz")
    return reply.status_code, reply.json()["status"]


def test_it_fails_until_the_embedder_has_loaded(client, warm):
    assert report(client) == (503, "starting")
    warm.set()
    assert report(client) == (200, "ok")


def test_without_redis_it_is_degraded(client, warm, settings, tmp_path):
    warm.set()
    settings.REDIS_URL = f"unix://{tmp_path}/absent"
    assert report(client) == (200, "degraded")


def test_without_the_embedder_it_is_degraded_and_says_why(client, warm, monkeypatch):
    warm.set()
    monkeypatch.setattr(runtime, "embedder_problem", lambda: "The model is missing.")
    assert report(client) == (200, "degraded")
    assert client.get("/healthz").json()["embedder"] == "The model is missing."
