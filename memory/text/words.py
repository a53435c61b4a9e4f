"""Finding the words of a text, in any script."""

import unicodedata
from collections import Counter
from enum import Enum
from typing import NamedTuple

import regex

from memory.text.stopwords import NAMES_TOO, OTHER_STOP_WORDS, STOP_WORDS

DEFAULT_LANGUAGE = "english"
# One function word proves little: "war", "die" and "son" are English too.
_STOP_WORDS_TO_TELL_LANGUAGE = 2

# Korean has spaces, but glues particles to its words, so it is matched the same way.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u00ad]--[{_UNSPACED}\ufe0f]]"
_WORD = regex.compile(rf"([{_UNSPACED}]+)|{_LETTER}+|\p{{Emoji_Presentation}}", regex.V1)
_ASCII_WORD = regex.compile(r"[A-Za-z0-9]+")
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+|\u00ad")
_CODE_JOINERS = frozenset("-_./:#@")
_LANGUAGES_OF: dict[str, list[str]] = {}
for _language, _words in STOP_WORDS.items():
    for _word in _words:
        _LANGUAGES_OF.setdefault(_word, []).append(_language)


class Form(Enum):
    WORD = "word"
    STOP = "stop"
    RUN = "run"
    """A stretch of a script that is written without spaces."""
    CODE = "code"
    """Words joined into one, such as INV-2041. Its parts are listed as words too."""


class Word(NamedTuple):
    start: int
    stop: int
    folded: str
    form: Form


class Reading(NamedTuple):
    words: list[Word]
    language: str


def fold(text: str) -> str:
    """The form in which spellings are compared: no case, width or Latin accents."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", apart)).replace("ё", "е")


def read_words(text: str) -> Reading:
    pattern = _ASCII_WORD if text.isascii() else _WORD
    found = [(m.start(), m.end(), fold(m[0]), m.lastindex) for m in pattern.finditer(text)]
    found = [each for each in found if each[2]]  # a soft hyphen alone folds to nothing
    language = _guess_language({folded for _, _, folded, _ in found})
    stop_words = STOP_WORDS[language]
    shouted = len(found) > 2 and text.isupper()
    words = []
    for start, stop, folded, is_run in found:
        form = Form.RUN if is_run else Form.WORD
        is_stop_word = folded in stop_words or folded in OTHER_STOP_WORDS
        if is_stop_word and (shouted or not _written_as_name(text[start:stop], folded)):
            form = Form.STOP
        words.append(Word(start, stop, folded, form))
    return Reading(words + _codes(text, words), language)


def count_words(text: str) -> int:
    """Length in words, where two characters of an unspaced script count as one."""
    if text.isascii():
        return len(text.split())
    unspaced = sum(len(match[1]) for match in _WORD.finditer(text) if match[1])
    return len(text.split()) + unspaced // 2


def _written_as_name(written: str, folded: str) -> bool:
    return (len(written) > 1 and written.isupper()) or (folded in NAMES_TOO and written.istitle())


def _guess_language(words: set[str]) -> str:
    votes = Counter(language for word in words for language in _LANGUAGES_OF.get(word, ()))
    best = max(STOP_WORDS, key=lambda language: votes[language])
    return best if votes[best] >= _STOP_WORDS_TO_TELL_LANGUAGE else DEFAULT_LANGUAGE


def _codes(text: str, words: list[Word]) -> list[Word]:
    codes = []
    first = 0
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else None
        if (
            following
            and following.start == word.stop + 1
            and text[word.stop] in _CODE_JOINERS
            and Form.RUN not in (word.form, following.form)
        ):
            continue
        if index > first:
            start = words[first].start
            folded = fold(text[start : word.stop])
            # Hyphens alone make an ordinary compound, such as "well-known".
            if not folded.replace("-", "").isalpha():
                codes.append(Word(start, word.stop, folded, Form.CODE))
        first = index + 1
    return codes
