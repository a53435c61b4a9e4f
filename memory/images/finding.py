"""Recall among the memories that carry an image: CLIP's order and the text's, fused by rank."""

from collections import defaultdict
from typing import Literal, cast

import numpy as np
from PIL.Image import Image

from core import limits
from core.errors import InvalidArgument
from memory import sql
from memory.embedding.base import ModelUnavailable
from memory.embedding.clip import Clip
from memory.images.indexing import signs
from memory.images.model import clip, how_to_turn_on
from memory.models import Chore
from memory.ranking.vectors import cosines
from memory.reading.rows import memories_by_pk
from memory.reading.scope import Scope
from memory.recall.pipeline import recall
from memory.shapes import Hit, Recalled
from memory.text.sentences import PASSAGE_CHARS

Method = Literal["clip", "text"]

COMPARED = 5_000
"""Up to this many images are all compared in full. Of more, their signs choose these."""
_RANK_OFFSET = 60
_DIGITS = 4

_HAS_IMAGE = """EXISTS (
    SELECT FROM memory_attachment a JOIN memory_blob b ON b.id = a.blob_id
    WHERE a.memory_id = m.id AND starts_with(b.media_type, 'image/')
)"""
_NEAREST = """
SELECT m.id, v.vector FROM memory_memory m
JOIN memory_attachment a ON a.memory_id = m.id
JOIN memory_imagevector v ON v.blob_id = a.blob_id
WHERE {scope} AND v.model = %(model)s AND length(v.vector) = %(dimensions)s
ORDER BY ('x' || encode(v.bits, 'hex'))::varbit <~> %(bits)s::varbit, m.id LIMIT %(compared)s
"""


class RecalledImages(Recalled):
    method: Method


def recall_images(
    scope: Scope, *, query: str, k: int, min_relevance: float | None = None
) -> RecalledImages:
    by_text = recall(
        scope.where(_HAS_IMAGE), query, k=min(4 * k, limits.HITS), min_relevance=min_relevance
    )
    rankings, warnings = [by_text["hits"]], by_text["warnings"]
    if model := clip():
        try:
            rankings.append(_nearest(scope, model, model.embed_text(query), min_relevance))
            warnings += _backlog(scope)
        except ModelUnavailable as problem:
            warnings.append(f"CLIP could not be used. {problem.message}")
    if len(rankings) == 1:
        hits = list(_by_image(by_text["hits"]).values())[:k]
        refusal = by_text["refusal"]
        return RecalledImages(hits=hits, refusal=refusal, warnings=warnings, method="text")
    return _by_clip(_fused(rankings)[:k], warnings)


def recall_similar_images(
    scope: Scope, *, example: Image, k: int, min_relevance: float | None = None
) -> RecalledImages:
    if not (model := clip()):
        raise InvalidArgument(
            f"Searching by an example image needs CLIP: {how_to_turn_on()}. Or give a query."
        )
    hits = _nearest(scope, model, model.embed_images([example])[0], min_relevance)
    return _by_clip(list(_by_image(hits).values())[:k], _backlog(scope))


def _nearest(scope: Scope, model: Clip, wanted: np.ndarray, least: float | None) -> list[Hit]:
    scope = scope.holding()
    params = scope.params | {
        "model": model.name,
        "dimensions": len(wanted),
        "bits": f"x{signs(wanted).hex()}",
        "compared": COMPARED,
    }
    with sql.snapshot():
        with sql.free_plans():
            rows = sql.fetch(_NEAREST.format(scope=scope.sql), params)
        similarities = cosines(b"".join(vector for _, vector in rows), wanted).astype(float)
        best: dict[int, float] = {}
        for row in np.argsort(-similarities.round(_DIGITS), kind="stable")[: 4 * limits.HITS]:
            best.setdefault(rows[row][0], round(float(similarities[row]), _DIGITS))
        memories = memories_by_pk(scope, best)
    hits = []
    for pk, similarity in best.items():
        hit = cast(Hit, memories[pk])
        hit["score"], hit["relevance"] = similarity, min(max(similarity, 0), 1)
        hit["match"], hit["conflicts"] = hit["text"][:PASSAGE_CHARS], []
        hits.append(hit)
    return [hit for hit in hits if hit["relevance"] >= (least or 0)]


def _by_image(hits: list[Hit]) -> dict[object, Hit]:
    """The passages that were read from one image count once, as the best of them."""
    distinct: dict[object, Hit] = {}
    for hit in hits:
        files = tuple(each["sha256"] for each in hit["attachments"])
        key = (hit["space"], hit["collection"], hit["source"] or hit["id"], files)
        distinct.setdefault(key, hit)
    return distinct


def _fused(rankings: list[list[Hit]]) -> list[Hit]:
    hits: dict[object, Hit] = {}
    scores: dict[object, float] = defaultdict(float)
    for ranking in rankings:
        for rank, (key, hit) in enumerate(_by_image(ranking).items()):
            hits.setdefault(key, hit)
            scores[key] += _RANK_OFFSET / (_RANK_OFFSET + rank)
    for key, hit in hits.items():
        hit["score"] = round(scores[key], _DIGITS)
    return sorted(hits.values(), key=lambda hit: -hit["score"])


def _by_clip(hits: list[Hit], warnings: list[str]) -> RecalledImages:
    refusal = None if hits else "No image matches the question and the filters."
    return RecalledImages(hits=hits, refusal=refusal, warnings=warnings, method="clip")


def _backlog(scope: Scope) -> list[str]:
    spaces = [space.pk for space in scope.spaces]
    is_owed = Chore.objects.filter(space__in=spaces, kind=Chore.Kind.IMAGES).exists()
    return ["Some images wait for CLIP, and are found only by their words."] if is_owed else []
