"""A drafting job, in a worker: gather the text, then let the model write, or outline it."""

from django.db import transaction

from core import llm
from memory.jobs.turn import Lost, Turn
from skills.drafting.asking import NotUsed, ask_model
from skills.drafting.composing import compose
from skills.drafting.gathering import READING_SHARE, gather
from skills.drafting.outline import Passage, outline
from skills.format import SkillFiles
from skills.models import Draft


def run_draft(turn: Turn) -> None:
    job = turn.job
    if not (draft := Draft.objects.filter(job=job).first()):
        raise Lost
    # An upload does not change, so it is read, or transcribed, once.
    if not (job.files and draft.passages):
        job.warnings = []
        draft.title, passages = gather(turn, draft)
        draft.passages, job.state = passages, {"warnings": [*job.warnings]}
        _save(turn, draft, "title", "passages")
    job.warnings = [*job.state["warnings"]]
    turn.advance("writing", READING_SHARE)
    draft.skill_md = _write(turn, draft).skill_md
    turn.check()
    _save(turn, draft, "skill_md", "by_model", "rejected")


def _write(turn: Turn, draft: Draft) -> SkillFiles:
    passages = [Passage(*each) for each in draft.passages]
    draft.by_model, draft.rejected = False, ""
    if llm.is_configured():
        try:
            files = ask_model(
                space_id=turn.job.space_id, title=draft.title, passages=passages, warn=turn.warn
            )
        except NotUsed as refusal:
            draft.rejected = refusal.text
            turn.warn(f"{refusal.why} This is an outline of the source instead.")
        else:
            draft.by_model = True
            return files
    found = outline(passages)
    if not found.steps:
        turn.warn("No steps were found in the source, so its text is given as notes.")
    return compose(found, title=draft.title, warn=turn.warn)


@transaction.atomic
def _save(turn: Turn, draft: Draft, *names: str) -> None:
    Draft.objects.filter(pk=draft.pk).update(**{name: getattr(draft, name) for name in names})
    turn.save()
