"""A language model's summaries of topics."""

from uuid import UUID

from memory.consolidation.proposals import subject_of
from memory.models import Product


def topic_subject(topic_pk: int) -> UUID:
    return subject_of("topic", topic_pk)


def summary_of(topic_pk: int) -> str | None:
    live = Product.objects.filter(subject=topic_subject(topic_pk), memory__hidden=None)
    return live.filter(retired=False).values_list("memory__text", flat=True).first()
