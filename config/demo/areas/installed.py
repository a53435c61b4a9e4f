"""Two of the sample listings, installed: one with rules that wait for review."""

from config.demo.sample import read
from fernery import Client


def fill(client: Client) -> None:
    found = client.resource("GET", "listings")["results"]
    samples = {each["title"]: each["id"] for each in found if each["sample"]}
    client.resource("POST", f"listings/{samples['Growing ferns']}/install")
    agent = next(iter(read("agents")["agents"]))
    made = client.resource("POST", f"listings/{samples['Sourdough basics']}/install", agent=agent)
    verdict = {"action": "accept", "version": made["version"]}
    client.resource("POST", f"listings/installed/{made['id']}/review", **verdict)
