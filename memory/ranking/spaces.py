"""Ranking several spaces as if they were one."""

from collections.abc import Mapping

import numpy as np

from memory.ranking.arrays import look_up
from memory.ranking.weights import NEW_TERMS_DECAY


def new_terms_overall(cards: np.ndarray, sizes: Mapping[int, int]) -> np.ndarray:
    """Each memory's new terms were counted in its own space, and much is new to a small one."""
    spaces, passages = np.array(sorted(sizes.items())).T
    shares = np.maximum(passages, 1) / max(passages.sum(), 1)
    return np.asarray(
        cards["new_terms"] * shares[look_up(cards["space"], spaces)[1]] ** NEW_TERMS_DECAY
    )


def unrepeated(cards: np.ndarray) -> np.ndarray:
    """Whether each card stays. One text in several spaces, such as a copy, takes one place.

    It is shown from the reader's own space, or else from an original's, or else the earliest. One
    that has had a conflict stays as well, since the doubt is known only in its space.
    """
    order = np.lexsort((cards["id"], cards["remoteness"], cards["wording"]))
    wording, spaces = cards["wording"][order], cards["space"][order]
    opens = np.concatenate(([True], wording[1:] != wording[:-1]))
    stays = np.empty(len(cards), bool)
    stays[order] = spaces == spaces[opens][opens.cumsum() - 1]
    return np.asarray(stays | (cards["contested"] > 0))
