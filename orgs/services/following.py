"""Keeping shares in step with their originals and copies. A space learns that an original
changed, and never what it now says."""

from collections.abc import Iterator, Sequence

from django.db.models import Q
from django.utils import timezone

from memory.models import Copy, Memory, Status
from memory.writing.identity import text_key
from memory.writing.succession import GIVER_REPLACED
from orgs.activity import log
from orgs.models import Activity, Share
from orgs.places import names_of


def follow_change(pk: int, change: str, successor: int | None) -> None:
    """For `hooks.memory_changed`."""
    if change == "dismissed" or not Share.objects.filter(Q(original=pk) | Q(memory=pk)).exists():
        return
    memory = Memory.objects.get(pk=pk)
    holds = memory.status == Status.CURRENT and not memory.corrected_at
    for share in Share.objects.filter(original=pk).select_related("memory"):
        same = Copy.objects.filter(memory=share.memory_id, wording=text_key(memory.text))
        if holds and same.exists():
            state = ""
        elif holds:
            state = "edited"
        else:
            state = "corrected" if memory.corrected_at else "superseded"
        # A copy that was marked along with its own original now has a new version to pass on.
        Share.objects.filter(pk=share.pk).update(left_as_is=False)
        for each in _with_those_passed_on(share):
            _tell(each, state)
    if change == "corrected" and successor and memory.succession != GIVER_REPLACED:
        _hand_over(pk, successor)


def forget(pks: Sequence[int]) -> None:
    """For `hooks.memories_erasing`: a copy's shares go with it, and an original's lose its name."""
    touched = Share.objects.filter(Q(memory__in=pks) | Q(original__in=pks))
    if not touched.exists():
        return
    Share.objects.filter(memory__in=pks).delete()
    for share in Share.objects.filter(original__in=pks).select_related("memory"):
        lines = Activity.objects.filter(organisation=share.organisation_id, user=share.user_id)
        lines.filter(action="shared", about=share.memory.uid).update(about="")
    Share.objects.filter(original__in=pks).update(original=None)


def inherit_mark(share: Share) -> None:
    """Passing on an outdated copy does not make it new."""
    marks = Copy.objects.filter(memory=share.original_id or 0, outdated__isnull=False)
    if state := marks.values_list("outdated", flat=True).first():
        _tell(share, state)


def _with_those_passed_on(first: Share) -> Iterator[Share]:
    seen, level = {first.pk}, [first]
    while level:
        yield from level
        further = Share.objects.filter(original__in=[each.memory_id for each in level])
        level = list(further.exclude(pk__in=seen).select_related("memory"))
        seen.update(each.pk for each in level)


def _tell(share: Share, state: str) -> None:
    copy = share.memory
    if state == share.outdated or copy.status != Status.CURRENT:
        return
    Share.objects.filter(pk=share.pk).update(
        outdated=state, outdated_at=timezone.now() if state else None, left_as_is=False
    )
    links = Copy.objects.filter(memory=copy, original=share.original_id)
    # Several people may have passed on one original, and the space is told once.
    if links.exclude(outdated=state or None).update(outdated=state or None):
        news = f"was {state}" if state else "holds again"
        name = names_of([copy.space_id])[copy.space_id]
        verb = f"The original of a memory shared with {name} {news}"
        log(share.organisation, None, "outdated", verb, about=copy.uid, spaces=[copy.space_id])


def _hand_over(pk: int, successor: int) -> None:
    """The space corrected its copy itself, so nothing is left for the sharer to do."""
    Share.objects.filter(memory=pk).update(memory=successor, left_as_is=True)
