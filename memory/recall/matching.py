"""Matching the shortlisted memories' passages with the question."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from memory.index.layout import ORDINAL_BITS, TERMS
from memory.ranking import floor, weights
from memory.ranking.dates import date_terms, past_terms
from memory.ranking.installed import setbacks
from memory.ranking.keywords import KeywordStats
from memory.ranking.question import Question
from memory.ranking.score import Evidence, score_parts
from memory.ranking.shortlist import choose_passages
from memory.ranking.use import use_terms
from memory.ranking.vectors import cosines
from memory.ranking.wordmatch import asked_words, match_words
from memory.recall.candidates import Candidates
from memory.recall.meaning import Meaning
from memory.sql import array, fetch

_INSTALLED = list(weights.TERMS).index("installed")
_PASSAGES = """
SELECT p.id, p.start, p.stop, p.terms,
    coalesce(e.vector, ''), coalesce(e.signs, ''), coalesce(e.marks, '')
FROM unnest(%(ids)s::int8[]) WITH ORDINALITY AS given(id, place)
CROSS JOIN LATERAL (SELECT * FROM memory_passage WHERE id = given.id OFFSET 0) AS p
LEFT JOIN LATERAL (
    SELECT * FROM memory_encoding WHERE passage_id = given.id AND tag = %(tag)s::int4 OFFSET 0
) AS e ON true
ORDER BY given.place
"""


@dataclass(frozen=True, slots=True)
class Scored:
    """A row a shortlisted memory."""

    ids: np.ndarray
    parts: np.ndarray
    relevance: np.ndarray
    spans: np.ndarray
    """Where its best passage starts and stops."""
    contested: np.ndarray
    passes_floor: bool
    evidence: Evidence
    terms: list[bytes]
    """Those of its best passage."""

    def order(self, lifts: np.ndarray | float = 0) -> np.ndarray:
        return np.lexsort((-self.ids, -(self.parts.sum(axis=1) + lifts).round(6)))


def score(
    candidates: Candidates,
    question: Question,
    stats: KeywordStats,
    meaning: Meaning | None,
    as_of: datetime,
) -> Scored:
    cards = candidates.cards
    params = {
        "ids": array(choose_passages(candidates.lists, cards)),
        "tag": meaning and meaning.tag,
    }
    ids, starts, stops, terms, vectors, signs, marks = zip(*fetch(_PASSAGES, params), strict=True)

    sizes = [len(each) // TERMS.itemsize for each in terms]
    keyword_weights = stats.weights_in(np.frombuffer(b"".join(terms), TERMS), sizes)
    asked = asked_words(question, meaning.embedding if meaning else None, stats)
    scale = meaning.scale if meaning else None
    same_word = scale.words.related if scale and scale.words else 0
    matches = match_words(asked, keyword_weights, signs, marks, same_word=same_word)
    own = matches.words @ asked.weights
    cosine = np.full(len(ids), np.nan)
    if meaning:
        cosine[[bool(each) for each in vectors]] = cosines(
            b"".join(vectors), meaning.embedding.vector
        )

    owners = np.array(ids) >> ORDINAL_BITS
    starts_memory = np.concatenate(([True], owners[1:] != owners[:-1]))
    firsts = np.flatnonzero(starts_memory)
    appeal = own if asked.vectors is not None else own + np.fmax(cosine, 0)
    best = np.lexsort((-appeal, starts_memory.cumsum()))[firsts]
    has = np.maximum.reduceat(keyword_weights, firsts) > 0
    cosine = np.fmax.reduceat(cosine, firsts)
    dates = date_terms(cards, question.periods)
    author = cards["named"]
    if ranks := question.mention_ranks:
        # A fact about someone is as much theirs as a message from them.
        author = np.maximum(author, (has[:, stats.columns[-len(ranks) :]] * ranks).max(axis=1))
    evidence = Evidence(
        cards=cards,
        words=np.maximum.reduceat(matches.words, firsts),
        word_weights=asked.weights,
        own=own[best],
        meanings=matches.meanings[best],
        sentence=np.maximum.reduceat(matches.sentence, firsts),
        asks=np.fmax.reduceat(matches.question, firsts),
        keywords=np.maximum.reduceat(keyword_weights @ stats.idf, firsts),
        cosine=np.where(np.isnan(cosine), scale.text.unrelated if scale else 0, cosine),
        exact=has @ floor.rare_shares(question, stats),
        author=author,
        link=candidates.link,
        dates=dates,
        past=past_terms(cards, question, as_of),
        use=use_terms(cards, as_of),
        question=question,
    )
    named = (author > 0) | dates.get("on_date", False) | dates.get("about_date", False)
    signals = floor.Signals(cosine=cosine, own=own[best], has=has, named=named)
    relevance, passes_floor = floor.judge(signals, question, stats, scale)
    parts = score_parts(evidence)
    if cards["installed"].any():
        parts[:, _INSTALLED] = -setbacks(cards, parts.sum(axis=1), relevance)
    relevance = relevance * np.where(cards["inferred"], weights.INFERRED_WEIGHT, 1)
    spans = np.array([starts, stops]).T[best]
    return Scored(
        cards["id"],
        parts,
        relevance,
        spans,
        cards["contested"] > 0,
        passes_floor,
        evidence,
        [terms[row] for row in best.tolist()],
    )
