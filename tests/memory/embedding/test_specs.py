import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.embedding import (
    ModelUnavailable,
    check_embedder_spec,
    check_reranker_spec,
    load_embedder,
    load_reranker,
    prepare_embedder,
)

URL = "http://127.0.0.1:8080"


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("default", "int8:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        ("intfloat/e5-small-v2", "int8:intfloat/e5-small-v2"),
        (" int8:intfloat/e5-small-v2\n", "int8:intfloat/e5-small-v2"),
        ("/models/a:b/", "int8:/models/a:b"),
        ("./mine", f"int8:{Path.cwd()}/mine"),
        ("torch:~/mine", f"torch:{Path.home()}/mine"),
        ("openai:nomic-embed-text:v1.5", "openai:nomic-embed-text:v1.5"),
        ("hash", "hash:384"),
        ("hash:768", "hash:768"),
    ],
)
def test_a_spec_names_its_vector_space_and_loading_it_writes_nothing(spec, name, tmp_path):
    assert load_embedder(spec, model_dir=tmp_path, url=URL).name == name
    assert not any(tmp_path.iterdir())


def test_none_is_no_embedder(tmp_path):
    assert load_embedder("none", model_dir=tmp_path) is None


def test_the_default_reranker_is_a_local_cross_encoder(tmp_path):
    reranker = load_reranker("default", model_dir=tmp_path)
    assert reranker.name == "int8:cross-encoder/ms-marco-MiniLM-L6-v2"


@pytest.mark.parametrize(
    ("spec", "url", "says"),
    [
        ("", "", "not an embedder"),
        ("defualt", "", "not an embedder"),
        ("int8:", "", "not an embedder"),
        ("none:x", "", "not an embedder"),
        ("server:x", URL, "not an embedder"),
        ("int8:a/b/c", "", "neither a Hugging Face model"),
        ("hash:0", "", "from 8 to 4096"),
        ("hash:many", "", "from 8 to 4096"),
        ("openai:x", "", "FERNERY_EMBEDDER_URL"),
        ("openai:x", "localhost:8080", "FERNERY_EMBEDDER_URL"),
        ("openai:x", "http://localhost:port", "FERNERY_EMBEDDER_URL"),
    ],
)
def test_a_bad_embedder_spec_is_refused_with_its_cause(spec, url, says):
    with pytest.raises(ValueError, match=says):
        check_embedder_spec(spec, url=url)


@pytest.mark.parametrize(
    ("spec", "says"), [("hash", "not a reranker"), ("server:x", "FERNERY_RERANKER_URL")]
)
def test_a_bad_reranker_spec_is_refused_with_its_cause(spec, says):
    with pytest.raises(ValueError, match=says):
        check_reranker_spec(spec, url="")


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["", "hash:", "int8:", "openai:", "torch:/", "~/"]), st.text(), st.text())
def test_any_spec_loads_or_is_refused_in_one_line(kind, rest, url):
    try:
        embedder = load_embedder(kind + rest, model_dir=Path(), url=f"http://{url}")
    except ValueError as error:
        refusal = str(error)
    else:
        assert embedder is None or ":" in embedder.name
        return
    assert len(refusal.splitlines()) == 1


@pytest.mark.parametrize("spec", ["none", "hash", "openai:x"])
def test_only_local_models_need_preparing(spec, tmp_path):
    prepare_embedder(spec, model_dir=tmp_path, url=URL)
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(find_spec("torch") is not None, reason="PyTorch is installed")
def test_a_torch_model_without_torch_says_what_to_install(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"torch:a/b .* torch extra"):
        prepare_embedder("torch:a/b", model_dir=tmp_path)
    with pytest.raises(ModelUnavailable, match="torch extra"):
        load_embedder("torch:a/b", model_dir=tmp_path).embed(["a"])


def test_heavy_libraries_are_imported_only_when_they_are_used(model_dir):
    script = """
import pathlib, sys
from memory.embedding import load_embedder
heavy = {"django"}
heavy |= {"ctranslate2", "httpx2", "huggingface_hub", "tokenizers", "torch", "transformers"}
embedder = load_embedder("default", model_dir=pathlib.Path(sys.argv[1]))
print(sorted(heavy & set(sys.modules)))
embedder.embed(["a"])
print(sorted(heavy & set(sys.modules)))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, model_dir], text=True)
    assert printed.splitlines() == ["[]", "['ctranslate2']"]
