"""A skill as the contents of a listing."""

from django.db.models import QuerySet

from core.caller import Caller
from core.errors import Forbidden, InvalidArgument
from marketplace.models import Item
from marketplace.publishing.contents import Piece, key_of
from skills.format.files import as_text
from skills.models import Skill
from skills.services import find_skill, list_skills, read_files


def publishable_skills(caller: Caller) -> QuerySet[Skill]:
    return list_skills(caller).filter(user=caller.user_id, origin="")


def skill_pieces(caller: Caller, name_or_id: str) -> tuple[str, list[Piece]]:
    """The skill's id, and the files of its newest version."""
    caller.require("skills")
    skill = find_skill(caller, name_or_id)
    if not publishable_skills(caller).filter(pk=skill.pk).exists():
        whose = "was installed" if skill.origin else "belongs to an organisation"
        raise Forbidden(f"The skill {skill.name!r} {whose}. Only your own can be published.")
    pieces = []
    for path, data in read_files(skill).files.items():
        if (text := as_text(data)) is None:
            raise InvalidArgument(
                f"The file {path!r} is not UTF-8 text, so it cannot be previewed or scanned. "
                "Remove it from the skill, or save it as UTF-8."
            )
        pieces.append(Piece(key_of(f"file {path}"), Item.Type.FILE.value, text, path=path))
    return skill.uid, pieces
