"""What was installed from the marketplace ranks after any own fact that answers about as well."""

import numpy as np

from memory.ranking.weights import INSTALLED_GAP, INSTALLED_WEIGHT


def setbacks(cards: np.ndarray, scores: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    """How much each score must fall.

    No fixed penalty would do: scores are standardised, so among few candidates a hair's difference
    in wording is worth whole points.
    """
    installed = cards["installed"] > 0
    own = ~installed & (cards["event"] == 0)
    as_good = relevance[own] >= INSTALLED_WEIGHT * relevance[installed, None]
    ceilings = np.where(as_good, scores[own], np.inf).min(axis=1, initial=np.inf)
    excess = np.maximum(scores[installed] - ceilings + INSTALLED_GAP, 0)
    falls = np.zeros(len(cards))
    # Up to half the gap is given back, so that those held under one fact keep their order.
    falls[installed] = excess - INSTALLED_GAP / 2 * excess / (1 + excess)
    return falls
