"""Finding, for many memories at once, the most similar earlier ones."""

from collections.abc import Iterable
from math import isqrt
from typing import NamedTuple

import numpy as np

from memory.graph.parents import PARENTS
from memory.index.whole import Whole, unit

EXACT = 5000
"""A memory with no more earlier ones than this is compared with them all."""
# Any other is compared with those in the cells nearest to it, which hold about this many.
_COMPARED = 3000
_TRAINING_PER_CELL = 24
_TRAINING_ROUNDS = 3
_BLOCK = 4096


class Nearest(NamedTuple):
    """A row a memory and a column a parent, the most similar first."""

    ids: np.ndarray
    """0 where there is none."""
    vectors: np.ndarray


class Shelf:
    """The vectors of possible parents, in ascending order of id."""

    def __init__(self, parts: Iterable[Whole]) -> None:
        ids, packed = [np.empty(0, np.int64)], []
        for part in parts:
            if len(part.ids):
                ids.append(part.ids)
                # Eight bits a dimension, as they are stored: 100,000 take 38 MB.
                scale = 127 / (np.abs(part.vectors).max(axis=1, keepdims=True) + 1e-9)
                packed.append(np.rint(part.vectors * scale).astype(np.int8))
        self.ids = np.concatenate(ids)
        self._packed = np.concatenate(packed) if packed else np.empty((0, 0), np.int8)
        squares = np.einsum("ij,ij->i", self._packed, self._packed, dtype=np.float32)
        self._scales = 1 / (np.sqrt(squares) + 1e-9)
        self._cells: list[np.ndarray] = []
        if len(self.ids) > EXACT:
            self._divide()

    def nearest_earlier(self, asked: Whole) -> Nearest:
        count, dimensions = asked.vectors.shape
        if not len(self.ids):
            nothing = np.zeros((count, PARENTS, dimensions), np.float32)
            return Nearest(np.zeros((count, PARENTS), np.int64), nothing)
        earlier = self.ids.searchsorted(asked.ids)
        best = np.full((count, PARENTS), -np.inf, np.float32)
        places = np.zeros((count, PARENTS), np.int64)
        for rows, members in self._meetings(asked.vectors, earlier):
            members = members[: members.searchsorted(earlier[rows].max())]
            cosines = asked.vectors[rows] @ self._vectors(members).T
            cosines[members >= earlier[rows, None]] = -np.inf
            cosines = np.hstack([best[rows], cosines])
            among = np.hstack([places[rows], np.broadcast_to(members, (len(rows), len(members)))])
            top = cosines.argpartition(-PARENTS, axis=1)[:, -PARENTS:]
            best[rows] = np.take_along_axis(cosines, top, axis=1)
            places[rows] = np.take_along_axis(among, top, axis=1)
        order = np.lexsort((-places, -best), axis=1)
        places = np.take_along_axis(places, order, axis=1)
        found = np.take_along_axis(best, order, axis=1) > 0
        return Nearest(self.ids[places] * found, self._vectors(places) * found[..., None])

    def _meetings(
        self, vectors: np.ndarray, earlier: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Which rows to compare with which places on the shelf."""
        meetings = [(np.flatnonzero(earlier <= EXACT), np.arange(min(EXACT, len(self.ids))))]
        if len(rows := np.flatnonzero(earlier > EXACT)):
            held = np.array([cell.searchsorted(earlier[rows]) for cell in self._cells]).T
            order = (-vectors[rows] @ self._centres.T).argsort(axis=1)
            sizes = np.take_along_axis(held, order, axis=1)
            visits = np.zeros(held.shape, bool)
            np.put_along_axis(visits, order, sizes.cumsum(axis=1) - sizes < _COMPARED, axis=1)
            for cell, visitors, before in zip(self._cells, visits.T, held.T, strict=True):
                # Memories that are all alike share one cell, of which the latest will do.
                first = max(before[visitors].min(initial=len(cell)) - _COMPARED, 0)
                meetings.append((rows[visitors], cell[first:]))
        return [(rows, members) for rows, members in meetings if len(rows)]

    def _divide(self) -> None:
        """A few rounds of k-means on a sample give the cells."""
        count = isqrt(len(self.ids))
        drawn = np.random.default_rng(0).permutation(len(self.ids))[: count * _TRAINING_PER_CELL]
        sample = self._vectors(drawn)
        centres = sample[:count]
        for _ in range(_TRAINING_ROUNDS):
            sums = centres.copy()
            np.add.at(sums, (sample @ centres.T).argmax(axis=1), sample)
            centres = unit(sums)
        blocks = np.array_split(self._packed, len(self.ids) // _BLOCK + 1)
        homes = np.concatenate([(each.astype(np.float32) @ centres.T).argmax(1) for each in blocks])
        self._centres = centres
        self._cells = [np.flatnonzero(homes == cell) for cell in range(count)]

    def _vectors(self, places: np.ndarray) -> np.ndarray:
        return np.asarray(self._packed[places] * self._scales[places][..., None])
