"""Cutting a fact into words, telling its language, and spelling equal values alike."""

import re
from collections.abc import Sequence

from memory.change import vocabulary as known
from memory.change.vocabulary import Rewrites, Words

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_SHAPE = r"""
    \d{1,2}(?:[:.]\d\d)?\ ?[ap]\.?m\b
    | (?:Mrs?|Ms|Dr|St|Prof)(?=\.)\.
    | [-+~/@]?LETTER+(?:(?:[-./:@'&]+|(?<=\d),(?=\d))LETTER+)*[+\#]*
    | [<>!=]=? | [^\s"`*“”«»\#']
"""
_TOKEN = re.compile(_SHAPE.replace("LETTER", _LETTER), re.VERBOSE | re.IGNORECASE)
_ASCII_TOKEN = re.compile(_SHAPE.replace("LETTER", r"\w"), re.VERBOSE | re.IGNORECASE)
_TIME = re.compile(r"(\d{1,2})(?:[:h](\d\d)|(?:[:.](\d\d))? ?([ap])\.?m|h)")
_AMOUNT = re.compile(r"(-?\d[\d,]*(?:\.\d+)?)-?([a-z]*)")
_SHORT_FORMS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "'s"}


def split(text: str) -> tuple[list[str], frozenset[str]]:
    """The words and punctuation in lower case, and which of the words are written as names."""
    written = (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text.replace("’", "'"))
    words: list[str] = []
    names = set()
    for token in written:
        word = token.lower()
        parts = _open_apostrophe(word) if "'" in word else (word,)
        if word != token and words:
            names.add(parts[0])
        words += parts
    return words, frozenset() if text.isupper() else frozenset(names)


def _open_apostrophe(word: str) -> Words:
    before, _, after = word.rpartition("'")
    if after == "t" and len(before) > 1 and word not in ("can't", "won't"):
        return before[:-1], "not"
    if after in _SHORT_FORMS:
        is_verb = after == "s" and before in known.PRONOUNS
        return before, "is" if is_verb else _SHORT_FORMS[after]
    if before in ("j", "l", "n", "d", "qu", "dell"):
        return before + "'", after
    return (word,)


def tell_language(words: Sequence[str], names: frozenset[str]) -> str:
    plain = set(words) - names
    return max(known.SIGNS, key=lambda language: len(plain & known.SIGNS[language]))


def match(words: Sequence[str], at: int, table: Rewrites) -> tuple[int, Words] | None:
    """The length and replacement of the longest listed phrase that starts here."""
    for phrase, replacement in table.get(words[at], ()):
        if tuple(words[at : at + len(phrase)]) == phrase:
            return len(phrase), replacement
    return None


def rewrite(words: Sequence[str], table: Rewrites) -> list[str]:
    result: list[str] = []
    resume = 0
    for at, word in enumerate(words):
        if at < resume:
            continue
        if word in table and (found := match(words, at, table)):
            resume = at + found[0]
            result += found[1]
        else:
            result.append(word)
    return result


def spell_values(words: Sequence[str]) -> list[str]:
    """One spelling for each number and time, so that "2pm" is not a change from "14:00"."""
    result: list[str] = []
    for word in words:
        if word in known.NUMBERS:
            result.append(known.NUMBERS[word])
        elif word in known.ORDINALS and result[-1:] != ["per"]:
            result += known.ORDINALS[word], "th"
        elif word.isalpha():
            result.append(word)
        elif time := _TIME.fullmatch(word):
            hour = int(time[1]) % 12 + 12 * (time[4] == "p") if time[4] else int(time[1])
            result.append(f"{hour}:{time[2] or time[3] or '00'}")
        elif amount := _AMOUNT.fullmatch(word):
            number = re.sub(r",(?=\d{3})|\.0{1,2}$", "", amount[1])
            unit = "th" if amount[2] in ("st", "nd", "rd") else amount[2]
            result += (number, unit) if unit else (number,)
        else:
            result.append(word)
    return result


def has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))
