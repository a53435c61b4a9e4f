"""Splitting text into sentences, and long text into passages."""

import math
import re
from collections.abc import Iterator

from memory.text.words import count_words

Span = tuple[int, int]

PASSAGE_WORDS = 90
# Bounds a passage whose "words" are long, such as a table or an encoded blob.
PASSAGE_CHARS = 1000

_END = re.compile(r"""[.!?…؟।]["'”’)\]]{0,3}(?=\s)|[。！？][」』”）]?|\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[^\W\d_]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|No|Nr|bzw|ca)|(?:^|\n)\s*\d{1,2})\.$"
)
_GREETING = re.compile(r"(?:,|\b(?:h(?:i|ey|ello)|thanks|you|wow|dear|congrats|yeah|oh)) $", re.I)
_QUESTION_END = re.compile(r"""[?？؟][!?"'”’)\]]{0,3}$""")


def split_sentences(text: str) -> list[Span]:
    """Spans that hold every character of the text but the space between sentences."""
    spans = []
    start = 0
    for end in _END.finditer(text):
        if not _ABBREVIATION.search(text, max(0, end.end() - 8), end.end()):
            spans.append(_trim(text, start, end.end()))
            start = end.end()
    spans.append(_trim(text, start, len(text)))
    return [(start, stop) for start, stop in spans if stop > start]


def split_passages(text: str) -> list[Span]:
    """Whole sentences, in passages of about equal length. There is always at least one."""
    if _fullness(text) <= 1:
        return [(0, len(text))]
    pieces = [piece for span in split_sentences(text) for piece in _short_pieces(text, *span)]
    sizes = [_fullness(text[start:stop]) for start, stop in pieces]
    target = sum(sizes) / math.ceil(sum(sizes) or 1)
    passages: list[Span] = []
    filled = math.inf
    for (start, stop), size in zip(pieces, sizes, strict=True):
        if filled >= target or filled + size > 1 or stop - passages[-1][0] > PASSAGE_CHARS:
            passages.append((start, stop))
            filled = size
        else:
            passages[-1] = (passages[-1][0], stop)
            filled += size
    return passages or [(0, 0)]


def asking_share(text: str) -> float:
    """The share of a text's characters that are in questions."""
    if not any(mark in text for mark in "?？؟"):
        return 0.0
    sentences = [text[start:stop] for start, stop in split_sentences(text)]
    return sum(len(each) for each in sentences if is_question(each)) / len(text)


def is_question(sentence: str) -> bool:
    return bool(_QUESTION_END.search(sentence[-4:]))


def is_addressed(name: str, text: str) -> bool:
    """Whether a name first stands as in "Thanks, Ines!" or "Ines, look": spoken to, not about."""
    start = text.find(name)
    if start < 0:
        return False
    before, after = text[max(0, start - 16) : start], text[start + len(name) :][:1]
    if _GREETING.search(before):
        return after in ",.!?"
    return after in (",", "!") and before.rstrip()[-1:] in ".!?"


def _fullness(text: str) -> float:
    return max(count_words(text) / PASSAGE_WORDS, len(text) / PASSAGE_CHARS)


def _trim(text: str, start: int, stop: int) -> Span:
    piece = text[start:stop]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def _short_pieces(text: str, start: int, stop: int) -> Iterator[Span]:
    """Halve a sentence, at a space near its middle, until each piece fits a passage."""
    if _fullness(text[start:stop]) <= 1:
        yield start, stop
        return
    middle = (start + stop) // 2
    space = text.rfind(" ", (start + middle) // 2, middle)
    cut = space if space > start else middle
    yield from _short_pieces(text, *_trim(text, start, cut))
    yield from _short_pieces(text, *_trim(text, cut, stop))
