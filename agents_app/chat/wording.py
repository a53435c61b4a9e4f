"""Comparing texts by their words, in any inflection. Stop words do not count."""

from collections.abc import Iterable
from typing import Self

from memory.text.terms import keywords
from memory.text.words import read_words

Word = tuple[int, ...]
"""Its terms: one for each language that it may be in."""


class Wording:
    def __init__(self, words: Iterable[Word] = ()) -> None:
        self._words = frozenset(words)
        self._terms = {term for word in self._words for term in word}

    @classmethod
    def of(cls, *texts: str) -> Self:
        return cls(keyword.terms for keyword in keywords(read_words("\n".join(texts)).words))

    def __bool__(self) -> bool:
        return bool(self._words)

    def __or__(self, other: "Wording") -> "Wording":
        return Wording(self._words | other._words)

    def __and__(self, other: "Wording") -> "Wording":
        return Wording(word for word in self._words if not other._terms.isdisjoint(word))

    def __sub__(self, other: "Wording") -> "Wording":
        return Wording(word for word in self._words if other._terms.isdisjoint(word))

    def is_within(self, other: "Wording") -> bool:
        return bool(self) and not self - other
