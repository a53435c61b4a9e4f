import pytest

from memory.embedding import ModelUnavailable, load_reranker

QUESTION = "When does the ferry leave?"
TEXTS = ["Ines keeps bees on the roof of the mill", "The ferry leaves at 07:10", "", "a\ud800"]


@pytest.fixture(scope="module")
def reranker(model_dir):
    return load_reranker("default", model_dir=model_dir)


def test_the_answer_scores_high_and_the_rest_low(reranker):
    assert reranker.score(QUESTION, TEXTS * 10) == pytest.approx([0, 1, 0, 0] * 10, abs=0.05)
    assert reranker.score(QUESTION, []) == []


def test_a_very_long_question_or_text_is_still_scored(reranker):
    bees, ferry = reranker.score(f"{QUESTION} " * 370, [TEXTS[0], f"{TEXTS[1]}. " * 100])
    assert 0 <= bees < ferry <= 1


def test_an_embedder_is_not_a_reranker(e5_embedder, model_dir):
    with pytest.raises(ModelUnavailable, match="not a cross-encoder"):
        load_reranker(e5_embedder.name, model_dir=model_dir).score(QUESTION, TEXTS)
