"""Checks the choice of models, and fetches the embedder before anything needs it."""

from django.conf import settings

from config.server.console import StartError


def check() -> None:
    from memory.embedding import check_embedder_spec, check_reranker_spec

    for name, check_spec in (("EMBEDDER", check_embedder_spec), ("RERANKER", check_reranker_spec)):
        try:
            check_spec(getattr(settings, name), url=getattr(settings, f"{name}_URL"))
        except ValueError as error:
            raise StartError(f"FERNERY_{name}: {error}") from None


def prepare() -> None:
    from memory.embedding import prepare_embedder

    prepare_embedder(
        settings.EMBEDDER,
        model_dir=settings.MODEL_DIR,
        url=settings.EMBEDDER_URL,
        key=settings.EMBEDDER_KEY,
    )
