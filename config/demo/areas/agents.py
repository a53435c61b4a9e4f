"""Agents with their own memories, which ask one another and hand memories over."""

from contextlib import ExitStack
from typing import Any

from config.demo.sample import item, read
from core import limits
from fernery import Client, FerneryError

_CAPABILITIES = ["read", "write", "time", "decisions", "structure", "agents", "skills"]
_KEY_NAME = "Demo"


def fill(client: Client) -> None:
    story = read("agents")
    with ExitStack() as stack:
        agents = {
            name: stack.enter_context(Client(client.url, _make(client, name, about)))
            for name, about in story["agents"].items()
        }
        for name, about in story["agents"].items():
            _teach(agents[name], about["facts"])
        for grant in story["grants"]:
            client.resource("POST", "grants", **grant)
        for question in story["questions"]:
            _ask(agents[question["from"]], question)
        for offer in story["offers"]:
            _offer(agents[offer["from"]], agents[offer["to"]], offer)
    for name, about in story["agents"].items():
        if about.get("paused"):
            client.resource("POST", f"agents/{name}/pause")


def _make(client: Client, name: str, about: dict[str, Any]) -> str:
    """A new key to the agent, in place of any that an interrupted filling left."""
    try:
        client.resource("POST", f"agents/{name}/resume")
    except FerneryError as error:
        if error.code != "not_found":
            raise
        fields = {"role": about["role"], "mcp_servers": about.get("mcp_servers", [])}
        client.resource("POST", "agents", name=name, capabilities=_CAPABILITIES, **fields)
    for key in client.resource("GET", f"agents/{name}/keys")["results"]:
        if key["name"] == _KEY_NAME:
            client.resource("DELETE", f"keys/{key['id']}")
    return str(client.resource("POST", f"agents/{name}/keys", name=_KEY_NAME)["secret"])


def _teach(agent: Client, facts: dict[str, list[str]]) -> None:
    items = [
        item(text, days_ago=3 * (len(texts) - place), collection=collection)
        for collection, texts in facts.items()
        for place, text in enumerate(texts)
    ]
    agent.call("memory_add_many", items=items)


def _ask(agent: Client, question: dict[str, Any]) -> None:
    """One of the questions has no grant behind it, so that the wire shows a refusal."""
    try:
        agent.call("memory_ask_agent", agent=question["to"], query=question["query"])
    except FerneryError as error:
        if error.code != "not_found":
            raise


def _offer(sender: Client, recipient: Client, offer: dict[str, Any]) -> None:
    [hit] = sender.call("memory_recall", query=offer["about"], k=1, min_relevance=0).data["hits"]
    made = sender.call(
        "memory_offer_to_agent",
        agent=offer["to"],
        id=hit["id"],
        note=offer["note"],
        ttl_days=limits.OFFER_DAYS,
    )
    if offer.get("accepted"):
        recipient.call("memory_offer_resolve", id=made.data["id"], action="accept")
