"""What one speaker says on several occasions becomes a fact, in the words first used."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from uuid import UUID

import numpy as np

from memory.change import Claim, compare, read_claim
from memory.conflicts.finding import related_by_wording
from memory.consolidation.episodes import PAUSE
from memory.consolidation.proposals import Kind, Proposal, journal, live, posted, stated, subject_of
from memory.consolidation.sentences import Said, Sentence, is_machine, sentences_of, word_set
from memory.index.whole import KEYWORDS, tag_in, whole_vectors
from memory.models import Hidden, Memory, MemoryType, Product, Status
from memory.text.words import fold
from memory.writing.identity import normalise

OCCASIONS = 3
# Two sentences say the same if they share this much of their terms' weight; or less, if each is
# all that its message tells and the messages are close in meaning.
_SAME_WORDS = 0.7
_SOME_WORDS = 0.25
_SAME_MEANING = 0.85
_TERMS_LOOKED_UP = 2
_READ_A_TERM = 30
_MOST_EARLIER = 3000
_MOST_COMPARED = 200
_MOST_ORIGINS = 20
_FACTS_CHECKED = 2000
_PASSING = word_set("today tonight yesterday tomorrow now heute gestern hier hoy ayer")
# However often it is made, a promise is not a fact.
_RESOLVING = re.compile(r"\b(?:will|shall|gonna|won['’]t|no matter)\b|['’]ll\b")


def propose_facts(touched: Sequence[Memory], *, stale: Sequence[Product]) -> Iterator[Proposal]:
    if not (new := _promotable(touched)):
        return
    first = new[0][0]
    terms = {term for _, sentence in new for term in _rarest(sentence)}
    earlier = posted(first, terms, each=_READ_A_TERM) - {memory.pk for memory in touched}
    found = stated(first.collection_id).filter(pk__in=earlier, type=MemoryType.EPISODIC)
    others = list(found.order_by("-pk")[:_MOST_EARLIER])
    pool, news = _Pool([*new, *_promotable(others)]), _News([*touched, *others])
    standing = journal(first.collection_id, Kind.FACT).exclude(pk__in=[each.pk for each in stale])
    used: set[UUID] = set()
    for said in new:
        if _subject(said) in used or _occasions(repeats := pool.repeats_of(said)) < OCCASIONS:
            continue
        subjects = {_subject(each) for each in repeats}
        is_known = not used.isdisjoint(subjects) or standing.filter(subject__in=subjects).exists()
        used |= subjects
        (message, sentence), last = repeats[0], repeats[-1][0].at
        if is_known or news.overtake(sentence.text, message.author, last):
            continue
        fields = {
            "author": message.author,
            "at": last,
            "valid_from": message.at,
            "evidence_count": _occasions(repeats),
        }
        origins = list(dict.fromkeys(memory for memory, _ in repeats))[:_MOST_ORIGINS]
        proposal = Proposal(Kind.FACT, _subject(repeats[0]), origins, sentence.text, fields)
        # One that was overtaken does not return until it is said again.
        made = Product.objects.filter(subject=proposal.subject, basis=proposal.basis)
        if not (made.exists() or is_stated_otherwise(proposal)):
            yield proposal


def overtaken(touched: Sequence[Memory]) -> list[Product]:
    """The derived facts that something said since has changed."""
    if not touched:
        return []
    made = live(journal(touched[0].collection_id, Kind.FACT, Kind.NOTE, Kind.MERGE))
    facts = made.exclude(memory__type=MemoryType.EPISODIC).select_related("memory").order_by("-pk")
    if not (products := list(facts[:_FACTS_CHECKED])):
        return []
    news = _News(touched)
    return [
        each
        for each in products
        if (fact := each.memory) and news.overtake(fact.text, fact.author, fact.at)
    ]


def is_stated_otherwise(proposal: Proposal) -> bool:
    """Whether another fact already says it, or a stated one may contradict it."""
    origin = proposal.inputs[0]
    fact = Memory(id=0, collection_id=origin.collection_id, text=proposal.text, **proposal.fields)
    fact.valid_from = fact.valid_from or fact.at
    terms = [term for _, sentence in sentences_of([fact]) for term in _rarest(sentence)]
    # One with no product may also be a derived fact that came in a bundle.
    near = Memory.objects.filter(
        pk__in=posted(origin, terms, each=_MOST_COMPARED), status=Status.CURRENT, product=None
    ).exclude(hidden=Hidden.ARCHIVED)
    rivals = near.exclude(type=MemoryType.EPISODIC).values_list("text", "author")
    return bool(related_by_wording(fact)) or any(
        normalise(text) == normalise(fact.text) and author in (None, fact.author)
        for text, author in rivals
    )


class _News:
    """What some memories claim, by the keys of the change rules."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self._memories = [memory for memory in memories if not is_machine(memory)]

    @cached_property
    def _claims(self) -> dict[str, list[tuple[Memory, Claim]]]:
        claims = defaultdict(list)
        for memory, sentence in sentences_of(self._memories):
            if claim := read_claim(sentence.text):
                for key in claim.keys:
                    claims[key].append((memory, claim))
        return claims

    def overtake(self, text: str, author: str | None, since: datetime) -> bool:
        old = read_claim(text)
        return old is not None and any(
            (finding := compare(old, new, likeness=None)) and finding.certain
            for key in old.keys
            for memory, new in self._claims.get(key, ())
            if memory.at > since and (memory.author == author or old.subject != "i")
        )


class _Pool:
    def __init__(self, said: Sequence[Said]) -> None:
        self._by_term: dict[tuple[str | None, int], list[Said]] = defaultdict(list)
        for memory, sentence in sorted(said, key=_order):
            for term in sentence.terms:
                self._by_term[memory.author, term].append((memory, sentence))
        alone = [memory.pk for memory, _ in said if len(sentences_of([memory])) == 1]
        tag = tag_in(said[0][0].space_id)
        whole = whole_vectors([] if tag == KEYWORDS else alone, tag)
        self._vectors: dict[int, np.ndarray] = dict(
            zip(whole.ids.tolist(), whole.vectors, strict=True)
        )

    def repeats_of(self, said: Said) -> list[Said]:
        """With itself, oldest first."""
        near = {
            (other[0].pk, other[1].text): other
            for term in _rarest(said[1])
            for other in self._by_term[said[0].author, term][-_MOST_COMPARED:]
        }
        return sorted((other for other in near.values() if self._same(said, other)), key=_order)

    def _same(self, said: Said, other: Said) -> bool:
        shared = said[1].shared_with(other[1])
        if (
            shared < _SOME_WORDS
            or said[1].particulars != other[1].particulars
            or _names(said) != _names(other)
        ):
            return False
        one, two = self._vectors.get(said[0].pk), self._vectors.get(other[0].pk)
        is_close = one is not None and two is not None and one @ two >= _SAME_MEANING
        return shared >= _SAME_WORDS or is_close


def _promotable(memories: Sequence[Memory]) -> list[Said]:
    events = [
        each for each in memories if each.type == MemoryType.EPISODIC and not is_machine(each)
    ]
    return [
        (memory, sentence)
        for memory, sentence in sentences_of(events)
        if sentence.stands_alone
        and _PASSING.isdisjoint(sentence.words)
        and not _RESOLVING.search(sentence.text)
    ]


def _order(said: Said) -> tuple[datetime, int]:
    return said[0].at, said[0].pk


def _rarest(sentence: Sentence) -> list[int]:
    return sorted(sentence.terms, key=lambda term: -sentence.terms[term])[:_TERMS_LOOKED_UP]


def _names(said: Said) -> set[str]:
    return {fold(name) for name in said[0].entities if name in said[1].text}


def _subject(said: Said) -> UUID:
    memory, sentence = said
    return subject_of(memory.author, sorted(sentence.terms), sorted(sentence.particulars))


def _occasions(repeats: Sequence[Said]) -> int:
    """Another thread is another occasion, and so is the same one after a pause."""
    count, last = 0, dict[str | None, datetime]()
    for memory, _ in repeats:
        count += memory.thread not in last or memory.at - last[memory.thread] > PAUSE
        last[memory.thread] = memory.at
    return count
