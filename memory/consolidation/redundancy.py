"""Near-duplicates: those that may be archived, and those that a model may be asked to merge."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Q

from memory.consolidation.proposals import Kind, Proposal, journal, stated, subject_of
from memory.consolidation.sentences import particulars_of
from memory.index.claims import is_of_a_document
from memory.models import Attachment, Derivation, Edge, Memory, MemoryType, Premise
from memory.text.words import read_words

_AT_ONCE = 500
_ARTICLES = frozenset({"a", "an", "the"})
_IMPORTANT = 0.5


def propose_archives(collection_id: int, *, cold_since: datetime) -> Iterator[Proposal]:
    """Each names the memory to archive, and then one that stays and says all that it says."""
    done = journal(collection_id, Kind.ARCHIVE).values_list("inputs", flat=True)
    # One that is here again was restored, and one that was kept goes on standing for its copies.
    spared = {pk for inputs in done for pk in inputs}
    gone: set[int] = set()
    for older, newer in _pairs(collection_id):
        for cold, keeper in (older, newer), (newer, older):
            is_free = cold.pk not in spared and gone.isdisjoint({cold.pk, keeper.pk})
            if is_free and _says_all(keeper, cold) and _is_cold(cold, cold_since):
                gone.add(cold.pk)
                spared.add(keeper.pk)
                yield Proposal(
                    Kind.ARCHIVE, subject_of(Kind.ARCHIVE.value, cold.pk), [cold, keeper]
                )


def merge_candidates(collection_id: int) -> Iterator[Proposal]:
    """Pairs of facts or rules, of which neither is part of a merge."""
    merges = journal(collection_id, Kind.MERGE)
    judged = set(merges.filter(asks_left=0).values_list("basis", flat=True))
    made = merges.exclude(memory=None).values_list("inputs", flat=True)
    taken = {pk for inputs in made for pk in inputs}
    for pair in _pairs(collection_id):
        pks = [memory.pk for memory in pair]
        fields = {"type": pair[1].type, "author": pair[1].author, "at": pair[1].at}
        proposal = Proposal(Kind.MERGE, subject_of(Kind.MERGE.value, pks), pair, fields=fields)
        if (
            pair[0].type != MemoryType.EPISODIC
            and taken.isdisjoint(pks)
            and proposal.basis not in judged
        ):
            yield proposal


def _pairs(collection_id: int) -> Iterator[tuple[Memory, Memory]]:
    """A message gives its neighbours their sense, and a passage its document: those stay."""
    memories = stated(collection_id).filter(thread=None, contested=False)
    edges = Edge.objects.filter(kind=Edge.Kind.DUPLICATE, source__in=memories, target__in=memories)
    pks = sorted(sorted(pair) for pair in edges.values_list("source", "target"))
    for first in range(0, len(pks), _AT_ONCE):
        batch = pks[first : first + _AT_ONCE]
        found = memories.in_bulk({pk for pair in batch for pk in pair})
        for older, newer in (map(found.get, pair) for pair in batch):
            is_pair = older and newer and (older.type, older.author) == (newer.type, newer.author)
            if (
                is_pair
                and older
                and newer
                and not (is_of_a_document(older) or is_of_a_document(newer))
            ):
                yield older, newer


def _says_all(keeper: Memory, cold: Memory) -> bool:
    """Likeness cannot tell Room 12 from Room 14, so the keeper must have every word, in order."""
    kept, lost = ([word.folded for word in read_words(m.text).words] for m in (keeper, cold))
    remaining = iter(kept)
    return (
        all(word in remaining for word in lost if word not in _ARTICLES)
        and ("not" in particulars_of(kept)) == ("not" in particulars_of(lost))
        and set(cold.tags) <= set(keeper.tags)
        and all(keeper.metadata.get(name) == value for name, value in cold.metadata.items())
        and cold.title in (None, keeper.title)
        and (cold.type != MemoryType.EPISODIC or cold.at.date() == keeper.at.date())
    )


def _is_cold(memory: Memory, since: datetime) -> bool:
    last = max(filter(None, (memory.revised_at, memory.used_at, memory.rated_at)))
    is_valued = (
        memory.pinned or memory.helpful > memory.unhelpful or (memory.importance or 0) >= _IMPORTANT
    )
    if last > since or is_valued or memory.key or memory.external_id:
        return False
    nested = Edge.objects.filter(Q(source=memory) | Q(target=memory), kind=Edge.Kind.NEST)
    holds = (
        Premise.objects.filter(memory=memory),
        Attachment.objects.filter(memory=memory),
        Derivation.objects.filter(origin=memory, memory__hidden=None),
        nested,
    )
    return not any(rows.exists() for rows in holds)
