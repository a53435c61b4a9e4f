"""Fits the final weights of ranking again, from the parts that recall explains its scores by.

The weights are those of this checkout, so the server must run the same version.
"""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.datasets import CONVERSATION_K, Question, Suite
from benchmarks.errors import BenchmarkError
from benchmarks.progress import say
from benchmarks.systems.fernery import Fernery
from memory.ranking.weights import TERMS

CANDIDATES = 100
L2 = 3e-4
SUITE_WEIGHTS = {"locomo": 1.0, "beam": 3.0}
"""BEAM has few questions, which LoCoMo's would drown."""
SET_BY_JUDGEMENT = ("exact", "pinned", "importance", "feedback", "use", "inferred", "installed")
"""These conversations say little or nothing about what they are for."""
MOST_STEPS = 50
TOLERANCE = 1e-10

CURRENT = np.array([term.weight for term in TERMS.values()])


@dataclass(frozen=True)
class Example:
    """One question with its candidates."""

    suite: str
    conversation: str
    features: np.ndarray
    """A row a candidate and a column a term."""
    is_evidence: np.ndarray
    evidence_count: int
    """With the evidence that is not among the candidates."""


@dataclass(frozen=True)
class Change:
    current: float
    fitted: float | None


@dataclass(frozen=True)
class Fit:
    weights: dict[str, Change]
    """A term that was left at its weight has no fitted one."""
    recall: dict[str, Change]
    """By suite. Each conversation is scored with weights fitted on the others, if there are any."""


def collect_examples(fernery: Fernery, suites: list[Suite]) -> list[Example]:
    examples = []
    for suite in suites:
        for corpus in suite.corpora:
            say(f"{fernery.name}: {corpus.name}")
            fernery.new_store(corpus.language)
            fernery.load(corpus.items)
            fernery.settle()
            for question in corpus.questions:
                hits = fernery.explained(question.text, CANDIDATES)["hits"]
                examples.append(example_of(suite.name, corpus.name, question, hits))
    return examples


def example_of(
    suite: str, conversation: str, question: Question, hits: list[dict[str, Any]]
) -> Example:
    parts = [hit["explain"]["parts"] for hit in hits]
    if unknown := {name for each in parts for name in each} - TERMS.keys():
        raise BenchmarkError(f"The server scores by {min(unknown)!r}, which this checkout lacks.")
    table = np.array([[each.get(name, 0.0) for name in TERMS] for each in parts])
    # A term that weighs nothing shows no part, so it reads as one that never occurs.
    features = table.reshape(-1, len(TERMS)) / np.where(CURRENT, CURRENT, 1)
    is_evidence = np.array([hit["external_id"] in question.evidence for hit in hits], dtype=bool)
    return Example(suite, conversation, features, is_evidence, len(question.evidence))


def fit_and_validate(examples: list[Example]) -> Fit:
    fitted, free = fit_weights(examples), _free_terms(examples)
    weights = {
        name: Change(term.weight, float(fitted[column]) if free[column] else None)
        for column, (name, term) in enumerate(TERMS.items())
    }
    without = {
        name: fit_weights([each for each in examples if each.conversation != name])
        for name in {each.conversation for each in examples}
    }
    recall = {}
    for suite in dict.fromkeys(each.suite for each in examples):
        own = [each for each in examples if each.suite == suite]
        current = fmean(_percent_found(each, CURRENT) for each in own)
        held_out = fmean(_percent_found(each, without[each.conversation]) for each in own)
        recall[suite] = Change(current, held_out if len(without) > 1 else None)
    return Fit(weights, recall)


def fit_weights(examples: list[Example]) -> np.ndarray:
    """Newton's method, with each step halved until the loss falls. The loss is convex."""
    free, weights = _free_terms(examples), CURRENT.copy()
    if not free.any():
        return weights
    loss, gradient, hessian = softmax_loss(examples, weights)
    for _ in range(MOST_STEPS):
        step = np.zeros_like(weights)
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        if gradient @ step < TOLERANCE:
            break
        while (after := softmax_loss(examples, weights - step))[0] > loss:
            step /= 2
        weights -= step
        loss, gradient, hessian = after
    return weights


def softmax_loss(
    examples: list[Example], weights: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The mean of -log softmax at the evidence, plus L2 * |weights|²; its gradient and Hessian."""
    answered = [each for each in examples if each.is_evidence.any()]
    total = sum(SUITE_WEIGHTS[each.suite] for each in answered)
    loss, gradient = L2 * weights @ weights, 2 * L2 * weights
    hessian = 2 * L2 * np.eye(len(weights))
    for each in answered:
        share, scores = SUITE_WEIGHTS[each.suite] / total, each.features @ weights
        log_chances = scores - np.logaddexp.reduce(scores)
        chances = np.exp(log_chances)
        centred = each.features - chances @ each.features
        loss -= share * log_chances[each.is_evidence].mean()
        gradient -= share * centred[each.is_evidence].mean(axis=0)
        hessian += share * (centred.T * chances) @ centred
    return float(loss), gradient, hessian


def _free_terms(examples: list[Example]) -> np.ndarray:
    """A term that never differs between a question's candidates cannot be learnt."""
    occurs = np.zeros(len(TERMS), dtype=bool)
    for each in examples:
        if each.is_evidence.any():
            occurs |= np.ptp(each.features, axis=0) > 0
    return occurs & [name not in SET_BY_JUDGEMENT for name in TERMS]


def _percent_found(example: Example, weights: np.ndarray) -> float:
    best = np.argsort(-example.features @ weights, kind="stable")[:CONVERSATION_K]
    return 100 * int(example.is_evidence[best].sum()) / example.evidence_count
