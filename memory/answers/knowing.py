"""Whether memory holds the answer: the subject may be known, and the thing asked not."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from memory.answers.finding import Found, having, is_message, parts
from memory.answers.quoting import sentences_of
from memory.shapes import Hit
from memory.text.words import Form, Word, read_words

# For talk: chosen on LoCoMo, so that each refuses about 2% of the answerable questions.
_OTHERS_LEAD = 0.9
_TURN_SUPPORT = 0.33
# For facts: set by judgement. A usual answer has a relevance of 0.6.
_ANSWERS = 0.58
_SUPPORT_SHARE = 0.25
_NOISE = 0.2
_MOSTLY_SAID = 0.6
_PLAINLY_ANSWERS = 0.7
_OWN_HITS = 5
_OTHERS_HITS = 15
# A fact that lacks the question's words must at least have a place, or a number, if one is wanted.
_NEEDS = [
    (re.compile(asks, re.IGNORECASE), re.compile(tells, re.IGNORECASE))
    for asks, tells in (
        (r"^where\b", r"\b(?:in|at|on|near|from|under|behind|inside|for|(?:moved|went) to)\b"),
        (r"^how (?:old|much|tall|far)\b", r"\d|\b(?:one|two|three|four|five|ten|\w+teen|\w+ty)\b"),
    )
]
_TO_ANOTHER = re.compile(r"\byou|[?？]$", re.IGNORECASE)


class Verdict(NamedTuple):
    best: Hit | None
    instead: Hit | None
    """What would answer, if it were not about someone else."""


def judge(found: Found) -> Verdict:
    own = np.flatnonzero(found.about)[:_OWN_HITS].tolist()
    others = np.flatnonzero(~found.about)[:_OTHERS_HITS].tolist()
    best = next((found.hits[place] for place in own if _answers(found, place)), None)
    telling = [
        found.hits[place]
        for place in (others if found.asked else ())
        if _answers(found, place) and _speaks_for_itself(found, found.hits[place])
    ]
    rival = max(telling, key=_merit, default=None)
    if rival and best:
        lead = _merit(rival) - max(_merit(found.hits[place]) for place in own)
        if not (is_message(rival) and lead > _OTHERS_LEAD):
            return Verdict(best, None)
    return Verdict(None, rival) if rival else Verdict(best, None)


def _answers(found: Found, place: int) -> bool:
    hit, support = found.hits[place], float(found.support[place])
    if not found.is_judged:
        return support >= _MOSTLY_SAID or hit["relevance"] >= _ANSWERS - _SUPPORT_SHARE * _NOISE
    if is_message(hit):
        # A reply leaves out the words of the question that it answers.
        return support >= _TURN_SUPPORT or (place == 0 and parts(hit).get("reply", 0) > 1)
    if hit["relevance"] < _PLAINLY_ANSWERS and _is_of_another_thing(found, place):
        return False
    if support < _MOSTLY_SAID and any(
        asks.search(found.query) and not tells.search(hit["match"]) for asks, tells in _NEEDS
    ):
        return False
    if support < _NOISE:
        # Having the named author makes anything look relevant.
        return hit["author"] not in found.subjects and hit["relevance"] >= _ANSWERS
    return support >= _MOSTLY_SAID or hit["relevance"] + _SUPPORT_SHARE * support >= _ANSWERS


def _is_of_another_thing(found: Found, place: int) -> bool:
    """Whether half of a compound was swapped: "favourite food" for "favourite colour"."""
    told = read_words(found.hits[place]["match"]).words
    pairs = [
        (one.folded, other.folded)
        for one, other in pairwise(told)
        if one.form is other.form is Form.WORD and other.start == one.stop + 1
    ]
    nouns = set(_object(found))
    for first, (one, other) in enumerate(pairwise(found.asked)):
        if other.start != one.stop + 1 or not {one, other} <= nouns:
            continue
        for side, word in enumerate((one, other)):
            is_missing = found.likeness[place, first + 1 - side] < _NOISE
            if is_missing and any(pair[side] == word.folded for pair in pairs):
                return True
    return False


def _object(found: Found) -> list[Word]:
    """The compound that ends a question: "design team" in "Who leads the design team?"."""
    last = re.search(r"(?:\b(?:the|my|our)|['’]s) (\w+ \w+)\W*$", found.query)
    return [word for word in found.asked if last and word.start >= last.start(1)]


def _speaks_for_itself(found: Found, hit: Hit) -> bool:
    """Not "How was your race?", which is about whoever is spoken to."""
    sentences = sentences_of(hit)
    return not _TO_ANOTHER.search(sentences[int(having(sentences, found.asked).sum(1).argmax())])


def _merit(hit: Hit) -> float:
    return hit["score"] - parts(hit).get("author", 0) - parts(hit).get("first_author", 0)
