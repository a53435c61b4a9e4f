import socket
import threading

import pytest

from gateway import health
from tests.walk.world import build


@pytest.fixture
def world(db, hashed, settings, monkeypatch):
    settings.RATE_LIMIT, settings.ACCOUNT_RATE_LIMITS, settings.METRICS_TOKEN = 0, False, "x" * 32
    monkeypatch.setattr(health, "warm", threading.Event())
    health.warm.set()
    return build()


@pytest.fixture
def _no_names(monkeypatch):
    """A made-up address must never be looked up, let alone called."""

    def refuse(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
