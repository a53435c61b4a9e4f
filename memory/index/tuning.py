"""Upkeep that keeps recall in a large space as quick as in a small one."""

from collections.abc import Iterator

from django.db import connection, transaction
from django.db.models import Count, Sum

from memory.index.graph import ensure_graph
from memory.models import FrequentTerm, Posting, Space

POSTINGS_READ = 500
"""A recall reads at least this many of a term's best postings. Commoner terms are counted here."""


def tune_space(space_id: int) -> Iterator[None]:
    spaces = Space.objects.filter(pk=space_id)
    for space in spaces.annotate(size=Sum("collections__passage_count", default=0)):
        _vacuum()
        _count_frequent_terms(space, space.size)
        ensure_graph(space, space.size)
        spaces.update(tuned_passages=space.size)
    yield from ()


def _vacuum() -> None:
    """Mark new pages as visible to all, so that the index-only scans need not visit them."""
    if not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM (SKIP_LOCKED, INDEX_CLEANUP off) memory_posting, memory_sketch")


@transaction.atomic
def _count_frequent_terms(space: Space, passages: int) -> None:
    counts = Posting.objects.filter(space=space).values_list("term").annotate(count=Count("*"))
    frequent = [
        FrequentTerm(space=space, term=term, share=count / max(passages, count))
        for term, count in counts.filter(count__gte=POSTINGS_READ)
    ]
    FrequentTerm.objects.filter(space=space).delete()
    FrequentTerm.objects.bulk_create(frequent, batch_size=5000, ignore_conflicts=True)
