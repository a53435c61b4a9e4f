"""How a model's authors meant it to be used, read from the files they ship with it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CONFIG_FILES = [
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "1_Pooling/config.json",
    "tokenizer.json",
    "tokenizer_config.json",
]

_POOLINGS = {
    "mean": "pooling_mode_mean_tokens",
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
_KNOWN_MODULES = ("Transformer", "Pooling", "Normalize")
_E5 = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE)
_LONGEST_WINDOW = 2048
"""Attention's memory grows with the square of this, whatever a model claims to read."""


@dataclass(frozen=True, slots=True)
class Usage:
    max_tokens: int
    pooling: str = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""
    centre_tokens: bool = False
    """e5's token vectors share one large component, which would decide most of their signs."""


def read_usage(model: str, folder: Path) -> Usage:
    for module in read_json(folder / "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind not in _KNOWN_MODULES:
            raise ValueError(f"its {kind} module cannot be run here; serve it and use openai:")
    config = read_json(folder / "config.json")
    positions = config.get("max_position_embeddings", 512) - first_position(config)
    prompts = read_json(folder / "config_sentence_transformers.json").get("prompts") or {}
    is_e5 = bool(_E5.search(Path(model).name))
    if is_e5 and not any(prompts.values()):
        prompts = {"query": "query: ", "passage": "passage: "}
    return Usage(
        max_tokens=min(positions, _LONGEST_WINDOW),
        pooling=_pooling(read_json(folder / "1_Pooling" / "config.json")),
        query_prefix=prompts.get("query") or "",
        passage_prefix=prompts.get("document") or prompts.get("passage") or "",
        centre_tokens=is_e5,
    )


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa and its kin count positions from just past the padding token's id."""
    if config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet"):
        return config.get("pad_token_id", 1) + 1
    return 0


def read_json(path: Path) -> Any:
    """An absent file says nothing."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def _pooling(config: dict[str, Any]) -> str:
    flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    chosen = config.get("pooling_mode") or "+".join(flags) or "mean"
    for pooling, flag in _POOLINGS.items():
        if chosen in (pooling, flag, [pooling]):
            return pooling
    raise ValueError(f"its pooling, {chosen}, is not one of {', '.join(_POOLINGS)}")
