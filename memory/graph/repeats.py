"""Telling a near-duplicate from a different statement in much the same words.

Vectors cannot: "Room 12 has a projector" is 0.97 from "Room 14 has a projector". So one text may
add a few words to the other, but may swap none, and may add no name, number or denial.
"""

from typing import NamedTuple

import regex

from memory.text.terms import stem
from memory.text.words import Form, read_words

LEAST_COSINE = 0.9
_LEAST_SHARED = 0.6
_FILLERS = frozenset(["a", "an", "the", "that", "is", "are", "am", "s", "m", "re", "do", "does"])
_TURNING = regex.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|except|unless|if|former"
    r"|formerly|used|stopped|rarely|hardly|nicht|kein\w*|nie|ohne|pas|jamais|sans|nunca|sin|non"
    r"|mai|não|niet|geen|не|нет)\b|n['’]t\b|[不没沒无無未非别]|ない|ません|[?？]",
    regex.IGNORECASE,
)
_FIGURE = regex.compile(r"[-−<>\p{Sc}]?\p{N}+(?:[.,:]\p{N}+)*%?|\p{Sc}|(?<=\w)(?:\+\+|#)")


class Gist(NamedTuple):
    particulars: tuple[str, ...]
    names: frozenset[str]
    words: tuple[str, ...]
    """Distinct stems, in order."""


def gist_of(text: str) -> Gist:
    reading = read_words(text)
    words: list[str] = []
    names = set()
    for word in reading.words:
        is_name = word.start > 0 and text[word.start].isupper() and word.folded != "i"
        if word.form is Form.RUN:
            words += word.folded
        elif word.folded not in _FILLERS or (is_name and len(word.folded) == 1):
            words.append(stem(word.folded, reading.language))
            if is_name:
                names.add(words[-1])
    turns = [each.lower() for each in _TURNING.findall(text)]
    return Gist((*_FIGURE.findall(text), *turns), frozenset(names), tuple(dict.fromkeys(words)))


def repeats(one: Gist, other: Gist) -> bool:
    """Whether two texts whose vectors reach `LEAST_COSINE` say the same."""
    if one.particulars != other.particulars:
        return False
    short, long = sorted((one, other), key=lambda gist: len(gist.words))
    if len(short.words) < _LEAST_SHARED * len(long.words) or long.names.difference(short.words):
        return False
    # In the same order, since who owes whom matters.
    remaining = iter(long.words)
    return all(word in remaining for word in short.words)
