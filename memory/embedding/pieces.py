"""Rewrites a multilingual `tokenizer.json` as the SentencePiece model it was made from.

`tokenizers` holds a vocabulary of 250,000 pieces in more memory than the model's weights take;
SentencePiece holds it in a small part of that.
"""

import base64
from pathlib import Path
from typing import Any

from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]
from tokenizers import Tokenizer

from memory.embedding.tokens import sentencepiece_splitter, tokenizer_splitter
from memory.embedding.usage import read_json

_PROBE = "Zoë's  ferry\tleaves at 07:10 (ﬁnally)!\nПаром 周五开会。ＡＢ 😀 مرحبا नमस्ते"


def write_sentencepiece(source: Path, target: Path) -> None:
    """Writes `target` if SentencePiece can do just what the tokenizer in `source` does."""
    config = read_json(source)
    normalizer = config["normalizer"] or {}
    rules = normalizer.get("normalizers", [normalizer])
    charsmap = rules and rules[0].get("precompiled_charsmap")
    if config["model"].get("type") != "Unigram" or not charsmap:
        return
    target.write_bytes(_model(config, charsmap).SerializeToString())
    ours, _ = sentencepiece_splitter(target)(_PROBE)
    theirs, _ = tokenizer_splitter(Tokenizer.from_file(str(source)))(_PROBE)
    if ours != theirs:
        target.unlink()


def _model(config: dict[str, Any], charsmap: str) -> Any:
    model, kinds = ModelProto(), ModelProto.SentencePiece
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(charsmap)
    special = {token["id"] for token in config["added_tokens"] if token["special"]}
    for i, (piece, score) in enumerate(config["model"]["vocab"]):
        model.pieces.add(piece=piece, score=score, type=kinds.CONTROL if i in special else None)
    model.pieces[config["model"]["unk_id"]].type = kinds.UNKNOWN
    return model
