from dataclasses import replace

import numpy as np
import pytest

from benchmarks.datasets import Question
from benchmarks.errors import BenchmarkError
from benchmarks.fit import CURRENT, Example, example_of, fit_and_validate, fit_weights, softmax_loss
from benchmarks.report import fit_tables
from memory.ranking.weights import TERMS

OWN, EXACT = (list(TERMS).index(name) for name in ("own", "exact"))
QUESTION = Question("?", frozenset({"a", "b"}), "any")


def examples(own_weight, count=100, conversation="one", suite="locomo"):
    """The evidence is drawn from a softmax in which `own` has the given weight."""
    chance, made = np.random.default_rng(0), []
    for _ in range(count):
        features = np.zeros((30, len(TERMS)))
        features[:, [OWN, EXACT]] = chance.normal(size=(30, 2))
        scores = own_weight * features[:, OWN] + CURRENT[EXACT] * features[:, EXACT]
        scores += chance.gumbel(size=30)
        made.append(Example(suite, conversation, features, scores == scores.max(), 1))
    return made


def test_a_feature_is_a_part_over_its_weight():
    hit = {"external_id": "a", "explain": {"parts": {"own": 3 * TERMS["own"].weight}}}
    example = example_of("locomo", "one", QUESTION, [hit])
    assert example.features[0] == pytest.approx(3 * np.eye(len(TERMS))[OWN])
    assert fit_and_validate([example]).recall["locomo"].current == 50


def test_a_question_with_no_hits_scores_nothing():
    fit = fit_and_validate([example_of("beam", "one", QUESTION, [])])
    assert (fit.recall["beam"].current, fit.recall["beam"].fitted) == (0, None)


def test_a_server_with_other_terms_is_refused():
    with pytest.raises(BenchmarkError, match="'colour'"):
        example_of("beam", "one", QUESTION, [{"explain": {"parts": {"colour": 1}}}])


def test_the_fit_finds_the_true_weight_and_keeps_absent_and_judged_terms():
    fit = fit_and_validate(examples(-2, count=400))
    fitted = {name: w.fitted for name, w in fit.weights.items() if w.fitted is not None}
    assert fitted == {"own": pytest.approx(-2, abs=0.2)}
    assert fit_tables(fit).count("kept") == len(TERMS) - 1


def test_the_derivatives_are_those_of_the_loss():
    made, nudge = examples(2, count=5), 1e-5 * np.eye(len(TERMS))[OWN]
    below, at, above = (softmax_loss(made, CURRENT + way * nudge) for way in (-1, 0, 1))
    assert (above[0] - below[0]) / 2e-5 == pytest.approx(at[1][OWN])
    assert (above[1] - below[1]) / 2e-5 == pytest.approx(at[2][OWN])


def test_a_beam_question_counts_as_three():
    locomo, other = examples(2, count=10), examples(-1, count=10)
    beam = [replace(each, suite="beam") for each in other]
    assert fit_weights(locomo + beam) == pytest.approx(fit_weights(locomo + 3 * other))


def test_a_conversation_is_scored_with_weights_it_had_no_say_in():
    agreeing = fit_and_validate(examples(-3) + examples(-3, conversation="two"))
    opposed = fit_and_validate(examples(-3) + examples(3, conversation="two"))
    assert agreeing.recall["locomo"].fitted > 90 > agreeing.recall["locomo"].current
    assert opposed.recall["locomo"].fitted < 10
