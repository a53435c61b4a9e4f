"""An account's skills, for its export and its deletion."""

from collections.abc import Iterator
from contextlib import suppress

from django.db.models import F

from core import hooks
from core.errors import NotFound
from core.holdings import Consequence, Document, Exported, Goes, Records, Stays
from memory.rendering import counted
from skills.models import Draft, Skill, SkillAssignment, SkillVersion
from skills.services.versions import read_files


@hooks.account_exporting.register
def export(user_id: int) -> Iterator[Exported]:
    for skill in Skill.objects.filter(user=user_id).order_by("name"):
        with suppress(NotFound):
            for path, data in read_files(skill).files.items():
                yield Document(f"skills/{skill.name}/{path}", data)
    versions = SkillVersion.objects.filter(skill__user=user_id).order_by("skill", "number")
    shown = ("number", "skill_md", "extras", "note", "created_at")
    yield Records("skill-versions", versions.values(*shown, name=F("skill__name")).iterator())
    assigned = SkillAssignment.objects.filter(agent__user=user_id).order_by("pk")
    yield Records("skill-assignments", assigned.values(name=F("skill__name"), to=F("agent__name")))
    drafts = Draft.objects.filter(job__space__user=user_id).order_by("pk")
    yield Records("skill-drafts", drafts.values("title", "skill_md"))


@hooks.account_consequences.register
def consequences(user_id: int) -> Iterator[Consequence]:
    if count := Skill.objects.filter(user=user_id).count():
        yield Goes(f"{counted(count, 'skill', 'skills')}, with every version")
    written = SkillVersion.objects.filter(author=user_id, skill__organisation__isnull=False)
    if written.exists():
        yield Stays("Your edits to the skills of an organisation that goes on, without your name")
