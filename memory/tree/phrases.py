"""The phrases of a text that might name a topic, as they are written."""

from collections.abc import Iterator, Set
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import regex
import wordfreq

from memory.text.frequency import zipf
from memory.text.stopwords import STOP_WORDS
from memory.text.terms import stem
from memory.text.words import Form, Word, fold, read_words

LONGEST = 40

_NOUN, _UNSURE, _VERB = 1.0, 0.45, 0.15
_ADDRESS = regex.compile(r"\bhttps?://\S+|\S{200,}")
_JOINT = regex.compile(r"[ _-]")
_BETWEEN_WORDS = regex.compile(r"[ _./-]")
_NOT_NOUN = regex.compile(r"...(?:ly|[^e]ed|ful|ous|est|able|ible)$")
_SENTENCE_START = regex.compile(r"(?:^|[.!?:\n|#*>\-\"“(\[])\s*$")
_PLACE_FOLLOWS = regex.compile(r" (?:on|in|at|a|an|the|next|around|with|by|up|down)\b")
_UNSPACED_WORD = regex.compile(r"[\p{Katakana}ー]{2,}|\p{Han}{2,}|\p{Hangul}{2,}")
_KANA = regex.compile(r"\p{Hiragana}")
_LONGEST_HAN_WORD = 5
# Chinese words as common as this are grammar.
_COMMON_HAN = 5.45


class Phrase(NamedTuple):
    written: str
    weight: float
    """How likely it is to be a noun, up to 1."""


def find_phrases(text: str, speakers: Set[str], *, is_said: bool) -> Iterator[Phrase]:
    """Single words and pairs. In what `is_said`, a name that is called out is left out too."""
    text = _ADDRESS.sub(lambda found: found[0] if not found[0].isascii() else "|", text)
    reading = read_words(text)
    words = [word for word in reading.words if word.form is not Form.CODE]
    is_german = reading.language == "german"
    run: list[tuple[Word, str]] = []
    weight = _UNSURE
    for before, word in pairwise([None, *words]):
        assert word
        written = text[word.start : word.stop]
        gap = text[before.stop : word.start] if before else "."
        is_named = written[0].isupper() and (
            word.folded in speakers or (is_said and _is_called(text, word, before))
        )
        is_telling = _is_telling(word) and not is_named and gap not in ("'", "’")
        if run and not (is_telling and _JOINT.fullmatch(gap)):
            yield from _of_run(text, run, weight, is_german)
            run = []
        if word.form is Form.RUN:
            yield from _of_unspaced(written, is_japanese=bool(_KANA.search(text)))
        elif is_telling:
            if not run:
                weight = _weight_after(before if gap == " " else None)
            if not is_german and _SENTENCE_START.search(gap) and _is_plain(written):
                written = written.lower()
            run.append((word, written))
    yield from _of_run(text, run, weight, is_german)


def is_chatty(text: str) -> bool:
    return any(word.folded in _listed("chat") for word in read_words(text).words)


@lru_cache(maxsize=100_000)
def stems_of(phrase: str) -> tuple[str, ...]:
    """Equal for the spellings and inflections of a phrase."""
    return tuple(stem(word, "english") for word in _BETWEEN_WORDS.split(fold(phrase)) if word)


@lru_cache(maxsize=100_000)
def rarity(phrase: str) -> float:
    """From 0.25, for an everyday or a vague word, to 1."""
    words = [word for word in _JOINT.split(phrase) if word not in _listed("vague")]
    rarest = min((_chinese().get(w, 4) if w > "\u3000" else zipf(w) for w in words), default=9)
    return min(max((6.1 - rarest) / 1.8, 0.25), 1.0)


def _is_telling(word: Word) -> bool:
    return (
        word.form is Form.WORD
        and 1 < len(word.folded) <= LONGEST
        and word.folded[0].isalpha()
        and not _is_idle(word.folded)
    )


@lru_cache(maxsize=100_000)
def _is_idle(folded: str) -> bool:
    is_stop_word = folded in STOP_WORDS["english"] and folded != "us"
    return is_stop_word or folded in _listed("chat") or folded in _listed("idle")


def _is_called(text: str, word: Word, before: Word | None) -> bool:
    """As in "Thanks, Mel!" or "Hey Jo, ...": authors' names do not cover nicknames."""
    is_set_off = text[word.stop : word.stop + 1] in ("", ",", "!", "?", ".")
    if not before or not is_set_off:
        return is_set_off
    return "," in text[before.stop : word.start] or before.folded in _listed("chat")


def _is_going_on(text: str, word: Word) -> bool:
    """As "lying" in "a turtle lying on a rock"."""
    return word.folded.endswith("ing") and bool(_PLACE_FOLLOWS.match(text, word.stop))


def _is_plain(written: str) -> bool:
    """Whether its capital may be only that of a sentence."""
    return written.istitle() and zipf(written) > 3


def _weight_after(before: Word | None) -> float:
    """With no tagger, the word before is the best sign of a noun."""
    if before and before.folded in _listed("before nouns"):
        return _NOUN
    return _VERB if before and before.folded in _listed("before verbs") else _UNSURE


def _of_run(
    text: str, run: list[tuple[Word, str]], weight: float, is_german: bool
) -> Iterator[Phrase]:
    """A run is telling words with nothing between them. Its head, if it has one, comes last."""
    for place, (word, written) in enumerate(run):
        is_last = place == len(run) - 1
        if not written.islower():
            own = _NOUN
        elif is_german or _NOT_NOUN.search(written) or (place and _is_going_on(text, word)):
            own = _VERB
        else:
            own = max(weight, _UNSURE * bool(place)) * (1 if is_last else 0.6)
        if len(written) > 2 or written.isupper():
            yield Phrase(written, own)
        if place and own > _VERB:
            first, first_written = run[place - 1]
            pair = first_written + text[first.stop : word.start] + written
            is_cut = text[word.stop : word.stop + 1] == "-" or text[: first.start].endswith("-")
            if len(pair) <= LONGEST and not is_cut:
                yield Phrase(pair, _VERB if place == 1 and weight == _VERB else own)


def _of_unspaced(run: str, *, is_japanese: bool) -> Iterator[Phrase]:
    """Japanese changes script between words. Chinese is cut by the longest word that is known."""
    for piece in _UNSPACED_WORD.findall(run):
        if is_japanese or not "\u3400" <= piece[0] <= "\u9fff":
            yield Phrase(piece[:LONGEST], _NOUN)
            continue
        start = 0
        while start < len(piece):
            tried = (piece[start : start + size] for size in range(_LONGEST_HAN_WORD, 1, -1))
            word = next((each for each in tried if each in _chinese()), piece[start])
            if len(word) > 1 and _chinese()[word] < _COMMON_HAN:
                yield Phrase(word, _NOUN if len(word) > 2 else 0.8)
            start += len(word)


@cache
def _listed(section: str) -> frozenset[str]:
    """With their endings. By stem, "important" would take "import" with it."""
    text = Path(__file__).with_name("words.txt").read_text(encoding="utf-8")
    lines = text.partition(f"[{section}]")[2].partition("\n[")[0].splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    if section.startswith("before"):
        return frozenset(words)
    return frozenset(
        form
        for word in words
        for base in (word, word.removesuffix("e"), word + word[-1])
        for form in (word, f"{word}s", f"{word}ly", f"{base}ed", f"{base}ing")
    )


@cache
def _chinese() -> dict[str, float]:
    bands = enumerate(wordfreq.get_frequency_list("zh", "small"))
    return {word: 9 - centibels / 100 for centibels, words in bands for word in words}
