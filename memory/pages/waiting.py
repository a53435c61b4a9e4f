"""What waits in the spaces that a person owns: conflicts, flagged decisions and failed jobs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Left

from core.caller import Caller, SpaceRef
from core.pages import EXAMPLES_SHOWN, Example, Matter, url_in
from core.pages.visiting import destinations
from core.visits import Level
from memory.conflicts.listing import open_conflicts_in
from memory.decisions.listing import flagged_among
from memory.decisions.premises import Viewpoint
from memory.jobs.running import HANDLED_ABOVE
from memory.models import UNFINISHED, Conflict, Decision, Job, JobStatus
from memory.rendering import one_line

_CHARS = 120


class _Place(NamedTuple):
    space: SpaceRef
    label: str = ""
    """Empty for the person's own."""

    def url(self, route: str, *args: str) -> str:
        return url_in(self.space.uid if self.label else None, route, *args)


_Places = Mapping[int, _Place]


def in_owned_spaces(caller: Caller) -> Iterator[Matter]:
    places = {caller.space.pk: _Place(caller.space)} | {
        each.space.pk: _Place(each.space, each.label)
        for each in destinations(caller)
        if each.level == Level.OWN
    }
    yield from _conflicts(places)
    yield from _decisions(caller, places)
    yield from _failures(places)


def _conflicts(places: _Places) -> Iterator[Matter]:
    waiting = open_conflicts_in(places)
    if not (counts := _counts(waiting)):
        return
    newest = waiting.order_by("-pk").values_list(
        "space", "uid", Left("earlier__text", _CHARS), Left("later__text", _CHARS), "raised_at"
    )
    examples = [
        Example(
            text=one_line(f"“{earlier}” or “{later}”"),
            url=f"{places[space].url('conflicts')}#conflict-{uid}",
            where=places[space].label,
            at=at,
        )
        for space, uid, earlier, later, at in newest[:EXAMPLES_SHOWN]
    ]
    yield Matter(
        title="Conflicts to settle",
        icon="git-compare-arrows",
        count=counts.total(),
        url=_fullest(places, counts).url("conflicts"),
        examples=examples,
    )


def _decisions(caller: Caller, places: _Places) -> Iterator[Matter]:
    decisions = Decision.objects.filter(space__in=list(places))
    if not (pks := flagged_among(caller, decisions, Viewpoint.present())):
        return
    flagged = decisions.filter(pk__in=pks)
    newest = flagged.order_by("-pk").values_list("space", "uid", Left("choice", _CHARS))
    examples = [
        Example(text=one_line(text), url=places[pk].url("decision", uid), where=places[pk].label)
        for pk, uid, text in newest[:EXAMPLES_SHOWN]
    ]
    yield Matter(
        title="Decisions to review",
        icon="signpost",
        count=len(pks),
        url=_fullest(places, _counts(flagged)).url("decisions"),
        examples=examples,
    )


def _failures(places: _Places) -> Iterator[Matter]:
    """A failure waits until it is retried, discarded, or overtaken by the same work."""
    same_work = Q(source=OuterRef("source")) | Q(name=OuterRef("name"), source=None)
    again = Job.objects.filter(
        same_work,
        space=OuterRef("space"),
        kind=OuterRef("kind"),
        pk__gt=OuterRef("pk"),
        status__in=[*UNFINISHED, JobStatus.DONE, JobStatus.FAILED],
    )
    failed = Job.objects.filter(~Exists(again), space__in=list(places), status=JobStatus.FAILED)
    failed = failed.exclude(kind__in=list(HANDLED_ABOVE))
    failed = failed.exclude(kind=Job.Kind.DRAFT)
    if not (counts := _counts(failed)):
        return
    newest = failed.order_by("-pk").only("space", "uid", "kind", "name", "error", "finished_at")
    examples = [
        Example(
            text=one_line(_failure(job)),
            url=places[job.space_id].url(
                "upkeep_run" if job.kind == Job.Kind.MAINTAIN else "job", job.uid
            ),
            where=places[job.space_id].label,
            at=job.finished_at,
        )
        for job in newest[:EXAMPLES_SHOWN]
    ]
    yield Matter(
        title="Failed jobs",
        icon="circle-alert",
        count=counts.total(),
        url=f"{_fullest(places, counts).url('jobs')}?show=failed",
        examples=examples,
    )


def _failure(job: Job) -> str:
    name = job.name[:_CHARS] or job.get_kind_display()
    return job.error if name in job.error else f"{name}: {job.error}"


def _counts(rows: QuerySet[Conflict] | QuerySet[Decision] | QuerySet[Job]) -> Counter[int]:
    return Counter(dict(rows.order_by().values_list("space").annotate(Count("pk"))))


def _fullest(places: _Places, counts: Counter[int]) -> _Place:
    """Each space has its own list, so the heading leads to the one where most is waiting."""
    return places[max(places, key=counts.__getitem__)]
