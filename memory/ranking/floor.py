"""How relevant a memory is in absolute terms, and whether a question has any answer here."""

import numpy as np

from memory.ranking.calibration import Scale
from memory.ranking.keywords import KeywordStats
from memory.ranking.question import Question

FLOOR = 0.3

_RARE_COUNT = 3
_RARE_SHARE = 0.01


def rare_keywords(question: Question, stats: KeywordStats) -> np.ndarray:
    """Each distinct keyword's share among those that are rare in the language and in the space."""
    rare = np.zeros(len(stats.idf))
    rare[stats.columns[np.array(question.distinctive, bool)]] = 1
    rare *= stats.counts <= max(_RARE_COUNT, _RARE_SHARE * stats.total)
    return rare / max(rare.sum(), 1)


def relevance(
    *,
    cosine: np.ndarray,
    own: np.ndarray,
    coverage: np.ndarray,
    exact: np.ndarray,
    scale: Scale | None,
) -> np.ndarray:
    return np.clip(np.fmax(cosine, coverage), 0, 1)
