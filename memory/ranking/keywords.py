"""BM25 over a question's keywords."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from memory.ranking.arrays import look_up
from memory.ranking.shortlist import NOTHING, Ranked
from memory.text.terms import WEIGHT_UNIT, Keyword

_SCORE_STEPS = 1 << 18
_PLACES = 1 << 28


class Postings(NamedTuple):
    term: int
    passages: np.ndarray
    weights: np.ndarray


class KeywordStats:
    """A question's distinct keywords, and how rare each is among the passages searched."""

    def __init__(
        self, keywords: Sequence[Keyword], counts: Mapping[int, float], total: int
    ) -> None:
        distinct: dict[int, int] = {}
        self.columns = np.array(
            [distinct.setdefault(k.terms[0], len(distinct)) for k in keywords], int
        )
        """For each keyword of the question, its index among the distinct ones."""
        self._column_of = {
            term: column
            for keyword, column in zip(keywords, self.columns.tolist(), strict=True)
            for term in keyword.terms
            if term in counts
        }
        self.counts = np.zeros(len(distinct))
        for term, column in self._column_of.items():
            self.counts[column] += counts[term]
        self.total = total
        self.idf = idf(np.minimum(self.counts, total), total)

    @property
    def terms(self) -> list[int]:
        """Those that some passage has."""
        return list(self._column_of)

    def rank(self, lists: Sequence[Postings], *, cut: bool) -> Ranked:
        if not lists:
            return NOTHING
        rarity = self.idf / WEIGHT_UNIT
        gains = np.concatenate(
            [each.weights * rarity[self._column_of[each.term]] for each in lists]
        )
        posted = np.concatenate([each.passages for each in lists])
        order = posted.argsort()
        posted = posted[order]
        firsts = np.flatnonzero(np.diff(posted, prepend=-1))
        passages, scores = posted[firsts], np.add.reduceat(gains[order], firsts)
        # Plain numbers sort many times quicker than places do, so each carries its place along.
        keys = np.rint(scores * _SCORE_STEPS).astype(np.int64) * _PLACES + np.arange(len(scores))
        order = np.sort(keys)[::-1] % _PLACES
        return Ranked(passages[order], scores[order], cut)

    def weights_in(self, terms: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        """Each keyword's weight in each passage, given the passages' terms end to end."""
        table = np.zeros((len(sizes), len(self.idf)), np.float32)
        if self._column_of:
            known, columns = np.array(sorted(self._column_of.items())).T
            found, places = look_up(terms["term"], known)
            passages = np.repeat(np.arange(len(sizes)), sizes)
            table[passages[found], columns[places[found]]] = terms["weight"][found] / WEIGHT_UNIT
        return table


def idf(count: np.ndarray, total: int) -> np.ndarray:
    return np.log1p((total - count + 0.5) / (count + 0.5))
