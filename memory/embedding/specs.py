"""From a setting such as `int8:intfloat/e5-small-v2` to the model it names."""

import re
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from memory.embedding import hashed, int8, pytorch, remote, store
from memory.embedding.base import Embedder, Reranker
from memory.embedding.local import LocalEmbedder
from memory.embedding.shared import SharedEmbedder

DEFAULT_EMBEDDER = "int8:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER = "int8:cross-encoder/ms-marco-MiniLM-L6-v2"

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def check_embedder_spec(spec: str, *, url: str = "") -> None:
    """Raises `ValueError`, in one line, if the spec cannot name an embedder."""
    _parse_embedder(spec, url)


def check_reranker_spec(spec: str, *, url: str = "") -> None:
    """Raises `ValueError`, in one line, if the spec cannot name a reranker."""
    _parse_reranker(spec, url)


def load_embedder(spec: str, *, model_dir: Path, url: str = "", key: str = "") -> Embedder | None:
    """The embedder, or None for `none`. Nothing is read or fetched before its first use."""
    kind, model = _parse_embedder(spec, url)
    name = f"{kind}:{model}"
    match kind:
        case "int8" | "torch" if url:
            return SharedEmbedder(name, url=url, key=key)
        case "int8":
            return LocalEmbedder(name, partial(int8.load_encoder, model, model_dir))
        case "torch":
            return LocalEmbedder(name, partial(pytorch.load_encoder, model, model_dir))
        case "openai":
            return remote.OpenAIEmbedder(model, url=url, key=key)
        case "hash":
            return hashed.HashEmbedder(int(model))
    return None


def load_reranker(spec: str, *, model_dir: Path, url: str = "", key: str = "") -> Reranker:
    """The reranker. Nothing is read or fetched before its first use."""
    kind, model = _parse_reranker(spec, url)
    if kind == "server":
        return remote.ServerReranker(model, url=url, key=key)
    return int8.Int8Reranker(model, model_dir)


def prepare_embedder(spec: str, *, model_dir: Path, url: str = "", key: str = "") -> None:
    """Fetches whatever the embedder lacks, with progress on stderr, and loads nothing.

    A remote embedder is not called: its being down must not stop a start.
    Raises `ModelUnavailable`.
    """
    kind, model = _parse_embedder(spec, url)
    if kind == "int8" and not url:
        store.converted(model, model_dir)
    elif kind == "torch" and not url:
        pytorch.prepare(model, model_dir)


def prepare_reranker(spec: str, *, model_dir: Path, url: str = "") -> None:
    kind, model = _parse_reranker(spec, url)
    if kind == "int8":
        store.converted(model, model_dir)


def _parse_embedder(spec: str, url: str) -> tuple[str, str]:
    kind, model = _split(spec, default=DEFAULT_EMBEDDER)
    if kind == "none" and not model:
        return kind, model
    if kind == "hash":
        return kind, str(_dimensions(model))
    if kind in ("int8", "torch") and model:
        return kind, _local_model(model)
    if kind == "openai" and model:
        _check_url(url, spec=spec, variable="FERNERY_EMBEDDER_URL")
        return kind, model
    raise ValueError(
        f"{spec!r} is not an embedder: use default, int8:MODEL, torch:MODEL, openai:MODEL, "
        "hash, hash:DIMENSIONS or none."
    )


def _parse_reranker(spec: str, url: str) -> tuple[str, str]:
    kind, model = _split(spec, default=DEFAULT_RERANKER)
    if kind == "int8" and model:
        return kind, _local_model(model)
    if kind == "server" and model:
        _check_url(url, spec=spec, variable="FERNERY_RERANKER_URL")
        return kind, model
    raise ValueError(f"{spec!r} is not a reranker: use default, int8:MODEL or server:MODEL.")


def _split(spec: str, *, default: str) -> tuple[str, str]:
    spec = default if spec.strip() == "default" else spec.strip()
    kind, _, model = spec.partition(":")
    # A bare model needs its slash, so that a mistyped word is refused rather than downloaded.
    return ("int8", spec) if "/" in kind else (kind, model.strip())


def _dimensions(text: str) -> int:
    allowed = hashed.DIMENSIONS
    if not text:
        return hashed.DEFAULT_DIMENSIONS
    if re.fullmatch(r"[0-9]{1,9}", text) and int(text) in allowed:
        return int(text)
    raise ValueError(f"hash takes from {allowed[0]} to {allowed[-1]} dimensions, not {text!r}.")


def _local_model(model: str) -> str:
    """A hub name as it is; a folder as an absolute path, so that one name means one model."""
    if model.startswith(("/", "./", "../", "~/")):
        return str(Path(model).expanduser().absolute())
    if _HUB_NAME.fullmatch(model):
        return model
    raise ValueError(
        f"{model!r} is neither a Hugging Face model (owner/name) nor a folder (/path or ./path)."
    )


def _check_url(url: str, *, spec: str, variable: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable():
        # The address is not repeated: it may hold a password.
        raise ValueError(f"{spec!r} needs its server's http:// or https:// address in {variable}.")
