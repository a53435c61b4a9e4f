"""Taking in one event of a companion's."""

from django.db import transaction
from django.utils import timezone

from companion import anchors, injecting, learning, proposing, words
from companion.arguments import Report
from companion.models import Event
from core.caller import Caller
from fernery.secrets import redact_value
from memory.models import Collection
from memory.writing.store import lock_collections


@transaction.atomic
def record(caller: Caller, repository: str, given: Report) -> bool:
    """False if it had been recorded already."""
    home = words.home_of(caller, repository)
    place = Collection(pk=lock_collections(caller.space.pk, [home])[home], name=home)
    if Event.objects.filter(collection=place, receipt=given.id).exists():
        return False
    said = given.model_dump(include={"subject", "outcome", "instead", "steps", "before", "after"})
    report = given.model_copy(update=redact_value(said)[0] | {"at": min(given.at, timezone.now())})
    event = Event(collection_id=place.pk, receipt=report.id, kind=report.kind, at=report.at)
    match report.kind:
        case "lesson":
            event.memories = learning.learn_lesson(caller, place, report)
        case "work":
            event.memories, event.steps = learning.note_work(caller, place, report), report.steps
        case "checked":
            for uid in report.ids:
                anchors.verify(caller=caller, repository=home, uid=uid, digests=report.digests)
        case _:
            for name in ("subject", "strategy", "tokens_before", "tokens_after", "before", "after"):
                setattr(event, name, getattr(report, name))
            event.memories = report.ids
            injecting.waiting_in(caller).filter(uid__in=report.ids).delete()
    if report.kind != "checked":
        event.save()
    if event.steps:
        proposing.propose_playbook(place, event.steps)
    if report.digests and (
        stale := anchors.observe(caller=caller, repository=home, digests=report.digests)
    ):
        Event.objects.create(
            collection_id=place.pk,
            receipt=event.uid,
            kind=Event.Kind.CHECKED,
            at=report.at,
            memories=stale,
        )
    return True
