"""What hops add to the scores of a recall. docs/graph.md has the measurements."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from memory.index.layout import THREAD_SLOTS
from memory.ranking import weights
from memory.ranking.score import standardise
from memory.ranking.threads import NO_SLOT

Neighbours = Mapping[int, Sequence[tuple[int, str, float]]]
"""For a row: the rows that it is joined to, each with the edge's kind and weight."""

_JUST_UNDER = 0.001
_ROOM = 0.01


class Step(NamedTuple):
    source: int
    kind: str


def echoes(
    has: np.ndarray, rarity: np.ndarray, slots: np.ndarray, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How much each row repeats the rare words of the best hits of other threads, and of which.

    `has` has a row a memory and a column a word of the seeds. The answers to one question share
    words that the question lacks: it asks about art, and they all speak of painting.
    """
    worth = rarity * np.log1p(len(has) / np.maximum(has.sum(axis=0), 1))
    threads = slots // THREAD_SLOTS
    together = (threads[:, None] == threads[seeds]) & (slots != NO_SLOT)[:, None]
    together[seeds, np.arange(len(seeds))] = True
    shared = (has * worth) @ has[seeds].T * ~together / (np.arange(len(seeds)) + 3)
    sources = np.where(shared.any(axis=1), seeds[shared.argmax(axis=1)], -1)
    return weights.ECHO * standardise(np.sqrt(shared.sum(axis=1))), sources


def follow(
    scores: np.ndarray,
    starts: Sequence[int],
    words: np.ndarray,
    neighbours: Neighbours,
    by_the_way: np.ndarray,
    hops: int,
) -> tuple[np.ndarray, dict[int, Step]]:
    """Follow a chain from each of `starts`, and place each link just under the one before.

    `words` is each row's weighted match with each asked word. A chain goes on to the neighbour
    that has most of what it still lacks, and stops where none is worth a place. A shared name
    alone earns no place for the rows marked `by_the_way`.
    """
    scores, steps = scores.copy(), {}
    best = words.max(axis=0)
    for start in starts:
        chain, covered = [start], words[start]
        for _ in range(hops):
            lacking = max(float((best - covered).sum()), weights.LEAST_SPREAD)
            options = []
            for row, kind, weight in neighbours.get(chain[-1], ()):
                gain = np.maximum(words[row] - covered, 0).sum() / lacking
                given = 0 if by_the_way[row] and kind == "entity" else weights.FOR_A_LINK
                options += [((given + gain) * weight**0.25, row, kind)] * (row not in chain)
            worth, row, kind = max(options, default=(0, 0, ""))
            if worth < weights.WORTH_A_PLACE:
                break
            if scores[row] < scores[chain[-1]] - _JUST_UNDER:
                scores[row], steps[row] = scores[chain[-1]] - _JUST_UNDER, Step(chain[-1], kind)
            chain.append(row)
            covered = np.maximum(covered, words[row])
    return scores, steps


def keep_first(scores: np.ndarray, first: int) -> np.ndarray:
    """The best plain hit stays the best, with room under it for its chain."""
    kept = scores.copy()
    kept[first] = max(scores[first], np.delete(scores, first).max(initial=-np.inf) + _ROOM)
    return kept
