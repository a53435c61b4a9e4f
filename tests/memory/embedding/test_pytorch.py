"""The torch path, and the int8 path measured against it."""

import numpy as np
import pytest

from memory.embedding import hub, load_embedder, load_reranker
from memory.embedding.usage import CONFIG_FILES

torch = pytest.importorskip("torch", reason="the torch extra is not installed")
transformers = pytest.importorskip("transformers")

TEXTS = ["The ferry leaves at 07:10", "我们周五在图书馆开会", "Ines keeps bees on the roof. " * 25]


def cosines(a, b):
    return (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def original(model):
    return hub.fetch(model, [*CONFIG_FILES, "model.safetensors"])


def assert_paths_agree(model, model_dir, texts):
    fast = load_embedder(f"int8:{model}", model_dir=model_dir).embed(texts)
    exact = load_embedder(f"torch:{model}", model_dir=model_dir).embed(texts)
    for ours, theirs in zip(fast, exact, strict=True):
        assert ours.vector @ theirs.vector > 0.995
        assert np.array_equal(ours.offsets, theirs.offsets)
        assert cosines(ours.tokens, theirs.tokens).mean() > 0.98


@pytest.mark.parametrize(
    "model", ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "intfloat/e5-small-v2"]
)
def test_int8_agrees_with_torch(model, model_dir):
    assert_paths_agree(model, model_dir, TEXTS)


@pytest.mark.parametrize("model_type", ["bert", "xlm-roberta"])
def test_int8_agrees_with_torch_on_each_architecture(tiny_model, tmp_path, model_type):
    tokenizer = {"tokenizer_config.json": {"tokenizer_class": "PreTrainedTokenizerFast"}}
    source = tiny_model(model_type=model_type, pad_token_id=1, files=tokenizer)
    assert_paths_agree(source, tmp_path / "models", ["a b", "c d e f g", "h i j " * 30])


def test_torch_agrees_with_the_models_own_recipe(model_dir):
    folder = original("intfloat/e5-small-v2")
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(
        f"query: {TEXTS[0]}", return_tensors="pt"
    )
    with torch.inference_mode():
        states = transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state
    embedder = load_embedder("torch:intfloat/e5-small-v2", model_dir=model_dir)
    padded, _ = embedder.embed([TEXTS[0], TEXTS[0] * 3], query=True)
    assert cosines(padded.vector, states[0].mean(dim=0).numpy()) > 0.9999


def test_the_reranker_agrees_with_torch(model_dir):
    folder = original("cross-encoder/ms-marco-MiniLM-L6-v2")
    question = "When does the boat go?"
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(
        [question] * len(TEXTS), TEXTS, padding=True, return_tensors="pt"
    )
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.inference_mode():
        logits = network(**inputs).logits[:, 0].numpy()
    scores = np.array(load_reranker("default", model_dir=model_dir).score(question, TEXTS))
    assert np.log(scores / (1 - scores)) == pytest.approx(logits, abs=0.3)
