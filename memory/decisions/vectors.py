"""A decision's vectors. One that is missing, or another model's, is made when next needed."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from memory import runtime
from memory.embedding.base import ModelUnavailable
from memory.models import Decision
from memory.ranking.vectors import label_of, quantise, sketch_bits


def embed_decisions(decisions: Sequence[Decision]) -> list[dict[str, Any]]:
    """The vector columns of each; none if there is no embedder. Raises `ModelUnavailable`."""
    model = runtime.embedder()
    texts = list({text for each in decisions for text in (each.scenario, each.strategy) if text})
    if model is None or not texts:
        return [{} for _ in decisions]
    try:
        embedded = dict(zip(texts, model.embed(texts), strict=True))
    except ModelUnavailable as problem:
        runtime.note_embedder(problem)
        raise

    def columns(prefix: str, text: str | None) -> dict[str, Any]:
        if not text:
            return {}
        vector = embedded[text].vector
        return {f"{prefix}vector": quantise(vector), f"{prefix}sketch": sketch_bits(vector)}

    label = label_of(model, embedded[texts[0]])
    return [
        {"embedder": label} | columns("", each.scenario) | columns("strategy_", each.strategy)
        for each in decisions
    ]


def is_stale(label: str) -> Q:
    return ~Q(embedder=label) | Q(strategy__isnull=False, strategy_vector=None)


def refresh_vectors(decisions: Sequence[Decision]) -> None:
    for decision, columns in zip(decisions, embed_decisions(decisions), strict=True):
        # A strategy that was erased meanwhile must not come back as a vector.
        Decision.objects.filter(pk=decision.pk, strategy=decision.strategy).update(**columns)
