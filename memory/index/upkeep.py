"""Noticing that a space's index needs a worker."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import F, Q, Sum

from memory import runtime
from memory.chores import request_chore
from memory.index.analysis import AnalysedPassage
from memory.index.layout import ANALYSER
from memory.models import Chore, Space
from memory.sql import fetch, free_plans

_FIRST_TUNING = 1000
_GROWTH_BETWEEN_TUNINGS = 1.2
# Smaller writes leave the check for growth to the sweep.
_BULK_PASSAGES = 50

_STATE = "SELECT embedder, analyser FROM memory_space WHERE id = %(space)s"

IndexState = tuple[str, int]


def index_state(space_id: int) -> IndexState:
    """The embedder and the analyser that a space's index was last completed with."""
    [state] = fetch(_STATE, {"space": space_id})
    return state


def labels_of(written: Sequence[AnalysedPassage]) -> Counter[str]:
    """How many of the passages each embedder did; under "", those that have no vectors."""
    return Counter(passage.vectors.label if passage.vectors else "" for passage in written)


def request_upkeep(space_id: int, state: IndexState, written: Counter[str]) -> None:
    """Called by a write, inside its transaction."""
    labels = set(written)
    embedder, analyser = state
    if analyser == 0:
        embedder, analyser = max(labels), ANALYSER
        Space.objects.filter(pk=space_id, analyser=0).update(embedder=embedder, analyser=analyser)
    unembedded = "" in labels and runtime.embedder() is not None
    if unembedded or labels != {embedder} or analyser != ANALYSER:
        request_chore(space_id, Chore.Kind.INDEX)
    if written.total() >= _BULK_PASSAGES:
        with free_plans():
            request_tuning(Q(pk=space_id))


def request_tuning(among: Q) -> None:
    spaces = Space.objects.filter(among).alias(size=Sum("collections__passage_count"))
    grown = Q(size__gte=_FIRST_TUNING, size__gt=F("tuned_passages") * _GROWTH_BETWEEN_TUNINGS)
    shrunk = Q(size__lt=F("tuned_passages") / 2)
    for space_id in spaces.filter(grown | shrunk).values_list("pk", flat=True):
        request_chore(space_id, Chore.Kind.TUNE)


def request_reindexing() -> None:
    """Find the spaces that were indexed with another embedder or analyser, by name alone."""
    model = runtime.embedder()
    same_model = Q(embedder__startswith=f"{model.name} (") if model else Q(embedder="")
    stale = Space.objects.exclude(analyser=0).exclude(same_model, analyser=ANALYSER)
    for space_id in stale.exclude(chores__kind=Chore.Kind.INDEX).values_list("pk", flat=True):
        request_chore(space_id, Chore.Kind.INDEX)
