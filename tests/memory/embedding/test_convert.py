import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memory.embedding import ModelUnavailable, load_embedder, prepare_embedder, store
from memory.embedding.usage import read_usage


@pytest.fixture
def models(tmp_path):
    return tmp_path / "models"


def embed(folder, models, text, **options):
    return load_embedder(str(folder), model_dir=models).embed([text], **options)[0]


def test_first_runs_at_once_convert_once_and_later_ones_need_no_source(tiny_model, models, capfd):
    source = tiny_model()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: prepare_embedder(str(source), model_dir=models), range(2)))
    printed = capfd.readouterr()
    assert printed.err.count("Converting") == 1
    assert printed.out == ""

    shutil.rmtree(source)
    assert embed(source, models, "a b c").tokens.shape == (3, 32)


def test_an_interrupted_conversion_is_done_again(tiny_model, models):
    source = tiny_model()
    folder = store.place("int8", str(source), models)
    draft = folder.with_name(f"{folder.name}.partial")
    draft.mkdir(parents=True)
    (draft / "model.bin").write_bytes(b"half")
    folder.with_name(f"{folder.name}.lock").touch()

    assert embed(source, models, "a b").tokens.shape == (2, 32)
    assert not draft.exists()


def test_damaged_weights_are_an_error_and_leave_no_model(tiny_model, models):
    source = tiny_model()
    (source / "model.safetensors").write_bytes(b"half")
    with pytest.raises(ModelUnavailable, match=r"tiny is unavailable: .*header"):
        embed(source, models, "a")
    assert not store.place("int8", str(source), models).exists()


def test_an_unsupported_model_says_how_to_run_it(tiny_model, models):
    with pytest.raises(ModelUnavailable, match="architecture, mpnet; use torch:"):
        embed(tiny_model(model_type="mpnet"), models, "a")


def test_a_missing_folder_is_named(tmp_path, models):
    with pytest.raises(ModelUnavailable, match="nowhere is unavailable: that is not a folder"):
        embed(tmp_path / "nowhere", models, "a")


def test_a_hub_that_is_down_is_named_with_the_model(tmp_path, models, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        with pytest.raises(ModelUnavailable, match=r"int8:a/b .* could not be downloaded"):
            prepare_embedder("a/b", model_dir=models)


def test_the_models_pooling_and_prompts_are_used(tiny_model, models):
    files = {
        "1_Pooling/config.json": {"pooling_mode_max_tokens": True},
        "config_sentence_transformers.json": {"prompts": {"query": "q "}},
    }
    source = tiny_model(files=files)
    asked, spelt_out = embed(source, models, "a b", query=True), embed(source, models, "q a b")
    assert np.array_equal(asked.vector, spelt_out.vector)
    assert np.array_equal(asked.tokens, spelt_out.tokens[1:])
    assert asked.offsets.tolist() == [[0, 1], [2, 3]]
    # States are normalised around zero, so only their maximum is positive nearly everywhere.
    assert (asked.vector > 0).mean() > 0.7


def test_windows_end_at_the_models_last_position(tiny_model, models):
    source = tiny_model(model_type="xlm-roberta", pad_token_id=1)
    window = "a b c d " * 7
    once, twice = embed(source, models, window), embed(source, models, window * 2)
    assert np.allclose(twice.tokens, np.tile(once.tokens, (2, 1)), atol=0.05)


@pytest.mark.parametrize(
    ("config", "pooling"),
    [
        ({}, "mean"),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "cls"),
        ({"pooling_mode": "lasttoken"}, "lasttoken"),
    ],
)
def test_pooling_is_read_in_either_format(tiny_model, config, pooling):
    assert read_usage("m", tiny_model(files={"1_Pooling/config.json": config})).pooling == pooling


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "Dense module"),
        ({"1_Pooling/config.json": {"pooling_mode": "weightedmean"}}, "weightedmean"),
    ],
)
def test_a_model_that_would_give_wrong_vectors_is_refused(tiny_model, files, says):
    with pytest.raises(ValueError, match=says):
        read_usage("m", tiny_model(files=files))


@pytest.mark.parametrize(
    ("model", "prefix"),
    [("intfloat/multilingual-e5-base", "query: "), ("a/code5", ""), ("/e5/other", "")],
)
def test_e5_is_known_by_its_name(tiny_model, model, prefix):
    assert read_usage(model, tiny_model()).query_prefix == prefix
