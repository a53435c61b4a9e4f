import socket

import pytest


@pytest.fixture(scope="session")
def client_env(server):
    """One account for all client tests, which keep apart by collection."""
    return {"FERNERY_URL": server.url, "FERNERY_API_KEY": server.key("client@example.com")}


@pytest.fixture
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"
