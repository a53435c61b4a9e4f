import json
import os
from pathlib import Path

import numpy as np
import platformdirs
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from memory.embedding import load_embedder


@pytest.fixture(scope="session")
def model_dir():
    default = platformdirs.user_cache_path("fernery") / "models"
    return Path(os.environ.get("FERNERY_MODEL_DIR") or default)


@pytest.fixture(scope="session")
def default_embedder(model_dir):
    return load_embedder("default", model_dir=model_dir)


@pytest.fixture(scope="session")
def e5_embedder(model_dir):
    return load_embedder("intfloat/e5-small-v2", model_dir=model_dir)


@pytest.fixture
def tiny_model(tmp_path):
    """Writes a one-layer BERT with random weights, which knows the letters as words."""

    def write(name="tiny", *, files=None, **settings):
        folder = tmp_path / name
        config = {
            "model_type": "bert",
            "hidden_act": "gelu",
            "hidden_size": 32,
            "intermediate_size": 32,
            "layer_norm_eps": 1e-12,
            "max_position_embeddings": 32,
            "num_attention_heads": 2,
            "num_hidden_layers": 1,
            "type_vocab_size": 32,
            "vocab_size": 32,
        }
        for path, content in {"config.json": config | settings, **(files or {})}.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(json.dumps(content))
        save_file(_random_weights(32), folder / "model.safetensors")
        _letter_tokenizer().save(str(folder / "tokenizer.json"))
        return folder

    return write


def _random_weights(size):
    rng = np.random.default_rng(0)
    layer = "encoder.layer.0"
    linears = [f"attention.self.{part}" for part in ("query", "key", "value")]
    linears += ["attention.output.dense", "intermediate.dense", "output.dense"]
    weights = {}
    for table in ("word", "position", "token_type"):
        weights[f"embeddings.{table}_embeddings.weight"] = rng.normal(size=(size, size))
    for name in linears:
        weights[f"{layer}.{name}.weight"] = rng.normal(scale=0.15, size=(size, size))
        weights[f"{layer}.{name}.bias"] = rng.normal(scale=0.1, size=size)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = rng.normal(1, 0.1, size)
        weights[f"{name}.LayerNorm.bias"] = rng.normal(0, 0.1, size)
    return {name: value.astype(np.float32) for name, value in weights.items()}


def _letter_tokenizer():
    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *"abcdefghijklmnopqrstuvwxyz"]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    return tokenizer
