"""The skills that ship with Fernery: each folder here is one."""

from functools import cache
from pathlib import Path

from core.errors import NotFound
from skills.format import SKILL_MD, SkillFiles


@cache
def starter_skills() -> tuple[SkillFiles, ...]:
    return tuple(_read(head.parent) for head in sorted(Path(__file__).parent.glob(f"*/{SKILL_MD}")))


def starter_skill(name: str) -> SkillFiles:
    for skill in starter_skills():
        if skill.name == name:
            return skill
    raise NotFound(f"There is no starter skill named {name[:80]!r}.")


def _read(folder: Path) -> SkillFiles:
    paths = [path for path in folder.rglob("*") if path.is_file()]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return SkillFiles.from_files(files)
