"""Memories whose tags point at code. The code stays with the client, which sends its digests."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import F, Func, QuerySet, TextField, Value
from django.utils import timezone

from companion import words
from companion.models import Anchor
from core import limits
from core.caller import Caller
from core.errors import Conflict
from memory.access import no_such_memory
from memory.models import Memory
from memory.writing.session import open_memory


def names_in(caller: Caller, repository: str, uid: str | None = None) -> list[str]:
    """Those of the newest memories first."""
    memories = _current(caller, repository)
    if uid and not (memories := memories.filter(uid=uid)).exists():
        raise no_such_memory(uid)
    joined = Func(F("tags"), Value("\n"), function="array_to_string", output_field=TextField())
    pointing = memories.alias(joined=joined).filter(joined__regex=r"(^|\n)(file|fn|commit):")
    lists = pointing.order_by("-at").values_list("tags", flat=True)[: limits.ANCHORS]
    names = dict.fromkeys(tag for tags in lists for tag in tags if tag.startswith(words.ANCHORS))
    return list(names)[: limits.ANCHORS]


@transaction.atomic
def observe(*, caller: Caller, repository: str, digests: Mapping[str, str]) -> list[str]:
    """An anchor's first digest is how its code should be. Gives the memories that went stale."""
    found = list(
        _current(caller, repository).filter(tags__overlap=list(digests)).only("uid", "tags")
    )
    known = {(a.memory_id, a.name): a for a in Anchor.objects.filter(memory__in=found)}
    new, flipped, gone_stale = [], [], []
    for memory in found:
        for name in digests.keys() & memory.tags:
            if (anchor := known.get((memory.pk, name))) is None:
                anchor = Anchor(memory=memory, name=name, digest=digests[name])
                new.append(known.setdefault((memory.pk, name), anchor))
            elif anchor.has_changed != (anchor.digest != digests[name]):
                anchor.has_changed = not anchor.has_changed
                flipped.append(anchor)
        # A tag that a person took off or put on stays so until the code moves again.
        if any(anchor.memory_id == memory.pk for anchor in flipped[-1:]):
            own = (known.get((memory.pk, name)) for name in memory.tags)
            is_stale = any(anchor and anchor.has_changed for anchor in own)
            if _mark(caller, memory.uid, is_stale=is_stale) and is_stale:
                gone_stale.append(memory.uid)
    Anchor.objects.bulk_create(new, ignore_conflicts=True)
    Anchor.objects.bulk_update(flipped, ["has_changed"])
    return gone_stale


@transaction.atomic
def verify(*, caller: Caller, repository: str, uid: str, digests: Mapping[str, str]) -> None:
    """Someone found that it still holds, so the code as it is now is how it should be."""
    names = names_in(caller, repository, uid)
    if missing := [name for name in names if digests.get(name) == ""]:
        raise Conflict(
            f"It points at {', '.join(missing[:5])}, which is not there. Change its tags with "
            "memory_update, or dismiss it."
        )
    with open_memory(caller, uid) as (write, memory):
        tags = [tag for tag in memory.tags if tag != words.STALE]
        write.revise(memory, "verified", tags=tags, verified_at=timezone.now())
        Anchor.objects.filter(memory=memory.pk).delete()
        Anchor.objects.bulk_create(
            Anchor(memory_id=memory.pk, name=n, digest=digests[n]) for n in names if n in digests
        )


def _mark(caller: Caller, uid: str, *, is_stale: bool) -> bool:
    with open_memory(caller, uid) as (write, memory):
        if is_stale == (words.STALE in memory.tags):
            return False
        tags = [tag for tag in memory.tags if tag != words.STALE] + [words.STALE] * is_stale
        write.revise(memory, "its code changed", tags=tags)
    return True


def _current(caller: Caller, repository: str) -> QuerySet[Memory]:
    home = words.home_of(caller, repository)
    held = Memory.objects.filter(space=caller.space.pk, collection__name=home)
    return held.filter(status="current", hidden=None)
