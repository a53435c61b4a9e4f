"""The Agent Skills format, as values and pure functions. Nothing here imports Django."""

from skills.format.archives import read_skills, write_zip
from skills.format.diffs import FileDiff, diff_files
from skills.format.files import SKILL_MD, Problem, SkillFiles, as_text
from skills.format.names import slug
from skills.format.steps import Step, steps_markdown

__all__ = [
    "SKILL_MD",
    "FileDiff",
    "Problem",
    "SkillFiles",
    "Step",
    "as_text",
    "diff_files",
    "read_skills",
    "slug",
    "steps_markdown",
    "write_zip",
]
