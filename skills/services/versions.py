"""Reading and writing the versions of a skill. The caller has been checked by now."""

import hashlib
from dataclasses import replace

from django.db.models import QuerySet
from django.utils import timezone

from core import limits
from core.errors import NotFound
from skills.format import SKILL_MD, SkillFiles
from skills.models import Skill, SkillBlob, SkillVersion


def list_versions(skill: Skill) -> QuerySet[SkillVersion]:
    """Newest first."""
    return skill.versions.select_related("author").defer("skill_md").order_by("-number")


def get_version(skill: Skill, number: int | None = None) -> SkillVersion:
    """The newest, unless one is named."""
    number = skill.version if number is None else number
    if not (version := skill.versions.filter(number=number).first()):
        raise NotFound(f"The skill {skill.name!r} has no version {number}.")
    return version


def read_files(skill: Skill, number: int | None = None) -> SkillFiles:
    """A version's whole contents; the newest, unless one is named."""
    version = get_version(skill, number)
    blobs = skill.blobs.filter(sha256__in=[each["sha256"] for each in version.extras])
    data = dict(blobs.values_list("sha256", "data"))
    if any(each["sha256"] not in data for each in version.extras):
        raise NotFound(f"Version {version.number} of {skill.name!r} has just been deleted.")
    extras = {each["path"]: bytes(data[each["sha256"]]) for each in version.extras}
    return replace(SkillFiles.parse(version.skill_md), extras=extras)


def read_file(version: SkillVersion, path: str) -> bytes:
    if path == SKILL_MD:
        return version.skill_md.encode()
    wanted = [each["sha256"] for each in version.extras if each["path"] == path]
    if blob := SkillBlob.objects.filter(skill=version.skill_id, sha256__in=wanted).first():
        return bytes(blob.data)
    raise NotFound(f"The skill has no file {path[: limits.SKILL_PATH_BYTES]!r}.")


def write_version(skill: Skill, files: SkillFiles, *, author_id: int | None, note: str) -> None:
    """Make valid `files` the newest version, and save the skill. Hold the owner's lock."""
    skill.name, skill.description, skill.triggers = files.name, files.description, files.triggers
    skill.steps, skill.digest, skill.updated_at = len(files.steps), files.digest, timezone.now()
    skill.vector, skill.vector_of = None, ""
    skill.version += 1
    skill.save()
    hashes = {path: hashlib.sha256(data).hexdigest() for path, data in files.extras.items()}
    held = set(skill.blobs.values_list("sha256", flat=True))
    fresh = {sha256: files.extras[path] for path, sha256 in hashes.items() if sha256 not in held}
    SkillBlob.objects.bulk_create(
        SkillBlob(skill=skill, sha256=sha256, data=data) for sha256, data in fresh.items()
    )
    skill.versions.create(
        number=skill.version,
        skill_md=files.skill_md,
        extras=[
            {"path": path, "size": len(files.extras[path]), "sha256": sha256}
            for path, sha256 in hashes.items()
        ],
        note=note,
        author_id=author_id,
    )
    _drop_old_versions(skill)


def _drop_old_versions(skill: Skill) -> None:
    if skill.versions.filter(number__lte=skill.version - limits.SKILL_VERSIONS).delete()[0]:
        kept = skill.versions.values_list("extras", flat=True)
        skill.blobs.exclude(sha256__in={file["sha256"] for each in kept for file in each}).delete()
