from pydantic import Field

from agents_app.services import asking
from agents_app.shapes import Asked
from core import limits
from core.arguments import Arguments, Name
from core.caller import Caller
from core.registry import Reply, tool
from memory import rendering
from memory.arguments import Query


class AskAllArguments(Arguments):
    query: Query = Field(description="A question or keywords, in any language.")
    k: int = Field(8, ge=1, le=limits.HITS)
    collection: Name | None = Field(None, description="Every granted collection if omitted.")
    min_relevance: float | None = Field(
        None, ge=0, le=1, description="Drops less relevant hits. 0 returns the nearest."
    )


class AskArguments(AskAllArguments):
    agent: Name = Field(description="Its name or id.")


@tool(title="Ask an agent", capability="agents")
def memory_ask_agent(caller: Caller, args: AskArguments) -> Reply[Asked]:
    """Search the memory of another agent that has granted you 'read'. Each hit names its owner.
    Nothing is copied."""
    return _reply(asking.ask_agent(caller=caller, **dict(args)))


@tool(title="Ask every agent", capability="agents")
def memory_ask_agents(caller: Caller, args: AskAllArguments) -> Reply[Asked]:
    """Search the memories of all agents that have granted you 'read', ranked together. Each hit
    names its owner. Nothing is copied."""
    return _reply(asking.ask_agents(caller=caller, **dict(args)))


def _reply(asked: Asked) -> Reply[Asked]:
    lines = [rendering.hit(hit) for hit in asked["hits"]] or [asked["refusal"] or ""]
    if asked["asked"]:
        lines.append(f"Asked: {', '.join(asked['asked'])}.")
    return Reply("\n".join([*lines, *asked["warnings"]]), asked)
