"""Checks the choice of models, fetches them, and shares the embedder."""

from pathlib import Path

from django.conf import settings

from config.server.console import StartError, say
from config.server.listening import bind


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


def fetch_models(*, embedder: bool, reranker: bool, whisper: bool) -> Path:
    from memory.embedding import prepare_embedder, prepare_reranker
    from memory.embedding.whisper import prepare_whisper

    check()
    if embedder and not settings.EMBEDDER.startswith("openai:"):
        prepare_embedder(settings.EMBEDDER, model_dir=settings.MODEL_DIR)
    if reranker:
        prepare_reranker(settings.RERANKER, model_dir=settings.MODEL_DIR, url=settings.RERANKER_URL)
    if whisper:
        prepare_whisper(settings.WHISPER, settings.MODEL_DIR)
    return settings.MODEL_DIR


def share(*, host: str, port: int) -> None:
    import uvicorn

    from config.server.roles import DRAIN_SECONDS, KEEP_ALIVE_SECONDS
    from memory.embedding import load_embedder
    from memory.embedding.local import LocalEmbedder
    from memory.embedding.service import application

    check()
    is_served = settings.EMBEDDER.startswith("openai:")
    model = None if is_served else load_embedder(settings.EMBEDDER, model_dir=settings.MODEL_DIR)
    if not isinstance(model, LocalEmbedder):
        raise StartError("FERNERY_EMBEDDER must be default, int8:MODEL or torch:MODEL to share it.")
    with bind(host, port) as listener:
        model.embed(["ready"])
        listener.listen()
        say(f"{model.name} is shared on {host} port {listener.getsockname()[1]}.")
        config = uvicorn.Config(
            application(model, key=settings.EMBEDDER_KEY),
            log_level="warning",
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        uvicorn.Server(config).run(sockets=[listener])
