"""How varied a store is, judged from a seeded sample and the pairs within it."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from memory import sql
from memory.graph.nearest import Shelf
from memory.graph.parents import weigh
from memory.graph.repeats import LEAST_COSINE, gist_of, repeats
from memory.index.whole import Whole, tag_in, whole_vectors
from memory.models import Node
from memory.reading.scope import Scope
from memory.shapes import Diagnostics

SAMPLE = 256
BINS = 20
PRESSURE = {"novelty": 0.5, "variety": 0.3, "entropy": 0.2}
_SEED = 1
_COMPARED_CHARS = 2000
# The dimension is the slope over these shares of the nearest pairs.
_SHARES = np.geomspace(0.01, 0.3, 8)
_PAIRS_FOR_A_DIMENSION = 45

# What was derived is left out, so that consolidating does not move the figures that steer it.
_SAMPLED = f"""
SELECT m.space_id, m.collection_id, m.id FROM memory_memory m
WHERE {{scope}} AND NOT EXISTS (SELECT FROM memory_derivation WHERE memory_id = m.id)
ORDER BY hashint8extended(m.id, {_SEED}) LIMIT %(sample)s
"""
_TEXTS = f"""
SELECT id, author, left(text, {_COMPARED_CHARS}) FROM memory_memory WHERE id = ANY(%(ids)s::int8[])
"""


def diagnose(scope: Scope) -> Diagnostics:
    """Of the memories in scope that hold. A pair is always of one collection."""
    sample = sql.fetch(
        _SAMPLED.format(scope=scope.holding().sql), scope.params | {"sample": SAMPLE}
    )
    linked = Node.objects.filter(pk__in=[pk for *_, pk in sample]).values_list("pk", "novelty")
    known = {pk: novelty for pk, novelty in linked if novelty is not None}
    novelties: list[float] = []
    close: list[tuple[int, int]] = []
    similarities = [np.empty(0)]
    for ids, vectors in _by_collection(sample):
        estimates = _novelty_among(ids, vectors) if set(ids.tolist()) - known.keys() else ids * 0
        novelties += [known.get(pk, each) for pk, each in zip(ids.tolist(), estimates, strict=True)]
        firsts, seconds = np.triu_indices(len(ids), 1)
        similarities.append((vectors @ vectors.T)[firsts, seconds])
        near = similarities[-1] >= LEAST_COSINE
        close += zip(ids[firsts[near]].tolist(), ids[seconds[near]].tolist(), strict=True)
    cosines = np.concatenate(similarities)
    histogram = np.histogram(cosines.clip(0, 1), BINS, (0, 1))[0]
    shares = histogram[histogram > 0] / max(len(cosines), 1)
    redundancy = _count_repeats(close) / max(len(cosines), 1)
    novelty = float(np.mean(novelties)) if novelties else 0.0
    entropy = float(shares @ np.log(1 / shares) / np.log(BINS))
    parts = {"novelty": novelty, "variety": 1 - redundancy, "entropy": entropy}
    return Diagnostics(
        redundancy=round(redundancy, 6),
        novelty=round(novelty, 6),
        entropy=round(entropy, 6),
        dimension=correlation_dimension(cosines),
        pressure=round(sum(PRESSURE[name] * part for name, part in parts.items()), 6),
        sampled=len(novelties),
        histogram=histogram.tolist(),
    )


def correlation_dimension(cosines: np.ndarray) -> float | None:
    """The power of the distance by which the share of pairs within that distance grows."""
    distances = np.sqrt(2 - 2 * cosines[cosines < 1 - 1e-4])
    if len(distances) < _PAIRS_FOR_A_DIMENSION:
        return None
    radii = np.log(np.quantile(distances, _SHARES))
    return (
        round(float(np.polyfit(radii, np.log(_SHARES), 1)[0]), 2) if np.ptp(radii) > 1e-3 else None
    )


def _by_collection(sample: list[tuple[int, int, int]]) -> list[Whole]:
    groups = []
    for space_id, rows in groupby(sorted(sample), key=lambda row: row[0]):
        homes = {pk: collection for _, collection, pk in rows}
        ids, vectors = whole_vectors(homes, tag_in(space_id))
        places = defaultdict(list)
        for place, pk in enumerate(ids.tolist()):
            places[homes[pk]].append(place)
        groups += [Whole(ids[each], vectors[each]) for each in places.values()]
    return groups


def _novelty_among(ids: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Stands in until a worker has linked them, and is the same when the sample is everything."""
    whole = Whole(ids, vectors)
    return weigh(vectors, Shelf([whole]).nearest_earlier(whole).vectors)[2]


def _count_repeats(pairs: list[tuple[int, int]]) -> int:
    if not pairs:
        return 0
    rows = sql.fetch(_TEXTS, {"ids": sql.array({pk for pair in pairs for pk in pair})})
    authors = {pk: author for pk, author, _ in rows}
    gists = {pk: gist_of(text) for pk, _, text in rows}
    return sum(
        a in gists and b in gists and authors[a] == authors[b] and repeats(gists[a], gists[b])
        for a, b in pairs
    )
