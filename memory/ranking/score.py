"""The final score: a weighted sum of small named terms."""

from dataclasses import dataclass

import numpy as np

from memory.ranking import weights
from memory.ranking.question import Question
from memory.ranking.threads import best_three_of_thread, context_share, neighbours, padded

_WINDOW_SHARES = np.array(list(weights.WINDOW_SHARES.values()))
_WEIGHTS = np.array([term.weight for term in weights.TERMS.values()])


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known about each shortlisted memory. Every array has a row a memory."""

    cards: np.ndarray
    words: np.ndarray
    """Its best match for each asked word, over its passages."""
    word_weights: np.ndarray
    own: np.ndarray
    """The weighted mean match of its best passage."""
    meanings: np.ndarray
    """The same, by the words' vectors alone. The next two are on this scale."""
    sentence: np.ndarray
    """Within its best sentence."""
    asks: np.ndarray
    """Within its questions; NaN if they cannot be told apart."""
    keywords: np.ndarray
    cosine: np.ndarray
    exact: np.ndarray
    """The share it has of the question's rare words and codes."""
    author: np.ndarray
    """1 if the question names its author, or 2 if it names them first."""
    link: np.ndarray
    dates: dict[str, np.ndarray]
    past: dict[str, np.ndarray]
    use: dict[str, np.ndarray]
    question: Question


def score_parts(evidence: Evidence) -> np.ndarray:
    """A row a memory and a column a term of `weights.TERMS`. A row adds up to the score."""
    cards = evidence.cards
    own = standardise(evidence.own)
    is_message = cards["message"] > 0
    window = _window(evidence)
    # Saying when, or having held then, is worth nothing in a memory that is about something else.
    on_topic = (window / max(window.max(), weights.LEAST_SPREAD)).clip(0) ** 2
    # In "what happened on Friday?" the date is the whole question, and word matches are noise.
    if evidence.question.topic_size <= 1 and not evidence.keywords.any():
        date_share = np.full(len(cards), weights.DATE_ALONE)
    else:
        # When a fact was said matters less than when an event was.
        date_share = np.where(cards["event"], 1, on_topic)
    terms = {
        "window": standardise(window),
        "own": own,
        "sentence": standardise(evidence.sentence),
        "exact": evidence.exact,
        "author": evidence.author > 0,
        "first_author": evidence.author > 1,
        "tells_time": cards["tells_time"] * evidence.question.asks_when * on_topic,
        "link": evidence.link,
        **{name: date_share * each for name, each in evidence.dates.items()},
        **{name: each * on_topic for name, each in evidence.past.items()},
        **_trust(cards),
        **evidence.use,
    }
    if is_message.any():
        terms |= _only_for(is_message, _conversation(evidence, own))
    if not is_message.all():
        terms |= _only_for(~is_message, _document(evidence))
    parts = np.zeros((len(cards), len(_WEIGHTS)))
    for column, name in enumerate(weights.TERMS):
        if name in terms:
            parts[:, column] = terms[name]
    return parts * _WEIGHTS


def standardise(values: np.ndarray, *, among: np.ndarray | None = None) -> np.ndarray:
    among = values if among is None else among
    mean = among.sum() / len(among)
    centred = among - mean
    return (values - mean) / max(np.sqrt(centred @ centred / len(among)), weights.LEAST_SPREAD)


def _window(evidence: Evidence) -> np.ndarray:
    """Let each asked word take its best match in the memory or, discounted, in a neighbour."""
    slots = evidence.cards["slot"]
    nearby = padded(evidence.words)[neighbours(slots, weights.WINDOW_SHARES, slots)]
    lent = (nearby * _WINDOW_SHARES[:, None]).max(axis=1, initial=0)
    lent *= context_share(evidence.cards["words"])[:, None]
    return np.maximum(evidence.words, lent) @ evidence.word_weights


def _conversation(evidence: Evidence, own: np.ndarray) -> dict[str, np.ndarray]:
    cards = evidence.cards
    slots, words = cards["slot"], cards["words"]
    positive = np.maximum(own, 0)
    # A turn's questions are a part of it, so they match less than whole turns do.
    asks = np.maximum(standardise(evidence.asks, among=evidence.meanings) + 1, 0)
    asks = np.where(np.isnan(asks), positive, asks) * (cards["asking"] > 0)
    question_before = padded(asks)[neighbours(slots, [-1], slots)[:, 0]]
    return {
        "reply": context_share(words) * question_before,
        "thread": best_three_of_thread(slots, positive),
        "asking": cards["asking"],
        "length": np.log1p(np.minimum(words, weights.SHORT_WORDS)),
        "overlong": np.log(np.maximum(words, weights.SHORT_WORDS) / weights.SHORT_WORDS),
        "novelty": np.log1p(np.minimum(cards["new_terms"], weights.MOST_NEW_TERMS)),
        "names": np.log1p(np.minimum(cards["names"], weights.MOST_NAMES)),
        "opening": 1 / (1 + cards["position"] / 2),
    }


def _document(evidence: Evidence) -> dict[str, np.ndarray]:
    return {"keywords": standardise(evidence.keywords), "meaning": standardise(evidence.cosine)}


def _only_for(group: np.ndarray, terms: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Centre a group's own terms, so that neither kind of memory wins by its kind."""
    table = np.array(list(terms.values()))
    table = (table - (table @ group / group.sum())[:, None]) * group
    return dict(zip(terms, table, strict=True))


def _trust(cards: np.ndarray) -> dict[str, np.ndarray]:
    return {name: cards[name] for name in ("pinned", "importance", "inferred")}
