"""Maps Whisper's safetensors onto CTranslate2's, with numpy alone. It is run as `convert` is.

Each tensor is cut to 8 bits as it is read, so a model is converted in less memory than its file.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from memory.embedding import hub
from memory.embedding.store import TOKENIZER_FILE, run_converter
from memory.embedding.usage import read_json

_COPIED = [TOKENIZER_FILE, "preprocessor_config.json"]
_CONFIG_FILES = ["config.json", "generation_config.json", *_COPIED]
_WEIGHTS_FILE = "model.safetensors"


class _Weights:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, name: str) -> np.ndarray:
        # Opened afresh, or every page that was ever read would count as this process's memory.
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(f"model.{name}").astype(np.float32, copy=False)

    def set_norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self.read(f"{name}.weight"), self.read(f"{name}.bias")

    def set_linear(self, linear: Any, *names: str) -> None:
        weights = [self.read(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), np.float32)
            if name.endswith("k_proj")
            else self.read(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        linear.weight, linear.weight_scale = _in_8_bits(np.concatenate(weights))
        linear.bias = np.concatenate(biases)


def install(model: str, folder: Path) -> None:
    source = hub.fetch(model, _CONFIG_FILES)
    if read_json(source / "config.json").get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    source = hub.fetch(model, [*_CONFIG_FILES, _WEIGHTS_FILE])
    if missing := [n for n in (*_CONFIG_FILES, _WEIGHTS_FILE) if not (source / n).exists()]:
        raise ValueError(f"it has no {missing[0]}")

    print(f"Converting {model} to int8", file=sys.stderr)
    config = read_json(source / "config.json")
    spec = _spec(config, _Weights(source / _WEIGHTS_FILE))
    generation = read_json(source / "generation_config.json")
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.register_vocabulary(_vocabulary(source / TOKENIZER_FILE, config["vocab_size"]))
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
    for name in _COPIED:
        shutil.copyfile(source / name, folder / name)


def _spec(config: dict[str, Any], weights: _Weights) -> Any:
    from ctranslate2.specs import WhisperSpec

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for name in ("conv1", "conv2"):
        convolution = getattr(spec.encoder, name)
        convolution.weight = weights.read(f"encoder.{name}.weight")
        convolution.bias = weights.read(f"encoder.{name}.bias")
    tokens = _in_8_bits(weights.read("decoder.embed_tokens.weight"))
    for tied in (spec.decoder.embeddings, spec.decoder.projection):
        tied.weight, tied.weight_scale = tokens
    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights.read(f"{side}.embed_positions.weight")
        weights.set_norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            at = f"{side}.layers.{number}"
            _set_attention(weights, layer.self_attention, f"{at}.self_attn", ["qkv"])
            if side == "decoder":
                _set_attention(weights, layer.attention, f"{at}.encoder_attn", ["q", "kv"])
            weights.set_linear(layer.ffn.linear_0, f"{at}.fc1")
            weights.set_linear(layer.ffn.linear_1, f"{at}.fc2")
            weights.set_norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
    return spec


def _set_attention(weights: _Weights, attention: Any, at: str, fused: list[str]) -> None:
    for linear, parts in zip(attention.linear, [*fused, ["out"]], strict=True):
        weights.set_linear(linear, *(f"{at}.{part}_proj" for part in parts))
    weights.set_norm(attention.layer_norm, f"{at}_layer_norm")


def _in_8_bits(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows, each scaled to fill a byte, and their scales."""
    scales = 127 / np.maximum(np.abs(weight).max(axis=1), np.float32(1e-30))
    scaled = weight * scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


def _vocabulary(tokenizer_file: Path, size: int) -> list[str]:
    ids = Tokenizer.from_file(str(tokenizer_file)).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    # Older tokenizers stop before the tokens for times, which come every 20 ms.
    return [*tokens, *(f"<|{step / 50:.2f}|>" for step in range(size - len(tokens)))]


if __name__ == "__main__":
    sys.exit(run_converter(install, *sys.argv[1:]))
