"""Whether a decision bears on a situation. Imports no Django."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from memory.text.entities import find_entities
from memory.text.terms import Keyword, keywords, mention_term
from memory.text.words import Form, read_words

# Likeness is on the calibrated scale: 0 between unrelated texts, 1 between a question and its
# answer. Both were chosen on the few model-labelled pairs in tests/memory/decisions, with the
# default embedder: like scenarios scored 1.34 or more and others 0.91 or less; fitting
# strategies 0.67 or more and others 0.50 or less.
CLEAR_LIKENESS = 1.0
STRATEGY_LIKENESS = 0.6
# With no vectors, likeness is the cosine of the two sets of keywords.
CLEAR_OVERLAP = 0.5


class Words:
    """A text, read for matching."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._reading = read_words(text)

    @cached_property
    def entities(self) -> list[str]:
        return find_entities(self.text)

    @cached_property
    def terms(self) -> set[int]:
        """Its keywords, stemmed in its own language."""
        words, language = self._reading
        return {keyword.terms[0] for keyword in keywords(words, [language])}

    @cached_property
    def keywords(self) -> list[Keyword]:
        """Its distinct keywords, each stemmed in every language."""
        return list({each.terms: each for each in keywords(self._reading.words)}.values())

    @cached_property
    def mentions(self) -> set[int]:
        return {mention_term(w.folded) for w in self._reading.words if w.form is not Form.STOP}

    @cached_property
    def _spelling(self) -> str:
        """Each word between spaces; in an unspaced script, each character."""
        words = (word for word in self._reading.words if word.form is not Form.CODE)
        spaced = (" ".join(w.folded) if w.form is Form.RUN else w.folded for w in words)
        return f" {' '.join(spaced)} "

    def has(self, name: str) -> bool:
        """Whether a name occurs as whole words, in any case."""
        spelling = Words(name)._spelling
        return not spelling.isspace() and spelling in self._spelling

    def keywords_among(self, terms: set[int]) -> list[str]:
        shared = (each for each in self.keywords if terms.intersection(each.terms))
        return [self.text[each.start : each.stop] for each in shared]

    def overlap(self, other: "Words") -> float:
        most = math.sqrt(len(self.keywords) * len(other.terms))
        return min(len(self.keywords_among(other.terms)) / (most or 1), 1)


class Match(NamedTuple):
    by: str
    shared: list[str]


def name_terms(names: Iterable[str]) -> set[int]:
    return {term for name in names for term in Words(name).mentions}


def match(
    situation: Words, scenario: Words, choice: Words, premised: Sequence[str], *, alike: bool
) -> Match | None:
    """`premised` are the premises' entities, and `alike` says the scenario is clearly like it."""
    names = [*scenario.entities, *choice.entities, *premised]
    shared = [name for name in names if situation.has(name)]
    # "Acme" is in "Acme Freight", and in a scenario that was written in lower case.
    written = [scenario, choice, *map(Words, premised)]
    shared += [name for name in situation.entities if any(text.has(name) for text in written)]
    if shared:
        return Match("entities", list({name.casefold(): name for name in shared[::-1]}.values()))
    if names and (situation.entities or scenario.entities):
        return None
    if alike and (words := situation.keywords_among(scenario.terms)):
        return Match("keywords", words)
    return None
