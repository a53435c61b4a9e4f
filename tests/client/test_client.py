from datetime import UTC, datetime

import pytest

from fernery import Client, FerneryError


@pytest.fixture
def client(client_env, monkeypatch):
    for name, value in client_env.items():
        monkeypatch.setenv(name, value)
    with Client() as client:
        yield client


def failure(function, *arguments, **named):
    with pytest.raises(FerneryError) as raised:
        function(*arguments, **named)
    return raised.value


def test_a_call_returns_the_tools_text_and_data(client):
    at = datetime(2024, 5, 1, 9, 30, tzinfo=UTC)
    added = client.call("memory_add", text="The kiln is lit", at=at, collection="sdk")
    found = client.call("memory_get", id=added.data["id"])
    assert found.tool == "memory_get"
    assert "The kiln is lit" in found.text
    assert datetime.fromisoformat(found.data["at"]) == at


def test_the_servers_errors_keep_their_code_and_status(client):
    errors = [
        failure(client.call, "memory_get", id="nosuchmemory"),
        failure(client.call, "memory_add", txet="misspelt"),
        failure(Client(client.url, "fr_wrong").call, "memory_stats"),
    ]
    assert [(error.status, error.code) for error in errors] == [
        (404, "not_found"),
        (400, "invalid_argument"),
        (401, "unauthenticated"),
    ]
    assert "txet" in errors[1].message


def test_a_server_that_is_down_or_is_not_fernery_is_told_apart(client, dead_url):
    assert failure(Client(dead_url).call, "memory_stats").code == "unreachable"
    assert failure(Client(f"{client.url}/elsewhere").call, "memory_stats").code == "bad_reply"


def test_a_proxy_is_not_used_for_loopback(client, dead_url, monkeypatch):
    monkeypatch.setenv("http_proxy", dead_url)
    monkeypatch.setenv("no_proxy", "")
    with Client() as direct:
        assert direct.call("memory_stats").tool == "memory_stats"


@pytest.mark.parametrize(
    ("url", "key", "named"),
    [
        ("localhost:8700", "fr_a", "FERNERY_URL"),
        ("http://127.0.0.1:99999", "fr_a", "FERNERY_URL"),
        ("http://127.0.0.1:8700", "", "FERNERY_API_KEY"),
        ("http://127.0.0.1:8700", "fr_a\nX-Other: b", "FERNERY_API_KEY"),
        ("http://127.0.0.1:8700", "fr_…", "FERNERY_API_KEY"),
    ],
)
def test_a_bad_address_or_key_is_refused_before_anything_is_sent(url, key, named):
    error = failure(Client, url, key)
    assert error.code == "not_configured"
    assert named in error.message
