"""Placing new memories in the tree and linking them, off the path of the write."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from memory.chores import request_chore
from memory.graph.linking import link_collection
from memory.models import UNFINISHED, Chore, Job
from memory.pending import Stage, collections_at
from memory.tree.placing import place_pending

Step = Callable[[int], Iterator[object]]
"""Takes a collection's queue through one stage, yielding after each commit."""

STEPS: dict[Stage, Step] = {Stage.PLACE: place_pending, Stage.LINK: link_collection}

# A tree is better, and sooner, made from the whole of a file than from each batch of it.
_LONGEST_WAIT_FOR_A_LOAD = timedelta(minutes=30)


def organise_space(space_id: int) -> Iterator[object]:
    for stage, step in sorted(STEPS.items()):
        for pk in collections_at(stage).filter(space=space_id).values_list("pk", flat=True):
            yield from step(pk)


def request_organising() -> None:
    loading = Job.objects.filter(
        space=OuterRef("space"),
        kind__in=[Job.Kind.INGEST, Job.Kind.IMPORT],
        status__in=UNFINISHED,
        created_at__gt=timezone.now() - _LONGEST_WAIT_FOR_A_LOAD,
    )
    owed = collections_at(*STEPS).filter(~Exists(loading))
    for space_id in owed.values_list("space", flat=True).distinct():
        request_chore(space_id, Chore.Kind.ORGANISE, again=False)
