"""Memories that are recalled together again and again."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.text import Truncator

from memory.consolidation.proposals import Kind, Proposal, journal, stated, subject_of
from memory.consolidation.sentences import attributed
from memory.models import Edge

LEAST_PRESSURE = 0.4
"""Below it a store is mostly repeats, which are recalled together for that reason alone."""
_RECALLS = 3
_SIZES = range(3, 9)
_EDGES_READ = 5000
_LINE_CHARS = 200


def propose_groups(collection_id: int) -> Iterator[Proposal]:
    """Each member was recalled with every other. A memory is in one group at most."""
    memories = stated(collection_id)
    edges = Edge.objects.filter(
        kind=Edge.Kind.TOGETHER, weight__gte=_RECALLS, source__in=memories, target__in=memories
    ).order_by("-weight", "source", "target")
    partners = defaultdict(list)
    for source, target in edges.values_list("source", "target")[:_EDGES_READ]:
        partners[source].append(target)
        partners[target].append(source)
    groups = journal(collection_id, Kind.GROUP).values_list("inputs", flat=True)
    grouped = {pk for inputs in groups for pk in inputs} if partners else set()
    for seed, others in partners.items():
        members: list[int] = []
        for pk in [seed, *others]:
            if (
                pk not in grouped
                and len(members) < _SIZES[-1]
                and set(members) <= set(partners[pk])
            ):
                members.append(pk)
        if len(members) in _SIZES and (
            found := list(memories.filter(pk__in=members).order_by("pk"))
        ):
            grouped.update(members)
            lines = [Truncator(attributed(m, m.text[:1000])).chars(_LINE_CHARS) for m in found]
            subject = subject_of(Kind.GROUP.value, sorted(members))
            fields = {"type": found[0].type, "at": max(memory.at for memory in found)}
            yield Proposal(Kind.GROUP, subject, found, "\n".join(lines), fields)
