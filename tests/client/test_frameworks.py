"""LangChain and Pydantic AI, by the manual's examples, with a fake model."""

import asyncio

import pytest
from langchain_core.messages import ToolMessage

from agents_app.models import Agent, WireEvent
from fernery import Client
from fernery.errors import NotConfigured
from fernery.langchain import FerneryRetriever, fernery_tools
from fernery.pydantic_ai import fernery_agent
from tests.fakes.llm import FakeLanguageModel, Use
from tests.support.agents import make_agent
from tests.support.sdk import run_examples

HAY = "The hay in the north barn is dry."


@pytest.fixture
def model(monkeypatch):
    with FakeLanguageModel() as fake:
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        yield fake


def test_a_langchain_agent_remembers_and_its_retriever_finds_it(sdk, model, capsys):
    model.say(Use("memory_add", {"txet": HAY}), Use("memory_add", {"text": HAY}), "Noted.")
    names = run_examples("langchain")
    failed, stored = (m for m in names["reply"]["messages"] if isinstance(m, ToolMessage))
    assert (failed.status, stored.artifact["status"]) == ("error", "created")
    assert "txet" in model.calls[1].results[0]
    assert HAY in capsys.readouterr().out

    retriever = FerneryRetriever(client=sdk)
    [found] = asyncio.run(retriever.ainvoke("dry hay", k=1))
    assert (found.id, found.metadata["collection"]) == (stored.artifact["id"], "default")
    assert retriever.invoke("dry hay", collection="other") == []
    [recall] = fernery_tools(sdk, only=["memory_recall"])
    assert HAY in asyncio.run(recall.ainvoke({"query": "hay"}))


def test_a_pydantic_agent_has_its_own_tools_and_todays_role(sdk, owner, model):
    scout = make_agent(owner, "scout", role="Look at barns.", capabilities=["read"])
    agent = fernery_agent("openai-chat:fake", Client(sdk.url, scout.key))
    model.say(Use("memory_get", {"id": "none"}), "No.", "Still no.")
    assert (agent.name, agent.run_sync("Anything?").output) == ("scout", "No.")
    assert model.calls[1].results[0].startswith("not_found")
    assert ("memory_recall" in model.calls[0].tools, "memory_add" in model.calls[0].tools) == (
        True,
        False,
    )
    Agent.objects.update(role="Look at boats.")
    agent.run_sync("And now?")
    assert ("barns" in model.calls[0].prompt, "boats" in model.calls[2].prompt) == (True, True)
    with pytest.raises(NotConfigured):
        fernery_agent("openai-chat:fake", sdk)


def test_the_three_agents_of_the_manual_work_together_on_the_wire(sdk, model, capsys):
    model.say(Use("memory_add", {"text": HAY}), "Noted.")
    model.say(Use("memory_ask_agent", {"agent": "scout", "query": "Is the hay dry?"}))
    model.say(
        Use("write_up", {"notes": HAY}), "The hay can be baled.", lambda call: call.results[-1]
    )
    run_examples("pydantic-ai")["tracer"].force_flush()
    assert "The hay can be baled." in capsys.readouterr().out
    assert HAY in model.calls[3].results[0]
    names = dict(Agent.objects.values_list("pk", "name"))
    arrows = {
        (event.reported, names[event.agent_id], names[target])
        for event in WireEvent.objects.all()
        for target in event.targets
    }
    assert arrows == {(False, "planner", "scout"), (True, "planner", "writer")}
