"""Each verdict, through the official client against the real server."""

import asyncio

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.memory.decisions.cases import CHOICE, FACT, NEW_FACT, SCENARIO, SITUATION


async def conversation(client):
    async def call(tool, /, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content, result.content[0].text

    async def verdicts(situation=SITUATION, **options):
        data, text = await call("decision_recall", situation=situation, **options)
        assert all(f"[{each['verdict']}," in text for each in data["precedents"])
        return [each["verdict"] for each in data["precedents"]]

    fact, _ = await call("memory_add", text=FACT, key="load")
    old, _ = await call("decision_record", scenario=SCENARIO, choice=CHOICE, premises=[fact["id"]])
    assert await verdicts() == ["applicable"]
    assert await verdicts("Choosing a database for Zephyr") == []
    assert await verdicts("Choosing a database for Zephyr", include_all=True) == ["unrelated"]

    moved, _ = await call("memory_add", text=NEW_FACT, key="load")
    assert moved["flagged"] == [old["id"]]
    assert await verdicts() == ["review"]
    assert await verdicts(as_known_then=True) == ["applicable"]

    noted, _ = await call("decision_outcome", id=old["id"], held=False, actual_choice="Postgres")
    assert [(each["was"], each["now"]) for each in noted["changed"]] == [(FACT, NEW_FACT)]
    assert noted["confidence"] == 1 / 3
    assert await verdicts() == ["applicable", "review"]

    await call("memory_dismiss", id=noted["instead"])
    assert await verdicts(include_all=True) == ["review", "obsolete"]
    await call("memory_delete", id=moved["id"])
    assert await verdicts() == []
    assert await verdicts(include_all=True) == ["obsolete", "obsolete"]


def test_each_verdict_is_shown(server):
    headers = {"Authorization": f"Bearer {server.key('decisions@example.com')}"}

    async def connected():
        async with (
            httpx2.AsyncClient(headers=headers, timeout=60) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            await conversation(client)

    asyncio.run(connected())
