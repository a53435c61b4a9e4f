"""Starting runs: when a caller asks, and when a space has been quiet for a while."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from core import llm
from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from memory.access import readable_collection
from memory.consolidation.asking import CALLS_A_RUN
from memory.jobs.queue import jobs_of, start_job
from memory.models import UNFINISHED, Collection, Job, Pending, Space
from memory.pending import Stage, collections_at

QUIET = timedelta(minutes=30)
BETWEEN_ASKINGS = timedelta(hours=6)
_NAME = "Upkeep"


def runs_of(caller: Caller) -> QuerySet[Job]:
    return jobs_of(caller).filter(kind=Job.Kind.MAINTAIN)


def find_run(caller: Caller, uid: str) -> Job:
    if run := runs_of(caller).filter(uid=uid).first():
        return run
    raise NotFound(f"No run has the id {uid!r}. A run is kept for a week.")


@transaction.atomic
def start_run(
    *, caller: Caller, collection: str | None, dry_run: bool, automatic: bool = False
) -> Job:
    name = readable_collection(caller, collection)
    if collection and not Collection.objects.filter(space=caller.space.pk, name=name).exists():
        raise NotFound(f"There is no collection named {name!r}.")
    options = {"dry_run": dry_run, "automatic": automatic}
    return start_job(
        caller=caller, kind=Job.Kind.MAINTAIN, name=_NAME, collection=name, options=options
    )


@transaction.atomic
def start_undo(*, caller: Caller, uid: str) -> Job:
    run = find_run(caller, uid)
    if run.options.get("dry_run", True):
        raise InvalidArgument("undo: that was a dry run or an undo. Give the id of a real run.")
    return start_job(
        caller=caller,
        kind=Job.Kind.MAINTAIN,
        name=_NAME,
        collection=run.collection,
        options={"undo": uid},
    )


def set_upkeep(*, caller: Caller, consolidates: bool, archive_after_days: int | None) -> None:
    caller.require("manage")
    space = Space.objects.filter(pk=caller.space.pk)
    space.update(consolidates=consolidates, archive_after_days=archive_after_days)


def start_due_runs() -> None:
    """For spaces with something new, and now and then for those whose last run left work over."""
    now = timezone.now()
    jobs = Job.objects.filter(space=OuterRef("pk"))
    runs = jobs.filter(kind=Job.Kind.MAINTAIN, options__dry_run=False)
    latest = Job.objects.filter(kind=Job.Kind.MAINTAIN, options__dry_run=False).order_by(
        "space", "-pk"
    )
    leaving = Job.objects.filter(
        pk__in=latest.distinct("space").values("pk"),
        finished_at__lt=now - BETWEEN_ASKINGS,
        report__left_over__has_any_keys=["archives", *(CALLS_A_RUN if llm.is_configured() else ())],
    )
    new = collections_at(Stage.CONSOLIDATE).values("space")
    stirring = Pending.objects.filter(
        collection__space=OuterRef("pk"), memory__revised_at__gt=now - QUIET
    )
    due = Space.objects.filter(
        Q(pk__in=new) | Q(pk__in=leaving.values("space")),
        ~Exists(stirring),
        ~Exists(jobs.filter(status__in=UNFINISHED)),
        ~Exists(runs.filter(finished_at__gt=now - QUIET)),
        consolidates=True,
    )
    for space in due:
        start_run(caller=Caller(space.ref), collection=None, dry_run=False, automatic=True)
