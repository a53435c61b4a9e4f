"""A recall, and for each hit how much of the question it really has.

Recall always returns its nearest memories. To say where a set ends, or that nothing answers,
each hit is checked for the question's names, and for each of its other words.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import limits
from memory.answers.likeness import word_likeness
from memory.reading.scope import Scope
from memory.recall.pipeline import recall
from memory.shapes import Hit
from memory.text.asking import Asking, read_asking
from memory.text.dates import find_named_dates
from memory.text.entities import find_entities
from memory.text.frequency import zipf
from memory.text.sentences import is_addressed
from memory.text.terms import keywords, weigh_terms
from memory.text.words import Form, Word, fold, read_words

_MOST_WORDS = 32
_TOP_ZIPF = 8
_DATE_TERMS = frozenset({"on_date", "about_date", "held_then"})


@dataclass(frozen=True, slots=True)
class Found:
    """Every array has a row a hit, and `has` and `likeness` a column an asked word."""

    query: str
    reworded: str
    """As its subject would have put it."""
    asking: Asking
    subjects: list[str]
    """The authors that the question names or, with none, its other names."""
    asked: list[Word]
    """Its topic, less those and its dates."""
    hits: list[Hit]
    about: np.ndarray
    """Whether a hit is from or about one of the subjects, if there are any."""
    in_time: np.ndarray
    has: np.ndarray
    likeness: np.ndarray
    """From 0 for no word like it, to 1 for the word itself."""
    is_judged: bool
    """False if words say too little, as between languages, and relevance stands in for them."""
    refusal: str | None
    warnings: list[str]

    @property
    def support(self) -> np.ndarray:
        """The share of the question that each hit has, by the rarity of its words."""
        if not self.asked:
            return np.ones(len(self.hits))
        rarity = np.array([_TOP_ZIPF - zipf(word.folded) for word in self.asked])
        return np.asarray(self.likeness @ rarity / rarity.sum())

    @property
    def noun(self) -> int | None:
        """The column of the category's noun."""
        category = [word for word in self.asking.category if word in self.asked]
        return self.asked.index(category[-1]) if category else None


def find(scope: Scope, query: str, *, min_relevance: float | None = None) -> Found:
    reply = recall(scope, query, k=limits.HITS, min_relevance=min_relevance, explain=True)
    hits, asking = reply["hits"], read_asking(query)
    reading = read_words(query)
    is_english = reading.language == "english" and all(
        word.form is not Form.RUN for word in reading.words
    )
    topic = asking.topic
    for date in find_named_dates(query, today=scope.as_of.date()):
        topic = [word for word in topic if not date.span[0] <= word.start < date.span[1]]
    authors = reply["explain"]["authors"]
    names = [name for name in find_entities(query) if _words(name) & {w.folded for w in topic}]
    subjects = authors or (names if is_english else [])
    asked = [word for word in topic if word.folded not in _words(" ".join(subjects))][:_MOST_WORDS]

    has = having([_searched(hit) for hit in hits], asked)
    likeness = word_likeness(hits, [query[word.start : word.stop] for word in asked])
    is_judged = likeness is not None and is_english
    if likeness is None or not is_judged:
        likeness = np.array([hit["relevance"] for hit in hits]).reshape(-1, 1)
    is_dated = bool(reply["explain"]["periods"])
    return Found(
        query=query,
        reworded=reply["explain"]["embedded_as"],
        asking=asking,
        subjects=subjects,
        asked=asked,
        hits=hits,
        about=np.array([not subjects or any(is_about(h, s) for s in subjects) for h in hits], bool),
        in_time=np.array([not is_dated or bool(_DATE_TERMS & set(parts(h))) for h in hits], bool),
        has=has,
        likeness=np.maximum(has, likeness),
        is_judged=is_judged,
        refusal=reply["refusal"] and reply["refusal"].partition(" Set min_relevance")[0],
        warnings=reply["warnings"],
    )


def having(texts: Sequence[str], words: Sequence[Word]) -> np.ndarray:
    """Whether each text has each word, in any inflection."""
    wanted = [{term for keyword in keywords([word]) for term in keyword.terms} for word in words]
    held = [weigh_terms(read_words(text)).keys() for text in texts]
    table = [[not terms.isdisjoint(each) for each in wanted] for terms in held]
    return np.array(table, bool).reshape(len(texts), len(words))


def is_about(hit: Hit, name: str) -> bool:
    """Whether that person said it, or it speaks of them and not merely to them."""
    if hit["author"] == name:
        return True
    if is_message(hit) and is_addressed(name, hit["text"]):
        return False
    held, wanted = _words(" ".join([_searched(hit), *hit["entities"]])), _words(name)
    # "Ana" may be all that a memory calls Ana Silva; "Ana Costa" is someone else.
    return wanted <= held or any(_words(each) < wanted for each in hit["entities"])


def is_message(hit: Hit) -> bool:
    return hit["type"] == "episodic" and hit["thread"] is not None


def parts(hit: Hit) -> dict[str, float]:
    return hit["explain"]["parts"]


def plain(hit: Hit) -> Hit:
    """As recall gives it when no explanation is asked for."""
    shown = hit.copy()
    shown.pop("explain", None)
    return shown


def _searched(hit: Hit) -> str:
    labels = [hit["title"], hit["kind"], hit["key"], *hit["tags"]]
    return " ".join([*filter(None, labels), hit["match"]])


def _words(text: str) -> set[str]:
    return {fold(word.folded) for word in read_words(text).words}
