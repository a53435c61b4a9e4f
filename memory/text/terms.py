"""Terms: what the keyword index matches on.

A term is the 64-bit hash of a stem and the language that stemmed it. A text is stemmed in the one
language it seems to be in, and a question in every language, so a wrong guess never hides a word.
"""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

import Stemmer

from memory.text.stopwords import STOP_WORDS
from memory.text.words import Form, Reading, Word, fold, read_words

# BM25's usual constants. Passages are bounded, so a fixed typical length can stand in for the
# space's average, and a posting's weight never has to be rewritten.
K1 = 1.2
B = 0.6
TYPICAL_TERMS = 24
WEIGHT_UNIT = 1000

_LAST_LATIN = "\u024f"
_SCRIPT_STEMMERS = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u04ff", "russian"),
    ("\u0530", "\u058f", "armenian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
    ("\u0b80", "\u0bff", "tamil"),
)
_LONGEST_STEMMED = 40


class _Stemmers(threading.local):
    """A stemmer must not be shared between threads."""

    def __init__(self) -> None:
        languages = [*STOP_WORDS, *(language for *_, language in _SCRIPT_STEMMERS)]
        self.of = {language: Stemmer.Stemmer(language, 0) for language in languages}


_stemmers = _Stemmers()


class Keyword(NamedTuple):
    """A piece of a question, and every term that would match it."""

    start: int
    stop: int
    form: Form
    terms: tuple[int, ...]


def hash_term(kind: str, text: str) -> int:
    digest = blake2b(f"{kind}\0{text}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def entity_term(name: str) -> int:
    return hash_term("entity", fold(name))


def mention_term(folded: str) -> int:
    """A word of a name in a fact or document: about that person, where a message addresses them."""
    return hash_term("mention", folded)


def stem(folded: str, language: str) -> str:
    return str(_stemmers.of[language].stemWord(folded))


def keywords(words: Iterable[Word], languages: Iterable[str] = STOP_WORDS) -> Iterator[Keyword]:
    for word in words:
        if word.form is Form.RUN:
            yield from _pieces(word)
        elif word.form is not Form.STOP:
            yield Keyword(word.start, word.stop, word.form, _terms(word, languages))


def weigh_terms(reading: Reading) -> dict[int, int]:
    return weigh_counts(count_terms(reading))


def count_terms(reading: Reading) -> Counter[int]:
    return Counter(keyword.terms[0] for keyword in keywords(reading.words, [reading.language]))


def weigh_counts(counts: Counter[int]) -> dict[int, int]:
    """Each term of a text, with BM25's term-frequency factor in thousandths."""
    norm = K1 * (1 - B + B * counts.total() / TYPICAL_TERMS)
    return {term: round(WEIGHT_UNIT * n * (K1 + 1) / (n + norm)) for term, n in counts.items()}


def matching_spans(text: str, wanted: Iterable[Keyword]) -> list[list[int]]:
    """Where a text has the keywords, in order, with overlapping places joined."""
    terms = {term for keyword in wanted for term in keyword.terms}
    words = read_words(text).words
    found = [each[:2] for each in keywords(words) if terms.intersection(each.terms[:1])]
    found += [word[:2] for word in words if mention_term(word.folded) in terms]
    spans: list[list[int]] = []
    for start, stop in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], stop)
        else:
            spans.append([start, stop])
    return spans


def _terms(word: Word, languages: Iterable[str]) -> tuple[int, ...]:
    folded = word.folded
    if word.form is Form.WORD and len(folded) <= _LONGEST_STEMMED:
        if folded[0] > _LAST_LATIN:
            languages = [name for low, high, name in _SCRIPT_STEMMERS if low <= folded[0] <= high]
        elif not folded.isalpha():
            languages = []
        if terms := tuple(hash_term(language, stem(folded, language)) for language in languages):
            return terms
    return (hash_term("exact", folded),)


def _pieces(run: Word) -> Iterator[Keyword]:
    """Pairs of characters, and single ones where one can be a word."""
    text = run.folded
    for index, character in enumerate(text):
        start = min(run.start + index, run.stop - 1)
        if len(text) == 1 or "\u3400" <= character <= "\ud7af":
            yield Keyword(start, start + 1, Form.RUN, (hash_term("exact", character),))
        if index + 1 < len(text):
            pair = hash_term("exact", text[index : index + 2])
            yield Keyword(start, min(start + 2, run.stop), Form.RUN, (pair,))
