import json
import socket

import pytest
from typer.testing import CliRunner

from fernery.cli import build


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


@pytest.fixture
def fernery(client_env):
    def run(*arguments, stdin=None, status=0):
        result = CliRunner().invoke(
            build(), arguments, input=stdin, env=client_env, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run
