"""How far a recall reads into its indexes. `python -m benchmarks scale` measures the result."""

from math import isqrt

from memory.index.tuning import POSTINGS_READ
from memory.ranking.weights import LIST_LENGTH

MOST_POSTINGS = 500_000
"""For all of a question's keywords together."""
WIDEST_WALK = 1_000
"""pgvector's limit. A longer list is found by walking on from there."""

# With filters.
LEAST_SHARE = 0.02
"""When less of a list passes, it is quicker to find what passes, and to compare all of that."""
MOST_SIFTED = 4_000
SIFTED_FOR = 110
ENOUGH_SIFTED = 50
FEW_MEMORIES = 25_000


def postings(passages: int, keywords: int) -> int:
    """For each term. A passage that is cut from one term's list loses its gain from that term."""
    return max(min(passages // 10, MOST_POSTINGS // max(keywords, 1)), POSTINGS_READ)


def sketches(passages: int) -> int:
    """Signs only approximate a vector, and the more there are, the more come between by chance."""
    return min(max(2 * isqrt(passages), LIST_LENGTH), WIDEST_WALK)


def sifted(share: float) -> int:
    """How much of a list to try, when this share of it passes the filters."""
    return min(round(SIFTED_FOR / max(share, LEAST_SHARE)), MOST_SIFTED)
