"""Maps a BERT-shaped model's safetensors onto CTranslate2's encoder, with numpy alone.

Runs as a program of its own: `convert MODEL FOLDER`. Progress goes to stderr, and the cause of a
failure to stdout.
"""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import deserialize

from memory.embedding import hub
from memory.embedding.pieces import write_sentencepiece
from memory.embedding.store import HEAD_FILE, PIECES_FILE, TOKENIZER_FILE, USAGE_FILE, run_converter
from memory.embedding.usage import CONFIG_FILES, first_position, read_json, read_usage

Weights = dict[str, NDArray[np.float32]]

_MODEL_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")
_ACTIVATIONS = {
    "gelu": "GELU",
    "gelu_new": "GELUTanh",
    "gelu_pytorch_tanh": "GELUTanh",
    "relu": "RELU",
}
_FLOATS = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}
_USE_TORCH = "use torch: to run it"


def install(model: str, folder: Path) -> None:
    # The small files first: they tell whether the weights are worth downloading.
    source = hub.fetch(model, CONFIG_FILES)
    _check(source)
    usage = read_usage(model, source)
    source = hub.fetch(model, [*CONFIG_FILES, "model.safetensors"])

    print(f"Converting {model} to int8", file=sys.stderr)
    _convert(source, folder)
    write_sentencepiece(folder / TOKENIZER_FILE, folder / PIECES_FILE)
    (folder / USAGE_FILE).write_text(json.dumps(asdict(usage)))


def _check(source: Path) -> None:
    config = read_json(source / "config.json")
    for setting, value, supported in (
        ("architecture", config.get("model_type"), _MODEL_TYPES),
        ("activation", config.get("hidden_act"), _ACTIVATIONS),
        ("position encoding", config.get("position_embedding_type", "absolute"), ["absolute"]),
    ):
        if value not in supported:
            raise ValueError(f"int8 does not support its {setting}, {value}; {_USE_TORCH}")
    if not (source / "tokenizer.json").exists():
        raise ValueError(f"it has no tokenizer.json; {_USE_TORCH}")


def _convert(source: Path, target: Path) -> None:
    weights = _read_weights(source / "model.safetensors")
    spec = _encoder_spec(read_json(source / "config.json"), weights)
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / TOKENIZER_FILE)
    if head := _scoring_head(weights):
        np.savez(target / HEAD_FILE, allow_pickle=False, **head)


def _read_weights(path: Path) -> Weights:
    if not path.exists():
        raise ValueError(f"it has no model.safetensors; {_USE_TORCH}")
    weights = {}
    for name, stored in deserialize(path.read_bytes()):
        name = name.removeprefix("bert.").removeprefix("roberta.")
        name = name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
        if not stored["dtype"].startswith(("I", "U", "BOOL")):
            weights[name] = _floats(stored["dtype"], stored["data"]).reshape(stored["shape"])
    return weights


def _floats(kind: str, data: bytes) -> NDArray[np.float32]:
    if kind == "BF16":
        # numpy has no such type. It is the upper half of a 32-bit float.
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    if kind not in _FLOATS:
        raise ValueError(f"numpy cannot read its weights ({kind}); {_USE_TORCH}")
    return np.frombuffer(data, _FLOATS[kind]).astype(np.float32, copy=False)


def _encoder_spec(config: dict[str, Any], weights: Weights) -> Any:
    from ctranslate2.specs import common_spec, model_spec, transformer_spec

    def set_linear(linear: Any, *names: str) -> None:
        linear.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        linear.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def set_norm(norm: Any, name: str) -> None:
        norm.gamma = weights[f"{name}.LayerNorm.weight"]
        norm.beta = weights[f"{name}.LayerNorm.bias"]

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation[_ACTIVATIONS[config["hidden_act"]]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[first_position(config) :]
    set_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        parts = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        set_linear(attention.linear[0], *parts)
        set_linear(attention.linear[1], f"{at}.attention.output.dense")
        set_norm(attention.layer_norm, f"{at}.attention.output")
        set_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        set_linear(layer.ffn.linear_1, f"{at}.output.dense")
        set_norm(layer.ffn.layer_norm, f"{at}.output")

    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # The encoder is only ever given ids, so it need not hold a second copy of the vocabulary.
    spec.register_vocabulary([spec.config.unk_token])
    model_spec.LayerSpec.validate(spec)
    spec.optimize(quantization="int8")
    return spec


def _scoring_head(weights: Weights) -> Weights | None:
    """A cross-encoder's last two layers, under BERT's names or RoBERTa's."""
    for dense, score in (
        ("pooler.dense", "classifier"),
        ("classifier.dense", "classifier.out_proj"),
    ):
        if f"{dense}.weight" in weights and len(weights.get(f"{score}.weight", ())) == 1:
            return {
                f"{role}_{part}": weights[f"{name}.{part}"]
                for role, name in (("dense", dense), ("score", score))
                for part in ("weight", "bias")
            }
    return None


if __name__ == "__main__":
    sys.exit(run_converter(install, *sys.argv[1:]))
