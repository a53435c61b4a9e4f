"""One text that lies in several spaces, as an original and its copies do, takes one place."""

import numpy as np


def unrepeated(cards: np.ndarray) -> np.ndarray:
    """Whether each card stays: those of the space that has the best claim to its words.

    That is the reader's own, then an original's, then the earliest. One that has had a conflict
    stays as well, since the doubt is known only in its space.
    """
    order = np.lexsort((cards["id"], cards["remoteness"], cards["wording"]))
    wording, spaces = cards["wording"][order], cards["space"][order]
    opens = np.concatenate(([True], wording[1:] != wording[:-1]))
    stays = np.empty(len(cards), bool)
    stays[order] = spaces == spaces[opens][opens.cumsum() - 1]
    return np.asarray(stays | (cards["contested"] > 0))
