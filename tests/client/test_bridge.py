import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters

from tests.support.server import FERNERY, run_fernery

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": "hello",
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}
INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}


def bridge(env, *lines):
    """Every line that the bridge prints, each of which must be JSON-RPC."""
    stdin = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    result = run_fernery("mcp", env=env, stdin=stdin)
    assert result.returncode == 0, result.stderr
    replies = [json.loads(line) for line in result.stdout.splitlines()]
    assert all(reply["jsonrpc"] == "2.0" for reply in replies)
    return replies


def call(number, name, **arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_client_adds_and_recalls_over_stdio(client_env, mode, version):
    stdio = StdioServerParameters(command=FERNERY[0], args=[*FERNERY[1:], "mcp"], env=client_env)
    text, place = "我们周五在图书馆开会\u2028at nine", {"collection": f"stdio-{mode}"}

    async def converse():
        async with Client(stdio, mode=mode) as client:
            assert client.protocol_version == version
            assert "memory_add" in [tool.name for tool in (await client.list_tools()).tools]
            added = await client.call_tool("memory_add", {"text": text, **place})
            found = await client.call_tool("memory_recall", {"query": "图书馆", **place})
            (hit,) = found.structured_content["hits"]
            assert (hit["id"], hit["text"]) == (added.structured_content["id"], text)
            assert (await client.call_tool("memory_get", {"id": "nosuchmemory"})).is_error

    asyncio.run(converse())


def test_every_request_is_answered_though_stdin_ends_at_once_and_holds_rubbish(client_env):
    calls = [call(number, "memory_stats") for number in range(10)]
    replies = bridge(
        client_env, INITIALIZE, INITIALIZED, "not json", "", "[]", *calls, call(10, "nö\ntool")
    )
    assert [reply["error"]["code"] for reply in replies if reply["id"] is None] == [-32700, -32600]
    answers = {reply["id"]: reply for reply in replies if reply["id"] is not None}
    assert answers.keys() == {"hello", *range(11)}
    assert not any(answers[number]["result"].get("isError") for number in range(10))


def test_a_bad_key_is_reported_to_the_host(client_env):
    (reply,) = bridge(client_env | {"FERNERY_API_KEY": "fr_wrong"}, INITIALIZE, INITIALIZED)
    assert reply["id"] == "hello"
    assert "key" in reply["error"]["message"]


def test_a_server_that_is_down_is_reported_for_each_request(client_env, dead_url):
    replies = bridge(client_env | {"FERNERY_URL": dead_url}, INITIALIZE, call(1, "memory_stats"))
    assert [reply["id"] for reply in replies] == ["hello", 1]
    assert all("Is `fernery serve` running" in reply["error"]["message"] for reply in replies)


def test_an_address_without_a_key_is_said_and_nothing_printed(dead_url):
    result = run_fernery("mcp", "--url", dead_url)
    assert (result.returncode, result.stdout) == (3, "")
    assert "FERNERY_API_KEY" in result.stderr
