"""Gathering the memories that a question is then matched with."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from memory.ranking import weights
from memory.ranking.arrays import look_up
from memory.ranking.dates import date_terms
from memory.ranking.shortlist import Ranked, fuse, shortlist, slots_around_best
from memory.ranking.spaces import unrepeated
from memory.ranking.vectors import tag_of
from memory.reading.scope import Scope
from memory.recall import depths, postings, sketches
from memory.recall.ground import Ground
from memory.recall.meaning import Meaning
from memory.recall.pool import Pool
from memory.recall.related import dated_ids, linked_ids
from memory.recall.sieve import Sieve
from memory.recall.trace import Trace

SMALL_PASSAGES = 1200
"""Up to here, reading every card and sketch takes no longer than embedding the question."""
# A list that was cut is read again if the filters left less than this share of it.
_SHARE_THAT_MUST_PASS = 0.75
_LINK_SEEDS = 3

Strictly = Callable[[Sieve], Ranked]


@dataclass(frozen=True, slots=True)
class Candidates:
    cards: np.ndarray
    link: np.ndarray
    lists: list[Ranked]


class Gathering:
    """All that needs no embedding is done on construction, while the question is being embedded."""

    def __init__(self, scope: Scope, ground: Ground, *, wanted: int, trace: Trace) -> None:
        self._scope, self._ground, self._wanted, self._trace = scope, ground, wanted, trace
        self._pool, self._sieve = Pool(scope, ground), Sieve(scope)
        self._sketches: sketches.Sketches | None = None
        if ground.passages <= SMALL_PASSAGES:
            self._pool.read_all()
            largest = max(ground.spaces, key=lambda space: space.passages)
            self._sketches = sketches.all_sketches(scope, tag_of(largest.embedder))
            trace.note("filters", self._ids)
        ranked, self.stats = postings.by_keyword(scope, ground)
        self._by_keyword = self._in_scope(
            ranked, partial(postings.by_keyword_strictly, scope, self.stats)
        )
        trace.note("keywords", self._by_keyword.memories)

        self._links = linked_ids(self._by_keyword.top(_LINK_SEEDS))
        related = list(self._links)
        if not self._pool.is_whole:
            related += dated_ids(scope, ground.question)
            self._read_context([self._by_keyword], related)
        trace.note("related", np.array(related, np.int64))

    def finish(self, meaning: Meaning | None) -> Candidates:
        ranked = [self._by_keyword]
        if meaning:
            ranked.append(self._by_meaning(meaning))
            self._trace.note("meaning", ranked[1].memories)
            self._read_context(ranked)
        cards = self._pool.cards
        link = np.zeros(len(cards))
        if not len(cards):
            return Candidates(cards, link, ranked)
        for pk, strength in self._links.items():
            link[cards["id"] == pk] = strength
        bonus = weights.LINK_SHARE * link + weights.AUTHOR_BONUS * cards["named"]
        if dates := date_terms(cards, self._ground.question.periods):
            bonus += weights.DATE_BONUS * (dates["near_date"] | dates["about_date"])
        eligible = unrepeated(cards) if self._pool.may_repeat else True
        best = shortlist(cards, fuse(ranked, cards["id"]), bonus, eligible)
        self._trace.note("shortlist", cards["id"][best])
        return Candidates(cards.take(best), link[best], ranked)

    def joined(self, candidates: Candidates, ids: Iterable[int]) -> Candidates:
        """With those of some other memories that are in scope."""
        self._pool.read(wanted := list(ids))
        more = self._pool.cards[np.isin(self._ids, wanted)]
        link = np.concatenate([candidates.link, np.zeros(len(more))])
        return Candidates(np.concatenate([candidates.cards, more]), link, candidates.lists)

    @property
    def _ids(self) -> np.ndarray:
        return self._pool.cards["id"]

    def _by_meaning(self, meaning: Meaning) -> Ranked:
        vector, tag = meaning.embedding.vector, meaning.tag
        strictly = partial(sketches.by_meaning_strictly, vector, tag)
        if self._sketches and self._sketches.tag == tag:
            return self._in_scope(self._sketches.by_meaning(vector), strictly)
        # The keywords have shown how much the filters let through.
        if self._sieve.is_fine:
            return self._with_cards(strictly(self._sieve))
        most = max(depths.sketches(self._ground.passages), depths.sifted(self._sieve.share))
        ranked = sketches.by_meaning(self._scope, self._ground, vector, tag, most)
        return (self._in_scope if self._sieve.share == 1 else self._sifted)(ranked, strictly)

    def _in_scope(self, ranked: Ranked, strictly: Strictly) -> Ranked:
        """The head of a list, less what the filters drop. If that leaves too little, more of the
        list is tried; and if that does, it is read again."""
        head = ranked if self._pool.is_whole else ranked.top(weights.LIST_LENGTH)
        passing = head.only(look_up(self._with_cards(head).memories, self._ids)[0])
        listed, kept = _count(head), _count(passing)
        # Filters, or a few long memories, may have taken places that others should have had.
        if not head.cut or kept >= max(self._wanted, _SHARE_THAT_MUST_PASS * listed):
            return passing.top_memories(weights.LIST_LENGTH)
        self._sieve.share = kept / max(len(head.passages), 1)
        return self._sifted(ranked, strictly)

    def _sifted(self, ranked: Ranked, strictly: Strictly) -> Ranked:
        passing = self._sieve.sift(ranked).top_memories(weights.LIST_LENGTH)
        if passing.cut and _count(passing) < max(self._wanted, depths.ENOUGH_SIFTED):
            passing = strictly(self._sieve)
        return self._with_cards(passing)

    def _with_cards(self, ranked: Ranked) -> Ranked:
        self._pool.read(ranked.memories.tolist())
        return ranked

    def _read_context(self, ranked: list[Ranked], ids: Iterable[int] = ()) -> None:
        if not self._pool.is_whole:
            cards = self._pool.cards
            slots = slots_around_best(cards["slot"], fuse(ranked, self._ids)) if len(cards) else []
            self._pool.read(ids, slots)


def _count(ranked: Ranked) -> int:
    return len(set(ranked.memories.tolist()))
