"""Gathering the memories that a question is then matched with."""

from dataclasses import dataclass

import numpy as np

from memory import sql
from memory.ranking import weights
from memory.ranking.dates import date_terms
from memory.ranking.keywords import KeywordStats
from memory.ranking.shortlist import Ranked, fuse, missing_neighbours, shortlist
from memory.reading.scope import Scope
from memory.recall import lists
from memory.recall.cards import dated_ids, fetch_cards, linked_ids, merge_cards
from memory.recall.ground import Ground
from memory.recall.meaning import Meaning
from memory.recall.trace import Trace

# A list that was cut is read again if the filters left less than this share of it.
_SHARE_THAT_MUST_PASS = 0.75
_LINK_SEEDS = 3


@dataclass(frozen=True, slots=True)
class Candidates:
    cards: np.ndarray
    link: np.ndarray
    lists: list[Ranked]


def gather(
    scope: Scope,
    ground: Ground,
    *,
    keyword_list: Ranked,
    stats: KeywordStats,
    meaning: Meaning | None,
    wanted: int,
    trace: Trace,
) -> Candidates:
    question = ground.question
    ranked = [keyword_list]
    if meaning:
        ranked.append(lists.by_meaning(scope, ground, meaning.embedding.vector, meaning.tag))
        trace.note("meaning", ranked[1].memories)
    cards = _cards_of(scope, ground, ranked)
    if any(short := [_falls_short(each, cards["id"], wanted) for each in ranked]):
        with sql.free_plans():
            if short[0]:
                ranked[0] = lists.by_keyword_strictly(scope, stats)
            if meaning and short[1]:
                ranked[1] = lists.by_meaning_strictly(scope, meaning.embedding.vector, meaning.tag)
        cards = _cards_of(scope, ground, ranked)
    trace.note("filters", cards["id"])

    links: dict[int, float] = {}
    slots = cards["slot"]
    if len(cards):
        fused = fuse(ranked, cards["id"])
        seeds = np.argsort(-fused, kind="stable")[:_LINK_SEEDS]
        strengths = fused[seeds] / (fused.max() or 1)
        links = linked_ids(dict(zip(cards["id"][seeds].tolist(), strengths.tolist(), strict=True)))
        slots = missing_neighbours(slots, fused)
    others = {*dated_ids(scope, question), *links}.difference(cards["id"].tolist())
    if others or len(slots):
        more = fetch_cards(scope, question, np.fromiter(others, np.int64), slots)
        cards = merge_cards(cards, more)
        trace.note("context", more["id"])
    if not len(cards):
        return Candidates(cards, np.empty(0), ranked)

    link = np.array([links.get(pk, 0) for pk in cards["id"].tolist()])
    bonus = weights.AUTHOR_BONUS * cards["named"] + weights.LINK_SHARE * link
    if dates := date_terms(cards, question.periods):
        bonus += weights.DATE_BONUS * (dates["near_date"] | dates["about_date"])
    best = shortlist(cards, fuse(ranked, cards["id"]), bonus)
    trace.note("shortlist", cards["id"][best])
    return Candidates(cards.take(best), link[best], ranked)


def _cards_of(scope: Scope, ground: Ground, ranked: list[Ranked]) -> np.ndarray:
    ids = np.unique(np.concatenate([each.memories for each in ranked]))
    return merge_cards(fetch_cards(scope, ground.question, ids))


def _falls_short(ranked: Ranked, passing: np.ndarray, wanted: int) -> bool:
    """Whether filters, or a few long memories, took places that others should have had."""
    if not ranked.cut:
        return False
    listed = set(ranked.memories.tolist())
    kept = len(listed.intersection(passing.tolist()))
    return kept < max(wanted, _SHARE_THAT_MUST_PASS * len(listed))
