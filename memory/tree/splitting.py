"""Dividing vectors into 3 to 12 groups: Ward's method on a sample, refined by spherical k-means."""

import numpy as np

from memory.index.whole import unit

FEWEST = 3
MOST = 12

_SAMPLE = 800
_ROUNDS = 12
_LARGEST_SHARE = 0.75
# With a silhouette this high the groups are clear, and the best cut is taken. A shapeless mass gets
# the finest cut that is nearly as good, so that each part can be named.
_CLEAR = 0.25
_NEARLY_BEST = 0.06
_PER_GROUP = 7


def split(vectors: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each group, at least three to a group. Takes over `MOST` unit vectors."""
    groups = _refined(vectors, _first_centres(vectors))
    *others, largest = sorted(groups, key=len)
    if len(groups) >= FEWEST and len(largest) <= _LARGEST_SHARE * len(vectors):
        return groups
    # Peeling a few strays off a mass of near-copies, level after level, would make a vine.
    pieces = max(FEWEST - len(others), 2)
    if len(others) + pieces > MOST:
        others = [np.concatenate(others[:2]), *others[2:]]
    return others + _evenly(vectors, largest, pieces)


def _first_centres(vectors: np.ndarray) -> np.ndarray:
    # Slow to import, and only a worker needs it.
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]]
    distances = np.maximum(1 - sample @ sample.T, 0)
    np.fill_diagonal(distances, 0)
    merges = linkage(np.sqrt(squareform(distances, checks=False)), "ward")
    most = min(max(len(vectors) // _PER_GROUP, FEWEST), MOST)
    cuts = [_one_hot(fcluster(merges, count, "maxclust")) for count in range(FEWEST, most + 1)]
    scores = np.array([_silhouette(distances, cut) for cut in cuts])
    is_good = scores >= scores.max() - _NEARLY_BEST * (scores.max() < _CLEAR)
    return unit(cuts[np.flatnonzero(is_good)[-1]].T @ sample)


def _silhouette(distances: np.ndarray, cut: np.ndarray) -> float:
    if cut.shape[1] < 2:
        return 0.0
    means = distances @ cut / np.maximum(cut.sum(axis=0) - cut, 1)
    own, other = means[cut > 0], np.where(cut > 0, np.inf, means).min(axis=1)
    scores = (other - own) / (np.maximum(own, other) + 1e-6)
    return float(np.where(cut @ cut.sum(axis=0) > 1, scores, 0).mean())


def _refined(vectors: np.ndarray, centres: np.ndarray) -> list[np.ndarray]:
    """Groups that are too small to be a topic dissolve into the others."""
    chosen = np.empty(0)
    for _ in range(_ROUNDS):
        before, chosen = chosen, (vectors @ centres.T).argmax(axis=1)
        if np.array_equal(before, chosen):
            break
        centres = unit(_one_hot(chosen).T @ vectors)
    while True:
        chosen = (vectors @ centres.T).argmax(axis=1)
        sizes = np.bincount(chosen, minlength=len(centres))
        if sizes.min() >= FEWEST:
            break
        centres = np.delete(centres, sizes.argmin(), axis=0)
    return [np.flatnonzero(chosen == group) for group in np.unique(chosen)]


def _evenly(vectors: np.ndarray, rows: np.ndarray, pieces: int) -> list[np.ndarray]:
    """Equal slices along the line of widest spread. Identical vectors keep their order."""
    centred = vectors[rows] - vectors[rows].mean(axis=0)
    line = centred[np.abs(centred).sum(axis=1).argmax()]
    for _ in range(3):
        line = unit((centred @ line) @ centred)
    return np.array_split(rows[np.argsort((centred @ line).round(5), kind="stable")], pieces)


def _one_hot(groups: np.ndarray) -> np.ndarray:
    return np.asarray(groups[:, None] == np.unique(groups), np.float32)
