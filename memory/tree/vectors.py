"""Vectors as the tree stores them: a memory's in 8 bits, and a topic's sum in floats."""

from collections.abc import Sequence

import numpy as np

from memory.index.whole import unit

Bytes = bytes | memoryview


def pack(vector: np.ndarray) -> bytes:
    return bytes(np.rint(vector * (127 / (np.abs(vector).max() + 1e-9))).astype(np.int8))


def unpack(packed: Sequence[Bytes]) -> np.ndarray:
    """A row of length one for each."""
    rows = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1)
    return unit(rows.astype(np.float32))


def read_total(total: Bytes) -> np.ndarray:
    return np.frombuffer(total, np.float32)


def centroids(totals: Sequence[Bytes]) -> np.ndarray:
    return unit(read_total(b"".join(totals)).reshape(len(totals), -1))
