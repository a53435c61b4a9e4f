"""The models this process was configured with. They load on first use, so after any fork."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from typing import TypeVar

from django.conf import settings

from memory.embedding import load_embedder, load_reranker
from memory.embedding.base import Embedder, Embedding, ModelUnavailable, Reranker
from memory.embedding.lazy import Lazy
from memory.embedding.queueing import EmbeddingQueue
from memory.ranking.calibration import Scale, calibrate
from memory.ranking.vectors import label_of
from memory.text.frequency import frequencies

logger = logging.getLogger(__name__)

T = TypeVar("T")

_MODEL_THREADS = 32
_LONGEST_HANDOVER_SECONDS = 0.002

_threads = ThreadPoolExecutor(_MODEL_THREADS, "model")
_embedder = cache(load_embedder)
_reranker = cache(load_reranker)
_questions: dict[Embedder, Lazy[EmbeddingQueue]] = {}
_scales: dict[str, Scale] = {}
_problems: dict[str, str | None] = {}


def embedder() -> Embedder | None:
    """None when the operator chose keywords only."""
    return _embedder(
        settings.EMBEDDER,
        model_dir=settings.MODEL_DIR,
        url=settings.EMBEDDER_URL,
        key=settings.EMBEDDER_KEY,
    )


def reranker() -> Reranker:
    return _reranker(
        settings.RERANKER,
        model_dir=settings.MODEL_DIR,
        url=settings.RERANKER_URL,
        key=settings.RERANKER_KEY,
    )


def embed_question(model: Embedder, text: str) -> Embedding:
    """Questions that come together share a pass through a local model, which costs each less."""
    if model.is_remote:
        return model.embed([text], query=True)[0]
    if model not in _questions:
        _questions.setdefault(model, Lazy(model.name, partial(EmbeddingQueue, model, threads=1)))
    return _questions[model].get().ask(text)


def in_background(work: Callable[..., T], *args: object) -> Future[T]:
    """Run a model on another thread, while this one talks to Postgres."""
    started = threading.Event()

    def run() -> T:
        started.set()
        return work(*args)

    future = _threads.submit(run)
    # Otherwise this thread keeps the interpreter, and the model starts late.
    started.wait(_LONGEST_HANDOVER_SECONDS)
    return future


def scale_of(model: Embedder, label: str) -> Scale:
    """How this embedder's similarities read, measured once a process."""
    if label not in _scales:
        _scales[label] = calibrate(model)
    return _scales[label]


def note_embedder(problem: ModelUnavailable | None) -> None:
    """Record how the last use of the embedder went."""
    if problem and not embedder_problem():
        logger.warning("The embedder is unavailable: %s", problem.message)
    _problems[settings.EMBEDDER] = problem.message if problem else None


def embedder_problem() -> str | None:
    return _problems.get(settings.EMBEDDER)


def last_label() -> str | None:
    """The configured embedder's label, if this process has recalled with it."""
    model = embedder()
    labels = [label for label in _scales if model and label.startswith(f"{model.name} (")]
    return labels[-1] if labels else None


def current_label() -> str | None:
    """The embedder's name and dimension, found by using it. Raises `ModelUnavailable`."""
    model = embedder()
    return label_of(model, model.embed(["ready"])[0]) if model else None


def warm_up() -> None:
    """Load the embedder and word lists, so that the first caller does not wait for them."""
    frequencies()
    try:
        if (model := embedder()) and (label := current_label()):
            scale_of(model, label)
    except ModelUnavailable as problem:
        note_embedder(problem)
