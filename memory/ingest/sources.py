"""Listing, refreshing, polling and removing sources."""

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from memory.ingest.running import polling
from memory.jobs.files import erase_jobs
from memory.jobs.queue import start_job
from memory.models import UNFINISHED, Job, Piece, Source
from memory.writing.deleting import delete_source

_POLLS_A_SWEEP = 100


def sources_of(caller: Caller) -> QuerySet[Source]:
    """Newest first, each with its count of `memories`. One that failed to load is left out."""
    pieces = Piece.objects.filter(source=OuterRef("pk")).exclude(memory=None)
    counted = pieces.values("source").annotate(count=Count("*")).values("count")
    sources = Source.objects.filter(
        Q(loaded_at__isnull=False) | Exists(pieces) | _is_busy(), collection__space=caller.space.pk
    )
    if caller.collection:
        sources = sources.filter(collection__name=caller.collection)
    sources = sources.select_related("collection").order_by("-pk")
    return sources.annotate(memories=Coalesce(Subquery(counted), 0))


def find_source(caller: Caller, uid: str) -> Source:
    if source := sources_of(caller).filter(uid=uid).first():
        return source
    raise NotFound(f"No source has the id {uid!r}.")


def refresh_source(*, caller: Caller, uid: str) -> Job:
    source = _fetched(caller, uid)
    return source.jobs.filter(status__in=UNFINISHED).last() or _fetch_again(caller, source)


def set_polling(*, caller: Caller, uid: str, minutes: int | None) -> Source:
    Source.objects.filter(pk=_fetched(caller, uid).pk).update(**polling(minutes))
    return find_source(caller, uid)


def remove_source(*, caller: Caller, uid: str) -> int:
    source = find_source(caller, uid)
    return delete_source(caller=caller, source=source.name, collection=source.collection.name)


@transaction.atomic
def poll_due_sources() -> None:
    due = Source.objects.filter(~_is_busy(), poll_at__lte=timezone.now()).order_by("poll_at")
    for source in due.select_for_update(skip_locked=True, no_key=True)[:_POLLS_A_SWEEP]:
        Source.objects.filter(pk=source.pk).update(**polling(source.poll_minutes))
        erase_jobs(source.jobs.filter(options__automatic=True))
        _fetch_again(Caller(source.collection.space.ref), source, automatic=True)


def _is_busy() -> Exists:
    return Exists(Job.objects.filter(source=OuterRef("pk"), status__in=UNFINISHED))


def _fetched(caller: Caller, uid: str) -> Source:
    source = find_source(caller, uid)
    if not (source.url or source.query):
        raise InvalidArgument("That source is an uploaded file. Send the file again to update it.")
    return source


def _fetch_again(caller: Caller, source: Source, *, automatic: bool = False) -> Job:
    where = {"url": source.url} if source.url else {"search": source.query}
    return start_job(
        caller=caller,
        kind=Job.Kind.INGEST,
        name=source.name,
        collection=source.collection.name,
        options=source.options | where | {"automatic": automatic},
        source=source,
    )
