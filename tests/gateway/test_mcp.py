"""The official client against the real server. It checks each result against the tool's schema."""

import asyncio
import base64
import io
import uuid

import httpx2
import pytest
from jsonschema import validate
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from PIL import Image

import fernery
from core import registry
from core.registry import Effect

FACT = "The ferry leaves at 07:10"
AGENTS_TOOLS = {
    *("memory_ask_agent", "memory_ask_agents"),
    *("memory_offer_to_agent", "memory_offers", "memory_offer_resolve"),
}
"""These need agents' keys, and have a test of their own."""


def encoded(content):
    return base64.b64encode(content).decode()


def picture():
    Image.new("RGB", (8, 8), "green").save(file := io.BytesIO(), "PNG")
    return {"data": encoded(file.getvalue()), "filename": "lawn.png", "caption": "A green lawn"}


def one_call_of_each_tool(uid, rival, decision, job):
    note = {"data": encoded(b"The shed is red."), "filename": "shed.txt"}
    return {
        "memory_ingest": note,
        "memory_ingest_media": note | {"wait": 0},
        "memory_add_image": picture(),
        "memory_recall_image": {"query": "lawn"},
        "memory_job": {"id": job["job_id"]},
        "memory_export": {},
        "memory_import": {"data": job["data"], "filename": "bundle"},
        "memory_maintain": {"dry_run": True},
        "memory_describe": {},
        "memory_nest": {"id": uid, "parent": None},
        "memory_open": {"id": uid},
        "memory_explore": {"id": uid},
        "memory_graph": {},
        "memory_answer": {"query": "When does the ferry leave?"},
        "memory_gather": {"query": "Which ferries are there?"},
        "memory_decompose": {"text": "The hay is dry. The gate is shut."},
        "memory_add": {"text": "The hay is dry", "at": "2024-05-06", "metadata": {"floor": 3}},
        "memory_add_many": {"items": [{"text": "Plot 4 is fenced"}]},
        "memory_add_conversation": {"messages": [{"role": "user", "content": "I row on Sundays"}]},
        "memory_recall": {"query": "ferry", "explain": True},
        "memory_context": {"query": "ferry"},
        "memory_get": {"id": uid},
        "memory_list": {},
        "memory_stats": {},
        "memory_update": {"id": uid, "title": "Ferry", "author": None},
        "memory_pin": {"id": uid},
        "memory_feedback": {"id": uid, "helpful": True},
        "memory_history": {"id": uid},
        "memory_asof": {"as_of": "2999-01-01"},
        "memory_conflicts": {},
        "memory_resolve": {"id": rival, "keep": "both"},
        "memory_dismiss": {"id": uid, "restore": True},
        "decision_record": {"scenario": "Crossing", "choice": "The ferry", "premises": [uid]},
        "decision_recall": {"situation": "Crossing", "include_all": True},
        "decision_outcome": {"id": decision, "held": True},
        "memory_correct": {"id": uid, "text": "The ferry leaves at 07:15"},
        "memory_delete": {"id": uid},
        "skill_list": {"task": "Brew some tea"},
        "skill_get": {"name": "brew-tea"},
    }


@pytest.fixture(scope="module")
def key(server):
    secret = server.key("mcp@example.com")
    with fernery.Client(server.url, secret) as owner:
        skill_md = "---\nname: brew-tea\ndescription: Brew a pot of tea.\n---\nWarm the pot."
        owner.resource("POST", "skills", skill_md=skill_md)
    return secret


@pytest.fixture(params=["2026-07-28", "legacy"])
def talk(request, server, key):
    """Runs a conversation, once in each era of the protocol."""

    async def connected(conversation, secret, headers):
        headers = {"Authorization": f"Bearer {secret}", **headers}
        async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
            transport = streamable_http_client(f"{server.url}/mcp", http_client=http)
            async with Client(transport, mode=request.param) as client:
                return await conversation(client)

    return lambda conversation, secret=key, headers=None: asyncio.run(
        connected(conversation, secret, headers or {})
    )


async def call(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


def test_a_client_adds_and_recalls(talk):
    async def conversation(client):
        added = await call(client, "memory_add", text=FACT)
        found = await client.call_tool("memory_recall", {"query": "When does the boat depart?"})
        assert found.structured_content["hits"][0]["id"] == added["id"]
        assert FACT in found.content[0].text

    talk(conversation)


def test_every_tool_takes_and_gives_what_its_schemas_say(talk):
    async def conversation(client):
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        fact = await call(client, "memory_add", text=FACT)
        jobs = [
            {"text": f"I work at {place}.", "collection": fact["id"]}
            for place in ("Northmill", "Eastgate Labs")
        ]
        rival = (await call(client, "memory_add_many", items=jobs))["results"][1]
        decision = await call(client, "decision_record", scenario="Lunch", choice="Soup")
        export = await call(client, "memory_export")
        calls = one_call_of_each_tool(fact["id"], rival["id"], decision["id"], export)
        assert set(listed) - AGENTS_TOOLS == set(calls), "Each tool needs a call in this test."
        for name, arguments in calls.items():
            validate(arguments, listed[name].input_schema)
            validate(await call(client, name, **arguments), listed[name].output_schema)

    talk(conversation)


def test_skills_are_prompts_for_a_key_that_may_read_them(talk, server, key):
    async def with_skills(client):
        [prompt] = (await client.list_prompts()).prompts
        assert (prompt.name, prompt.description) == ("brew-tea", "Brew a pot of tea.")
        skill, task = (await client.get_prompt("brew-tea", {"task": "For two"})).messages
        assert skill.content.text.endswith("Warm the pot.")
        assert task.content.text.endswith("For two")
        with pytest.raises(MCPError, match="no skill named 'juggle'"):
            await client.get_prompt("juggle")

    async def without(client):
        assert (await client.list_prompts()).prompts == []
        with pytest.raises(MCPError, match="lacks the 'skills' capability"):
            await client.get_prompt("brew-tea")

    talk(with_skills)
    with fernery.Client(server.url, key) as owner:
        talk(without, owner.resource("POST", "keys", name="r", capabilities=["read"])["secret"])


@pytest.fixture(scope="module")
def agent_keys(server, key):
    """A scout from the command line, and a writer that may ask it and takes its offers."""
    scout = server.command("key", "create", "--email", "mcp@example.com", "--agent", "scout")
    with fernery.Client(server.url, key) as owner:
        owner.resource("POST", "agents", name="writer")
        owner.resource("POST", "grants", owner="scout", grantee="writer", permission="read")
        owner.resource("POST", "grants", owner="writer", grantee="scout", permission="offer")
        return scout, owner.resource("POST", "agents/writer/keys")["secret"]


def test_the_agents_tools_take_and_give_what_their_schemas_say(talk, agent_keys):
    called = set()

    async def checked(client, name, **arguments):
        [tool] = [each for each in (await client.list_tools()).tools if each.name == name]
        validate(arguments, tool.input_schema)
        validate(data := await call(client, name, **arguments), tool.output_schema)
        called.add(name)
        return data

    async def scout(client):
        fact = await call(client, "memory_add", text=FACT)
        await checked(client, "memory_offer_to_agent", agent="writer", id=fact["id"], note="Times")

    async def writer(client):
        one = await checked(client, "memory_ask_agent", agent="scout", query="ferry")
        every = await checked(client, "memory_ask_agents", query="ferry")
        assert [(hit["text"], hit["agent"]) for hit in one["hits"] + every["hits"]] == [
            (FACT, "scout")
        ] * 2
        [offer] = (await checked(client, "memory_offers"))["offers"]
        answer = await checked(client, "memory_offer_resolve", id=offer["id"], action="accept")
        assert (await call(client, "memory_get", id=answer["copy"]["id"]))["origin"] == "scout"

    talk(scout, agent_keys[0])
    talk(writer, agent_keys[1])
    assert called == AGENTS_TOOLS


def test_the_organisations_tools_take_and_give_what_their_schemas_say(talk, server):
    secret = server.key(f"{uuid.uuid4().hex}@example.com")
    with fernery.Client(server.url, secret) as owner:
        org = owner.resource("POST", "orgs", name="Acme")["id"]
        owner.resource("POST", f"orgs/{org}/departments", name="Sales")

    async def conversation(client):
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        fact = await call(client, "memory_add", text=FACT)
        for name, arguments in [
            ("memory_share", {"id": fact["id"], "to": "company", "answerable": True}),
            ("memory_share", {"id": fact["id"], "withdraw": True}),
            ("memory_org", {}),
            ("memory_org_activity", {"limit": 2}),
        ]:
            validate(arguments, listed[name].input_schema)
            validate(await call(client, name, **arguments), listed[name].output_schema)

    talk(conversation, secret)


def test_the_tools_for_claims_take_and_give_what_their_schemas_say(talk, server):
    secret = server.key(f"{uuid.uuid4().hex}@example.com")
    with fernery.Client(server.url, secret) as owner:
        org = owner.resource("POST", "orgs", name="Acme")["id"]
        owner.resource("POST", f"orgs/{org}/departments", name="Sales")

    async def conversation(client):
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}

        async def checked(name, **arguments):
            validate(arguments, listed[name].input_schema)
            validate(data := await call(client, name, **arguments), listed[name].output_schema)
            return data

        question = await checked("memory_ask_depts", question="When does the ferry leave?")
        await checked("memory_questions", id=question["id"])
        claim = await checked("memory_claim", text=FACT, due_at="2999-01-01T00:00:00Z")
        await checked("memory_claims")
        # These two need a colleague.
        for name, arguments, refusal in [
            ("memory_question_reply", {"id": question["id"], "decline": True}, "was not asked"),
            ("memory_claim_verify", {"id": claim["id"], "question": "When?"}, "Nobody is left"),
        ]:
            validate(arguments, listed[name].input_schema)
            assert refusal in (await client.call_tool(name, arguments)).content[0].text
        await checked("memory_claim_settle", id=claim["id"], outcome="retracted")

    talk(conversation, secret)


def test_an_image_hit_is_an_image_block(talk):
    async def conversation(client):
        await call(client, "memory_add_image", **picture())
        return await client.call_tool("memory_recall_image", {"query": "lawn"})

    text, image = talk(conversation).content
    assert "A green lawn" in text.text
    assert Image.open(io.BytesIO(base64.b64decode(image.data))).size == (8, 8)


@pytest.mark.parametrize(
    ("sent", "read"), [('["barn","roof"]', ["barn", "roof"]), ("barn", ["barn"])]
)
def test_tags_may_arrive_as_a_string(talk, sent, read):
    async def conversation(client):
        added = await call(client, "memory_add", text=f"This has {len(read)} labels", tags=sent)
        return await call(client, "memory_get", id=added["id"])

    assert talk(conversation)["tags"] == read


def test_tools_come_in_the_registrys_order_with_every_annotation(talk):
    listed = talk(lambda client: client.list_tools()).tools
    names = [tool.name for tool in listed]
    assert names == [t.name for t in registry.all_tools() if t.applies is None or t.name in names]
    for tool in listed:
        effect, hints = registry.get_tool(tool.name).effect, tool.annotations
        assert None not in hints.model_dump().values()
        assert hints.read_only_hint == (effect is Effect.READS)
        assert hints.destructive_hint == (effect is Effect.DESTROYS)


def test_a_narrow_key_sees_and_calls_only_its_tools(talk, server, key):
    async def conversation(client):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert "memory_recall" in names
        assert "memory_add" not in names
        return await client.call_tool("memory_add", {"text": FACT})

    wanted = {"name": "Reader", "capabilities": ["read"]}
    reader = httpx2.post(f"{server.url}/api/v1/keys/", json=wanted, headers={"X-API-Key": key})
    refused = talk(conversation, reader.json()["secret"])
    assert refused.is_error
    assert refused.content[0].text.startswith("forbidden: ")


@pytest.mark.parametrize(
    ("tool", "said"), [("memory_add", "text: is required"), ("memory_fly", "no tool named")]
)
def test_a_failure_is_a_result_that_the_model_can_read(talk, tool, said):
    result = talk(lambda client: client.call_tool(tool))
    assert (result.is_error, result.structured_content) == (True, None)
    assert said in result.content[0].text


def test_an_idempotency_key_holds_here_too(talk):
    def add(client):
        return call(client, "memory_add", text="The kiln fires at 1220 degrees")

    replies = [talk(add, headers={"Idempotency-Key": "kiln"}) for _ in range(2)]
    assert [reply["status"] for reply in replies] == ["created", "created"]


def test_no_key_is_401_with_a_challenge(server, failure):
    reply = httpx2.post(f"{server.url}/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert failure(reply) == (401, "unauthenticated")
    assert reply.headers["WWW-Authenticate"].startswith("Bearer")
