"""A person or thing, in the sentences that name them and those they say about themselves."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from uuid import UUID

from memory.consolidation.proposals import Kind, Proposal, journal, live, posted, stated, subject_of
from memory.consolidation.sentences import (
    Said,
    attributed,
    is_machine,
    most_telling,
    sentences_of,
)
from memory.index.claims import is_of_a_document
from memory.models import Memory, MemoryType, Speaker
from memory.text.sentences import is_addressed
from memory.text.terms import entity_term
from memory.text.words import fold

_LEAST_MEMORIES = 3
_SENTENCES = 12
_READ = 300
_NEW_NAMES_A_STEP = 40
_VERSION = re.compile(r"v?[\d.]+")


def profile_subject(name: str) -> UUID:
    return subject_of(Kind.PROFILE.value, fold(name))


def propose_profiles(
    touched: Sequence[Memory], *, is_done: Callable[[UUID], bool]
) -> Iterator[Proposal]:
    """`is_done` says whether the run has been over a subject, and notes that it now has."""
    if not (told := [memory for memory in touched if not is_machine(memory)]):
        return
    mentions = Counter(name for memory in told for name in _names_in(memory))
    names = {profile_subject(name): name for name, _ in reversed(mentions.most_common())}
    standing = journal(told[0].collection_id, Kind.PROFILE)
    known = set(standing.filter(subject__in=names).values_list("subject", flat=True))
    by_use = sorted(names.keys() - known, key=lambda each: (-mentions[names[each]], each))
    for subject in [*sorted(known), *by_use[:_NEW_NAMES_A_STEP]]:
        if not is_done(subject) and (proposal := _profile(names[subject], told[0])):
            own = standing.filter(subject=subject)
            if not own.filter(basis=proposal.basis).exists():
                proposal.replaces = list(live(own))
                yield proposal


def _names_in(memory: Memory) -> list[str]:
    named = [name for name in memory.entities if not is_addressed(name, memory.text)]
    named = [name for name in named if not _VERSION.fullmatch(name)]
    return [memory.author, *named] if memory.author else named


def _profile(name: str, beside: Memory) -> Proposal | None:
    memories = stated(beside.collection_id)
    naming = memories.filter(pk__in=posted(beside, [entity_term(name)], each=_READ))
    speaks = Speaker.objects.filter(collection=beside.collection_id, author=name).exists()
    own = memories.filter(author=name).order_by("-pk")[:_READ] if speaks else []
    read = sorted({*naming, *own}, key=lambda memory: (memory.at, memory.pk), reverse=True)
    if len(read) < _LEAST_MEMORIES:
        return None
    mention = re.compile(rf"(?<![a-z0-9]){re.escape(fold(name))}(?![a-z0-9])")
    said = [
        (memory, sentence)
        for memory, sentence in sentences_of(each for each in read if not is_machine(each))
        if sentence.stands_alone
        and (
            mention.search(fold(sentence.text))
            or (memory.author == name and sentence.is_about_speaker)
        )
    ]
    if len({memory.pk for memory, _ in said}) < _LEAST_MEMORIES:
        return None
    chosen = most_telling(said, [_favour(each) for each in said], _SENTENCES)
    in_time = sorted(chosen, key=lambda each: (each[0].at, each[0].pk))
    lines = [f"[{memory.at.date()}] {attributed(memory, each.text)}" for memory, each in in_time]
    origins = list(dict.fromkeys(memory for memory, _ in chosen))
    fields = {"title": name, "at": in_time[-1][0].at}
    return Proposal(Kind.PROFILE, profile_subject(name), origins, "\n".join(lines), fields)


def _favour(said: Said) -> float:
    """A stated fact comes before a remark, and a remark with names in it before one without."""
    memory, sentence = said
    names = sum(name in sentence.text for name in memory.entities)
    is_fact = memory.type != MemoryType.EPISODIC and not is_of_a_document(memory)
    return 1 + 0.25 * min(names, 2) + 10 * is_fact + 100 * memory.pinned
