"""From steps and notes to a skill's files, saying what did not fit."""

from collections.abc import Callable
from textwrap import shorten

from core import limits
from skills.drafting.outline import Outline
from skills.format import SkillFiles, slug, steps_markdown
from skills.format.files import DESCRIPTION_CHARS, KIND, PLAYBOOK

Warn = Callable[[str], None]

TITLE_CHARS = 120
_STEPS_CHARS = limits.SKILL_CHARS // 2


def compose(found: Outline, *, title: str, description: str = "", warn: Warn) -> SkillFiles:
    title = " ".join(title.split())[:TITLE_CHARS] or "Draft"
    parts = [f"# {title}"]
    if found.steps:
        parts.append(_steps(found.steps, warn))
    if notes := "\n\n".join(found.notes):
        if len(notes) > limits.DRAFT_NOTES_CHARS:
            warn(
                f"The text besides the steps was cut after {limits.DRAFT_NOTES_CHARS:,} of its "
                f"{len(notes):,} characters."
            )
        parts.append(f"## Notes\n\n{cut(notes, limits.DRAFT_NOTES_CHARS)}")
    description = description or f"{title.rstrip('.?!')}. Use when asked to do this."
    return SkillFiles(
        name=slug(title) or "draft",
        description=shorten(description, DESCRIPTION_CHARS, placeholder="…"),
        body="\n\n".join(parts),
        metadata={KIND: PLAYBOOK} if found.steps else {},
    )


def cut(text: str, most: int) -> str:
    """At the end of a word, if one is near."""
    if len(text) <= most:
        return text
    end = max(text.rfind(space, max(most - 100, 0), most + 1) for space in " \n")
    return text[: end if end > 0 else most].rstrip()


def _steps(steps: list[str], warn: Warn) -> str:
    if len(steps) > limits.DRAFT_STEPS:
        warn(
            f"The source has {len(steps):,} steps. The draft holds the first {limits.DRAFT_STEPS}."
        )
    text = steps_markdown(steps[: limits.DRAFT_STEPS])
    if len(text) > _STEPS_CHARS:
        warn(f"The steps were cut after {_STEPS_CHARS:,} of their {len(text):,} characters.")
    return cut(text, _STEPS_CHARS)
