"""Telling people, in their audit logs, when what they shared answers another department."""

from collections.abc import Iterator
from contextlib import contextmanager

from core.audit import audit
from orgs.models import Question, Release

_LEFT = (Release.State.APPROVED, Release.State.ANSWERABLE)
"""An asker who reads the department anyway was given nothing new."""


@contextmanager
def answers_audited(question: Question) -> Iterator[None]:
    """For whatever leaves a department within the block. The asker is not named."""
    left = Release.objects.filter(target__question=question, state__in=_LEFT)
    before = list(left.values_list("pk", flat=True))
    yield
    new = left.exclude(pk__in=before)
    told = {
        pair
        for sharer in ("drawn_from__root__user", "claim__evidence__root__user", "claim__made_by")
        for pair in new.values_list(sharer, "target__department__name")
        if pair[0] not in (None, question.asker_id)
    }
    for user_id, department in sorted(told):
        subject = f"{department}, {question.organisation.name}"
        audit("read.department_answered", user_id=user_id, subject=subject, actor="A colleague")
