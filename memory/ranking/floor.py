"""How relevant a memory is in absolute terms, and whether a question has any answer here.

The floor judges the question by its most relevant memory. Cutting single hits instead loses
answers that share little with the question but stand next to one that does.
"""

from dataclasses import dataclass

import numpy as np

from memory.ranking.calibration import Scale
from memory.ranking.keywords import KeywordStats, idf
from memory.ranking.question import Question
from memory.ranking.weights import SHORTLIST

# Likeness is 0 between unrelated texts, 1 for a usual answer, and about 2 for the same text.
_LIKENESS = (0, 1, 2)
_RELEVANCE = (0, 0.6, 1)
# The best of many unrelated memories looks more alike than the best of a few.
_FLOOR_AT_PASSAGES = {1: 0.2, 12: 0.25, 50: 0.27, 300: 0.41}
# Having every keyword counts for this much, and for more where the meaning agrees.
_ALL_KEYWORDS = 0.6
_AND_THE_MEANING = 0.3
_RARE_WORD = 0.45
_NAMED_ALONE = 0.9
_NAMED_AT_LEAST = 0.25
# In a tiny space every word it has looks common, so rarity is judged as if it were this large.
_LEAST_PASSAGES = 100


@dataclass(frozen=True, slots=True)
class Signals:
    """A row a memory."""

    cosine: np.ndarray
    """NaN for a memory with no vectors."""
    own: np.ndarray
    has: np.ndarray
    """Whether it has each distinct keyword."""
    named: np.ndarray
    """Whether the question names its author or its date."""


def floor_for(candidates: int, passages: int) -> float:
    if candidates < SHORTLIST:
        passages = candidates
    sizes, floors = zip(*_FLOOR_AT_PASSAGES.items(), strict=True)
    return float(np.interp(np.log(max(passages, 1)), np.log(sizes), floors))


def rare_shares(question: Question, stats: KeywordStats) -> np.ndarray:
    """Each distinct keyword's share among the question's codes, names and rare words."""
    rarity = _rarity(stats)
    rare = np.zeros(len(rarity))
    columns = stats.columns[np.array(question.distinctive, bool)]
    rare[columns] = rarity[columns]
    return rare / max(rare.sum(), idf(np.array(1), max(stats.total, _LEAST_PASSAGES)))


def judge(
    signals: Signals, question: Question, stats: KeywordStats, scale: Scale | None
) -> tuple[np.ndarray, bool]:
    """Each memory's relevance from 0 to 1, and whether the question passes the floor."""
    rarity = _rarity(stats)
    coverage = signals.has @ rarity / (rarity.sum() or 1)
    by_meaning = _by_meaning(signals, scale)
    relevance = np.fmax(
        by_meaning, coverage * (_ALL_KEYWORDS + _AND_THE_MEANING * np.fmax(by_meaning, 0))
    )
    relevance = np.maximum(relevance, _RARE_WORD * (signals.has @ rare_shares(question, stats) > 0))
    # The less else a question says, the more its author or date is all that it asks for.
    named = max(_NAMED_AT_LEAST, _NAMED_ALONE / (1 + question.topic_size)) * signals.named
    relevance = 1 - (1 - relevance) * (1 - named)
    # Where meaning cannot be judged, a keyword is all there is to go by.
    unjudged = np.isnan(by_meaning) if scale and scale.text.is_measured else True
    passes = (
        relevance.max() >= floor_for(len(relevance), stats.total)
        or (unjudged & (coverage > 0)).any()
    )
    return relevance, bool(passes)


def _rarity(stats: KeywordStats) -> np.ndarray:
    total = max(stats.total, _LEAST_PASSAGES)
    return idf(np.minimum(stats.counts, total), total)


def _by_meaning(signals: Signals, scale: Scale | None) -> np.ndarray:
    if scale is None:
        return signals.cosine
    likeness = scale.text.place(signals.cosine)
    if scale.words:
        likeness = (likeness + scale.words.place(signals.own)) / 2
    return np.interp(likeness, _LIKENESS, _RELEVANCE)
