"""Finding, among a set of memories, those that share a thread."""

from collections.abc import Iterable

import numpy as np

from memory.index.layout import THREAD_SLOTS
from memory.ranking.arrays import look_up
from memory.ranking.weights import SHORT_WORDS

NO_SLOT = -(1 << 63)


def context_share(words: np.ndarray) -> np.ndarray:
    return np.minimum(1, SHORT_WORDS / np.maximum(words, 1))


def neighbours(slots: np.ndarray, distances: Iterable[int], among: np.ndarray) -> np.ndarray:
    """For each slot and distance, the neighbour's index in `among`, or -1 if it is not there."""
    order = among.argsort()
    wanted = slots[:, None] + np.fromiter(distances, np.int64)
    found, places = look_up(wanted, among[order])
    return np.where(found & (slots != NO_SLOT)[:, None], order[places], -1)


def padded(values: np.ndarray) -> np.ndarray:
    """The values and a last row of zeros, which is what index -1 then reads."""
    return np.concatenate([values, np.zeros((1, *values.shape[1:]), values.dtype)])


def best_three_of_thread(slots: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each memory, the mean of its thread's three best values; a missing one counts as 0."""
    threads = slots // THREAD_SLOTS
    order = np.lexsort((-values, threads))
    in_order = threads[order]
    first = in_order.searchsorted(in_order)
    among_best = np.arange(len(order)) - first < 3
    means = np.empty(len(order))
    means[order] = np.bincount(first, values[order] * among_best)[first] / 3
    return np.where(slots == NO_SLOT, 0, means)
