"""Embedding the question, while its keywords are being looked up."""

from typing import NamedTuple

from memory import runtime
from memory.chores import request_chore
from memory.embedding.base import Embedding, ModelUnavailable
from memory.models import Chore
from memory.ranking.calibration import Scale
from memory.ranking.vectors import label_of, tag_of
from memory.recall.ground import Ground


class Meaning(NamedTuple):
    embedding: Embedding
    label: str
    scale: Scale

    @property
    def tag(self) -> int:
        return tag_of(self.label)


class PendingMeaning:
    """One question's embedding, made on another thread."""

    def start(self, text: str) -> None:
        self._future = runtime.in_background(_embed, text)

    def result(self, warnings: list[str]) -> Meaning | None:
        try:
            meaning = self._future.result()
        except ModelUnavailable as problem:
            runtime.note_embedder(problem)
            warnings.append(f"Searched by keyword only: {problem.message}")
            return None
        runtime.note_embedder(None)
        return meaning


def notice_other_embedder(ground: Ground, meaning: Meaning, warnings: list[str]) -> None:
    """Say so, and ask for the work, if a space's vectors were made by another model."""
    for space in ground.spaces:
        if space.passages and space.embedder != meaning.label:
            request_chore(space.pk, Chore.Kind.INDEX, again=False)
            warning = (
                f"Memories indexed with {space.embedder or 'keywords alone'} are being embedded "
                f"with {meaning.label}. Until that is done, some are found only by keyword."
            )
            warnings += [warning] * (warning not in warnings)


def _embed(text: str) -> Meaning | None:
    model = runtime.embedder()
    if model is None:
        return None
    embedding = runtime.embed_question(model, text)
    label = label_of(model, embedding)
    return Meaning(embedding, label, runtime.scale_of(model, label))
