"""What the `skills/` resource takes."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from core import limits
from core.arguments import Arguments, Name
from core.errors import InvalidArgument
from core.uploads import FileData
from skills.format import SkillFiles
from skills.format.names import shown

Number = Annotated[int, Field(ge=1, lt=2**31)]


class ExtraFile(Arguments):
    path: str
    text: str | None = None
    data: FileData | None = Field(None, description="Base64, in place of `text`.")

    def contents(self) -> bytes:
        if (self.text is None) == (self.data is None):
            raise InvalidArgument(f"files: give {shown(self.path)} either text or data.")
        return self.data.rewound().read() if self.data else (self.text or "").encode()


class Contents(Arguments):
    skill_md: str | None = Field(None, description="The whole of SKILL.md.")
    files: list[ExtraFile] = Field([], description="Extra files to add or replace.")
    note: str = Field("", max_length=limits.NAME_CHARS, description="What changed.")

    def applied_to(self, base: SkillFiles) -> SkillFiles:
        added: dict[str, bytes] = {}
        for file in self.files:
            if file.path in added:
                raise InvalidArgument(f"files: {shown(file.path)} is listed twice.")
            added[file.path] = file.contents()
        head = base if self.skill_md is None else SkillFiles.parse(self.skill_md)
        return replace(head, extras={**base.extras, **added})


class NewSkill(Contents):
    skill_md: str = Field(description="The whole of SKILL.md.")
    organisation: Name | None = Field(None, description="Its owner's id or name, if not you.")
    agents: list[Name] = Field([], max_length=limits.PAGE_ITEMS)


class SkillChanges(Contents):
    remove: list[str] = Field([], description="Paths of extra files to drop.")
    base: Number | None = Field(
        None, description="The version you edited. What was saved since is merged in, or it is 409."
    )

    def applied_to(self, base: SkillFiles) -> SkillFiles:
        gone = set(self.remove)
        if unknown := gone - base.extras.keys():
            raise InvalidArgument(f"remove: the skill has no file {shown(min(unknown))}.")
        kept = {path: data for path, data in base.extras.items() if path not in gone}
        return super().applied_to(replace(base, extras=kept))


class Import(Arguments):
    data: FileData = Field(description="A zip or a SKILL.md, in base64; or a multipart `file`.")
    organisation: Name | None = Field(None, description="Their owner's id or name, if not you.")
    replace: bool = Field(False, description="Make a new version of any skill of the same name.")


class Assignment(Arguments):
    agents: list[Name] = Field(
        max_length=limits.PAGE_ITEMS, description="All of your agents that are to have it."
    )


class OneVersion(Arguments):
    version: Number


class AnyVersion(Arguments):
    version: Number | None = None


class OneFile(AnyVersion):
    path: str
