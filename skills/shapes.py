"""What the skill tools answer."""

from collections.abc import Iterable, Iterator

from typing_extensions import TypedDict

from skills import labels
from skills.models import Skill


class SkillCard(TypedDict):
    id: str
    name: str
    description: str
    kind: str
    version: int
    triggers: list[str]
    owner: str | None
    origin: str | None
    label: str | None


class ListedSkill(SkillCard):
    score: float | None
    triggered_by: list[str]


class SkillList(TypedDict):
    skills: list[ListedSkill]
    total: int
    next_cursor: str | None
    warnings: list[str]


class StepData(TypedDict):
    number: int
    title: str
    text: str


class FileData(TypedDict):
    path: str
    size: int
    data: str | None


class SkillData(SkillCard):
    steps: list[StepData]
    files: list[FileData]
    file: str
    content: str
    encoding: str
    next_offset: int | None


def card(skill: Skill) -> SkillCard:
    return SkillCard(
        id=skill.uid,
        name=skill.name,
        description=skill.description,
        kind=skill.kind,
        version=skill.version,
        triggers=skill.triggers,
        owner=skill.organisation.name if skill.organisation else None,
        origin=skill.origin or None,
        label=labels.label(skill) or None,
    )


def with_handles(skills: Iterable[Skill]) -> Iterator[tuple[str, Skill]]:
    """What to ask for each by: its name, or its id if an earlier one has that name."""
    seen = set()
    for skill in skills:
        yield skill.uid if skill.name in seen else skill.name, skill
        seen.add(skill.name)
