"""From the keyword list and the meaning list to the memories worth matching word by word."""

from typing import NamedTuple

import numpy as np

from memory.index.layout import ORDINAL_BITS
from memory.ranking import weights
from memory.ranking.arrays import first_places, look_up
from memory.ranking.threads import NO_SLOT, best_three_of_thread, context_share, neighbours, padded

_SHARES = np.array(list(weights.NEIGHBOUR_SHARES.values()))
_DISTANCES = np.array(list(weights.NEIGHBOUR_SHARES))
_SEEDS = 50
# Tells the last of a list from what is not in it.
_FOR_BEING_LISTED = 1e-6


class Ranked(NamedTuple):
    """Passages, best first."""

    passages: np.ndarray
    scores: np.ndarray
    cut: bool = False
    """Whether more could have been listed."""

    @property
    def memories(self) -> np.ndarray:
        return self.passages >> ORDINAL_BITS

    def only(self, keep: np.ndarray) -> "Ranked":
        return Ranked(self.passages[keep], self.scores[keep], self.cut)

    def top(self, most: int) -> "Ranked":
        return Ranked(self.passages[:most], self.scores[:most], self.cut or len(self.scores) > most)

    def top_memories(self, most: int) -> "Ranked":
        """As much of the list as holds this many memories."""
        if len(self.passages) <= most:
            return self
        firsts = first_places(self.memories)
        return self.top(np.partition(firsts, most)[most]) if len(firsts) > most else self


NOTHING = Ranked(np.empty(0, np.int64), np.empty(0))


def rank(passages: np.ndarray, scores: np.ndarray, *, most: int, cut: bool = False) -> Ranked:
    order = np.lexsort((-passages, -scores))[:most]
    return Ranked(passages[order], scores[order], cut or len(passages) > most)


def fuse(lists: list[Ranked], ids: np.ndarray) -> np.ndarray:
    """For each of the sorted `ids`, the mean over the lists of its standardised best passage."""
    fused = np.zeros(len(ids))
    for ranked in lists:
        first = first_places(ranked.memories)
        present, places = look_up(ranked.memories[first], ids)
        if present.any():
            scores = ranked.scores[first[present]]
            # A list that was not cut leaves out only what scores nothing.
            lowest = scores.min() if ranked.cut else min(scores.min(), 0)
            spread = (scores if ranked.cut else np.append(scores, lowest)).std()
            gains = (scores - lowest) / max(spread, weights.LEAST_SPREAD)
            fused[places[present]] += gains + _FOR_BEING_LISTED
    return fused / max(len(lists), 1)


def slots_around_best(slots: np.ndarray, fused: np.ndarray) -> list[int]:
    best = np.argsort(-fused, kind="stable")[:_SEEDS]
    seeds = slots[best[fused[best] > 0]]
    return (seeds[seeds != NO_SLOT, None] - _DISTANCES).ravel().tolist()


def shortlist(
    cards: np.ndarray, fused: np.ndarray, bonus: np.ndarray, eligible: np.ndarray | bool = True
) -> np.ndarray:
    """The indexes of the best cards, once each has had its share of its neighbours' scores."""
    slots = cards["slot"]
    context = padded(fused)[neighbours(slots, _DISTANCES, slots)] @ _SHARES
    prior = (
        fused
        + context_share(cards["words"]) * context
        + weights.THREAD_SHARE
        * np.where(slots == NO_SLOT, fused, best_three_of_thread(slots, fused))
        + bonus
    ) * eligible
    best = np.lexsort((-cards["id"], -prior))[: weights.SHORTLIST]
    return best[prior[best] > 0]


def choose_passages(lists: list[Ranked], cards: np.ndarray) -> list[int]:
    """For each card, its best-listed passages, made up with its first ones."""
    most = weights.PASSAGES_A_MEMORY
    chosen: dict[int, list[int]] = {pk: [] for pk in cards["id"][cards["passages"] > 1].tolist()}
    if chosen and lists:
        places = np.concatenate([np.arange(len(ranked.passages)) for ranked in lists])
        listed = np.concatenate([ranked.passages for ranked in lists])
        for passage in listed[places.argsort(kind="stable")].tolist():
            if (held := chosen.get(passage >> ORDINAL_BITS)) is not None:
                held.append(passage)
    passages = []
    for pk in cards["id"].tolist():
        first = pk << ORDINAL_BITS
        if pk in chosen:
            passages += list(dict.fromkeys([*chosen[pk], *range(first, first + most)]))[:most]
        else:
            passages.append(first)
    return passages
