from base64 import b64encode

from pydantic import AliasChoices, Field

from core import limits
from core.arguments import Arguments, LongName, Name
from core.caller import Caller
from core.errors import InvalidArgument
from core.registry import Reply, tool
from memory import rendering
from memory.readers.decoding import decode
from skills import labels
from skills.format import SKILL_MD, SkillFiles, as_text
from skills.models import Skill
from skills.services.access import offered_skills, pick
from skills.services.matching import Match, match_skills
from skills.services.versions import get_version, read_file, read_files
from skills.shapes import FileData, ListedSkill, SkillData, SkillList, StepData, card, with_handles

_BINARY_PART_BYTES = 48 * 1024
_FILES_NAMED_CHARS = 1_200
# Windows saves these in other encodings than UTF-8, and a model cannot read base64.
_TEXT_ENDINGS = (".md", ".txt", ".csv", ".tsv", ".ps1", ".bat", ".sql", ".xml")
# Chat cuts a long result, so a part leaves room for what is said around it.
_CHAT_PART_CHARS = limits.CHAT_RESULT_CHARS - _FILES_NAMED_CHARS - 800


class ListArguments(Arguments):
    task: str = Field(
        "",
        max_length=limits.QUERY_CHARS,
        description="What you are about to do. Omit it to list every skill.",
        validation_alias=AliasChoices("task", "query"),
    )
    limit: int = Field(50, ge=1, le=limits.PAGE_ITEMS)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,9}$", coerce_numbers_to_str=True)


class GetArguments(Arguments):
    name: Name = Field(
        description="The skill's name or id.", validation_alias=AliasChoices("name", "id")
    )
    file: LongName = Field(SKILL_MD, description="An extra file's path, to read that instead.")
    offset: int = Field(0, ge=0, description="Where to go on from, in a long file.")
    download: bool = Field(False, description="For programs: every file in base64, in `files`.")


@tool(title="List skills", capability="skills")
def skill_list(caller: Caller, args: ListArguments) -> Reply[SkillList]:
    """List your skills: written instructions for kinds of work. Give `task` to get just those that
    suit it, best first. Read one with skill_get before you start."""
    skills, task = list(offered_skills(caller)), args.task.strip()
    handles = {skill.pk: handle for handle, skill in with_handles(skills)}
    matches, warnings = (
        match_skills(skills, task) if task else ([Match(each, 0, []) for each in skills], [])
    )
    start = int(args.cursor or 0)
    shown = matches[start : start + args.limit]
    cursor = str(start + args.limit) if len(matches) > start + args.limit else None
    listed = [
        ListedSkill(**card(skill), score=score if task else None, triggered_by=triggers)
        for skill, score, triggers in shown
    ]
    lines = [f"- {handles[each.skill.pk]}: {labels.summary(each.skill)}" for each in shown]
    empty = "No skill suits that task." if task and skills else "No skills."
    return Reply(
        "\n".join([rendering.page(lines, cursor, empty=empty), *warnings]),
        SkillList(skills=listed, total=len(matches), next_cursor=cursor, warnings=warnings),
    )


@tool(title="Read a skill", capability="skills")
def skill_get(caller: Caller, args: GetArguments) -> Reply[SkillData]:
    """Read a skill's instructions, with a playbook's steps, or one of its extra files. The server
    never runs a skill's scripts."""
    skill = pick(offered_skills(caller), args.name)
    version = get_version(skill)
    head, path = SkillFiles.parse(version.skill_md), args.file.removeprefix("./")
    data = head.body.encode() if path == SKILL_MD else read_file(version, path)
    content, encoding, next_offset = _part(caller, path, data, args.offset)
    files = [FileData(path=each["path"], size=each["size"], data=None) for each in version.extras]
    if args.download:
        files = [
            FileData(path=name, size=len(each), data=b64encode(each).decode())
            for name, each in labels.labelled_files(skill, read_files(skill)).files.items()
        ]
    found = SkillData(
        **card(skill),
        steps=[StepData(number=s.number, title=s.title, text=s.text) for s in head.steps],
        files=files,
        file=path,
        content=content,
        encoding=encoding,
        next_offset=next_offset,
    )
    return Reply(_told(skill, head, found), found)


def _part(caller: Caller, path: str, data: bytes, offset: int) -> tuple[str, str, int | None]:
    """What is sent from `offset` on, how it is encoded, and where the next part begins."""
    text = as_text(data)
    if text is None and path.lower().endswith(_TEXT_ENDINGS):
        text = decode(data)
    length = len(data if text is None else text)
    if offset > length:
        raise InvalidArgument(f"offset: the file ends at {length}.")
    if text is None:
        stop = offset + _BINARY_PART_BYTES
        return b64encode(data[offset:stop]).decode(), "base64", stop if stop < length else None
    stop = offset + (_CHAT_PART_CHARS if caller.door == "chat" else limits.SKILL_CHARS)
    return text[offset:stop], "text", stop if stop < length else None


def _told(skill: Skill, head: SkillFiles, found: SkillData) -> str:
    is_head, title = found["file"] == SKILL_MD, f"{skill.kind} {skill.name}"
    opening = f"The {title}" if is_head else f"The file {found['file']} of the {title}"
    parts = [f"{opening}, version {skill.version}."]
    if found["label"]:
        parts[0] += f" [{found['label']}]"
    if is_head and skill.steps:
        parts[0] += f" Take its {rendering.counted(skill.steps, 'step', 'steps')} in order."
    if is_head and head.compatibility:
        parts.append(f"Requirements: {rendering.one_line(head.compatibility)}")
    if found["encoding"] == "base64":
        return f"{parts[0]} It is binary, and is in `content` as base64."
    parts.append(found["content"] or (skill.description if is_head else "It is empty."))
    if found["next_offset"]:
        parts.append(f"[It goes on. Call skill_get again with offset {found['next_offset']}.]")
    elif is_head and (paths := ", ".join(each["path"] for each in found["files"])):
        cut = paths if len(paths) <= _FILES_NAMED_CHARS else f"{paths[:_FILES_NAMED_CHARS]}…"
        parts.append(f"Extra files, which skill_get reads with `file`: {cut}")
    return "\n\n".join(parts)
