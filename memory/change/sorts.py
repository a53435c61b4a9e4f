"""What sort of value a phrase is: a time, an amount, a name, a place or a description."""

import re

from memory.change import vocabulary as known
from memory.change.statement import Phrase
from memory.change.tokens import has_digit
from memory.change.vocabulary import Words
from memory.text.words import fold

_DESCRIBING_ENDINGS = ("ed", "ive", "ous", "ful", "able", "ible", "less", "ly")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}")
_NUMBER = re.compile(r"-?\d[\d.,]*")
_TRAILING_ZEROS = re.compile(r"(\.\d)0\b")
MEASURED = frozenset({"number", "time", "date", "day", "month", "code"})


def _spelling(phrase: Phrase) -> str:
    text = fold(" ".join(phrase.words))
    return known.PLACE_NAMES.get(text, text)


def size_of(phrase: Phrase) -> str | None:
    return known.PLACE_SIZES.get(_spelling(phrase))


def same_value(one: Phrase, other: Phrase) -> bool:
    """Equal, or one a finer form of the other: "3" and "3.11", "Piet" and "Piet Smit"."""
    short, long = sorted((_spelling(one), _spelling(other)), key=len)
    if short.replace(" ", "") == long.replace(" ", "") or long.startswith(short + "."):
        return True
    if sort_of(one) == sort_of(other) == "time" and len(one.words) == len(other.words) == 1:
        hours, minutes = zip(*(phrase.words[0].split(":") for phrase in (one, other)), strict=True)
        return minutes[0] == minutes[1] and (int(hours[0]) - int(hours[1])) % 12 == 0
    return set(short.split()) <= set(long.split())


def _word_sort(word: str) -> str | None:
    if word in known.DAYS:
        return "day"
    if word in known.MONTHS:
        return "month"
    if not has_digit(word):
        return "code" if "@" in word or "/" in word or "." in word.strip(".") else None
    if re.fullmatch(r"\d\d?:\d\d", word):
        return "time"
    return "date" if _DATE.fullmatch(word) else "number" if _NUMBER.fullmatch(word) else "code"


def sort_of(phrase: Phrase) -> str:
    sorts = set(map(_word_sort, phrase.words))
    if {"month", "number"} <= sorts:
        return "date"
    for sort in ("date", "time", "day", "month", "number", "code"):
        if sort in sorts:
            return sort
    return "name" if phrase.named and phrase.words[-1] not in known.PEOPLES else "words"


def shape_of(phrase: Phrase) -> Words:
    """The phrase with its values blanked, so that units and labels can be compared."""
    return tuple(_word_sort(word) or word.removesuffix("s") for word in phrase.words)


def describes(phrase: Phrase) -> bool:
    """Whether it says what a thing is like, and not which one it is: "Dutch", "expensive"."""
    word = phrase.words[0]
    if word in known.ROLES or word.partition("-")[0] in known.PEOPLES:
        return True
    if phrase.named:
        return len(phrase.words) == 1 and word in known.DESCRIBERS
    listed = word in known.DESCRIBERS or word in known.EXCLUSIVE
    return listed or (len(word) > 4 and word.endswith(_DESCRIBING_ENDINGS))


def contrast(one: Words, other: Words) -> bool:
    rivals = (known.CONTRASTING.get(word, ()) for word in one if word not in other)
    return any(word in found for found in rivals for word in other)


def may_be_respelt(one: Phrase, other: Phrase) -> bool:
    """Whether two values may be one, written in two ways: 9.5 and 9.50, or two forms of a date."""
    first, second = (" ".join(phrase.words) for phrase in (one, other))
    if sort_of(one) == "date":
        return re.sub(r"[\w ]", "", first) != re.sub(r"[\w ]", "", second)
    return _TRAILING_ZEROS.sub(r"\1", first) == _TRAILING_ZEROS.sub(r"\1", second)
