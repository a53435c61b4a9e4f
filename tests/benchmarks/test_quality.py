import pytest

from benchmarks.datasets import Corpus, Question, Suite
from benchmarks.quality import Mixed, evidence_found, measure_quality
from benchmarks.systems.bm25 import Bm25, character_pairs


def question(text, *evidence, category="any"):
    return Question(text, frozenset(evidence), category)


def corpus(texts, *questions):
    items = [{"external_id": name, "text": text} for name, text in texts.items()]
    return Corpus("invented", items, list(questions))


@pytest.mark.parametrize(("k", "share"), [(1, 0), (2, 0.5), (3, 0.5), (4, 1)])
def test_only_distinct_evidence_within_the_top_k_counts(k, share):
    assert evidence_found(question("?", "a", "b"), ["x", "a", "a", "b"], k) == share


def test_questions_weigh_the_same_whatever_their_corpus_and_a_refusal_scores_nothing():
    farm = corpus(
        {"bees": "The bees swarmed", "plums": "Plums ripen late"},
        question("bees", "bees", category="easy"),
        question("plums", "plums", "bees", category="hard"),
        question("insects", "bees", category="hard"),
    )
    river = corpus({"kayak": "The kayak leaks"}, question("kayak", "kayak", category="easy"))
    suite = Suite("talk", 10, [farm, river], unrelated=("glaciers", "leaks in a roof"))
    result = measure_quality(Bm25(), [suite], mixed=True)["talk"]
    assert (result.score, result.categories) == (62.5, {"easy": 100, "hard": 25})
    assert (result.answerable_refused, result.unrelated_refused) == (25, 50)
    assert (result.everyday_refused, result.mixed) == (None, None)


def test_the_mixed_run_charges_the_kind_that_was_pushed_out():
    talk = corpus({"turn": "copper"}, question("copper", "turn"))
    articles = corpus(
        {"metal": "copper conducts heat well", "ice": "glaciers carve valleys"},
        question("copper", "metal"),
        question("glaciers", "ice"),
    )
    suites = [Suite("talk", 10, [talk]), Suite("xquad-en", 1, [articles])]
    assert measure_quality(Bm25(), suites, mixed=True)["talk"].mixed == Mixed(100, 50, 0, 50)


def test_the_baseline_finds_paragraphs_in_each_language_but_not_across_them(suites):
    scores = measure_quality(Bm25(), list(suites.values()), mixed=False)
    assert [scores[f"xquad-{name}"].score for name in ("en", "de", "zh")] == [100, 100, 100]
    assert scores["xquad-de-on-en"].score == 0


def test_chinese_is_cut_into_pairs_around_whole_words():
    assert character_pairs("图书馆NFL 50，开") == ["图书", "书馆", "nfl", "50", "开"]
