"""The vectors that self-consistency is measured with."""

from collections.abc import Sequence

import numpy as np

from marketplace.publishing.contents import Piece
from marketplace.quality.consistency import Consistency, Meanings, measure
from memory import runtime
from memory.index.whole import whole_vectors
from memory.ranking.vectors import tag_of

_EMBEDDED_CHARS = 600
_AT_ONCE = 128


def consistency_of(pieces: Sequence[Piece]) -> Consistency | None:
    """None for a skill. If the embedder is down this fails, where a guess would flatter."""
    if any(piece.path for piece in pieces):
        return None
    return measure([piece.text for piece in pieces], _meanings(pieces))


def _meanings(pieces: Sequence[Piece]) -> Meanings | None:
    embedder, label = runtime.embedder(), runtime.current_label()
    if not (embedder and label):
        return None
    # The index's vectors serve, unless an author, title or key went into them.
    plain = {
        memory.pk: place
        for place, memory in enumerate(piece.memory for piece in pieces)
        if memory and not (memory.author or memory.title or memory.key)
    }
    stored = whole_vectors(plain, tag_of(label))
    rows = {plain[pk]: row for pk, row in zip(stored.ids.tolist(), stored.vectors, strict=True)}
    missing = [place for place in range(len(pieces)) if place not in rows]
    for first in range(0, len(missing), _AT_ONCE):
        batch = missing[first : first + _AT_ONCE]
        made = embedder.embed([pieces[place].text[:_EMBEDDED_CHARS] for place in batch])
        rows |= {place: each.vector for place, each in zip(batch, made, strict=True)}
    vectors = np.array([rows[place] for place in range(len(pieces))], np.float32)
    return Meanings(vectors, runtime.scale_of(embedder, label).text)
