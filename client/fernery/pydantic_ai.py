"""A Fernery agent as a Pydantic AI agent. Needs the `pydantic-ai` extra."""

import asyncio
from collections.abc import Collection
from typing import Any

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent, FunctionToolset, Tool
from pydantic_ai.capabilities import Instrumentation
from pydantic_ai.models import Model
from pydantic_ai.models.instrumented import InstrumentationSettings

from fernery import results
from fernery.client import Client
from fernery.errors import FerneryError, NotConfigured
from fernery.functions import offered, told_to_the_model


def fernery_toolset(
    client: Client | None = None, *, only: Collection[str] | None = None
) -> FunctionToolset[Any]:
    chosen = client or Client()
    tools = [_tool(chosen, each) for each in offered(chosen.tools(), only)]
    return FunctionToolset(tools, id="fernery")


def fernery_agent(
    model: Model | str,
    client: Client | None = None,
    *,
    only: Collection[str] | None = None,
    tracer: TracerProvider | None = None,
    **options: Any,
) -> Agent[Any, Any]:
    """The agent whose key `client` has, with its tools. Other options go to `Agent`.

    Its role is read again for each request to the model, so an edit in the dashboard holds at once.
    """
    chosen = client or Client()
    if not (own := chosen.resource("GET", "me")["agent"]):
        raise NotConfigured("This key is not an agent's. Make one on the agent's page.")
    options["toolsets"] = [fernery_toolset(chosen, only=only), *options.get("toolsets", ())]
    if tracer:
        settings = InstrumentationSettings(tracer_provider=tracer, include_content=False)
        options["capabilities"] = [Instrumentation(settings), *options.get("capabilities", ())]
    agent = Agent(model, **{"name": own["name"]} | options)

    @agent.instructions
    async def role() -> str:
        return str((await asyncio.to_thread(chosen.resource, "GET", "me"))["agent"]["role"])

    return agent


def span_exporter(client: Client | None = None) -> OTLPSpanExporter:
    """Puts spans on the wire. An account's key reports for all its agents."""
    connection = (client or Client()).connection
    return OTLPSpanExporter(
        f"{connection.url}/v1/traces", headers={"X-API-Key": connection.api_key}
    )


def fernery_tracer(client: Client | None = None) -> TracerProvider:
    """A provider that exports to Fernery alone. What is left is sent when the program ends."""
    provider = TracerProvider()
    provider.add_span_processor(
        BatchSpanProcessor(span_exporter(client), schedule_delay_millis=500)
    )
    return provider


def _tool(client: Client, tool: results.Tool) -> Tool[Any]:
    def run(**arguments: Any) -> str:
        try:
            return client.call(tool.name, **arguments).text
        except FerneryError as error:
            return told_to_the_model(error)

    return Tool.from_schema(run, tool.name, tool.description, tool.parameters, strict=False)
