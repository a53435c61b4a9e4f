"""Skills as MCP prompts, which hosts offer to their users as commands."""

import mcp_types as types

from core import registry
from core.arguments import storable
from core.caller import Caller
from skills import labels
from skills.services import offered_skills
from skills.shapes import with_handles

_TASK = types.PromptArgument(name="task", description="What to use it on.", required=False)


def list_prompts(caller: Caller) -> types.ListPromptsResult:
    skills = offered_skills(caller) if "skills" in caller.capabilities else ()
    return types.ListPromptsResult(
        prompts=[
            types.Prompt(
                name=handle, title=skill.name, description=labels.summary(skill), arguments=[_TASK]
            )
            for handle, skill in with_handles(skills)
        ]
    )


def get_prompt(caller: Caller, name: str, arguments: dict[str, str]) -> types.GetPromptResult:
    texts = [registry.call(caller, "skill_get", {"name": name}).text]
    if task := storable(arguments.get("task", "")).strip():
        texts.append(f"Use that skill for this task: {task}")
    return types.GetPromptResult(
        messages=[
            types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
            for text in texts
        ]
    )
