"""The starter skills, and a sample playbook with two versions and an extra file."""

from base64 import b64encode
from dataclasses import replace

from fernery import Client
from skills.format import SkillFiles, steps_markdown, write_zip
from skills.starters import starter_skills

_STEPS = [
    "**Recall what is known.** Call `memory_recall` for the ferry, the paths and what is open.",
    "**Check the dates.** Prefer the newest memory, and say when it was recorded.",
    "**Write the reply.** Follow `references/tone.md`, and give the answer in the first sentence.",
]
_ADDED = "**Say what you do not know.** Never guess a time or a price."
_SAMPLE = SkillFiles(
    name="answer-a-visitor",
    description="A sample. Answer a question about Tansy Holm. Use when a visitor writes in.",
    body=f"# Answer a visitor\n\n{steps_markdown(_STEPS)}",
    metadata={"kind": "playbook", "triggers": "visitor, ferry, opening times"},
    extras={"references/tone.md": b"# Tone\n\nWarm and short. Times on the 24-hour clock.\n"},
)


def fill(client: Client) -> None:
    zipped = b64encode(write_zip([*starter_skills(), _SAMPLE])).decode()
    client.resource("POST", "skills/import", data=zipped, replace=True)
    later = replace(_SAMPLE, body=f"# Answer a visitor\n\n{steps_markdown([*_STEPS, _ADDED])}")
    client.resource("PATCH", f"skills/{later.name}", skill_md=later.skill_md, note="No guessing")
    agents = client.resource("GET", "agents")["results"]
    names = [agent["name"] for agent in agents if "skills" in agent["capabilities"]]
    client.resource("POST", "skills/use-memory-well/assign", agents=names)
    client.resource("POST", f"skills/{later.name}/assign", agents=names[:1])
