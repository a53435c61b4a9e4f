"""Scores what a system finds. Every figure is a percentage."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean

from benchmarks.datasets import Corpus, Question, Suite, everyday_questions
from benchmarks.progress import say
from benchmarks.systems.base import System

PARAGRAPH_SUITE = "xquad-en"

Answer = tuple[Question, list[str]]


@dataclass(frozen=True)
class Mixed:
    """Scores when each conversation shares its store with the English paragraphs."""

    conversations: float
    paragraphs: float
    conversations_loss: float
    paragraphs_loss: float


@dataclass(frozen=True)
class SuiteScore:
    k: int
    questions: int
    score: float
    categories: dict[str, float]
    answerable_refused: float
    unrelated_refused: float | None
    everyday_refused: float | None
    """Among the everyday questions alone, which lie closest to conversations."""
    mixed: Mixed | None = None


def evidence_found(question: Question, found: list[str], k: int) -> float:
    """The share of the question's evidence among the first k."""
    return len(question.evidence.intersection(found[:k])) / len(question.evidence)


def score(answers: Iterable[Answer], k: int) -> float:
    return 100 * fmean(evidence_found(question, found, k) for question, found in answers)


def measure_quality(system: System, suites: list[Suite], *, mixed: bool) -> dict[str, SuiteScore]:
    scores = {suite.name: _score_suite(system, suite) for suite in suites}
    paragraphs = next((suite for suite in suites if suite.name == PARAGRAPH_SUITE), None)
    if mixed and paragraphs:
        for suite in (suite for suite in suites if suite.is_conversation):
            alone = scores[suite.name]
            talk, text = _score_together(system, suite, paragraphs)
            together = Mixed(talk, text, alone.score - talk, scores[PARAGRAPH_SUITE].score - text)
            scores[suite.name] = replace(alone, mixed=together)
    return scores


def _score_suite(system: System, suite: Suite) -> SuiteScore:
    answers: list[Answer] = []
    refused: dict[str, bool] = {}
    for number, corpus in enumerate(suite.corpora):
        _fill(system, corpus)
        answers += _ask(system, corpus.questions, suite.k)
        # The corpora take turns, so each unrelated question is asked once.
        for text in suite.unrelated[number :: len(suite.corpora)]:
            refused[text] = not system.search(text, suite.k).external_ids
    categories = sorted({question.category for question, _ in answers})
    return SuiteScore(
        k=suite.k,
        questions=len(answers),
        score=score(answers, suite.k),
        categories={
            category: score((pair for pair in answers if pair[0].category == category), suite.k)
            for category in categories
        },
        answerable_refused=100 * fmean(not found for _, found in answers),
        unrelated_refused=_percent(list(refused.values())),
        everyday_refused=_percent([refused[q] for q in everyday_questions() if q in refused]),
    )


def _score_together(system: System, suite: Suite, paragraphs: Suite) -> tuple[float, float]:
    """Each question of both suites is asked once, so the scores compare with those alone."""
    [articles] = paragraphs.corpora
    talk: list[Answer] = []
    text: list[Answer] = []
    for number, corpus in enumerate(suite.corpora):
        _fill(system, corpus, articles)
        talk += _ask(system, corpus.questions, suite.k)
        text += _ask(system, articles.questions[number :: len(suite.corpora)], paragraphs.k)
    return score(talk, suite.k), score(text, paragraphs.k)


def _fill(system: System, *corpora: Corpus) -> None:
    say(f"{system.name}: {' with '.join(corpus.name for corpus in corpora)}")
    system.new_store(corpora[0].language)
    system.load([item for corpus in corpora for item in corpus.items])
    system.settle()


def _ask(system: System, questions: list[Question], k: int) -> list[Answer]:
    return [(question, system.search(question.text, k).external_ids) for question in questions]


def _percent(outcomes: list[bool]) -> float | None:
    return 100 * fmean(outcomes) if outcomes else None
